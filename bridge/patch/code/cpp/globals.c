/* A global is new if the game has none like it. Symbols alone can't tell: the optimizer drops the variable of
 * `static bool registered = add(...)` and keeps the call. So the two versions' debug info is compared too. */
#include "patch/code/cpp/globals.h"

#include "base/demangle.h"
#include "base/memory.h"
#include "binary/dwarf/die.h"
#include "binary/dwarf/location.h"
#include "binary/program/program.h"
#include "binary/program/version.h"
#include "patch/code/match_index.h"
#include "patch/code/numbered_names.h"
#include "patch/code/source_tokens.h"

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

/* The name of the class or namespace that the variable is in, which the caller frees; or null. */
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
    const char *line = plan_source_at(plan, location_of_die(plan->program->sources, variable), version->generation);
    /* For a static member, clang gives only the line inside the class. */
    bool is_member = dwarf_hasattr(variable, DW_AT_specification) && !dwarf_hasattr(variable, DW_AT_decl_line);
    char *owner = line && is_member ? global_owner(variable) : NULL;
    const char *text =
        owner ? plan_source_at(plan, (struct location){.file = version->unit->file}, version->generation) : NULL;
    const char *definition = text ? source_tokens_find_member(text, owner, name) : NULL;
    free(owner);
    return line && name ? source_tokens_of_initializer(definition ? definition : line, name) : NULL;
}

struct match *global_match(const struct planned_unit *unit, const struct global *global) {
    return global->definition ? match_index_by_address(unit->index, global->definition->symbol->address) : NULL;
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

/* Makes a numbered global new, with a key of its own. A live variable that happens to have its name is another one. */
static void unpair_numbered(const struct plan *plan, struct planned_unit *unit, struct global *fresh) {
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
    for (size_t i = 0; i < unit->globals->count; i++) {
        struct global *fresh = unit->globals->items[i];
        const char *live_name;
        if (!numbered_find_variable(unit->numbered_names, fresh->name, &live_name) ||
            find_named(unit->globals, fresh->name) != fresh || (fresh->definition && fresh->definition->external))
            continue;
        struct global *old = find_named(olds, live_name);
        unpair_numbered(plan, unit, fresh);
        if (old)
            pair_numbered(unit, fresh, old);
    }
}

/* The running version's global for `fresh`. If `live` is null, that can only be one of the same name which the
 * optimizer has dropped in either version. */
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
    for (size_t i = 0; i < unit->globals->count; i++) {
        struct global *fresh = unit->globals->items[i];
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
        match->is_new_global = is_global && !match->live;
        match->is_used_at_startup &= is_global;
    }
    for (size_t i = 0; i < unit->globals->count; i++) {
        struct match *match = global_match(unit, unit->globals->items[i]);
        if (match)
            match->is_new_global = unit->globals->items[i]->is_new;
    }
}

void globals_read(const struct plan *plan, struct planned_unit *unit) {
    unit->globals = memory_alloc(sizeof *unit->globals);
    if (!unit->startup)
        return;
    struct global_list olds = {0};
    list_globals(unit->before, &olds);
    list_globals(unit->after, unit->globals);
    match_numbered(plan, unit, &olds);
    match_named(unit, &olds, true);
    match_named(unit, &olds, false);
    list_deinit(&olds, free);
    note_new_matches(unit);
}

void globals_destroy(struct global_list *globals) {
    if (globals)
        list_deinit(globals, free);
    free(globals);
}

void globals_forget(struct global_list *globals, const struct definition *definition) {
    for (size_t i = 0; i < globals->count; i++) {
        struct global *global = globals->items[i];
        if (global->definition == definition)
            *global = (struct global){.die = global->die, .name = global->name};
    }
}

bool globals_have_new(const struct planned_unit *unit) {
    for (size_t i = 0; i < unit->globals->count; i++)
        if (unit->globals->items[i]->is_new)
            return true;
    for (size_t i = 0; i < unit->matches.count; i++)
        if (unit->matches.items[i]->is_new_global)
            return true;
    return false;
}
