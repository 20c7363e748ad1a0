#include "build/units/texts.h"

#include "base/memory.h"
#include "build/project/state.h"

#include <stdlib.h>
#include <string.h>

struct command *unit_generation_command(const struct unit *unit) {
    return generation_command((const struct member *)unit);
}

static int compare_paths(const struct file_text *a, const struct file_text *b) {
    return strcmp(a->path, b->path);
}

static bool add_text(struct file_text_list *texts, const struct source *source, const struct text *text) {
    if (text)
        list_push(texts, (struct file_text){source->path, text->bytes});
    return text != NULL;
}

static bool add_inputs(struct file_text_list *texts, const struct inputs *inputs) {
    bool known = true;
    for (size_t i = 0; i < inputs->count; i++)
        known &= add_text(texts, inputs->items[i].source, inputs->items[i].text);
    list_sort(texts, compare_paths);
    return known;
}

void object_file_texts(const struct object_file *object, struct file_text_list *texts) {
    add_inputs(texts, &((const struct object *)object)->inputs);
}

bool unit_running_texts(const struct unit *unit, struct file_text_list *texts) {
    const struct member *member = (const struct member *)unit;
    return add_inputs(texts, &member->running) && member->scanned;
}

void unit_saved_texts(const struct unit *unit, struct file_text_list *texts) {
    const struct inputs *inputs = &((const struct member *)unit)->running;
    for (size_t i = 0; i < inputs->count; i++)
        add_text(texts, inputs->items[i].source, inputs->items[i].source->text);
    list_sort(texts, compare_paths);
}

const char *project_saved_text(const struct project *project, const char *file) {
    const struct source *source = map_get(&project->sources, file);
    return source && source->text ? source->text->bytes : NULL;
}

bool unit_generation_texts(const struct unit *unit, unsigned generation, struct file_text_list *texts) {
    const struct member *member = (const struct member *)unit;
    bool known = member->scanned;
    size_t cursor = 0;
    for (const struct source *source; (source = map_next(&member->project->sources, &cursor));) {
        if (!map_get(&source->users, (uintptr_t)member) && source != member->source)
            continue;
        const struct text *text = source_text_in(source, generation);
        if (inputs_find(&member->running, source))
            known &= add_text(texts, source, text) || !source->was_unknown;
        else /* a header that the unit has stopped including, and that may have been removed */
            add_text(texts, source, text);
    }
    cursor = 0; /* so may one that was dropped before the scan came to the unit */
    for (const struct source *source; !generation && (source = map_next(&member->project->early, &cursor));)
        add_text(texts, source, map_get(&member->project->sources, source->path) ? NULL : source->text);
    list_sort(texts, compare_paths);
    return known;
}
