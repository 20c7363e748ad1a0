#include "build/intercept/invocation.h"

#include "base/file.h"
#include "base/memory.h"
#include "binary/arch/arch.h"
#include "build/compile/game_flags.h"
#include "build/compile/words.h"

#include <stdlib.h>
#include <string.h>

/* The tables hold fnmatch patterns, and end with null. */

static const char *const stops_before_link[] = {"-[cSE]", "-M", "-MM", "-fsyntax-only", "--precompile", NULL};
static const char *const makes_no_code[] = {"-E", "-M", "-MM", "-fsyntax-only", NULL};
static const char *const without_libc[] = {"-r", "-nostdlib", "-nodefaultlibs", "-nostartfiles", "-nolibc", NULL};
static const char *const left_alone[] = {"-cc1*", "-###", NULL};
static const char *const headers[] = {"*.h", "*.hh", "*.hpp", "*.hxx", "*.h++", "*.H", NULL};
static const char *const strips[] = {"-s", "-S", "-x", "-strip-*", "--strip-all", "--strip-debug", "--discard-all",
                                     NULL};
static const char *const link_time_optimizes[] = {"-flto*", "-f*fat-lto-objects", "-fwhole-program*",
                                                  "-fvirtual-function-elimination", NULL};
/* What CMake, Meson and Autoconf learn from their tests, they keep for later builds that Graft has no part in. */
static const char *const compiler_tests[] = {"*/CMakeFiles/CMakeScratch/*",
                                             "*/CMakeFiles/CMakeTmp/*",
                                             "*/CMakeFiles/*/CompilerId*",
                                             "*/meson-private/*",
                                             "*/conftest.*",
                                             NULL};

static bool has_option(const struct string_list *words, const char *const *patterns) {
    for (size_t i = 0; i < words->count; i += command_option_takes_value(words->items[i]) ? 2 : 1)
        if (word_matches(words->items[i], patterns))
            return true;
    return false;
}

/* ---- What stands in the way of a reload ---- */

/* "-Wl,-s,-z,now" gives "-Wl,-z,now", and "-Wl,-s" gives null. */
static char *without_stripping(const char *option) {
    struct buffer kept = {0};
    char *parts = string_copy(option + strlen("-Wl,"));
    for (char *rest = parts, *part; (part = strsep(&rest, ","));)
        if (!word_matches(part, strips))
            buffer_format(&kept, "%s,%s", kept.size ? "" : "-Wl", part);
    free(parts);
    return kept.size ? buffer_release(&kept) : NULL;
}

/* The word as it is to be passed on, or null. */
static char *filter_word(const struct invocation *invocation, const char *word) {
    if (string_starts_with(word, "-Wl,"))
        return without_stripping(word);
    bool links_statically = string_equal(word, "-static") || string_equal(word, "-static-pie");
    bool drops = string_equal(word, "-s") || (links_statically && invocation->uses_libc) ||
                 (word_matches(word, link_time_optimizes) && !invocation->links);
    return drops ? NULL : string_copy(word);
}

static void filter_words(struct invocation *invocation, const struct string_list *words) {
    char **word = words->items;
    for (size_t i = 0; i < words->count; i++) {
        if (!command_option_takes_value(word[i]) || !word[i + 1]) {
            char *kept = filter_word(invocation, word[i]);
            invocation->dropped_any |= !string_equal(kept, word[i]);
            if (kept)
                list_push(&invocation->words, kept);
            continue;
        }
        if (string_equal(word[i], "-Xlinker") && word_matches(word[i + 1], strips))
            invocation->dropped_any = true;
        else
            arguments_add(&invocation->words, word[i], word[i + 1], NULL);
        i++;
    }
}

/* ---- What the compiler is about to do ---- */

struct reading {
    const char *language; /* the latest -x, or null */
    bool has_link_input, is_foreign;
};

static bool is_compiler_test(const struct invocation *invocation, const char *input) {
    char *path = string_format("%s/%s", input[0] == '/' ? "" : invocation->directory, input);
    char *folder = string_format("%s/", invocation->directory);
    bool is_test = word_matches(path, compiler_tests) || word_matches(folder, compiler_tests);
    free(folder);
    free(path);
    return is_test;
}

static void read_input(struct invocation *invocation, struct reading *reading, char *input) {
    const char *language = string_equal(reading->language, "none") ? NULL : reading->language;
    bool is_header = language ? string_equal(language, "c-header") || string_equal(language, "c++-header")
                              : word_matches(input, headers);
    bool is_source =
        language ? string_equal(language, "c") || string_equal(language, "c++") : language_of(input) != LANGUAGE_OTHER;
    list_push(is_header || is_source ? &invocation->sources : &invocation->objects, input);
    reading->has_link_input |= !is_header;
    reading->is_foreign |= is_compiler_test(invocation, input);
}

/* The value of words[0] if that is the option `name`, joined to it or in the next word; else null. */
static char *value_of(char **words, const char *name) {
    if (!string_starts_with(words[0], name))
        return NULL;
    return words[0][strlen(name)] ? words[0] + strlen(name) : words[1];
}

static void read_option(struct invocation *invocation, struct reading *reading, char **words) {
    char *value;
    if ((value = value_of(words, "-x")))
        reading->language = value;
    else if ((value = value_of(words, "-o")) || (value = value_of(words, "--output=")))
        invocation->output = value;
    else if ((value = value_of(words, "-l")))
        list_push(&invocation->libraries, value);
    else if ((value = value_of(words, "-L")))
        list_push(&invocation->library_folders, value);
    else if ((value = value_of(words, "--target=")) || (value = value_of(words, "-target")))
        reading->is_foreign |= !word_matches(value, arch.triplets);
}

static struct reading read_words(struct invocation *invocation) {
    struct reading reading = {0};
    char **word = invocation->words.items;
    for (size_t i = 0; i < invocation->words.count; i += command_option_takes_value(word[i]) ? 2 : 1) {
        if (word[i][0] == '-' && word[i][1])
            read_option(invocation, &reading, word + i);
        else
            read_input(invocation, &reading, word[i]);
    }
    return reading;
}

bool invocation_init(struct invocation *invocation, const char *directory, char *const *arguments) {
    *invocation = (struct invocation){.directory = directory, .given = arguments};
    struct string_list words = {0};
    arguments_add_all(&words, (const char *const *)arguments);
    /* If a response file can't be read, the run is left alone, and the compiler reports that. */
    char *problem = words_expand_response_files(&words, directory);
    bool is_usable = !problem && !has_option(&words, left_alone) && !has_option(&words, arch.other_abi_flags);
    invocation->links = !has_option(&words, stops_before_link);
    invocation->uses_libc = invocation->links && !has_option(&words, without_libc);
    invocation->preprocesses = has_option(&words, makes_no_code);
    filter_words(invocation, &words);
    list_deinit(&words, free);
    free(problem);

    struct reading reading = read_words(invocation);
    invocation->compiles = invocation->sources.count && !invocation->preprocesses;
    invocation->links &= reading.has_link_input;
    invocation->uses_libc &= reading.has_link_input;
    return is_usable && !reading.is_foreign && (invocation->sources.count || invocation->links);
}

void invocation_deinit(struct invocation *invocation) {
    list_clear(&invocation->sources);
    list_clear(&invocation->objects);
    list_clear(&invocation->libraries);
    list_clear(&invocation->library_folders);
    list_deinit(&invocation->words, free);
}

/* ---- The new arguments ---- */

/* Graft's flags follow the build's own, so they win over -g0 or another alignment. After a `--` they would be files. */
static void add_compile_flags(const struct invocation *invocation, const char *prefix, struct toolchain compiler,
                              struct string_list *arguments) {
    struct string_list files = {0};
    for (size_t i = 0; i < arguments->count && !files.count; i++) {
        if (!string_equal(arguments->items[i], "--"))
            continue;
        while (i < arguments->count) {
            list_push(&files, arguments->items[i]);
            list_remove(arguments, arguments->items[i]);
        }
    }
    if (invocation->compiles)
        game_flags_add_compile(prefix, compiler, arguments);
    else if (invocation->sources.count)
        game_flags_add_include(prefix, arguments);
    /* A link keeps its -flto, for the sake of objects that were built with it. */
    if (invocation->compiles && has_option(&invocation->words, link_time_optimizes))
        arguments_add(arguments, "-fno-lto", NULL);
    list_take(arguments, &files);
    list_clear(&files);
}

void invocation_rewrite(const struct invocation *invocation, const char *prefix, struct toolchain compiler,
                        struct string_list *arguments) {
    /* The runtime comes first, so that its frame boundaries stand in front of SDL's and GLFW's. */
    if (invocation->uses_libc)
        game_flags_add_link(prefix, compiler, LINKER_READS_SCRIPTS, arguments);
    /* A response file may hold more than a command line can, so it stays where possible. */
    arguments_add_all(arguments,
                      (const char *const *)(invocation->dropped_any ? invocation->words.items : invocation->given));
    add_compile_flags(invocation, prefix, compiler, arguments);
}

void invocation_isolate(const struct invocation *invocation, const char *source, const char *prefix,
                        struct toolchain compiler, struct string_list *arguments) {
    if (invocation->links)
        arguments_add(arguments, "-c", invocation->uses_libc ? "-pthread" : NULL, NULL);
    for (size_t i = 0; i < invocation->words.count; i++) {
        const char *word = invocation->words.items[i];
        if (word == source || !(list_contains(&invocation->sources, word) || list_contains(&invocation->objects, word)))
            list_push(arguments, string_copy(word));
    }
    add_compile_flags(invocation, prefix, compiler, arguments);
}

char *invocation_output(const struct invocation *invocation, const char *source) {
    if (invocation->output || invocation->links)
        return path_resolve(invocation->directory, invocation->output ? invocation->output : "a.out");
    const char *name = path_name(source), *dot = strrchr(name, '.');
    char *spelled = word_matches(source, headers)
                        ? string_format("%s.gch", source)
                        : string_format("%.*s.o", (int)(dot ? (size_t)(dot - name) : strlen(name)), name);
    char *output = path_resolve(invocation->directory, spelled);
    free(spelled);
    return output;
}
