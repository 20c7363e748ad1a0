#include "sources.h"

#include "base/buffer.h"

#include <stdlib.h>
#include <string.h>

const char *const file_names[UNIT_COUNT] = {"entities.c", "rules.c", "work.c", "script.c", "hazards.c"};

static const char *const types[] = {"int", "long", "short", "unsigned char", "double", "float"};

int dice_roll(struct dice *dice, int sides) {
    return (int)(erand48(dice->state) * sides);
}

void sources_init(struct sources *sources, struct rig *rig) {
    static const char *const others[] = {"main.c", "entity.h", "game.h", "numbers.h"};
    for (size_t i = 0; i < UNIT_COUNT + sizeof others / sizeof *others; i++) {
        const char *name = i < UNIT_COUNT ? file_names[i] : others[i - UNIT_COUNT];
        rig_write(rig, name, rig_read(rig, rig_format(rig, GRAFT_SOURCE_FOLDER "/tests/soak/game/%s", name)));
    }
    *sources = (struct sources){.field_count = 1, .rows = {{.factor = 1}}, .row_count = 1};
}

int sources_find_field(const struct sources *sources, int name) {
    for (int i = 0; i < sources->field_count; i++)
        if (sources->fields[i].name == name)
            return i;
    return -1;
}

/* ---- Writing ---- */

/* Lines of "FILE #define NAME VALUE", the same ones in the same order for any sources. */
static char *list_macros(const struct sources *sources) {
    static const char *const statements[] = {
        [SYNTAX_ERROR] = " oops(", [UNDEFINED_FUNCTION] = " void missing(void); missing()"};
    struct buffer text = {0};
    for (int file = 0; file < UNIT_COUNT; file++) {
        enum flaw flaw = sources->flaws[file];
        buffer_format(&text, "%s #define STAMP %d\n", file_names[file], sources->stamps[file]);
        buffer_format(&text, "%s #define FLAW%s\n", file_names[file],
                      flaw == SYNTAX_ERROR || flaw == UNDEFINED_FUNCTION ? statements[flaw] : "");
    }
    buffer_format(&text, "script.c #define PLOT long %sscenes\n",
                  sources->flaws[SCRIPT_C] == SUSPENDED_LAYOUT ? "acts, " : "");
    buffer_format(&text, "entity.h #define LABEL char %s\nentity.h #define FIELDS(X)",
                  sources->flaws[ENTITIES_C] == UNCONVERTIBLE_FIELD ? "*label" : "label[8]");
    for (int i = 0; i < sources->field_count; i++)
        buffer_format(&text, " X(%s, field%d)", types[sources->fields[i].type], sources->fields[i].name);
    buffer_format(&text, "\nrules.c #define ROWS");
    for (int i = 0; i < sources->row_count; i++)
        buffer_format(&text, " ROW(%d, %d)", sources->rows[i].factor, sources->rows[i].weight);
    for (int i = 0; i < DIALS; i++)
        buffer_format(&text, "%s %d", i ? "," : "\nrules.c #define SETTINGS", sources->settings[i]);
    for (int i = 0; i < SITE_COUNT; i++)
        buffer_format(&text, "%s %d", i ? "," : "\nhazards.c #define CRASHES", sources->crashes[i]);
    return buffer_release(&text);
}

void sources_write(const struct sources *sources, const struct sources *before, struct rig *rig) {
    char *old_list = list_macros(before), *new_list = list_macros(sources);
    for (char *old_rest = old_list, *new_rest = new_list; old_rest;) {
        char *old = strsep(&old_rest, "\n"), *fresh = strsep(&new_rest, "\n");
        const char *file = strsep(&old, " ");
        fresh += strlen(file) + 1;
        if (strcmp(old, fresh) != 0)
            rig_edit(rig, file, rig_format(rig, "%s\n", old), rig_format(rig, "%s\n", fresh));
    }
    free(old_list);
    free(new_list);
}

/* ---- Edits ---- */

void edit_code(struct sources *sources, struct dice *dice, enum file file) {
    sources->stamps[file] = ++dice->serial;
}

void edit_initializer(struct sources *sources, struct dice *dice) {
    if (dice_roll(dice, 2)) {
        sources->settings[dice_roll(dice, DIALS)] = ++dice->serial;
        return;
    }
    int count = dice_roll(dice, 2) ? sources->row_count : 1 + dice_roll(dice, ROW_LIMIT);
    int changed = dice_roll(dice, count);
    for (int i = 0; i < count; i++)
        if (i == changed || i >= sources->row_count)
            sources->rows[i] = (struct row){1 + dice_roll(dice, 3), ++dice->serial};
    sources->row_count = count;
}

static bool has_all_fields_of(const struct sources *sources, const struct sources *other) {
    for (int i = 0; i < other->field_count; i++)
        if (sources_find_field(sources, other->fields[i].name) < 0)
            return false;
    return true;
}

void edit_layout(struct sources *sources, struct dice *dice, const struct sources *running) {
    struct field *fields = sources->fields;
    int type_count = sizeof types / sizeof *types, choice = dice_roll(dice, 6);
    int one = dice_roll(dice, sources->field_count), other = dice_roll(dice, sources->field_count);
    bool has_added = !has_all_fields_of(running, sources), has_removed = !has_all_fields_of(sources, running);
    if (choice < 2 && !has_removed && sources->field_count < FIELD_LIMIT) {
        memmove(&fields[one + 1], &fields[one], (size_t)(sources->field_count++ - one) * sizeof *fields);
        fields[one] = (struct field){++dice->serial, dice_roll(dice, type_count)};
        return;
    }
    if (choice < 4 && !has_added && sources->field_count > 1) {
        memmove(&fields[one], &fields[one + 1], (size_t)(--sources->field_count - one) * sizeof *fields);
        return;
    }
    struct field moved = fields[one];
    moved.type = (moved.type + (one == other || choice == 4 ? 1 + dice_roll(dice, type_count - 1) : 0)) % type_count;
    fields[one] = fields[other];
    fields[other] = moved;
    edit_code(sources, dice, ENTITIES_C); /* or a second such edit might take the first back */
}

/* The coroutine's stack has no guard page, so it must not overflow. */
void edit_in_crash(struct sources *sources, struct dice *dice) {
    int site = dice_roll(dice, SITE_COUNT);
    sources->crashes[site] = 1 + dice_roll(dice, (site == SCRIPT_GUARDED ? STACK_OVERFLOW : CRASH_COUNT) - 1);
    edit_code(sources, dice, HAZARDS_C);
}

void edit_out_crashes(struct sources *sources, struct dice *dice) {
    memset(sources->crashes, 0, sizeof sources->crashes);
    edit_code(sources, dice, HAZARDS_C);
}

enum file edit_in_flaw(struct sources *sources, struct dice *dice, enum flaw flaw) {
    enum file file = flaw == UNCONVERTIBLE_FIELD ? ENTITIES_C
                     : flaw == SUSPENDED_LAYOUT  ? SCRIPT_C
                                                 : dice_roll(dice, UNIT_COUNT);
    sources->flaws[file] = flaw;
    edit_code(sources, dice, file);
    return file;
}
