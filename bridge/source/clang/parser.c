#include "source/clang/parser.h"

#include "base/file.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    UNIT_LIMIT = 2,
};

struct kept_unit {
    char *key; /* its folder, file and arguments; null for a preprocessed text, which has no preamble to keep */
    char *file;
    CXTranslationUnit unit;
};
DEFINE_LIST(kept_unit_list, struct kept_unit *);

struct parser {
    CXIndex index;
    const char *resources;
    struct kept_unit_list units; /* the most recently used is last */
};

struct parser *parser_create(const struct helper_setup *setup) {
    struct parser *parser = memory_alloc(sizeof *parser);
    CXIndexOptions options = {.Size = sizeof options, .PreambleStoragePath = setup->folder};
    *parser = (struct parser){.index = clang_createIndexWithOptions(&options), .resources = setup->resources};
    return parser;
}

static void drop(struct parser *parser, struct kept_unit *kept) {
    list_remove(&parser->units, kept);
    clang_disposeTranslationUnit(kept->unit);
    free(kept->key);
    free(kept->file);
    free(kept);
}

/* Moves the unit with this key to the end of the list. Returns false if there is none. */
static bool select_unit(struct parser *parser, const char *key) {
    for (size_t i = 0; i < parser->units.count; i++) {
        struct kept_unit *kept = parser->units.items[i];
        if (string_equal(kept->key, key)) {
            list_remove(&parser->units, kept);
            list_push(&parser->units, kept);
            return true;
        }
    }
    return false;
}

bool parser_forget(struct parser *parser) {
    if (!parser->units.count)
        return false;
    size_t index = select_unit(parser, NULL) ? parser->units.count - 1 : 0;
    drop(parser, parser->units.items[index]);
    return true;
}

void parser_destroy(struct parser *parser) {
    while (parser_forget(parser))
        continue;
    list_clear(&parser->units);
    clang_disposeIndex(parser->index);
    free(parser);
}

struct unsaved_files {
    struct CXUnsavedFile *items;
    unsigned count;
};

static void add_unsaved(struct unsaved_files *files, struct file_text file) {
    files->items[files->count++] = (struct CXUnsavedFile){file.path, file.text, strlen(file.text)};
}

/* `changed` has a null path if there is none. The caller frees the items. */
static struct unsaved_files list_unsaved(const char *unit, const struct question *question, struct file_text changed) {
    struct unsaved_files files = {.items = memory_resize(NULL, question->text_count + 1, sizeof *files.items)};
    for (size_t i = 0; i < question->text_count; i++)
        if (!string_equal(question->texts[i].path, changed.path))
            add_unsaved(&files, question->texts[i]);
    if (changed.path)
        add_unsaved(&files, changed);
    /* libclang knows a file by the first name that it meets, and a unit that is a symbolic link has to keep its own. */
    char *resolved = path_resolve(NULL, unit);
    for (unsigned i = 0; i < files.count; i++)
        if (string_equal(files.items[i].Filename, resolved))
            files.items[i].Filename = unit;
    free(resolved);
    return files;
}

/* After a failure, libclang allows nothing but to dispose of the unit. */
static bool reparse(struct parser *parser, const struct question *question, struct file_text changed) {
    struct kept_unit *kept = parser->units.items[parser->units.count - 1];
    struct unsaved_files files = list_unsaved(kept->file, question, changed);
    int error = clang_reparseTranslationUnit(kept->unit, files.count, files.items, CXReparse_None);
    free(files.items);
    if (error)
        drop(parser, kept);
    return !error;
}

bool parse_again(struct parse *parse, const struct question *question, struct file_text changed) {
    if (parse->unit && !reparse(parse->parser, question, changed))
        parse->unit = NULL;
    return parse->unit != NULL;
}

static unsigned options_for(enum reading reading) {
    if (reading == READING_SOURCES)
        return CXTranslationUnit_KeepGoing | CXTranslationUnit_DetailedPreprocessingRecord |
               CXTranslationUnit_PrecompiledPreamble | CXTranslationUnit_CreatePreambleOnFirstParse;
    return CXTranslationUnit_KeepGoing | CXTranslationUnit_Incomplete |
           (reading == READING_PREPROCESSED ? 0 : CXTranslationUnit_SkipFunctionBodies);
}

/* An -march= that only the game's compiler knows would keep clang from starting, so the caller can leave it out. */
static CXTranslationUnit parse_anew(struct parser *parser, const struct parse_request *request, bool with_march) {
    struct const_string_list arguments = {0};
    list_push(&arguments, "-resource-dir");
    list_push(&arguments, parser->resources);
    for (size_t i = 0; i < request->arguments.count; i++)
        if (with_march || !string_starts_with(request->arguments.items[i], "-march="))
            list_push(&arguments, request->arguments.items[i]);
    struct unsaved_files files = list_unsaved(request->file, &request->question, (struct file_text){0});
    CXTranslationUnit unit = NULL;
    clang_parseTranslationUnit2(parser->index, request->file, arguments.items, (int)arguments.count, files.items,
                                files.count, options_for(request->question.reading), &unit);
    free(files.items);
    list_clear(&arguments);
    return unit;
}

static bool add_unit(struct parser *parser, const struct parse_request *request, const char *key) {
    if (key && parser->units.count == UNIT_LIMIT)
        parser_forget(parser);
    CXTranslationUnit unit = parse_anew(parser, request, true);
    if (!unit && !(unit = parse_anew(parser, request, false)))
        return false;
    struct kept_unit *kept = memory_alloc(sizeof *kept);
    *kept = (struct kept_unit){string_copy(key), string_copy(request->file), unit};
    list_push(&parser->units, kept);
    return true;
}

static char *key_of(const struct parse_request *request) {
    struct buffer key = {0};
    buffer_format(&key, "%s\n%s", request->directory, request->file);
    for (size_t i = 0; i < request->arguments.count; i++)
        buffer_format(&key, "\n%s", request->arguments.items[i]);
    return buffer_release(&key);
}

bool parser_read(struct parser *parser, const struct parse_request *request, struct parse *parse) {
    if (chdir(request->directory) != 0)
        return false;
    if (select_unit(parser, NULL))
        drop(parser, parser->units.items[parser->units.count - 1]);
    char *key = request->question.reading == READING_SOURCES ? key_of(request) : NULL;
    bool parsed = (select_unit(parser, key) && reparse(parser, &request->question, (struct file_text){0})) ||
                  add_unit(parser, request, key);
    free(key);
    if (!parsed)
        return false;
    const struct kept_unit *kept = parser->units.items[parser->units.count - 1];
    *parse = (struct parse){.unit = kept->unit, .is_cxx = request->is_cxx, .parser = parser};
    return true;
}
