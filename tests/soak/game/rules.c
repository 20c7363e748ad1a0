/* Code, a table of functions that a pointer leads into, and a variable whose live values have left its initializer. */
#define FLAW
#define STAMP 0
#define ROWS ROW(1, 0)
#define SETTINGS 0, 0, 0

#include "game.h"

#define ROW(factor, weight) {times_##factor, weight},

int times_1(int number) {
    return number;
}

int times_2(int number) {
    return 2 * number;
}

int times_3(int number) {
    return 3 * number;
}

static const struct row {
    int (*apply)(int number);
    int weight;
} rows[] = {ROWS};

static const struct row *first;
static int dials[DIALS] = {SETTINGS};

void rules_turn(void) {
    static int turns;
    FLAW;
    first = first ? first : rows;
    for (int i = 0; i < DIALS; i++)
        dials[i]++;
    turns++;
    print_number("turn=", turns);
}

int rules_step(int id) {
    const struct row *row = &rows[id % (int)(sizeof rows / sizeof *rows)];
    return STAMP + row->apply(row->weight) + first->apply(first->weight) + dials[id % DIALS];
}
