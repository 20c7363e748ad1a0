#include "build/units/texts.h"

#include "build/units/unit_set.h"

#include <string.h>

static int compare_paths(const struct file_text *a, const struct file_text *b) {
    return strcmp(a->path, b->path);
}

/* Returns whether the text is known. */
static bool add_text(struct file_text_list *texts, const struct source_file *source, const struct text *text) {
    if (text)
        list_push(texts, (struct file_text){source->path, text->bytes});
    return text != NULL;
}

static bool add_inputs(struct file_text_list *texts, const struct unit_input_list *inputs) {
    bool known = true;
    for (size_t i = 0; i < inputs->count; i++)
        known &= add_text(texts, inputs->items[i].source, inputs->items[i].text);
    list_sort(texts, compare_paths);
    return known;
}

void object_file_texts(const struct object_file *object, struct file_text_list *texts) {
    add_inputs(texts, &object->inputs);
}

bool unit_running_texts(const struct unit *unit, struct file_text_list *texts) {
    return add_inputs(texts, &unit->running.inputs) && unit->running.has_headers;
}

void unit_saved_texts(const struct unit *unit, struct file_text_list *texts) {
    const struct unit_input_list *inputs = &unit->running.inputs;
    for (size_t i = 0; i < inputs->count; i++)
        add_text(texts, inputs->items[i].source, inputs->items[i].source->text);
    list_sort(texts, compare_paths);
}

bool unit_generation_texts(const struct unit *unit, unsigned generation, struct file_text_list *texts) {
    const struct file_set *files = unit->set->files;
    bool known = unit->running.has_headers;
    size_t cursor = 0;
    for (const struct source_file *source; (source = map_next(&files->by_path, &cursor));) {
        if (!map_get(&source->users, (uintptr_t)unit) && source != unit->source)
            continue;
        const struct text *text = source_file_text_in(source, generation);
        if (inputs_find(&unit->running.inputs, source))
            known &= add_text(texts, source, text) || !source->was_unknown;
        else /* a header that the unit has stopped including, and that may have been removed */
            add_text(texts, source, text);
    }
    /* The unit may also have stopped including a header before the scan came to the unit. */
    cursor = 0;
    for (const struct source_file *source; !generation && (source = map_next(&files->early, &cursor));)
        add_text(texts, source, file_set_find(files, source->path) ? NULL : source->text);
    list_sort(texts, compare_paths);
    return known;
}
