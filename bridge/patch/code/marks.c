/* A compiler constructs a unit's globals in the order of their definitions. A mark is one more global, initialized by a
 * call, so the code for whatever is defined between two marks lies between those two calls. The front end tells where
 * marks can go, and which variables are defined between those places. */
#include "patch/code/marks.h"

#include "base/memory.h"
#include "source/globals.h"

#include <string.h>

struct marker {
    const struct answer *answer;
    const struct global_list *wanted, *unwanted;
    struct global_list missing; /* the wanted ones */
    const struct global *obstacle;
};

static void add_mark(struct buffer *text, enum mark_kind kind, size_t number) {
    buffer_format(text,
                  " static int __graft_mark%zu() __asm__(\"" MARK_FUNCTION "%c%zu\");"
                  " static int __graft_mark%zu() { return 0; }"
                  " static int __graft_marked%zu __asm__(\"graft.marked.%zu\") = __graft_mark%zu(); ",
                  number, kind, number, number, number, number, number);
}

/* For a static member, clang's debug info gives the line inside the class. */
static bool defines(const struct answer *answer, const struct text_section *section, const struct global *global) {
    const struct global_definition *all = (const struct global_definition *)answer->tables[TABLE_GLOBALS].bytes;
    uint32_t line = (uint32_t)global->location.line;
    for (size_t i = section->first_global; i < section->first_global + section->global_count; i++)
        if ((all[i].line == line || all[i].first_line == line) &&
            string_equal(answer_string(answer, all[i].name), global->name))
            return true;
    return false;
}

static enum mark_kind choose_mark(struct marker *marker, const struct text_section *section) {
    enum mark_kind kind = MARK_ASK;
    for (size_t i = 0; section->global_count && i < marker->unwanted->count; i++)
        kind = defines(marker->answer, section, marker->unwanted->items[i]) ? MARK_SKIP : kind;
    bool is_inseparable = kind == MARK_SKIP || section->has_priority;
    for (size_t i = 0; section->global_count && i < marker->wanted->count; i++) {
        const struct global *global = marker->wanted->items[i];
        if (!defines(marker->answer, section, global))
            continue;
        kind = MARK_RUN;
        list_remove(&marker->missing, global);
        marker->obstacle = is_inseparable ? global : marker->obstacle;
    }
    return kind;
}

/* A library's header needs no marks inside it, unless it brings a new global. */
static void write_marked(struct marker *marker, const char *text, struct buffer *result) {
    const struct buffer *table = &marker->answer->tables[TABLE_TEXT_SECTIONS];
    const struct text_section *sections = (const struct text_section *)table->bytes;
    size_t copied = 0;
    bool is_grouping = false;
    for (size_t i = 0; i < table->size / sizeof *sections; i++) {
        enum mark_kind kind = choose_mark(marker, &sections[i]);
        bool stands_alone = kind != MARK_ASK || !sections[i].in_library;
        if (stands_alone || !is_grouping) {
            buffer_append(result, text + copied, sections[i].offset - copied);
            copied = sections[i].offset;
            add_mark(result, kind, i);
        }
        is_grouping = !stands_alone;
    }
    buffer_append(result, text + copied, strlen(text + copied));
}

char *marks_insert(const char *text, const struct answer *globals, const struct global_list *wanted,
                   const struct global_list *unwanted, const struct global **obstacle) {
    struct marker marker = {.answer = globals, .wanted = wanted, .unwanted = unwanted};
    struct buffer result = {0};
    for (size_t i = 0; i < wanted->count; i++)
        list_push(&marker.missing, wanted->items[i]);
    write_marked(&marker, text, &result);
    for (size_t i = 0; i < marker.missing.count; i++) {
        const struct global *global = marker.missing.items[i];
        if (!global->definition || !global_is_instance(global->definition))
            marker.obstacle = global;
    }
    list_clear(&marker.missing);
    if ((*obstacle = marker.obstacle))
        buffer_deinit(&result);
    return marker.obstacle ? NULL : buffer_release(&result);
}
