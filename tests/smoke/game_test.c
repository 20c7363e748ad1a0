/* The smoke test of `scripts/test --quick`: the main kinds of edit, in one real game. It needs no tool but gcc. */
#include "support/rig.h"

GAME_TEST(a_game_takes_new_code_and_a_new_layout_and_survives_a_typo, GCC) {
    rig_start_c(
        rig, "#include <stdlib.h>\n"
             "static struct hero { int score; } *hero;\n"
             "void frame(void) { hero = hero ? hero : calloc(1, sizeof *hero); printf(\"old %d\", ++hero->score); }\n");
    expect_frame(rig, "old 1");
    expect_applied(rig, "game.c", "old", "new", "new 2");

    expect_edit(rig, "game.c", "int score;", "dubble armor; int score;", "failed");
    expect_diagnostic(rig, .code = "compile-error", .file = "game.c", .at = "dubble");
    expect_frame(rig, "new 3");
    expect_applied(rig, "game.c", "dubble", "double", "new 4");
    rig_quit(rig);
}
