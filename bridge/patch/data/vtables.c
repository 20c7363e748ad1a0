/* A class's vtable symbol is a group of tables, one for each vptr of a complete object:
 *
 *     offsets for virtual bases, the offset to the object's top, its type_info, | the functions
 *
 * A vptr holds the address at the bar, an address point. While a class keeps its bases, the tables keep their order, so
 * the n-th point of the old group becomes the n-th of the new, whether the group moves or is rewritten in place. Debug
 * info doesn't mention vtables: a class is found through its destructor, or else by the symbol's name. */
#include "patch/data/vtables.h"

#include "base/demangle.h"
#include "base/memory.h"
#include "binary/dwarf/location.h"
#include "patch/data/stale_code.h"

#include <stdlib.h>
#include <string.h>

struct vtable {
    struct image *image;
    const struct symbol *symbol;
    const struct match *match; /* null unless the plan defines it */
    const struct conversion
        *conversion; /* null if its class is unknown, and for a table that serves only during construction */
};

static bool is_vtable(const char *name) {
    return string_starts_with(name, "_ZTV") || string_starts_with(name, "_ZTC");
}

/* ---- Classes ---- */

static struct type *class_by_destructor(struct changes *changes, const struct vtable *vtable) {
    const char *name = vtable->symbol->name + strlen("_ZTV");
    bool is_nested = *name == 'N';
    char *key = *name == 'Z' ? NULL : string_format("_ZN%.*sD0Ev", (int)strlen(name) - 2 * is_nested, name + is_nested);
    const struct symbol *symbol = key ? image_global(vtable->image, key) : NULL;
    free(key);
    struct definition *destructor =
        symbol ? program_function_at(changes->plan->program, image_symbol_address(vtable->image, symbol)) : NULL;
    if (!destructor || !destructor->has_die)
        return NULL;
    const struct type *signature = types_read(&changes->layouts->catalogs.types, &destructor->die);
    return signature->member_count ? signature->members[0].type->target : NULL;
}

/* A catalog's keys leave out anonymous namespaces, and the parameters of a function around the class. */
static char *key_of(const char *name) {
    static const char anonymous[] = "(anonymous namespace)::";
    struct buffer key = {0};
    for (int angles = 0, parentheses = 0; *name; name++) {
        while (!angles && string_starts_with(name, anonymous))
            name += strlen(anonymous);
        angles += (*name == '<') - (*name == '>');
        parentheses += !angles && *name == '(';
        if (!parentheses)
            buffer_append(&key, name, 1);
        parentheses -= !angles && *name == ')';
    }
    return buffer_release(&key);
}

static char *key_of_vtable(const char *symbol) {
    static const char prefix[] = "vtable for ";
    char *name = demangle(symbol);
    char *key = name && string_starts_with(name, prefix) ? key_of(name + strlen(prefix)) : NULL;
    free(name);
    return key;
}

/* The version that is sure to describe the class: that of the vtable's own unit, or of the snippet that has it. */
static const struct version *find_home(const struct program *program, const struct vtable *vtable) {
    for (size_t i = 0; i < program->snippets.count; i++)
        if (program->snippets.items[i]->loaded == vtable->image)
            return program->snippets.items[i];
    return vtable->match ? vtable->match->live->current->version : NULL;
}

static struct type *class_by_name(struct changes *changes, const struct vtable *vtable) {
    char *key = key_of_vtable(vtable->symbol->name);
    /* Several units may each have a class of this name to themselves. */
    const struct version *version = find_home(changes->plan->program, vtable);
    struct catalog_entry *entry =
        key && version ? map_get(&catalogs_get(&changes->layouts->catalogs, (Dwarf_Die *)&version->die)->by_key, key)
                       : NULL;
    if (key && !entry)
        entry = layouts_definition(changes->layouts, changes->plan->program, key);
    free(key);
    return entry ? entry_type(entry) : NULL;
}

static void add_vtable(struct vtables *vtables, struct vtable vtable) {
    struct changes *changes = vtables->conversions->changes;
    struct type *type = NULL;
    if (string_starts_with(vtable.symbol->name, "_ZTV") && !(type = class_by_destructor(changes, &vtable)))
        type = class_by_name(changes, &vtable);
    vtable.conversion = type ? conversions_get_target(vtables->conversions, type, type) : NULL;
    vtable.conversion = vtable.conversion && vtable.conversion->old->cpp.has_vptr ? vtable.conversion : NULL;
    if (vtable.conversion || vtable.match)
        list_push(&vtables->all, memory_copy(&vtable, sizeof vtable));
}

void vtables_init(struct vtables *vtables, struct conversions *conversions) {
    const struct plan *plan = conversions->changes->plan;
    struct match_by_number matches = {0};
    *vtables = (struct vtables){.conversions = conversions};
    for (size_t i = 0; i < conversions->changes->matches.count; i++) {
        struct match *match = conversions->changes->matches.items[i];
        if (!match->live || !is_vtable(match->fresh->key))
            continue;
        map_put(&matches, match->live->address, match);
        vtables->any_moves |= match->moves;
    }
    for (size_t i = 0; i < plan->program->images.count; i++) {
        struct image *image = plan->program->images.items[i];
        size_t count = 0;
        const struct symbol *symbols = image->dwarf && !image->is_runtime ? image_symbols(image, &count) : NULL;
        for (size_t j = 0; j < count; j++) {
            uint64_t address = image->bias + symbols[j].address;
            /* The others are copies that only gave their contents to the live vtable, or places that a vtable has
             * moved away from. */
            if (is_vtable(symbols[j].name) && symbols[j].size &&
                program_follow_moves(plan->program, address) == address)
                add_vtable(vtables, (struct vtable){image, &symbols[j], map_get(&matches, address), NULL});
        }
    }
    map_clear(&matches);
}

void vtables_deinit(struct vtables *vtables) {
    list_deinit(&vtables->all, free);
    list_clear(&vtables->rows);
}

/* ---- At a pause ---- */

/* Returns a copy of the game's memory, or null if it can't be read. */
static uint64_t *read_words(const struct target_memory *memory, uint64_t address, uint64_t size) {
    uint64_t *words = memory_alloc(size + sizeof *words);
    if (target_read(memory, address, words, size))
        return words;
    free(words);
    return NULL;
}

/* The offsets are small, so the first address is the type_info, if there is one. */
static uint64_t find_type_info(const struct plan *plan, const uint64_t *words, size_t count) {
    for (size_t i = 0; i < count; i++) {
        bool is_new = words[i] - plan->image->start < plan->image->end - plan->image->start;
        struct image *image = is_new ? plan->image : program_image_at(plan->program, words[i]);
        const struct symbol *symbol = image ? image_symbol_at(image, words[i]) : NULL;
        if (image)
            return symbol && string_starts_with(symbol->name, "_ZTI") ? words[i] : 0;
    }
    return 0;
}

/* Appends a row for each address point. Returns false if they can't be found, as for a class with virtual bases under
 * -fno-rtti. */
static bool find_points(const struct vtables *vtables, const struct vtable *vtable, const struct target_memory *memory,
                        uint64_t address, uint64_t size, struct wire_vptr_list *points) {
    uint64_t *words = read_words(memory, address, size);
    size_t count = words ? size / sizeof *words : 0;
    uint64_t type_info = find_type_info(vtables->conversions->changes->plan, words, count);
    const struct type *type = vtable->conversion ? vtable->conversion->old : NULL;
    bool is_known = type_info || (count > 2 && !words[0] && !words[1] && type &&
                                  !(type->member_count && type->members[type->member_count - 1].is_virtual));
    for (size_t i = 1; is_known && i < count; i++) {
        struct wire_vptr point = {.old_value = address + (i + 1) * sizeof *words,
                                  .offset = -words[i - 1],
                                  .type = vtable->conversion ? vtable->conversion->index : WIRE_NO_TYPE};
        if (words[i] == type_info && (type_info || i == 1 || (int64_t)words[i - 1] < 0))
            list_push(points, point);
    }
    free(words);
    return is_known;
}

static bool is_outdated(const struct vtables *vtables, const struct vtable *vtable) {
    return (vtable->match && vtable->match->moves) ||
           (vtable->conversion && (conversion_is_changed(vtable->conversion) ||
                                   changes_shift_virtuals(vtables->conversions->changes, vtable->conversion->old)));
}

static bool add_rows(struct vtables *vtables, const struct vtable *vtable, const struct target_memory *memory) {
    struct wire_vptr_list before = {0}, after = {0};
    const struct match *match = vtable->match;
    uint64_t address = vtable->image->bias + vtable->symbol->address;
    bool outdated = is_outdated(vtables, vtable);
    bool good = find_points(vtables, vtable, memory, address, vtable->symbol->size, &before) || !outdated;
    if (match)
        find_points(vtables, vtable, memory, match->fresh->address, match->fresh->size, &after);
    struct wire_vptr *old = before.items;
    const struct wire_vptr *new = after.items;
    for (size_t i = 0; i < before.count; i++) {
        if (match && before.count == after.count &&
            !(vtable->conversion && vtable->conversion->wire.flags & WIRE_DROPS_VPTRS))
            old[i].new_value = new[i].old_value + (match->moves ? 0 : address - match->fresh->address);
        else if (!match && !outdated)
            old[i].new_value = old[i].old_value;
    }
    list_append(&vtables->rows, before.items, before.count);
    list_clear(&before);
    list_clear(&after);
    return good;
}

/* ---- Classes whose objects get their vptrs anew ---- */

/* The plan's vtable for the class, which may be its first. */
static const struct match *find_new_vtable(const struct vtables *vtables, const struct conversion *conversion) {
    struct changes *changes = vtables->conversions->changes;
    for (size_t i = 0; i < vtables->all.count; i++) {
        const struct vtable *vtable = vtables->all.items[i];
        if (vtable->match && vtable->conversion && vtable->conversion->wire.old.id == conversion->wire.old.id)
            return vtable->match;
    }
    const struct match *found = NULL;
    for (size_t i = 0; i < changes->plan->units.count && !found; i++) {
        struct planned_unit *unit = changes->plan->units.items[i];
        for (size_t j = 0; j < unit->matches.count && !found; j++) {
            const struct match *match = unit->matches.items[j];
            char *key = string_starts_with(match->fresh->key, "_ZTV") ? key_of_vtable(match->fresh->key) : NULL;
            struct catalog_entry *entry =
                key ? map_get(&catalogs_get(&changes->fresh, &unit->after->die)->by_key, key) : NULL;
            found = entry && changes_identify(changes, entry_type(entry)) == conversion->wire.new.id ? match : NULL;
            free(key);
        }
    }
    return found;
}

/* Whether an object of a class without a vptr may really be of a derived class of the same size, which needs another
 * vtable. */
static bool is_ambiguous(struct changes *changes, const struct conversion *conversion) {
    for (size_t i = 0; !conversion->old->cpp.has_vptr && i < changes->changed.count; i++) {
        struct type *other = changes->changed.items[i]->old;
        if (other->size == conversion->old->size && changes_identify(changes, other) != conversion->wire.old.id &&
            changes_derives_from(changes, other, conversion->wire.old.id))
            return true;
    }
    return false;
}

static void list_new_vptrs(struct vtables *vtables, struct conversion *conversion, const struct target_memory *memory) {
    struct conversions *conversions = vtables->conversions;
    const struct match *match =
        is_ambiguous(conversions->changes, conversion) ? NULL : find_new_vtable(vtables, conversion);
    struct wire_vptr_list found = {0};
    if (match)
        find_points(vtables, &(struct vtable){.conversion = conversion}, memory, match->fresh->address,
                    match->fresh->size, &found);
    const struct wire_vptr *points = found.items;
    uint64_t shift = match && match->live && !match->moves ? match->live->address - match->fresh->address : 0;
    conversion->wire.vptrs.first = (uint32_t)conversions->values.count;
    conversion->wire.vptrs.count = (uint32_t)found.count;
    for (uint32_t i = 0; i < conversion->wire.vptrs.count; i++) {
        struct wire_value vptr = {(int64_t)points[i].offset, (int64_t)(points[i].old_value + shift), 0};
        list_push(&conversions->values, vptr);
    }
    list_clear(&found);
}

/* ---- All of them ---- */

/* Vtables, VTTs and type_infos point into each other. One that stays in place gets its new contents, since what it
 * points at may have moved. */
static void rewrite_table(const struct match *match, const struct target_memory *memory, struct commit *commit) {
    const char *key = match->fresh->key;
    if (!match->live || match->moves ||
        !(is_vtable(key) || string_starts_with(key, "_ZTT") || string_starts_with(key, "_ZTI")))
        return;
    uint64_t size = match->fresh->size;
    uint64_t *old = read_words(memory, match->live->address, size),
             *new = read_words(memory, match->fresh->address, size);
    if (old && new &&memcmp(old, new, size) != 0)
        commit_write(commit, match->live->address, new, size);
    free(old);
    free(new);
}

static int compare_rows(const struct wire_vptr *a, const struct wire_vptr *b) {
    return (a->old_value > b->old_value) - (a->old_value < b->old_value);
}

bool vtables_locate(struct vtables *vtables, const struct stale_code_list *stale_code,
                    const struct target_memory *memory, struct commit *commit, struct diagnostic_list *diagnostics) {
    const struct planned_unit_list *units = &vtables->conversions->changes->plan->units;
    vtables->rows.count = 0;
    for (size_t i = 0; i < vtables->all.count; i++) {
        const struct vtable *vtable = vtables->all.items[i];
        if (add_rows(vtables, vtable, memory))
            continue;
        struct location location = {.file = units->items[0]->unit->file};
        diagnostic_add(diagnostics, DIAGNOSTIC_LAYOUT_OF_CLASS,
                       vtable->conversion ? location_of_die(vtables->conversions->changes->fresh.sources,
                                                            &vtable->conversion->new->die)
                                          : location,
                       "The %s changes, but without RTTI there is no telling which objects use it.",
                       vtable->symbol->name);
        return false;
    }
    for (size_t i = 0; i < vtables->conversions->all.count; i++)
        if (vtables->conversions->all.items[i]->wire.flags & WIRE_NEEDS_VPTRS)
            list_new_vptrs(vtables, vtables->conversions->all.items[i], memory);
    for (size_t i = 0; i < stale_code->count; i++) {
        struct wire_vptr row = {.old_value = stale_code->items[i].address, .offset = WIRE_OLD_CODE};
        list_push(&vtables->rows, row);
    }
    list_sort(&vtables->rows, compare_rows);
    list_for_each (match, &vtables->conversions->changes->matches)
        rewrite_table(*match, memory, commit);
    return true;
}
