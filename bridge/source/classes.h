/* The answer to QUESTION_CLASSES: where a preprocessed text defines classes, and their members' default initializers,
 * of which debug info has no record. */
#pragma once

#include "base/list.h"

/* A class, a struct or a template of either. Its file and lines are those that the text's line markers give. */
struct class_definition {
    uint32_t name;            /* a string, without scope and template arguments; empty for an anonymous class */
    uint32_t file;            /* a string, without the folder */
    uint32_t line, last_line; /* from the start of the definition to its opening brace */
    uint32_t body;            /* the offset just past the opening brace */
    uint32_t first_member, member_count; /* a range in classes_answer.members */
};
DEFINE_LIST(class_definition_list, struct class_definition);

/* A data member, which may be inside an anonymous struct or union. One that libclang could not read is left out. */
struct class_member {
    uint32_t name;        /* a string */
    uint32_t initializer; /* a string: without its =, and empty if there is none */
    bool is_direct;       /* the initializer is in braces, with no = before them */
    bool has_names;       /* the initializer has more than literals */
};
DEFINE_LIST(class_member_list, struct class_member);

struct classes_answer {
    struct class_definition_list definitions;
    struct class_member_list members;
    uint32_t first_token; /* its offset in the text */
};
