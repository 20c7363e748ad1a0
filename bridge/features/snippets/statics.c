/* The snippet's object holds its whole scope, of which the snippet uses little. So relocations are followed from
 * what the snippet's own file defines. The walk stops at whatever is bound to the game, and goes on through a
 * function that the game has only inlined. */
#include "features/snippets/statics.h"

#include "base/memory.h"
#include "binary/program/program.h"
#include "patch/code/relocation_target.h"

struct walk {
    const struct planned_unit *unit;
    const char *file;
    struct object_section_list sections; /* reached */
    struct definition_list *definitions;
};

static bool is_snippets(const struct walk *walk, const struct definition *definition) {
    return definition->has_die && string_equal(definition_location(definition).file, walk->file);
}

static void reach(struct walk *walk, const struct match *match, uint64_t address) {
    struct object_section *section = object_section_at(walk->unit->object, address);
    if (!section || (match && match_is_bound(match)))
        return;
    list_push_unique(&walk->sections, section);
    bool is_state = match && match->fresh->kind != DEFINITION_FUNCTION && !match->is_generation_local &&
                    (section->header->sh_flags & SHF_WRITE);
    if (is_state && match->fresh->has_die && !match->fresh->external && !is_snippets(walk, match->fresh))
        list_push_unique(walk->definitions, match->fresh);
}

static void follow_references(struct walk *walk, const struct object_section *section) {
    for (size_t i = 0; i < section->relocation_count; i++) {
        struct relocation_target target = relocation_target_of(walk->unit, section, &section->relocations[i]);
        if (!target.undefined)
            reach(walk, target.match, target.match ? target.match->fresh->symbol->address : target.address);
    }
}

void statics_find_unshared(const struct planned_unit *unit, const char *file, struct definition_list *definitions) {
    struct walk walk = {.unit = unit, .file = file, .definitions = definitions};
    for (size_t i = 0; i < unit->matches.count; i++) {
        const struct match *match = unit->matches.items[i];
        if (!match_is_bound(match) && is_snippets(&walk, match->fresh))
            reach(&walk, match, match->fresh->symbol->address);
    }
    for (size_t i = 0; i < walk.sections.count; i++)
        follow_references(&walk, walk.sections.items[i]);
    list_clear(&walk.sections);
}
