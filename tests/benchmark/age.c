/* What the number of reloads costs. One game gets a thousand saves under lldb, with a breakpoint in the edited file.
 * Then its saves take turns with those of a new game: with that breakpoint and without, with drafts and without. */
#include "benchmark/reload.h"
#include "benchmark/usage.h"

enum {
    BATCH = 47 /* RUNS of these, and the warm-up, make 990 reloads: the next RUNS lie around the 1,000th */
};

/* The game never calls this code. */
static void set_breakpoint(struct rig *rig) {
    rig_break(rig, "game.c", "sprite->box.y +=", NULL);
}

static void measure_growth(struct rig *rig) {
    struct figure mapped = {"The game's growth per reload, mapped", "KB", .limit = 64};
    struct figure resident = {"The game's growth per reload, resident", "KB", .limit = 64};
    struct figure descriptors = {"The game's new descriptors", "", .must_be_zero = true};
    struct figure bridge = {"The bridge's growth per reload, resident", .unit = "KB"};
    pid_t game = rig_game_pid(rig);
    double first_descriptors = usage_descriptors(rig, game);
    for (int run = 0; run < RUNS; run++) {
        double size = usage_kb(rig, game, "VmSize"), used = usage_kb(rig, game, "VmRSS");
        double bridge_used = usage_kb(rig, rig->graft_pid, "VmRSS");
        for (int i = 0; i < BATCH; i++) {
            saves_edit(rig);
            saves_time(rig);
            rig_forget(rig);
        }
        samples_add(&mapped.measured, (usage_kb(rig, game, "VmSize") - size) / BATCH);
        samples_add(&resident.measured, (usage_kb(rig, game, "VmRSS") - used) / BATCH);
        samples_add(&bridge.measured, (usage_kb(rig, rig->graft_pid, "VmRSS") - bridge_used) / BATCH);
        samples_add(&descriptors.measured, usage_descriptors(rig, game) - first_descriptors);
    }
    figure_report(&mapped);
    figure_report(&resident);
    figure_report(&descriptors);
    figure_report(&bridge);
}

static void add_save(struct rig *rig, struct saves *saves, bool drafted) {
    const char *file = saves_edit(rig);
    if (drafted)
        rig_draft(rig, file);
    saves_add_edited(rig, saves);
}

/* Returns the new game's rig. */
static struct rig *compare_with_new_game(struct rig *old, bool with_breakpoint, bool drafted) {
    const char *setting =
        rig_format(old, "%slldb attached%s", drafted ? "draft ready, " : "", with_breakpoint ? ", a breakpoint" : "");
    struct rig *young = rig_beside(old, DAP);
    struct saves late = {0}, early = {0};
    saves_write_c_game(young);
    if (with_breakpoint)
        set_breakpoint(young);
    saves_warm_up(young);
    for (int run = 0; run < RUNS; run++) {
        add_save(young, &early, drafted);
        add_save(old, &late, drafted);
    }
    saves_report(&late, (struct figure){rig_format(old, "Reload 1,000, %s", setting), .baseline_name = "reload 10",
                                        .target = 2, .baseline = early.ms});
    stages_report(rig_format(old, "Reload 10, %s", setting), early.events);
    rig_forget(old);
    rig_quit(young);
    return young;
}

GAME_TEST(many_reloads, GCC | DAP) {
    saves_write_c_game(rig);
    set_breakpoint(rig);
    saves_warm_up(rig);
    measure_growth(rig);
    struct rig *young[4];
    young[0] = compare_with_new_game(rig, true, false);
    young[1] = compare_with_new_game(rig, true, true);
    rig_clear_breakpoints(rig, "game.c");
    young[2] = compare_with_new_game(rig, false, false);
    young[3] = compare_with_new_game(rig, false, true);
    usage_report_idle(rig, "Idle CPU, after 1,000 reloads");
    rig_quit(rig);
    for (int i = 0; i < 4; i++)
        rig_dismiss(young[i]);
}
