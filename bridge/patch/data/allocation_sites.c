/* This file guesses. Debug info doesn't say what a call of malloc() is for. It does say which types the calling
 * function has pointers to, and the function's signature suggests whether it allocates for its callers. Only units that
 * can see a changed type have their locals read. */
#include "patch/data/allocation_sites.h"

#include "base/memory.h"
#include "binary/elf/slots.h"
#include "binary/elf/units.h"
#include "binary/program/program.h"
#include "patch/data/containers/containers.h"
#include "patch/data/payloads.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

struct survey {
    struct allocation_sites *sites;
    struct conversions *conversions;
    struct image *image;
    struct wire_site site; /* the row being built: the unit's part is set once, and the rest for each function */
    bool closely;
};

static uint32_t list_end(const struct allocation_sites *sites) {
    return (uint32_t)sites->lists.count;
}

static void add_to_list(struct allocation_sites *sites, uint32_t first, uint32_t type) {
    for (uint32_t i = first; i < list_end(sites); i++)
        if (sites->lists.items[i] == type)
            return;
    list_push(&sites->lists, type);
}

static bool peel_type_of(Dwarf_Die *die, Dwarf_Die *type) {
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), type) &&
           dwarf_peel_type(type, type) == 0;
}

/* Whether the DIE's type is void * or char *, with this many stars. */
static bool is_raw_pointer(Dwarf_Die *die, int stars) {
    Dwarf_Die type = *die;
    for (; stars; stars--)
        if (!peel_type_of(&type, &type) || dwarf_tag(&type) != DW_TAG_pointer_type)
            return false;
    return !peel_type_of(&type, &type) || (dwarf_tag(&type) == DW_TAG_base_type && dwarf_bytesize(&type) == 1);
}

static bool is_size(Dwarf_Die *parameter) {
    const char *name = dwarf_diename(parameter);
    return name && (strcasestr(name, "size") || strcasestr(name, "bytes") || string_equal(name, "sz"));
}

static bool allocates_for_others(Dwarf_Die *function) {
    Dwarf_Die child;
    for (int end = dwarf_child(function, &child); !end; end = dwarf_siblingof(&child, &child))
        if (dwarf_tag(&child) == DW_TAG_formal_parameter && is_size(&child))
            return true;
    return is_raw_pointer(function, 1);
}

/* Marks a changed type that some local holds by value, or points at. */
static void note_use(struct survey *survey, struct type *type) {
    struct changes *changes = survey->conversions->changes;
    uint32_t use = type->kind == TYPE_POINTER ? WIRE_POINTED_AT_BY_LOCAL : WIRE_HELD_BY_LOCAL;
    if (type->kind == TYPE_POINTER)
        type = type->target;
    while (type->kind == TYPE_ARRAY)
        type = type->target;
    while (use == WIRE_HELD_BY_LOCAL && type->cpp.argument && container_class_of(type)->holds_argument)
        type = type->cpp.argument;
    uint64_t id = changes_identify(changes, type);
    for (size_t i = 0; i < changes->changed.count; i++) {
        const struct change *change = changes->changed.items[i];
        struct conversion *conversion = conversions_get(survey->conversions, change->old, change->new);
        if (conversion->wire.flags & WIRE_CANDIDATE && conversion->wire.old.id == id && !change->entry->in_library)
            conversion->wire.flags |= use;
    }
}

/* Notes the type that a local, or a function's result, points at. */
static void mention(struct survey *survey, Dwarf_Die *die) {
    struct type *type = changes_old_type(survey->conversions->changes, die);
    note_use(survey, type);
    uint32_t index =
        type->kind == TYPE_POINTER ? conversions_get_target(survey->conversions, type->target, type->target)->index : 0;
    if (index != WIRE_NO_TYPE)
        add_to_list(survey->sites, survey->site.first_mentioned, index);
}

static void mention_locals(struct survey *survey, Dwarf_Die *scope, unsigned depth) {
    Dwarf_Die child;
    for (int end = depth > TYPE_DEPTH_LIMIT || dwarf_child(scope, &child); !end;
         end = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_variable)
            mention(survey, &child);
        else if (tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine)
            mention_locals(survey, &child, depth + 1);
    }
}

/* std::forward and std::move return a reference, which is no sign of an object on the heap. */
static bool only_passes_on(Dwarf_Die *function) {
    const char *name = dwarf_diename(function);
    return name && (string_starts_with(name, "forward<") || string_starts_with(name, "move<"));
}

static void survey_function(struct survey *survey, Dwarf_Die *function) {
    struct wire_site *site = &survey->site;
    if (!dwarf_hasattr(function, DW_AT_low_pc) && !dwarf_hasattr(function, DW_AT_ranges))
        return;
    site->kind = allocates_for_others(function) ? WIRE_SITE_GENERIC : WIRE_SITE_PLAIN;
    site->first_mentioned = list_end(survey->sites);
    if (survey->closely && site->kind == WIRE_SITE_PLAIN && !only_passes_on(function)) {
        mention(survey, function);
        mention_locals(survey, function, 0);
    }
    site->mentioned_count = list_end(survey->sites) - site->first_mentioned;
    Dwarf_Addr base, start, end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(function, at, &base, &start, &end)) > 0;) {
        site->start = survey->image->bias + start;
        site->end = survey->image->bias + end;
        if (start > 1 && start < end) /* 0 and 1 mark code that the linker discarded */
            list_push(&survey->sites->rows, *site);
    }
}

static void survey_scope(struct survey *survey, Dwarf_Die *scope, unsigned depth) {
    Dwarf_Die child;
    for (int end = depth > TYPE_DEPTH_LIMIT || dwarf_child(scope, &child); !end;
         end = dwarf_siblingof(&child, &child)) {
        if (dwarf_tag(&child) == DW_TAG_subprogram)
            survey_function(survey, &child);
        else if (dwarf_tag(&child) == DW_TAG_namespace)
            survey_scope(survey, &child, depth + 1);
    }
}

static void survey_unit(struct survey *survey, Dwarf_Die *unit, struct version *version) {
    struct changes *changes = survey->conversions->changes;
    struct catalog *catalog = version ? catalogs_get(&changes->layouts->catalogs, &version->die) : NULL;
    survey->site.first_known = list_end(survey->sites);
    survey->closely = false;
    for (size_t i = 0; i < changes->changed.count; i++) {
        const struct change *change = changes->changed.items[i];
        const struct conversion *conversion = conversions_get(survey->conversions, change->old, change->new);
        if (!(conversion->wire.flags & WIRE_CANDIDATE))
            continue;
        struct catalog_entry *had = catalog ? map_get(&catalog->by_key, change->entry->key) : NULL;
        if (!version || changes_may_reach(changes, change, version->unit) ||
            (had && changes_live(changes, entry_type(had)) == change->old))
            add_to_list(survey->sites, survey->site.first_known, conversion->index);
    }
    survey->site.known_count = list_end(survey->sites) - survey->site.first_known;
    survey->closely = survey->site.known_count > 0;
    survey_scope(survey, unit, 0);
    if (survey->closely && version)
        payloads_survey(survey->conversions, &version->die, version->generation);
}

static void add_generic(struct allocation_sites *sites, uint64_t start, uint64_t end) {
    struct wire_site site = {.start = start, .end = end, .kind = WIRE_SITE_GENERIC};
    list_push(&sites->rows, site);
}

/* Names that begin with an underscore belong to the C and C++ libraries, or are mangled. */
static bool names_an_allocator(const char *name) {
    return name && name[0] != '_' && strcasestr(name, "alloc");
}

static void add_library_allocator(struct allocation_sites *sites, uint64_t start, uint64_t end) {
    struct wire_site site = {.start = start, .end = end, .kind = WIRE_SITE_FOREIGN, .serves_the_game = true};
    list_push(&sites->rows, site);
}

/* Adds the allocators that a module of the game can call in libraries without debug info. A shared library counts as a
 * whole, since its inner functions have no symbols. */
static void add_library_allocators(struct allocation_sites *sites, struct program *program, struct image *module) {
    size_t count;
    const struct symbol *symbols = image_symbols(module, &count);
    for (const struct symbol *symbol = symbols; symbol < symbols + count; symbol++) {
        uint64_t start = module->bias + symbol->address;
        Dwarf_Die unit;
        if (symbol->type == STT_FUNC && names_an_allocator(symbol->name) && !image_unit_at(module, start, &unit))
            add_library_allocator(sites, start, start + symbol->size);
    }
    const struct image_slot *slots = image_slots(module, &count);
    for (const struct image_slot *slot = slots; slot < slots + count; slot++) {
        struct resolution found;
        if (names_an_allocator(slot->name) && program_resolve(program, module, slot->name, &found) && found.image &&
            !found.image->dwarf && !image_global(found.image, "malloc"))
            add_library_allocator(sites, found.image->start, found.image->end);
    }
}

static int compare_sites(const struct wire_site *a, const struct wire_site *b) {
    if (a->start != b->start)
        return a->start > b->start ? 1 : -1;
    if (a->end != b->end)
        return a->end > b->end ? 1 : -1;
    return (a->known_count > b->known_count) - (a->known_count < b->known_count);
}

void allocation_sites_init(struct allocation_sites *sites, struct conversions *conversions) {
    struct program *program = conversions->changes->plan->program;
    struct version_by_number versions = {0};
    bool has_cpp = false; /* if not, only libraries call operator new, such as a graphics driver */
    for (size_t i = 0; i < program->units.count; i++) {
        const struct live_unit *unit = program->units.items[i];
        for (size_t j = 0; j < unit->versions.count; j++) {
            struct version *version = unit->versions.items[j];
            map_put(&versions, (uintptr_t)(version->loaded_die.addr ? version->loaded_die.addr : version->die.addr),
                    version);
            has_cpp |= version_is_cpp(version);
        }
    }
    *sites = (struct allocation_sites){0};
    list_push(&sites->rows, (struct wire_site){0});
    add_generic(sites, 0, 1); /* a sanitizer's hooks don't tell the site */
    for (size_t i = 0; i < program->images.count; i++) {
        struct survey survey = {sites, conversions, program->images.items[i], {0}, false};
        Dwarf_Die unit;
        bool is_cpp_library =
            string_starts_with(survey.image->name, "libstdc++") || string_starts_with(survey.image->name, "libc++");
        if (is_cpp_library && has_cpp)
            add_generic(sites, survey.image->start, survey.image->end);
        else if (!is_cpp_library)
            for (Dwarf_CU *cursor = NULL; !survey.image->is_runtime && image_next_unit(survey.image, &cursor, &unit);)
                survey_unit(&survey, &unit, map_get(&versions, (uintptr_t)unit.addr));
        if (survey.image->dwarf && !survey.image->is_runtime && !survey.image->generation && !is_cpp_library)
            add_library_allocators(sites, program, survey.image);
    }
    list_sort(&sites->rows, compare_sites);
    map_clear(&versions);
}

void allocation_sites_deinit(struct allocation_sites *sites) {
    list_clear(&sites->rows);
    list_clear(&sites->lists);
}
