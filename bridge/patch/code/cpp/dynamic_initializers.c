/* An object file doesn't say which variables are initialized by code, so this guesses. A variable may be if it has a
 * guard, or if the startup code refers to it. That code may also just read it, so the text of the initializer is looked
 * at too. Optimizing, clang runs some initializers at compile time, so the same text can give zeros in one object and a
 * value in the next. */
#include "patch/code/cpp/dynamic_initializers.h"

#include "base/memory.h"
#include "binary/dwarf/location.h"
#include "binary/program/program.h"
#include "binary/program/version.h"
#include "patch/code/cpp/globals.h"
#include "patch/code/cpp/guards.h"
#include "patch/code/cpp/startup.h"
#include "patch/code/lambdas/closures.h"
#include "patch/code/relocation_target.h"
#include "patch/code/source_tokens.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

/* A reference or a std::initializer_list keeps a temporary alive. Its symbol is _ZGR, the variable's name, and a
 * number. */
static bool is_computed_temporary_of(const struct match *temporary, const struct match *variable) {
    if (!string_starts_with(temporary->fresh->key, "_ZGR"))
        return false;
    const char *rest = temporary->fresh->key + strlen("_ZGR"), *key = variable->fresh->key;
    bool is_mangled = string_starts_with(key, "_Z");
    char *name = is_mangled ? string_copy(key + 2) : string_format("%zu%s", strlen(key), key);
    const struct object *object = temporary->unit->object;
    const struct object_section *section = object_section_of(object, &object->symbols[temporary->symbol_index]);
    bool is_computed = string_starts_with(rest, name) && section && section->header->sh_flags & SHF_WRITE;
    free(name);
    return is_computed;
}

static bool has_computed_temporary(const struct match *variable, bool that_moves) {
    const struct match_list *matches = &variable->unit->matches;
    for (size_t i = 0; i < matches->count; i++) {
        const struct match *other = matches->items[i];
        if ((other->moves || !that_moves) && is_computed_temporary_of(other, variable))
            return true;
    }
    return false;
}

struct initializer_edit dynamic_examine(const struct plan *plan, const struct match *match, const struct type *type,
                                        bool gains_bytes) {
    struct definition *fresh = match->fresh, *old = match->live->current;
    if (!version_is_cpp(fresh->version) || !old->version)
        return (struct initializer_edit){0};
    char *now = global_initializer(plan, fresh->version, &fresh->die);
    char *then = global_initializer(plan, old->version, &old->die);
    bool is_class = type_element(type)->kind == TYPE_STRUCT, is_same = string_equal(now, then);
    bool is_literal = now && !is_class && source_tokens_are_literal(now);
    bool has_code = match->is_used_at_startup || match_guard_of(match);
    struct initializer_edit edit = {
        .is_cpp = true, .edited = now && then && !is_same, .is_dynamic = has_code && !is_literal};
    edit.is_dynamic |= edit.edited && has_computed_temporary(match, false);
    if (is_same && !match->moves && fresh->kind == DEFINITION_VARIABLE) {
        /* The same text may mean another value, by way of a macro or a default member initializer. */
        bool was_computed = gains_bytes && !is_literal && (is_class || !match->is_used_at_startup);
        edit.is_ignored = (is_literal && (match->unit->after->is_marked || old->version->is_marked)) ||
                          (was_computed && startup_code_uses(plan->program, old->version, match->live));
    }
    free(now);
    free(then);
    return edit;
}

bool dynamic_is_library_object(const struct plan *plan, const struct type *type) {
    if (!type->cpp.is_nontrivial || type->kind == TYPE_ARRAY)
        return false;
    const char *file = location_of_die(plan->program->sources, (Dwarf_Die *)&type->die).file;
    return !plan_source_at(plan, (struct location){.file = file}, plan->generation);
}

/* All std::vectors have one layout, so the types of their elements are compared too. */
static bool hold_the_same(const struct type *a, const struct type *b) {
    const struct type *one = type_element(a)->cpp.argument, *other = type_element(b)->cpp.argument;
    return type_same_layout(a, b) && (one && other ? hold_the_same(one, other) : one == other);
}

void dynamic_check_type(const struct match *match, struct types *types, struct diagnostic_list *diagnostics) {
    struct definition *fresh = match->fresh, *old = match->live->current;
    const struct match *guard = match_guard_of(match);
    if (!fresh->has_die || !old->has_die ||
        !(guard ? guard->live || match->is_used_at_startup : match->is_used_at_startup))
        return;
    const struct type *type = types_of(types, &fresh->die), *former = types_of(types, &old->die);
    char *now = type_describe(type), *then = type_describe(former);
    if (closure_is_type((Dwarf_Die *)&type->die) && !type_same_layout(type, former))
        diagnostic_add(diagnostics, DIAGNOSTIC_GLOBAL_CHANGES_CLASS, definition_location(fresh),
                       "The captures of `%s` change, but a live variable is never constructed again.", fresh->name);
    else if (type_element(type)->cpp.is_nontrivial && !string_equal(now, then) && !hold_the_same(type, former))
        diagnostic_add(diagnostics, DIAGNOSTIC_GLOBAL_CHANGES_CLASS, definition_location(fresh),
                       "`%s` changes from `%s` to `%s`, but a live variable is never constructed again.", fresh->name,
                       then, now);
    free(now);
    free(then);
}

void dynamic_check_temporaries(const struct match *match, struct diagnostic_list *diagnostics) {
    if (match->fresh->has_die && has_computed_temporary(match, true))
        diagnostic_add(diagnostics, DIAGNOSTIC_GLOBAL_CHANGES_CLASS, definition_location(match->fresh),
                       "What `%s` refers to changes size, but a live variable is never constructed again.",
                       match->fresh->name);
}
