/* Edits to the statements that a running function has already been through. */
#include "game.h"

static const char *const game =
    "static int windows, loads;\n"
    "static int open_window(int width) { windows++; return width; }\n"
    "static void load(void) { loads++; }\n"
    "typedef struct { int x, speed; } Ball;\n"
    "int main(void) {\n"
    "    const int width = 640;\n"
    "    int window = open_window(width);\n"
    "    int gravity = 3, count = 0;\n"
    "    Ball ball = {10, 2};\n"
    "    int lives;\n"
    "    lives = 5;\n"
    "    while (is_open()) {\n"
    "        if (!is_due())\n            continue;\n"
    "        ball.x += ball.speed;\n"
    "        printf(\"%d: %d %d %d, %d %d %d\", ++count, windows, window, loads, gravity, ball.x, lives);\n"
    "    }\n"
    "}\n";

static void start(struct rig *rig) {
    start_c_loop(rig, game);
    expect_frame(rig, "1: 1 640 0, 3 12 5");
}

GAME_TEST(a_new_declaration_and_a_new_statement_run_once, GCC | CLANG | RUN | DAP) {
    start(rig);
    edit_main(rig, "    while", "    int bonus = gravity * 10;\n    load();\n    while");
    expect_main_edit(rig, "ball.x, lives)", "ball.x, lives + bonus++)", "2: 1 640 1, 3 14 35");
    expect_main_edit(rig, "++count", "count += 10", "12: 1 640 1, 3 16 36");
    rig_quit(rig);
}

GAME_TEST(an_edited_constant_takes_effect_and_leaves_the_rest, GCC | CLANG) {
    start(rig);
    expect_main_edit(rig, "gravity = 3", "gravity = 4", "2: 1 640 0, 4 14 5");
    expect_main_edit(rig, "{10, 2}", "{10, 100}", "3: 1 640 0, 4 114 5");
    expect_main_edit(rig, "lives = 5", "lives = 9", "4: 1 640 0, 4 214 9");
    rig_quit(rig);
}

GAME_TEST(an_edited_call_is_not_made_again_and_its_line_says_so, GCC | CLANG | RUN | DAP) {
    start(rig);
    expect_edit(rig, "main.c", "open_window(width)", "open_window(width * 2)", "refused");
    expect_diagnostic(rig, .code = "no-effect");
    expect_diagnostic(rig, .code = "setup-not-rerun", .file = "main.c", .at = "width * 2");
    expect_frame(rig, "2: 1 640 0, 3 14 5");

    expect_edit(rig, "main.c", "gravity = 3", "gravity = 4", "reloaded");
    expect_diagnostic(rig, .code = "setup-not-rerun", .file = "main.c", .at = "width * 2");
    expect_frame(rig, "3: 1 640 0, 4 16 5");
    expect_main_edit(rig, "width * 2", "width", "4: 1 640 0, 4 18 5");
    rig_quit(rig);
}

GAME_TEST(a_call_that_read_an_edited_constant_gets_the_warning, GCC | CLANG) {
    start(rig);
    edit_main(rig, "width = 640", "width = 800");
    expect_edit(rig, "main.c", "windows, window,", "windows, window + width,", "reloaded");
    expect_diagnostic(rig, .code = "setup-not-rerun", .file = "main.c", .at = "= open_window(width)");
    expect_frame(rig, "2: 1 1440 0, 3 14 5");
    rig_quit(rig);
}

GAME_TEST(a_call_that_moves_is_not_made_again, GCC | CLANG) {
    start(rig);
    edit_main(rig, "    int window = open_window(width);\n", "");
    expect_main_edit(rig, "    while", "    int window = open_window(width);\n    while", "2: 1 640 0, 3 14 5");

    edit_main(rig, "int main(", "static int set_up(void) { return open_window(640); }\nint main(");
    expect_edit(rig, "main.c", "window = open_window(width)", "window = set_up()", "reloaded");
    expect_diagnostic(rig, .code = "setup-not-rerun", .file = "main.c", .at = "= set_up()");
    expect_frame(rig, "3: 1 640 0, 3 16 5");
    rig_quit(rig);
}

GAME_TEST(a_block_that_would_be_too_small_refuses_the_edit, GCC | CLANG) {
    start_c_loop(rig, "#define COUNT 4\n"
                      "int main(void) {\n"
                      "    int *cells = calloc(COUNT, sizeof *cells);\n"
                      "    while (is_open())\n"
                      "        if (is_due())\n"
                      "            printf(\"%d\", ++cells[COUNT - 1]);\n"
                      "}\n");
    expect_frame(rig, "1");
    expect_edit(rig, "main.c", "COUNT 4", "COUNT 4000", "refused");
    expect_diagnostic(rig, .code = "setup-needed", .file = "main.c", .at = "calloc");
    expect_frame(rig, "2");
    rig_quit(rig);
}

GAME_TEST(new_set_up_does_not_use_what_the_old_has_freed, GCC | CLANG) {
    start_c_loop(rig, "int main(void) {\n"
                      "    char *file = strdup(\"text\");\n"
                      "    int size = strlen(file);\n"
                      "    free(file);\n"
                      "    while (is_open())\n"
                      "        if (is_due())\n"
                      "            printf(\"%d\", size);\n"
                      "}\n");
    expect_frame(rig, "4");
    edit_main(rig, "    free", "    char first = file[0];\n    free");
    expect_edit(rig, "main.c", "%d\", size", "%c\", first", "refused");
    expect_diagnostic(rig, .code = "setup-needed", .file = "main.c", .at = "file[0]", .message = "`file`");
    expect_frame(rig, "4");
    rig_quit(rig);
}

GAME_TEST(new_set_up_that_crashes_waits_for_the_fix, GCC | CLANG) {
    start(rig);
    edit_main(rig, "    while", "    int *nothing = NULL;\n    int bonus = *nothing;\n    while");
    expect_edit(rig, "main.c", "ball.x, lives)", "ball.x, lives + bonus)", "reloaded");
    expect_crash(rig, .file = "main.c", .at = "= *nothing");
    expect_main_edit(rig, "= *nothing", "= 10", "2: 1 640 0, 3 14 15");
    rig_quit(rig);
}

GAME_TEST(new_set_up_that_returns_waits_for_the_fix, GCC | CLANG) {
    start(rig);
    expect_edit(rig, "main.c", "    while",
                "    FILE *file = fopen(\"absent\", \"r\");\n    if (!file)\n        return 1;\n    while", "reloaded");
    expect_crash(rig, .file = "main.c", .at = "int main", .message = "A return from the new set-up code");
    expect_main_edit(rig, "return 1;", "load();", "2: 1 640 1, 3 14 5");
    rig_quit(rig);
}

GAME_TEST(undo_and_redo_go_through_the_loop_and_its_constants, GCC | CLANG | RUN | DAP) {
    start(rig);
    expect_main_edit(rig, "++count", "count += 10", "11: 1 640 0, 3 14 5");
    edit_main(rig, "    while", "    int bonus = 100;\n    while");
    edit_main(rig, "gravity = 3", "gravity = 4");
    expect_main_edit(rig, "ball.x, lives)", "ball.x, bonus++)", "21: 1 640 0, 4 16 100");
    expect_undo_or_redo(rig, "undo");
    expect_frame(rig, "31: 1 640 0, 3 18 5");
    expect_undo_or_redo(rig, "undo");
    expect_frame(rig, "32: 1 640 0, 3 20 5");
    expect_undo_or_redo(rig, "redo");
    expect_frame(rig, "42: 1 640 0, 3 22 5");
    expect_undo_or_redo(rig, "redo");
    expect_frame(rig, "52: 1 640 0, 4 24 101");
    rig_quit(rig);
}

GAME_TEST(a_loop_that_fills_a_table_runs_again_unless_it_makes_calls, GCC | CLANG) {
    start_c_loop(rig,
                 "#define COUNT 2\n"
                 "typedef struct { int red; } Color;\n"
                 "int main(void) {\n"
                 "    Color colors[] = {(Color){1}, (Color){2}};\n"
                 "    int widths[4] = {0}, heights[4] = {0};\n"
                 "    for (int i = 0; i < 4; i++)\n"
                 "        widths[i] = 10 * i;\n"
                 "    for (int i = 0; i < COUNT; i++)\n"
                 "        heights[i] = atoi(\"5\");\n"
                 "    while (is_open())\n"
                 "        if (is_due())\n"
                 "            printf(\"%d %d %d %d\", colors[0].red++, colors[1].red, widths[3], heights[COUNT - 1]);\n"
                 "}\n");
    expect_frame(rig, "1 2 30 5");
    expect_main_edit(rig, "(Color){2}", "(Color){7}", "2 7 30 5");
    expect_main_edit(rig, "10 * i", "20 * i", "3 7 60 5");
    expect_edit(rig, "main.c", "COUNT 2", "COUNT 3", "reloaded");
    expect_diagnostic(rig, .code = "setup-not-rerun", .file = "main.c", .at = "i < COUNT");
    expect_frame(rig, "4 7 60 0");
    rig_quit(rig);
}

GAME_TEST(an_edit_that_waits_for_the_next_call_says_so, GCC) {
    start_c_loop(rig, "static void play(void) {\n"
                      "    int level = atoi(\"1\");\n"
                      "    while (is_open())\n"
                      "        if (is_due())\n"
                      "            printf(\"%d\", level);\n"
                      "}\n"
                      "int main(void) { play(); }\n");
    edit_main(rig, "\"1\"", "\"2\"");
    expect_contains(rig, pick_text(expect_save(rig, "reloaded"), "message"),
                    "Nothing changes until play() is called again");
    expect_diagnostic(rig, .code = "setup-not-rerun", .file = "main.c", .at = "atoi");
    expect_frame(rig, "1");
    rig_quit(rig);
}
