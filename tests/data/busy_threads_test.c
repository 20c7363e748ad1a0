/* A pause finds a worker in the middle of its dealings with an object, in code that the edit leaves as it is. */
#include "support/rig.h"

/* `source` defines job(), which the worker runs once. linger() keeps it there, busy, until the game has had a pause:
 * only then does the main thread sleep in graft_poll(). If `stays`, it is kept for good. */
static void start_with_job(struct rig *rig, const char *source, bool stays) {
    rig_write(rig, "game.c",
              rig_format(rig,
                         "#include <stddef.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n"
                         "struct world { int level; int score; };\n"
                         "void linger(void); void *allocate(size_t size);\n"
                         "static struct world first = {3, 7}, *current = &first;\n"
                         "%s\n"
                         "void show(void) { printf(\"%%d %%d\", current->level, current->score); }\n",
                         source));
    rig_start_with(
        rig, "main.c",
        rig_format(rig,
                   "#define _GNU_SOURCE\n#include <graft.h>\n#include <pthread.h>\n#include <stdlib.h>\n"
                   "#include <sys/resource.h>\n#include \"frames.h\"\n"
                   "void job(void), show(void); static _Atomic int arrived, released;\n"
                   "void linger(void) { for (arrived = 1; !released;) {} }\n"
                   "void *allocate(size_t size) { void *block = calloc(1, size); linger(); return block; }\n"
                   "static void *work(void *unused) { job(); return 0; }\n"
                   "static long sleeps(void) {\n"
                   "    struct rusage usage; getrusage(RUSAGE_THREAD, &usage); return usage.ru_nvcsw;\n"
                   "}\n"
                   "int main(void) {\n"
                   "    pthread_t worker;\n"
                   "    int frames = 0;\n"
                   "    for (enum frame_request request; (request = frame_request()) != FRAME_QUIT;) {\n"
                   "        if (request == FRAME_RUN && ++frames == 2)\n"
                   "            for (pthread_create(&worker, 0, work, 0); !arrived;) {}\n"
                   "        if (request == FRAME_RUN) { show(); continue; }\n"
                   "        long before = sleeps();\n"
                   "        graft_poll();\n"
                   "        if (!%d && arrived && sleeps() != before && !released++) pthread_join(worker, 0);\n"
                   "    }\n"
                   "}\n",
                   stays));
    expect_frame(rig, "3 7");
    /* The worker starts in a generation, since the build's own code would take one more pause, to be compared. */
    expect_applied(rig, "game.c", "%d %d", "%d, %d", "3, 7");
}

static void expect_reordering(struct rig *rig) {
    rig_edit(rig, "game.c", "int level; int score;", "int score; int level;");
    expect_applied(rig, "game.c", "{3, 7}", "{7, 3}", "3, 7");
    rig_quit(rig);
}

GAME_TEST(a_block_that_is_being_allocated_gets_time_to_have_a_type, GCC | CLANG) {
    start_with_job(
        rig, "void job(void) { struct world *next = allocate(sizeof *next); *next = first; current = next; }", false);
    expect_reordering(rig);
}

GAME_TEST(a_copy_gets_time_to_finish, GCC | CLANG) {
    start_with_job(rig,
                   "static struct world second;\n"
                   "static void copy(struct world *to, const struct world *from) {\n"
                   "    memcpy(to, from, 4), linger(), memcpy((char *)to + 4, (const char *)from + 4, 4);\n"
                   "}\n"
                   "void job(void) { copy(&second, &first); current = &second; }",
                   false);
    expect_reordering(rig);
}

GAME_TEST(a_worker_that_is_always_busy_holds_nothing_up, GCC | CLANG) {
    start_with_job(rig, "void job(void) { struct world *mine = current; linger(); current = mine; }", true);
    expect_reordering(rig);
}
