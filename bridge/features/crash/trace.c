#include "features/crash/trace.h"

#include "base/memory.h"
#include "binary/dwarf/location.h"
#include "binary/dwarf/scopes.h"
#include "features/crash/wording.h"

#include <stdlib.h>

enum {
    LINE_LIMIT = 64,
    RECURSION_LINES = 8 /* that are shown of a recursion that overflowed the stack */
};

static void add_line(struct trace *trace, struct trace_line line) {
    list_push(&trace->lines, memory_copy(&line, sizeof line));
}

static void add_frame(struct trace *trace, const struct scene *scene, size_t index, size_t repeats) {
    const struct frame *frame = &scene->stack.frames[index];
    if (!frame->image || frame->image->is_runtime)
        return;
    struct scopes scopes;
    if (!scopes_find(&scopes, frame->image, frame->site)) {
        const char *symbol = frame_symbol(frame);
        char *function = wording_function(symbol);
        if (symbol[0])
            add_line(trace, (struct trace_line){.function = string_format("%s of %s", function, frame->image->name),
                                                .frame = index});
        free(function);
        return;
    }
    struct live_unit *unit = program_unit_at(scene->program, frame->site);
    if (unit)
        list_push_unique(&trace->units, unit);
    struct location location = location_of_address(frame->image, frame->site);
    location.file = string_copy(location.file);
    for (size_t i = scopes.count; i-- > 0;) {
        const char *name = dwarf_diename(&scopes.functions[i]);
        add_line(trace, (struct trace_line){location, wording_function(name ? name : "?"), index, repeats});
        location = i ? scopes_call_site(&scopes, i) : (struct location){0};
    }
}

static void add_frames(struct trace *trace, const struct scene *scene) {
    const struct stack *stack = &scene->stack;
    size_t shown = 0;
    for (size_t i = 0; i < stack->count && trace->lines.count < LINE_LIMIT; i++) {
        bool recurs = i >= scene->recursion_first && i < scene->recursion_last;
        if (recurs && shown++ >= RECURSION_LINES)
            continue;
        size_t first = i;
        while (i + 1 < stack->count && stack->frames[i + 1].site == stack->frames[first].site)
            i++;
        add_frame(trace, scene, first, i - first);
        if (string_equal(frame_symbol(&stack->frames[i]), "main"))
            return;
    }
}

void trace_init(struct trace *trace, const struct scene *scene) {
    const struct image_list *images = &scene->program->images;
    *trace = (struct trace){.program = images->count ? images->items[0]->path : "/"};
    add_frames(trace, scene);
    for (size_t i = 0; i < trace->lines.count && !trace->fault; i++) {
        const struct trace_line *line = trace->lines.items[i];
        /* Where the stack happens to run out is of no interest: the fault is the recursive call. */
        if (line->frame >= scene->recursion_first && line->location.file && line->location.line &&
            scene->hooks->owns(scene->hooks->user, line->location.file))
            trace->fault = line;
    }
    if (trace->fault)
        trace->unit = program_unit_at(scene->program, scene->stack.frames[trace->fault->frame].site);
}

static void line_destroy(struct trace_line *line) {
    free((char *)line->location.file);
    free(line->function);
    free(line);
}

void trace_deinit(struct trace *trace) {
    list_deinit(&trace->lines, line_destroy);
    list_clear(&trace->units);
}

struct location trace_location(const struct trace *trace) {
    return trace->fault ? trace->fault->location : (struct location){.file = trace->program};
}

void trace_add_notes(const struct trace *trace, struct diagnostic *diagnostic) {
    for (size_t i = 0; i < trace->lines.count; i++) {
        const struct trace_line *line = trace->lines.items[i];
        /* A line with no source goes to the place from which it was called. */
        size_t placed = i;
        while (placed < trace->lines.count && !trace->lines.items[placed]->location.file)
            placed++;
        if (placed == trace->lines.count)
            return;
        struct location location = trace->lines.items[placed]->location;
        const char *relation = i ? "called from" : "in";
        if (line->repeats)
            diagnostic_add_note(diagnostic, location, "%s %s, %zu calls deep", relation, line->function,
                                line->repeats + 1);
        else
            diagnostic_add_note(diagnostic, location, "%s %s", relation, line->function);
    }
}
