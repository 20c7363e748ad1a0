/* With no guard, the nearest void function is left and skipped. */
#include "support/rig.h"

static const char counting_frame[] = "#include <stdio.h>\n"
                                     "void update(void);\n"
                                     "void frame(void) { static int frames; update(); printf(\"%d\", ++frames); }\n";

/* Each frame calls the update() that this file defines, and then prints its own number. */
static void start_with_update(struct rig *rig, const char *name, const char *text) {
    rig_write(rig, "game.c", counting_frame);
    rig_start_with(rig, name, text);
}

static void expect_skipped(struct rig *rig, const char *function) {
    expect_crash(rig, .code = "crash", .message = rig_format(rig, "%s() is skipped until", function));
}

GAME_TEST(unedited_code_is_skipped_until_the_next_reload, GCC | CLANG) {
    start_with_update(rig, "update.c",
                      "#include <stdio.h>\n"
                      "int *target;\n"
                      "static int distance(void) { return *target; }\n"
                      "static void move(void) { printf(\"moving \"); distance(); printf(\"moved \"); }\n"
                      "void update(void) { move(); printf(\"updated \"); }\n");
    expect_frame(rig, "moving updated 1");
    expect_skipped(rig, "move");
    expect_terminal(rig, "update.c:5");
    expect_frame(rig, "updated 2");

    expect_applied(rig, "game.c", "++frames", "frames += 10", "moving updated 12");
    expect_skipped(rig, "move");

    expect_applied(rig, "update.c", "*target; }", "0; }", "moving moved updated 22");
    rig_quit(rig);
}

GAME_TEST(an_optimized_caller_gets_its_registers_back, GCC | CLANG) {
    rig->flags = "-O2";
    rig_write(rig, "game.c",
              "#include <stdio.h>\n"
              "void update(long);\n"
              "static volatile long seed = 1;\n"
              "void frame(void) {\n"
              "    long a = seed++, b = seed++, c = seed++, d = seed++, e = seed++;\n"
              "    update(a);\n"
              "    printf(\"%ld%ld%ld%ld%ld\", a, b, c, d, e);\n"
              "}\n");
    rig_start_with(rig, "update.c",
                   "#include <assert.h>\n#include <stdlib.h>\n"
                   "volatile long total;\n"
                   "static void check(long n) { assert(n > 100); }\n"
                   "void update(long n) {\n"
                   "    long a = rand(), b = rand(), c = rand(), d = rand();\n"
                   "    check(n);\n"
                   "    total = rand() + a * b + c * d + n;\n"
                   "}\n");
    expect_frame(rig, "12345");
    expect_skipped(rig, "update");
    expect_diagnostic(rig, .file = "update.c", .at = "assert(n", .message = "in check()");
    expect_frame(rig, "678910");
    rig_quit(rig);
}

GAME_TEST(a_noreturn_function_is_not_returned_from, GCC | CLANG) {
    start_with_update(rig, "update.c",
                      "#include <stdlib.h>\n"
                      "_Noreturn static void fail(void) { abort(); }\n"
                      "void update(void) { fail(); }\n");
    expect_frame(rig, "1");
    expect_skipped(rig, "update");
    rig_quit(rig);
}

GAME_TEST(a_function_that_the_optimizer_has_seen_never_return_is_not_returned_from, GCC | CLANG) {
    rig->flags = "-O2";
    start_with_update(rig, "update.c",
                      "#include <stdio.h>\n#include <stdlib.h>\n"
                      "volatile int broken = 1;\n"
                      "__attribute__((noinline)) void fail(void) { abort(); }\n"
                      "void update(void) { if (broken) fail(); puts(\"unreachable\"); }\n");
    expect_frame(rig, "1");
    expect_skipped(rig, "update");
    rig_quit(rig);
}

GAME_TEST(constructors_and_library_templates_are_passed_over, GCC | CLANG) {
    start_with_update(
        rig, "update.cpp",
        "#include <vector>\n"
        "struct Enemy { int *health = nullptr; Enemy() {} Enemy(const Enemy &other) { *other.health = 1; } };\n"
        "extern \"C\" void update() { std::vector<Enemy> all; Enemy one; all.push_back(one); }\n");
    expect_frame(rig, "1");
    expect_skipped(rig, "update");
    rig_quit(rig);
}

GAME_TEST(a_lambda_is_a_function_too, GCC | CLANG) {
    start_with_update(rig, "update.cpp",
                      "#include <thread>\n"
                      "int *target;\n"
                      "extern \"C\" void update() { std::thread([] { ++*target; }).join(); }\n");
    expect_frame(rig, "1");
    expect_skipped(rig, "operator");
    expect_frame(rig, "2");
    rig_quit(rig);
}

GAME_TEST(a_method_is_void_if_that_is_its_deduced_result, GCC | CLANG) {
    start_with_update(rig, "update.cpp",
                      "int *target;\n"
                      "struct Ship {\n"
                      "    auto speed() { return *target; }\n"
                      "    decltype(nullptr) cargo() { ++*target; return nullptr; }\n"
                      "    auto steer() { speed(); }\n"
                      "    decltype(auto) load() { cargo(); }\n"
                      "} ship;\n"
                      "extern \"C\" void update() { ship.steer(); ship.load(); }\n");
    expect_frame(rig, "1");
    expect_skipped(rig, "steer");
    expect_skipped(rig, "load");
    expect_frame(rig, "2");
    rig_quit(rig);
}

GAME_TEST(a_plugin_that_is_unloaded_takes_its_skipped_calls_along, GCC) {
    rig_write(rig, "game.c",
              "#include <dlfcn.h>\n#include <graft.h>\n#include <stdio.h>\n"
              "void frame(void) {\n"
              "    void *plugin = dlopen(\"build/plugin.so\", RTLD_NOW);\n"
              "    void (*update)(void) = dlsym(plugin, \"update\");\n"
              "    void (*think)(void *) = dlsym(plugin, \"think\");\n"
              "    update(), update(), graft_guard(think, NULL), graft_guard(think, NULL);\n"
              "    dlclose(plugin);\n"
              "}\n");
    rig_write(rig, "plugin.c",
              "#include <stdio.h>\nint *target;\n"
              "void update(void) { printf(\"u\"), ++*target; }\n"
              "void think(void *unused) { printf(\"t\"), ++*target; }\n");
    rig_plugin(rig, "plugin.so", "plugin.c", "");
    rig_start(rig);
    for (int i = 0; i < 2; i++) {
        expect_frame(rig, "ut");
        expect_skipped(rig, "update");
        expect_event(rig, "crashed");
    }
    rig_quit(rig);
}

GAME_TEST(all_of_a_runaway_recursion_is_left, GCC | CLANG) {
    start_with_update(rig, "update.c",
                      "#include <stdio.h>\n"
                      "static void innocent(void) { volatile char room[512]; room[0] = 0; }\n"
                      "static void fill(void) { innocent(); fill(); puts(\"unwinding\"); }\n"
                      "void update(void) { fill(); innocent(); }\n");
    expect_frame(rig, "1");
    expect_skipped(rig, "fill");
    expect_diagnostic(rig, .file = "update.c", .at = "void fill", .message = "stack");
    rig_quit(rig);
}

GAME_TEST(a_runaway_recursion_that_allocates_and_formats_is_left, GCC) {
    start_with_update(
        rig, "update.c",
        "#include <stdio.h>\n#include <stdlib.h>\n"
        "static void grow(void) { free(realloc(malloc(2000), 3000)); grow(); }\n"
        "static void label(int n) { char text[16]; snprintf(text, sizeof text, \"%d\", n); label(n + 1); }\n"
        "void update(void) { grow(); label(0); }\n");
    expect_frame(rig, "1");
    expect_skipped(rig, "grow");
    expect_skipped(rig, "label");
    rig_quit(rig);
}

GAME_TEST(a_crash_in_a_library_is_skipped_there, GCC) {
    rig_write(rig, "game.c", counting_frame);
    rig_write(rig, "update.c", "int *target;\nvoid update(void) { ++*target; }\n");
    rig_library(rig, "libupdate.so", "update.c", "");
    rig_start(rig);
    expect_frame(rig, "1");
    expect_skipped(rig, "update");
    expect_frame(rig, "2");
    rig_quit(rig);
}

GAME_TEST(the_setting_turns_recovery_off, GCC) {
    rig->run_options = "--no-recover-unguarded";
    rig_start_with(rig, "game.c", "int *target;\nvoid frame(void) { ++*target; }\n");
    rig_begin_frame(rig);
    expect_terminal(rig, "turned off");
    expect_exit(rig, 128 + 11);
}
