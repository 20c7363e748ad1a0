/* GRAFT_OPEN_FUNCTION() finds the source of a function, for the editor to open. */
#include "support/rig.h"

static void expect_open(struct rig *rig, const char *file, const char *at, int column, const char *function) {
    expect_frame(rig, "1");
    const cJSON *event = expect_event(rig, "open");
    assert_string_equal(pick_text(event, "file"), rig_path(rig, file));
    assert_int_equal(pick_number(event, "line"), rig_line(rig, file, at));
    assert_int_equal(pick_number(event, "column"), column);
    expect_contains(rig, pick_text(event, "function"), function);
}

GAME_TEST(a_function_is_found_in_the_newest_saved_text, GCC | CLANG | RUN) {
    rig_start_c(rig, "#include <graft.h>\n"
                     "static int hunt(float speed);\n"
                     "static int (*behaviour)(float) = hunt;\n"
                     "/* \xc3\xa9 */ static int hunt(float speed) { return speed > 1; }\n"
                     "void frame(void) { printf(\"%d\", GRAFT_OPEN_FUNCTION(behaviour)); }\n");
    expect_open(rig, "game.c", "speed > 1", 20, "hunt");
    expect_terminal(rig, "hunt is at game.c:5:20");

    rig_edit(rig, "game.c", "static int (*", "static int evade(float fear) { return fear > 2; }\nstatic int (*");
    expect_edit(rig, "game.c", "= hunt", "= evade", "reloaded");
    expect_open(rig, "game.c", "fear > 2", 12, "evade");

    expect_edit(rig, "game.c", "<stdio.h>\n", "<stdio.h>\n\n\noops\n", "failed");
    expect_open(rig, "game.c", "fear > 2", 12, "evade");
}

GAME_TEST(a_library_function_is_found_through_the_plt, GCC | RUN) {
    rig->flags = "-fno-pie -no-pie";
    rig_write(rig, "mind.c", "\nint hunt(void) { return 1; }\n");
    rig_write(rig, "game.c",
              "#include <graft.h>\n#include <stdio.h>\nint hunt(void);\n"
              "void frame(void) { printf(\"%d\", GRAFT_OPEN_FUNCTION(hunt)); }\n");
    rig_library(rig, "libmind.so", "mind.c", "-fPIC");
    rig_start(rig);
    expect_open(rig, "mind.c", "int hunt", 5, "hunt");
}

GAME_TEST(a_cpp_function_is_found_at_its_definition, GCC | CLANG | DAP) {
    rig->flags = "-Wall -Wextra -Wcast-function-type -Werror";
    rig_write(rig, "cell.h", "struct Cell {\n    static int hunt(float speed);\n};\n");
    rig_start_with(rig, "game.cpp",
                   "#include \"cell.h\"\n#include <cstdio>\n#include <graft.h>\n"
                   "int Cell::hunt(float speed) { return speed > 1; }\n"
                   "extern \"C\" void frame() { std::printf(\"%d\", GRAFT_OPEN_FUNCTION(Cell::hunt)); }\n");
    expect_open(rig, "game.cpp", "Cell::hunt(", 11, "hunt");
}

GAME_TEST(what_has_no_source_is_told_of, GCC | RUN) {
    rig_start_c(rig, "#include <graft.h>\n"
                     "void frame(void) { printf(\"%d %d\", GRAFT_OPEN_FUNCTION(0), GRAFT_OPEN_FUNCTION(8)); }\n");
    expect_frame(rig, "0 1");
    expect_event(rig, "notice");
    expect_diagnostic(rig, .code = "no-source");
}
