/* Each unit gets points for the text's names that it defines. If no unit gets any, a slower search reads the debug
 * info for things that have a name but no storage. */
#include "features/snippets/scope.h"

#include "base/memory.h"
#include "binary/program/program.h"
#include "build/project/project.h"
#include "features/snippets/console.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

struct typed_text {
    struct string_list names;
    bool needs_cxx;
};

static void typed_init(struct typed_text *typed, const char *text) {
    *typed = (struct typed_text){.needs_cxx = strstr(text, "::") != NULL};
    console_list_names(text, &typed->names);
}

static bool has_name(const struct typed_text *typed, const char *name) {
    size_t length = strlen(name);
    for (size_t i = 0; i < typed->names.count; i++)
        if (strcspn(typed->names.items[i], "(") == length && strncmp(typed->names.items[i], name, length) == 0)
            return true;
    return false;
}

static bool is_named(const struct typed_text *typed, const struct definition *definition) {
    bool is_local = strchr(definition->key, '/') || string_starts_with(definition->key, "_ZZ");
    return definition->has_die && !is_local && has_name(typed, definition->name);
}

/* A static can be seen from its own unit alone, so it counts for more. Of overloads and instances, one counts. */
static unsigned score(const struct version *version, const struct typed_text *typed) {
    unsigned points = 0;
    struct const_string_list counted = {0};
    for (size_t i = 0; i < version->definitions.count; i++) {
        const struct definition *definition = version->definitions.items[i];
        if (is_named(typed, definition) && !list_contains_string(&counted, definition->name)) {
            list_push(&counted, definition->name);
            points += definition->external ? 2 : 8;
        }
    }
    list_clear(&counted);
    return points;
}

/* Counts the enumerators, folded constants, inlined functions and types that the text names. */
static unsigned count_mentions(Dwarf_Die *scope, const struct typed_text *typed) {
    unsigned count = 0;
    Dwarf_Die child;
    for (int end = dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);
        const char *name = dwarf_diename(&child);
        if (tag == DW_TAG_enumeration_type || tag == DW_TAG_namespace)
            count += count_mentions(&child, typed);
        if (name && tag != DW_TAG_base_type && !dwarf_hasattr(&child, DW_AT_declaration))
            count += has_name(typed, name);
    }
    return count;
}

/* Between units that mention as much, the language decides, and then main(). */
static unsigned score_without_definitions(const struct version *version, const struct typed_text *typed) {
    Dwarf_Die unit = version->die;
    unsigned points = 1 + (version_find(version, "main", true) != NULL);
    if (unit.addr)
        points += 4 * count_mentions(&unit, typed) + 2 * (typed->needs_cxx && unit_is_cxx(version->unit->source));
    return points;
}

static const struct version *reloadable_version(struct program *program, struct live_unit *unit) {
    return unit->source && !unit->gone ? program_version(program, unit) : NULL;
}

static struct live_unit *find_best(struct program *program, const struct typed_text *typed,
                                   unsigned (*weigh)(const struct version *version, const struct typed_text *typed)) {
    struct live_unit *best = NULL;
    unsigned best_points = 0;
    for (size_t i = 0; i < program->units.count; i++) {
        const struct version *version = reloadable_version(program, program->units.items[i]);
        unsigned points = version ? weigh(version, typed) : 0;
        if (points > best_points) {
            best = program->units.items[i];
            best_points = points;
        }
    }
    return best;
}

struct live_unit *scope_guess(struct program *program, const char *text) {
    struct typed_text typed;
    typed_init(&typed, text);
    struct live_unit *best = find_best(program, &typed, score);
    best = best ? best : find_best(program, &typed, score_without_definitions);
    list_deinit(&typed.names, free);
    return best;
}

/* The copies of a header's static function are all alike, so they don't count. */
static const struct definition *find_same_name(const struct version *version, const struct definition *own) {
    for (size_t i = 0; i < version->definitions.count; i++) {
        const struct definition *other = version->definitions.items[i];
        if (string_equal(other->key, own->key) && other->has_die &&
            (own->kind != DEFINITION_FUNCTION ||
             !string_equal(definition_location(own).file, definition_location(other).file)))
            return other;
    }
    return NULL;
}

const struct definition *scope_find_ambiguous(struct program *program, struct live_unit *scope, const char *text) {
    struct typed_text typed;
    typed_init(&typed, text);
    const struct version *chosen = program_version(program, scope);
    const struct definition *found = NULL;
    for (size_t i = 0; i < chosen->definitions.count && !found; i++) {
        const struct definition *own = chosen->definitions.items[i];
        for (size_t j = 0; !own->external && is_named(&typed, own) && j < program->units.count && !found; j++) {
            const struct version *rival = reloadable_version(program, program->units.items[j]);
            const struct definition *other = rival && rival != chosen ? find_same_name(rival, own) : NULL;
            found = other && score(rival, &typed) == score(chosen, &typed) ? other : NULL;
        }
    }
    list_deinit(&typed.names, free);
    return found;
}
