/* A global is new if the game has none like it. Symbols alone can't tell: the optimizer drops the variable of
 * `static bool registered = add(...)` and keeps the call. So the two versions' debug info is compared too. */
#include "patch/code/globals.h"

#include "base/demangle.h"
#include "base/memory.h"
#include "binary/dwarf/die.h"
#include "binary/dwarf/location.h"
#include "binary/program/program.h"
#include "patch/code/excerpts.h"
#include "patch/code/numbered.h"
#include "patch/code/startup.h"

#include <ctype.h>
#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

enum {
    NESTING_LIMIT = 256
};

static void collect(struct sources *sources, Dwarf_Die *parent, const struct definition_by_number *definitions,
                    int depth, struct global_list *globals) {
    Dwarf_Die die;
    for (int end = depth > NESTING_LIMIT || dwarf_child(parent, &die); !end; end = dwarf_siblingof(&die, &die)) {
        if (dwarf_tag(&die) == DW_TAG_namespace)
            collect(sources, &die, definitions, depth + 1, globals);
        if (dwarf_tag(&die) != DW_TAG_variable || dwarf_hasattr(&die, DW_AT_declaration) || !dwarf_diename(&die) ||
            string_starts_with(dwarf_diename(&die), "__graft_"))
            continue;
        struct global global = {.die = die,
                                .name = dwarf_diename(&die),
                                .location = location_of_die(sources, &die),
                                .definition = map_get(definitions, (uintptr_t)die.addr)};
        list_push(globals, memory_copy(&global, sizeof global));
    }
}

static void list_globals(struct version *version, struct global_list *globals) {
    struct definition_by_number definitions = {0};
    for (size_t i = 0; version && i < version->definitions.count; i++) {
        struct definition *definition = version->definitions.items[i];
        if (definition->has_die && definition->kind != DEFINITION_FUNCTION)
            map_put(&definitions, (uintptr_t)definition->die.addr, definition);
    }
    if (version && version->die.addr)
        collect(version->image->sources, &version->die, &definitions, 0, globals);
    map_clear(&definitions);
}

/* The name of the class or namespace that it is in, which the caller frees; or null. */
static char *global_owner(Dwarf_Die *variable) {
    const char *symbol = die_string(variable, DW_AT_linkage_name);
    char *name = symbol ? demangle(symbol) : NULL, *end = name ? strrchr(name, ':') : NULL;
    char *start = end && end > name ? --end : NULL;
    while (start && start > name && (isalnum((unsigned char)start[-1]) || start[-1] == '_'))
        start--;
    char *owner = start != end ? memory_copy(start, (size_t)(end - start)) : NULL;
    free(name);
    return owner;
}

bool global_is_instance(const struct definition *variable) {
    char *name = demangle(variable->symbol->name);
    bool is_instance = name && strchr(name, '<');
    free(name);
    return is_instance;
}

char *global_initializer(const struct plan *plan, const struct version *version, Dwarf_Die *variable) {
    const char *name = dwarf_diename(variable);
    const char *line = excerpt_source(plan, location_of_die(plan->program->sources, variable), version->generation);
    /* For a static member, clang gives only the line inside the class. */
    bool is_member = dwarf_hasattr(variable, DW_AT_specification) && !dwarf_hasattr(variable, DW_AT_decl_line);
    char *owner = line && is_member ? global_owner(variable) : NULL;
    const char *text =
        owner ? excerpt_source(plan, (struct location){.file = version->unit->file}, version->generation) : NULL;
    const char *definition = text ? excerpt_find_member(text, owner, name) : NULL;
    free(owner);
    return line && name ? excerpt_initializer(definition ? definition : line, name) : NULL;
}

struct match *global_match(const struct planned_unit *unit, const struct global *global) {
    return global->definition ? map_get(&unit->by_address, global->definition->symbol->address) : NULL;
}

static void pair_numbered(struct planned_unit *unit, struct global *fresh, struct global *old) {
    struct match *match = global_match(unit, fresh);
    fresh->paired = old->paired = true;
    fresh->is_new = false;
    if (!match || !old->definition)
        return;
    free(match->fresh->key);
    match->fresh->key = string_copy(old->definition->key);
    match->live = old->definition->identity;
    match->moves = match->fresh->size != old->definition->size;
}

/* Whichever variable had its name before is another one. */
static void set_apart(const struct plan *plan, struct planned_unit *unit, struct global *fresh) {
    struct match *match = global_match(unit, fresh);
    fresh->paired = fresh->is_new = true;
    if (!match)
        return;
    free(match->fresh->key);
    match->fresh->key = string_format("%s@%u", match->fresh->symbol->name, plan->generation);
    match->live = NULL;
    match->moves = false;
}

static struct global *find_named(const struct global_list *globals, const char *name) {
    for (size_t i = 0; name && i < globals->count; i++)
        if (string_equal(globals->items[i]->name, name))
            return globals->items[i];
    return NULL;
}

static void match_numbered(const struct plan *plan, struct planned_unit *unit, const struct global_list *olds) {
    for (size_t i = 0; i < unit->numbered.count; i++) {
        const struct numbered *numbered = unit->numbered.items[i];
        struct global *fresh = numbered->is_variable ? find_named(&unit->globals, numbered->name) : NULL;
        struct global *old = find_named(olds, numbered->live_name);
        if (!fresh || (fresh->definition && fresh->definition->external))
            continue;
        set_apart(plan, unit, fresh);
        if (old)
            pair_numbered(unit, fresh, old);
    }
}

/* The old global that a live one is; for any other, one of its name that only one version has kept. */
static struct global *find_old(const struct global_list *olds, const struct global *fresh,
                               const struct identity *live) {
    for (size_t i = 0; i < olds->count; i++) {
        struct global *old = olds->items[i];
        if (!old->paired && (live ? old->definition && old->definition->identity == live
                                  : (!old->definition || !fresh->definition) && string_equal(old->name, fresh->name)))
            return old;
    }
    return NULL;
}

static void match_named(struct planned_unit *unit, const struct global_list *olds, bool live_ones) {
    for (size_t i = 0; i < unit->globals.count; i++) {
        struct global *fresh = unit->globals.items[i];
        const struct match *match = global_match(unit, fresh);
        const struct identity *live = match ? match->live : NULL;
        if (fresh->paired || (live != NULL) != live_ones)
            continue;
        struct global *old = find_old(olds, fresh, live);
        fresh->paired = true;
        fresh->is_new = !live && !old;
        if (old)
            old->paired = true;
    }
}

static void note_new_matches(struct planned_unit *unit) {
    for (size_t i = 0; i < unit->matches.count; i++) {
        struct match *match = unit->matches.items[i];
        const char *name = match->fresh->symbol->name;
        bool is_global = match->fresh->kind != DEFINITION_FUNCTION && !string_starts_with(name, "_ZZ") &&
                         !string_starts_with(name, "_ZG") && !string_starts_with(name, "_ZT");
        match->is_new = is_global && !match->live;
        match->at_startup &= is_global;
    }
    for (size_t i = 0; i < unit->globals.count; i++) {
        struct match *match = global_match(unit, unit->globals.items[i]);
        if (match)
            match->is_new = unit->globals.items[i]->is_new;
    }
}

void globals_read(const struct plan *plan, struct planned_unit *unit) {
    if (!startup_read(unit))
        return;
    struct global_list olds = {0};
    list_globals(unit->before, &olds);
    list_globals(unit->after, &unit->globals);
    match_numbered(plan, unit, &olds);
    match_named(unit, &olds, true);
    match_named(unit, &olds, false);
    list_deinit(&olds, free);
    note_new_matches(unit);
    unit->after->is_marked = unit->is_marked;
}
