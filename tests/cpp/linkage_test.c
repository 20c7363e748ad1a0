/* What the C++ ABI adds to functions: exceptions, thunks, constructors' aliases and shared inline functions. */
#include "support/rig.h"

GAME_TEST(exceptions_cross_generations_both_ways, GCC | CLANG) {
    rig_write(rig, "error.h", "struct Error { int code; };\nvoid raise(int code);\nint shield(void (*call)());\n");
    rig_write(rig, "built.cpp",
              "#include \"error.h\"\nvoid raise(int code) { throw Error{code}; }\n"
              "int shield(void (*call)()) { try { call(); } catch (Error &e) { return e.code; } return 0; }\n");
    rig_start_cpp(rig, "#include \"error.h\"\n"
                       "namespace { struct Scope { ~Scope() { printf(\"~\"); } }; }\n"
                       "static void thrower() { Scope scope; throw Error{100}; }\n"
                       "void frame() {\n"
                       "    printf(\"%d\", shield(thrower));\n"
                       "    try { Scope scope; raise(100 + 1); } catch (Error &e) { printf(\"%d\", e.code); }\n"
                       "}\n");
    expect_applied(rig, "game.cpp", "100", "200", "~200~201");
    expect_applied(rig, "built.cpp", "Error{code}", "Error{code + 1}", "~200~202");
}

GAME_TEST(an_uncaught_exception_is_a_crash_with_its_message, GCC | CLANG) {
    rig_start_cpp(
        rig,
        "#include <graft.h>\n#include <stdexcept>\n"
        "struct Tag { virtual ~Tag() {} };\n"
        "struct Lost : Tag, std::runtime_error { using runtime_error::runtime_error; };\n"
        "static void act(void *) { throw Lost(\"no map\"); }\n"
        "void frame() { int done = graft_guard(act, nullptr); printf(\"%d%d\", done, !std::current_exception()); }\n");
    expect_frame(rig, "01");
    expect_crash(rig, .file = "game.cpp", .at = "throw Lost", .message = "Uncaught exception Lost (\"no map\")");
    expect_applied(rig, "game.cpp", "no map", "no key", "01");
    expect_crash(rig, .file = "game.cpp", .message = "no key");
}

static void edit_hierarchy(struct rig *rig, const char *flags) {
    rig->flags = flags;
    rig_write(
        rig, "shapes.h",
        "struct Root { virtual int depth(); int root = 0; };\n"
        "struct Left : virtual Root { virtual int left(); Left(); int made; };\n"
        "struct Right { virtual int right(); virtual Right *self(); };\n"
        "struct Both : Left, Right { Both(); int depth() override; int right() override; Both *self() override; };\n");
    rig_write(rig, "shapes.cpp",
              "#include \"shapes.h\"\n"
              "int Root::depth() { return 0; }\nint Left::left() { return 1; }\nint Right::right() { return 2; }\n"
              "Right *Right::self() { return this; }\nLeft::Left() : made(100) {}\nBoth::Both() { root = 100 + 1; }\n"
              "int Both::depth() { return 100 + 2; }\nint Both::right() { return 100 + 3; }\n"
              "Both *Both::self() { made = 100 + 4; return this; }\n");
    rig_start_cpp(rig, "#include \"shapes.h\"\nBoth kept;\nRoot *root = &kept;\nRight *right = &kept;\n"
                       "void frame() {\n"
                       "    right->self();\n"
                       "    printf(\"%d %d %d %d %d %d\", Left().made, Both().made, Both().root, root->depth(), "
                       "right->right(), kept.made);\n"
                       "}\n");
    for (int base = 200; base <= 300; base += 100) {
        expect_applied(rig, "shapes.cpp", rig_format(rig, "%d", base - 100), rig_format(rig, "%d", base),
                       rig_format(rig, "%d %d %d %d %d %d", base, base, base + 1, base + 2, base + 3, base + 4));
    }
}

GAME_TEST(thunks_and_all_forms_of_a_constructor_reload, GCC | CLANG) {
    edit_hierarchy(rig, "");
}

GAME_TEST(thunks_that_have_their_function_inlined_reload, GCC | CLANG) {
    edit_hierarchy(rig, "-O2");
}

GAME_TEST(an_inline_function_keeps_one_static_across_modules, GCC | CLANG) {
    rig_write(rig, "tick.h",
              "inline int tick() { static int n; return n += 1; }\n/* more */\n"
              "template <class T> int tock() { static T n; return n += 1; }\n");
    rig_write(rig, "lib.cpp", "#include \"tick.h\"\nint from_library() { return tick() + 0; }\n");
    rig_library(rig, "libtick.so", "lib.cpp", "");
    rig_start_cpp(rig, "#include \"tick.h\"\nint from_library();\n"
                       "void frame() { int mine = tick() + 0; printf(\"%d %d\", mine, from_library()); }\n");
    expect_frame(rig, "1 2");
    expect_applied(rig, "tick.h", "+= 1", "+= 10", "12 22");
    rig_edit(rig, "lib.cpp", "tick() + 0", "tock<int>()");
    expect_applied(rig, "game.cpp", "tick() + 0", "tock<int>()", "10 20");
    expect_edit(rig, "lib.cpp", "tock<int>()", "tock<long>()", "reloaded");
    expect_applied(rig, "game.cpp", "tock<int>()", "tock<long>()", "10 20");
}

GAME_TEST(messages_name_what_the_source_names, GCC) {
    rig_start_cpp(rig, "namespace maps { int load(const char *name); }\nvoid frame() {}\n");
    expect_edit(rig, "game.cpp", "{}", "{ maps::load(\"a\"); }", "failed");
    expect_diagnostic(rig, .message = "`maps::load(char const*)`");
}
