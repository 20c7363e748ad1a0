#include "patch/data/stale_code.h"

#include "base/memory.h"
#include "binary/dwarf/location.h"
#include "binary/elf/slots.h"
#include "binary/program/program.h"
#include "patch/code/references.h"
#include "patch/code/running_code.h"
#include "patch/data/removed_functions.h"
#include "patch/data/snippet_layouts.h"

#include <assert.h>
#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

/* ---- What code depends on ---- */

/* The machine code of one function, in the game. */
struct code_range {
    struct image *image;
    uint64_t start, size;
};

static struct code_range code_of(const struct definition *function) {
    return (struct code_range){function->image, function->address, function->size};
}

static bool refers_to(struct code_range code, const struct identity *identity) {
    return code_refers_to(code.image, code.start, code.start + code.size, identity);
}

/* The changed type that a pointer leads to, through any number of stars, or null. */
static const struct conversion *changed_target(const struct conversion *conversion) {
    for (int step = 0; conversion && step < TYPE_DEPTH_LIMIT; step++, conversion = conversion->target)
        if (conversion_is_changed(conversion))
            return conversion;
    return NULL;
}

/* A variable that moves doesn't count here, since find_moved_variable() checks for that exactly. */
const struct conversion *stale_code_find_layout(struct roots *roots, const struct live_unit *unit) {
    const struct changes *changes = roots->conversions->changes;
    for (size_t i = 0; i < changes->changed.count; i++) {
        const struct change *change = changes->changed.items[i];
        if (change->entry->in_library || !changes_may_reach(changes, change, unit))
            continue;
        const struct conversion *conversion = conversions_get(roots->conversions, change->old, change->new);
        if (conversion_is_changed(conversion) || type_same_layout(conversion->old, conversion->new))
            return conversion;
    }
    for (size_t i = 0; i < roots->statics.count; i++) {
        const struct root *root = roots->statics.items[i];
        if (root->match && !root->match->moves && changes_between(root->conversion->old, root->conversion->new) &&
            (root->match->fresh->external || root->match->fresh->version->unit == unit) &&
            changed_target(root->conversion))
            return changed_target(root->conversion);
    }
    return NULL;
}

/* The type of a variable that moves and that the code refers to, or null. */
static const struct conversion *find_moved_variable(const struct roots *roots, struct code_range code) {
    for (size_t i = 0; i < roots->statics.count; i++) {
        const struct root *root = roots->statics.items[i];
        if (root->match && root->match->moves && refers_to(code, root->identity))
            return root->conversion;
    }
    return NULL;
}

/* Whether a unit has a type of function pointer that fits the function. If not, the unit neither stores the function's
 * address nor calls it through a pointer. */
static bool has_pointer_type_for(struct version *unit, struct definition *function) {
    struct types types = {0};
    bool found = false;
    Dwarf_Die die;
    for (int end = unit->die.addr ? dwarf_child(&unit->die, &die) : 1; !end && !found;
         end = dwarf_siblingof(&die, &die))
        found = dwarf_tag(&die) == DW_TAG_subroutine_type &&
                type_same_layout(types_read(&types, &die), types_read(&types, &function->die));
    types_deinit(&types);
    return found;
}

/* The first of the plan's matches that makes some code stale, by a test for that kind of code. Null if none does. */
static const struct match *
find_match(const struct plan *plan, bool (*makes_stale)(const struct plan *plan, const struct match *match, void *code),
           void *code) {
    for (size_t i = 0; i < plan->units.count; i++)
        list_for_each (match, &plan->units.items[i]->matches)
            if (makes_stale(plan, *match, code))
                return *match;
    return NULL;
}

/* ---- Calls that are under way ---- */

static bool changes_address_or_signature(const struct plan *plan, const struct match *match, void *unused) {
    (void)plan, (void)unused;
    return match->moves || match->signature_changes;
}

bool stale_code_is_possible(const struct plan *plan) {
    return find_match(plan, changes_address_or_signature, NULL) != NULL;
}

struct call {
    struct version *version;
    uint64_t address;
    struct code_range code;
};

/* A function that the new text compiles to the same code already calls the new way. */
static bool makes_call_stale(const struct plan *plan, const struct match *match, void *code) {
    const struct call *call = code;
    if (!match->moves && !match->signature_changes)
        return false;
    bool refers = refers_to(call->code, match->live);
    if (match->moves || !plan_find(plan, call->version->unit))
        return refers;
    const struct definition *running = program_function_at(plan->program, call->address);
    bool is_itself = running && running->identity == match->live;
    return !plan_keeps_code(plan, call->address) &&
           (refers || (!is_itself && has_pointer_type_for(call->version, match->live->current)));
}

bool stale_code_runs_at(const struct plan *plan, uint64_t address, struct diagnostic_list *diagnostics) {
    struct version *version = program_version_at(plan->program, address);
    const struct symbol *symbol = version ? image_symbol_at(version->loaded, address) : NULL;
    if (!symbol)
        return false;
    struct call call = {version, address, {version->loaded, version->loaded->bias + symbol->address, symbol->size}};
    const struct match *match = find_match(plan, makes_call_stale, &call);
    if (!match)
        return false;
    const char *name = program_function_name(plan->program, address);
    struct diagnostic *error = diagnostic_add(
        diagnostics, DIAGNOSTIC_FRAME_IN_THE_WAY, definition_location(match->fresh),
        match->moves ? "`%s` has to move, but `%s` doesn't return and would go on using its old address."
                     : "The parameters or result of `%s` change, but `%s` doesn't return and would go on "
                       "calling it the old way.",
        match->fresh->name, name);
    struct location running = location_of_address(version->loaded, address);
    if (running.file)
        diagnostic_add_note(error, running, "`%s` is running here", name);
    return true;
}

/* ---- Lambdas and coroutines ---- */

static void add(struct stale_code_list *all, struct stale_code code) {
    assert(code.text && !code.layout != !code.callee);
    list_push(all, code);
}

/* A std::function or a std::any holds the address of its manager. That address also gives away an object that can't be
 * converted where it is. */
static void add_manager(struct roots *roots, struct manager *manager, struct stale_code_list *all) {
    const struct conversion *own = conversions_get_managed(roots->conversions, manager->type);
    const char *holder = manager->is_in_any ? "std::any" : "std::function";
    struct stale_code code = {.address = manager->address};
    if (conversion_is_changed(own) && (manager->is_inside || manager->is_outdated || manager->changes_place)) {
        char *name = is_lambda_type(manager->type) ? string_copy("lambda") : type_describe(manager->type);
        code.layout = own;
        code.text = string_format("a %s with a %s in it, which can't be converted there", holder, name);
        free(name);
    } else if (manager->is_outdated && !manager->is_in_any && manager->type->kind == TYPE_STRUCT) {
        code.layout = stale_code_find_layout(roots, manager->definition->version->unit);
        code.text = code.layout ? string_copy("a std::function that keeps its old code") : NULL;
    }
    if (!code.layout)
        return;
    struct sources *sources = roots->conversions->changes->fresh.sources;
    code.location = manager->type->die.addr ? location_of_die(sources, &manager->type->die) : (struct location){0};
    add(all, code);
}

/* A coroutine's frame holds the address of the function that resumes it: NAME.actor for g++, NAME.resume for clang. */
static void add_coroutines(struct roots *roots, struct image *image, struct stale_code_list *all) {
    size_t count;
    const struct symbol *symbols = image_symbols(image, &count);
    for (const struct symbol *symbol = symbols; symbol < symbols + count; symbol++) {
        if (symbol->type != STT_FUNC ||
            !(string_ends_with(symbol->name, ".actor") || string_ends_with(symbol->name, ".resume")))
            continue;
        struct code_range code = {image, image->bias + symbol->address, symbol->size};
        const struct live_unit *unit = program_unit_at(roots->conversions->changes->plan->program, code.start);
        const struct conversion *layout = unit ? stale_code_find_layout(roots, unit) : NULL;
        layout = layout ? layout : find_moved_variable(roots, code);
        if (layout)
            add(all, (struct stale_code){code.start, layout,
                                         .text = string_copy("an unfinished coroutine, which keeps its old code"),
                                         .location = location_of_address(image, code.start)});
    }
}

/* ---- Snippets ---- */

/* The first of a snippet's callbacks that calls the function the old way, or null. */
static const struct definition *find_stale_callback(const struct version *snippet, const struct match *callee) {
    for (size_t i = 0; callee->signature_changes && i < snippet->definitions.count; i++) {
        const struct definition *function = snippet->definitions.items[i];
        if (snippet_has_callback(snippet, function) && refers_to(code_of(function), callee->live))
            return function;
    }
    return NULL;
}

static bool makes_snippet_stale(const struct plan *plan, const struct match *match, void *snippet) {
    (void)plan;
    return find_stale_callback(snippet, match) != NULL;
}

/* The game may hold the address of a thunk or of a manager instead of the callback's, so all functions count. */
static void add_snippet(struct roots *roots, struct version *snippet, struct stale_code_list *all) {
    const struct definition *callback = NULL;
    const struct conversion *layout = snippet_find_layout(roots, snippet, &callback);
    const struct match *callee =
        layout ? NULL : find_match(roots->conversions->changes->plan, makes_snippet_stale, snippet);
    callback = callee ? find_stale_callback(snippet, callee) : callback;
    for (size_t i = 0; callback && i < snippet->definitions.count; i++)
        if (snippet->definitions.items[i]->kind == DEFINITION_FUNCTION)
            add(all, (struct stale_code){snippet->definitions.items[i]->address, layout, callee ? callee->fresh : NULL,
                                         string_format("a snippet's callback, which %s and has to be taken out first",
                                                       layout ? "knows the old layout" : "would call it the old way"),
                                         .location = definition_location(callback)});
}

/* ---- Removed functions ---- */

/* Whether two C++ functions differ only in their parameters. A mangled name has the scopes before the function's own
 * name, and the parameters after it. */
static bool is_overload(const struct definition *function, const struct definition *other) {
    const char *name = string_equal(function->name, other->name) ? strstr(function->key, function->name) : NULL;
    return name && strncmp(function->key, other->key, (size_t)(name - function->key) + strlen(function->name)) == 0;
}

/* Either the removed function calls the match the old way, or the match is the same C++ function with other parameters,
 * to which callers would now pass the new arguments. */
static bool makes_removed_stale(const struct plan *plan, const struct match *match, void *code) {
    (void)plan;
    struct definition *removed = code, *fresh = match->fresh;
    bool replaces = !match->live && fresh->kind == DEFINITION_FUNCTION && fresh->has_die &&
                    fresh->version->unit == removed->version->unit && is_overload(fresh, removed);
    bool is_called = match->signature_changes && refers_to(code_of(removed), match->live);
    return (is_called || (replaces && has_pointer_type_for(fresh->version, fresh))) &&
           has_pointer_type_for(removed->version, removed);
}

/* One removed function may call another, so what any of a unit's depends on counts for all. They start at `first`. */
static const struct conversion *find_layout_of_removed(struct roots *roots, const struct definition_list *removed,
                                                       size_t first) {
    const struct live_unit *unit = removed->items[first]->version->unit;
    const struct conversion *layout = stale_code_find_layout(roots, unit);
    for (size_t i = first; !layout && i < removed->count && removed->items[i]->version->unit == unit; i++)
        layout = find_moved_variable(roots, code_of(removed->items[i]));
    return layout;
}

/* A slot of a variable may hold a stale function if the old initializer put it there. The new initializer can't name a
 * function that is gone, so it will replace the slot. */
static void note_replaced_slots(struct roots *roots, const struct root *root, const struct number_set *addresses) {
    struct program *program = roots->conversions->changes->plan->program;
    const struct identity *variable = root->identity;
    const struct definition *old = variable->current;
    if (!root->match || old->kind != DEFINITION_VARIABLE || !image_bytes(old->image, old->initial, old->size))
        return;
    for (uint64_t at = 0; at + sizeof at <= old->size; at += sizeof at) {
        struct image_slot slot = image_pointer(old->image, old->initial + at);
        const struct identity *named = slot.name ? program_external(program, variable->module, slot.name) : NULL;
        struct wire_range range = {variable->address + at, variable->address + at + sizeof at, WIRE_RANGE_REPLACED};
        if (set_contains(addresses, named ? named->address : slot.value))
            list_push(&roots->replaced, range);
    }
}

static char *describe_removed(const struct definition *removed, const struct definition *callee) {
    if (string_equal(removed->name, "_FUN") || string_equal(removed->name, "__invoke"))
        return string_copy("a pointer to a lambda that keeps its old code");
    return string_format("a pointer to %s(), which %s and keeps its old code", removed->name,
                         callee && is_overload(callee, removed) ? "has the old parameters"
                                                                : "has been removed or renamed");
}

static void add_removed(struct roots *roots, struct stale_code_list *all) {
    const struct plan *plan = roots->conversions->changes->plan;
    struct definition_list removed = removed_functions_list(plan, true);
    struct number_set addresses = {0};
    const struct conversion *layout = NULL;
    for (size_t i = 0; i < removed.count; i++) {
        struct definition *function = removed.items[i];
        if (!i || function->version->unit != removed.items[i - 1]->version->unit)
            layout = find_layout_of_removed(roots, &removed, i);
        const struct match *match = find_match(plan, makes_removed_stale, function);
        const struct definition *callee = match ? match->fresh : NULL;
        if (!layout && !callee)
            continue;
        add(all, (struct stale_code){program_pointer_to(plan->program, function->identity), callee ? NULL : layout,
                                     callee, describe_removed(function, callee), .is_pointer = true});
        set_add(&addresses, function->identity->address);
    }
    for (size_t i = 0; addresses.count && i < roots->statics.count; i++)
        note_replaced_slots(roots, roots->statics.items[i], &addresses);
    set_clear(&addresses);
    list_clear(&removed);
}

/* ---- All that may be stored ---- */

/* In C++, a function whose parameters change has a new name, and so counts as new. */
static bool has_new_signature(const struct plan *plan, const struct match *match, void *unused) {
    (void)plan, (void)unused;
    return match->signature_changes || (!match->live && match->fresh->kind == DEFINITION_FUNCTION);
}

bool stale_code_may_call_changed_function(const struct plan *plan) {
    if (!find_match(plan, has_new_signature, NULL))
        return false;
    struct definition_list removed = removed_functions_list(plan, false);
    bool found = false;
    for (size_t i = 0; !found && i < plan->program->snippets.count; i++)
        found = find_match(plan, makes_snippet_stale, plan->program->snippets.items[i]) != NULL;
    for (size_t i = 0; !found && i < removed.count; i++)
        found = find_match(plan, makes_removed_stale, removed.items[i]) != NULL;
    list_clear(&removed);
    return found;
}

void stale_code_find_stored(struct roots *roots, struct stale_code_list *all) {
    const struct program *program = roots->conversions->changes->plan->program;
    for (size_t i = 0; i < roots->conversions->managers.count; i++)
        add_manager(roots, roots->conversions->managers.items[i], all);
    for (size_t i = 0; i < program->images.count; i++)
        if (program->images.items[i]->dwarf)
            add_coroutines(roots, program->images.items[i], all);
    for (size_t i = 0; i < program->snippets.count; i++)
        add_snippet(roots, program->snippets.items[i], all);
    add_removed(roots, all);
}

void stale_code_list_deinit(struct stale_code_list *all) {
    list_for_each (code, all)
        free(code->text);
    list_clear(all);
}
