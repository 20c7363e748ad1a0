/* A game that is built for Graft needs no Graft to run, and a release build holds nothing of it. */
#include "support/rig.h"

#include <string.h>

static const char game[] = "#include <graft.h>\n"
                           "#include <stdio.h>\n"
                           "static int calls;\n"
                           "static void count(void *step) { calls += *(int *)step; }\n"
                           "void frame(void) {\n"
                           "    static int step = 2;\n"
                           "    bool added = graft_before_reload(count, &step) && graft_after_reload(count, &step);\n"
                           "    bool ran = graft_guard(count, &step);\n"
                           "    printf(\"%d %d %d %d\", added, ran, graft_poll(), calls);\n"
                           "}\n";

GAME_TEST(the_game_runs_without_graft, GCC | CLANG) {
    rig_write(rig, "game.c", game);
    rig_start_alone(rig);
    expect_frame(rig, "1 1 0 2");
    expect_frame(rig, "1 1 0 4");
    rig_quit(rig);
}

GAME_TEST(a_disabled_build_holds_no_trace, GCC | CLANG) {
    rig->without_graft_flags = rig->without_graft_libs = true;
    rig->flags = "-DGRAFT_DISABLED -Wall -Wextra -Werror -I'" GRAFT_BUILD_FOLDER "/include'";
    rig_write(rig, "game.c", game);
    rig_start_alone(rig);
    expect_frame(rig, "1 1 0 2");
    rig_quit(rig);
    const char *contents = rig_shell(rig, 0, "readelf --wide --syms --dynamic --sections build/game");
    expect_contains(rig, contents, "frame");
    assert_null(strcasestr(contents, "graft"));
}
