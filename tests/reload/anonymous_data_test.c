/* State whose symbol or debug info is out of the ordinary is kept, or the edit is refused. */
#include "support/rig.h"

GAME_TEST(statics_with_assembler_names_keep_their_values, GCC | CLANG | RUN) {
    rig_start_c(
        rig, "static int outer __asm__(\"first\");\n"
             "void frame(void) { static int inner __asm__(\"second\"); printf(\"old %d %d\", ++outer, ++inner); }\n");
    expect_frame(rig, "old 1 1");
    expect_applied(rig, "game.c", "old", "new", "new 2 2");
}

GAME_TEST(a_structured_binding_keeps_its_value_and_its_size, GCC | CLANG | RUN) {
    rig_start_with(rig, "game.cpp",
                   "#include <stdio.h>\nstruct Point { int x, y; };\nstatic auto [x, y] = Point{1, 2};\n"
                   "static union { int whole; float real; };\n"
                   "extern \"C\" void frame() { printf(\"old %d %d\", ++x, ++whole); }\n");
    expect_frame(rig, "old 2 1");
    expect_applied(rig, "game.cpp", "old", "new", "new 3 2");
    expect_edit(rig, "game.cpp", "int x, y;", "int x; double y;", "refused");
    expect_diagnostic(rig, .code = "nameless-state");
    expect_frame(rig, "new 4 3");
}

GAME_TEST(a_compound_literal_is_kept_only_behind_a_variable, GCC | CLANG | RUN) {
    rig_start_c(rig, "static int *count = &(int){0};\nstatic const int *const step = &(int){1};\n"
                     "void frame(void) { printf(\"old %d\", *count += *step); }\n");
    expect_frame(rig, "old 1");
    expect_applied(rig, "game.c", "old", "new", "new 2");
    expect_edit(rig, "game.c", "int *count", "int *const count", "refused");
    expect_diagnostic(rig, .code = "nameless-state", .message = "`count`");
    expect_frame(rig, "new 3");
}
