/* A file as a compiler or a parser is to see it, whatever is on the disk. Both strings are borrowed. */
#pragma once

#include "base/list.h"

struct file_text {
    const char *path; /* resolved */
    const char *text;
};
DEFINE_LIST(file_text_list, struct file_text);

/* Equal for equal paths and texts in the same order. */
uint64_t file_texts_hash(const struct file_text_list *texts);
