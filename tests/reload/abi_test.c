/* What compilers assume of a call or an object, and new code has to honour. */
#include "support/rig.h"

/* gcc doesn't align the stack for a call of a function that it has seen to need no alignment. */
GAME_TEST(a_running_caller_of_a_leaf_can_call_its_new_code, GCC) {
    rig_start_c(rig, "#include <pthread.h>\n"
                     "static char text[16];\n"
                     "static _Atomic int begun, done;\n"
                     "static void step(void) { /* nothing */ }\n"
                     "static void *work(void *unused) { for (begun = 1; !done;) step(); return unused; }\n"
                     "void frame(void) {\n"
                     "    static pthread_t worker;\n"
                     "    if (begun) pthread_join(worker, NULL);\n"
                     "    else for (pthread_create(&worker, NULL, work, NULL); !begun;) sched_yield();\n"
                     "    printf(\"[%s]\", text);\n"
                     "}\n");
    expect_frame(rig, "[]");
    expect_applied(rig, "game.c", "/* nothing */", "sprintf(text, \"%.1f\", 1.5 * begun), done = 1;", "[1.5]");
}

/* clang gives the alignment on the member alone, and gcc on its struct too. */
GAME_TEST(heap_objects_get_the_alignment_of_a_new_member, GCC | CLANG) {
    rig_start_c(rig, "#include <stdlib.h>\n"
                     "static struct body { int mass; /* more */ } *bodies[8];\n"
                     "void frame(void) {\n"
                     "    int misplaced = 0;\n"
                     "    for (int i = 0; i < 8; i++) {\n"
                     "        if (!bodies[i]) bodies[i] = calloc(1, sizeof(struct body));\n"
                     "        misplaced += (size_t)bodies[i] % _Alignof(struct body) != 0;\n"
                     "    }\n"
                     "    printf(\"%d %d\", ++bodies[0]->mass, misplaced);\n"
                     "}\n");
    expect_frame(rig, "1 0");
    expect_applied(rig, "game.c", "/* more */", "_Alignas(64) float matrix[16];", "2 0");
}

/* The function's symbol has the address of a resolver, which neither a jump nor a call may go to. */
GAME_TEST(a_function_with_target_clones_is_called_but_not_reloaded, GCC | CLANG) {
    rig->libs = "-rdynamic";
    rig_write(rig, "other.c", "int speed(void);\nint twice(void) { return 2 * speed(); }\n");
    rig_start_c(rig, "int twice(void);\n"
                     "__attribute__((target_clones(\"avx2\", \"default\"))) int speed(void) { return 100; }\n"
                     "void frame(void) { printf(\"old %d %d\", speed(), twice()); }\n");
    expect_frame(rig, "old 100 200");
    expect_edit(rig, "game.c", "old", "new", "refused");
    expect_diagnostic(rig, .code = "indirect-function", .message = "`speed`");
    expect_edit(rig, "game.c", "new", "old", "unchanged");
    expect_applied(rig, "other.c", "2 *", "3 *", "old 100 300");
}

GAME_TEST(two_threads_with_safe_points_keep_their_own_return_addresses, GCC) {
    rig_start_c(rig, "#include <graft.h>\n#include <pthread.h>\n#include <semaphore.h>\n#include <unistd.h>\n"
                     "static struct { /* more */ int score; } state = {.score = 7};\n"
                     "static sem_t trapped, released, done;\n"
                     "static long stay_until_trapped(sem_t *then_tell, sem_t *and_await) {\n"
                     "    void *volatile *slot = (void **)__builtin_frame_address(0) + 1, *caller = *slot;\n"
                     "    while (*slot == caller) graft_poll(), usleep(1000);\n"
                     "    sem_post(then_tell), sem_wait(and_await);\n"
                     "    return state.score;\n"
                     "}\n"
                     "static void *render(void *unused) {\n"
                     "    long score = stay_until_trapped(&trapped, &released);\n"
                     "    return sem_post(&done), (void *)(score + 1);\n"
                     "}\n"
                     "void frame(void) {\n"
                     "    pthread_t renderer;\n"
                     "    void *rendered;\n"
                     "    sem_init(&trapped, 0, 0), sem_init(&released, 0, 0), sem_init(&done, 0, 0);\n"
                     "    pthread_create(&renderer, NULL, render, NULL);\n"
                     "    puts(\"begun\"), fflush(stdout);\n"
                     "    sem_wait(&trapped);\n"
                     "    long score = stay_until_trapped(&released, &done);\n"
                     "    pthread_join(renderer, &rendered);\n"
                     "    printf(\"%ld %ld\", score, (long)rendered);\n"
                     "}\n");
    expect_frame(rig, "begun");
    expect_edit(rig, "game.c", "/* more */", "int lives;", "reloaded");
    expect_line(rig, "7 8");
}

GAME_TEST(a_game_that_resets_all_signals_can_be_paused, GCC) {
    rig_start_c(rig, "#include <pthread.h>\n#include <signal.h>\n#include <unistd.h>\n"
                     "static void *idle(void *unused) { for (;;) pause(); }\n"
                     "__attribute__((constructor)) static void start(void) {\n"
                     "    for (int i = 1; i < NSIG; i++)\n"
                     "        signal(i, SIG_IGN), sigaction(i, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);\n"
                     "    pthread_create(&(pthread_t){0}, NULL, idle, NULL);\n"
                     "}\n"
                     "void frame(void) { printf(\"old\"); }\n");
    expect_applied(rig, "game.c", "old", "new", "new");
}

GAME_TEST(the_address_sanitizer_sees_each_new_meet_its_delete, GCC | CLANG) {
    rig->flags = "-fsanitize=address -std=c++17 -w";
    rig_write(rig, "main.cpp",
              "#include <graft.h>\n#include \"frames.h\"\nvoid frame();\n"
              "int main() { while (next_frame()) frame(); }\n");
    rig_start_with(rig, "game.cpp",
                   "#include <stdio.h>\n#include <stdlib.h>\n#include <vector>\n"
                   "struct Foe { /* more */ int health = 7; };\n"
                   "Foe *one, *many, *plain;\n"
                   "std::vector<Foe> listed;\n"
                   "void frame() {\n"
                   "    if (one) printf(\"%d %d %d\", one->health, many[1].health, listed[2].health);\n"
                   "    delete one, delete[] many, free(plain);\n"
                   "    one = new Foe, many = new Foe[2], plain = (Foe *)calloc(1, sizeof(Foe));\n"
                   "    listed = std::vector<Foe>(3);\n"
                   "}\n");
    expect_frame(rig, "");
    expect_applied(rig, "game.cpp", "/* more */", "double speed;", "7 7 7");
    expect_applied(rig, "game.cpp", "double speed;", "alignas(64) double speed;", "7 7 7");
}
