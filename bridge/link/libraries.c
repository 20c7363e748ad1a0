/* The candidates are the libraries that a compiler links by itself or that come with libc. Some functions, such as
 * atexit() and __divti3(), exist only in an archive. */
#include "link/libraries.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/process.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct library {
    char *path;
    struct image *shared;
    Elf *archive;
};

struct libraries {
    struct list all; /* of struct library */
    bool listed;
    const char *libc;
};

struct libraries *libraries_create(void) {
    return memory_alloc(sizeof(struct libraries));
}

static void library_destroy(void *library) {
    struct library *self = library;
    image_destroy(self->shared);
    elf_end(self->archive);
    free(self->path);
    free(self);
}

void libraries_destroy(struct libraries *libraries) {
    if (!libraries)
        return;
    list_deinit(&libraries->all, library_destroy);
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

static void list_candidates(struct libraries *libraries, struct program *program, const char *compiler) {
    static const char *const beside_libc[] = {"libc_nonshared.a", "libm.so.6",     "libmvec.so.1",
                                              "libstdc++.so.6",   "libgcc_s.so.1", "libatomic.so.1"};
    libraries->listed = true;
    add_compiler_support(libraries, compiler);
    for (size_t i = 0; i < program->images.count; i++) {
        const struct image *image = program->images.items[i];
        if (!string_equal(image->name, "libc.so.6"))
            continue;
        libraries->libc = image->path;
        char *folder = path_directory(image->path);
        for (size_t j = 0; j < sizeof beside_libc / sizeof *beside_libc; j++)
            add(libraries, string_format("%s/%s", folder, beside_libc[j]));
        free(folder);
    }
}

static bool defines(const struct library *library, const char *symbol) {
    const struct symbol *found = library->shared ? image_global(library->shared, symbol) : NULL;
    size_t count = 0;
    const Elf_Arsym *members = library->archive ? elf_getarsym(library->archive, &count) : NULL;
    for (size_t i = 0; members && i < count; i++)
        if (string_equal(members[i].as_name, symbol))
            return true;
    return found && found->exported;
}

bool libraries_find(struct libraries *libraries, struct program *program, const char *compiler, const char *symbol,
                    struct list *paths) {
    if (!libraries->listed)
        list_candidates(libraries, program, compiler);
    for (size_t i = 0; i < libraries->all.count; i++) {
        const struct library *library = libraries->all.items[i];
        if (!defines(library, symbol))
            continue;
        list_push_unique(paths, library->path);
        /* What a member calls in turn must get libc's current versions. */
        if (library->archive && libraries->libc)
            list_push_unique(paths, (void *)libraries->libc);
        return true;
    }
    return false;
}
