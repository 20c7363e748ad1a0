/* What Graft doesn't recover from stays a crash, and goes to the game's own handlers. */
#include "support/rig.h"

#include <signal.h>

static void expect_fatal(struct rig *rig, const char *reason, int status) {
    rig_start(rig);
    rig_begin_frame(rig);
    expect_terminal(rig, reason);
    expect_exit(rig, status);
}

GAME_TEST(a_double_free_ends_the_game, GCC) {
    rig_write(rig, "game.c",
              "#include <graft.h>\n#include <stdlib.h>\n"
              "static void act(void *block) { free(block), free(block); }\n"
              "void frame(void) { graft_guard(act, malloc(16)); }\n");
    expect_fatal(rig, "inside the allocator", 128 + SIGABRT);
    expect_terminal(rig, "game.c:3");
}

GAME_TEST(a_crash_under_the_loaders_lock_ends_the_game, GCC) {
    rig_write(rig, "game.c",
              "#define _GNU_SOURCE\n#include <link.h>\n"
              "static int visit(struct dl_phdr_info *info, size_t size, void *count) { return ++*(int *)count; }\n"
              "void frame(void) { dl_iterate_phdr(visit, 0); }\n");
    expect_fatal(rig, "inside the loader", 128 + SIGSEGV);
}

static void write_game_with_handler(struct rig *rig, const char *install) {
    rig_write(rig, "main.c",
              rig_format(rig,
                         "#include <graft.h>\n#include <signal.h>\n#include <stdlib.h>\n#include \"frames.h\"\n"
                         "int *target;\n"
                         "static void own(int number) { printf(\"own\\n\"), fflush(stdout), abort(); }\n"
                         "static void act(void *unused) { ++*target; }\n"
                         "int main(void) {\n"
                         "    %s;\n"
                         "    next_frame(), printf(\"%%d\", graft_guard(act, NULL));\n"
                         "    next_frame(), printf(\"%%d\", signal(SIGSEGV, own) == own);\n"
                         "    return next_frame(), ++*target;\n"
                         "}\n",
                         install));
}

static void expect_handler_gets_the_rest(struct rig *rig) {
    expect_frame(rig, "0");
    expect_frame(rig, "1");
    expect_frame(rig, "own");
    expect_exit(rig, 128 + SIGABRT);
}

GAME_TEST(the_games_handler_gets_what_graft_does_not_catch, GCC) {
    write_game_with_handler(rig, "sigaction(SIGSEGV, &(struct sigaction){.sa_handler = own}, NULL)");
    rig_start(rig);
    expect_handler_gets_the_rest(rig);
}

GAME_TEST(a_handler_installed_by_strict_c_with_no_bridge_gets_what_is_not_caught, GCC) {
    rig->flags = "-std=c11";
    write_game_with_handler(rig, "signal(SIGSEGV, own)");
    rig_start_alone(rig);
    expect_handler_gets_the_rest(rig);
}

GAME_TEST(a_handler_installed_before_the_runtime_starts_gets_what_is_not_caught, GCC) {
    write_game_with_handler(rig, "");
    rig_edit(rig, "main.c", "int main(void) {",
             "static void early(void) { signal(SIGSEGV, own); }\n"
             "__attribute__((section(\".preinit_array\"), used)) static void (*run_early)(void) = early;\n"
             "int main(void) {");
    rig_start_with(rig, "main.c", rig_read(rig, "main.c"));
    expect_handler_gets_the_rest(rig);
}

GAME_TEST(a_signal_from_another_process_is_no_crash, GCC) {
    rig_start_c(rig, "#include <unistd.h>\n"
                     "void frame(void) { puts(\"waiting\"), fflush(stdout), pause(); }\n");
    expect_frame(rig, "waiting");
    kill(rig_game_pid(rig), SIGABRT);
    expect_exit(rig, 128 + SIGABRT);
}

GAME_TEST(address_sanitizer_keeps_working, GCC | CLANG) {
    rig->flags = "-fsanitize=address";
    rig_start_c(rig,
                "#include <graft.h>\n#include <pthread.h>\n#include <stdlib.h>\n#include <string.h>\n"
                "static int frames, *volatile null;\n"
                "static void act(void *unused) { char name[40]; sprintf(name, \"%d\", frames); *null = name[0]; }\n"
                "static void reuse(void) { memset(__builtin_alloca(frames * 2000), 0, frames * 2000); }\n"
                "static void *worker(void *unused) { graft_guard(act, &frames), reuse(); return NULL; }\n"
                "void frame(void) {\n"
                "    if (++frames == 2) ((char *)malloc(1))[frames] = 0;\n"
                "    pthread_t thread;\n"
                "    pthread_create(&thread, NULL, worker, NULL), pthread_join(thread, NULL);\n"
                "    printf(\"%d\", graft_guard(act, NULL)), reuse();\n"
                "}\n");
    expect_frame(rig, "0");
    rig_begin_frame(rig);
    expect_terminal(rig, "heap-buffer-overflow");
    expect_exit(rig, 1);
}
