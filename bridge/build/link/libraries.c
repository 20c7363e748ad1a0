/* The candidates are the libraries that a compiler links by itself or that come with libc, and then those that the
 * build names. Some functions, such as atexit() and __divti3(), exist only in an archive. */
#include "build/link/libraries.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/process.h"
#include "binary/dwarf/die.h"
#include "build/link/linked_libraries.h"

#include <ar.h>
#include <dwarf.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct library {
    char *path;
    struct image *shared;
    Elf *archive;
};
DEFINE_LIST(library_list, struct library *);

struct libraries {
    struct library_list all;
    bool listed;
    size_t system_count; /* the first so many come with the compiler or libc */
    char *folder, *libc;
};

struct libraries *libraries_create(const char *folder) {
    struct libraries *libraries = memory_alloc(sizeof *libraries);
    libraries->folder = string_copy(folder);
    return libraries;
}

static void library_destroy(struct library *self) {
    image_destroy(self->shared);
    elf_end(self->archive);
    free(self->path);
    free(self);
}

void libraries_destroy(struct libraries *libraries) {
    if (!libraries)
        return;
    list_deinit(&libraries->all, library_destroy);
    free(libraries->folder);
    free(libraries->libc);
    free(libraries);
}

static Elf *open_archive(const char *path) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return NULL;
    Elf *archive = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    elf_cntl(archive, ELF_C_FDDONE);
    close(descriptor);
    return archive;
}

/* Takes over `path`. */
static void add(struct libraries *libraries, char *path) {
    struct library *library = memory_alloc(sizeof *library);
    const char *error;
    library->path = path;
    if (string_ends_with(path, ".a"))
        library->archive = open_archive(path);
    else
        library->shared = image_create(path, path, 0, &error);
    list_push(&libraries->all, library);
}

static void add_compiler_support(struct libraries *libraries, const char *compiler) {
    struct process_result result;
    char *arguments[] = {(char *)compiler, "-print-libgcc-file-name", NULL};
    if (process_run(&(struct process_options){.arguments = arguments, .timeout_ms = 5000}, &result))
        add(libraries, memory_copy(buffer_string(&result.output), strcspn(buffer_string(&result.output), "\n")));
    process_result_deinit(&result);
}

static void add_mentioned(struct libraries *libraries, struct program *program, const char *system) {
    struct string_list folders = {0}, paths = {0};
    list_push(&folders, string_copy(libraries->folder));
    for (size_t i = 0; i < program->units.count; i++) {
        const struct live_unit *unit = program->units.items[i];
        const struct version *built = unit->source && unit->versions.count ? unit->versions.items[0] : NULL;
        const char *directory = built && built->die.addr ? die_string((Dwarf_Die *)&built->die, DW_AT_comp_dir) : NULL;
        if (directory)
            strings_add(&folders, directory);
    }
    linked_libraries_find(&folders, system, &paths);
    for (size_t i = 0; i < paths.count; i++)
        add(libraries, paths.items[i]);
    list_clear(&paths);
    list_deinit(&folders, free);
}

static void list_candidates(struct libraries *libraries, struct program *program, const char *compiler) {
    static const char *const beside_libc[] = {"libc_nonshared.a", "libm.so.6",     "libmvec.so.1",
                                              "libstdc++.so.6",   "libgcc_s.so.1", "libatomic.so.1"};
    libraries->listed = true;
    add_compiler_support(libraries, compiler);
    for (size_t i = 0; i < program->images.count && !libraries->libc; i++)
        if (string_equal(program->images.items[i]->name, "libc.so.6"))
            libraries->libc = string_copy(program->images.items[i]->path);
    char *system = path_directory(libraries->libc ? libraries->libc : "/usr/lib/");
    for (size_t i = 0; i < sizeof beside_libc / sizeof *beside_libc; i++)
        add(libraries, string_format("%s/%s", system, beside_libc[i]));
    libraries->system_count = libraries->all.count;
    add_mentioned(libraries, program, system);
    free(system);
}

static bool find_member(Elf *archive, const char *symbol, struct library_find *found) {
    size_t count = 0, file_size = 0;
    const Elf_Arsym *index = elf_getarsym(archive, &count);
    const char *file = elf_rawfile(archive, &file_size);
    for (size_t i = 0; index && i < count; i++) {
        size_t start = index[i].as_off + sizeof(struct ar_hdr);
        if (!string_equal(index[i].as_name, symbol) || start > file_size)
            continue;
        found->member = file + start;
        found->member_size = strtoul(((const struct ar_hdr *)(file + index[i].as_off))->ar_size, NULL, 10);
        return found->member_size <= file_size - start;
    }
    return false;
}

bool libraries_find(struct libraries *libraries, struct program *program, const char *compiler, const char *symbol,
                    struct library_find *found) {
    if (!libraries->listed)
        list_candidates(libraries, program, compiler);
    for (size_t i = 0; i < libraries->all.count; i++) {
        const struct library *library = libraries->all.items[i];
        const struct symbol *shared = library->shared ? image_global(library->shared, symbol) : NULL;
        *found = (struct library_find){.path = library->path};
        if (shared && shared->exported)
            return true;
        if (!library->archive || !find_member(library->archive, symbol, found))
            continue;
        /* A member of a system archive is linked together with libc, so that what it calls gets libc's current
         * versions. */
        if (i < libraries->system_count)
            *found = (struct library_find){.path = library->path, .libc = libraries->libc};
        return true;
    }
    return false;
}
