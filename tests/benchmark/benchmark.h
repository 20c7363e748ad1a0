/* A measurement is a GAME_TEST in a file of this folder. It takes turns between the thing measured and its baseline, so
 * that both see the same machine, and reports a figure. The figures are printed as one table at the end:
 *
 *     GAME_TEST(guard, GCC) {
 *         ... start a game whose frame times both loops and prints "7.1 1.2" ...
 *         struct figure figure = {.name = "graft_guard()", .unit = "ns", .baseline_name = "plain call", .limit = 20};
 *         figure_add_frames(rig, &figure);
 *         figure_report(&figure);
 *     }
 */
#pragma once

#include "support/rig.h"

enum {
    RUNS = 21
};

struct samples {
    double values[RUNS];
    size_t count;
};

struct figure {
    const char *name;
    const char *unit;
    const char *baseline_name; /* null if there is no baseline */
    double target;             /* the most that the ratio of the medians may be; 0 for none */
    double limit;              /* or the most that the median itself may be */
    bool must_be_zero;         /* in every run */
    struct samples measured, baseline;
};

/* CLOCK_MONOTONIC, which a game can read too. */
double now_ms(void);
void samples_add(struct samples *samples, double value);
/* By nearest rank: 50 gives the median. */
double samples_percentile(const struct samples *samples, unsigned percent);

/* Another project and game with the same compiler, for runs that take turns with the first's. Dismissing it ends the
 * processes of all rigs. */
struct rig *rig_beside(struct rig *rig, enum variant driver);
void rig_dismiss(struct rig *rig);

/* Reads the game's next line as `count` numbers. */
void take_numbers(struct rig *rig, double *numbers, size_t count);
/* Runs one frame to warm up and RUNS to count, each of which prints the measured value and the baseline. */
void figure_add_frames(struct rig *rig, struct figure *figure);
/* Adds a row to the table, and prints it at once too. */
void figure_report(const struct figure *figure);
/* Adds a row to the second table: the medians of the `stages` of RUNS reloaded events. */
void stages_report(const char *name, const cJSON *const events[RUNS]);
