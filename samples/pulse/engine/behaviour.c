/* Walks behaviour trees. behaviour.h shows how to write one. */
#include "world.h"

#include <math.h>

static enum outcome act(const struct node *node, struct cell *cell) {
    behaviour *before = cell->board.doing;
    cell->board.doing = node->act;
    enum outcome outcome = node->act(cell);
    if (outcome == FAILURE)
        cell->board.doing = before;
    return outcome;
}

static enum outcome walk(const struct node *node, struct cell *cell) {
    if (node->test)
        return node->test(cell) ? SUCCESS : FAILURE;
    if (node->act)
        return act(node, cell);
    enum outcome outcome = node->goes_on_after;
    for (int row = 0; row < node->count && outcome == node->goes_on_after; row++)
        outcome = walk(&node->rows[row], cell);
    return outcome;
}

void cell_think(struct cell *cell) {
    cell->board.doing = NULL;
    cell->board.rest = fmaxf(cell->board.rest - cell->world->seconds, 0);
    walk(&cell->world->kinds[cell->species]->tree, cell);
}

bool cell_aim(struct cell *cell, const struct cell *target) {
    cell->board.target_species = target ? target->species : RED_CELL;
    cell->board.target = cell_pool_handle(&cell->world->cells[cell->board.target_species], target);
    return target != NULL;
}

struct cell *cell_target(const struct cell *cell) {
    return cell_pool_get(&cell->world->cells[cell->board.target_species], cell->board.target);
}

const char *cell_doing(const struct cell *cell) {
    const struct node *node = node_find(&cell->world->kinds[cell->species]->tree, cell->board.doing);
    return node ? node->name : "nothing";
}

const struct node *node_find(const struct node *node, behaviour *act) {
    const struct node *found = act && node->act == act ? node : NULL;
    for (int row = 0; row < node->count && !found; row++)
        found = node_find(&node->rows[row], act);
    return found;
}
