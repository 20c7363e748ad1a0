/* Mangled names are not parsed here. Whatever looks like a closure's number in a symbol is changed as a trial, and the
 * demangler then shows whether it was one, and of which closure. */
#include "patch/code/lambdas/closure_names.h"

#include "base/buffer.h"
#include "base/demangle.h"
#include "base/memory.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

bool closure_may_be_in(const char *symbol) {
    return string_starts_with(symbol, "_Z") && (strstr(symbol, "Ul") || strstr(symbol, "$_"));
}

/* Whether the character is a part of a name such as `operator<<` or `operator->`, and so no bracket. */
static bool is_in_operator(const char *name, size_t at) {
    while (at && strchr("<>=-", name[at - 1]))
        at--;
    return at >= strlen("operator") && string_starts_with(name + at - strlen("operator"), "operator");
}

static int nesting_at(const char *name, size_t at) {
    if (strchr("<>", name[at]) && is_in_operator(name, at))
        return 0;
    return (strchr(")>]}", name[at]) != NULL) - (strchr("(<[{", name[at]) != NULL);
}

/* Goes back over whole brackets, to the start of the text, an argument or a word. `f() const::x` is one word. */
static size_t find_start(const char *name, size_t at) {
    for (int depth = 0; at; at--) {
        depth += nesting_at(name, at - 1);
        bool is_qualifier = string_starts_with(name + at, "const") && at > 1 && name[at - 2] == ')';
        if (depth < 0 || (!depth && name[at - 1] == ' ' && !is_qualifier))
            break;
    }
    return at;
}

static size_t find_opening(const char *name, size_t closing) {
    for (int depth = 1; depth && closing;) {
        closing--;
        depth += (name[closing] == '}') - (name[closing] == '{');
    }
    return closing;
}

size_t closure_find_mentions(const char *name, struct mention_value_list *mentions) {
    size_t count = 0;
    for (size_t at = 2; name[0] && name[1] && name[at]; at++) {
        bool is_short = string_starts_with(name + at - 2, "$_");
        if (!isdigit((unsigned char)name[at]) || (!is_short && !string_starts_with(name + at - 2, ")#")))
            continue;
        struct mention mention = {.digits = at, .number = strtoul(name + at, NULL, 10)};
        mention.own = is_short ? at - 2 : find_opening(name, at);
        mention.start = find_start(name, mention.own);
        mention.end = at + strspn(name + at, DIGITS);
        mention.end += !is_short && name[mention.end];
        list_push(mentions, mention);
        count++;
    }
    return count;
}

static unsigned long ask(const char *name, struct mention mention, closure_numbering *numbering, void *user) {
    char *closure = memory_copy(name + mention.start, mention.end - mention.start);
    unsigned long number = numbering(user, closure, mention.number);
    free(closure);
    return number;
}

char *closure_renumber_name(const char *name, closure_numbering *numbering, void *user) {
    struct mention_value_list mentions = {0};
    struct buffer result = {0};
    size_t copied = 0;
    for (size_t i = 0, count = closure_find_mentions(name, &mentions); i < count; i++) {
        struct mention mention = mentions.items[i];
        buffer_format(&result, "%.*s%lu", (int)(mention.digits - copied), name + copied,
                      ask(name, mention, numbering, user));
        copied = mention.digits + strspn(name + mention.digits, DIGITS);
    }
    buffer_format(&result, "%s", name + copied);
    list_clear(&mentions);
    return buffer_release(&result);
}

/* What may be a closure's number in a symbol: the `0` of `UlvE0_`, which is #2 and is left out for #1; or `3$_1`. */
struct field {
    size_t start, end;
    bool is_short;
    unsigned long number;
};

static bool find_field(const char *symbol, size_t at, struct field *field) {
    const char *lambda = strstr(symbol, "Ul");
    if (symbol[at] == 'E' && lambda && lambda < symbol + at) {
        size_t length = strspn(symbol + at + 1, DIGITS);
        *field = (struct field){at + 1, at + 1 + length, false, length ? strtoul(symbol + at + 1, NULL, 10) + 2 : 1};
        return symbol[field->end] == '_';
    }
    size_t length = (size_t)(symbol[at] - '0');
    if (!isdigit((unsigned char)symbol[at]) || length < 3 || !string_starts_with(symbol + at + 1, "$_") ||
        strspn(symbol + at + 3, DIGITS) < length - 2)
        return false;
    char *digits = memory_copy(symbol + at + 3, length - 2);
    *field = (struct field){at, at + 1 + length, true, strtoul(digits, NULL, 10)};
    free(digits);
    return true;
}

static void write_field(struct buffer *symbol, struct field field, unsigned long number) {
    char *name = string_format("$_%lu", number);
    if (field.is_short)
        buffer_format(symbol, "%zu%s", strlen(name), name);
    else if (number > 1)
        buffer_format(symbol, "%lu", number - 2);
    free(name);
}

/* The mention whose number the field is, or null. */
static const struct mention *try_field(const char *symbol, struct field field,
                                       const struct mention_value_list *mentions) {
    struct buffer trial = {0};
    struct mention_value_list changed = {0};
    buffer_append(&trial, symbol, field.start);
    write_field(&trial, field, field.number + 1);
    buffer_format(&trial, "%s", symbol + field.end);
    char *name = demangle(trial.bytes);
    size_t count = name ? closure_find_mentions(name, &changed) : 0;
    const struct mention *all = mentions->items, *found = NULL;
    for (size_t i = 0; changed.count == mentions->count && i < count && !found; i++)
        found = changed.items[i].number != all[i].number ? &all[i] : NULL;
    free(name);
    buffer_deinit(&trial);
    list_clear(&changed);
    return found;
}

char *closure_renumber_symbol(const char *symbol, closure_numbering *numbering, void *user) {
    char *name = demangle(symbol);
    if (!name)
        return NULL;
    struct mention_value_list mentions = {0};
    struct buffer result = {0};
    size_t copied = 0;
    bool changes = false;
    for (size_t i = 0, count = closure_find_mentions(name, &mentions); i < count; i++) {
        struct mention mention = mentions.items[i];
        changes |= ask(name, mention, numbering, user) != mention.number;
    }
    for (size_t at = 0; changes && symbol[at]; at++) {
        struct field field;
        const struct mention *mention =
            at >= copied && find_field(symbol, at, &field) ? try_field(symbol, field, &mentions) : NULL;
        if (!mention)
            continue;
        buffer_append(&result, symbol + copied, field.start - copied);
        write_field(&result, field, ask(name, *mention, numbering, user));
        copied = field.end;
    }
    buffer_format(&result, "%s", symbol + copied);
    list_clear(&mentions);
    free(name);
    return buffer_release(&result);
}
