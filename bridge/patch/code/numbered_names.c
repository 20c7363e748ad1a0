/* This guesses from the text. A name is taken to be numbered if it has a digit and the line that declares it doesn't
 * show it. Such a name is identified by the text of the macro's call instead, and paired with a running one by as much
 * of that text as has stayed the same.
 *
 * For a plain C++ global, pairing is enough (see cpp/globals.c). But the name of a function or a class is also a part
 * of other symbols and of the debug info, so then the unit is compiled again, with the running names in its text. */
#include "patch/code/numbered_names.h"

#include "base/memory.h"
#include "binary/dwarf/location.h"
#include "patch/code/cpp/globals.h"
#include "patch/code/source_tokens.h"

#include <ctype.h>
#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

/* The texts that identify a numbered name, from the most exact down. Each starts with the name without its digits. */
enum label {
    WHOLE, /* the macro's call, and the body after it */
    LINE,
    FIRST_ARGUMENT,
    LABEL_COUNT
};

enum {
    NESTING_LIMIT = 64
};

struct numbered {
    char *name;
    char *live_name; /* the name in the game; null if it is new */
    char *labels[LABEL_COUNT];
    bool is_variable;  /* a static one */
    bool shows_number; /* its number is in the macro's call, and so may be an argument */
    bool is_taken;     /* an earlier version of the unit has had this name */
    bool paired;
};
DEFINE_LIST(numbered_list, struct numbered *);
DEFINE_MAP(numbered_map, const char *, struct numbered *);

struct numbered_names {
    struct numbered_list all; /* those of the new version */
};

struct reader {
    const struct plan *plan;
    unsigned generation;
    struct numbered_list *found;
    struct numbered_map by_name;
};

static void numbered_destroy(struct numbered *self) {
    for (size_t i = 0; i < LABEL_COUNT; i++)
        free(self->labels[i]);
    free(self->name);
    free(self->live_name);
    free(self);
}

/* ---- Reading ---- */

static bool is_user_name(const char *name) {
    static const char *const others[] = {"graft_", "__graft_", "_GLOBAL__", "__cxx", "__static_init", "__tcf_"};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        if (string_starts_with(name, others[i]))
            return false;
    return true;
}

static bool shows_number(const char *name, const char *line) {
    const char *end = name + strlen(name), *start;
    while (!isdigit((unsigned char)end[-1]))
        end--;
    for (start = end; start > name && isdigit((unsigned char)start[-1]);)
        start--;
    return memmem(line, strlen(line), start, (size_t)(end - start)) != NULL;
}

static void write_labels(struct numbered *numbered, const char *text) {
    struct buffer stem = {0};
    for (const char *at = numbered->name; *at; at++)
        buffer_append(&stem, at, !isdigit((unsigned char)*at));
    char *whole = source_tokens_of_statement(text), *line = source_tokens_of_line(text);
    numbered->labels[WHOLE] = string_format("%s %s", stem.bytes, whole);
    numbered->labels[LINE] = string_format("%s %s", stem.bytes, line);
    numbered->labels[FIRST_ARGUMENT] = string_format("%s %.*s", stem.bytes, (int)strcspn(line, ",{"), line);
    numbered->shows_number = shows_number(numbered->name, line);
    free(whole);
    free(line);
    buffer_deinit(&stem);
}

static void read_name(struct reader *reader, Dwarf_Die *die, const char *full_name) {
    size_t length = strcspn(full_name, "<");
    if (strcspn(full_name, DIGITS) >= length || !is_user_name(full_name) || string_starts_with(full_name, "operator"))
        return;
    char *name = memory_copy(full_name, length);
    const char *text =
        map_get(&reader->by_name, name)
            ? NULL
            : plan_source_at(reader->plan, location_of_die(reader->plan->program->sources, die), reader->generation);
    if (!text || source_tokens_line_has(text, name)) {
        free(name);
        return;
    }
    struct numbered *numbered = memory_alloc(sizeof *numbered);
    numbered->name = name;
    numbered->is_variable = dwarf_tag(die) == DW_TAG_variable && !dwarf_hasattr(die, DW_AT_external);
    write_labels(numbered, text);
    map_put(&reader->by_name, name, numbered);
    list_push(reader->found, numbered);
}

static void read_scope(struct reader *reader, Dwarf_Die *scope, int depth) {
    Dwarf_Die die;
    for (int end = depth > NESTING_LIMIT || dwarf_child(scope, &die); !end; end = dwarf_siblingof(&die, &die)) {
        int tag = dwarf_tag(&die);
        const char *name = dwarf_hasattr(&die, DW_AT_name) ? dwarf_diename(&die) : NULL;
        if (tag == DW_TAG_namespace && !string_equal(name, "std"))
            read_scope(reader, &die, depth + 1);
        if (name && !dwarf_hasattr(&die, DW_AT_artificial) &&
            (tag == DW_TAG_variable || tag == DW_TAG_subprogram || tag == DW_TAG_namespace ||
             tag == DW_TAG_structure_type || tag == DW_TAG_class_type))
            read_name(reader, &die, name);
    }
}

/* Names whose calls have the same text are paired in the order of their numbers, which is that of the file. */
static int compare_names(struct numbered *const *left, struct numbered *const *right) {
    return strverscmp((*left)->name, (*right)->name);
}

static void read_version(const struct plan *plan, struct version *version, struct numbered_list *found) {
    struct reader reader = {plan, version->generation, found, {0}};
    if (version->die.addr)
        read_scope(&reader, &version->die, 0);
    list_sort(found, compare_names);
    map_clear(&reader.by_name);
}

/* ---- Pairing ---- */

static size_t count_unpaired(const struct numbered_list *all, enum label label, const char *text) {
    size_t count = 0;
    for (size_t i = 0; i < all->count; i++) {
        const struct numbered *numbered = all->items[i];
        count += !numbered->paired && string_equal(numbered->labels[label], text);
    }
    return count;
}

/* Whether the names mean more than the texts do. A number that both calls show is an argument, as in
 * DEFINE_VECTOR(float, 3), and no counter. Names that two different macros have made are also compared as they are. */
static bool is_identified_by_name(const struct numbered *old, const struct numbered *fresh) {
    const char *a = old->labels[LINE], *b = fresh->labels[LINE];
    return (old->shows_number && fresh->shows_number) || strncmp(a, b, strcspn(a, "(") + 1) != 0;
}

static bool are_partners(const struct numbered *old, const struct numbered *fresh, enum label label) {
    if (label == LABEL_COUNT)
        return string_equal(old->name, fresh->name) && is_identified_by_name(old, fresh);
    return string_equal(old->labels[label], fresh->labels[label]) &&
           (label == WHOLE || !is_identified_by_name(old, fresh));
}

/* With LABEL_COUNT, pairs by the names themselves. */
static void pair_by(const struct numbered_list *olds, const struct numbered_list *news, enum label label) {
    for (size_t i = 0; i < news->count; i++) {
        struct numbered *fresh = news->items[i];
        if (fresh->paired ||
            (label != WHOLE && label != LABEL_COUNT &&
             count_unpaired(olds, label, fresh->labels[label]) != count_unpaired(news, label, fresh->labels[label])))
            continue;
        for (size_t j = 0; j < olds->count && !fresh->paired; j++) {
            struct numbered *old = olds->items[j];
            if (!old->paired && are_partners(old, fresh, label)) {
                old->paired = fresh->paired = true;
                fresh->live_name = string_copy(old->name);
            }
        }
    }
}

static struct numbered *find(const struct numbered_list *all, const char *name) {
    for (size_t i = 0; i < all->count; i++)
        if (string_equal(all->items[i]->name, name))
            return all->items[i];
    return NULL;
}

/* A definition that an earlier edit has removed is still in the game, under its name. */
static void find_taken_names(const struct plan *plan, const struct planned_unit *unit,
                             const struct numbered_list *news) {
    for (size_t i = 0; i < unit->unit->versions.count; i++) {
        struct numbered_list olds = {0};
        read_version(plan, unit->unit->versions.items[i], &olds);
        for (size_t j = 0; j < news->count; j++) {
            struct numbered *fresh = news->items[j];
            fresh->is_taken |= find(&olds, fresh->name) != NULL;
        }
        list_deinit(&olds, numbered_destroy);
    }
}

struct numbered_names *numbered_names_create(const struct plan *plan, const struct planned_unit *unit) {
    struct numbered_names *names = memory_alloc(sizeof *names);
    struct numbered_list olds = {0}, *news = &names->all;
    if (unit->before)
        read_version(plan, unit->after, news);
    if (unit->before && news->count)
        read_version(plan, unit->before, &olds);
    if (!olds.count) /* the running version has none, or its text is not known */
        list_deinit(news, numbered_destroy);
    for (enum label label = WHOLE; label <= LABEL_COUNT; label++)
        pair_by(&olds, news, label);
    list_deinit(&olds, numbered_destroy);
    bool any_new = false;
    for (size_t i = 0; i < news->count; i++)
        any_new |= !news->items[i]->paired;
    if (any_new)
        find_taken_names(plan, unit, news);
    return names;
}

void numbered_names_destroy(struct numbered_names *names) {
    if (names)
        list_deinit(&names->all, numbered_destroy);
    free(names);
}

bool numbered_find_variable(const struct numbered_names *names, const char *name, const char **live_name) {
    const struct numbered *numbered = find(&names->all, name);
    *live_name = numbered ? numbered->live_name : NULL;
    return numbered && numbered->is_variable;
}

/* ---- Renaming ---- */

/* Whether a variable's name is a part of another symbol, such as that of a lambda in its initializer. */
static bool is_in_another_symbol(const struct planned_unit *unit, const char *name) {
    char *mangled = string_format("%zu%s", strlen(name), name);
    bool found = false;
    for (size_t i = 0; i < unit->after->definitions.count && !found; i++) {
        const struct definition *definition = unit->after->definitions.items[i];
        found = !string_equal(definition->name, name) && strstr(definition->symbol->name, mangled);
    }
    free(mangled);
    return found;
}

bool numbered_need_renaming(const struct planned_unit *unit) {
    for (size_t i = 0; i < unit->numbered_names->all.count; i++) {
        const struct numbered *fresh = unit->numbered_names->all.items[i];
        bool is_wrong = fresh->live_name ? !string_equal(fresh->name, fresh->live_name) : fresh->is_taken;
        if (is_wrong && (!fresh->is_variable || !unit->globals->count || is_in_another_symbol(unit, fresh->name)))
            return true;
    }
    return false;
}

char *numbered_rename(const struct plan *plan, const struct planned_unit *unit, const char *text) {
    struct numbered_map by_name = {0};
    struct string_set taken = {0};
    for (size_t i = 0; i < unit->numbered_names->all.count; i++) {
        struct numbered *fresh = unit->numbered_names->all.items[i];
        map_put(&by_name, fresh->name, fresh);
        if (fresh->live_name || fresh->is_taken)
            set_add(&taken, fresh->live_name ? fresh->live_name : fresh->name);
    }
    struct buffer result = {0}, word = {0};
    struct lexer lexer = lexer_start(text);
    for (struct token token; (token = lexer_next(&lexer)).kind != TOKEN_END;) {
        if (token.kind != TOKEN_WORD)
            continue;
        word.size = 0;
        buffer_append(&word, token.start, token.length);
        const struct numbered *fresh = map_get(&by_name, word.bytes);
        if (!(fresh && fresh->live_name) && !set_contains(&taken, word.bytes))
            continue;
        buffer_append(&result, text, (size_t)(token.start - text));
        if (fresh && fresh->live_name)
            buffer_format(&result, "%s", fresh->live_name);
        else /* a number that no line or counter reaches */
            buffer_format(&result, "%s%08u", word.bytes, plan->generation);
        text = token.start + token.length;
    }
    buffer_append(&result, text, strlen(text));
    buffer_deinit(&word);
    map_clear(&by_name);
    set_clear(&taken);
    return buffer_release(&result);
}
