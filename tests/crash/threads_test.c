/* Crashes on other threads, and the locks that a crash leaves behind. */
#include "support/rig.h"

static void crash_at_once_and_overflow(struct rig *rig) {
    rig_start_c(rig, "#include <graft.h>\n#include <pthread.h>\n#include <signal.h>\n#include <threads.h>\n"
                     "static pthread_barrier_t together;\n"
                     "static _Atomic int finished;\n"
                     "static int sink(int n) { return sink(n + 1) + 1; }\n"
                     "static void touch(int *target) { pthread_barrier_wait(&together); ++*target; }\n"
                     "static void dive(void *unused) { sink(0); }\n"
                     "static void *toucher(void *target) { touch(target); finished++; return NULL; }\n"
                     "static int diver(void *unused) { return finished += !graft_guard(dive, NULL); }\n"
                     "void frame(void) {\n"
                     "    sigset_t all, before;\n"
                     "    sigfillset(&all), pthread_sigmask(SIG_SETMASK, &all, &before);\n"
                     "    pthread_t threads[8];\n"
                     "    pthread_barrier_init(&together, NULL, 8);\n"
                     "    for (int i = 0; i < 8; i++) pthread_create(&threads[i], NULL, toucher, NULL);\n"
                     "    pthread_sigmask(SIG_SETMASK, &before, NULL);\n"
                     "    for (int i = 0; i < 8; i++) pthread_join(threads[i], NULL);\n"
                     "    thrd_t other;\n"
                     "    thrd_create(&other, diver, NULL), thrd_join(other, NULL);\n"
                     "    printf(\"%d\", finished);\n"
                     "}\n");
    expect_frame(rig, "9");
    expect_crash(rig, .file = "game.c", .at = "++*target");
    expect_crash(rig, .file = "game.c", .at = "int sink", .message = "stack");
    rig_quit(rig);
}

GAME_TEST(threads_crash_at_once_and_overflow_their_stacks, GCC | CLANG) {
    crash_at_once_and_overflow(rig);
}

GAME_TEST(threads_crash_and_overflow_under_address_sanitizer, GCC | CLANG) {
    rig->flags = "-fsanitize=address";
    crash_at_once_and_overflow(rig);
}

GAME_TEST(a_thread_that_blocks_all_signals_recovers, GCC) {
    rig_start_c(
        rig,
        "#include <pthread.h>\n#include <signal.h>\n"
        "static void mix(int *samples) { ++*samples; }\n"
        "static void *audio(void *samples) {\n"
        "    sigset_t all;\n"
        "    sigfillset(&all), pthread_sigmask(SIG_BLOCK, &all, NULL);\n"
        "    mix(samples);\n"
        "    return NULL;\n"
        "}\n"
        "void frame(void) { pthread_t t; pthread_create(&t, 0, audio, 0), pthread_join(t, 0), printf(\"on\"); }\n");
    expect_frame(rig, "on");
    expect_event(rig, "crashed");
    rig_quit(rig);
}

GAME_TEST(a_start_function_is_not_returned_from, GCC) {
    rig_start_with(rig, "game.c",
                   "#include <pthread.h>\n"
                   "static void *worker(void *job) { return *(void **)job; }\n"
                   "void frame(void) { pthread_t t; pthread_create(&t, 0, worker, 0), pthread_join(t, 0); }\n");
    rig_begin_frame(rig);
    expect_terminal(rig, "neither in graft_guard(), nor in a void function");
    expect_exit(rig, 128 + 11);
}

GAME_TEST(a_crash_in_stdio_leaves_the_stream_to_other_threads, GCC) {
    rig_start_c(
        rig,
        "#include <graft.h>\n#include <pthread.h>\n"
        "static char *volatile bad = (char *)16;\n"
        "static void format(void *unused) { printf(\"%s%d\", bad, 1); }\n"
        "static void copy(void) { fwrite(bad, 1, 100, stdout); }\n"
        "static void *crasher(void *unused) { graft_guard(format, NULL); copy(); pthread_exit(NULL); }\n"
        "void frame(void) { pthread_t t; pthread_create(&t, 0, crasher, 0), pthread_join(t, 0), printf(\"on\"); }\n");
    expect_frame(rig, "on");
    expect_crash(rig, .file = "game.c", .at = "void format");
    expect_event(rig, "crashed");
    rig_quit(rig);
}

GAME_TEST(threads_give_their_alternate_stacks_back, GCC) {
    rig_write(rig, "game.c",
              "#include <pthread.h>\n#include <stdio.h>\n"
              "static void *idle(void *unused) { return NULL; }\n"
              "static int mappings_after(int threads) {\n"
              "    for (pthread_t t; threads--; pthread_join(t, NULL)) pthread_create(&t, NULL, idle, NULL);\n"
              "    FILE *maps = fopen(\"/proc/self/maps\", \"r\");\n"
              "    int lines = 0;\n"
              "    for (int c; (c = getc(maps)) != EOF;) lines += c == '\\n';\n"
              "    return fclose(maps), lines;\n"
              "}\n"
              "void frame(void) { int few = mappings_after(1); printf(\"%d\", mappings_after(200) - few < 20); }\n");
    rig_start_alone(rig);
    expect_frame(rig, "1");
    rig_quit(rig);
}

GAME_TEST(the_mutexes_that_a_call_had_locked_are_unlocked_and_its_callers_are_not, GCC | CLANG) {
    rig_start_with(rig, "game.cpp",
                   "#include <cstdio>\n#include <graft.h>\n#include <mutex>\n"
                   "static std::mutex outer, inner, *missing;\n"
                   "static int *target;\n"
                   "static void act(void *) { std::lock_guard<std::mutex> hold(inner); ++*target; }\n"
                   "static void lock_missing() { missing->lock(); }\n"
                   "static int is_free(std::mutex &mutex) { return mutex.try_lock() && (mutex.unlock(), true); }\n"
                   "extern \"C\" void frame() {\n"
                   "    std::unique_lock<std::mutex> hold(outer);\n"
                   "    graft_guard(act, nullptr);\n"
                   "    printf(\"%d%d\", is_free(outer), is_free(inner));\n"
                   "    act(nullptr), lock_missing();\n"
                   "    printf(\" %d%d\", is_free(outer), is_free(inner));\n"
                   "}\n");
    expect_frame(rig, "01 01");
    for (int i = 0; i < 3; i++)
        expect_event(rig, "crashed");
    rig_quit(rig);
}

GAME_TEST(a_mutex_that_a_caller_locked_through_a_large_frame_stays_locked, GCC | CLANG) {
    rig_start_c(rig,
                "#include <pthread.h>\n"
                "static pthread_mutex_t outer = PTHREAD_MUTEX_INITIALIZER, inner = PTHREAD_MUTEX_INITIALIZER;\n"
                "static int lock(pthread_mutex_t *mutex) { char room[600] = {0}; return pthread_mutex_lock(mutex); }\n"
                "static void act(int *target) { lock(&inner); ++*target; }\n"
                "void frame(void) {\n"
                "    lock(&outer), act(NULL);\n"
                "    printf(\"%d%d\", !pthread_mutex_trylock(&outer), !pthread_mutex_trylock(&inner));\n"
                "}\n");
    expect_frame(rig, "01");
}
