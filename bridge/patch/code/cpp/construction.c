/* A unit that is new to the game runs all of its startup code. A unit that has live globals beside new ones may run
 * only the part for the new ones. That part can be told from the rest only in an object with marks (see
 * startup_marks.h). */
#include "patch/code/cpp/construction.h"

#include "base/memory.h"
#include "binary/program/program.h"
#include "binary/types/reader.h"
#include "binary/types/type.h"
#include "patch/code/cpp/startup.h"
#include "patch/code/cpp/startup_marks.h"
#include "patch/code/relocation_target.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

static const char *const inseparable = "is new, but its construction can't be separated from that of the live globals";

static enum construction refuse(struct planned_unit *unit, struct location location, const char *name,
                                const char *problem, struct diagnostic_list *diagnostics) {
    location.file = location.file ? location.file : unit->unit->file;
    diagnostic_add(diagnostics, DIAGNOSTIC_CANNOT_CONSTRUCT, location, "`%s` %s.", name, problem);
    unit->caused_error = true;
    return CONSTRUCTION_REFUSED;
}

static enum construction refuse_match(const struct match *match, const char *problem,
                                      struct diagnostic_list *diagnostics) {
    return refuse(match->unit, definition_location(match->fresh), match->fresh->name, problem, diagnostics);
}

static bool is_constant(const struct planned_unit *unit, struct global *global) {
    const struct object_section *section =
        global->definition ? object_section_at(unit->object, global->definition->symbol->address) : NULL;
    return section ? !(section->header->sh_flags & SHF_WRITE) : dwarf_hasattr(&global->die, DW_AT_const_value);
}

/* Whether code may initialize the global. The startup code needn't refer to a variable that is empty or unused, so this
 * also guesses from the variable's type and the text of its initializer. */
static bool may_be_dynamic(const struct plan *plan, const struct planned_unit *unit, struct global *global) {
    const struct match *match = global_match(unit, global);
    if (is_constant(unit, global) || (match && match->fresh->kind == DEFINITION_THREAD_LOCAL))
        return false;
    if (match && match->is_used_at_startup)
        return true;
    char *initializer = global_initializer(plan, unit->after, &global->die);
    struct types types = {0};
    const struct type *type = initializer ? types_of(&types, &global->die) : NULL;
    while (type && type->kind == TYPE_ARRAY)
        type = type->target;
    bool may = type && (type->cpp.has_constructor || type->cpp.is_nontrivial || strchr(initializer, '('));
    types_deinit(&types);
    free(initializer);
    return may;
}

/* Whether the build's optimizer dropped the variable: its initializer ran at the game's start, but the result was not
 * stored. */
static bool was_dropped(const struct match *match) {
    return match->live ? match->live->current->unconstructed : !match->is_new_global;
}

static enum construction check_variable(const struct planned_unit *unit, struct match *match,
                                        struct diagnostic_list *diagnostics) {
    const struct definition *guard = unit->before ? version_find(unit->before, "__tls_guard", false) : NULL;
    if (match->fresh->kind == DEFINITION_THREAD_LOCAL)
        return match->is_new_global && guard
                   ? refuse_match(match,
                                  "is a new thread-local with a dynamic initializer, but threads "
                                  "may have constructed this file's thread-locals already",
                                  diagnostics)
                   : CONSTRUCTION_SETTLED;
    if (!match->fresh->has_die || !was_dropped(match))
        return CONSTRUCTION_SETTLED;
    match->fresh->unconstructed = !startup_has_other_user(unit, match);
    return match->fresh->unconstructed || unit->after->is_marked
               ? CONSTRUCTION_SETTLED
               : refuse_match(match, "is used now, but the optimizer dropped its value when nothing used it",
                              diagnostics);
}

/* A summary of the variables that the startup code refers to. */
struct startup_variables {
    const struct match *first_new;
    const struct match *anonymous; /* a new one without debug info */
    bool has_live;
};

static void add_variable(struct startup_variables *variables, const struct match *match) {
    if (match->fresh->kind != DEFINITION_VARIABLE)
        return;
    variables->has_live |= match->live && !definition_is_shared(match->fresh);
    if (match->is_new_global && !variables->first_new)
        variables->first_new = match;
    if (match->is_new_global && !match->fresh->has_die)
        variables->anonymous = match;
}

static const struct global *find_new_dynamic(const struct plan *plan, const struct planned_unit *unit) {
    for (size_t i = 0; i < unit->globals->count; i++) {
        struct global *global = unit->globals->items[i];
        if (global->is_new && may_be_dynamic(plan, unit, global))
            return global;
    }
    return NULL;
}

struct location construction_location(const struct plan *plan, const struct planned_unit *unit) {
    const struct global *global = find_new_dynamic(plan, unit);
    return global && global->location.file ? global->location : (struct location){.file = unit->unit->file};
}

enum construction construction_plan(const struct plan *plan, struct planned_unit *unit,
                                    struct diagnostic_list *diagnostics) {
    struct startup_variables variables = {0};
    for (size_t i = 0; i < unit->matches.count; i++) {
        struct match *match = unit->matches.items[i];
        if (match->is_used_at_startup && check_variable(unit, match, diagnostics) == CONSTRUCTION_REFUSED)
            return CONSTRUCTION_REFUSED;
        if (match->is_used_at_startup)
            add_variable(&variables, match);
    }
    if (!unit->before && !variables.has_live) {
        startup_run_all(unit);
        return CONSTRUCTION_SETTLED;
    }
    const struct match *obstacle = unit->after->is_marked ? startup_run_marked(unit) : NULL;
    obstacle = obstacle ? obstacle : unit->unit->source ? variables.anonymous : variables.first_new;
    if (obstacle)
        return refuse_match(obstacle, inseparable, diagnostics);
    return !unit->after->is_marked && unit->unit->source && (variables.first_new || find_new_dynamic(plan, unit))
               ? CONSTRUCTION_NEEDS_MARKS
               : CONSTRUCTION_SETTLED;
}

char *construction_mark(const struct plan *plan, struct planned_unit *unit, const char *text,
                        const struct answer *globals, struct diagnostic_list *diagnostics) {
    struct global_list to_run = {0}, to_skip = {0};
    for (size_t i = 0; i < unit->globals->count; i++) {
        struct global *global = unit->globals->items[i];
        const struct match *match = global_match(unit, global);
        /* The optimizer may have computed a value at compile time. An object with marks is not optimized, so there the
         * initializer has to run. */
        bool is_folded = match && !match->live && !match->is_used_at_startup && !global->is_new &&
                         match->fresh->kind == DEFINITION_VARIABLE && startup_has_other_user(unit, match);
        bool is_dynamic = may_be_dynamic(plan, unit, global);
        if (global->is_new ? is_dynamic : is_folded && is_dynamic)
            list_push(&to_run, global);
        else if (is_dynamic && !(match && definition_is_shared(match->fresh)))
            list_push(&to_skip, global);
    }
    const struct global *obstacle = NULL;
    char *marked = startup_marks_insert(text, globals, &to_run, &to_skip, &obstacle);
    if (obstacle)
        refuse(unit, obstacle->location, obstacle->name, inseparable, diagnostics);
    list_clear(&to_run);
    list_clear(&to_skip);
    return marked;
}
