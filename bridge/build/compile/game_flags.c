#include "build/compile/game_flags.h"

#include "base/file.h"
#include "base/memory.h"
#include "binary/arch/arch.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    /* Before this, g++ fails to link duplicate inline functions that have patchable entries.
     * cmake/patchable-entries.specs mends that. */
    FIRST_GCC_THAT_LINKS = 13,
    /* From this on, the optimizer can be told not to split, narrow or replace a static. */
    FIRST_CLANG_THAT_KEEPS_STATICS = 17
};

void game_flags_add_include(const char *prefix, struct string_list *flags) {
    list_push(flags, string_format("-I%s/include", prefix));
}

void game_flags_add_compile(const char *prefix, struct toolchain compiler, struct string_list *flags) {
    arguments_add(flags, "-g", NULL);
    arguments_add_all(flags, arch.entry_room_flags);
    if (compiler.is_clang)
        arguments_add(flags, "-fstandalone-debug", NULL);
    if (compiler.is_clang && compiler.version >= FIRST_CLANG_THAT_KEEPS_STATICS)
        arguments_add(flags, "-fkeep-persistent-storage-variables", NULL);
    game_flags_add_include(prefix, flags);
}

void game_flags_add_link(const char *prefix, struct toolchain compiler, enum linker linker, struct string_list *flags) {
    arguments_add(flags, "-Wl,--push-state,--no-as-needed", NULL);
    list_push(flags, string_format("%s/lib/libgraft.so", prefix));
    arguments_add(flags, "-Wl,--pop-state", NULL);
    if (!string_equal(prefix, "/usr"))
        list_push(flags, string_format("-Wl,-rpath,%s/lib", prefix));
    bool needs_mending = !compiler.is_clang && compiler.version < FIRST_GCC_THAT_LINKS;
    if (needs_mending && linker == LINKER_READS_SCRIPTS) {
        list_push(flags, string_format("-B%s/share/graft/", prefix));
        arguments_add(flags, "-specs=patchable-entries.specs", NULL);
    }
    if (needs_mending && linker == LINKER_GOLD)
        arguments_add(flags, "-Wl,--gc-sections", NULL);
    arguments_add(flags, "-pthread", NULL);
}

static bool is_plain(const char *path) {
    for (const unsigned char *at = (const unsigned char *)path; *at; at++)
        if (*at < 0x80 && !isalnum(*at) && !strchr("/._-+@=", *at))
            return false;
    return true;
}

/* A link to `prefix` whose own path is plain, or null. */
static char *make_alias(const char *prefix) {
    const char *data = getenv("XDG_DATA_HOME"), *home = getenv("HOME");
    bool has_data = data && data[0] == '/';
    if (!has_data && (!home || home[0] != '/'))
        return NULL;
    char *alias = string_format("%s%s/graft-links/%016" PRIx64, has_data ? data : home, has_data ? "" : "/.local/share",
                                memory_hash(0, prefix, strlen(prefix)));
    if (is_plain(alias)) {
        char *folder = path_directory(alias);
        folder_make(folder);
        free(folder);
        if (symlink(prefix, alias) == 0)
            return alias;
        char *target = path_resolve(NULL, alias);
        bool exists = string_equal(target, prefix);
        free(target);
        if (exists)
            return alias;
    }
    free(alias);
    return NULL;
}

char *game_flags_plain_prefix(void) {
    char *prefix = path_in_installation(".");
    if (is_plain(prefix))
        return prefix;
    char *alias = make_alias(prefix);
    free(prefix);
    return alias;
}

enum linker linker_identify(const char *given) {
    const char *name = path_name(given);
    name += string_starts_with(name, "ld.") ? 3 : 0;
    if (string_equal(name, "ld") || string_equal(name, "bfd") || string_equal(name, "lld") ||
        string_starts_with(name, "lld-"))
        return LINKER_READS_SCRIPTS;
    return string_equal(name, "gold") ? LINKER_GOLD : string_equal(name, "mold") ? LINKER_MOLD : LINKER_UNKNOWN;
}
