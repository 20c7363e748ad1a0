/* Saves of a unit whose version() returns `0`, followed by the comment "version". */
#pragma once

#include "benchmark/benchmark.h"

/* 5% of a frame at 60 Hz. */
#define PAUSE_LIMIT_MS 0.83

struct timed_save {
    double ms, pause_ms;
};

struct saves {
    struct samples ms, pause_ms;
    const cJSON *events[RUNS];
};

/* Writes the unit, which may use SDL, as the game's first file. */
void saves_write_unit(struct rig *rig, const char *file, const char *text);
/* The same, and a main loop that calls it. */
void saves_write_game(struct rig *rig, const char *file, const char *text);
/* The same with game.c, which is 200 lines that include SDL.h. */
void saves_write_c_game(struct rig *rig);
/* Starts the game, and makes the few saves that go uncounted. */
void saves_warm_up(struct rig *rig);

/* The unit's name: game.c, game.cpp, or main.c in a game that has neither. */
const char *saves_unit(struct rig *rig);
/* Raises the version in the unit's unsaved text, and returns the unit's name. */
const char *saves_edit(struct rig *rig);
/* Saves, and waits for the new code and for the event. */
struct timed_save saves_time(struct rig *rig);
double saves_time_compile(struct rig *rig);
/* After a save Graft starts the next clang. This lets it finish, so that it slows nothing that is timed. */
void saves_rest(const struct rig *rig);

/* Times one more save. The second makes the edit too. */
void saves_add_edited(struct rig *rig, struct saves *saves);
void saves_add(struct rig *rig, struct saves *saves);
/* `what`, the compiler, and whether lldb is attached. */
const char *saves_row_name(struct rig *rig, const char *what);
/* Adds a row to each table. `figure` has the name, the baseline and the target. */
void saves_report(const struct saves *saves, struct figure figure);
/* Starts the game, times the saves against plain compiles, and reports that. */
void saves_measure(struct rig *rig, const char *what, double target);
