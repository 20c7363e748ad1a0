/* The database, the build's dependency files, and source files that no unit holds. */
#include "harness.h"

#include "base/file.h"
#include "report/diagnostic.h"

static void start(struct harness *harness, struct rig *rig) {
    harness_init(harness, rig);
    rig_write(rig, "a.h", "#define SPEED 1\n");
    rig_write(rig, "a.c", "#include \"a.h\"\nint value(void) { return SPEED; }\n");
}

GAME_TEST(the_builds_dependency_files_spare_the_scan, GCC | CLANG) {
    struct harness harness;
    start(&harness, rig);
    rig_write(rig, "b.c", "#include \"a.h\"\nint b;\n");
    rig_write(rig, "build/build.ninja",
              "rule cc\n  command = $$CC -MD -MF $out.d -c $in -o $out\n"
              "  depfile = $out.d\n  deps = gcc\nbuild b.c.o: cc ../b.c\n");
    rig_shell(rig, 0, "cd build && ninja && $CC -MMD -MF a.c.o.d -c ../a.c -o a.c.o");
    harness_start(&harness, "a.c b.c", "");
    assert_int_equal(harness_commands(&harness, " -M "), 0);
    harness_save(&harness, "a.h", "#define SPEED 2\n");
    expect_round(&harness, "[a.c b.c]*");
    harness_deinit(&harness);
}

GAME_TEST(a_dependency_file_of_an_earlier_build_is_not_believed, RUN) {
    struct harness harness;
    start(&harness, rig);
    rig_write(rig, "b.c", "int b;\n");
    rig_shell(rig, 0, "cd build && $CC -MD -MF b.c.o.d -c ../b.c && touch -d '1 hour ago' b.c.o.d");
    rig_write(rig, "b.c", "#include <a.h>\nint b;\n");
    harness_start(&harness, "a.c b.c", "-I..");
    harness_save(&harness, "a.h", "#define SPEED 2\n");
    expect_round(&harness, "[a.c b.c]*");
    harness_deinit(&harness);
}

GAME_TEST(a_stale_precompiled_header_of_the_build_is_not_used, RUN) {
    struct harness harness;
    start(&harness, rig);
    rig_shell(rig, 0, "gcc a.h && cd build && gcc -MD -MF a.c.o.d -c ../a.c");
    harness_start(&harness, "a.c", "");
    harness_save(&harness, "a.h", "#define SPEED 2\n");
    expect_round(&harness, "[a.c]*");
    assert_string_equal(harness_value(&harness, "a.c"), "2");
    harness_deinit(&harness);
}

GAME_TEST(a_missing_or_broken_database_is_read_when_it_is_mended, RUN) {
    struct harness harness;
    start(&harness, rig);
    rig_write(rig, "build/game", "");
    harness_open(&harness, "");
    harness_rest(&harness);
    assert_null(harness_claim(&harness, "a.c", "build/game"));
    rig_write(rig, "build/compile_commands.json", "[\n{\"file\": \n");
    while (harness.notices.count < 2)
        harness_turn(&harness);
    assert_string_equal(harness_places(&harness, &harness.notices),
                        "database-missing build/game:1:1-0:0\ndatabase-broken build/compile_commands.json:3:1-0:0\n");
    unsigned changes = harness.database_changes;
    harness_list(&harness, "a.c", "");
    while (harness.database_changes == changes)
        harness_turn(&harness);
    assert_non_null(harness_claim(&harness, "a.c", "build/game"));
    harness_deinit(&harness);
}

GAME_TEST(a_regenerated_database_mends_an_edit, RUN) {
    struct harness harness;
    start(&harness, rig);
    harness_start(&harness, "a.c", "");
    harness_save(&harness, "a.c", "int value(void) { return BONUS; }\n");
    expect_round(&harness, "[a.c!]*");
    rig_shell(rig, 0, "rm -r build");
    harness_list(&harness, "a.c", "-DBONUS=8");
    expect_round(&harness, "[a.c]*");
    assert_string_equal(harness_value(&harness, "a.c"), "8");
    harness_deinit(&harness);
}

GAME_TEST(a_project_with_no_database_uses_the_given_flags, GCC | CLANG) {
    struct harness harness;
    start(&harness, rig);
    rig_write(rig, "include/bonus.h", "#define BONUS 6\n");
    harness.options.compiler = rig->cc;
    harness.options.flags = (char *[]){"-Iinclude", NULL};
    harness_open(&harness, "a.c");
    harness_save(&harness, "a.c", "#include <bonus.h>\nint value(void) { return BONUS; }\n");
    expect_round(&harness, "[a.c]*");
    assert_string_equal(harness_value(&harness, "a.c"), "6");
    assert_int_equal(harness.notices.count, 0);
    harness_deinit(&harness);
}

GAME_TEST(of_several_entries_the_one_whose_object_was_linked_is_chosen, GCC | CLANG) {
    static const char *const texts[] = {"int value(void) { return SIDE; }\n",
                                        "#define Q(x) #x\n#define T(x) \"side \" Q(x)\nconst char *name(void) "
                                        "{ return T(SIDE); }\nint value(void) { return name()[5] - '0'; }\n"};
    for (size_t i = 0; i < 2; i++) {
        struct harness harness;
        harness_init(&harness, rig);
        rig_write(rig, "a.c", texts[i]);
        rig_write(rig, "make.sh",
                  "mkdir -p build && cd build && echo 'int main(void) { return 0; }' > main.c\n"
                  "for side in 1 2 3; do\n"
                  "    line=\"$CC -DSIDE=$side -o $side.o -c ../a.c\" && $line\n"
                  "    "
                  "list=\"$list${list:+,}{\\\"directory\\\":\\\".\\\",\\\"file\\\":\\\"../"
                  "a.c\\\",\\\"command\\\":\\\"$line\\\"}\"\n"
                  "done\n"
                  "echo \"[$list]\" > compile_commands.json && $CC main.c 2.o -o game\n");
        rig_shell(rig, 0, ". ./make.sh");
        harness_open(&harness, "a.c");
        project_reload(harness.project, true);
        expect_round(&harness, "[a.c]*");
        assert_string_equal(harness_value(&harness, "a.c"), "2");
        harness_deinit(&harness);
    }
}

GAME_TEST(a_new_file_borrows_its_neighbours_flags_until_it_is_listed, RUN | DAP) {
    struct harness harness;
    start(&harness, rig);
    rig_write(rig, "far/b.c", "int b;\n");
    harness_start(&harness, "a.c far/b.c", "-DBONUS=7");
    harness_save(&harness, "far/new.c", "int bonus(void) { return BONUS; }\n");
    expect_round(&harness, "[new.c]*");
    assert_ptr_equal(harness_object(&harness, "new.c")->unit->neighbour, harness.units.items[1]);
    harness_apply(&harness);
    harness_list(&harness, "a.c far/b.c far/new.c", "-DBONUS=9");
    harness_save(&harness, "far/new.c", "int value(void) { return BONUS; }\n");
    expect_round(&harness, "[new.c]*");
    assert_string_equal(harness_value(&harness, "new.c"), "9");
    harness_deinit(&harness);
}

GAME_TEST(stray_files_stay_out_of_an_edit, RUN | DAP) {
    struct harness harness;
    start(&harness, rig);
    rig_write(rig, "windows.c", "#include <windows.h>\n");
    harness_start(&harness, "a.c", "");
    harness_save(&harness, "windows.c", "#include <windows.h>\nint w;\n");
    harness_save(&harness, "wave.snippet.c", "oops\n");
    harness_save(&harness, "wave.c", "void snippet(void *context) { oops; }\n");
    harness_save(&harness, ".#a.c", "oops\n");
    harness_save(&harness, "a.c~", "oops\n");
    harness_save(&harness, "a copy.c", "int value(void) { return 0; }\n");
    harness_save(&harness, "tool.c", "int main(int count, char **words) { return oops; }\n");
    harness_save(&harness, "part.c", "static int part(void) { return SPEED; }\n");
    harness_save(&harness, "a.c", "#include \"a.h\"\n#include \"part.c\"\nint value(void) { return part(); }\n");
    expect_round(&harness, "[a.c]*");
    harness_apply(&harness);
    harness_save(&harness, "part.c", "static int part(void) { return 2; }\n");
    expect_round(&harness, "[a.c]*");
    harness_deinit(&harness);
}

GAME_TEST(a_broken_new_file_holds_nothing_back_and_goes_when_removed, RUN) {
    struct harness harness;
    start(&harness, rig);
    harness_start(&harness, "a.c", "");
    harness_save(&harness, "new.c", "oops\n");
    harness_save(&harness, "a.h", "#define SPEED 2\n");
    expect_round(&harness, "[a.c]* [new.c!]*");
    harness_apply(&harness);
    rig_shell(rig, 0, "rm new.c");
    expect_round(&harness, "");
    harness_deinit(&harness);
}

GAME_TEST(a_function_can_move_to_a_new_file, RUN | DAP) {
    struct harness harness;
    start(&harness, rig);
    harness_start(&harness, "a.c", "");
    harness_save(&harness, "new.c", "int value(void) { return 2; }\n");
    harness_save(&harness, "a.c", "int a;\n");
    expect_round(&harness, "[a.c new.c]*");
    harness_deinit(&harness);
}

static const char *spare_for(struct harness *harness, const char *symbol) {
    struct unit_list units = {0};
    bool found = project_find_spare(harness->project, symbol, harness->units.items[0], &units);
    const struct unit *unit = found ? units.items[0] : NULL;
    list_clear(&units);
    if (unit)
        assert_ptr_equal(unit->neighbour, harness->units.items[0]);
    return unit ? path_name(unit->file) : "";
}

GAME_TEST(a_spare_is_found_by_its_object_or_else_its_text, RUN) {
    struct harness harness;
    start(&harness, rig);
    rig_write(rig, "built.c", "#define NAME(x) made_##x\nint NAME(by_macro)(void) { return 1; }\n");
    rig_write(rig, "tool.c", "int helper;\nint main(void) { return 0; }\n");
    rig_write(rig, "caller.c", "int unlisted(void);\nstatic int hidden;\nint call(void) { return unlisted(); }\n");
    rig_write(rig, "unlisted.c", "int unlisted(void) { return 1; }\n");
    rig_write(rig, "ship.cpp", "namespace sea { int Ship::sail(int knots) const { return knots; } }\n");
    rig_shell(rig, 0, "cd build && $CC -c ../built.c -o built.c.o && $CC -c ../tool.c -o tool.c.o");
    harness_list(&harness, "a.c built.c tool.c", "");
    harness_open(&harness, "a.c");
    assert_string_equal(spare_for(&harness, "made_by_macro"), "built.c");
    assert_string_equal(spare_for(&harness, "unlisted"), "unlisted.c");
    assert_string_equal(spare_for(&harness, "_ZNK3sea4Ship4sailEi"), "ship.cpp");
    assert_string_equal(spare_for(&harness, "helper"), "");
    assert_string_equal(spare_for(&harness, "hidden"), "");
    assert_string_equal(spare_for(&harness, "value"), "");
    harness_deinit(&harness);
}

GAME_TEST(a_new_file_anywhere_joins_the_target_that_lists_it, RUN) {
    static const char entry[] = "{\"directory\": \".\", \"file\": \"../%s\", "
                                "\"command\": \"cc -DBONUS=%d -o CMakeFiles/%s.dir/%d.o -c ../%s\"}";
    struct harness harness;
    start(&harness, rig);
    const char *old = rig_format(rig, entry, "a.c", 0, "game", 0, "a.c");
    rig_write(rig, "build/compile_commands.json", rig_format(rig, "[%s]", old));
    harness_open(&harness, "a.c");
    rig_write(rig, "far/away/new.c", "int bonus(void) { return BONUS; }\n");
    rig_write(rig, "far/away/editor.c", "int editor;\n");
    rig_write(rig, "build/compile_commands.json",
              rig_format(rig, "[%s, %s, %s]", old,
                         rig_format(rig, entry, "far/away/new.c", 3, "game", 1, "far/away/new.c"),
                         rig_format(rig, entry, "far/away/editor.c", 0, "editor", 2, "far/away/editor.c")));
    expect_round(&harness, "[new.c]*");
    assert_string_equal(harness_object(&harness, "new.c")->unit->target, "game");
    harness_deinit(&harness);
}

GAME_TEST(entries_that_nothing_tells_apart_are_refused_unless_a_sibling_does, RUN) {
    static const char entry[] = "{\"directory\": \".\", \"file\": \"../%s\", \"command\": \"cc -DSIDE=%d -c ../%s\"}";
    struct harness harness;
    start(&harness, rig);
    rig_write(rig, "b.c", "int b;\n");
    rig_write(rig, "build/compile_commands.json",
              rig_format(rig, "[%s, %s, %s]", rig_format(rig, entry, "a.c", 1, "a.c"),
                         rig_format(rig, entry, "a.c", 2, "a.c"), rig_format(rig, entry, "b.c", 2, "b.c")));
    harness_open(&harness, "a.c");
    harness_save(&harness, "a.c", "int value(void) { return SIDE; }\n");
    expect_round(&harness, "[a.c!]*");
    assert_string_equal(harness_places(&harness, &harness_object(&harness, "a.c")->diagnostics),
                        "command-ambiguous a.c:1:1-0:0\n");
    assert_non_null(harness_claim(&harness, "b.c", "build/game"));
    project_reload(harness.project, false);
    expect_round(&harness, "[a.c]*");
    assert_string_equal(harness_value(&harness, "a.c"), "2");
    harness_deinit(&harness);
}
