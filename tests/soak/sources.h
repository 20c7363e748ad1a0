/* The text of the game in game/, as the numbers that it is made from, and random edits to it. */
#pragma once

#include "game/numbers.h"
#include "support/rig.h"

enum file {
    ENTITIES_C,
    RULES_C,
    WORK_C,
    SCRIPT_C,
    HAZARDS_C,
    UNIT_COUNT
};

enum {
    FIELD_LIMIT = 8,
    ROW_LIMIT = 6
};

/* What keeps an edit out of the game. */
enum flaw {
    NO_FLAW,
    SYNTAX_ERROR,
    UNDEFINED_FUNCTION,
    UNCONVERTIBLE_FIELD, /* always in ENTITIES_C */
    SUSPENDED_LAYOUT     /* always in SCRIPT_C */
};

struct field {
    int name; /* a number that no other field has ever had */
    int type;
};

struct row {
    int factor, weight;
};

struct sources {
    int stamps[UNIT_COUNT];
    enum flaw flaws[UNIT_COUNT];
    struct field fields[FIELD_LIMIT];
    int field_count;
    struct row rows[ROW_LIMIT];
    int row_count;
    int settings[DIALS];
    enum crash crashes[SITE_COUNT];
};

struct dice {
    unsigned short state[3];
    int serial; /* the last of the numbers that are never used twice */
};

int dice_roll(struct dice *dice, int sides);

extern const char *const file_names[UNIT_COUNT];

/* Copies the game into the project, and describes it. */
void sources_init(struct sources *sources, struct rig *rig);
/* Edits the files whose text differs between the two, for the rig's next save. */
void sources_write(const struct sources *sources, const struct sources *before, struct rig *rig);

/* Each edit makes a text that has never been saved before. */

void edit_code(struct sources *sources, struct dice *dice, enum file file);
void edit_initializer(struct sources *sources, struct dice *dice);
/* Never leaves `sources` with one field more than `running` and another less, which Graft may take for a rename. */
void edit_layout(struct sources *sources, struct dice *dice, const struct sources *running);
void edit_in_crash(struct sources *sources, struct dice *dice);
void edit_out_crashes(struct sources *sources, struct dice *dice);
/* Returns the file. */
enum file edit_in_flaw(struct sources *sources, struct dice *dice, enum flaw flaw);

/* The field's index, or -1. */
int sources_find_field(const struct sources *sources, int name);
