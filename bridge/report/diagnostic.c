#include "report/diagnostic.h"

#include "base/demangle.h"
#include "base/memory.h"

#include <stdlib.h>

static const struct diagnostic_description descriptions[] = {
#define DIAGNOSTIC(name, code, severity, meaning, remedy) {code, SEVERITY_##severity, meaning, remedy},
#include "report/codes/all.def"
#undef DIAGNOSTIC
};

const struct diagnostic_description *diagnostic_describe(enum diagnostic_kind kind) {
    return &descriptions[kind];
}

/* Takes over `message`. */
static struct diagnostic *push(struct diagnostic_list *list, enum diagnostic_kind kind, enum severity severity,
                               struct location location, char *message) {
    struct diagnostic *diagnostic = memory_alloc(sizeof *diagnostic);
    location.file = string_copy(location.file);
    location.line = location.line > 0 ? location.line : 1;
    location.column = location.column > 0 ? location.column : 1;
    *diagnostic = (struct diagnostic){.kind = kind, .severity = severity, .location = location};
    diagnostic->message = demangle_words(message);
    free(message);
    list_push(list, diagnostic);
    return diagnostic;
}

struct diagnostic *diagnostic_add(struct diagnostic_list *list, enum diagnostic_kind kind, struct location location,
                                  const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *cause = string_vformat(format, arguments);
    va_end(arguments);
    const char *remedy = descriptions[kind].remedy;
    char *message = string_format("%s%s%s", cause, remedy[0] ? " " : "", remedy);
    free(cause);
    return push(list, kind, descriptions[kind].severity, location, message);
}

void diagnostic_add_note(struct diagnostic *diagnostic, struct location location, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    push(&diagnostic->notes, diagnostic->kind, SEVERITY_INFO, location, string_vformat(format, arguments));
    va_end(arguments);
}

void diagnostic_destroy(struct diagnostic *self) {
    if (!self)
        return;
    list_deinit(&self->notes, diagnostic_destroy);
    free((char *)self->location.file);
    free(self->message);
    free(self);
}

static bool is_listed(const struct diagnostic_list *list, const struct diagnostic *wanted) {
    for (size_t i = 0; i < list->count; i++) {
        const struct diagnostic *other = list->items[i];
        if (other->location.line == wanted->location.line && other->location.column == wanted->location.column &&
            string_equal(other->location.file, wanted->location.file) && string_equal(other->message, wanted->message))
            return true;
    }
    return false;
}

static void push_copy(struct diagnostic_list *list, const struct diagnostic *original) {
    struct diagnostic *copy =
        push(list, original->kind, original->severity, original->location, string_copy(original->message));
    for (size_t i = 0; i < original->notes.count; i++)
        push_copy(&copy->notes, original->notes.items[i]);
}

void diagnostics_merge(struct diagnostic_list *list, const struct diagnostic_list *from) {
    for (size_t i = 0; i < from->count; i++)
        if (!is_listed(list, from->items[i]))
            push_copy(list, from->items[i]);
}

bool diagnostics_have_error(const struct diagnostic_list *list) {
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i]->severity == SEVERITY_ERROR)
            return true;
    return false;
}
