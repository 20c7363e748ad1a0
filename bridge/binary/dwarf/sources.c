/* Asked for a unit's file table, libdw decodes the whole line program and keeps it, which for a large game takes
 * several times the size of its debug info. So the tables of such a game are read through a second handle, which is
 * closed every few units. */
#include "binary/dwarf/sources.h"

#include "base/file.h"
#include "base/map.h"
#include "base/memory.h"
#include "binary/dwarf/die.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    UNITS_PER_HANDLE = 32
};

struct source_name {
    char *spelling;   /* the compiler's folder, if need be, and the name */
    const char *name; /* points at the name in `spelling` */
    char *path;       /* null until it is asked for */
};
DEFINE_LIST(source_name_list, struct source_name *);
DEFINE_MAP(source_name_map, const char *, struct source_name *);
DEFINE_MAP(name_table_by_number, uint64_t, struct source_name_list *);
DEFINE_LIST(dwarf_list, Dwarf *);

struct sources {
    struct string_list prefix_maps;
    struct source_name_map names;       /* by spelling */
    struct dwarf_list large;            /* see sources_expect_many() */
    struct name_table_by_number tables; /* by the address of one of their units */
    Dwarf *handle;                      /* the second handle */
    unsigned handle_uses;
};

struct sources *sources_create(void) {
    return memory_alloc(sizeof(struct sources));
}

static void source_name_destroy(struct source_name *name) {
    free(name->spelling);
    free(name->path);
    free(name);
}

static void table_destroy(struct source_name_list *table) {
    list_clear(table);
    free(table);
}

void sources_destroy(struct sources *sources) {
    if (!sources)
        return;
    dwarf_end(sources->handle);
    map_deinit(&sources->tables, table_destroy);
    list_clear(&sources->large);
    map_deinit(&sources->names, source_name_destroy);
    list_deinit(&sources->prefix_maps, free);
    free(sources);
}

void sources_take_prefix_maps(struct sources *sources, struct string_list *maps) {
    list_take(&sources->prefix_maps, maps);
}

void sources_expect_many(struct sources *sources, Dwarf *dwarf) {
    list_push(&sources->large, dwarf);
}

/* The file that `path` was before the map OLD=NEW, or null if there is none. Compilers may drop a leading "./". */
static char *unmap(const char *map, const char *path) {
    const char *given = strchr(map, '=') + 1;
    bool is_prefixed = string_starts_with(path, given) && !string_starts_with(path, "../");
    if (!is_prefixed && path[0] == '/')
        return NULL;
    char *original = string_format("%.*s/%s", (int)(given - 1 - map), map, path + (is_prefixed ? strlen(given) : 0));
    char *resolved = access(original, F_OK) == 0 ? path_resolve(NULL, original) : NULL;
    free(original);
    return resolved;
}

static const char *path_of(const struct sources *sources, struct source_name *name) {
    if (name->path)
        return name->path;
    const struct string_list *maps = &sources->prefix_maps;
    bool exists_as_spelled = name->spelling[0] == '/' && access(name->spelling, F_OK) == 0;
    for (size_t i = 0; !exists_as_spelled && !name->path && i < maps->count; i++)
        name->path = unmap(maps->items[i], name->spelling);
    for (size_t i = 0; !exists_as_spelled && !name->path && i < maps->count; i++)
        name->path = unmap(maps->items[i], name->name);
    if (!name->path)
        name->path = path_resolve(NULL, name->spelling);
    return name->path;
}

static struct source_name *find_name(struct sources *sources, Dwarf_Die *unit, const char *name) {
    const char *directory = die_string(unit, DW_AT_comp_dir);
    char *spelling = name[0] == '/' || !directory ? string_copy(name) : string_format("%s/%s", directory, name);
    struct source_name *found = map_get(&sources->names, spelling);
    if (found) {
        free(spelling);
        return found;
    }
    found = memory_alloc(sizeof *found);
    *found = (struct source_name){.spelling = spelling, .name = spelling + strlen(spelling) - strlen(name)};
    map_put(&sources->names, spelling, found);
    return found;
}

const char *sources_resolve(struct sources *sources, Dwarf_Die *unit, const char *name) {
    return name ? path_of(sources, find_name(sources, unit, name)) : NULL;
}

static Dwarf *second_handle(struct sources *sources, Elf *elf) {
    if (dwarf_getelf(sources->handle) != elf || ++sources->handle_uses == UNITS_PER_HANDLE) {
        dwarf_end(sources->handle);
        sources->handle = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
        sources->handle_uses = 0;
    }
    return sources->handle;
}

static const struct source_name_list *table_of(struct sources *sources, Dwarf *dwarf, Dwarf_Die *unit) {
    struct source_name_list *table = map_get(&sources->tables, (uintptr_t)unit->addr);
    if (table)
        return table;
    map_put(&sources->tables, (uintptr_t)unit->addr, table = memory_alloc(sizeof *table));
    Dwarf_Die reopened;
    Dwarf_Files *files;
    size_t count;
    if (dwarf_offdie(second_handle(sources, dwarf_getelf(dwarf)), dwarf_dieoffset(unit), &reopened) &&
        dwarf_getsrcfiles(&reopened, &files, &count) == 0)
        for (size_t i = 0; i < count; i++)
            list_push(table, find_name(sources, unit, dwarf_filesrc(files, i, NULL, NULL)));
    return table;
}

const char *sources_numbered(struct sources *sources, Dwarf_Die *unit, size_t number) {
    Dwarf *dwarf = dwarf_cu_getdwarf(unit->cu);
    if (dwarf_tag(unit) == DW_TAG_compile_unit && list_contains(&sources->large, dwarf)) {
        const struct source_name_list *table = table_of(sources, dwarf, unit);
        return number < table->count ? path_of(sources, table->items[number]) : NULL;
    }
    Dwarf_Files *files;
    size_t count;
    return dwarf_getsrcfiles(unit, &files, &count) == 0
               ? sources_resolve(sources, unit, dwarf_filesrc(files, number, NULL, NULL))
               : NULL;
}
