/* A stored lambda runs its own newest code, or else its old code, but never another's. */
#include "support/rig.h"

/* The first frame stores the lambdas. Each frame calls those, and then fresh ones. */
static void start_storing(struct rig *rig, const char *flags, const char *lambdas) {
    rig->flags = flags;
    rig_write(rig, "slots.h", "#include <functional>\nvoid put(std::function<int()> action);\nvoid fill(int base);\n");
    rig_write(rig, "slots.cpp",
              "#include <stdio.h>\n#include \"slots.h\"\n"
              "static std::function<int()> slots[16];\nstatic int count, stored;\n"
              "void put(std::function<int()> action) { slots[count++] = action; }\n"
              "extern \"C\" void frame() {\n"
              "    if (!stored) fill(100), stored = count;\n"
              "    count = stored, fill(200);\n"
              "    for (int i = 0; i < count; i++) printf(\"%s%d \", i == stored ? \"| \" : \"\", slots[i]());\n"
              "}\n");
    rig_start_cpp(rig, rig_format(rig, "#include \"slots.h\"\nvoid fill(int base) {\n%s}\n", lambdas));
}

static void shuffle(struct rig *rig, const char *flags) {
    const char *first = "put([base] { return base + 1; });\n";
    start_storing(rig, flags,
                  rig_format(rig, "%sput([base] { static int calls; return base + 10 * ++calls; });\n", first));
    expect_frame(rig, "101 110 | 201 220");
    expect_edit(rig, "game.cpp", first, rig_format(rig, "put([base] { return -base; });\n%s", first), "reloaded");
    expect_no_diagnostic(rig, .code = NULL);
    expect_frame(rig, "101 130 | -200 201 240");
    expect_applied(rig, "game.cpp", "base + 1;", "base + 2;", "102 150 | -200 202 260");
    rig_edit(rig, "game.cpp", "put([base] { return base + 2; });\n", "");
    expect_edit(rig, "game.cpp", "++calls; });\n", "++calls; });\nput([base] { return 7 + 0 * base; });\n", "reloaded");
    expect_diagnostic(rig, .code = "stale-lambda", .file = "game.cpp", .message = "fill(int)");
    expect_frame(rig, "102 170 | -200 280 7");
}

GAME_TEST(stored_lambdas_follow_their_text_when_others_come_and_go, GCC | CLANG) {
    shuffle(rig, "");
}

GAME_TEST(optimized_lambdas_follow_their_text, GCC | CLANG) {
    shuffle(rig, "-O2");
}

GAME_TEST(lambdas_that_are_optimized_down_to_a_constant_follow_their_text, GCC | CLANG) {
    start_storing(rig, "-O2", "put([] { return 1; });\nput([] { return 2; });\n");
    expect_frame(rig, "1 2 | 1 2");
    expect_edit(rig, "game.cpp", "put([] { return 1;", "put([] { return 0; });\nput([] { return 1;", "reloaded");
    expect_applied(rig, "game.cpp", "return 2", "return 3", "1 3 | 0 1 3");
}

GAME_TEST(a_lambda_with_other_captures_keeps_its_old_code_and_says_so, GCC | CLANG) {
    start_storing(rig, "", "int more = 5;\nput([=] { return base; });\n");
    expect_frame(rig, "100 | 200");
    expect_edit(rig, "game.cpp", "return base;", "return more + base;", "reloaded");
    expect_diagnostic(rig, .code = "stale-lambda", .file = "game.cpp", .at = "more + base");
    expect_frame(rig, "100 | 205");
}

GAME_TEST(lambdas_are_known_by_their_statements_when_all_are_edited, GCC | CLANG) {
    start_storing(rig, "",
                  "int (*a)() = [] { return 1; }; auto b = [] { return [] { return 2; }; };\n"
                  "put(a), put(b());\n");
    expect_frame(rig, "1 2 | 1 2");
    expect_edit(rig, "game.cpp", "int (*a)() = [] { return 1; }; auto b = [] { return [] { return 2; }; };",
                "auto b = [] { return [] { return 4; }; }; int (*a)() = [] { return 3; };", "reloaded");
    expect_no_diagnostic(rig, .code = NULL);
    expect_frame(rig, "3 4 | 3 4");
}

GAME_TEST(an_inline_function_s_lambda_has_one_static_in_all_files, GCC | CLANG) {
    rig_write(rig, "count.h", "inline int count() {\n/* more */\nreturn [] { static int n; return ++n; }();\n}\n");
    rig_write(rig, "other.cpp", "#include \"count.h\"\nint other() { return 0; }\n");
    rig_start_cpp(rig, "#include \"count.h\"\nint other();\n"
                       "void frame() { int mine = count(); printf(\"%d %d\", mine, other()); }\n");
    expect_frame(rig, "1 0");
    /* Graft has read the header by then */
    expect_edit(rig, "game.cpp", "int mine", "const int mine", "reloaded");
    expect_applied(rig, "count.h", "/* more */", "[] { static int n; n += 100; }();", "2 0");
    expect_applied(rig, "other.cpp", "return 0", "return count()", "3 4");
}

GAME_TEST(a_variable_that_is_a_lambda_can_t_gain_a_capture, GCC | CLANG) {
    rig_start_cpp(
        rig, "void frame() {\nint a = 1, b = 2;\nstatic auto kept = [=] { return a; };\nprintf(\"%d\", kept());\n}\n");
    expect_frame(rig, "1");
    expect_edit(rig, "game.cpp", "return a;", "return a + b;", "refused");
    expect_diagnostic(rig, .file = "game.cpp", .message = "`kept`");
}
