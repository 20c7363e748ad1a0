/* What work ahead of a save is worth: a draft that is ready, and a preamble from an earlier run against none. */
#include "benchmark/draft.h"

#include <stdlib.h>

void drafts_measure(struct rig *rig, const char *what, double target) {
    struct figure figure = {saves_row_name(rig, what), .baseline_name = "compile", .target = target};
    struct saves saves = {0};
    saves_warm_up(rig);
    for (int run = 0; run < RUNS; run++) {
        samples_add(&figure.baseline, saves_time_compile(rig));
        rig_draft(rig, saves_edit(rig));
        saves_add_edited(rig, &saves);
        assert_string_equal(pick_text(rig->event, "draft"), "linked");
    }
    saves_report(&saves, figure);
}

GAME_TEST(draft_ready, GCC | CLANG | DAP) {
    saves_write_c_game(rig);
    drafts_measure(rig, "Save to new code, draft ready", 0.05);
}

/* A new game and a new Graft, which is left to fill its cache after the save. The unit is then put back as built. */
static void add_first_save(struct rig *rig, struct saves *saves) {
    rig_start(rig);
    rig_game_pid(rig);
    saves_add(rig, saves);
    rig_await_prepared(rig);
    rig_quit(rig);
    rig_shell(rig, 0, "cp -p .as-built %s", saves_unit(rig));
}

void first_saves_measure(struct rig *rig, const char *name, double cold_target, double warm_target) {
    struct figure figure = {.baseline_name = "compile"};
    struct saves cold = {0}, warm = {0};
    rig_build(rig);
    rig_shell(rig, 0, "cp -p %s .as-built", saves_unit(rig));
    setenv("XDG_CACHE_HOME", rig_path(rig, ".cache"), 1);
    for (int run = 0; run < RUNS; run++) {
        samples_add(&figure.baseline, saves_time_compile(rig));
        add_first_save(rig, &cold);
        add_first_save(rig, &warm);
        rig_shell(rig, 0, "rm -r .cache");
    }
    figure.name = name;
    figure.target = cold_target;
    saves_report(&cold, figure);
    figure.name = rig_format(rig, "%s, warm cache", figure.name);
    figure.target = warm_target;
    saves_report(&warm, figure);
}

static void measure_first_saves(struct rig *rig, const char *suffix) {
    const char *name = rig_format(rig, "%s%s", saves_row_name(rig, "The first save after the start"), suffix);
    first_saves_measure(rig, name, 1.2, 0.35);
}

GAME_TEST(first_save, GCC | CLANG) {
    saves_write_c_game(rig);
    measure_first_saves(rig, "");
}

/* With the main loop in it, the unit is on the stack at the safe point, and takes a second compile. */
GAME_TEST(first_save_of_the_main_loop, GCC) {
    saves_write_c_game(rig);
    rig_write(rig, "game.c",
              rig_format(rig, "%s#define main loop\n%s", rig_read(rig, "game.c"), rig_read(rig, "main.c")));
    rig_write(rig, "main.c", "int loop(void);\nint main(void) { loop(); }\n");
    measure_first_saves(rig, ", the main loop's file");
}
