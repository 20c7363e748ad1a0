/* The files are not parsed, only split into words: -lNAME, -LFOLDER, paths of libraries, and what follows pkg-config.
 * A wrong guess does no harm, since a library is used only for a symbol that nothing else defines. */
#include "build/link/linked_libraries.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/process.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    FILE_SIZE_LIMIT = 64 << 20
};

/* What the build files mention, and the libraries that were found for that. */
struct mentions {
    struct string_list names, folders, packages;
    struct string_list *paths;
};

/* Takes over `string`. */
static void add_once(struct string_list *list, char *string) {
    if (list_contains_string(list, string))
        free(string);
    else
        list_push(list, string);
}

static bool add_if_present(struct mentions *mentions, const char *folder, const char *name) {
    char *path = path_resolve(folder, name);
    bool present = access(path, R_OK) == 0;
    if (present)
        add_once(mentions->paths, path);
    else
        free(path);
    return present;
}

static void read_line(struct mentions *mentions, const char *folder, char *line) {
    static const char separators[] = " \t\r\"'`()=;|";
    bool names_packages = false;
    char *rest = NULL;
    for (char *word = strtok_r(line, separators, &rest); word; word = strtok_r(NULL, separators, &rest)) {
        if (string_starts_with(word, "-l") && word[2])
            add_once(&mentions->names, string_copy(word + 2));
        else if (string_starts_with(word, "-L") && word[2])
            add_once(&mentions->folders, path_resolve(folder, word + 2));
        else if (string_ends_with(word, ".a") || string_ends_with(word, ".so") || strstr(word, ".so."))
            add_if_present(mentions, folder, word);
        else if (names_packages && word[0] != '-')
            add_once(&mentions->packages, string_copy(word));
        names_packages |= string_equal(word, "pkg-config");
    }
}

static void read_text(struct mentions *mentions, const char *folder, struct buffer *text) {
    char *rest = NULL;
    for (char *line = text->size ? strtok_r(text->bytes, "\n", &rest) : NULL; line; line = strtok_r(NULL, "\n", &rest))
        read_line(mentions, folder, line);
}

static void read_folder(struct mentions *mentions, const char *folder) {
    struct buffer pattern = {0};
    for (const char *c = folder; *c; c++)
        buffer_format(&pattern, "%s%c", strchr("*?[]{},\\", *c) ? "\\" : "", *c);
    buffer_format(&pattern, "/{build.ninja,[Mm]akefile,GNUmakefile,*.mk,*.sh,CMakeFiles/*.dir/link.txt}");
    glob_t files = {0};
    glob(pattern.bytes, GLOB_BRACE, NULL, &files);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        struct buffer text = {0};
        if (file_read(files.gl_pathv[i], FILE_SIZE_LIMIT, &text))
            read_text(mentions, folder, &text);
        buffer_deinit(&text);
    }
    globfree(&files);
    buffer_deinit(&pattern);
    add_once(&mentions->folders, string_copy(folder));
}

static void ask_pkg_config(struct mentions *mentions, char *package) {
    struct process_result result;
    char *arguments[] = {"pkg-config", "--libs", package, NULL};
    if (process_run(&(struct process_options){.arguments = arguments, .timeout_ms = 5000}, &result))
        read_text(mentions, "/", &result.output);
    process_result_deinit(&result);
}

static void look_up(struct mentions *mentions, const char *name) {
    char *shared = string_format("lib%s.so", name), *archive = string_format("lib%s.a", name);
    for (size_t i = 0; i < mentions->folders.count; i++)
        if (add_if_present(mentions, mentions->folders.items[i], shared) ||
            add_if_present(mentions, mentions->folders.items[i], archive))
            break;
    free(shared);
    free(archive);
}

void linked_libraries_find(const struct string_list *folders, const char *system, struct string_list *paths) {
    struct mentions mentions = {.paths = paths};
    for (size_t i = 0; i < folders->count; i++)
        read_folder(&mentions, folders->items[i]);
    for (size_t i = 0; i < mentions.packages.count; i++)
        ask_pkg_config(&mentions, mentions.packages.items[i]);
    add_once(&mentions.folders, string_copy("/usr/local/lib"));
    add_once(&mentions.folders, string_copy(system));
    for (size_t i = 0; i < mentions.names.count; i++)
        look_up(&mentions, mentions.names.items[i]);
    list_deinit(&mentions.names, free);
    list_deinit(&mentions.folders, free);
    list_deinit(&mentions.packages, free);
}
