/* The answer to QUESTION_GLOBALS: a preprocessed text, cut into sections between its declarations at namespace scope.
 * Another declaration can be inserted wherever a section starts. One that defines variables has nothing else in it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    TABLE_TEXT_SECTIONS = 0, /* of struct text_section, in order; the last is empty, and follows all declarations */
    TABLE_GLOBALS,           /* of struct global_definition, in order */
};

struct text_section {
    uint32_t offset;
    uint32_t first_global, global_count;
    bool in_library;
    bool has_priority; /* the attribute init_priority */
};

/* A variable outside functions and templates. Its lines are those that the text's line markers give. */
struct global_definition {
    uint32_t name; /* a string, without its scope */
    uint32_t line;
    uint32_t first_line; /* of its first declaration, such as that in its class */
};
