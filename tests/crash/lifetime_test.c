/* How long a skip and its diagnostic last, and the game's callbacks. */
#include "support/rig.h"

#include <string.h>

static void expect_standing(struct rig *rig, bool standing) {
    const char *status = rig_graft(rig, 0, "status");
    if ((strstr(status, "null pointer") != NULL) != standing)
        rig_fail(rig, "the crash should %s in the status:\n%s", standing ? "be" : "not be", status);
}

static void start_game(struct rig *rig, const char *condition) {
    rig_write(rig, "game.c",
              rig_format(rig,
                         "#include <stdio.h>\n"
                         "int *find(void);\n"
                         "static void fire(void) { printf(\"firing \"); ++*find(); }\n"
                         "void frame(void) { static int frames; if (%s) fire(); printf(\"%%d\", ++frames); }\n",
                         condition));
    rig_start_with(rig, "find.c", "int health;\nint *find(void) { return 0; }\n");
    expect_frame(rig, "firing 1");
    expect_event(rig, "crashed");
    expect_frame(rig, "2");
    expect_standing(rig, true);
}

GAME_TEST(a_rare_crash_stands_until_a_unit_on_its_stack_is_edited, GCC) {
    start_game(rig, "!frames");
    expect_edit(rig, "find.c", "int health;", "int health, armor;", "reloaded");
    expect_standing(rig, true);
    expect_edit(rig, "game.c", "++*find();", "", "reloaded");
    expect_standing(rig, false);
    rig_quit(rig);
}

GAME_TEST(a_fix_elsewhere_clears_the_crash_of_a_frequent_call, GCC) {
    start_game(rig, "1");
    expect_applied(rig, "find.c", "return 0", "return &health", "firing 3");
    expect_standing(rig, false);
    rig_quit(rig);
}

GAME_TEST(a_failed_edit_keeps_the_call_skipped_and_retry_brings_it_back, GCC) {
    start_game(rig, "1");
    expect_edit(rig, "game.c", "++*find();", "oops;", "failed");
    expect_frame(rig, "3");
    rig_graft(rig, 0, "retry");
    expect_frame(rig, "firing 4");
    expect_event(rig, "crashed");
    expect_frame(rig, "5");
    rig_quit(rig);
}

GAME_TEST(the_callback_after_a_crash_runs_once_at_the_safe_point, GCC) {
    rig_start_c(rig,
                "#include <graft.h>\n"
                "static int level = 1, restores, *target;\n"
                "static void restore(void *unused) { level = 1, restores++, ++*target; }\n"
                "static void play(void) { level = 99, ++*target; }\n"
                "void frame(void) { graft_after_crash(restore, NULL), play(), printf(\"%d %d\", level, restores); }\n");
    expect_frame(rig, "99 0");
    expect_event(rig, "crashed");
    expect_crash(rig, .file = "game.c", .at = "void restore");
    expect_frame(rig, "1 1");
    expect_frame(rig, "1 1");
    rig_quit(rig);
}

GAME_TEST(a_crash_in_a_reload_callback_loses_nothing, GCC | CLANG) {
    rig_start_c(rig, "#include <graft.h>\n"
                     "static int frames, calls, *target;\n"
                     "static void broken(void *unused) { calls += 1, ++*target; }\n"
                     "static void sound(void *unused) { calls += 10; }\n"
                     "void frame(void) {\n"
                     "    graft_before_reload(broken, NULL), graft_before_reload(sound, NULL);\n"
                     "    graft_after_reload(broken, NULL), graft_after_reload(sound, NULL);\n"
                     "    printf(\"old %d %d\", ++frames, calls);\n"
                     "}\n");
    expect_frame(rig, "old 1 0");
    expect_edit(rig, "game.c", "old", "new", "crashed");
    expect_diagnostic(rig, .file = "game.c", .at = "void broken", .message = "other callbacks go on");
    expect_event(rig, "reloaded|crashed");
    expect_event(rig, "reloaded|crashed");
    expect_frame(rig, "new 2 22");
    expect_standing(rig, true);
    rig_quit(rig);
}
