/* Distributions put the version into the library's name, each in its own way. They also move it away from its resource
 * folder, so libclang may not find that by itself, and Debian has the two in different packages. */
#include "source/libclang.h"

#include "base/file.h"
#include "base/memory.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    OLDEST_VERSION = 19,
    NEWEST_VERSION = 50 /* the last whose file names are tried */
};

/* CXString. This file is compiled without libclang's header. */
struct clang_string {
    const void *data;
    unsigned flags;
};

/* The library's major version, or 0 if it is not libclang. */
static int version_of(void *library) {
    struct clang_string (*get)(void) = dlsym(library, "clang_getClangVersion");
    const char *(*to_text)(struct clang_string) = dlsym(library, "clang_getCString");
    void (*dispose)(struct clang_string) = dlsym(library, "clang_disposeString");
    if (!get || !to_text || !dispose)
        return 0;
    struct clang_string banner = get();
    const char *found = strstr(to_text(banner), "version ");
    int version = found ? (int)strtol(found + strlen("version "), NULL, 10) : 0;
    dispose(banner);
    return version;
}

static char *find_resources(void *library, int version) {
    struct link_map *loaded;
    if (dlinfo(library, RTLD_DI_LINKMAP, &loaded) != 0)
        return NULL;
    char *file = path_resolve(NULL, loaded->l_name), *folder = path_directory(file), *found = NULL;
    char *places[] = {
        string_format("%s/clang/%d", folder, version), string_format("%s/../lib/clang/%d", folder, version),
        string_format("/usr/lib/llvm-%d/lib/clang/%d", version, version), string_format("/usr/lib/clang/%d", version)};
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        char *header = string_format("%s/include/stddef.h", places[i]);
        if (!found && access(header, R_OK) == 0)
            found = path_resolve(NULL, places[i]);
        free(header);
        free(places[i]);
    }
    free(folder);
    free(file);
    return found;
}

/* Returns the resource folder if this library will do. `version` becomes its version, if it can be loaded. */
static char *try_library(const char *name, int *version) {
    void *library = dlopen(name, RTLD_LAZY);
    if (!library)
        return NULL;
    int found = version_of(library);
    *version = found > *version ? found : *version;
    char *resources = found >= OLDEST_VERSION ? find_resources(library, found) : NULL;
    if (resources)
        dlopen(name, RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL);
    else
        dlclose(library);
    return resources;
}

static char *search(int *version) {
    char *resources = NULL;
    for (int major = OLDEST_VERSION; !resources && major <= NEWEST_VERSION; major++) {
        char *names[] = {string_format("libclang-%d.so.%d", major, major), string_format("libclang-%d.so.1", major),
                         string_format("libclang.so.%d.1", major)};
        for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
            resources = resources ? resources : try_library(names[i], version);
            free(names[i]);
        }
    }
    return resources ? resources : try_library("libclang.so", version);
}

static char *explain(const char *named, int version) {
    static const char install[] =
        "`sudo apt install libclang1-19 libclang-common-19-dev` (Fedora: `sudo dnf install clang-libs`)";
    if (version >= OLDEST_VERSION)
        return string_format("libclang %d lacks its own headers. Install them with `sudo apt install "
                             "libclang-common-%d-dev` (Fedora: `sudo dnf reinstall clang-libs`).",
                             version, version);
    if (named)
        return string_format("GRAFT_LIBCLANG names %s, which is not libclang %d or later. Unset it, and install "
                             "libclang with %s.",
                             named, OLDEST_VERSION, install);
    return string_format("libclang %d or later is not installed. Install it with %s.", OLDEST_VERSION, install);
}

char *libclang_load(char **problem) {
    const char *named = getenv("GRAFT_LIBCLANG");
    named = named && *named ? named : NULL;
    int version = 0;
    char *resources = named ? try_library(named, &version) : search(&version);
    if (!resources)
        *problem = explain(named, version);
    return resources;
}
