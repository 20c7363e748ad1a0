/* Which edits of a running game need the front end, and what becomes of them without it. */
#include "support/rig.h"

#include "base/system.h"

#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static const char game[] = "#include <functional>\n#include <stdio.h>\n#include <string>\n"
                           "struct Hero { int health = 3; std::string name; /* members */ };\n"
                           "Hero hero;\n"
                           "int twice(int n) { return 2 * n; }\n"
                           "/* globals */\n"
                           "std::function<int()> stored;\n"
                           "void store() {\n"
                           "    /* lambdas */\n"
                           "    stored = [] {\n"
                           "        return 10;\n"
                           "    };\n"
                           "}\n"
                           "extern \"C\" void frame() {\n"
                           "    if (!stored) store();\n"
                           "    printf(\"%d %d %d\", stored(), twice(1), hero.health);\n"
                           "}\n";

static void start(struct rig *rig, bool has_libclang) {
    rig_write(rig, "game.cpp", game);
    if (!has_libclang)
        setenv("GRAFT_LIBCLANG", "absent.so", 1);
    rig_start(rig);
    unsetenv("GRAFT_LIBCLANG");
    expect_frame(rig, "10 2 3");
}

static void edit(struct rig *rig, const char *old, const char *replacement, const char *outcome) {
    rig_edit(rig, "game.cpp", old, replacement);
    expect_save(rig, outcome);
}

/* 0 if Graft has started none. */
static int find_helper(struct rig *rig) {
    return (int)strtol(rig_shell(rig, 0,
                                 "for child in $(cat /proc/%d/task/*/children); do\n"
                                 "    if grep -qsz '^front-end$' /proc/$child/cmdline; then echo $child; fi\n"
                                 "done",
                                 rig->graft_pid),
                       NULL, 10);
}

GAME_TEST(without_libclang_edits_that_need_no_facts_go_in, GCC | CLANG) {
    start(rig, false);
    edit(rig, "2 * n; }\n", "3 * n; }\n\n", "reloaded");
    edit(rig, "return 10;", "return 11;", "reloaded");
    edit(rig, "/* globals */", "int plain = 5;", "reloaded");
    edit(rig, " std::string name;", "", "reloaded");
    expect_frame(rig, "11 3 3");
}

GAME_TEST(and_the_others_are_refused_with_the_command_that_installs_it, GCC | CLANG) {
    start(rig, false);
    const char *edits[][3] = {{"/* members */", "int armour = 2;", "struct Hero"},
                              {"/* globals */", "int added = twice(4);", "int added"},
                              {"/* lambdas */", "stored = [] { return 0; };", "return 0"}};
    for (size_t i = 0; i < sizeof edits / sizeof *edits; i++) {
        rig_set_text(rig, "game.cpp", game);
        edit(rig, edits[i][0], edits[i][1], "refused");
        expect_diagnostic(rig, .code = "front-end-missing", .file = "game.cpp", .at = edits[i][2],
                          .message = "sudo apt install libclang1-19");
    }
    expect_frame(rig, "10 2 3");
}

GAME_TEST(the_helper_starts_only_when_it_is_needed_and_dies_with_graft, GCC) {
    start(rig, true);
    edit(rig, "return 10;", "return 11;", "reloaded");
    assert_int_equal(find_helper(rig), 0);
    edit(rig, "/* globals */", "int added = twice(4);", "reloaded");
    int helper = system_open_process(find_helper(rig));
    assert_true(helper >= 0);
    kill(find_helper(rig), SIGSTOP); /* so that it doesn't see its input end */
    kill(rig->graft_pid, SIGKILL);
    assert_int_equal(poll(&(struct pollfd){.fd = helper, .events = POLLIN}, 1, 60000), 1);
    close(helper);
}

GAME_TEST(a_draft_s_save_does_not_wait_for_the_front_end, GCC | DAP) {
    start(rig, true);
    rig_edit(rig, "game.cpp", "/* lambdas */", "std::function<int()> other = [] { return 0; };");
    rig_edit(rig, "game.cpp", "return 10;", "return 12;");
    rig_draft(rig, "game.cpp");
    int helper = find_helper(rig);
    assert_true(helper > 0);
    kill(helper, SIGSTOP);
    expect_save(rig, "reloaded");
    assert_int_equal(find_helper(rig), helper);
    expect_frame(rig, "12 2 3");
}

/* libclang can't make sense of all that g++ has preprocessed these headers to. */
GAME_TEST(members_and_globals_are_read_past_errors_in_the_library, GCC | CLANG) {
    rig_write(rig, "game.cpp",
              "#include <functional>\n#include <stdio.h>\n#include <tuple>\n#include <variant>\n"
              "int add(int a, int b) { static int calls; return a + b + 100 * calls++; }\n"
              "struct Hero { int health = 3; /* members */ } *hero = new Hero;\n"
              "auto first = std::bind(add, 1, 2); int before = first();\n"
              "/* globals */\n"
              "std::variant<float, int> last = add(0, 0);\n"
              "extern \"C\" void frame() { printf(\"%d %d\", before, std::get<int>(last)); /* more */ }\n");
    rig_start(rig);
    expect_frame(rig, "3 100");
    rig_edit(rig, "game.cpp", "/* members */",
             "std::variant<float, int> mode = 7; std::tuple<int, int> spot{1, 2}, goal = {3, 4};\n"
             "std::function<int()> act = std::bind([](int a, int b) { return a + b; }, 2, 3);");
    rig_edit(
        rig, "game.cpp", "/* globals */",
        "alignas(64) auto second = std::bind(add, 3, 4);\n[[maybe_unused]] std::variant<float, int> sum = second();");
    edit(rig, "/* more */",
         "printf(\" %d %d %d %d\", std::get<int>(sum), std::get<int>(hero->mode), std::get<1>(hero->goal), "
         "hero->act());",
         "reloaded");
    expect_frame(rig, "3 100 207 7 4 5");
}

GAME_TEST(members_are_found_in_macros_and_in_local_classes, GCC | CLANG) {
    rig_write(rig, "game.cpp",
              "#include <stdio.h>\n"
              "#define FIELDS(X) X(speed, 1)\n#define FIELD(name, value) int name = value;\n"
              "#define RECORD(name) struct name { FIELDS(FIELD) }\n"
              "RECORD(Tuning) tuning;\n"
              "extern \"C\" void frame() {\n"
              "    struct Local { int a = 2; };\n"
              "    static Local *local = new Local;\n"
              "    printf(\"%d %d\", tuning.speed, local->a);\n"
              "}\n");
    rig_start(rig);
    expect_frame(rig, "1 2");
    rig_edit(rig, "game.cpp", "X(speed, 1)", "X(speed, 1) X(jump, 5)");
    rig_edit(rig, "game.cpp", "int a = 2;", "int a = 2, b{a + 4};");
    edit(rig, "tuning.speed, local->a", "tuning.jump, local->b", "reloaded");
    expect_frame(rig, "5 6");
}

GAME_TEST(lambdas_of_one_macro_call_are_told_apart, GCC | CLANG) {
    rig_write(rig, "game.cpp",
              "#include <stdio.h>\nint (*slots[9])(), count;\n"
              "#define PUT(a, b) slots[count++] = a, slots[count++] = b\n"
              "void fill() {\n    PUT([] { return 1; },\n        [] { return 2; });\n}\n"
              "extern \"C\" void frame() { if (!count) fill(); printf(\"%d %d\", slots[0](), slots[1]()); }\n");
    rig_start(rig);
    expect_frame(rig, "1 2");
    edit(rig, "    PUT([] { return 1; },", "    slots[8] = [] { return 9; };\n    PUT([] { return 3; },", "reloaded");
    expect_no_diagnostic(rig, .code = NULL);
    expect_frame(rig, "3 2");
}
