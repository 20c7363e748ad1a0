/* The answer to QUESTION_CLASSES: where a preprocessed text defines classes, and their members' default initializers,
 * of which debug info has no record. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    TABLE_CLASSES = 0,   /* of struct class_definition */
    TABLE_CLASS_MEMBERS, /* of struct class_member */
    TABLE_CLASSES_START, /* one uint32_t: the offset of the text's first token */
};

/* Of a class, a struct or a template of either. Its place is the one that the text's line markers give. */
struct class_definition {
    uint32_t name;            /* a string, without scope and template arguments; empty if it has none */
    uint32_t file;            /* a string, without the folder */
    uint32_t line, last_line; /* of its head */
    uint32_t body;            /* the offset just past its opening brace */
    uint32_t first_member, member_count;
};

/* A data member, also one of an anonymous struct or union. One that libclang could not read is left out. */
struct class_member {
    uint32_t name;        /* a string */
    uint32_t initializer; /* a string: without its =, and empty if there is none */
    bool is_direct;       /* it is in braces, with no = before them */
    bool has_names;       /* rather than only literals */
};
