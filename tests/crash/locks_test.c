/* Waits that would never end, or end too soon, because of a crash or of Graft's wrappers. */
#include "support/rig.h"

static void expect_static_constructed_after_a_fix(struct rig *rig, const char *call) {
    rig_start_with(rig, "game.cpp",
                   rig_format(rig,
                              "#include <graft.h>\n#include <stdio.h>\n"
                              "int *volatile missing, loads;\n"
                              "__attribute__((noinline)) int load() { return ++loads + *missing; }\n"
                              "inline int level() { static int loaded = load(); return loaded; }\n"
                              "__attribute__((noinline)) void show(void *) { printf(\"%%d \", level()); }\n"
                              "extern \"C\" void frame() { %s; printf(\"on\"); }\n",
                              call));
    expect_frame(rig, "on");
    expect_event(rig, "crashed");
    expect_applied(rig, "game.cpp", "++loads + *missing", "++loads * 0 + 5", "5 on");
}

GAME_TEST(a_static_whose_constructor_crashed_is_constructed_again, GCC | CLANG) {
    expect_static_constructed_after_a_fix(rig, "show(0)");
}

GAME_TEST(a_static_is_constructed_again_in_optimized_and_guarded_code, GCC) {
    rig->flags = "-O2 -fPIC";
    expect_static_constructed_after_a_fix(rig, "graft_guard(show, 0)");
}

/* dlopen() holds the loader's lock meanwhile, which dlsym() needs too. */
GAME_TEST(the_constructor_of_a_plugin_can_wait_for_a_thread_that_locks, GCC) {
    rig_write(rig, "pool.c",
              "#include <pthread.h>\n"
              "static pthread_mutex_t jobs = PTHREAD_MUTEX_INITIALIZER;\n"
              "static void *work(void *unused) { pthread_mutex_trylock(&jobs); return unused; }\n"
              "__attribute__((constructor)) static void start(void) {\n"
              "    pthread_t worker;\n"
              "    pthread_create(&worker, 0, work, 0), pthread_join(worker, 0);\n"
              "}\n");
    rig_plugin(rig, "pool.so", "pool.c", "");
    rig_start_c(rig, "#include <dlfcn.h>\n"
                     "void frame(void) { printf(\"%d\", dlopen(\"build/pool.so\", RTLD_NOW) != NULL); }\n");
    expect_frame(rig, "1");
}

/* The game holds the bridge back, so that its worker still waits for a verdict when the safe point comes. */
GAME_TEST(a_thread_that_is_recovering_is_not_left_out_of_a_pause, GCC) {
    rig_start_c(rig, "#include <pthread.h>\n#include <signal.h>\n#include <unistd.h>\n"
                     "static struct { /* more */ int score; } state;\n"
                     "static _Atomic int begun;\n"
                     "static void stumble(int *nowhere) { begun = 1, ++*nowhere; }\n"
                     "static void *work(void *none) {\n"
                     "    char keeps_the_old_code[1 + !none];\n"
                     "    for (stumble(none);; usleep(1000)) state.score++;\n"
                     "}\n"
                     "void frame(void) {\n"
                     "    pthread_t thread;\n"
                     "    pid_t bridge = getppid();\n"
                     "    puts(\"begun\"), fflush(stdout);\n"
                     "    while (access(\"go\", F_OK)) usleep(1000);\n"
                     "    kill(bridge, SIGSTOP);\n"
                     "    if (!fork()) usleep(200000), kill(bridge, SIGCONT), _exit(0);\n"
                     "    pthread_create(&thread, NULL, work, NULL);\n"
                     "    do usleep(50000); while (!begun);\n"
                     "}\n");
    expect_frame(rig, "begun");
    expect_edit(rig, "game.c", "/* more */", "int lives;", "queued");
    rig_write(rig, "go", "");
    expect_event(rig, "crashed");
    expect_event(rig, "refused");
}
