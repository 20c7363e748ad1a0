/* State whose symbol or debug info is out of the ordinary is kept, or the edit is refused. */
#include "support/rig.h"

GAME_TEST(statics_with_assembler_names_keep_their_values, GCC | CLANG | RUN) {
    rig_write(rig, "game.c",
              "#include <stdio.h>\nstatic int outer __asm__(\"first\");\n"
              "void frame(void) { static int inner __asm__(\"second\"); printf(\"old %d %d\", ++outer, ++inner); }\n");
    rig_start(rig);
    expect_frame(rig, "old 1 1");
    rig_edit(rig, "game.c", "old", "new");
    expect_save(rig, "reloaded");
    expect_frame(rig, "new 2 2");
}

GAME_TEST(a_structured_binding_keeps_its_value_and_its_size, GCC | CLANG | RUN) {
    rig_write(rig, "game.cpp",
              "#include <stdio.h>\nstruct Point { int x, y; };\nstatic auto [x, y] = Point{1, 2};\n"
              "static union { int whole; float real; };\n"
              "extern \"C\" void frame() { printf(\"old %d %d\", ++x, ++whole); }\n");
    rig_start(rig);
    expect_frame(rig, "old 2 1");
    rig_edit(rig, "game.cpp", "old", "new");
    expect_save(rig, "reloaded");
    expect_frame(rig, "new 3 2");
    rig_edit(rig, "game.cpp", "int x, y;", "int x; double y;");
    expect_save(rig, "refused");
    expect_diagnostic(rig, .code = "nameless-state");
    expect_frame(rig, "new 4 3");
}

GAME_TEST(a_compound_literal_is_kept_only_behind_a_variable, GCC | CLANG | RUN) {
    rig_write(rig, "game.c",
              "#include <stdio.h>\nstatic int *count = &(int){0};\nstatic const int *const step = &(int){1};\n"
              "void frame(void) { printf(\"old %d\", *count += *step); }\n");
    rig_start(rig);
    expect_frame(rig, "old 1");
    rig_edit(rig, "game.c", "old", "new");
    expect_save(rig, "reloaded");
    expect_frame(rig, "new 2");
    rig_edit(rig, "game.c", "int *count", "int *const count");
    expect_save(rig, "refused");
    expect_diagnostic(rig, .code = "nameless-state", .message = "`count`");
    expect_frame(rig, "new 3");
}
