/* The answer to QUESTION_GLOBALS: a preprocessed text, cut into sections between its declarations at namespace scope.
 * Another declaration can be inserted wherever a section starts. A section that defines variables has nothing else in
 * it. */
#pragma once

#include "base/list.h"

struct text_section {
    uint32_t offset;
    uint32_t first_global, global_count; /* a range in globals_answer.definitions */
    bool in_library;                     /* it comes from a system header */
    bool has_priority;                   /* it has the attribute init_priority */
};
DEFINE_LIST(text_section_list, struct text_section);

/* A variable outside functions and templates. Its lines are those that the text's line markers give. */
struct global_definition {
    uint32_t name; /* a string, without its scope */
    uint32_t line;
    uint32_t first_line; /* of its first declaration, which for a static member is in the class */
};
DEFINE_LIST(global_definition_list, struct global_definition);

/* Both lists are in the order of the text. */
struct globals_answer {
    struct text_section_list sections; /* the last is empty, and follows all declarations */
    struct global_definition_list definitions;
};
