/* The debug info places a closure on a line, and the front end lists the lambdas of that line. The closures of one
 * scope that are on the line are those lambdas, in order. */
#include "patch/code/lambdas/closure_texts.h"

#include "base/memory.h"
#include "binary/program/program.h"
#include "binary/program/version.h"
#include "patch/code/source_tokens.h"
#include "source/answer.h"
#include "source/lambdas.h"

#include <string.h>

static const char *text_from_line(const struct plan *plan, const struct closure *closure, int line) {
    return plan_source_at(plan, (struct location){.file = closure->location.file, .line = line},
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

/* A closure's position among those of its scope that start on the same line. */
struct line_position {
    size_t index, count;
    bool in_order;
};

static struct line_position find_position(const struct closure_list *scope, const struct closure *closure) {
    struct line_position position = {.in_order = true};
    for (size_t i = 0; i < scope->count; i++) {
        const struct closure *other = scope->items[i];
        if (other->location.line != closure->location.line ||
            !string_equal(other->location.file, closure->location.file))
            continue;
        position.index = other == closure ? position.count : position.index;
        position.count++;
        position.in_order &= other->rank != 0;
    }
    position.in_order |= position.count == 1;
    return position;
}

static void list_candidates(const struct answer *answer, const struct closure *closure,
                            struct const_lambda_list *candidates) {
    const struct lambda *lambdas = answer->lambdas.items;
    for (size_t i = 0; i < answer->lambdas.count; i++)
        if (lambdas[i].line == (uint32_t)closure->location.line && lambdas[i].depth == closure->depth &&
            string_equal(answer_string(answer, lambdas[i].file), closure->location.file))
            list_push(candidates, &lambdas[i]);
}

/* If the front end and the debug info count different lambdas on the line, as when the optimizer has dropped one, the
 * closure's text is its whole line. */
static void read_text(const struct plan *plan, const struct answer *answer, struct line_position position,
                      struct closure *closure) {
    struct const_lambda_list candidates = {0};
    if (answer)
        list_candidates(answer, closure, &candidates);
    if (position.in_order && candidates.count == position.count && position.index < candidates.count) {
        const struct lambda *lambda = candidates.items[position.index];
        closure->context = string_copy(answer_string(answer, lambda->context));
        closure->body = string_copy(answer_string(answer, lambda->body));
    } else {
        const char *line = text_from_line(plan, closure, closure->location.line);
        line += strspn(line, " \t");
        closure->body = memory_copy(line, (size_t)(end_of_line(line) - line));
        const struct lambda *first = position.in_order && candidates.count ? candidates.items[0] : NULL;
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
            read_text(plan, answer, find_position(scope, closure), closure);
        else if (!diagnostics_have_error(diagnostics))
            diagnostic_add(diagnostics, answer->is_missing ? DIAGNOSTIC_FRONT_END_MISSING : DIAGNOSTIC_FRONT_END_FAILED,
                           closure->location, "Graft has to tell which running lambda this is, but can't: %s",
                           answer->problem);
    }
}
