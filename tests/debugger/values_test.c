/* Watches, hovers and the variables view show the live variables, in their newest layout. */
#include "client.h"

static void expect_result(struct rig *rig, int depth, const char *context, const char *expression, const char *value) {
    const char *result = pick_text(evaluate(rig, depth, context, expression), "result");
    if (string_equal(context, "repl"))
        expect_contains(rig, result, value);
    else
        assert_string_equal(result, value);
}

GAME_TEST(statics_are_the_live_ones, GCC | CLANG | EACH_LLDB) {
    rig_write(rig, "game.c",
              "#include <stdio.h>\n"
              "int score;\n"
              "static int frames;\n"
              "void show(int);\n"
              "void frame(void) {\n"
              "    static int calls;\n"
              "    score += 10, frames++, calls += 2;\n"
              "    show(score);\n"
              "}\n");
    rig_start_with(rig, "show.c", "#include <stdio.h>\nvoid show(int value) {\n    printf(\"%d\", value);\n}\n");
    expect_frame(rig, "10");
    rig_edit(rig, "game.c", "int score;", "int score, bonus = 5;");
    expect_applied(rig, "game.c", "frames++", "frames++, bonus++", "20");
    expect_edit(rig, "game.c", "+= 10", "+= 100", "reloaded");
    rig_break(rig, "show.c", "printf", NULL);
    run_to_stop(rig, "show.c", "printf");
    expect_result(rig, 0, "watch", "score + bonus + frames", "130");
    expect_result(rig, 1, "hover", "frames", "3");
    expect_result(rig, 1, "hover", "calls", "6");
    assert_string_equal(pick_text(scope_variable(rig, 1, "Globals", "bonus"), "value"), "7");
    assert_string_equal(pick_text(scope_variable(rig, 1, "Globals", "score"), "value"), "120");

    const cJSON *scopes =
        pick(rig_request(rig, "scopes", "'frameId': %.0f", pick_number(rig_stack(rig), "1.id")), "scopes");
    const cJSON *locals =
        rig_request(rig, "variables", "'variablesReference': %.0f", pick_number(scopes, "0.variablesReference"));
    assert_int_equal(cJSON_GetArraySize(pick(locals, "variables")), 0);
    const cJSON *set = rig_request(rig, "setVariable", "'variablesReference': %.0f, 'name': 'score', 'value': '1000'",
                                   pick_number(scopes, "1.variablesReference"));
    assert_string_equal(pick_text(set, "value"), "1000");
    rig_clear_breakpoints(rig, "show.c");
    finish_frame(rig, "120");
    expect_frame(rig, "1100");
}

GAME_TEST(an_old_frame_sees_statics_that_were_added_or_have_moved, GCC | CLANG | EACH_LLDB) {
    rig_start_main(
        rig, "static struct { int x; union { int y; float z; }; enum { IDLE, BUSY } mood; } state = {.mood = BUSY};\n"
             "static int update(void) { return ++state.y; }\n"
             "int main(void) {\n"
             "    while (next_frame())\n"
             "        printf(\"%d\", update());\n"
             "}\n");
    expect_frame(rig, "1");
    rig_edit(rig, "main.c", "int x;", "long w, x;");
    expect_applied(rig, "main.c", "static int update(void) { return",
                   "static int lives = 3;\nstatic int update(void) { return --lives +", "4");
    rig_break(rig, "main.c", "printf", NULL);
    run_to_stop(rig, "main.c", "printf");
    expect_result(rig, 0, "hover", "lives", "2");
    expect_result(rig, 0, "hover", "state.y", "2");
    assert_string_equal(pick_text(scope_variable(rig, 0, "Globals", "lives"), "value"), "2");
    const cJSON *state = scope_variable(rig, 0, "Globals", "state");
    assert_string_equal(pick_text(child_variable(rig, state, "mood"), "value"), "BUSY");
}

GAME_TEST(the_console_calls_the_newest_body, GCC | CLANG | EACH_LLDB) {
    rig_start_main(rig, "int level(void) { return 1; }\n"
                        "void play(void) {\n"
                        "    graft_poll();\n"
                        "    while (next_frame())\n"
                        "        printf(\"%d\", level());\n"
                        "}\n"
                        "int main(void) {\n"
                        "    next_frame();\n"
                        "    play();\n"
                        "}\n");
    expect_applied(rig, "main.c", "return 1", "return 22", "");
    expect_edit(rig, "main.c", "return 22", "return 333", "reloaded");
    rig_break(rig, "main.c", "printf", NULL);
    run_to_stop(rig, "main.c", "printf");
    expect_result(rig, 0, "repl", "level()", "333");
    expect_result(rig, 1, "repl", "level()", "333");
    finish_frame(rig, "333");
}

static void start_with_enemies(struct rig *rig) {
    rig_write(rig, "enemy.h",
              "typedef struct enemy {\n"
              "    char kind;\n"
              "    int health;\n"
              "    unsigned angry : 1, rank : 3;\n"
              "    struct enemy *friend;\n"
              "} Enemy;\n"
              "struct world { Enemy *first; };\n"
              "extern Enemy enemies[2];\n"
              "void frame(struct world *world);\n");
    rig_write(rig, "game.c",
              "#include \"enemy.h\"\n"
              "Enemy enemies[2] = {{.health = 30}, {.health = 40, .rank = 5}};\n"
              "void show(int);\n"
              "int health_of(const Enemy *enemy) { return enemy->health; }\n"
              "void frame(struct world *world) {\n"
              "    show(++enemies[1].health + world->first->health);\n"
              "}\n");
    rig_write(rig, "show.c", "#include <stdio.h>\nvoid show(int value) {\n    printf(\"%d\", value);\n}\n");
    rig_start_with(rig, "main.c",
                   "#include <graft.h>\n"
                   "#include <stdlib.h>\n"
                   "#include \"enemy.h\"\n"
                   "#include \"frames.h\"\n"
                   "static struct world *make(void) {\n"
                   "    struct world *made = malloc(sizeof *made);\n"
                   "    made->first = malloc(sizeof(Enemy));\n"
                   "    *made->first = (Enemy){.health = 100, .friend = &enemies[1]};\n"
                   "    return made;\n"
                   "}\n"
                   "int main(void) {\n"
                   "    struct world *world = make();\n"
                   "    while (next_frame())\n"
                   "        frame(world);\n"
                   "}\n");
    expect_frame(rig, "141");
    expect_edit(rig, "enemy.h", "    int health;", "    double armor;\n    int health;", "reloaded");
    rig_break(rig, "show.c", "printf", NULL);
    run_to_stop(rig, "show.c", "printf");
}

GAME_TEST(watches_show_the_new_layout_from_every_frame, GCC | CLANG | EACH_LLDB) {
    start_with_enemies(rig);
    for (int depth = 0; depth < 3; depth++) {
        expect_result(rig, depth, "watch", "enemies[1].health", "42");
        expect_result(rig, depth, "hover", "enemies[1].rank", "5");
        expect_result(rig, depth, "repl", "health_of(&enemies[1])", "42");
        expect_result(rig, depth, "watch", "sizeof(Enemy)", "32");
    }
    expect_result(rig, 0, "repl", "value - enemies[1].health", "100");
    expect_result(rig, 2, "watch", "world->first->health", "100");
    expect_result(rig, 0, "repl", "enemies[1].health = 70", "70");
    finish_frame(rig, "142");
    rig_clear_breakpoints(rig, "show.c");
    expect_frame(rig, "171");
}

GAME_TEST(the_variables_view_shows_the_new_layout_in_an_old_frame, GCC | CLANG | EACH_LLDB) {
    start_with_enemies(rig);
    const cJSON *first = child_variable(rig, scope_variable(rig, 2, "Locals", "world"), "first");
    assert_string_equal(pick_text(child_variable(rig, first, "health"), "value"), "100");
    assert_string_equal(pick_text(child_variable(rig, first, "armor"), "value"), "0");
    const cJSON *other = child_variable(rig, first, "friend_");
    assert_string_equal(pick_text(child_variable(rig, other, "health"), "value"), "42");
}

GAME_TEST(a_line_that_was_edited_is_shown_in_its_old_text, EACH_LLDB) {
    const char *text = "#include <stdio.h>\n"
                       "void frame(void) {\n"
                       "    int speed = 1;\n"
                       "    printf(\"%d\", speed);\n"
                       "}\n";
    rig_write(rig, "game.c", text);
    rig_break(rig, "game.c", "int speed", NULL);
    rig_start(rig);
    run_to_stop(rig, "game.c", "int speed");
    expect_edit(rig, "game.c", "    int speed = 1;", "\n\n    int speed = 2;", "queued");
    const cJSON *top = pick(rig_stack(rig), "0");
    assert_string_equal(pick_text(top, "name"), "frame [old code]");
    assert_int_equal(pick_number(top, "line"), 3);
    const cJSON *source =
        rig_request(rig, "source", "'sourceReference': %.0f", pick_number(top, "source.sourceReference"));
    assert_string_equal(pick_text(source, "content"), text);
    resume_to(rig, "next", "game.c", "printf");
    finish_frame(rig, "1");
    expect_event(rig, "reloaded");
}
