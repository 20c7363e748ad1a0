/* What runs at a reload runs after all of the set-up, so what its statements read and set must be known. */
#include "game.h"

/* `shown` is printf()'s arguments. */
static void start_with(struct rig *rig, const char *name, const char *ahead, const char *setup, const char *shown) {
    write_main(
        rig, name,
        rig_format(
            rig, "%s\nint main(void) {\n%s\n    while (is_open())\n        if (is_due())\n            printf(%s);\n}\n",
            ahead, setup, shown));
    rig_start(rig);
}

/* Expects a diagnostic and an unchanged frame, and takes the edit back. */
static void expect_objection(struct rig *rig, const char *old, const char *replacement, const char *code,
                             const char *at, const char *frame) {
    edit_main(rig, old, replacement);
    expect_save(rig, "refused");
    expect_diagnostic(rig, .code = code, .file = main_name(rig), .at = at);
    expect_frame(rig, frame);
    edit_main(rig, replacement, old);
}

GAME_TEST(stores_that_follow_an_edited_one_run_again, GCC | CLANG) {
    start_with(rig, "main.c", "static struct { int width, half; } size;",
               "int map[3];\nfor (int i = 0; i < 3; i++) map[i] = 1;\nmap[2] = 9;\n"
               "size.width = 10;\nsize.half = size.width / 2;",
               "\"%d %d %d\", map[0], map[2], size.half");
    expect_frame(rig, "1 9 5");
    expect_main_edit(rig, "map[i] = 1", "map[i] = 2", "2 9 5");
    expect_main_edit(rig, "width = 10", "width = 20", "2 9 10");
    rig_quit(rig);
}

GAME_TEST(a_store_does_not_undo_what_later_set_up_has_done, GCC) {
    start_with(rig, "main.c",
               "typedef struct { int texture, x; } Game;\nstatic void load(Game *game) { game->texture = 7; }",
               "Game game;\n/* first */\ngame.x = 5;\nload(&game);\nint lives = 3;\nif (atoi(\"1\")) lives = 1;",
               "\"%d %d %d\", game.texture, game.x, lives");
    expect_frame(rig, "7 5 1");
    expect_objection(rig, "/* first */", "game.texture = -1;", "setup-not-rerun", "= -1", "7 5 1");
    expect_objection(rig, "/* first */", "memset(&game, 0, sizeof game);", "setup-not-rerun", "memset", "7 5 1");
    expect_objection(rig, "lives = 3", "lives = 4", "setup-not-rerun", "lives = 4", "7 5 1");
    rig_quit(rig);
}

GAME_TEST(an_edited_store_that_is_left_out_stays_so_until_it_is_taken_back, GCC) {
    start_with(rig, "main.c", "", "int x = 1;\nint y = x * 2;", "\"a %d %d\", x++, y");
    expect_frame(rig, "a 1 2");
    edit_main(rig, "x * 2", "x * 3");
    for (int i = 0; i < 2; i++) {
        edit_main(rig, i ? "\"b" : "\"a", i ? "\"c" : "\"b");
        expect_save(rig, "reloaded");
        expect_diagnostic(rig, .code = "setup-not-rerun", .file = "main.c", .at = "x * 3");
    }
    expect_main_edit(rig, "x * 3", "x * 2", "c 2 2");
    rig_quit(rig);
}

GAME_TEST(a_store_through_what_has_moved_on_is_not_made, GCC) {
    start_with(rig, "main.c", "", "int cells[3] = {0}, count = 0;\ncells[count] = 5;\ncount++;",
               "\"%d %d\", cells[0], cells[count]");
    expect_frame(rig, "5 0");
    expect_objection(rig, "= 5", "= 6", "setup-not-rerun", "= 6", "5 0");
    rig_quit(rig);
}

GAME_TEST(a_size_does_not_outgrow_its_block_by_any_way, GCC) {
    start_with(
        rig, "main.c",
        "static int *make(int count) { return calloc(count, sizeof(int)); }\nstatic struct { int count; } world;",
        "world.count = 4;\nint *cells = make(world.count);", "\"%d\", cells[world.count - 1]");
    expect_frame(rig, "0");
    expect_objection(rig, "count = 4;", "count = 4000000;", "setup-needed", "= make", "0");
    rig_quit(rig);
}

GAME_TEST(a_count_by_sizeof_follows_its_table, GCC | CLANG) {
    start_with(rig, "main.c", "", "int rows[] = {1, 2};\nint count = sizeof rows / sizeof *rows;",
               "\"%d %d\", count, rows[count - 1]++");
    expect_frame(rig, "2 2");
    expect_main_edit(rig, "{1, 2}", "{1, 2, 30}", "3 30");
    rig_quit(rig);
}

GAME_TEST(what_only_reads_differently_is_no_edit, GCC | CLANG) {
    start_with(rig, "main.c", "#include <assert.h>", "int x = 400;\nassert(x > 0);", "\"%d\", x++");
    expect_frame(rig, "400");
    expect_main_edit(rig, "int x = 400;", "const int width = 800;\nint x = width / 2;", "401");
    rig_quit(rig);
}

GAME_TEST(fills_in_the_style_of_c89_and_with_branches_run_again, GCC) {
    start_with(rig, "main.c", "", "int i, map[3];\nfor (i = 0; i < 3; i++)\n    if (i) map[i] = 1; else map[i] = 8;",
               "\"%d %d\", map[0], map[2]");
    expect_frame(rig, "8 1");
    expect_main_edit(rig, "= 8", "= 9", "9 1");
    rig_quit(rig);
}

GAME_TEST(a_handle_that_moves_or_is_renamed_is_not_made_again, GCC) {
    start_with(rig, "main.c", "static int opened;\nstatic int open_window(int width) { return opened++, width; }",
               "int win = open_window(800);", "\"%d %d\", opened, win");
    expect_frame(rig, "1 800");
    edit_main(rig, "opened, win", "opened, win[0]");
    expect_objection(rig, "win = open_window(800)", "win[] = {open_window(800)}", "setup-needed", "win[]", "1 800");
    edit_main(rig, "opened, win[0]", "opened, screen");
    expect_edit(rig, "main.c", "win = open_window(800)", "screen = open_window(900)", "reloaded");
    expect_diagnostic(rig, .code = "setup-not-rerun", .file = "main.c", .at = "900");
    expect_frame(rig, "1 800");
    rig_quit(rig);
}

GAME_TEST(a_local_that_loses_its_value_says_so, GCC) {
    start_with(rig, "main.c", "typedef struct { int x; } Whole;\ntypedef struct { float x, y; } Real;",
               "Whole box;\nbox.x = 5;\nint count = 0;", "\"%d %d\", (int)box.x++, count++");
    expect_frame(rig, "5 0");
    edit_main(rig, "Whole box", "Real box");
    expect_edit(rig, "main.c", "int count", "static int count", "reloaded");
    expect_diagnostic(rig, .code = "local-reset", .file = "main.c", .at = "Real box");
    expect_diagnostic(rig, .code = "local-reset", .message = "`count`");
    expect_frame(rig, "5 0");
    rig_quit(rig);
}

GAME_TEST(a_local_that_may_stand_for_a_removed_one_is_refused, GCC) {
    start_c_loop(rig, "static void make(int *handle) { *handle = 7; }\n"
                      "int main(void) {\n"
                      "    int is_made = 0, first = 0;\n"
                      "    while (is_open()) {\n"
                      "        if (!is_made)\n"
                      "            is_made = 1, make(&first);\n"
                      "        if (is_due())\n"
                      "            printf(\"%d\", first);\n"
                      "    }\n"
                      "}\n");
    expect_frame(rig, "7");
    edit_main(rig, "make(&first)", "first = 8, first++");
    edit_main(rig, "\"%d\", first", "\"%d\", 2 * first");
    expect_edit(rig, "main.c", "first", "handle", "refused");
    expect_diagnostic(rig, .code = "local-unclear", .file = "main.c", .at = "handle = 0", .message = "`first`");
    expect_frame(rig, "7");
    rig_quit(rig);
}

GAME_TEST(a_removed_store_and_a_new_game_loop_get_the_warning, GCC) {
    start_with(rig, "main.c", "int cheats;\nvoid menu(void) { while (is_open()) {} }", "cheats = 1;\n/* last */",
               "\"%d\", cheats");
    expect_frame(rig, "1");
    expect_objection(rig, "cheats = 1;", "/* no cheats */", "setup-not-rerun", "    while", "1");
    expect_objection(rig, "/* last */", "menu();", "setup-not-rerun", "menu();", "1");
    rig_quit(rig);
}

GAME_TEST(a_new_call_that_has_failed_can_be_corrected, GCC | CLANG) {
    start_with(rig, "main.c", "", "/* last */", "\"%d\", 0");
    edit_main(rig, "/* last */", "int size = atoi(\"x\");\nif (!size) return 1;");
    expect_edit(rig, "main.c", "\"%d\", 0", "\"%d\", size", "reloaded");
    expect_event(rig, "crashed");
    expect_edit(rig, "main.c", "\"x\"", "\"y\"", "reloaded");
    expect_event(rig, "crashed");
    expect_main_edit(rig, "\"y\"", "\"7\"", "7");
    rig_quit(rig);
}

GAME_TEST(a_part_of_an_object_is_set_without_a_second_object, GCC | CLANG) {
    start_with(
        rig, "main.cpp",
        "static int made;\nstruct Name { const char *text; Name(const char *text = \"\") : text(text) { made++; } "
        "~Name() {} };\n"
        "struct Player { int speed; Name name; };\nstruct Point { int x, y; Point(int x, int y) : x(x), y(y) {} };",
        "Player player{1, \"a\"};\nPoint start(1, 2);",
        "\"%d %s %d %d\", player.speed, player.name.text, made, start.x");
    expect_frame(rig, "1 a 1 1");
    expect_main_edit(rig, "player{1,", "player{2,", "2 a 1 1");
    expect_main_edit(rig, "start(1,", "start(7,", "2 a 1 7");
    expect_objection(rig, "2, \"a\"", "2, \"b\"", "setup-not-rerun", "player{", "2 a 1 7");
    rig_quit(rig);
}

GAME_TEST(unusual_declarations_are_no_obstacle, GCC | CLANG) {
    start_with(rig, "main.cpp", "",
               "struct { int x; } a{1}, b{2};\n[[maybe_unused]] int spare = 0;\nauto &&alias = a;\nauto step = [&] { "
               "a.x++; };",
               "\"old %d %d\", (step(), alias.x), b.x");
    expect_frame(rig, "old 2 2");
    expect_main_edit(rig, "old", "new", "new 3 2");
    expect_main_edit(rig, "a.x++;", "a.x += b.x;", "new 5 2");
    rig_quit(rig);
}

GAME_TEST(a_local_that_hides_another_comes_and_goes, GCC) {
    start_c_loop(rig, "int main(void) {\n"
                      "    int x = 1;\n"
                      "    {\n"
                      "        /* inner */\n"
                      "        while (is_open())\n"
                      "            if (is_due())\n"
                      "                printf(\"%d\", x++);\n"
                      "    }\n"
                      "}\n");
    expect_frame(rig, "1");
    expect_main_edit(rig, "/* inner */", "int x = 50;", "50");
    expect_main_edit(rig, "int x = 50;", "", "2");
    rig_quit(rig);
}
