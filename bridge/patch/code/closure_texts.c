/* Finds the text of a lambda that the debug info has placed on a line. The front end lists the lambdas of that line,
 * and the closures of one scope that are on it are those lambdas in order. */
#include "patch/code/closures.h"

#include "base/memory.h"
#include "binary/program/program.h"
#include "patch/code/excerpts.h"
#include "source/answer.h"
#include "source/lambdas.h"

#include <string.h>

static const char *text_from_line(const struct plan *plan, const struct closure *closure, int line) {
    return excerpt_source(plan, (struct location){.file = closure->location.file, .line = line},
                          closure->version->generation);
}

static bool has_source(const struct plan *plan, const struct closure *closure) {
    return text_from_line(plan, closure, closure->location.line) != NULL;
}

static const char *end_of_line(const char *line) {
    return line + strcspn(line, "\n");
}

static bool starts_alike(const char *old_text, const char *old_line, const char *text) {
    size_t size = (size_t)(end_of_line(old_line) - old_text);
    return strncmp(old_text, text, size) == 0 && text[size] == old_text[size];
}

bool closure_keeps_place(const struct plan *plan, const struct closure *old, const struct closure *fresh) {
    const char *then = text_from_line(plan, old, old->location.line);
    const char *now = text_from_line(plan, fresh, fresh->location.line);
    if (!then || !now)
        return !then && !now;
    return string_equal(old->location.file, fresh->location.file) &&
           (string_equal(then, now) ||
            (old->location.line == fresh->location.line &&
             starts_alike(text_from_line(plan, old, 1), then, text_from_line(plan, fresh, 1))));
}

bool closure_is_in_edit(const struct plan *plan, const struct closure *closure, const char *text) {
    const char *line = text_from_line(plan, closure, closure->location.line);
    return line && !string_ends_with(text, line) && !starts_alike(text_from_line(plan, closure, 1), line, text);
}

/* The closures of a scope that start on one line. */
struct row {
    size_t index, count;
    bool in_order;
};

static struct row find_row(const struct closure_list *scope, const struct closure *closure) {
    struct row row = {.in_order = true};
    for (size_t i = 0; i < scope->count; i++) {
        const struct closure *other = scope->items[i];
        if (other->location.line != closure->location.line ||
            !string_equal(other->location.file, closure->location.file))
            continue;
        row.index = other == closure ? row.count : row.index;
        row.count++;
        row.in_order &= other->rank != 0;
    }
    row.in_order |= row.count == 1;
    return row;
}

static void list_candidates(const struct answer *answer, const struct closure *closure,
                            struct const_lambda_list *candidates) {
    const struct lambda *lambdas = (const struct lambda *)answer->tables[TABLE_LAMBDAS].bytes;
    for (size_t i = 0; i < answer->tables[TABLE_LAMBDAS].size / sizeof *lambdas; i++)
        if (lambdas[i].line == (uint32_t)closure->location.line && lambdas[i].depth == closure->depth &&
            string_equal(answer_string(answer, lambdas[i].file), closure->location.file))
            list_push(candidates, &lambdas[i]);
}

/* Where the two don't agree, as when the optimizer has dropped a lambda, the closure is known only by its whole line.
 */
static void read_text(const struct plan *plan, const struct answer *answer, struct row row, struct closure *closure) {
    struct const_lambda_list candidates = {0};
    if (answer)
        list_candidates(answer, closure, &candidates);
    if (row.in_order && candidates.count == row.count && row.index < candidates.count) {
        const struct lambda *lambda = candidates.items[row.index];
        closure->context = string_copy(answer_string(answer, lambda->context));
        closure->body = string_copy(answer_string(answer, lambda->body));
    } else {
        const char *line = text_from_line(plan, closure, closure->location.line);
        line += strspn(line, " \t");
        closure->body = memory_copy(line, (size_t)(end_of_line(line) - line));
        const struct lambda *first = row.in_order && candidates.count ? candidates.items[0] : NULL;
        closure->context = string_copy(first ? answer_string(answer, first->context) : closure->body);
    }
    list_clear(&candidates);
}

void closures_read_texts(const struct plan *plan, const struct closure_list *scope,
                         struct diagnostic_list *diagnostics) {
    for (size_t i = 0; i < scope->count; i++) {
        struct closure *closure = scope->items[i];
        if (closure->body || !has_source(plan, closure))
            continue;
        const struct version *version = closure->version;
        const struct answer *answer =
            plan->texts.lambdas
                ? plan->texts.lambdas(plan->texts.user, version->unit, closure->location.file, version->generation)
                : NULL;
        if (!answer || !answer->problem)
            read_text(plan, answer, find_row(scope, closure), closure);
        else if (!diagnostics_have_error(diagnostics))
            diagnostic_add(diagnostics, answer->is_missing ? DIAGNOSTIC_FRONT_END_MISSING : DIAGNOSTIC_FRONT_END_FAILED,
                           closure->location, "Graft has to tell which running lambda this is, but can't: %s",
                           answer->problem);
    }
}
