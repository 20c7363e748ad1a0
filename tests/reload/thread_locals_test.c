/* Thread-local variables keep each thread's value through a reload. */
#include "support/rig.h"

static void start(struct rig *rig) {
    rig_start_c(rig, "#include <pthread.h>\n"
                     "static _Thread_local int count;\n"
                     "_Thread_local int speed = 5;\n"
                     "static int bump(void) { return (count += 1) + 100 * speed; }\n"
                     "static void *run(void *result) { *(int *)result = bump(); return NULL; }\n"
                     "void frame(void) {\n"
                     "    pthread_t thread;\n"
                     "    int other;\n"
                     "    pthread_create(&thread, NULL, run, &other);\n"
                     "    pthread_join(thread, NULL);\n"
                     "    printf(\"%d %d\", bump(), other);\n"
                     "}\n");
    expect_frame(rig, "501 501");
}

GAME_TEST(each_thread_keeps_its_value, GCC | CLANG | RUN) {
    start(rig);
    expect_applied(rig, "game.c", "+= 1", "+= 10", "511 510");
}

GAME_TEST(an_edited_initializer_reaches_old_and_new_threads, GCC | CLANG | RUN) {
    start(rig);
    expect_applied(rig, "game.c", "speed = 5", "speed = 7", "702 701");
}

GAME_TEST(an_initializer_can_be_added, GCC | CLANG | RUN) {
    start(rig);
    rig_edit(rig, "game.c", "int count;", "int count = 40;");
    if (is_save_applied(rig))
        expect_frame(rig, "541 541");
    else
        expect_frame(rig, "502 501");
}

GAME_TEST(a_new_thread_local_starts_as_initialized_and_then_lives_on, GCC | CLANG | RUN) {
    start(rig);
    expect_applied(rig, "game.c", "static int bump(void) { return",
                   "static _Thread_local long fresh = 7000;\nstatic int bump(void) { return (fresh += 1000) +",
                   "8502 8501");
    expect_applied(rig, "game.c", "+= 1000", "+= 2000", "10503 9501");
}

GAME_TEST(a_thread_local_that_is_too_large_is_refused_by_name, GCC | RUN) {
    start(rig);
    expect_edit(rig, "game.c", "static int bump", "_Thread_local char scratch[100000];\nstatic int bump", "refused");
    expect_diagnostic(rig, .code = "thread-local-room", .message = "scratch");
    expect_frame(rig, "502 501");
}
