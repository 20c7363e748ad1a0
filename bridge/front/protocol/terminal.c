#include "front/protocol/terminal.h"

#include "base/file.h"
#include "base/json.h"
#include "base/memory.h"
#include "report/event.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    FILES_NAMED = 3,
    SIGNAL_STATUS = 128
};

void terminal_init(struct terminal *terminal, int descriptor) {
    const char *no_color = getenv("NO_COLOR");
    bool interactive = isatty(descriptor) && !string_equal(getenv("TERM"), "dumb");
    *terminal = (struct terminal){.descriptor = descriptor,
                                  .interactive = interactive,
                                  .colored = interactive && !(no_color && no_color[0]),
                                  .folder = path_resolve(NULL, ".")};
}

void terminal_deinit(struct terminal *terminal) {
    terminal_flush(terminal);
    free(terminal->folder);
}

void terminal_flush(struct terminal *terminal) {
    for (size_t done = 0; done < terminal->text.size;) {
        ssize_t size =
            TEMP_FAILURE_RETRY(write(terminal->descriptor, terminal->text.bytes + done, terminal->text.size - done));
        if (size <= 0)
            break;
        done += (size_t)size;
    }
    buffer_deinit(&terminal->text);
}

/* Appends the text with '?' for each control character. Takes over `text`. */
static void append_sanitized(struct terminal *terminal, char *text) {
    for (char *at = text; *at; at++)
        if (((unsigned char)*at < ' ' && *at != '\n' && *at != '\t') || *at == 0x7f)
            *at = '?';
    buffer_append(&terminal->text, text, strlen(text));
    free(text);
}

void terminal_print(struct terminal *terminal, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    append_sanitized(terminal, string_vformat(format, arguments));
    va_end(arguments);
}

void terminal_print_colored(struct terminal *terminal, enum color color, const char *format, ...) {
    if (terminal->colored)
        buffer_format(&terminal->text, "\033[%dm", (int)color);
    va_list arguments;
    va_start(arguments, format);
    append_sanitized(terminal, string_vformat(format, arguments));
    va_end(arguments);
    if (terminal->colored)
        buffer_format(&terminal->text, "\033[0m");
}

const char *terminal_path(const struct terminal *terminal, const char *path) {
    if (!path)
        return "";
    size_t size = strlen(terminal->folder);
    return string_starts_with(path, terminal->folder) && path[size] == '/' ? path + size + 1 : path;
}

static const char *text_of(const cJSON *object, const char *name) {
    const char *text = json_string(object, name);
    return text ? text : "";
}

/* A bare 1:1 stands for the whole file, such as the program or the database. */
static void print_place(struct terminal *terminal, const cJSON *place) {
    if (string_equal(path_name(text_of(place, "file")), TYPED_TEXT_FILE))
        return;
    const char *file = terminal_path(terminal, json_string(place, "file"));
    int line = json_integer(place, "line"), column = json_integer(place, "column");
    if (file[0] && (line > 1 || column > 1 || json_member(place, "endLine")))
        terminal_print_colored(terminal, COLOR_BOLD, "%s:%d:%d: ", file, line, column);
    else if (file[0])
        terminal_print_colored(terminal, COLOR_BOLD, "%s: ", file);
}

void terminal_print_diagnostics(struct terminal *terminal, const cJSON *diagnostics) {
    const cJSON *diagnostic, *note;
    cJSON_ArrayForEach(diagnostic, diagnostics) {
        const char *severity = text_of(diagnostic, "severity");
        enum color color = string_equal(severity, "error")     ? COLOR_RED
                           : string_equal(severity, "warning") ? COLOR_YELLOW
                                                               : COLOR_CYAN;
        print_place(terminal, diagnostic);
        terminal_print_colored(terminal, color, "%s:", severity);
        terminal_print(terminal, " %s ", text_of(diagnostic, "message"));
        terminal_print_colored(terminal, COLOR_FAINT, "[%s]", text_of(diagnostic, "code"));
        terminal_print(terminal, "\n");
        const cJSON *notes = json_member(diagnostic, "notes");
        cJSON_ArrayForEach(note, notes) {
            terminal_print(terminal, "  ");
            print_place(terminal, note);
            terminal_print_colored(terminal, COLOR_CYAN, "note:");
            terminal_print(terminal, " %s\n", text_of(note, "message"));
        }
    }
}

/* Prints "graft: reloaded a.c, b.c and 7 more". */
static void print_outcome(struct terminal *terminal, enum color color, const cJSON *event) {
    terminal_print(terminal, "graft: ");
    terminal_print_colored(terminal, color, "%s", text_of(event, "event"));
    const cJSON *files = json_member(event, "files");
    int count = cJSON_GetArraySize(files), named = count > FILES_NAMED ? FILES_NAMED - 1 : count;
    for (int i = 0; i < named; i++)
        terminal_print(terminal, "%s%s", i ? ", " : " ",
                       terminal_path(terminal, cJSON_GetStringValue(cJSON_GetArrayItem(files, i))));
    if (count > named)
        terminal_print(terminal, " and %d more", count - named);
}

static void print_exit(struct terminal *terminal, int status, const char *message) {
    int number = status - SIGNAL_STATUS;
    if ((status == 0 && !message) || number == SIGINT)
        return;
    terminal_print(terminal, "graft: the game ended with status %d", status);
    if (number > 0 && number < NSIG)
        terminal_print(terminal, " (%s)", strsignal(number));
    terminal_print(terminal, "%s%s\n", message ? ". " : "", message ? message : "");
}

static const struct {
    const char *event;
    enum color color;
    const char *ending;
} outcomes[] = {
    {"ready", COLOR_GREEN, "; save a source file to reload it"},
    {"reloaded", COLOR_GREEN, ""},
    {"failed", COLOR_RED, "; the old code runs on"},
    {"refused", COLOR_RED, "; the game is untouched"},
    {"queued", COLOR_YELLOW, ""},
    {"unchanged", COLOR_FAINT, "; the game runs this code already"},
    {"crashed", COLOR_RED, " and recovered"},
    {"restarting", COLOR_YELLOW, ""},
};

void terminal_print_evaluation(struct terminal *terminal, const cJSON *event) {
    const char *output = text_of(event, "output"), *value = json_string(event, "value");
    terminal_print(terminal, "%s%s", output, output[0] && !string_ends_with(output, "\n") ? "\n" : "");
    if (value)
        terminal_print(terminal, "%s\n", value);
}

void terminal_print_event(struct terminal *terminal, const cJSON *event) {
    const char *name = json_string(event, "event"), *message = json_string(event, "message");
    if (string_equal(name, "building") && message)
        terminal_print(terminal, "graft: building with `%s`\n", message);
    if (string_equal(name, "building"))
        terminal_print(terminal, "%s", text_of(event, "output"));
    for (size_t i = 0; i < sizeof outcomes / sizeof *outcomes; i++) {
        if (!string_equal(name, outcomes[i].event))
            continue;
        print_outcome(terminal, outcomes[i].color, event);
        if (string_equal(name, "reloaded"))
            terminal_print(terminal, " in %.0f ms", json_number(event, "ms"));
        terminal_print(terminal, "%s%s%s\n", outcomes[i].ending, message ? ". " : "", message ? message : "");
    }
    if (string_equal(name, "evaluated") && cJSON_GetArraySize(json_member(event, "files"))) {
        print_outcome(terminal, json_is_true(event, "ran") ? COLOR_GREEN : COLOR_RED, event);
        terminal_print(terminal, "%s\n", json_is_true(event, "ran") ? "" : ", without success");
        terminal_print_evaluation(terminal, event);
    }
    if (string_equal(name, "assets")) {
        bool is_good = !cJSON_GetArraySize(json_member(event, "diagnostics"));
        print_outcome(terminal, is_good ? COLOR_GREEN : COLOR_RED, event);
        terminal_print(terminal, is_good ? " loaded\n" : " had errors\n");
    }
    if (string_equal(name, "open"))
        terminal_print(terminal, "graft: %s is at %s:%d:%d\n", text_of(event, "function"),
                       terminal_path(terminal, json_string(event, "file")), json_integer(event, "line"),
                       json_integer(event, "column"));
    if (string_equal(name, "exited"))
        print_exit(terminal, json_integer(event, "status"), message);
    if (!string_equal(name, "status") && !json_is_true(event, "build")) /* a build has printed its errors itself */
        terminal_print_diagnostics(terminal, json_member(event, "diagnostics"));
}
