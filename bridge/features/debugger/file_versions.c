#include "features/debugger/file_versions.h"

#include "base/file.h"
#include "base/memory.h"
#include "binary/elf/units.h"

#include <dwarf.h>
#include <stdlib.h>

enum {
    /* So many recent versions get breakpoints even if no stack shows them, for the sake of calls that a pause can't
     * see, such as a fiber's. More would be slow: each version stops a running game for 100 ms per new breakpoint. */
    VERSION_LIMIT = 4
};

/* Adds the files of an image's line tables; only those of one name, unless that is null. */
static void list_files(struct image *image, const char *name, struct string_list *paths) {
    Dwarf_Die unit;
    for (Dwarf_CU *cursor = NULL; image_next_unit(image, &cursor, &unit);) {
        Dwarf_Files *files;
        Dwarf_Attribute attribute;
        size_t count = 0;
        const char *directory = dwarf_formstring(dwarf_attr(&unit, DW_AT_comp_dir, &attribute));
        if (dwarf_getsrcfiles(&unit, &files, &count) != 0)
            continue;
        for (size_t i = 0; i < count; i++) {
            const char *path = dwarf_filesrc(files, i, NULL, NULL);
            if (path && (!name || string_equal(path_name(path), name)))
                list_push(paths,
                          *path == '/' || !directory ? string_copy(path) : string_format("%s/%s", directory, path));
        }
    }
}

void waiting_generation_set(struct waiting_generation *waiting, struct image *image) {
    if (string_equal(waiting->path, image->path))
        return;
    waiting_generation_deinit(waiting);
    *waiting = (struct waiting_generation){.generation = image->generation, .path = string_copy(image->path)};
    list_files(image, NULL, &waiting->files);
}

void waiting_generation_deinit(struct waiting_generation *waiting) {
    free(waiting->path);
    list_deinit(&waiting->files, free);
}

/* A snippet's image bears the number of the next generation, but replaces no code. */
static bool is_snippet(const struct program *program, const struct image *image) {
    for (size_t i = 0; i < program->snippets.count; i++)
        if (program->snippets.items[i]->loaded == image)
            return true;
    return false;
}

static bool is_waiting(const struct program *program, const struct waiting_generation *waiting) {
    return waiting->path && waiting->generation > program->generation;
}

/* Adds `version` if one of the `spellings` leads to `file`. */
static void add_version(struct file_version_list *versions, struct file_version version,
                        const struct string_list *spellings, const char *file) {
    for (size_t i = 0; i < spellings->count && !version.spelling; i++) {
        const char *spelling = spellings->items[i];
        char *resolved = string_equal(path_name(spelling), path_name(file)) ? path_resolve(NULL, spelling) : NULL;
        if (string_equal(resolved, file))
            version.spelling = string_copy(spelling);
        free(resolved);
    }
    if (version.spelling)
        list_push(versions, version);
}

static bool is_among(const struct uint32_list *numbers, unsigned number) {
    for (size_t i = 0; i < numbers->count; i++)
        if (numbers->items[i] == number)
            return true;
    return false;
}

/* lldb learns that a generation is retired only when the next one is loaded. */
static void list_known(const struct program *program, struct uint32_list *numbers) {
    for (size_t i = 0; i < program->images.count; i++) {
        const struct image *image = program->images.items[i];
        if (image->generation && (!image->retirement.at || image->retirement.at == program->generation) &&
            !is_snippet(program, image))
            list_push(numbers, image->generation);
    }
}

struct file_versions file_versions_find(const struct program *program, const struct waiting_generation *waiting,
                                        const char *file, const struct uint32_list *active) {
    struct file_versions versions = {0};
    if (is_waiting(program, waiting))
        add_version(&versions.generations, (struct file_version){waiting->generation, waiting->path, .waiting = true},
                    &waiting->files, file);
    struct image_by_number used = {0};
    program_find_used_generations(program, false, &used);
    for (size_t i = program->images.count; i-- > 0;) {
        struct image *image = program->images.items[i];
        if (!image->generation && image->dwarf && !image->is_runtime)
            list_push(&versions.build_modules, image->name);
        bool is_recent = !image->retirement.at && versions.generations.count < VERSION_LIMIT;
        bool has_call = image->retirement.last_seen + 1 >= program->generation || is_among(active, image->generation);
        if (!image->generation || !(is_recent || has_call || map_get(&used, (uintptr_t)image)) ||
            is_snippet(program, image))
            continue;
        struct string_list spellings = {0};
        list_files(image, path_name(file), &spellings);
        add_version(&versions.generations,
                    (struct file_version){.generation = image->generation, .module = image->path}, &spellings, file);
        list_deinit(&spellings, free);
    }
    map_clear(&used);
    list_known(program, &versions.known);
    return versions;
}

void file_versions_deinit(struct file_versions *versions) {
    for (size_t i = 0; i < versions->generations.count; i++)
        free(versions->generations.items[i].spelling);
    list_clear(&versions->generations);
    list_clear(&versions->build_modules);
    list_clear(&versions->known);
}
