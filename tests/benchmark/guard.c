/* What graft_guard() costs, and what recovery adds to locking a mutex. */
#include "benchmark/benchmark.h"

static void measure(struct rig *rig, struct figure *figure, const char *measured, const char *baseline) {
    rig->flags = "-O2 -falign-loops=32";
    rig_write(rig, "game.c",
              rig_format(rig,
                         "#include <dlfcn.h>\n#include <graft.h>\n#include <pthread.h>\n#include <stdio.h>\n"
                         "#include <time.h>\n"
                         "enum { CALLS = 2000000 };\n"
                         "void empty(void *);\n"
                         "static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;\n"
                         "static double now_ns(void) {\n"
                         "    struct timespec now;\n"
                         "    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);\n"
                         "    return now.tv_sec * 1e9 + now.tv_nsec;\n"
                         "}\n"
                         "void frame(void) {\n"
                         "    void *libc = dlopen(\"libc.so.6\", RTLD_NOW);\n"
                         "    int (*lock)(void *) = dlsym(libc, \"pthread_mutex_lock\");\n"
                         "    int (*unlock)(void *) = dlsym(libc, \"pthread_mutex_unlock\");\n"
                         "    double start = now_ns();\n"
                         "    for (int i = 0; i < CALLS; i++) %s;\n"
                         "    double middle = now_ns();\n"
                         "    for (int i = 0; i < CALLS; i++) %s;\n"
                         "    printf(\"%%f %%f\", (middle - start) / CALLS, (now_ns() - middle) / CALLS);\n"
                         "}\n",
                         measured, baseline));
    rig_write(rig, "empty.c", "void empty(void *unused) {}\n");
    rig_start(rig);
    figure_add_frames(rig, figure);
    rig_quit(rig);
    figure_report(figure);
}

GAME_TEST(guard, GCC) {
    struct figure figure = {"graft_guard() of an empty function", "ns", .baseline_name = "plain call", .limit = 20};
    measure(rig, &figure, "graft_guard(empty, NULL)", "empty(NULL)");
}

GAME_TEST(mutex, GCC) {
    struct figure figure = {"Locking and unlocking a mutex", "ns", .baseline_name = "libc's own"};
    measure(rig, &figure, "pthread_mutex_lock(&mutex), pthread_mutex_unlock(&mutex)", "lock(&mutex), unlock(&mutex)");
}
