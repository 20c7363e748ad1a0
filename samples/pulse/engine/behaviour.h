/* Behaviour trees. A behaviour is a plain function, and a branch is a table of rows:
 *
 *     static const struct node feeding[] = {IF(sees_prey), DO(chase), DO(swallow)};
 *     static const struct node choices[] = {ALL_OF(feeding), DO(patrol)};
 *     const struct cell_kind white_cell = {.tree = FIRST_OF(choices)};
 *
 * Each cell walks its tree from the top in every step, and keeps what it has to remember on its blackboard. The tree
 * itself has no state, so you can add, remove and reorder rows while the game runs: the next step walks the new one. */
#pragma once

#include <graft_pool.h>

struct cell;

enum outcome {
    FAILURE, /* this can't be done now */
    RUNNING, /* the cell is busy with it, and does nothing else in this step */
    SUCCESS
};

typedef enum outcome behaviour(struct cell *cell);

/* A node has one of `test`, `act` and `rows`. Make it with the macros below. */
struct node {
    const char *name;
    bool (*test)(struct cell *cell);
    behaviour *act;
    const struct node *rows;
    int count;
    enum outcome goes_on_after; /* a row with any other outcome ends the branch */
};

// clang-format off
/* Succeeds if `bool function(struct cell *)` is true. */
#define IF(function) {#function, .test = (function)}
/* Runs a behaviour. */
#define DO(function) {#function, .act = (function)}
/* A sequence: goes down a table for as long as its rows succeed. */
#define ALL_OF(table) {#table, .rows = (table), .count = sizeof(table) / sizeof *(table), .goes_on_after = SUCCESS}
/* A selector: goes down a table until a row doesn't fail. */
#define FIRST_OF(table) {#table, .rows = (table), .count = sizeof(table) / sizeof *(table), .goes_on_after = FAILURE}
// clang-format on

/* What a cell's behaviours remember, and tell each other. */
struct blackboard {
    behaviour *doing;           /* the last one that didn't fail */
    struct graft_handle target; /* see cell_target */
    int target_species;
    float rest; /* seconds, which count down by themselves */
};

/* Walks the cell's tree once. A behaviour may remove its own cell, so be done with the cell before, if one does. */
void cell_think(struct cell *cell);
/* Writes another cell on the blackboard, or null. Returns whether there is a target now. */
bool cell_aim(struct cell *cell, const struct cell *target);
/* That cell, or null once it is gone. */
struct cell *cell_target(const struct cell *cell);
/* The name of the behaviour that the cell is running, or "nothing". */
const char *cell_doing(const struct cell *cell);

/* The row at or below `node` that runs `act`, or null. */
const struct node *node_find(const struct node *node, behaviour *act);
