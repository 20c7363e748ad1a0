/* A function that an edit has removed or renamed keeps its old code, so no layout may change under it while the game
 * can still call it. */
#include "game.h"

#define MOB "struct mob {\n    int hp;\n    int (*think)(struct mob *);\n};\n"
#define IDLE "static int idle(struct mob *mob) { return mob->hp; }\n"

static void start_thinking(struct rig *rig) {
    start_game(rig,
               MOB IDLE "static struct mob *mob;\n"
                        "static void start(void) { mob = malloc(sizeof *mob), mob->hp = 5, mob->think = idle; }\n"
                        "static void show(void) { /* fix */ printf(\"%d\", mob->think(mob)); }",
               "5");
    rig_edit(rig, "game.c", "int idle(", "int rest(");
    rig_edit(rig, "game.c", "= idle", "= rest");
}

static void expect_growth_refused(struct rig *rig) {
    expect_refusal(rig, "int hp;", "int id, hp;", "layout-pointed-at", "idle(), which has been removed or renamed",
                   "5");
}

GAME_TEST(a_renamed_callback_blocks_a_layout_change_until_it_is_replaced, GCC | CLANG) {
    start_thinking(rig);
    expect_save(rig, "reloaded");
    expect_growth_refused(rig);
    rig_edit(rig, "game.c", "int id, hp;", "int hp;");
    expect_applied(rig, "game.c", "/* fix */", "mob->think = rest;", "5");
    expect_applied(rig, "game.c", "int hp;", "int id, hp;", "5");
}

GAME_TEST(a_callback_renamed_in_the_same_save_blocks_a_layout_change, GCC | CLANG) {
    start_thinking(rig);
    expect_growth_refused(rig);
    rig_edit(rig, "game.c", "int rest(", "int idle(");
    expect_applied(rig, "game.c", "= rest", "= idle", "5");
}

GAME_TEST(a_slot_that_the_edit_replaces_is_not_in_the_way, GCC | CLANG) {
    start_game(rig,
               MOB IDLE "int (*const fixed[])(struct mob *) = {idle}, (*slot)(struct mob *) = idle;\n"
                        "static struct mob mob = {.think = idle};\n"
                        "static void start(void) { mob.hp = 5; }\n"
                        "static void show(void) { printf(\"%d%d%d\", mob.think(&mob), fixed[0](&mob), slot(&mob)); }",
               "555");
    rig_edit(rig, "game.c", "idle(struct mob *mob) { return mob->hp", "rest(struct mob *mob) { return 1 + mob->hp");
    rig_edit(rig, "game.c", "{idle}", "{rest}");
    rig_edit(rig, "game.c", "= idle;", "= rest;");
    rig_edit(rig, "game.c", "= idle}", "= rest}");
    expect_applied(rig, "game.c", "int hp;", "int id, hp;", "666");
}

GAME_TEST(a_removed_function_holds_a_variable_in_its_place, GCC | CLANG) {
    start_game(rig,
               "int scores[2];\nint bump(void) { return ++scores[0]; }\n"
               "static int (*hook)(void);\n"
               "static void start(void) { hook = bump; }\n"
               "static void show(void) { hook(), printf(\"%d\", scores[0]); }",
               "1");
    rig_edit(rig, "game.c", "int bump(void) { return ++scores[0]; }", "");
    expect_applied(rig, "game.c", "hook = bump;", "", "2");
    expect_refusal(rig, "scores[2]", "scores[4]", "layout-pointed-at", "bump()", "3");
}

GAME_TEST(a_removed_function_keeps_its_callee_s_parameters_from_changing, GCC | CLANG) {
    start_game(rig,
               "static int scale(int value) { return value; }\nstatic int idle(void) { return scale(5); }\n"
               "static int (*think)(void);\n"
               "static void start(void) { think = idle; }\n"
               "static void show(void) { printf(\"%d\", think()); }",
               "5");
    rig_edit(rig, "game.c", "int idle(", "int rest(");
    expect_applied(rig, "game.c", "= idle", "= rest", "5");
    rig_edit(rig, "game.c", "scale(5)", "scale(0, 5)");
    expect_refusal(rig, "scale(int value)", "scale(int kind, int value)", "layout-pointed-at", "idle()", "5");
}

GAME_TEST(a_removed_function_counts_after_its_file_has_dropped_the_header, GCC) {
    rig_write(rig, "hero.h", "struct hero { int health; };\n");
    rig_write(rig, "hooks.c",
              "#include \"hero.h\"\n"
              "static int show(void *hero) { return ((struct hero *)hero)->health; }\n"
              "int (*make_hook(void))(void *) { return show; }\n");
    rig_start_c(rig, "#include \"hero.h\"\n"
                     "int (*make_hook(void))(void *);\n"
                     "static struct hero hero = {.health = 7};\n"
                     "static int (*hook)(void *);\n"
                     "void frame(void) { hook = hook ? hook : make_hook(); printf(\"%d\", hook(&hero)); }\n");
    expect_frame(rig, "7");
    rig_set_text(rig, "hooks.c", "int (*make_hook(void))(void *) { return 0; }\n");
    expect_save(rig, "reloaded");
    expect_edit(rig, "hero.h", "int health;", "int armor; int health;", "refused");
    expect_diagnostic(rig, .code = "layout-pointed-at", .message = "show");
    expect_frame(rig, "7");
}
