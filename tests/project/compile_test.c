/* What comes of compiling: the messages, and the code. */
#include "harness.h"
#include "report/diagnostic.h"

#include <string.h>

static const char *places_after_saving(struct harness *harness, const char *name, const char *text, const char *round) {
    harness_save(harness, name, text);
    expect_round(harness, round);
    return harness_places(harness, &harness_object(harness, name)->diagnostics);
}

static const struct diagnostic *only_diagnostic(struct harness *harness, const char *name) {
    const struct diagnostic_list *diagnostics = &harness_object(harness, name)->diagnostics;
    assert_int_equal(diagnostics->count, 1);
    return diagnostics->items[0];
}

GAME_TEST(columns_count_utf16_units_however_the_file_is_saved, GCC | CLANG) {
    struct harness harness;
    rig_name_folder(rig, "my gamé");
    harness_init(&harness, rig);
    rig_write(rig, "a.c", "int a;\n");
    harness_start(&harness, "a.c", "");
    assert_string_equal(places_after_saving(&harness, "a.c", "\n\t/* é😀 */ int a = oops;\n", "[a.c!]*"),
                        "compile-error a.c:2:20-2:24\n");
    assert_string_equal(places_after_saving(&harness, "a.c", "\xEF\xBB\xBFint a = oops;\r\n", "[a.c!]*"),
                        "compile-error a.c:1:9-1:13\n");
    assert_string_equal(places_after_saving(&harness, "a.c", "\r\n\r\n/* \xE9\xE8 */ int a = oops;\r\n", "[a.c!]*"),
                        "compile-error a.c:3:18-3:22\n");
    harness_deinit(&harness);
}

GAME_TEST(a_message_has_its_range_and_notes, GCC | CLANG) {
    struct harness harness;
    harness_init(&harness, rig);
    rig_write(rig, "a.h", "struct ship { int hull; };\n");
    rig_write(rig, "a.c", "int a;\n");
    harness_start(&harness, "a.c", "-Wall");
    assert_string_equal(
        places_after_saving(&harness, "a.c", "#include \"a.h\"\nstruct ship { int mast; };\n", "[a.c!]*"),
        "compile-error a.c:2:8-2:12\n");
    assert_string_equal(harness_places(&harness, &only_diagnostic(&harness, "a.c")->notes),
                        "compile-error a.h:1:8-1:12\n");
    assert_string_equal(places_after_saving(&harness, "a.c", "void f(void) { int idle; }\n", "[a.c]*"),
                        "compile-warning a.c:1:20-1:24\n");
    expect_contains(rig, only_diagnostic(&harness, "a.c")->message, "[-Wunused-variable]");
    harness_deinit(&harness);
}

GAME_TEST(an_error_in_a_macro_or_template_also_points_at_its_use, GCC | CLANG) {
    struct harness harness;
    harness_init(&harness, rig);
    rig_write(rig, "a.h", "#define HULL(ship) (ship).hull\n");
    rig_write(rig, "a.c", "int a;\n");
    rig_write(rig, "b.cpp", "int b;\n");
    harness_start(&harness, "a.c b.cpp", "");
    expect_contains(
        rig, places_after_saving(&harness, "a.c", "#include \"a.h\"\n\nint f(int x) { return HULL(x); }\n", "[a.c!]*"),
        "compile-error a.c:3:");
    const char *places = places_after_saving(&harness, "b.cpp",
                                             "template <class T> int hull(T ship) { return ship.hull; }\n"
                                             "int b = hull(1);\n",
                                             "[a.c!] [b.cpp!]*");
    expect_contains(rig, places, "compile-error b.cpp:1:");
    expect_contains(rig, places, "compile-error b.cpp:2:");
    places = places_after_saving(&harness, "b.cpp",
                                 "#include <utility>\nstruct Ship { const int hull; };\n"
                                 "void f(std::pair<Ship, int> &a) {\n"
                                 "    a.swap(a);\n}\n",
                                 "[a.c!] [b.cpp!]*");
    expect_contains(rig, places, "compile-error b.cpp:4:");
    places = places_after_saving(&harness, "b.cpp",
                                 "#include <algorithm>\nstruct Ship {};\n"
                                 "void f(Ship *a) { std::sort(a, a + 2); }\n",
                                 "[a.c!] [b.cpp!]*");
    expect_contains(rig, places, "compile-error b.cpp:3:");
    harness_deinit(&harness);
}

GAME_TEST(a_compiler_that_is_killed_hung_or_missing_gives_one_message, RUN) {
    struct harness harness;
    harness_init(&harness, rig);
    rig_write(rig, "a.c", "int a;\n");
    harness_start(&harness, "a.c", "");
    const char *working = rig_read(rig, "tools/cc");
    rig_write(rig, "tools/cc", "#!/bin/sh\nkill -9 $$\n");
    assert_string_equal(places_after_saving(&harness, "a.c", "int a = 1;\n", "[a.c!]*"),
                        "compiler-failed a.c:1:1-0:0\n");
    expect_contains(rig, only_diagnostic(&harness, "a.c")->message, "signal 9");
    rig_shell(rig, 0, "rm tools/cc");
    assert_string_equal(places_after_saving(&harness, "a.c", "int a = 1;\n", "[a.c!]*"),
                        "compiler-missing a.c:1:1-0:0\n");
    rig_write(rig, "tools/cc", working);
    assert_string_equal(places_after_saving(&harness, "a.c", "int a = 1;\n", "[a.c]*"), "");
    harness_deinit(&harness);

    harness_init(&harness, rig);
    harness.options.compile_timeout_ms = 100;
    rig_write(rig, "tools/hold", "");
    harness_open(&harness, "a.c");
    assert_string_equal(places_after_saving(&harness, "a.c", "int a = 2;\n", "[a.c!]*"),
                        "compiler-failed a.c:1:1-0:0\n");
    expect_contains(rig, only_diagnostic(&harness, "a.c")->message, "did not finish");
    harness_deinit(&harness);
}

GAME_TEST(a_flag_that_the_compiler_rejects_is_named, GCC | CLANG) {
    struct harness harness;
    harness_init(&harness, rig);
    rig_write(rig, "a.c", "int a;\n");
    harness.options.extra_flags = (char *[]){"-fno-such-thing", NULL};
    harness_start(&harness, "a.c", "");
    assert_string_equal(places_after_saving(&harness, "a.c", "int a = 1;\n", "[a.c!]*"),
                        "compiler-failed a.c:1:1-0:0\n");
    expect_contains(rig, only_diagnostic(&harness, "a.c")->message, "-fno-such-thing");
    harness_deinit(&harness);
}

GAME_TEST(optimized_code_reads_whole_live_statics, GCC | CLANG) {
    struct harness harness;
    harness_init(&harness, rig);
    rig_write(rig, "a.c", "int a;\n");
    harness_start(&harness, "a.c", "-O2 -flto -gsplit-dwarf -g3 -fPIC -fno-plt -Wall -Werror");
    harness_save(&harness, "a.c",
                 "static int never_written = 1, two_values;\n"
                 "static struct { int x, y; } pair = {1, 2};\n"
                 "void set(void) { two_values = 42; pair.x++; }\n"
                 "int value(void) { return never_written + two_values + pair.y; }\n");
    expect_round(&harness, "[a.c]*");
    rig_write(rig, "tools/past.c",
              "extern int never_written, two_values, pair[2];\nint value(void), printf(const char *, ...);\n"
              "int main(void) { never_written = 100, two_values = 20, pair[1] = 3; printf(\"%d\", value()); }\n");
    assert_string_equal(
        rig_shell(rig, 0,
                  "objcopy --globalize-symbol=never_written --globalize-symbol=two_values "
                  "--globalize-symbol=pair '%s' tools/a.o && cd tools && gcc -no-pie past.c a.o && ./a.out",
                  harness_object(&harness, "a.c")->path),
        "123");
    assert_string_equal(rig_shell(rig, 0, "ls build"), "compile_commands.json\n");
    harness_deinit(&harness);
}

GAME_TEST(a_file_can_be_deoptimized_and_optimized_again, GCC | CLANG) {
    struct harness harness;
    harness_init(&harness, rig);
    rig_write(rig, "a.c", "int value(void) {\n#ifdef __OPTIMIZE__\nreturn 2;\n#endif\nreturn 0;\n}\n");
    harness_start(&harness, "a.c", "-O2");
    assert_false(project_deoptimize(harness.project, "other.c", true));
    assert_true(project_deoptimize(harness.project, "a.c", true));
    expect_round(&harness, "[a.c]*");
    assert_string_equal(harness_value(&harness, "a.c"), "0");
    harness_apply(&harness);
    assert_true(project_deoptimize(harness.project, "a.c", false));
    expect_round(&harness, "[a.c]*");
    assert_string_equal(harness_value(&harness, "a.c"), "2");
    harness_deinit(&harness);
}

static void keep_first(void *user, const struct object_file_list *objects) {
    *(struct object_file **)user = object_file_retain(objects->items[0]);
}

GAME_TEST(a_unit_can_be_compiled_as_it_was_built, GCC | CLANG) {
    struct harness harness;
    harness_init(&harness, rig);
    rig_write(rig, "a.c", "int a;\nint value(void) { return a; }\n");
    harness_start(&harness, "a.c", "-fPIC");
    struct object_file *object = NULL;
    project_compile(harness.project, &harness.units, OBJECT_BASELINE, keep_first, &object);
    while (!object)
        harness_turn(&harness);
    const char *relocations = rig_shell(rig, 0, "readelf -rW '%s'", object->path);
    expect_contains(rig, relocations, ".rela.text.value");
    expect_contains(rig, relocations, "GOTPCREL");
    object_file_release(object);
    assert_int_equal(harness.rounds, 0);
    harness_deinit(&harness);
}

GAME_TEST(a_warning_that_only_grafts_flags_cause_does_not_count, GCC) {
    struct harness harness;
    harness_init(&harness, rig);
    rig_write(rig, "a.c", "int a;\n");
    harness_start(&harness, "a.c", "-O2 -Wall -Werror");
    /* The build folds `ready`, and so sees that `level` is always set. */
    static const char text[] = "static int ready = 1;\nint rand(void), abs(int);\n"
                               "int value(void) { int level; if (ready) level = rand(); rand(); return level; }\n";
    assert_string_equal(places_after_saving(&harness, "a.c", text, "[a.c]*"), "");
    assert_int_equal(harness_commands(&harness, " -S "), 1);
    expect_contains(
        rig,
        places_after_saving(&harness, "a.c", rig_format(rig, "%svoid stop(void) { ready = 0; }\n", text), "[a.c!]*"),
        "compile-error a.c:3:");
    harness_deinit(&harness);
}
