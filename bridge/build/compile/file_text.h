/* A file as a compiler or a parser is to see it, whatever is on the disk. Both strings are borrowed. */
#pragma once

#include "base/list.h"

struct file_text {
    const char *path; /* resolved */
    const char *text;
};
DEFINE_LIST(file_text_list, struct file_text);
