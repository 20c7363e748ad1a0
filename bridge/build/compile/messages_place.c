#include "build/compile/messages_place.h"

#include "base/file.h"
#include "base/map.h"
#include "base/memory.h"
#include "base/text.h"
#include "build/compile/system_paths.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

enum {
    QUOTED_FILE_LIMIT = 64 << 20,
    TAB_STOP = 8,
};

struct quoted_file {
    char *path;
    struct buffer text;
};
DEFINE_MAP(quoted_file_map, const char *, struct quoted_file *);

struct placer {
    const struct message_origin *origin;
    struct quoted_file_map files;
};

static void quoted_file_destroy(struct quoted_file *file) {
    buffer_deinit(&file->text);
    free(file->path);
    free(file);
}

static const char *text_of(struct placer *placer, const char *path) {
    struct quoted_file *file = map_get(&placer->files, path);
    if (!file) {
        file = memory_alloc(sizeof *file);
        file->path = string_copy(path);
        const char *unsaved = overlay_text(placer->origin->overlay, path);
        if (unsaved)
            buffer_append(&file->text, unsaved, strlen(unsaved));
        else
            file_read(path, QUOTED_FILE_LIMIT, &file->text);
        map_put(&placer->files, file->path, file);
    }
    return buffer_string(&file->text);
}

/* From a column on a terminal, where a tab reaches to its stop and an emoji takes two cells. */
static int byte_column(const char *line, int cell_column) {
    int at = 0;
    for (int cells = 0; cells < cell_column - 1 && line[at];) {
        wint_t character;
        at += (int)text_character(line + at, &character);
        int width = wcwidth((wchar_t)character);
        cells += character == '\t' ? TAB_STOP - cells % TAB_STOP : width < 0 ? 1 : width;
    }
    return at + 1;
}

/* The byte column after the word at `column`, or after its one character. */
static int word_end(const char *line, int column) {
    int at = column - 1, length = (int)strcspn(line, "\r\n");
    while (at < length && (isalnum((unsigned char)line[at]) || line[at] == '_' || line[at] & 0x80))
        at++;
    return at == column - 1 ? column + 1 : at + 1;
}

static void convert_columns(struct placer *placer, struct location *location) {
    const char *text = text_of(placer, location->file);
    if (text_skip_mark(text) != text) {
        text = text_skip_mark(text);
        if (placer->origin->counts_mark && location->line == 1 && location->column > 3) {
            location->column -= 3;
            location->end_column -= location->end_line == 1 ? 3 : 0;
        }
    }
    const char *line = text_find_line(text, location->line);
    if (placer->origin->counts_cells) {
        location->column = byte_column(line, location->column);
        location->end_column = byte_column(text_find_line(text, location->end_line), location->end_column);
    }
    if (location->end_line < location->line ||
        (location->end_line == location->line && location->end_column <= location->column)) {
        location->end_line = location->line;
        location->end_column = word_end(line, location->column);
    }
    location->column = text_utf16_column(line, location->column);
    location->end_column =
        text_utf16_column(text_find_line(line, location->end_line - location->line + 1), location->end_column);
}

/* If a file's name has line breaks, plain messages give only its last line. The rest is taken from the path of the
 * source or of its folder. */
static char *resolve_name(const struct command *command, const char *spelled) {
    const char *known[] = {command->source, command->directory};
    for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
        const char *last_break = strrchr(known[i], '\n');
        if (!last_break || !last_break[1] || !string_starts_with(spelled, last_break + 1))
            continue;
        char *whole = string_format("%.*s\n%s", (int)(last_break - known[i]), known[i], spelled);
        char *file = path_resolve(command->directory, whole);
        free(whole);
        return file;
    }
    return path_resolve(command->directory, spelled);
}

/* A location with no file, or with one like <command-line>, is put at `otherwise`. */
static void place(struct placer *placer, struct location *location, struct location otherwise) {
    char *spelled = (char *)location->file;
    if (!spelled || spelled[0] == '<' || spelled[0] == '{') {
        *location = otherwise;
        location->file = string_copy(otherwise.file);
    } else {
        const struct message_origin *origin = placer->origin;
        char *file = resolve_name(origin->command, spelled);
        bool is_copy =
            string_starts_with(file, origin->scratch) || (origin->cache && string_starts_with(file, origin->cache));
        location->file = string_copy(is_copy ? origin->command->file : file);
        free(file);
        convert_columns(placer, location);
    }
    free(spelled);
}

static bool names_a_use(const struct diagnostic *note) {
    return strstr(note->message, "required from") || strstr(note->message, "required by") ||
           strstr(note->message, "requested here") || strstr(note->message, "in expansion of macro");
}

static bool same_line(const struct location *a, const struct location *b) {
    return a->line == b->line && string_equal(a->file, b->file);
}

static void repeat_at(struct diagnostic_list *repeats, const struct diagnostic *error, struct location use) {
    struct diagnostic_list one = {0};
    struct diagnostic *repeat = diagnostic_add(&one, error->kind, use, "%s (in %s:%d, reached from here)",
                                               error->message, path_name(error->location.file), error->location.line);
    diagnostic_add_note(repeat, error->location, "%s", error->message);
    diagnostics_merge(repeats, &one);
    list_deinit(&one, diagnostic_destroy);
}

/* Of the uses in the user's files that led to an error, two are worth a look: the nearest and the outermost. */
static void repeat_for_user(const struct placer *placer, const struct diagnostic *error,
                            struct diagnostic_list *repeats) {
    const char *folder = placer->origin->folder;
    const struct location *nearest = NULL, *outermost = NULL, *mentioned = NULL;
    for (size_t i = 0; i < error->notes.count; i++) {
        const struct diagnostic *note = error->notes.items[i];
        if (path_is_system(folder, note->location.file) || same_line(&note->location, &error->location))
            continue;
        mentioned = mentioned ? mentioned : &note->location;
        if (names_a_use(note)) {
            nearest = nearest ? nearest : &note->location;
            outermost = &note->location;
        }
    }
    if (nearest && outermost) {
        repeat_at(repeats, error, *nearest);
        if (!same_line(nearest, outermost))
            repeat_at(repeats, error, *outermost);
    } else if (mentioned && path_is_system(folder, error->location.file)) {
        repeat_at(repeats, error, *mentioned);
    }
}

static const struct diagnostic *first_error(const struct diagnostic_list *messages, const char *folder,
                                            bool in_system) {
    for (size_t i = 0; i < messages->count; i++) {
        const struct diagnostic *message = messages->items[i];
        if (message->severity == SEVERITY_ERROR && path_is_system(folder, message->location.file) == in_system)
            return message;
    }
    return NULL;
}

void messages_place(struct diagnostic_list *messages, const struct message_origin *origin) {
    struct placer placer = {.origin = origin};
    struct location top = {.file = origin->command->file, .line = 1, .column = 1};
    struct diagnostic_list repeats = {0};
    for (size_t i = 0; i < messages->count; i++) {
        struct diagnostic *message = messages->items[i];
        place(&placer, &message->location, top);
        for (size_t n = 0; n < message->notes.count; n++)
            place(&placer, &message->notes.items[n]->location, message->location);
        if (message->severity == SEVERITY_ERROR)
            repeat_for_user(&placer, message, &repeats);
    }
    list_take(messages, &repeats);
    const struct diagnostic *foreign = first_error(messages, origin->folder, true);
    if (foreign && !first_error(messages, origin->folder, false))
        repeat_at(messages, foreign, top);
    list_clear(&repeats);
    map_deinit(&placer.files, quoted_file_destroy);
}
