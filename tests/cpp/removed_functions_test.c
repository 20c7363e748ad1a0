/* Stored pointers to inline functions, methods and overloads that the new code doesn't have. */
#include "support/rig.h"

static void expect_rename_holds_layout(struct rig *rig, const char *text) {
    rig_start_cpp(rig, text);
    expect_frame(rig, "5");
    rig_edit(rig, "game.cpp", "int idle(", "int rest(");
    expect_edit(rig, "game.cpp", "idle;", "rest;", "reloaded");
    expect_edit(rig, "game.cpp", "int hp = 5;", "int xp = 1, hp = 5;", "refused");
    expect_diagnostic(rig, .code = "layout-pointed-at", .message = "idle()");
    expect_frame(rig, "5");
}

GAME_TEST(a_renamed_inline_function_blocks_a_layout_change, GCC | CLANG) {
    expect_rename_holds_layout(rig, "#include <functional>\nstruct Mob { int hp = 5; } mob;\n"
                                    "inline int idle(Mob &mob) { return mob.hp; }\n"
                                    "std::function<int(Mob &)> think;\n"
                                    "void frame() { if (!think) think = idle; printf(\"%d\", think(mob)); }\n");
}

GAME_TEST(a_renamed_method_blocks_a_layout_change, GCC | CLANG) {
    expect_rename_holds_layout(rig,
                               "struct Mob { int hp = 5; int idle() { return hp; } } mob;\n"
                               "int (Mob::*think)();\n"
                               "void frame() { if (!think) think = &Mob::idle; printf(\"%d\", (mob.*think)()); }\n");
}

static void add_parameter(struct rig *rig) {
    rig_edit(rig, "game.cpp", "hit(int damage)", "hit(int kind, int damage)");
    rig_edit(rig, "game.cpp", ")(int)", ")(int, int)");
    rig_edit(rig, "game.cpp", "(5)", "(0, 5)");
}

GAME_TEST(a_stored_callback_can_not_gain_a_parameter, GCC | CLANG) {
    rig_start_cpp(rig, "int hit(int damage) { return damage; }\n"
                       "struct Mob { int (*on_hit)(int); } mob;\n"
                       "void frame() { if (!mob.on_hit) mob.on_hit = hit; printf(\"%d\", mob.on_hit(5)); }\n");
    expect_frame(rig, "5");
    add_parameter(rig);
    expect_save(rig, "refused");
    expect_diagnostic(rig, .code = "layout-pointed-at", .message = "`hit` change");
    expect_frame(rig, "5");
}

GAME_TEST(a_callback_in_an_initialized_table_can_gain_a_parameter, GCC | CLANG) {
    rig_start_cpp(rig, "int hit(int damage) { return damage; }\n"
                       "struct Kind { int (*on_hit)(int); } orc = {hit}, *kind = &orc;\n"
                       "void frame() { printf(\"%d\", kind->on_hit(5)); }\n");
    add_parameter(rig);
    expect_save(rig, "reloaded");
    expect_frame(rig, "5");
}
