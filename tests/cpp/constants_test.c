/* Constants that the debug info describes only in part, or not at all: constexpr variables, and temporaries. */
#include "support/rig.h"

GAME_TEST(pointers_follow_constexpr_tables_in_any_scope, GCC | CLANG) {
    rig_start_cpp(
        rig, "namespace easy { constexpr int costs[] = {1, 2}; }\n"
             "namespace very::hard { constexpr int costs[] = {3, 4}; }\n"
             "namespace { struct Own { static constexpr int costs[] = {5, 6}; }; }\n"
             "struct Shared { static constexpr int costs[] = {7, 8}; };\n"
             "template <class T> struct Any { static constexpr T costs[] = {9, 10}; };\n"
             "const int *rows[5];\n"
             "void frame() {\n"
             "    const int *tables[] = {easy::costs, very::hard::costs, Own::costs, Shared::costs, Any<int>::costs};\n"
             "    for (int i = 0; i < 5; i++) {\n"
             "        if (!rows[i]) rows[i] = tables[i] + 1;\n"
             "        printf(\"%d@%td,\", *rows[i], rows[i] - tables[i]);\n"
             "    }\n"
             "}\n");
    expect_frame(rig, "2@1,4@1,6@1,8@1,10@1,");
    for (int i = 1; i < 10; i += 2)
        rig_edit(rig, "game.cpp", rig_format(rig, "{%d, %d}", i, i + 1), rig_format(rig, "{0, %d, 0}", 20 + i));
    expect_save(rig, "reloaded");
    expect_frame(rig, "21@1,23@1,25@1,27@1,29@1,");
}

/* With g++, nothing in the debug info of these units leads to their local symbols. */
GAME_TEST(files_of_one_name_keep_their_constants_apart, GCC | CLANG) {
    rig_write(rig, "one/tune.cpp",
              "namespace tune { constexpr int costs[] = {1, 2}; }\nconst int *one() { return tune::costs + 1; }\n");
    rig_write(rig, "two/tune.cpp",
              "namespace tune { constexpr int costs[] = {3, 4}; }\nconst int *two() { return tune::costs + 1; }\n");
    rig_start_cpp(rig, "const int *one(), *two(), *a = one(), *b = two();\n"
                       "void frame() { printf(\"%d %d %d\", *a, *b, a == one() && b == two()); }\n");
    expect_frame(rig, "2 4 1");
    expect_applied(rig, "two/tune.cpp", "{3, 4}", "{3, 40}", "2 40 1");
    expect_applied(rig, "one/tune.cpp", "{1, 2}", "{1, 20, 0}", "20 40 1");
}

GAME_TEST(a_constexpr_member_migrates, GCC | CLANG) {
    rig_start_cpp(rig, "struct Vector { float x, y; };\n"
                       "struct Tune { static constexpr Vector gravity{0, 9}; };\n"
                       "const Vector *pull = &Tune::gravity;\n"
                       "void frame() { printf(\"%g\", pull->y); }\n");
    expect_frame(rig, "9");
    rig_edit(rig, "game.cpp", "float x", "float w, x");
    expect_applied(rig, "game.cpp", "{0, 9}", "{0, 0, 8}", "8");
}

GAME_TEST(a_list_of_constants_changes_length, GCC | CLANG) {
    rig_start_cpp(rig, "#include <initializer_list>\n"
                       "static const std::initializer_list<int> waves = {1, 2};\n"
                       "void frame() { for (int wave : waves) printf(\"%d\", wave); }\n");
    expect_frame(rig, "12");
    expect_applied(rig, "game.cpp", "{1, 2}", "{1, 2, 3}", "123");
    expect_applied(rig, "game.cpp", "{1, 2, 3}", "{4}", "4");
}

GAME_TEST(a_list_that_code_fills_keeps_its_length, GCC | CLANG) {
    rig_start_cpp(rig, "#include <initializer_list>\n#include <string>\n"
                       "std::initializer_list<std::string> names = {\"a\", \"b\"};\n"
                       "int seed = 1;\n"
                       "void frame() {\n"
                       "    static const std::initializer_list<int> waves = {seed, 2};\n"
                       "    for (auto &name : names) printf(\"%s\", name.c_str());\n"
                       "    for (int wave : waves) printf(\"%d\", wave);\n"
                       "}\n");
    expect_frame(rig, "ab12");
    rig_edit(rig, "game.cpp", "\"b\"", "\"b\", \"c\"");
    expect_edit(rig, "game.cpp", "seed, 2", "seed, 2, 3", "refused");
    expect_diagnostic(rig, .code = "global-changes-class", .message = "`names`");
    expect_diagnostic(rig, .code = "global-changes-class", .message = "`waves`");
    expect_frame(rig, "ab12");
    rig_edit(rig, "game.cpp", "seed, 2, 3", "seed, 2");
    expect_edit(rig, "game.cpp", "\"b\", \"c\"", "\"c\"", "reloaded");
    expect_diagnostic(rig, .code = "initializer-not-rerun", .message = "`names`");
    expect_frame(rig, "ab12");
    rig_quit(rig);
}
