/* The inputs of a compile: each of the project's files that the compiler read, with the text that the file had then. */
#pragma once

#include "base/list.h"

struct unit_input {
    struct source_file *source;
    struct text *text; /* retained; null if it is not known */
};
DEFINE_LIST(unit_input_list, struct unit_input);

/* The source must not be among the inputs yet. */
void inputs_add(struct unit_input_list *inputs, struct source_file *source, struct text *text);
void inputs_deinit(struct unit_input_list *inputs);

/* Null if the source is not among the inputs. */
const struct unit_input *inputs_find(const struct unit_input_list *inputs, const struct source_file *source);
/* Whether the file now has another text than the compile read, or may have. */
bool input_is_changed(const struct unit_input *input);
/* Whether no input is changed. */
bool inputs_are_current(const struct unit_input_list *inputs);
