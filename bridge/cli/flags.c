/* `graft flags`: what a game's build must add. cmake/GraftEnable.cmake and the pkg-config files give the same.
 *
 * The output is used as $(graft flags), where a shell splits at spaces and ignores quotes. So if the installation's
 * path has a space or another special character, the flags name it through a link in the user's data folder. */
#include "cli/commands.h"

#include "base/file.h"
#include "base/memory.h"
#include "doctor/tools.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    /* Before this, g++ fails to link duplicate inline functions that have patchable entries.
     * cmake/patchable-entries.specs mends that. */
    FIRST_GCC_THAT_LINKS = 13,
    /* From this on, the optimizer can be told not to split, narrow or replace a static. */
    FIRST_CLANG_THAT_KEEPS_STATICS = 17
};

enum linker {
    LINKER_UNKNOWN,
    LINKER_READS_SCRIPTS,
    LINKER_GOLD,
    LINKER_MOLD
};

static bool is_plain(const char *path) {
    for (const unsigned char *at = (const unsigned char *)path; *at; at++)
        if (*at < 0x80 && !isalnum(*at) && !strchr("/._-+@=", *at))
            return false;
    return true;
}

static void make_folders(char *path) {
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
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
        make_folders(alias);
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

static char *shell_quote(const char *text) {
    struct buffer quoted = {0};
    buffer_format(&quoted, "'");
    for (; *text; text++)
        buffer_append(&quoted, *text == '\'' ? "'\\''" : text, *text == '\'' ? 4 : 1);
    buffer_format(&quoted, "'");
    return buffer_release(&quoted);
}

/* The installation's folder, as it can stand in the middle of a word. */
static char *printable_prefix(void) {
    char *prefix = path_in_installation(".");
    if (is_plain(prefix))
        return prefix;
    char *printable = make_alias(prefix);
    if (!printable) {
        fprintf(stderr,
                "graft: The path %s is quoted in these flags, so they work in make and with eval, but not as a plain "
                "$(graft flags). To avoid that, set XDG_DATA_HOME to a folder of yours with no space in its path.\n",
                prefix);
        printable = shell_quote(prefix);
    }
    free(prefix);
    return printable;
}

/* Takes what -fuse-ld does, or the program's name: lld, ld.lld-19, /usr/bin/ld.gold. */
static enum linker identify_linker(const char *given) {
    const char *name = path_name(given);
    name += string_starts_with(name, "ld.") ? 3 : 0;
    if (string_equal(name, "ld") || string_equal(name, "bfd") || string_equal(name, "lld") ||
        string_starts_with(name, "lld-"))
        return LINKER_READS_SCRIPTS;
    return string_equal(name, "gold") ? LINKER_GOLD : string_equal(name, "mold") ? LINKER_MOLD : LINKER_UNKNOWN;
}

static void print_compile_flags(const char *prefix, struct toolchain compiler) {
    printf("-g -fpatchable-function-entry=16,14 -falign-functions=16%s -I%s/include\n",
           !compiler.is_clang ? ""
           : compiler.version < FIRST_CLANG_THAT_KEEPS_STATICS
               ? " -fstandalone-debug"
               : " -fstandalone-debug -fkeep-persistent-storage-variables",
           prefix);
}

/* The runtime is linked even where the linker sees no use for it, so these flags may stand before the objects. */
static void print_link_flags(const char *prefix, struct toolchain compiler, enum linker linker) {
    printf("-Wl,--push-state,--no-as-needed %s/lib/libgraft.so -Wl,--pop-state", prefix);
    if (!string_equal(prefix, "/usr"))
        printf(" -Wl,-rpath,%s/lib", prefix);
    bool needs_mending = !compiler.is_clang && compiler.version < FIRST_GCC_THAT_LINKS;
    if (needs_mending && linker == LINKER_READS_SCRIPTS)
        printf(" -B%s/share/graft/ -specs=patchable-entries.specs", prefix);
    if (needs_mending && linker == LINKER_GOLD)
        printf(" -Wl,--gc-sections");
    printf(" -pthread\n");
}

static int print_cmake_option(const struct call *call) {
    if (call->options.count > 1)
        return call_reject(call, "--cmake goes with no other option: CMake knows the compiler and the linker.");
    char *prefix = printable_prefix();
    printf("-DCMAKE_PROJECT_INCLUDE=%s/lib/cmake/Graft/GraftProject.cmake\n", prefix);
    free(prefix);
    return EXIT_SUCCESS;
}

static int print_flags(const struct call *call) {
    if (call_has(call, "cmake"))
        return print_cmake_option(call);
    const char *command = call_value(call, "compiler"), *linker_name = call_value(call, "linker");
    enum linker linker = identify_linker(linker_name ? linker_name : "ld");
    if (linker == LINKER_UNKNOWN)
        return call_reject(call, "The linker '%s' is not known. Name bfd (GNU ld), gold, lld or mold.", linker_name);
    struct toolchain compiler;
    char *error;
    if (!compiler_examine(command ? command : "cc", &compiler, &error)) {
        char *message = string_format("%s Name your gcc or clang with --compiler.", error);
        free(error);
        return command_fail(message);
    }
    char *prefix = printable_prefix();
    if (call_has(call, "libs"))
        print_link_flags(prefix, compiler, linker);
    else
        print_compile_flags(prefix, compiler);
    free(prefix);
    return EXIT_SUCCESS;
}

static const struct command_option options[] = {
    {"libs", NULL, "print the link flags instead"},
    {"compiler", "CC", "the compiler that will get the flags (default: cc)"},
    {"linker", "NAME", "bfd (GNU ld, the default), gold, lld or mold"},
    {"cmake", NULL, "print the option that enables a whole CMake project"},
    {0},
};

const struct subcommand flags_command = {
    .name = "flags",
    .summary = "print the flags for a reloadable build",
    .details = "Prints the compile flags for a reloadable build in C or C++. The link flags are\n"
               "for a game that calls graft.h or is built with g++; it still runs without Graft.\n"
               "\n"
               "  cc $(graft flags) -c game.c\n"
               "  cc game.o $(graft flags --libs) -o game\n"
               "  cmake -B build -DCMAKE_BUILD_TYPE=Debug $(graft flags --cmake)",
    .options = {options},
    .run = print_flags,
};
