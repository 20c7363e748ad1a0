/* A new static takes over from one that has vanished if their symbols differ only in the function's parameters and
 * qualifiers. The static's guard is taken over with it. */
#include "patch/code/cpp/renamed_statics.h"

#include "base/demangle.h"
#include "base/memory.h"
#include "binary/program/program.h"
#include "binary/program/version.h"
#include "patch/code/lambdas/closure_names.h"

#include <stdlib.h>
#include <string.h>

static bool is_local_static(const struct definition *definition) {
    return definition->kind != DEFINITION_FUNCTION && definition->has_die &&
           string_starts_with(definition->key, "_ZZ") && !closure_may_be_in(definition->key);
}

static struct definition *find_key(const struct version *version, const char *key) {
    struct definition *external = version_find(version, key, true);
    return external ? external : version_find(version, key, false);
}

/* `Ui::draw` for `Ui::draw(int) const::count`. The caller frees it. */
static char *function_of(const struct definition *variable) {
    char *name = demangle(variable->key), *at = name ? strrchr(name, ')') : NULL;
    for (int depth = 1; at && depth && at > name;) {
        at--;
        depth += (*at == ')') - (*at == '(');
    }
    if (at)
        *at = 0;
    return name;
}

static bool have_same_name(const struct definition *a, const struct definition *b) {
    if (!is_local_static(a) || a->kind != b->kind || !string_equal(a->name, b->name))
        return false;
    char *first = function_of(a), *second = function_of(b);
    bool same = first && string_equal(first, second);
    free(first);
    free(second);
    return same;
}

/* The static with the name of `variable` that `version` has and `other` lacks. Null unless there is exactly one. */
static struct definition *find_only_in(const struct version *version, const struct version *other,
                                       const struct definition *variable) {
    struct definition *found = NULL;
    for (size_t i = 0; i < version->definitions.count; i++) {
        struct definition *candidate = version->definitions.items[i];
        if (!have_same_name(candidate, variable) || find_key(other, candidate->key))
            continue;
        if (found)
            return NULL;
        found = candidate;
    }
    return found;
}

/* Whether the static's function is one that the compiler always emits. An inline or static function, with its statics,
 * also vanishes when the unit merely goes over to calling another overload. */
static bool was_always_compiled(const struct definition *variable) {
    for (size_t i = 0; i < variable->version->definitions.count; i++) {
        const struct definition *function = variable->version->definitions.items[i];
        if (function->kind == DEFINITION_FUNCTION && function->symbol->binding == STB_GLOBAL &&
            string_starts_with(function->key, "_Z") &&
            string_starts_with(variable->key + strlen("_ZZ"), function->key + strlen("_Z")))
            return true;
    }
    return false;
}

static struct definition *find_former(const struct planned_unit *unit, const struct definition *fresh) {
    struct definition *old = is_local_static(fresh) ? find_only_in(unit->before, unit->after, fresh) : NULL;
    if (!old || find_only_in(unit->after, unit->before, fresh) != fresh)
        return NULL;
    return was_always_compiled(old) || definition_location(old).line == definition_location(fresh).line ? old : NULL;
}

static struct identity *find_former_guard(struct program *program, const struct planned_unit *unit,
                                          const struct definition *guard) {
    char *key = string_format("_Z%s", guard->key + strlen("_ZGV"));
    const struct definition *variable = find_key(unit->after, key);
    free(key);
    const struct definition *former = variable ? find_former(unit, variable) : NULL;
    if (!former)
        return NULL;
    key = string_format("_ZGV%s", former->key + strlen("_Z"));
    const struct definition *own = find_key(unit->before, key);
    struct identity *old = own ? own->identity : program_external(program, former->identity->module, key);
    free(key);
    return old;
}

struct identity *renamed_statics_choose(struct program *program, const struct planned_unit *unit,
                                        const struct definition *fresh, struct identity *by_key) {
    bool is_guard = string_starts_with(fresh->key, "_ZGVZ");
    if (!unit->before || !(is_guard || is_local_static(fresh)))
        return by_key;
    if (by_key) { /* the old signature may come back beside the new one */
        const char *key = by_key->current->key;
        return !string_equal(key, fresh->key) && find_key(unit->after, key) ? NULL : by_key;
    }
    if (is_guard)
        return find_former_guard(program, unit, fresh);
    const struct definition *old = find_former(unit, fresh);
    return old ? old->identity : NULL;
}
