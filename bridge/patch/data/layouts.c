/* A type is identified by its key and the file that defines it, so one tag may mean different types in different units.
 * A frame such as main()'s keeps the description that it was compiled with through any number of migrations. But every
 * migration recompiles all the units that use the type, so the description from the newest generation is the one that
 * holds.
 *
 * All of this is worked out from the units' versions, and only cached here. */
#include "patch/data/layouts.h"

#include "base/memory.h"

#include <stdlib.h>

struct layouts *layouts_create(struct sources *sources) {
    struct layouts *layouts = memory_alloc(sizeof *layouts);
    layouts->catalogs.sources = sources;
    return layouts;
}

void layouts_forget(struct layouts *layouts) {
    map_clear(&layouts->chains);
    catalogs_deinit(&layouts->catalogs);
}

void layouts_destroy(struct layouts *layouts) {
    if (layouts)
        layouts_forget(layouts);
    free(layouts);
}

static unsigned generation_of(const struct catalog_entry *entry) {
    return entry->catalog->version->generation;
}

static void chain(struct layouts *layouts, struct catalog_entry *entry) {
    struct catalog_entry *first = map_get(&layouts->chains, entry->key), **link = &first;
    while (*link && generation_of(*link) > generation_of(entry))
        link = &(*link)->next;
    entry->next = *link;
    *link = entry;
    map_put(&layouts->chains, first->key, first);
}

struct catalog *layouts_learn(struct layouts *layouts, struct live_unit *unit) {
    size_t known = unit->versions.count;
    struct catalog *earlier = NULL;
    for (; known > 0; known--) {
        struct version *version = unit->versions.items[known - 1];
        struct catalog *catalog = catalogs_get(&layouts->catalogs, &version->die);
        if (catalog->version) {
            earlier = catalog;
            break;
        }
    }
    for (size_t i = known; i < unit->versions.count; i++) {
        struct version *version = unit->versions.items[i];
        struct catalog *catalog = catalogs_get(&layouts->catalogs, &version->die);
        catalog->version = version;
        for (size_t j = 0; j < catalog->entries.count; j++) {
            struct catalog_entry *entry = catalog->entries.items[j];
            struct catalog_entry *old = earlier ? catalog_counterpart(earlier, entry) : NULL;
            if (old)
                old->later = entry;
            chain(layouts, entry);
        }
        earlier = catalog;
    }
    return earlier;
}

struct catalog_entry *layouts_newest(struct layouts *layouts, const char *key, const char *file) {
    struct catalog_entry *newest = NULL;
    for (;;) {
        struct catalog_entry *entry = map_get(&layouts->chains, key);
        while (entry && !string_equal(entry_file(entry), file))
            entry = entry->next;
        if (!entry || !entry->later)
            return entry ? entry : newest;
        /* It has been renamed since, or moved to another file. */
        newest = entry->later;
        key = newest->key;
        file = entry_file(newest);
    }
}

static bool is_running(struct program *program, const struct catalog_entry *entry) {
    struct version *version = entry->catalog->version;
    return version && version == program_version(program, version->unit);
}

static struct catalog_entry *live_entry(struct layouts *layouts, struct program *program, struct catalog_entry *entry) {
    struct catalog_entry *newest = layouts_newest(layouts, entry->key, entry_file(entry));
    /* Macros may give one header's type different layouts in different units. */
    if (!newest || (is_running(program, entry) && !type_same_layout(entry_type(entry), entry_type(newest))))
        return entry;
    return newest;
}

struct catalog_entry *layouts_definition(struct layouts *layouts, struct program *program, const char *key) {
    struct catalog_entry *found = NULL;
    for (struct catalog_entry *entry = map_get(&layouts->chains, key); entry; entry = entry->next) {
        struct catalog_entry *live = live_entry(layouts, program, entry);
        if (found && live != found)
            return NULL;
        found = live;
    }
    return found;
}

struct type *layouts_live(struct layouts *layouts, struct program *program, struct type *type) {
    struct catalog_entry *entry = catalogs_entry(&layouts->catalogs, type);
    if (entry)
        entry = entry->is_declaration ? layouts_definition(layouts, program, entry->key)
                                      : live_entry(layouts, program, entry);
    return entry ? entry_type(entry) : type;
}
