/* Other threads are paused for a reload, and notice nothing but the new code. */
#include "support/rig.h"

GAME_TEST(busy_threads_switch_to_a_whole_generation, GCC | CLANG | RUN | DAP) {
    rig_start_c(rig,
                "#include <pthread.h>\n"
                "#include <sched.h>\n"
                "static _Atomic int seen[2], backwards;\n"
                "static int first(void) { return 100; }\n"
                "static int second(void) { return 100; }\n"
                "static void *work(void *slot) {\n"
                "    for (;; sched_yield())\n"
                "        for (int i = 0; i < 10000; i++) {\n"
                "            int a = first(), b = second(), c = first();\n"
                "            backwards += b < a || c < b;\n"
                "            *(_Atomic int *)slot = c;\n"
                "        }\n"
                "}\n"
                "void frame(void) {\n"
                "    static pthread_t threads[2];\n"
                "    for (int i = 0; i < 2; i++) if (!threads[i]) pthread_create(&threads[i], 0, work, &seen[i]);\n"
                "    while (seen[0] != first() || seen[1] != first()) sched_yield();\n"
                "    printf(\"%d %d\", seen[0], backwards);\n"
                "}\n");
    expect_frame(rig, "100 0");
    for (int i = 100; i < 103; i++) {
        expect_applied(rig, "game.c", rig_format(rig, "return %d", i), rig_format(rig, "return %d", i + 1),
                       rig_format(rig, "%d 0", i + 1));
    }
    rig_quit(rig);
}

/* The kernel restarts only some calls after a signal's handler; sleeps, polls and waits with a time-out fail. */
static const char sleepers[] =
    "#define _GNU_SOURCE\n"
    "#include <poll.h>\n"
    "#include <pthread.h>\n"
    "#include <sched.h>\n"
    "#include <semaphore.h>\n"
    "#include <signal.h>\n"
    "#include <stdio.h>\n"
    "#include <string.h>\n"
    "#include <sys/epoll.h>\n"
    "#include <sys/select.h>\n"
    "#include <time.h>\n"
    "#include <unistd.h>\n"
    "static _Atomic int ids[KINDS], woke[KINDS];\n"
    "static int ends[2];\n"
    "static void *block(void *argument) {\n"
    "    long kind = (long)argument;\n"
    "    sem_t semaphore;\n"
    "    sigset_t signals;\n"
    "    sem_init(&semaphore, 0, 0), sigemptyset(&signals), sigaddset(&signals, SIGUSR1);\n"
    "    int events = epoll_create1(0);\n"
    "    ids[kind] = gettid();\n"
    "    if (kind == 0) read(ends[0], &events, 1);\n"
    "    if (kind == 1) sleep(9999);\n"
    "    if (kind == 2) nanosleep(&(struct timespec){9999}, 0);\n"
    "    if (kind == 3) poll(&(struct pollfd){ends[0], POLLIN}, 1, -1);\n"
    "    if (kind == 4) select(0, 0, 0, 0, &(struct timeval){9999});\n"
    "    if (kind == 5) pause();\n"
    "    if (kind == 6) sem_wait(&semaphore);\n"
    "    if (kind == 7) sem_timedwait(&semaphore, &(struct timespec){time(0) + 9999});\n"
    "    if (kind == 8) epoll_wait(events, &(struct epoll_event){0}, 1, -1);\n"
    "    if (kind == 9) sigtimedwait(&signals, 0, &(struct timespec){9999});\n"
    "    for (woke[kind] = 1;;) pause();\n"
    "}\n"
    "static int is_asleep(int id) {\n"
    "    char text[200];\n"
    "    snprintf(text, sizeof text, \"/proc/self/task/%d/stat\", id);\n"
    "    FILE *file = fopen(text, \"r\");\n"
    "    return file && fgets(text, sizeof text, file) && !fclose(file) && strstr(text, \") S\");\n"
    "}\n"
    "void report_woken(void) {\n"
    "    for (long kind = 0; kind < KINDS; kind++) {\n"
    "        if (!ends[1]) pipe(ends);\n"
    "        if (!ids[kind]) pthread_create(&(pthread_t){0}, 0, block, (void *)kind);\n"
    "        while (!is_asleep(ids[kind])) sched_yield();\n"
    "        if (woke[kind]) printf(\" %ld\", kind);\n"
    "    }\n"
    "}\n";

GAME_TEST(a_reload_does_not_interrupt_blocked_calls, RUN | DAP) {
    /* lldb stops the process as each library loads, and Linux ends the last two kinds of call after any stop. */
    rig->flags = rig->driver == DAP ? "-DKINDS=8" : "-DKINDS=10";
    rig_write(rig, "sleepers.c", sleepers);
    rig_start_c(rig, "void report_woken(void);\n"
                     "int speed = 1;\n"
                     "void frame(void) { printf(\"old, woken:\"); report_woken(); }\n");
    expect_frame(rig, "old, woken:");
    expect_applied(rig, "game.c", "old", "new", "new, woken:");
    expect_applied(rig, "game.c", "speed = 1", "speed = 2", "new, woken:");
    rig_quit(rig);
}

GAME_TEST(a_thread_that_blocks_all_signals_does_not_hold_up_a_reload, GCC) {
    rig_start_c(rig, "#include <pthread.h>\n"
                     "#include <signal.h>\n"
                     "#include <unistd.h>\n"
                     "static _Atomic int seen;\n"
                     "static int value(void) { return 100; }\n"
                     "static void *work(void *all) {\n"
                     "    for (pthread_sigmask(SIG_BLOCK, all, 0);; usleep(100)) seen = value();\n"
                     "}\n"
                     "void frame(void) {\n"
                     "    static sigset_t all;\n"
                     "    if (!seen) sigfillset(&all), pthread_create(&(pthread_t){0}, 0, work, &all);\n"
                     "    while (seen != value()) usleep(100);\n"
                     "    printf(\"%d\", seen);\n"
                     "}\n");
    expect_frame(rig, "100");
    expect_applied(rig, "game.c", "return 100", "return 200", "200");
}

/* Each thread waits for all signals in its own way, with the only pointer to its world in a local. */
static const char signal_waiters[] =
    "#define _GNU_SOURCE\n"
    "#include <pthread.h>\n"
    "#include <sched.h>\n"
    "#include <signal.h>\n"
    "#include <stdio.h>\n"
    "#include <sys/signalfd.h>\n"
    "#include <unistd.h>\n"
    "struct world *create(void);\n"
    "int play(struct world *world);\n"
    "static _Atomic int scores[5];\n"
    "static pthread_t threads[5];\n"
    "static void on_signal(int number) {}\n"
    "static void *work(void *argument) {\n"
    "    long kind = (long)argument;\n"
    "    sigset_t all, others;\n"
    "    sigfillset(&all), sigfillset(&others), sigdelset(&others, SIGUSR1);\n"
    "    pthread_sigmask(SIG_BLOCK, &all, 0);\n"
    "    int descriptor = signalfd(-1, &all, 0), number;\n"
    "    for (struct world *world = create();;) {\n"
    "        scores[kind] = play(world);\n"
    "        if (kind == 0) sigwait(&all, &number);\n"
    "        if (kind == 1) sigwaitinfo(&all, 0);\n"
    "        if (kind == 2) sigtimedwait(&all, 0, &(struct timespec){9999});\n"
    "        if (kind == 3) read(descriptor, &(struct signalfd_siginfo){0}, sizeof(struct signalfd_siginfo));\n"
    "        if (kind == 4) sigsuspend(&others);\n"
    "    }\n"
    "}\n"
    "void wake_each(void) {\n"
    "    signal(SIGUSR1, on_signal);\n"
    "    for (long kind = 0; kind < 5; kind++) {\n"
    "        int before = scores[kind];\n"
    "        if (before) pthread_kill(threads[kind], SIGUSR1);\n"
    "        else pthread_create(&threads[kind], 0, work, (void *)kind);\n"
    "        while (scores[kind] == before) sched_yield();\n"
    "        printf(\"%d \", scores[kind]);\n"
    "    }\n"
    "}\n";

GAME_TEST(threads_that_wait_for_signals_are_paused_like_any_other, GCC) {
    rig_write(rig, "waiters.c", signal_waiters);
    rig_start_c(rig, "#include <stdlib.h>\n"
                     "struct world { int score; };\n"
                     "struct world *create(void) { struct world *world = calloc(1, sizeof *world); return world; }\n"
                     "int play(struct world *world) { return ++world->score; }\n"
                     "void wake_each(void);\n"
                     "void frame(void) { wake_each(); }\n");
    expect_frame(rig, "1 1 1 1 1");
    expect_applied(rig, "game.c", "int score;", "char name[400]; int score;", "2 2 2 2 2");
}

static const char masked_sleeper[] =
    "#define _GNU_SOURCE\n"
    "#include <fcntl.h>\n"
    "#include <poll.h>\n"
    "#include <pthread.h>\n"
    "#include <signal.h>\n"
    "#include <stdlib.h>\n"
    "#include <stdio.h>\n"
    "#include <sys/syscall.h>\n"
    "#include <unistd.h>\n"
    "static _Atomic int calls, woke;\n"
    "static int ends[2];\n"
    "static void *work(void *unused) {\n"
    "    sigset_t all;\n"
    "    sigfillset(&all);\n"
    "    calls = open(\"/proc/thread-self/syscall\", O_RDONLY);\n"
    "    ppoll(&(struct pollfd){ends[0], POLLIN}, 1, 0, &all);\n"
    "    for (woke = 1;;) pause();\n"
    "}\n"
    "static int has_woken_before(int call) {\n"
    "    for (char text[16] = \"\"; !woke && atoi(text) != call; sched_yield()) if (calls) pread(calls, text, 15, 0);\n"
    "    return woke;\n"
    "}\n"
    "int start(void) { pipe(ends), pthread_create(&(pthread_t){0}, 0, work, 0); return has_woken_before(SYS_ppoll); }\n"
    "int wake(void) { write(ends[1], \"\", 1); return has_woken_before(SYS_futex); }\n"
    "int finish(void) { return has_woken_before(-9); }\n";

/* The thread is woken from inside the migration, and either runs on or comes to wait in the runtime. */
GAME_TEST(a_thread_that_slept_through_the_signal_waits_if_it_wakes, GCC) {
    rig_write(rig, "sleeper.c", masked_sleeper);
    rig_start_c(rig, "#include <graft.h>\n"
                     "int start(void), wake(void), finish(void);\n"
                     "static struct world { int ran; } world;\n"
                     "GRAFT_CONVERT(struct world, converted, old) { converted->ran = 10 + wake(); }\n"
                     "void frame(void) { printf(\"%d\", start()); }\n");
    expect_frame(rig, "0");
    rig_edit(rig, "game.c", "printf(\"%d\", start())", "printf(\"%d %d\", world.ran, finish())");
    expect_applied(rig, "game.c", "int ran;", "long added; int ran;", "10 1");
}

GAME_TEST(threads_may_come_and_go_during_reloads, GCC) {
    rig_start_c(rig,
                "#include <pthread.h>\n"
                "#include <sched.h>\n"
                "#include <stdlib.h>\n"
                "static _Atomic int seen;\n"
                "static int value(void) { return 0; }\n"
                "static void *job(void *block) { free(block); seen = value() + 1; return 0; }\n"
                "static void *spawn(void *unused) {\n"
                "    for (pthread_t thread;; pthread_join(thread, 0)) pthread_create(&thread, 0, job, malloc(100));\n"
                "}\n"
                "void frame(void) {\n"
                "    if (!seen) pthread_create(&(pthread_t){0}, 0, spawn, 0);\n"
                "    while (seen != value() + 1) sched_yield();\n"
                "    printf(\"%d\", value());\n"
                "}\n");
    for (int i = 0; i < 6; i++) {
        expect_frame(rig, rig_format(rig, "%d", i));
        expect_edit(rig, "game.c", rig_format(rig, "(void) { return %d", i),
                    rig_format(rig, "(void) { return %d", i + 1), "reloaded");
    }
    rig_quit(rig);
}

GAME_TEST(the_safe_point_may_be_on_another_thread, GCC) {
    rig_write(
        rig, "main.c",
        "#include <graft.h>\n"
        "#include <pthread.h>\n"
        "#include \"frames.h\"\n"
        "void frame(void);\n"
        "static void *loop(void *unused) { while (next_frame()) frame(); return unused; }\n"
        "int main(void) { pthread_t thread; pthread_create(&thread, 0, loop, 0); return pthread_join(thread, 0); }\n");
    rig_start_c(rig, "void frame(void) { static int n; printf(\"old %d\", ++n); }\n");
    expect_frame(rig, "old 1");
    expect_applied(rig, "game.c", "old", "new", "new 2");
    rig_quit(rig);
}

GAME_TEST(the_game_s_own_signals_stay_its_own, GCC) {
    rig_start_c(
        rig, "#include <signal.h>\n"
             "#include <unistd.h>\n"
             "static volatile int caught;\n"
             "static void on_signal(int number) { caught += 1; }\n"
             "void frame(void) {\n"
             "    if (!caught) signal(SIGUSR1, on_signal), signal(SIGUSR2, on_signal), signal(SIGRTMIN, on_signal);\n"
             "    kill(getpid(), SIGUSR1), kill(getpid(), SIGUSR2), kill(getpid(), SIGRTMIN);\n"
             "    printf(\"%d\", caught);\n"
             "}\n");
    expect_frame(rig, "3");
    expect_applied(rig, "game.c", "+= 1", "+= 10", "33");
}

GAME_TEST(a_forked_child_leaves_the_parent_s_reloads_alone, GCC) {
    rig_start_c(rig, "#include <graft.h>\n"
                     "#include <stdlib.h>\n"
                     "#include <sys/wait.h>\n"
                     "#include <unistd.h>\n"
                     "void frame(void) {\n"
                     "    int status;\n"
                     "    if (!fork()) exit(graft_poll() + 7);\n"
                     "    wait(&status);\n"
                     "    printf(\"old %d %d\", WEXITSTATUS(status), system(\"true\"));\n"
                     "}\n");
    expect_frame(rig, "old 7 0");
    expect_applied(rig, "game.c", "old", "new", "new 7 0");
    rig_quit(rig);
}
