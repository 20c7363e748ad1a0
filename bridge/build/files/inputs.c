#include "build/files/inputs.h"

#include "build/files/source_file.h"

void inputs_add(struct unit_input_list *inputs, struct source_file *source, struct text *text) {
    list_push(inputs, (struct unit_input){source, text_retain(text)});
}

void inputs_deinit(struct unit_input_list *inputs) {
    for (size_t i = 0; i < inputs->count; i++)
        text_release(inputs->items[i].text);
    list_clear(inputs);
}

const struct unit_input *inputs_find(const struct unit_input_list *inputs, const struct source_file *source) {
    for (size_t i = 0; i < inputs->count; i++)
        if (inputs->items[i].source == source)
            return &inputs->items[i];
    return NULL;
}

bool input_is_changed(const struct unit_input *input) {
    return !text_equal(input->text, input->source->text);
}

bool inputs_are_current(const struct unit_input_list *inputs) {
    for (size_t i = 0; i < inputs->count; i++)
        if (input_is_changed(&inputs->items[i]))
            return false;
    return true;
}
