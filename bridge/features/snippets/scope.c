/* Each unit gets points for the text's names that it defines. If none has any, a slower search reads the debug info for
 * what has a name but no storage. */
#include "features/snippets/scope.h"

#include "base/memory.h"
#include "binary/program/program.h"
#include "build/project/project.h"
#include "features/snippets/console.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

struct query {
    struct string_list names;
    bool needs_cxx;
};

static void query_init(struct query *query, const char *text) {
    *query = (struct query){.needs_cxx = strstr(text, "::") != NULL};
    console_list_names(text, &query->names);
}

static bool is_asked(const struct query *query, const char *name) {
    size_t length = strlen(name);
    for (size_t i = 0; i < query->names.count; i++)
        if (strcspn(query->names.items[i], "(") == length && strncmp(query->names.items[i], name, length) == 0)
            return true;
    return false;
}

static bool is_named(const struct query *query, const struct definition *definition) {
    bool is_local = strchr(definition->key, '/') || string_starts_with(definition->key, "_ZZ");
    return definition->has_die && !is_local && is_asked(query, definition->name);
}

/* A static can be seen from its own unit alone, so it counts for more. Of overloads and instances, one counts. */
static unsigned score(const struct version *version, const struct query *query) {
    unsigned points = 0;
    struct const_string_list counted = {0};
    for (size_t i = 0; i < version->definitions.count; i++) {
        const struct definition *definition = version->definitions.items[i];
        if (is_named(query, definition) && !list_contains_string(&counted, definition->name)) {
            list_push(&counted, definition->name);
            points += definition->external ? 2 : 8;
        }
    }
    list_clear(&counted);
    return points;
}

/* Enumerators, folded constants, inlined functions and types. */
static unsigned count_mentions(Dwarf_Die *scope, const struct query *query) {
    unsigned count = 0;
    Dwarf_Die child;
    for (int end = dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);
        const char *name = dwarf_diename(&child);
        if (tag == DW_TAG_enumeration_type || tag == DW_TAG_namespace)
            count += count_mentions(&child, query);
        if (name && tag != DW_TAG_base_type && !dwarf_hasattr(&child, DW_AT_declaration))
            count += is_asked(query, name);
    }
    return count;
}

/* Between units that mention as much, the language decides, and then main(). */
static unsigned score_without_definitions(const struct version *version, const struct query *query) {
    Dwarf_Die unit = version->die;
    unsigned points = 1 + (version_find(version, "main", true) != NULL);
    if (unit.addr)
        points += 4 * count_mentions(&unit, query) + 2 * (query->needs_cxx && unit_is_cxx(version->unit->source));
    return points;
}

static const struct version *reloadable_version(struct program *program, struct live_unit *unit) {
    return unit->source && !unit->gone ? program_version(program, unit) : NULL;
}

static struct live_unit *find_best(struct program *program, const struct query *query,
                                   unsigned (*weigh)(const struct version *version, const struct query *query)) {
    struct live_unit *best = NULL;
    unsigned best_points = 0;
    for (size_t i = 0; i < program->units.count; i++) {
        const struct version *version = reloadable_version(program, program->units.items[i]);
        unsigned points = version ? weigh(version, query) : 0;
        if (points > best_points) {
            best = program->units.items[i];
            best_points = points;
        }
    }
    return best;
}

struct live_unit *scope_find(struct program *program, const char *text) {
    struct query query;
    query_init(&query, text);
    struct live_unit *best = find_best(program, &query, score);
    best = best ? best : find_best(program, &query, score_without_definitions);
    list_deinit(&query.names, free);
    return best;
}

/* The copies of a header's static function are all alike. */
static const struct definition *find_namesake(const struct version *version, const struct definition *own) {
    for (size_t i = 0; i < version->definitions.count; i++) {
        const struct definition *other = version->definitions.items[i];
        if (string_equal(other->key, own->key) && other->has_die &&
            (own->kind != DEFINITION_FUNCTION ||
             !string_equal(definition_location(own).file, definition_location(other).file)))
            return other;
    }
    return NULL;
}

const struct definition *scope_find_namesake(struct program *program, struct live_unit *scope, const char *text) {
    struct query query;
    query_init(&query, text);
    const struct version *chosen = program_version(program, scope);
    const struct definition *namesake = NULL;
    for (size_t i = 0; i < chosen->definitions.count && !namesake; i++) {
        const struct definition *own = chosen->definitions.items[i];
        for (size_t j = 0; !own->external && is_named(&query, own) && j < program->units.count && !namesake; j++) {
            const struct version *rival = reloadable_version(program, program->units.items[j]);
            const struct definition *other = rival && rival != chosen ? find_namesake(rival, own) : NULL;
            namesake = other && score(rival, &query) == score(chosen, &query) ? other : NULL;
        }
    }
    list_deinit(&query.names, free);
    return namesake;
}
