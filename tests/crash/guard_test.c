/* graft_guard(): what it skips, and the state in which the game goes on. */
#include "support/rig.h"

static const char enemies[] =
    "#include <graft.h>\n#include <stdio.h>\n"
    "static int food = 1, moves;\n"
    "static int *targets[1000];\n"
    "static void move(int *target) { moves += *target; }\n"
    "static void think(void *self) { move(*(int **)self); }\n"
    "static void all(void *unused) {\n"
    "    for (int i = 0; i < 1000; i++) graft_guard(think, &targets[i]);\n"
    "}\n"
    "void frame(void) {\n"
    "    static int frames;\n"
    "    for (int i = 0; i < 1000; i++) targets[i] = i == 5 || (frames >= 2 && i > 9) ? NULL : &food;\n"
    "    frames++, moves = 0;\n"
    "    int ran = graft_guard(all, NULL);\n"
    "    printf(\"%d %d\", ran, moves);\n"
    "}\n";

GAME_TEST(one_object_is_skipped_and_after_a_second_all_are, GCC | CLANG) {
    rig_start_with(rig, "game.c", enemies);
    expect_frame(rig, "1 999");
    expect_crash(rig, .file = "game.c", .at = "+= *target", .message = "think() is skipped for this object");
    expect_frame(rig, "1 999");
    expect_frame(rig, "1 9");
    expect_crash(rig, .message = "think() is skipped for all objects");
    expect_frame(rig, "1 0");
    expect_applied(rig, "game.c", "+= *target", "+= target ? *target : 2", "1 1991");
    rig_quit(rig);
}

GAME_TEST(objects_are_skipped_with_no_bridge_too, GCC) {
    rig_write(rig, "game.c", enemies);
    rig_start_alone(rig);
    expect_frame(rig, "1 999");
    expect_frame(rig, "1 999");
    expect_frame(rig, "1 9");
    expect_frame(rig, "1 0");
    rig_quit(rig);
}

GAME_TEST(a_null_function_is_a_crash_on_the_line_of_its_guard, GCC) {
    rig_start_c(rig, "#include <graft.h>\n"
                     "void frame(void) { printf(\"%d\", graft_guard(NULL, NULL)); }\n");
    expect_frame(rig, "0");
    expect_crash(rig, .file = "game.c", .at = "graft_guard(NULL", .message = "Call through a null pointer");
    expect_frame(rig, "0");
    rig_quit(rig);
}

GAME_TEST(registers_rounding_and_the_signal_mask_are_as_before, GCC | CLANG) {
    rig->flags = "-O2";
    rig->libs = "-lm";
    rig_start_c(
        rig, "#include <fenv.h>\n#include <graft.h>\n#include <signal.h>\n#include <xmmintrin.h>\n"
             "static volatile long seed = 1;\n"
             "static void act(void *unused) {\n"
             "    fesetround(FE_DOWNWARD);\n"
             "    __asm__ volatile(\"xor %%ebx, %%ebx; xor %%r12d, %%r12d; xor %%r13d, %%r13d; xor %%r14d, %%r14d;\"\n"
             "                     \"xor %%r15d, %%r15d; .rept 8; fld1; .endr; std; ud2\"\n"
             "                     ::: \"rbx\", \"r12\", \"r13\", \"r14\", \"r15\");\n"
             "}\n"
             "void frame(void) {\n"
             "    sigset_t mask;\n"
             "    sigemptyset(&mask), sigaddset(&mask, SIGUSR1), sigprocmask(SIG_SETMASK, &mask, NULL);\n"
             "    fesetround(FE_UPWARD);\n"
             "    long a = seed++, b = seed++, c = seed++, d = seed++, e = seed++;\n"
             "    graft_guard(act, NULL);\n"
             "    sigprocmask(SIG_SETMASK, NULL, &mask);\n"
             "    printf(\"%ld%ld%ld%ld%ld %Lg\", a, b, c, d, e, seed * 0.5L);\n"
             "    printf(\" %d %d\", fegetround() == FE_UPWARD, _MM_GET_ROUNDING_MODE() == _MM_ROUND_UP);\n"
             "    printf(\" %d %d\", sigismember(&mask, SIGUSR1), sigismember(&mask, SIGILL));\n"
             "}\n");
    expect_frame(rig, "12345 3 1 1 1 0");
    expect_event(rig, "crashed");
    rig_quit(rig);
}

/* The inner guard is left, and its frame stays intact under the padding of the function that crashes later. */
static void expect_left_guard_is_forgotten(struct rig *rig, const char *leave, const char *enter) {
    rig_write(rig, "game.cpp",
              rig_format(rig,
                         "#include <csetjmp>\n#include <cstdio>\n#include <graft.h>\n"
                         "static jmp_buf place;\n"
                         "static void inner(void *) { %s; }\n"
                         "static void enter() { volatile char room[512]; graft_guard(inner, 0); puts(\"stale\"); }\n"
                         "static void crash() { volatile char room[4096]; *(volatile int *)8 = room[0]; }\n"
                         "static void outer(void *) { %s crash(); }\n"
                         "extern \"C\" void frame() { printf(\"%%d\", graft_guard(outer, 0)); }\n",
                         leave, enter));
    rig_start_alone(rig);
    expect_frame(rig, "0");
    rig_quit(rig);
}

GAME_TEST(a_guard_left_by_longjmp_is_forgotten, GCC) {
    expect_left_guard_is_forgotten(rig, "longjmp(place, 1)", "if (!setjmp(place)) enter();");
}

GAME_TEST(a_guard_left_by_an_exception_is_forgotten, GCC | CLANG) {
    expect_left_guard_is_forgotten(rig, "throw 1", "try { enter(); } catch (int) {}");
}

GAME_TEST(a_guard_in_a_coroutine_outlives_the_guard_that_started_it, GCC) {
    rig_start_c(
        rig, "#include <graft.h>\n#include <ucontext.h>\n"
             "static ucontext_t host, script;\n"
             "static char stack[65536];\n"
             "static void act(void *target) { swapcontext(&script, &host); *(volatile int *)target = 1; }\n"
             "static void run(void) { for (;;) printf(\"%d\", graft_guard(act, NULL)), swapcontext(&script, &host); }\n"
             "static void resume(void *unused) { swapcontext(&host, &script); }\n"
             "void frame(void) {\n"
             "    if (!script.uc_stack.ss_sp) {\n"
             "        getcontext(&script);\n"
             "        script.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};\n"
             "        makecontext(&script, run, 0);\n"
             "    }\n"
             "    printf(\"%d\", graft_guard(resume, NULL));\n"
             "}\n");
    expect_frame(rig, "1");
    expect_frame(rig, "01");
    expect_event(rig, "crashed");
    rig_quit(rig);
}
