/* What the size of the project costs: the start, a save and the bridge's memory, with 2,000 units against fewer. Each
 * project is built once. */
#include "benchmark/generator.h"
#include "benchmark/reload.h"
#include "benchmark/usage.h"

#include <stdlib.h>

static struct rig *build_project(struct rig *rig, int units) {
    generator_choose_folder(rig, units);
    saves_write_c_game(rig);
    generator_write(rig, units, "game.c main.c");
    rig_build(rig);
    return rig;
}

static double time_start(struct rig *rig) {
    double start = now_ms();
    rig_start(rig);
    double elapsed = now_ms() - start;
    rig_game_pid(rig);
    rig_quit(rig);
    return elapsed;
}

static void measure_start(struct rig *large, struct rig *medium) {
    struct figure figure = {"Start to `ready`, 2,000 units", "ms", "200 units", .target = 12};
    for (int run = 0; run < RUNS; run++) {
        samples_add(&figure.baseline, time_start(medium));
        samples_add(&figure.measured, time_start(large));
    }
    figure_report(&figure);
    figure = (struct figure){figure.name, "ms", "clean build", .target = 0.03, .measured = figure.measured};
    samples_add(&figure.baseline, generator_clean_build_ms(large));
    figure_report(&figure);
}

static double debug_info_mb(struct rig *rig) {
    const char *sum = "size -A build/game | awk '/^.debug_/ { sum += $2 } END { print sum }'";
    return strtod(rig_shell(rig, 0, "%s", sum), NULL) / 1e6;
}

static double peak_mb(struct rig *rig) {
    return usage_kb(rig, rig->graft_pid, "VmHWM") * 1024 / 1e6;
}

static void report_memory(struct rig *rig, const char *name, const struct samples *peaks) {
    double debug_info = debug_info_mb(rig);
    struct figure figure = {name, "MB", "debug info", .limit = 2 * debug_info + 30, .measured = *peaks};
    samples_add(&figure.baseline, debug_info);
    figure_report(&figure);
}

/* Gives the bridge's memory after each save. */
static struct samples measure_saves(struct rig *large, struct rig *small, const char *suffix) {
    struct saves in_large = {0}, in_small = {0};
    struct samples peaks = {0};
    saves_warm_up(small);
    saves_warm_up(large);
    for (int run = 0; run < RUNS; run++) {
        saves_add(small, &in_small);
        saves_add(large, &in_large);
        samples_add(&peaks, peak_mb(large));
    }
    saves_report(&in_large, (struct figure){rig_format(large, "A save in 2,000 units%s", suffix),
                                            .baseline_name = "20 units", .target = 1.2, .baseline = in_small.ms});
    stages_report(rig_format(large, "A save in 20 units%s", suffix), in_small.events);
    return peaks;
}

/* To move data, the bridge has to read the variables of every unit. */
static void measure_memory_for_migration(struct rig *rig) {
    struct samples peak = {0};
    rig_edit(rig, "game.c", "int hits; }", "int hits, lives; }");
    expect_save(rig, "reloaded");
    samples_add(&peak, peak_mb(rig));
    report_memory(rig, "The bridge's memory, 2,000 units, after a struct has grown", &peak);
}

static void start_anew(struct rig *rig, enum variant driver) {
    rig_quit(rig);
    rig->driver = driver;
    saves_write_c_game(rig);
    rig_build(rig);
}

GAME_TEST(project_size, GCC) {
    struct rig *small = build_project(rig_beside(rig, RUN), 20), *medium = build_project(rig_beside(rig, RUN), 200);
    struct rig *large = build_project(rig, 2000);
    measure_start(large, medium);

    struct samples peaks = measure_saves(large, small, "");
    report_memory(large, "The bridge's memory, 2,000 units", &peaks);
    usage_report_idle(large, "Idle CPU, 2,000 units");
    measure_memory_for_migration(large);

    start_anew(small, DAP);
    start_anew(large, DAP);
    measure_saves(large, small, ", lldb attached");
    rig_quit(small);
    rig_quit(large);
    rig_dismiss(small);
    rig_dismiss(medium);
}
