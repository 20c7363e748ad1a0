/* The locals of a running C function. */
#include "game.h"

GAME_TEST(locals_keep_their_addresses, GCC | CLANG | RUN | DAP) {
    start_c_loop(rig, "static int *watched;\n"
                      "int main(void) {\n"
                      "    int score = 5, *own = &score;\n"
                      "    const char *const *names = (const char *[]){\"x\", \"y\"};\n"
                      "    watched = &score;\n"
                      "    while (is_open())\n"
                      "        if (is_due())\n"
                      "            score++, printf(\"a %d %d %d %s\", *watched, *own, own == &score, names[1]);\n"
                      "}\n");
    expect_frame(rig, "a 6 6 1 y");
    expect_main_edit(rig, "\"a ", "\"b ", "b 7 7 1 y");
    expect_main_edit(rig, "\"b ", "\"c ", "c 8 8 1 y");
    rig_quit(rig);
}

GAME_TEST(a_name_that_hides_another_stays_apart, GCC | CLANG) {
    start_c_loop(rig, "int count = 100;\n"
                      "int main(void) {\n"
                      "    int before = count, count = 10;\n"
                      "    {\n"
                      "        int count = 1;\n"
                      "        while (is_open() && count < 4)\n"
                      "            if (is_due())\n"
                      "                printf(\"a %d %d\", before, count++);\n"
                      "    }\n"
                      "    return count;\n"
                      "}\n");
    expect_frame(rig, "a 100 1");
    expect_main_edit(rig, "\"a ", "\"b ", "b 100 2");
    expect_main_edit(rig, "return count", "return count + 1", "b 100 3");
    expect_game_end(rig, 11);
}

GAME_TEST(macros_reach_the_live_locals, GCC | CLANG) {
    start_c_loop(rig, "#include <assert.h>\n"
                      "#define GAIN(n) (score += (n))\n"
                      "#define SHOW(x) printf(#x \" %d\", x)\n"
                      "#define COUNT(a) (int)(sizeof(a) / sizeof *(a))\n"
                      "int main(void) {\n"
                      "    struct { int score; } other = {.score = 7};\n"
                      "    int score = 0, steps[3] = {1, 2, 3};\n"
                      "    while (is_open()) {\n"
                      "        if (!is_due())\n            continue;\n"
                      "        GAIN(COUNT(steps));\n"
                      "        assert(score > 0 && other.score == 7);\n"
                      "        SHOW(score);\n"
                      "    }\n"
                      "}\n");
    expect_frame(rig, "score 3");
    expect_main_edit(rig, "GAIN(COUNT(steps))", "GAIN(COUNT(steps) + steps[2])", "score 9");
    rig_quit(rig);
}

GAME_TEST(a_renamed_local_and_one_that_comes_back_keep_their_values, GCC | CLANG) {
    start_c_loop(rig, "int main(void) {\n"
                      "    int points = 0;\n"
                      "    long spare = 50;\n"
                      "    while (is_open())\n"
                      "        if (is_due())\n"
                      "            printf(\"%d %ld\", ++points, ++spare);\n"
                      "}\n");
    expect_frame(rig, "1 51");
    expect_applied(rig, "main.c", "points", "score", "2 52");
    edit_main(rig, "    long spare = 50;\n", "");
    expect_main_edit(rig, "++spare", "0L", "3 0");
    edit_main(rig, "    while", "    long spare = 50;\n    while");
    expect_main_edit(rig, "0L", "++spare", "4 53");
    rig_quit(rig);
}

GAME_TEST(a_local_changes_its_type_and_an_array_grows, GCC | CLANG | RUN | DAP) {
    start_c_loop(
        rig, "#define COUNT 2\n"
             "int main(void) {\n"
             "    int speed = 0;\n"
             "    int hits[COUNT] = {0};\n"
             "    int *first = hits;\n"
             "    while (is_open())\n"
             "        if (is_due())\n"
             "            speed += 1, hits[0]++, printf(\"%g %d %d\", (double)speed, *first, hits[COUNT - 1] += 5);\n"
             "}\n");
    expect_frame(rig, "1 1 5");
    edit_main(rig, "int speed", "float speed");
    expect_main_edit(rig, "speed += 1", "speed += 0.5", "1.5 2 10");
    expect_main_edit(rig, "COUNT 2", "COUNT 400", "2 3 5");
    rig_quit(rig);
}

GAME_TEST(structs_by_value_migrate_again_and_again, GCC | CLANG | RUN | DAP) {
    start_c_loop(rig, "typedef struct { int x; } Ball;\n"
                      "static void move(Ball *ball) { ball->x += 1; }\n"
                      "int main(void) {\n"
                      "    Ball balls[2] = {{.x = 10}, {.x = 20}}, *last = &balls[1];\n"
                      "    while (is_open()) {\n"
                      "        if (!is_due())\n            continue;\n"
                      "        move(last);\n"
                      "        printf(\"%d %d\", balls[0].x, balls[1].x);\n"
                      "    }\n"
                      "}\n");
    expect_frame(rig, "10 21");
    expect_main_edit(rig, "{ int x; }", "{ double spin; int x; }", "10 22");
    edit_main(rig, "move(Ball *ball) { ball->x += 1;", "move(Ball *ball, int by) { ball->x += by;");
    expect_main_edit(rig, "move(last)", "move(last, 100)", "10 122");
    expect_main_edit(rig, "double spin;", "char name[99];", "10 222");
    rig_quit(rig);
}

GAME_TEST(a_struct_declared_in_main_migrates, GCC | CLANG) {
    start_c_loop(rig, "int main(void) {\n"
                      "    struct ball { int x; };\n"
                      "    struct ball ball = {.x = 1}, *held = &ball;\n"
                      "    enum { UP, DOWN } way = DOWN;\n"
                      "    while (is_open())\n"
                      "        if (is_due())\n"
                      "            ball.x++, printf(\"a %d %d\", held->x, way == DOWN);\n"
                      "}\n");
    expect_frame(rig, "a 2 1");
    expect_main_edit(rig, "\"a ", "\"b ", "b 3 1");
    expect_main_edit(rig, "{ int x; }", "{ long y; int x; }", "b 4 1");
    expect_main_edit(rig, "{ UP,", "{ LEFT, UP,", "b 5 1");
    rig_quit(rig);
}

GAME_TEST(a_cleanup_runs_once, GCC | CLANG) {
    start_c_loop(rig, "static void finish(int *count) { printf(\"finished %d\\n\", *count); }\n"
                      "int main(void) {\n"
                      "    __attribute__((cleanup(finish))) int count = 0;\n"
                      "    while (is_open())\n"
                      "        if (is_due())\n"
                      "            printf(\"a %d\", ++count);\n"
                      "}\n");
    expect_frame(rig, "a 1");
    expect_edit(rig, "main.c", "\"a ", "\"b ", "refused");
    expect_diagnostic(rig, .code = "running-function", .file = "main.c", .at = "cleanup");
    expect_frame(rig, "a 2");
    expect_ending(rig, "finished 2", 0);
}

GAME_TEST(a_frame_that_fills_most_of_the_stack_goes_on, GCC | CLANG) {
    start_c_loop(rig, "int main(void) {\n"
                      "    char world[6 << 20] = {1};\n"
                      "    while (is_open())\n"
                      "        if (is_due())\n"
                      "            printf(\"a %d\", ++world[0]);\n"
                      "}\n");
    expect_frame(rig, "a 2");
    expect_main_edit(rig, "\"a ", "\"b ", "b 3");
    rig_quit(rig);
}
