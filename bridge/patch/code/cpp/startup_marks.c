/* The front end cuts the text into sections at the places where a mark can go, and tells which variables each section
 * defines. */
#include "patch/code/cpp/startup_marks.h"

#include "base/memory.h"
#include "source/globals.h"

#include <string.h>

struct marker {
    const struct answer *answer;
    const struct global_list *to_run, *to_skip;
    struct global_list missing; /* those of `to_run` that no section has defined so far */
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
    const struct global_definition *all = answer->globals.definitions.items;
    uint32_t line = (uint32_t)global->location.line;
    for (size_t i = section->first_global; i < section->first_global + section->global_count; i++)
        if ((all[i].line == line || all[i].first_line == line) &&
            string_equal(answer_string(answer, all[i].name), global->name))
            return true;
    return false;
}

static enum mark_kind choose_mark(struct marker *marker, const struct text_section *section) {
    enum mark_kind kind = MARK_ASK;
    for (size_t i = 0; section->global_count && i < marker->to_skip->count; i++)
        kind = defines(marker->answer, section, marker->to_skip->items[i]) ? MARK_SKIP : kind;
    bool is_inseparable = kind == MARK_SKIP || section->has_priority;
    for (size_t i = 0; section->global_count && i < marker->to_run->count; i++) {
        const struct global *global = marker->to_run->items[i];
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
    const struct text_section *sections = marker->answer->globals.sections.items;
    size_t copied = 0;
    bool is_grouping = false;
    for (size_t i = 0; i < marker->answer->globals.sections.count; i++) {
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

char *startup_marks_insert(const char *text, const struct answer *globals, const struct global_list *to_run,
                           const struct global_list *to_skip, const struct global **obstacle) {
    struct marker marker = {.answer = globals, .to_run = to_run, .to_skip = to_skip};
    struct buffer result = {0};
    for (size_t i = 0; i < to_run->count; i++)
        list_push(&marker.missing, to_run->items[i]);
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
