/* What comes of compiling: the messages, and the code. */
#include "desk.h"
#include "report/diagnostic.h"

#include <string.h>

static const char *places_after_saving(struct desk *desk, const char *name, const char *text, const char *round) {
    desk_save(desk, name, text);
    expect_round(desk, round);
    return desk_places(desk, &desk_object(desk, name)->diagnostics);
}

static const struct diagnostic *only_diagnostic(struct desk *desk, const char *name) {
    const struct diagnostic_list *diagnostics = &desk_object(desk, name)->diagnostics;
    assert_int_equal(diagnostics->count, 1);
    return diagnostics->items[0];
}

GAME_TEST(columns_count_utf16_units_however_the_file_is_saved, GCC | CLANG) {
    struct desk desk;
    rig_name_folder(rig, "my gamé");
    desk_init(&desk, rig);
    rig_write(rig, "a.c", "int a;\n");
    desk_start(&desk, "a.c", "");
    assert_string_equal(places_after_saving(&desk, "a.c", "\n\t/* é😀 */ int a = oops;\n", "[a.c!]*"),
                        "compile-error a.c:2:20-2:24\n");
    assert_string_equal(places_after_saving(&desk, "a.c", "\xEF\xBB\xBFint a = oops;\r\n", "[a.c!]*"),
                        "compile-error a.c:1:9-1:13\n");
    assert_string_equal(places_after_saving(&desk, "a.c", "\r\n\r\n/* \xE9\xE8 */ int a = oops;\r\n", "[a.c!]*"),
                        "compile-error a.c:3:18-3:22\n");
    desk_deinit(&desk);
}

GAME_TEST(a_message_has_its_range_and_notes, GCC | CLANG) {
    struct desk desk;
    desk_init(&desk, rig);
    rig_write(rig, "a.h", "struct ship { int hull; };\n");
    rig_write(rig, "a.c", "int a;\n");
    desk_start(&desk, "a.c", "-Wall");
    assert_string_equal(places_after_saving(&desk, "a.c", "#include \"a.h\"\nstruct ship { int mast; };\n", "[a.c!]*"),
                        "compile-error a.c:2:8-2:12\n");
    assert_string_equal(desk_places(&desk, &only_diagnostic(&desk, "a.c")->notes), "compile-error a.h:1:8-1:12\n");
    assert_string_equal(places_after_saving(&desk, "a.c", "void f(void) { int idle; }\n", "[a.c]*"),
                        "compile-warning a.c:1:20-1:24\n");
    expect_contains(rig, only_diagnostic(&desk, "a.c")->message, "[-Wunused-variable]");
    desk_deinit(&desk);
}

GAME_TEST(an_error_in_a_macro_or_template_also_points_at_its_use, GCC | CLANG) {
    struct desk desk;
    desk_init(&desk, rig);
    rig_write(rig, "a.h", "#define HULL(ship) (ship).hull\n");
    rig_write(rig, "a.c", "int a;\n");
    rig_write(rig, "b.cpp", "int b;\n");
    desk_start(&desk, "a.c b.cpp", "");
    expect_contains(
        rig, places_after_saving(&desk, "a.c", "#include \"a.h\"\n\nint f(int x) { return HULL(x); }\n", "[a.c!]*"),
        "compile-error a.c:3:");
    const char *places = places_after_saving(&desk, "b.cpp",
                                             "template <class T> int hull(T ship) { return ship.hull; }\n"
                                             "int b = hull(1);\n",
                                             "[a.c!] [b.cpp!]*");
    expect_contains(rig, places, "compile-error b.cpp:1:");
    expect_contains(rig, places, "compile-error b.cpp:2:");
    places = places_after_saving(&desk, "b.cpp",
                                 "#include <utility>\nstruct Ship { const int hull; };\n"
                                 "void f(std::pair<Ship, int> &a) {\n"
                                 "    a.swap(a);\n}\n",
                                 "[a.c!] [b.cpp!]*");
    expect_contains(rig, places, "compile-error b.cpp:4:");
    places = places_after_saving(&desk, "b.cpp",
                                 "#include <algorithm>\nstruct Ship {};\n"
                                 "void f(Ship *a) { std::sort(a, a + 2); }\n",
                                 "[a.c!] [b.cpp!]*");
    expect_contains(rig, places, "compile-error b.cpp:3:");
    desk_deinit(&desk);
}

GAME_TEST(a_compiler_that_is_killed_hung_or_missing_gives_one_message, RUN) {
    struct desk desk;
    desk_init(&desk, rig);
    rig_write(rig, "a.c", "int a;\n");
    desk_start(&desk, "a.c", "");
    const char *working = rig_read(rig, "tools/cc");
    rig_write(rig, "tools/cc", "#!/bin/sh\nkill -9 $$\n");
    assert_string_equal(places_after_saving(&desk, "a.c", "int a = 1;\n", "[a.c!]*"), "compiler-failed a.c:1:1-0:0\n");
    expect_contains(rig, only_diagnostic(&desk, "a.c")->message, "signal 9");
    rig_shell(rig, 0, "rm tools/cc");
    assert_string_equal(places_after_saving(&desk, "a.c", "int a = 1;\n", "[a.c!]*"), "compiler-missing a.c:1:1-0:0\n");
    rig_write(rig, "tools/cc", working);
    assert_string_equal(places_after_saving(&desk, "a.c", "int a = 1;\n", "[a.c]*"), "");
    desk_deinit(&desk);

    desk_init(&desk, rig);
    desk.options.compile_timeout_ms = 100;
    rig_write(rig, "tools/hold", "");
    desk_open(&desk, "a.c");
    assert_string_equal(places_after_saving(&desk, "a.c", "int a = 2;\n", "[a.c!]*"), "compiler-failed a.c:1:1-0:0\n");
    expect_contains(rig, only_diagnostic(&desk, "a.c")->message, "did not finish");
    desk_deinit(&desk);
}

GAME_TEST(a_flag_that_the_compiler_rejects_is_named, GCC | CLANG) {
    struct desk desk;
    desk_init(&desk, rig);
    rig_write(rig, "a.c", "int a;\n");
    desk.options.extra_flags = (char *[]){"-fno-such-thing", NULL};
    desk_start(&desk, "a.c", "");
    assert_string_equal(places_after_saving(&desk, "a.c", "int a = 1;\n", "[a.c!]*"), "compiler-failed a.c:1:1-0:0\n");
    expect_contains(rig, only_diagnostic(&desk, "a.c")->message, "-fno-such-thing");
    desk_deinit(&desk);
}

GAME_TEST(optimized_code_reads_whole_live_statics, GCC | CLANG) {
    struct desk desk;
    desk_init(&desk, rig);
    rig_write(rig, "a.c", "int a;\n");
    desk_start(&desk, "a.c", "-O2 -flto -gsplit-dwarf -g3 -fPIC -fno-plt -Wall -Werror");
    desk_save(&desk, "a.c",
              "static int never_written = 1, two_values;\n"
              "static struct { int x, y; } pair = {1, 2};\n"
              "void set(void) { two_values = 42; pair.x++; }\n"
              "int value(void) { return never_written + two_values + pair.y; }\n");
    expect_round(&desk, "[a.c]*");
    rig_write(rig, "tools/past.c",
              "extern int never_written, two_values, pair[2];\nint value(void), printf(const char *, ...);\n"
              "int main(void) { never_written = 100, two_values = 20, pair[1] = 3; printf(\"%d\", value()); }\n");
    assert_string_equal(
        rig_shell(rig, 0,
                  "objcopy --globalize-symbol=never_written --globalize-symbol=two_values "
                  "--globalize-symbol=pair '%s' tools/a.o && cd tools && gcc -no-pie past.c a.o && ./a.out",
                  desk_object(&desk, "a.c")->path),
        "123");
    assert_string_equal(rig_shell(rig, 0, "ls build"), "compile_commands.json\n");
    desk_deinit(&desk);
}

GAME_TEST(a_file_can_be_deoptimized_and_optimized_again, GCC | CLANG) {
    struct desk desk;
    desk_init(&desk, rig);
    rig_write(rig, "a.c", "int value(void) {\n#ifdef __OPTIMIZE__\nreturn 2;\n#endif\nreturn 0;\n}\n");
    desk_start(&desk, "a.c", "-O2");
    assert_false(project_deoptimize(desk.project, "other.c", true));
    assert_true(project_deoptimize(desk.project, "a.c", true));
    expect_round(&desk, "[a.c]*");
    assert_string_equal(desk_value(&desk, "a.c"), "0");
    desk_apply(&desk);
    assert_true(project_deoptimize(desk.project, "a.c", false));
    expect_round(&desk, "[a.c]*");
    assert_string_equal(desk_value(&desk, "a.c"), "2");
    desk_deinit(&desk);
}

static void keep_first(void *user, const struct object_file_list *objects) {
    *(struct object_file **)user = object_file_retain(objects->items[0]);
}

GAME_TEST(a_unit_can_be_compiled_as_it_was_built, GCC | CLANG) {
    struct desk desk;
    desk_init(&desk, rig);
    rig_write(rig, "a.c", "int a;\nint value(void) { return a; }\n");
    desk_start(&desk, "a.c", "-fPIC");
    struct object_file *object = NULL;
    project_compile(desk.project, &desk.units, OBJECT_BASELINE, keep_first, &object);
    while (!object)
        desk_turn(&desk);
    const char *relocations = rig_shell(rig, 0, "readelf -rW '%s'", object->path);
    expect_contains(rig, relocations, ".rela.text.value");
    expect_contains(rig, relocations, "GOTPCREL");
    object_file_release(object);
    assert_int_equal(desk.rounds, 0);
    desk_deinit(&desk);
}

GAME_TEST(a_warning_that_only_grafts_flags_cause_does_not_count, GCC) {
    struct desk desk;
    desk_init(&desk, rig);
    rig_write(rig, "a.c", "int a;\n");
    desk_start(&desk, "a.c", "-O2 -Wall -Werror");
    /* The build folds `ready`, and so sees that `level` is always set. */
    static const char text[] = "static int ready = 1;\nint rand(void), abs(int);\n"
                               "int value(void) { int level; if (ready) level = rand(); rand(); return level; }\n";
    assert_string_equal(places_after_saving(&desk, "a.c", text, "[a.c]*"), "");
    assert_int_equal(desk_commands(&desk, " -S "), 1);
    expect_contains(
        rig, places_after_saving(&desk, "a.c", rig_format(rig, "%svoid stop(void) { ready = 0; }\n", text), "[a.c!]*"),
        "compile-error a.c:3:");
    desk_deinit(&desk);
}
