#include "features/doctor/loading_checks.h"

#include "base/file.h"
#include "base/memory.h"
#include "binary/elf/symbols.h"
#include "binary/frame_boundary.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static void add_folders(struct string_list *folders, const char *search_path, const char *origin) {
    char *copy = string_copy(search_path), *rest = NULL;
    for (char *folder = strtok_r(copy, ":", &rest); folder; folder = strtok_r(NULL, ":", &rest)) {
        size_t skipped = string_starts_with(folder, "$ORIGIN") ? 7 : string_starts_with(folder, "${ORIGIN}") ? 9 : 0;
        list_push(folders, string_format("%s%s", skipped ? origin : "", folder + skipped));
    }
    free(copy);
}

static struct string_list search_folders(struct image *image) {
    struct string_list folders = {0}, paths = image_dynamic_strings(image, DT_RPATH),
                       newer = image_dynamic_strings(image, DT_RUNPATH);
    char *variable = getenv("LD_LIBRARY_PATH"), *origin = path_directory(image->path);
    if (variable)
        list_push(&paths, variable);
    list_take(&paths, &newer);
    for (size_t i = 0; i < paths.count; i++)
        add_folders(&folders, paths.items[i], origin);
    free(origin);
    list_clear(&newer);
    list_clear(&paths);
    return folders;
}

static struct image *open_library(const struct string_list *folders, const char *name) {
    struct image *library = NULL;
    for (size_t i = 0; i < folders->count && !library; i++) {
        char *path = path_resolve(folders->items[i], name);
        const char *error;
        library = image_create(path, path, 0, &error);
        free(path);
    }
    return library;
}

static bool is_wanted(const struct image_list *images, struct image *library) {
    for (size_t i = 0; i < images->count; i++)
        if (string_equal(images->items[i]->path, library->path))
            return false;
    return !string_equal(library->name, "libgraft.so") && !string_starts_with(library->path, "/usr/");
}

void doctor_open_libraries(struct image_list *images) {
    for (size_t i = 0; i < images->count; i++) {
        struct string_list folders = search_folders(images->items[i]),
                           names = image_dynamic_strings(images->items[i], DT_NEEDED);
        for (size_t j = 0; j < names.count; j++) {
            struct image *library = open_library(&folders, names.items[j]);
            if (library && is_wanted(images, library))
                list_push(images, library);
            else
                image_destroy(library);
        }
        list_clear(&names);
        list_deinit(&folders, free);
    }
}

/* A C++ function's symbol holds its plain name, after that name's length. */
static bool has_function(const struct image_list *images, const char *name) {
    char *mangled = string_format("%zu%s", strlen(name), name);
    bool found = false;
    for (size_t i = 0; i < images->count && !found; i++) {
        size_t count;
        const struct symbol *symbols = image_symbols(images->items[i], &count);
        found = image_import(images->items[i], name) != NULL;
        for (size_t j = 0; j < count && !found; j++) {
            const char *symbol = symbols[j].name;
            found = symbols[j].type == STT_FUNC &&
                    (string_equal(symbol, name) || (string_starts_with(symbol, "_Z") && strstr(symbol, mangled)));
        }
    }
    free(mangled);
    return found;
}

static bool has_interpreter(struct image *program) {
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(program->elf, i, &segment); i++)
        if (segment.p_type == PT_INTERP)
            return true;
    return false;
}

static bool has_usual_safe_point(const struct image_list *images) {
    bool found = has_function(images, "graft_poll");
    for (const char *const *name = frame_boundary_functions; *name && !found; name++)
        found = has_function(images, *name);
    return found;
}

void doctor_examine_loading(const struct image_list *images, const char *safe_point, struct diagnostic_list *findings) {
    struct image *program = images->items[0];
    struct location whole = {.file = program->path};
    struct stat status;
    if (!has_interpreter(program)) {
        /* An image with no interpreter is static, or else a plugin, which has the safe point of the game that loads
         * it. */
        if (image_global(program, "main") || !image_section(program, ".dynamic"))
            diagnostic_add(findings, DIAGNOSTIC_RUNTIME_UNLOADABLE, whole,
                           "%s is static, so it can load neither Graft's runtime nor new code. Link it without "
                           "-static.",
                           program->name);
    } else if (stat(program->path, &status) == 0 && (status.st_mode & (S_ISUID | S_ISGID))) {
        diagnostic_add(findings, DIAGNOSTIC_RUNTIME_UNLOADABLE, whole,
                       "%s is set-user-ID or set-group-ID, and Graft stays out of such programs. Run chmod ug-s on it.",
                       program->name);
    } else if (safe_point && !has_function(images, safe_point)) {
        diagnostic_add(findings, DIAGNOSTIC_SAFE_POINT_ABSENT, whole, "%s has no function '%s' to be the safe point.",
                       program->name, safe_point);
    } else if (!safe_point && !has_usual_safe_point(images)) {
        diagnostic_add(findings, DIAGNOSTIC_SAFE_POINT_ABSENT, whole,
                       "%s has no safe point, so edits to code will go in at any moment, and edits that move data "
                       "will be refused.",
                       program->name);
    }
}
