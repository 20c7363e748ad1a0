/* Each kind of crash is caught, named, and put on the user's own line. */
#include "support/rig.h"

static const struct {
    const char *statement;
    const char *message;
} kinds[] = {
    {"*null = 1;", "null pointer in act()"},
    {"*(volatile int *)0x123450 = 1;", "Bad memory access at 0x123450"},
    {"*(volatile int *)0xdeadbeefdeadbee0 = 1;", "Bad memory access"},
    {"*(volatile char *)\"constant\" = 1;", "protected memory"},
    {"zero = *(volatile int *)mmap(0, 4096, PROT_READ, MAP_SHARED, fileno(tmpfile()), 0);", "Bus error"},
    {"zero = 7 / zero;", "Division by zero"},
    {"__builtin_trap();", "Illegal instruction"},
    {"assert(zero > 41);", "Assertion `zero > 41' failed"},
    {"abort();", "Abort in act()"},
    {"nothing(); zero = 0;", "Call through a null pointer"},
    {"nothing = (void (*)(void))malloc(64); nothing(); zero = 0;", "Call through a bad pointer"},
    {"zero = (int)strlen((char *)null);", "null pointer in act()"},
    {"raise(SIGSEGV); zero = 0;", "Bad memory access"},
    {"zero = sink(0); /* recursion */", "stack"},
};

static void write_game(struct rig *rig, const char *call) {
    const char *cases = "";
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        cases = rig_format(rig, "%s    if (kind == %zu) { %s }\n", cases, i, kinds[i].statement);
    rig_write(rig, "game.c",
              rig_format(rig,
                         "#include <assert.h>\n#include <graft.h>\n#include <signal.h>\n#include <stdio.h>\n"
                         "#include <stdlib.h>\n#include <string.h>\n#include <sys/mman.h>\n"
                         "static volatile int zero, kind = -1, *volatile null;\n"
                         "static void (*volatile nothing)(void);\n"
                         "int sink(int n) { volatile int next = n + 1; return sink(next) + next; } /* endless */\n"
                         "void act(void *unused) {\n%s}\n"
                         "void frame(void) { kind++; %s; }\n",
                         cases, call));
}

static void expect_each_kind(struct rig *rig, const char *output) {
    rig_start(rig);
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        expect_frame(rig, output);
        expect_event(rig, "crashed");
        bool recurs = string_equal(kinds[i].message, "stack");
        const cJSON *crash = expect_diagnostic(rig, .code = "crash", .file = "game.c", .message = kinds[i].message,
                                               .at = recurs ? "endless" : kinds[i].statement);
        expect_note(rig, crash, .file = "game.c", .at = "void frame", .message = "frame()");
        rig_graft(rig, 0, "retry");
    }
    rig_quit(rig);
}

GAME_TEST(a_guard_recovers_from_each_kind, GCC | CLANG) {
    write_game(rig, "printf(\"%d\", graft_guard(act, NULL))");
    expect_each_kind(rig, "0");
}

GAME_TEST(a_void_function_recovers_from_each_kind, GCC | CLANG) {
    write_game(rig, "act(NULL); printf(\"on\")");
    expect_each_kind(rig, "on");
}

GAME_TEST(a_guard_recovers_from_each_kind_with_no_bridge, GCC) {
    write_game(rig, "printf(\"%d\", graft_guard(acts[kind], NULL))");
    const char *wrappers = "";
    const char *names = "";
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        wrappers = rig_format(rig, "%sstatic void act%zu(void *p) { act(p); }\n", wrappers, i);
        names = rig_format(rig, "%sact%zu, ", names, i);
    }
    rig_edit(rig, "game.c", "void frame(void)",
             rig_format(rig, "%sstatic void (*acts[])(void *) = {%s};\nvoid frame(void)", wrappers, names));
    rig_write(rig, "game.c", rig_read(rig, "game.c"));
    rig_start_alone(rig);
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        expect_frame(rig, "0");
    expect_terminal(rig, "skipping a guarded call after an arithmetic error");
    rig_quit(rig);
}

static void expect_inlined_crash_at_its_call(struct rig *rig, const char *flags) {
    rig->flags = flags;
    rig_start_with(rig, "game.cpp",
                   "#include <cstdio>\n#include <graft.h>\n#include <vector>\n"
                   "namespace world {\n"
                   "std::vector<int> *volatile none;\n"
                   "int count;\n"
                   "void act(void *) {\n"
                   "    count = (int)none->size();\n"
                   "}\n"
                   "}\n"
                   "extern \"C\" void frame() { printf(\"%d\", graft_guard(world::act, nullptr)); }\n");
    expect_frame(rig, "0");
    expect_event(rig, "crashed");
    expect_note(rig, expect_diagnostic(rig, .file = "game.cpp", .at = "none->size"), .message = "size()");
    rig_quit(rig);
}

GAME_TEST(a_crash_in_an_inlined_library_function_is_on_the_line_of_its_call, GCC | CLANG) {
    expect_inlined_crash_at_its_call(rig, "-O2");
}

GAME_TEST(the_call_of_an_inlined_function_is_found_behind_a_prefix_map, GCC | CLANG) {
    expect_inlined_crash_at_its_call(rig, rig_format(rig, "-O2 -ffile-prefix-map=%s=/elsewhere", rig->folder));
}

GAME_TEST(a_crash_in_a_signal_handler_leaves_only_the_handler, GCC) {
    rig_start_c(rig, "#include <graft.h>\n#include <signal.h>\n"
                     "static int *target;\n"
                     "static void tick(int number) { ++*target; }\n"
                     "static void act(void *unused) { signal(SIGUSR1, tick), raise(SIGUSR1); }\n"
                     "void frame(void) { printf(\"%d\", graft_guard(act, NULL)); }\n");
    expect_frame(rig, "1");
    expect_event(rig, "crashed");
    expect_note(rig, expect_diagnostic(rig, .message = "tick() is skipped"), .file = "game.c", .at = "void frame");
    expect_frame(rig, "1");
    rig_quit(rig);
}

GAME_TEST(an_uncaught_exception_is_a_crash, GCC) {
    rig_start_with(rig, "game.cpp",
                   "#include <cstdio>\n#include <graft.h>\n"
                   "static void act(void *) { throw 1; }\n"
                   "extern \"C\" void frame() { printf(\"%d\", graft_guard(act, nullptr)); }\n");
    expect_frame(rig, "0");
    expect_crash(rig, .file = "game.cpp", .at = "throw 1", .message = "Uncaught exception");
    rig_quit(rig);
}

GAME_TEST(a_guard_recovers_from_an_overwritten_return_address, GCC | CLANG) {
    rig_start_c(rig, "#include <graft.h>\n"
                     "static void smash(void) { ((long *)__builtin_frame_address(0))[1] = 0x41414141; }\n"
                     "static void act(void *unused) { smash(); }\n"
                     "void frame(void) { printf(\"%d\", graft_guard(act, NULL)); }\n");
    expect_frame(rig, "0");
    expect_crash(rig, .code = "crash", .message = "act() is skipped");
    rig_quit(rig);
}
