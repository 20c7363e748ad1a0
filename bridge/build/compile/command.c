#include "build/compile/command.h"

#include "base/file.h"
#include "base/memory.h"
#include "build/compile/words.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MAPPER_SIZE_LIMIT = 8192
};

/* The tables hold fnmatch patterns, and end with null. */

static const char *const launchers[] = {"env", "ccache", "sccache", "distcc", "icecc", "buildcache", NULL};
static const char *const compilers[] = {"cc",     "c++",         "*-cc",        "*-c++",         "*gcc", "*g++",
                                        "*clang", "*gcc-[0-9]*", "*g++-[0-9]*", "*clang-[0-9]*", "zig",  NULL};

/* Options whose value is the next word. */
static const char *const kept_with_value[] = {
    "-[IDUBA]",       "-isystem",         "-iquote",        "-idirafter",
    "-imacros",       "-iprefix",         "-iwithprefix*",  "-isysroot",
    "-imultilib",     "--sysroot",        "-target",        "-arch",
    "-Xpreprocessor", "-Xassembler",      "-Xclang",        "-mllvm",
    "--param",        "-specs",           "--config",       "-ivfsoverlay",
    "-resource-dir",  "-gcc-toolchain",   "-cxx-isystem",   "--include-directory",
    "--define-macro", "--undefine-macro", "-isystem-after", NULL};
static const char *const dropped_with_value[] = {"-M[TQJ]",
                                                 "-[lLTuze]",
                                                 "-Xlinker",
                                                 "-dumpbase",
                                                 "-dumpbase-ext",
                                                 "-dumpdir",
                                                 "-aux-info",
                                                 "-wrapper",
                                                 "-serialize-diagnostics",
                                                 "--serialize-diagnostics",
                                                 "-fdebug-compilation-dir",
                                                 NULL};

static const char *const dropped[] = {
    /* What to make, and files written on the side. */
    "-[cSEvH]", "-M*", "-pipe", "-save-temps*", "--save-temps*", "-ftime-*", "-fstack-usage", "-fdump-*",
    "-fcallgraph-info*", "-fopt-info*", "-fsave-optimization-record*", "-Wa,-a*", "-fdeps-*", "-fmodule-output*",
    /* Counters and profiles, which belong to the build's own objects. */
    "--coverage", "-coverage", "-ftest-coverage", "-fcoverage-*", "-fprofile-*", "-fauto-profile*",
    /* Link-time optimization. */
    "-flto*", "-f*fat-lto-objects", "-fwhole-program*", "-fvirtual-function-elimination", "-fsanitize=cfi*",
    /* The debug format. */
    "-g*", "-fdebug-types-section", "-fdebug-prefix-map=*", "-f*-compilation-dir=*", "-femit-struct-debug-*",
    "-f*limit-debug-info", "-fno-standalone-debug",
    /* The style of messages. */
    "-fdiagnostics-*", "-fno-diagnostics-*", "-f*color-diagnostics", "-f*caret-diagnostics", "-fmessage-length=*",
    "-fno-show-*", "-fansi-escape-codes",
    /* Precompiled headers. */
    "-Winvalid-pch", "-fpch-*",
    /* The linker's. */
    "-[lL]*", "-Wl,*", "-shared", "-static", "-static-*", "-pie", "-no-pie", "-rdynamic", "-s", "-fuse-ld=*", NULL};

enum language language_of(const char *file) {
    static const char *const cxx[] = {"*.cpp", "*.cc", "*.cxx", "*.C", "*.c++", "*.cp", "*.CPP", NULL};
    if (string_ends_with(file, ".c"))
        return LANGUAGE_C;
    return word_matches(file, cxx) ? LANGUAGE_CXX : LANGUAGE_OTHER;
}

bool command_is_launcher(const char *name) {
    return word_matches(name, launchers);
}

bool command_option_takes_value(const char *option) {
    static const char *const with_field[] = {"-o", "-x", "-MF", "-include", "-include-pch", NULL};
    return word_matches(option, with_field) || word_matches(option, kept_with_value) ||
           word_matches(option, dropped_with_value);
}

static bool is_assignment(const char *word) {
    size_t name = strspn(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_");
    return name && word[name] == '=';
}

/* Whatever comes before a word that is named like a compiler is a launcher. A compiler with another name is the first
 * word that is no known launcher. */
static size_t find_compiler(char **words, size_t count) {
    size_t first = count;
    for (size_t i = 0; i < count && !word_matches(words[i], (const char *const[]){"-[coIDOWfg]*", NULL}); i++) {
        if (is_assignment(words[i]) || words[i][0] == '-' || command_is_launcher(path_name(words[i])))
            continue;
        if (word_matches(path_name(words[i]), compilers))
            return i;
        if (first == count)
            first = i;
    }
    return first;
}

static void replace(char **field, char *value) {
    free(*field);
    *field = value;
}

/* If words[0] is the option `name`, gives its value, joined or in the next word, and returns the number of words. */
static size_t take_value(char **words, const char *name, const char **value) {
    if (!string_starts_with(words[0], name))
        return 0;
    *value = words[0] + strlen(name);
    if (**value || !words[1])
        return 1;
    *value = words[1];
    return 2;
}

/* CMake hands its precompiled header to clang's front end directly. */
static size_t read_front_end_option(struct command *command, char **words) {
    if (!string_equal(words[0], "-Xclang") || !words[1])
        return 0;
    if (string_equal(words[1], "-fno-pch-timestamp") || string_equal(words[1], "-fcolor-diagnostics"))
        return 2;
    if (!string_equal(words[2], "-Xclang") || !words[3])
        return 0;
    if (string_equal(words[1], "-include"))
        list_push(&command->includes, string_copy(words[3]));
    else if (string_equal(words[1], "-include-pch"))
        replace(&command->precompiled, string_copy(words[3]));
    else
        return 0;
    return 4;
}

/* Reads an option that the command has a field for. Returns the number of words, or 0 if it is none of them. */
static size_t read_field(struct command *command, char **words) {
    const char *value;
    size_t used;
    if (string_equal(words[0], "-MMD") || string_starts_with(words[0], "-Wp,-MMD,"))
        command->omits_system = true;
    if (string_starts_with(words[0], "-flto") || string_equal(words[0], "-fno-lto"))
        command->link_time_optimized = !string_equal(words[0], "-fno-lto");
    if ((used = take_value(words, "-o", &value)) || (used = take_value(words, "--output=", &value)))
        replace(&command->output, path_resolve(command->directory, value));
    else if ((used = take_value(words, "-MF", &value)) || (used = take_value(words, "-Wp,-MD,", &value)) ||
             (used = take_value(words, "-Wp,-MMD,", &value)))
        replace(&command->depfile, path_resolve(command->directory, value));
    else if ((used = take_value(words, "-include-pch", &value)))
        replace(&command->precompiled, string_copy(value));
    else if ((used = take_value(words, "-include", &value)) || (used = take_value(words, "--include=", &value)))
        list_push(&command->includes, string_copy(value));
    else if ((used = take_value(words, "-ffile-prefix-map=", &value)))
        list_push(&command->flags, string_format("-fmacro-prefix-map=%s", value));
    else if ((used = take_value(words, "-x", &value)) && !command->source && !string_equal(value, "none"))
        command->language = string_equal(value, "c")     ? LANGUAGE_C
                            : string_equal(value, "c++") ? LANGUAGE_CXX
                                                         : LANGUAGE_OTHER;
    return used ? used : read_front_end_option(command, words);
}

/* A command may name several inputs, of which one is ours. */
static void read_input(struct command *command, const char *word) {
    char *resolved = command->source ? NULL : path_resolve(command->directory, word);
    if (string_equal(resolved, command->file))
        command->source = string_copy(word);
    free(resolved);
}

static size_t read_argument(struct command *command, char **words) {
    size_t used = read_field(command, words);
    if (used)
        return used;
    if (words[1] && word_matches(words[0], dropped_with_value))
        return 2;
    if (words[1] && word_matches(words[0], kept_with_value)) {
        list_push(&command->flags, string_copy(words[0]));
        list_push(&command->flags, string_copy(words[1]));
        return 2;
    }
    if (words[0][0] != '-')
        read_input(command, words[0]);
    else if (!string_equal(words[0], "--") && !word_matches(words[0], dropped))
        list_push(&command->flags, string_copy(words[0]));
    return 1;
}

static char *with_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path_name(path), '.');
    return string_format("%.*s%s", (int)(dot ? (size_t)(dot - path) : strlen(path)), path, extension);
}

/* What the compiler assumes where the command is silent. */
static void fill_defaults(struct command *command, const struct string_list *words) {
    if (!command->source)
        command->source = string_copy(command->file);
    if (!command->output) {
        char *name = with_extension(path_name(command->source), ".o");
        command->output = path_resolve(command->directory, name);
        free(name);
    }
    if (!command->depfile && (list_contains_string(words, "-MD") || list_contains_string(words, "-MMD")))
        command->depfile = with_extension(command->output, ".d");
}

/* A mapper file has a line for each module that the unit imports or provides, after one that names their folder. */
static bool maps_no_module(const struct command *command, const char *spelled) {
    char *path = path_resolve(command->directory, spelled);
    struct buffer text = {0};
    bool is_empty = file_read(path, MAPPER_SIZE_LIMIT, &text);
    for (char *rest = text.bytes, *line; is_empty && (line = strsep(&rest, "\n"));)
        is_empty = !line[0] || string_starts_with(line, "$root ");
    buffer_deinit(&text);
    free(path);
    return is_empty;
}

/* From 3.28 on, CMake turns gcc's modules on for every C++20 file, and that rules a precompiled preamble out. */
static void drop_unused_modules(struct command *command) {
    static const char mapper[] = "-fmodule-mapper=";
    struct string_list *flags = &command->flags;
    bool is_unused = false;
    for (size_t i = 0; i < flags->count; i++)
        if (string_starts_with(flags->items[i], mapper))
            is_unused = maps_no_module(command, flags->items[i] + strlen(mapper));
    for (size_t i = flags->count; is_unused && i-- > 0;) {
        char *flag = flags->items[i];
        if (word_matches(flag, (const char *const[]){"-fmodules-ts", "-fmodules", "-fmodule-mapper=*", NULL})) {
            list_remove(flags, flag);
            free(flag);
        }
    }
}

struct command *command_create(const struct string_list *words, const char *directory, const char *file) {
    char **word = words->items;
    size_t at = find_compiler(word, words->count);
    if (at == words->count)
        return NULL;
    struct command *command = memory_alloc(sizeof *command);
    *command = (struct command){.references = 1,
                                .directory = string_copy(directory),
                                .compiler = string_copy(word[at]),
                                .file = string_copy(file),
                                .language = language_of(file)};
    for (size_t i = 0; i < at; i++)
        if (is_assignment(word[i]))
            list_push(&command->environment, string_copy(word[i]));
    if (command->language == LANGUAGE_C && strstr(path_name(command->compiler), "++"))
        command->language = LANGUAGE_CXX;
    if (string_equal(path_name(word[at++]), "zig") && at < words->count)
        list_push(&command->flags, string_copy(word[at++]));
    while (at < words->count)
        at += read_argument(command, word + at);
    fill_defaults(command, words);
    drop_unused_modules(command);
    return command;
}

static void copy_strings(struct string_list *to, const struct string_list *from) {
    for (size_t i = 0; i < from->count; i++)
        list_push(to, string_copy(from->items[i]));
}

struct command *command_borrow(const struct command *command, const char *file) {
    struct command *copy = memory_alloc(sizeof *copy);
    bool alike = language_of(file) == language_of(command->file);
    *copy = (struct command){.references = 1,
                             .directory = string_copy(command->directory),
                             .compiler = string_copy(command->compiler),
                             .source = string_copy(string_equal(file, command->file) ? command->source : file),
                             .file = string_copy(file),
                             .language = alike ? command->language : language_of(file)};
    copy_strings(&copy->environment, &command->environment);
    if (alike)
        copy_strings(&copy->includes, &command->includes);
    /* A standard or a warning of one language is an error in the other. */
    for (size_t i = 0; i < command->flags.count; i++)
        if (alike ||
            !word_matches(command->flags.items[i], (const char *const[]){"-std=*", "-W[!pa]*", "-f*rtti", NULL}))
            list_push(&copy->flags, string_copy(command->flags.items[i]));
    return copy;
}

struct command *command_retain(struct command *command) {
    command->references++;
    return command;
}

void command_release(struct command *self) {
    if (!self || --self->references)
        return;
    list_deinit(&self->environment, free);
    list_deinit(&self->flags, free);
    list_deinit(&self->includes, free);
    free(self->directory);
    free(self->compiler);
    free(self->precompiled);
    free(self->source);
    free(self->file);
    free(self->output);
    free(self->depfile);
    free(self);
}

char *command_program(const struct command *command) {
    char *folders = string_copy(strchr(command->compiler, '/') ? command->directory : getenv("PATH")), *path = NULL;
    for (char *rest = folders, *folder; !path && (folder = strsep(&rest, ":"));) {
        path = path_resolve(folder, command->compiler);
        if (access(path, X_OK) != 0)
            replace(&path, NULL);
    }
    free(folders);
    return path;
}

static uint64_t hash_strings(uint64_t hash, const struct string_list *strings) {
    for (size_t i = 0; i < strings->count; i++)
        hash = memory_hash(hash, strings->items[i], strlen(strings->items[i]));
    return memory_hash(hash, "", 0);
}

uint64_t command_hash(const struct command *command) {
    uint64_t hash = memory_hash(command->language, command->directory, strlen(command->directory));
    hash = memory_hash(hash, command->compiler, strlen(command->compiler));
    return hash_strings(hash_strings(hash_strings(hash, &command->environment), &command->flags), &command->includes);
}

bool command_optimizes(const struct command *command) {
    for (size_t i = command->flags.count; i-- > 0;)
        if (string_starts_with(command->flags.items[i], "-O"))
            return !string_equal(command->flags.items[i], "-O0");
    return false;
}

bool command_has_flag(const struct command *command, const char *prefix) {
    for (size_t i = 0; i < command->flags.count; i++)
        if (string_starts_with(command->flags.items[i], prefix))
            return true;
    return false;
}

void command_folders(const struct command *command, const char *option, struct string_list *folders) {
    const char *value;
    for (size_t i = 0; i < command->flags.count; i++)
        if (take_value(command->flags.items + i, option, &value))
            list_push(folders, path_resolve(command->directory, value));
}
