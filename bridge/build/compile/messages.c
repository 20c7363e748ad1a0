#include "build/compile/messages.h"

#include "base/buffer.h"
#include "base/json.h"
#include "base/memory.h"

#include <cJSON.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

struct reader {
    struct diagnostic_list *messages;
    struct diagnostic *last;   /* the message that a note belongs to */
    struct diagnostic context; /* holds the notes that g++ prints before their error */
};

/* `kind` is the compiler's word, such as "fatal error". `option` may be null. */
static void add(struct reader *reader, const char *kind, struct location location, const char *text,
                const char *option) {
    if (!kind || !text)
        return;
    if (string_equal(kind, "note") || string_equal(kind, "remark")) {
        if (reader->last && reader->last->notes.count < NOTE_LIMIT)
            diagnostic_add_note(reader->last, location, "%s", text);
        return;
    }
    bool warns = strcasecmp(kind, "warning") == 0 || string_equal(kind, "pedwarn");
    reader->last = NULL;
    if (reader->messages->count >= MESSAGE_LIMIT && (warns || diagnostics_have_error(reader->messages)))
        return;
    bool named = option && option[0] == '-';
    reader->last = diagnostic_add(reader->messages, warns ? DIAGNOSTIC_COMPILE_WARNING : DIAGNOSTIC_COMPILE_ERROR,
                                  location, "%s%s%s%s", text, named ? " [" : "", named ? option : "", named ? "]" : "");
    list_take(&reader->last->notes, &reader->context.notes);
}

static int number_member(const cJSON *object, const char *name) {
    const cJSON *number = json_member(object, name);
    return cJSON_IsNumber(number) && number->valueint > 0 && number->valueint < 1 << 30 ? number->valueint : 0;
}

static int gcc_column(const cJSON *point) {
    return number_member(point, json_member(point, "byte-column") ? "byte-column" : "column");
}

static struct location gcc_location(const cJSON *range) {
    const cJSON *caret = json_member(range, "caret"), *start = json_member(range, "start"),
                *finish = json_member(range, "finish");
    struct location location = {json_string(caret, "file"), number_member(caret, "line"), gcc_column(caret), 0, 0};
    if (string_equal(json_string(start, "file"), location.file) && number_member(start, "line") == location.line)
        location.column = gcc_column(start);
    if (finish && string_equal(json_string(finish, "file"), location.file)) {
        location.end_line = number_member(finish, "line");
        location.end_column = gcc_column(finish) + 1;
    }
    return location;
}

static void read_gcc_json(struct reader *reader, const cJSON *array) {
    const cJSON *item;
    cJSON_ArrayForEach(item, array) {
        add(reader, json_string(item, "kind"), gcc_location(cJSON_GetArrayItem(json_member(item, "locations"), 0)),
            json_string(item, "message"), json_string(item, "option"));
        read_gcc_json(reader, json_member(item, "children"));
    }
}

static struct location sarif_location(const cJSON *place) {
    const cJSON *physical = json_member(place, "physicalLocation"), *region = json_member(physical, "region");
    return (struct location){.file = json_string(json_member(physical, "artifactLocation"), "uri"),
                             .line = number_member(region, "startLine"),
                             .column = number_member(region, "startColumn"),
                             .end_line =
                                 number_member(region, json_member(region, "endLine") ? "endLine" : "startLine"),
                             .end_column = number_member(region, "endColumn")};
}

/* SARIF doubles the braces in a message, and gcc escapes its square brackets. */
static void add_sarif(struct reader *reader, const char *kind, const cJSON *place, const cJSON *owner) {
    const char *text = json_string(json_member(owner, "message"), "text");
    struct buffer plain = {0};
    for (const char *at = text; at && *at; at++) {
        if ((strchr("{}", at[0]) && at[1] == at[0]) || (at[0] == '\\' && (at[1] == '[' || at[1] == ']')))
            at++;
        buffer_append(&plain, at, 1);
    }
    add(reader, kind, sarif_location(place), plain.bytes, json_string(owner, "ruleId"));
    buffer_deinit(&plain);
}

static void read_sarif(struct reader *reader, const cJSON *log) {
    const cJSON *result, *related;
    cJSON_ArrayForEach(result, json_member(cJSON_GetArrayItem(json_member(log, "runs"), 0), "results")) {
        const char *level = json_string(result, "level");
        add_sarif(reader, level ? level : "error", cJSON_GetArrayItem(json_member(result, "locations"), 0), result);
        cJSON_ArrayForEach(related, json_member(result, "relatedLocations")) {
            add_sarif(reader, "note", related, related);
        }
    }
}

/* Reads `prefix` and a number, or leaves *at as it is and returns 0. */
static int read_number(char **at, char prefix) {
    if (**at != prefix || !isdigit((unsigned char)(*at)[1]))
        return 0;
    long number = strtol(*at + 1, at, 10);
    return number < 1 << 30 ? (int)number : 1;
}

/* clang's ranges, `:{3:5-3:9}{3:12-3:14}`, are the operands around the caret. Those on its line widen the location. */
static void read_ranges(char **at, struct location *location) {
    if (!string_starts_with(*at, ":{"))
        return;
    int caret = location->column;
    for (++*at; **at == '{'; *at += **at == '}') {
        int line = read_number(at, '{'), column = read_number(at, ':');
        int end_line = read_number(at, '-'), end_column = read_number(at, ':');
        if (!line)
            return;
        if (line != location->line || end_line != line)
            continue;
        if (column < location->column)
            location->column = column;
        if (end_column > location->end_column) {
            location->end_line = line;
            location->end_column = end_column > caret ? end_column : caret + 1;
        }
    }
}

/* Cuts `file:line[:column]: ` off the line, and returns the rest; or null if it does not start so. */
static char *read_place(char *line, struct location *location) {
    for (char *colon = strchr(line, ':'); colon; colon = strchr(colon + 1, ':')) {
        char *at = colon;
        *location = (struct location){.file = line, .line = read_number(&at, ':')};
        location->column = read_number(&at, ':');
        read_ranges(&at, location);
        if (location->line && string_starts_with(at, ": ")) {
            *colon = 0;
            return at + 2;
        }
    }
    *location = (struct location){0};
    return NULL;
}

static void read_line(struct reader *reader, char *line) {
    static const char *const kinds[] = {
        "error", "fatal error", "warning", "note", "remark", "internal compiler error", "sorry, unimplemented"};
    struct location location;
    char *text = read_place(line, &location);
    if (text && text[0] == ' ') {
        if (reader->context.notes.count < NOTE_LIMIT)
            diagnostic_add_note(&reader->context, location, "%s", text + strspn(text, " "));
        return;
    }
    /* Without a place, the kind comes first or after the name of the tool. */
    char *starts[] = {text ? text : line, text || !strstr(line, ": ") ? NULL : strstr(line, ": ") + 2};
    for (size_t s = 0; s < 2 && starts[s]; s++) {
        for (size_t k = 0; k < sizeof kinds / sizeof *kinds; k++) {
            size_t length = strlen(kinds[k]);
            if (strncasecmp(starts[s], kinds[k], length) == 0 && string_starts_with(starts[s] + length, ": ")) {
                add(reader, kinds[k], location, starts[s] + length + 2, NULL);
                return;
            }
        }
    }
}

void messages_read(const char *output, struct diagnostic_list *messages) {
    struct reader reader = {.messages = messages};
    const char *finish = output + strlen(output);
    while (*output) {
        const char *end = output;
        cJSON *json =
            strchr("[{", *output) ? cJSON_ParseWithLengthOpts(output, (size_t)(finish - output), &end, false) : NULL;
        if (cJSON_IsArray(json)) {
            read_gcc_json(&reader, json);
        } else if (json) {
            read_sarif(&reader, json);
        } else {
            end = strchrnul(output, '\n');
            char *line = memory_copy(output, (size_t)(end - output));
            read_line(&reader, line);
            free(line);
        }
        cJSON_Delete(json);
        output = end + (*end == '\n');
    }
    list_deinit(&reader.context.notes, diagnostic_destroy);
}

/* Where g++ shows no source line, it quotes the expression in some messages. */
static bool are_same_message(const struct diagnostic *a, const struct diagnostic *b) {
    return string_equal(a->message, b->message) || (a->kind == b->kind && a->location.line == b->location.line &&
                                                    string_equal(a->location.file, b->location.file));
}

void messages_add_context(struct diagnostic_list *messages, const struct diagnostic_list *plain) {
    /* Both runs give the same messages in the same order, except for those of the optimizer. */
    size_t next = 0;
    for (size_t i = 0; i < messages->count; i++) {
        struct diagnostic *message = messages->items[i];
        size_t at = next;
        while (at < plain->count && !are_same_message(plain->items[at], message))
            at++;
        if (at == plain->count)
            continue;
        next = at + 1;
        const struct diagnostic *same = plain->items[at];
        for (size_t n = 0; n < same->notes.count; n++) {
            const struct diagnostic *note = same->notes.items[n];
            if (strstr(note->message, "required from") || strstr(note->message, "required by"))
                diagnostic_add_note(message, note->location, "%s", note->message);
        }
    }
}

bool messages_have_optimizer_warning(const struct diagnostic_list *messages) {
    static const char *const options[] = {
        "uninitialized",     "array-bounds",      "stringop-",   "format-overflow", "format-truncation",
        "null-dereference",  "nonnull",           "restrict",    "use-after-free",  "free-nonheap",
        "dangling-pointer",  "alloc-size",        "larger-than", "stack-usage",     "strict-overflow",
        "aggressive-loop",   "return-local-addr", "clobbered",   "inline",          "pass-failed",
        "suggest-attribute", "attribute-warning"};
    for (size_t i = 0; i < messages->count; i++) {
        const char *option = strstr(messages->items[i]->message, " [-W");
        for (size_t o = 0; option && o < sizeof options / sizeof *options; o++)
            if (strstr(option, options[o]))
                return true;
    }
    return false;
}
