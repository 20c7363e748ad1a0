#include "features/crash/backtrace.h"

#include "base/memory.h"
#include "binary/dwarf/location.h"
#include "binary/dwarf/scopes.h"
#include "features/crash/messages.h"

#include <stdlib.h>

enum {
    LINE_LIMIT = 64,
    RECURSION_LINES = 8 /* how many frames are shown of a recursion that overflowed the stack */
};

static void add_line(struct backtrace *backtrace, struct backtrace_line line) {
    list_push(&backtrace->lines, memory_copy(&line, sizeof line));
}

static void add_frame(struct backtrace *backtrace, const struct crash_context *crash, size_t index, size_t repeats) {
    const struct frame *frame = &crash->stack.frames[index];
    if (!frame->image || frame->image->is_runtime)
        return;
    struct scopes scopes;
    if (!scopes_find(&scopes, frame->image, frame->site)) {
        const char *symbol = frame_symbol(frame);
        char *function = describe_function(symbol);
        if (symbol[0])
            add_line(backtrace,
                     (struct backtrace_line){.function = string_format("%s of %s", function, frame->image->name),
                                             .frame = index});
        free(function);
        return;
    }
    struct live_unit *unit = program_unit_at(crash->program, frame->site);
    if (unit)
        list_push_unique(&backtrace->units, unit);
    struct location location = location_of_address(frame->image, frame->site);
    location.file = string_copy(location.file);
    for (size_t i = scopes.count; i-- > 0;) {
        const char *name = dwarf_diename(&scopes.functions[i]);
        add_line(backtrace, (struct backtrace_line){location, describe_function(name ? name : "?"), index, repeats});
        location = i ? scopes_call_site(&scopes, i) : (struct location){0};
    }
}

static void add_frames(struct backtrace *backtrace, const struct crash_context *crash) {
    const struct stack *stack = &crash->stack;
    size_t shown = 0;
    for (size_t i = 0; i < stack->count && backtrace->lines.count < LINE_LIMIT; i++) {
        bool recurs = i >= crash->recursion_first && i < crash->recursion_last;
        if (recurs && shown++ >= RECURSION_LINES)
            continue;
        size_t first = i;
        while (i + 1 < stack->count && stack->frames[i + 1].site == stack->frames[first].site)
            i++;
        add_frame(backtrace, crash, first, i - first);
        if (string_equal(frame_symbol(&stack->frames[i]), "main"))
            return;
    }
}

void backtrace_init(struct backtrace *backtrace, const struct crash_context *crash) {
    const struct image_list *images = &crash->program->images;
    *backtrace = (struct backtrace){.program = images->count ? images->items[0]->path : "/"};
    add_frames(backtrace, crash);
    for (size_t i = 0; i < backtrace->lines.count && !backtrace->fault; i++) {
        const struct backtrace_line *line = backtrace->lines.items[i];
        /* Where the stack happens to run out is of no interest: the fault is the recursive call. */
        if (line->frame >= crash->recursion_first && line->location.file && line->location.line &&
            crash->hooks->owns(crash->hooks->user, line->location.file))
            backtrace->fault = line;
    }
    if (backtrace->fault)
        backtrace->unit = program_unit_at(crash->program, crash->stack.frames[backtrace->fault->frame].site);
}

static void line_destroy(struct backtrace_line *line) {
    free((char *)line->location.file);
    free(line->function);
    free(line);
}

void backtrace_deinit(struct backtrace *backtrace) {
    list_deinit(&backtrace->lines, line_destroy);
    list_clear(&backtrace->units);
}

struct location backtrace_location(const struct backtrace *backtrace) {
    return backtrace->fault ? backtrace->fault->location : (struct location){.file = backtrace->program};
}

void backtrace_add_notes(const struct backtrace *backtrace, struct diagnostic *diagnostic) {
    for (size_t i = 0; i < backtrace->lines.count; i++) {
        const struct backtrace_line *line = backtrace->lines.items[i];
        /* A line with no source goes to the place from which it was called. */
        size_t placed = i;
        while (placed < backtrace->lines.count && !backtrace->lines.items[placed]->location.file)
            placed++;
        if (placed == backtrace->lines.count)
            return;
        struct location location = backtrace->lines.items[placed]->location;
        const char *relation = i ? "called from" : "in";
        if (line->repeats)
            diagnostic_add_note(diagnostic, location, "%s %s, %zu calls deep", relation, line->function,
                                line->repeats + 1);
        else
            diagnostic_add_note(diagnostic, location, "%s %s", relation, line->function);
    }
}
