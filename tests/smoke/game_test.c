/* The smoke test of `scripts/test --quick`: the main kinds of edit, in one real game. It needs no tool but gcc. */
#include "support/rig.h"

GAME_TEST(a_game_takes_new_code_and_a_new_layout_and_survives_a_typo, GCC) {
    rig_write(
        rig, "game.c",
        "#include <stdio.h>\n#include <stdlib.h>\n"
        "static struct hero { int score; } *hero;\n"
        "void frame(void) { hero = hero ? hero : calloc(1, sizeof *hero); printf(\"old %d\", ++hero->score); }\n");
    rig_start(rig);
    expect_frame(rig, "old 1");
    rig_edit(rig, "game.c", "old", "new");
    expect_save(rig, "reloaded");
    expect_frame(rig, "new 2");

    rig_edit(rig, "game.c", "int score;", "dubble armor; int score;");
    expect_save(rig, "failed");
    expect_diagnostic(rig, .code = "compile-error", .file = "game.c", .at = "dubble");
    expect_frame(rig, "new 3");
    rig_edit(rig, "game.c", "dubble", "double");
    expect_save(rig, "reloaded");
    expect_frame(rig, "new 4");
    rig_quit(rig);
}
