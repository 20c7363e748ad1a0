/* A header's running text is lost if the header is saved before the scan has found it. So the headers that a unit's
 * text names are read at once. That is no list of its headers: it only keeps texts for files_add() to start from. */
#include "base/file.h"
#include "base/memory.h"
#include "build/compile/lexer.h"
#include "build/project/state.h"

#include <stdlib.h>

enum {
    EARLY_LIMIT = 256 /* files; a larger project's build lists its headers, which is as quick */
};

static void read_includes(struct project *project, const struct source *source, const struct string_list *folders);

static bool read_header(struct project *project, const char *folder, const char *name,
                        const struct string_list *folders) {
    char *path = path_resolve(folder, name);
    bool is_known = map_get(&project->sources, path) || map_get(&project->early, path);
    struct source *source = !is_known && files_is_inside(project, path) ? source_create(path) : NULL;
    free(path);
    if (source) {
        map_put(&project->early, source->path, source);
        read_includes(project, source, folders);
    }
    return is_known || source;
}

static void read_includes(struct project *project, const struct source *source, const struct string_list *folders) {
    struct lexer lexer = lexer_start(source->text->bytes);
    char *beside = path_directory(source->path);
    for (struct token token;
         project->early.count < EARLY_LIMIT && (token = lexer_next(&lexer)).kind == TOKEN_DIRECTIVE;) {
        struct lexer inside = lexer_enter(token);
        if (!token_is(lexer_next(&inside), "include"))
            continue;
        struct token header = lexer_next(&inside);
        char *name =
            *header.start == '"' && header.length > 2 ? memory_copy(header.start + 1, header.length - 2) : NULL;
        bool is_found = !name || read_header(project, beside, name, folders);
        for (size_t i = 0; !is_found && i < folders->count; i++)
            is_found = read_header(project, folders->items[i], name, folders);
        free(name);
    }
    free(beside);
}

void early_read_headers(struct member *member) {
    struct string_list folders = {0};
    if (member->project->members.count > EARLY_LIMIT)
        return;
    command_folders(member->command, "-iquote", &folders);
    command_folders(member->command, "-I", &folders);
    read_includes(member->project, member->source, &folders);
    list_deinit(&folders, free);
}

struct source *early_take(struct project *project, const char *path) {
    struct source *source = map_get(&project->early, path);
    if (!source)
        return source_create(path);
    map_put(&project->early, source->path, NULL);
    source_refresh(source, true);
    return source;
}
