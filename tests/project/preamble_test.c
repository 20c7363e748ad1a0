/* A precompiled preamble makes a compile faster, and changes nothing else. */
#include "harness.h"

#include <string.h>

static const char *with_top(struct harness *harness, const char *top, const char *body) {
    return rig_format(harness->rig, "%s%s", top, body);
}

/* Saves src/a.c with its preamble ready. Returns whether the last run of the compiler used one. */
static bool save_prepared(struct harness *harness, const char *text, const char *round) {
    harness_await_next_tick();
    project_draft(harness->project, "src/a.c", text);
    harness_rest(harness);
    project_draft(harness->project, "src/a.c", NULL);
    harness_rest(harness);
    rig_write(harness->rig, "tools/commands", "");
    harness_save(harness, "src/a.c", text);
    expect_round(harness, round);
    return harness_commands(harness, "graft-preamble") && !harness_commands(harness, "-x c ../src/a.c");
}

static void start(struct harness *harness, struct rig *rig, const char *flags) {
    harness_init(harness, rig);
    rig_write(rig, "src/a.h", "#pragma once\n#define SPEED 1\nstatic const char header[] = __FILE__;\n");
    rig_write(rig, "src/a.c", "#include \"a.h\"\nint value(void) { return SPEED + !header[0]; }\n");
    rig_write(rig, "src/b.c", "#include \"a.h\"\nint b(void) { return header[0]; }\n");
    harness_start(harness, "src/a.c src/b.c", flags);
}

GAME_TEST(later_saves_use_it_and_a_header_edit_outdates_it, GCC | CLANG) {
    struct harness harness;
    start(&harness, rig, "-Wall -Werror");
    harness_save(&harness, "src/a.c", "#include \"a.h\"\nint value(void) { return 10 * SPEED + !header[0]; }\n");
    expect_round(&harness, "[a.c]*");
    harness_apply(&harness);
    harness_rest(&harness);
    rig_write(rig, "tools/commands", "");
    harness_save(&harness, "src/a.c",
                 "/* new */\n#include \"a.h\"\nint value(void) { return 20 * SPEED + !header[0]; }\n");
    harness_save(&harness, "src/b.c", "#include \"a.h\"\nint b(void) { return header[1]; }\n");
    expect_round(&harness, "[a.c b.c]*");
    assert_int_equal(harness_commands(&harness, "graft-preamble"), 2);
    assert_int_equal(harness_commands(&harness, "-MD"), 2);
    assert_string_equal(harness_value(&harness, "a.c"), "20");
    harness_apply(&harness);
    harness_save(&harness, "src/a.h", "#pragma once\n#define SPEED 3\nstatic const char header[] = __FILE__;\n");
    expect_round(&harness, "[a.c b.c]*");
    assert_string_equal(harness_value(&harness, "a.c"), "60");
    harness_deinit(&harness);
}

GAME_TEST(the_object_names_the_original_file_and_lines, GCC | CLANG) {
    struct harness harness;
    start(&harness, rig, "-g");
    assert_true(save_prepared(
        &harness,
        "\xEF\xBB\xBF/* caf\xE9\r\n */ #include <string.h>\r\n#if 1\r\n#include \\\r\n\"a.h\"\r\n#endif\r\n"
        "#include \"a.h\"\r\n"
        "int value(void) {\r\n"
        "    return strcmp(__FILE__, \"../src/a.c\") || strcmp(header, \"../src/a.h\") ? 0 : __LINE__;\r\n"
        "}\r\n",
        "[a.c]*"));
    assert_string_equal(harness_value(&harness, "a.c"), "9");
    const char *path = harness_object(&harness, "a.c")->path;
    expect_contains(rig, rig_shell(rig, 0, "readelf -wi '%s' | grep -m1 DW_AT_name", path), ": ../src/a.c\n");
    const char *debug_info = rig_shell(rig, 0, "readelf -wil '%s'", path);
    assert_null(strstr(debug_info, ".scratch"));
    assert_null(strstr(debug_info, "unpacked"));
    harness_deinit(&harness);
}

GAME_TEST(messages_are_the_same, GCC | CLANG) {
    struct harness harness;
    start(&harness, rig, "-Wall");
    rig_write(rig, "src/noisy.h", "static inline void noisy(void) { int idle; }\n");
    static const char top[] = "// one\n#include \"noisy.h\"\n";
    assert_true(save_prepared(&harness, with_top(&harness, top, "int a = oops;\n"), "[a.c!]*"));
    assert_string_equal(harness_places(&harness, &harness_object(&harness, "a.c")->diagnostics),
                        "compile-warning src/noisy.h:1:38-1:42\ncompile-error src/a.c:3:9-3:13\n");
    assert_true(save_prepared(
        &harness, with_top(&harness, top, "void f(int x) {\n    if (x)\n        x++;\n        x++;\n}\n"), "[a.c]*"));
    expect_contains(rig, harness_places(&harness, &harness_object(&harness, "a.c")->diagnostics),
                    "compile-warning src/a.c:");
    harness_deinit(&harness);
}

GAME_TEST(includes_are_found_as_from_the_original, GCC | CLANG) {
    struct harness harness;
    start(&harness, rig, "-I../library -I../other");
    /* The library's "config.h" is the one on the search path, not the one beside the unit. */
    rig_write(rig, "library/library.h", "#include \"config.h\"\n");
    rig_write(rig, "other/config.h", "#define LIBRARY 100\n");
    rig_write(rig, "src/config.h", "#define OWN 20\n");
    rig_write(rig, "src/rows.def", "ROW(1) ROW(2)\n");
    rig_write(rig, "other/rows.def", "ROW(7)\n");
    static const char top[] = "#include \"library.h\"\n#include \"config.h\"\n#define ROW(n) + n\n";
    assert_true(save_prepared(
        &harness, with_top(&harness, top, "int value(void) { return LIBRARY + OWN\n#include \"rows.def\"\n; }\n"),
        "[a.c]*"));
    assert_string_equal(harness_value(&harness, "a.c"), "123");
    harness_apply(&harness);
    assert_false(save_prepared(
        &harness,
        with_top(&harness, top, "#define ROWS \"rows.def\"\nint value(void) { return 0\n#include ROWS\n; }\n"),
        "[a.c]*"));
    assert_string_equal(harness_value(&harness, "a.c"), "3");
    harness_deinit(&harness);
}

GAME_TEST(pragmas_in_headers_keep_their_effect, GCC | CLANG) {
    struct harness harness;
    start(&harness, rig, "-Wall -Werror -Wno-pragma-pack");
    rig_write(rig, "src/packed.h", "#pragma pack(1)\n#pragma GCC diagnostic ignored \"-Wunused-variable\"\n");
    save_prepared(&harness,
                  "#include \"packed.h\"\nint value(void) { int idle; return sizeof(struct { char a; int b; }); }\n",
                  "[a.c]*");
    assert_string_equal(harness_value(&harness, "a.c"), "5");
    rig_write(rig, "src/by_macro.h", "#define PACKED _Pragma(\"pack(2)\")\nPACKED\n");
    save_prepared(&harness, "#include \"by_macro.h\"\nint value(void) { return sizeof(struct { char a; int b; }); }\n",
                  "[a.c]*");
    assert_string_equal(harness_value(&harness, "a.c"), "6");
    rig_write(rig, "src/pushed.h", "#define N 1\n#pragma push_macro(\"N\")\n#undef N\n#define N 2\n");
    save_prepared(&harness, "#include \"pushed.h\"\n#pragma pop_macro(\"N\")\nint value(void) { return N; }\n",
                  "[a.c]*");
    assert_string_equal(harness_value(&harness, "a.c"), "1");
    rig_write(rig, "src/quiet.h",
              "#pragma GCC diagnostic push\n#pragma GCC diagnostic ignored \"-Wunused-function\"\n"
              "static void idle(void) {}\n#pragma GCC diagnostic pop\n");
    save_prepared(&harness, "#include \"quiet.h\"\nint a;\n", "[a.c]*");
    assert_int_equal(harness_object(&harness, "a.c")->diagnostics.count, 0);
    harness_deinit(&harness);
}

GAME_TEST(it_holds_forced_includes, GCC | CLANG) {
    struct harness harness;
    rig_write(rig, "forced.h", "enum { FORCED = 4 };\n");
    start(&harness, rig, "-include ../forced.h");
    assert_true(save_prepared(&harness, "int value(void) { return FORCED; }\n", "[a.c]*"));
    assert_string_equal(harness_value(&harness, "a.c"), "4");
    harness_apply(&harness);
    harness_save(&harness, "forced.h", "enum { FORCED = 5 };\n");
    expect_round(&harness, "[a.c b.c]*");
    assert_string_equal(harness_value(&harness, "a.c"), "5");
    harness_deinit(&harness);
}

/* As CMake compiles each C++20 file from 3.28 on. With modules on, gcc can't write a precompiled header. */
GAME_TEST(a_unit_with_an_empty_module_map_gets_one, GCC) {
    struct harness harness;
    harness_init(&harness, rig);
    rig_write(rig, "build/a.modmap", "$root .\n");
    rig_write(rig, "src/a.h", "#pragma once\n#include <cstddef>\nconstexpr std::size_t speed = 3;\n");
    rig_write(rig, "src/a.cpp", "#include \"a.h\"\nextern \"C\" int value() { return speed; }\n");
    harness_start(&harness, "src/a.cpp", "-std=c++20 -fmodules-ts -fmodule-mapper=a.modmap -x c++");
    for (int factor = 2; factor <= 3; factor++) {
        rig_write(rig, "tools/commands", "");
        harness_save(&harness, "src/a.cpp",
                     rig_format(rig, "#include \"a.h\"\nextern \"C\" int value() { return %d * speed; }\n", factor));
        expect_round(&harness, "[a.cpp]*");
        assert_string_equal(harness_value(&harness, "a.cpp"), factor == 2 ? "6" : "9");
        harness_apply(&harness);
        harness_rest(&harness);
    }
    assert_int_equal(harness_commands(&harness, "graft-preamble"), 1);
    assert_int_equal(harness_commands(&harness, "-MD"), 1);
    harness_deinit(&harness);
}
