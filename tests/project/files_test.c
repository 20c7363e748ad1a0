/* The database, the build's dependency files, and source files that no unit holds. */
#include "desk.h"

#include "base/file.h"
#include "report/diagnostic.h"

static void start(struct desk *desk, struct rig *rig) {
    desk_init(desk, rig);
    rig_write(rig, "a.h", "#define SPEED 1\n");
    rig_write(rig, "a.c", "#include \"a.h\"\nint value(void) { return SPEED; }\n");
}

GAME_TEST(the_builds_dependency_files_spare_the_scan, GCC | CLANG) {
    struct desk desk;
    start(&desk, rig);
    rig_write(rig, "b.c", "#include \"a.h\"\nint b;\n");
    rig_write(rig, "build/build.ninja",
              "rule cc\n  command = $$CC -MD -MF $out.d -c $in -o $out\n"
              "  depfile = $out.d\n  deps = gcc\nbuild b.c.o: cc ../b.c\n");
    rig_shell(rig, 0, "cd build && ninja && $CC -MMD -MF a.c.o.d -c ../a.c -o a.c.o");
    desk_start(&desk, "a.c b.c", "");
    assert_int_equal(desk_commands(&desk, " -M "), 0);
    desk_save(&desk, "a.h", "#define SPEED 2\n");
    expect_round(&desk, "[a.c b.c]*");
    desk_deinit(&desk);
}

GAME_TEST(a_dependency_file_of_an_earlier_build_is_not_believed, RUN) {
    struct desk desk;
    start(&desk, rig);
    rig_write(rig, "b.c", "int b;\n");
    rig_shell(rig, 0, "cd build && $CC -MD -MF b.c.o.d -c ../b.c && touch -d '1 hour ago' b.c.o.d");
    rig_write(rig, "b.c", "#include <a.h>\nint b;\n");
    desk_start(&desk, "a.c b.c", "-I..");
    desk_save(&desk, "a.h", "#define SPEED 2\n");
    expect_round(&desk, "[a.c b.c]*");
    desk_deinit(&desk);
}

GAME_TEST(a_stale_precompiled_header_of_the_build_is_not_used, RUN) {
    struct desk desk;
    start(&desk, rig);
    rig_shell(rig, 0, "gcc a.h && cd build && gcc -MD -MF a.c.o.d -c ../a.c");
    desk_start(&desk, "a.c", "");
    desk_save(&desk, "a.h", "#define SPEED 2\n");
    expect_round(&desk, "[a.c]*");
    assert_string_equal(desk_value(&desk, "a.c"), "2");
    desk_deinit(&desk);
}

GAME_TEST(a_missing_or_broken_database_is_read_when_it_is_mended, RUN) {
    struct desk desk;
    start(&desk, rig);
    rig_write(rig, "build/game", "");
    desk_open(&desk, "");
    desk_rest(&desk);
    assert_null(desk_claim(&desk, "a.c", "build/game"));
    rig_write(rig, "build/compile_commands.json", "[\n{\"file\": \n");
    while (desk.notices.count < 2)
        desk_turn(&desk);
    assert_string_equal(desk_places(&desk, &desk.notices),
                        "database-missing build/game:1:1-0:0\ndatabase-broken build/compile_commands.json:3:1-0:0\n");
    unsigned changes = desk.database_changes;
    desk_list(&desk, "a.c", "");
    while (desk.database_changes == changes)
        desk_turn(&desk);
    assert_non_null(desk_claim(&desk, "a.c", "build/game"));
    desk_deinit(&desk);
}

GAME_TEST(a_regenerated_database_mends_an_edit, RUN) {
    struct desk desk;
    start(&desk, rig);
    desk_start(&desk, "a.c", "");
    desk_save(&desk, "a.c", "int value(void) { return BONUS; }\n");
    expect_round(&desk, "[a.c!]*");
    rig_shell(rig, 0, "rm -r build");
    desk_list(&desk, "a.c", "-DBONUS=8");
    expect_round(&desk, "[a.c]*");
    assert_string_equal(desk_value(&desk, "a.c"), "8");
    desk_deinit(&desk);
}

GAME_TEST(a_project_with_no_database_uses_the_given_flags, GCC | CLANG) {
    struct desk desk;
    start(&desk, rig);
    rig_write(rig, "include/bonus.h", "#define BONUS 6\n");
    desk.options.compiler = rig->cc;
    desk.options.flags = (char *[]){"-Iinclude", NULL};
    desk_open(&desk, "a.c");
    desk_save(&desk, "a.c", "#include <bonus.h>\nint value(void) { return BONUS; }\n");
    expect_round(&desk, "[a.c]*");
    assert_string_equal(desk_value(&desk, "a.c"), "6");
    assert_int_equal(desk.notices.count, 0);
    desk_deinit(&desk);
}

GAME_TEST(of_several_entries_the_one_whose_object_was_linked_is_chosen, GCC | CLANG) {
    static const char *const texts[] = {"int value(void) { return SIDE; }\n",
                                        "#define Q(x) #x\n#define T(x) \"side \" Q(x)\nconst char *name(void) "
                                        "{ return T(SIDE); }\nint value(void) { return name()[5] - '0'; }\n"};
    for (size_t i = 0; i < 2; i++) {
        struct desk desk;
        desk_init(&desk, rig);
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
        desk_open(&desk, "a.c");
        project_reload(desk.project, true);
        expect_round(&desk, "[a.c]*");
        assert_string_equal(desk_value(&desk, "a.c"), "2");
        desk_deinit(&desk);
    }
}

GAME_TEST(a_new_file_borrows_its_neighbours_flags_until_it_is_listed, RUN | DAP) {
    struct desk desk;
    start(&desk, rig);
    rig_write(rig, "far/b.c", "int b;\n");
    desk_start(&desk, "a.c far/b.c", "-DBONUS=7");
    desk_save(&desk, "far/new.c", "int bonus(void) { return BONUS; }\n");
    expect_round(&desk, "[new.c]*");
    assert_ptr_equal(desk_object(&desk, "new.c")->unit->neighbour, desk.units.items[1]);
    desk_apply(&desk);
    desk_list(&desk, "a.c far/b.c far/new.c", "-DBONUS=9");
    desk_save(&desk, "far/new.c", "int value(void) { return BONUS; }\n");
    expect_round(&desk, "[new.c]*");
    assert_string_equal(desk_value(&desk, "new.c"), "9");
    desk_deinit(&desk);
}

GAME_TEST(stray_files_stay_out_of_an_edit, RUN | DAP) {
    struct desk desk;
    start(&desk, rig);
    rig_write(rig, "windows.c", "#include <windows.h>\n");
    desk_start(&desk, "a.c", "");
    desk_save(&desk, "windows.c", "#include <windows.h>\nint w;\n");
    desk_save(&desk, "wave.snippet.c", "oops\n");
    desk_save(&desk, "wave.c", "void snippet(void *context) { oops; }\n");
    desk_save(&desk, ".#a.c", "oops\n");
    desk_save(&desk, "a.c~", "oops\n");
    desk_save(&desk, "a copy.c", "int value(void) { return 0; }\n");
    desk_save(&desk, "tool.c", "int main(int count, char **words) { return oops; }\n");
    desk_save(&desk, "part.c", "static int part(void) { return SPEED; }\n");
    desk_save(&desk, "a.c", "#include \"a.h\"\n#include \"part.c\"\nint value(void) { return part(); }\n");
    expect_round(&desk, "[a.c]*");
    desk_apply(&desk);
    desk_save(&desk, "part.c", "static int part(void) { return 2; }\n");
    expect_round(&desk, "[a.c]*");
    desk_deinit(&desk);
}

GAME_TEST(a_broken_new_file_holds_nothing_back_and_goes_when_removed, RUN) {
    struct desk desk;
    start(&desk, rig);
    desk_start(&desk, "a.c", "");
    desk_save(&desk, "new.c", "oops\n");
    desk_save(&desk, "a.h", "#define SPEED 2\n");
    expect_round(&desk, "[a.c]* [new.c!]*");
    desk_apply(&desk);
    rig_shell(rig, 0, "rm new.c");
    expect_round(&desk, "");
    desk_deinit(&desk);
}

GAME_TEST(a_function_can_move_to_a_new_file, RUN | DAP) {
    struct desk desk;
    start(&desk, rig);
    desk_start(&desk, "a.c", "");
    desk_save(&desk, "new.c", "int value(void) { return 2; }\n");
    desk_save(&desk, "a.c", "int a;\n");
    expect_round(&desk, "[a.c new.c]*");
    desk_deinit(&desk);
}

static const char *spare_for(struct desk *desk, const char *symbol) {
    struct unit_list units = {0};
    bool found = project_find_spare(desk->project, symbol, desk->units.items[0], &units);
    const struct unit *unit = found ? units.items[0] : NULL;
    list_clear(&units);
    if (unit)
        assert_ptr_equal(unit->neighbour, desk->units.items[0]);
    return unit ? path_name(unit->file) : "";
}

GAME_TEST(a_spare_is_found_by_its_object_or_else_its_text, RUN) {
    struct desk desk;
    start(&desk, rig);
    rig_write(rig, "built.c", "#define NAME(x) made_##x\nint NAME(by_macro)(void) { return 1; }\n");
    rig_write(rig, "tool.c", "int helper;\nint main(void) { return 0; }\n");
    rig_write(rig, "caller.c", "int unlisted(void);\nstatic int hidden;\nint call(void) { return unlisted(); }\n");
    rig_write(rig, "unlisted.c", "int unlisted(void) { return 1; }\n");
    rig_write(rig, "ship.cpp", "namespace sea { int Ship::sail(int knots) const { return knots; } }\n");
    rig_shell(rig, 0, "cd build && $CC -c ../built.c -o built.c.o && $CC -c ../tool.c -o tool.c.o");
    desk_list(&desk, "a.c built.c tool.c", "");
    desk_open(&desk, "a.c");
    assert_string_equal(spare_for(&desk, "made_by_macro"), "built.c");
    assert_string_equal(spare_for(&desk, "unlisted"), "unlisted.c");
    assert_string_equal(spare_for(&desk, "_ZNK3sea4Ship4sailEi"), "ship.cpp");
    assert_string_equal(spare_for(&desk, "helper"), "");
    assert_string_equal(spare_for(&desk, "hidden"), "");
    assert_string_equal(spare_for(&desk, "value"), "");
    desk_deinit(&desk);
}

GAME_TEST(a_new_file_anywhere_joins_the_target_that_lists_it, RUN) {
    static const char entry[] = "{\"directory\": \".\", \"file\": \"../%s\", "
                                "\"command\": \"cc -DBONUS=%d -o CMakeFiles/%s.dir/%d.o -c ../%s\"}";
    struct desk desk;
    start(&desk, rig);
    const char *old = rig_format(rig, entry, "a.c", 0, "game", 0, "a.c");
    rig_write(rig, "build/compile_commands.json", rig_format(rig, "[%s]", old));
    desk_open(&desk, "a.c");
    rig_write(rig, "far/away/new.c", "int bonus(void) { return BONUS; }\n");
    rig_write(rig, "far/away/editor.c", "int editor;\n");
    rig_write(rig, "build/compile_commands.json",
              rig_format(rig, "[%s, %s, %s]", old,
                         rig_format(rig, entry, "far/away/new.c", 3, "game", 1, "far/away/new.c"),
                         rig_format(rig, entry, "far/away/editor.c", 0, "editor", 2, "far/away/editor.c")));
    expect_round(&desk, "[new.c]*");
    assert_string_equal(desk_object(&desk, "new.c")->unit->target, "game");
    desk_deinit(&desk);
}

GAME_TEST(entries_that_nothing_tells_apart_are_refused_unless_a_sibling_does, RUN) {
    static const char entry[] = "{\"directory\": \".\", \"file\": \"../%s\", \"command\": \"cc -DSIDE=%d -c ../%s\"}";
    struct desk desk;
    start(&desk, rig);
    rig_write(rig, "b.c", "int b;\n");
    rig_write(rig, "build/compile_commands.json",
              rig_format(rig, "[%s, %s, %s]", rig_format(rig, entry, "a.c", 1, "a.c"),
                         rig_format(rig, entry, "a.c", 2, "a.c"), rig_format(rig, entry, "b.c", 2, "b.c")));
    desk_open(&desk, "a.c");
    desk_save(&desk, "a.c", "int value(void) { return SIDE; }\n");
    expect_round(&desk, "[a.c!]*");
    assert_string_equal(desk_places(&desk, &desk_object(&desk, "a.c")->diagnostics), "command-ambiguous a.c:1:1-0:0\n");
    assert_non_null(desk_claim(&desk, "b.c", "build/game"));
    project_reload(desk.project, false);
    expect_round(&desk, "[a.c]*");
    assert_string_equal(desk_value(&desk, "a.c"), "2");
    desk_deinit(&desk);
}
