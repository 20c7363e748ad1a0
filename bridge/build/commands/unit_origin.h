/* What the debug info of a loaded executable or library says of one of its units. It is the evidence by which the
 * unit's compile command is found. */
#pragma once

#include <time.h>

struct unit_origin {
    const char *file;      /* resolved */
    const char *directory; /* where the compiler ran */
    const char *producer;  /* DW_AT_producer */
    const char *image;     /* the path of the executable or library */
    struct timespec built; /* the image's modification time: a file that is newer is not what runs */
    const char *symbol;    /* one that the unit defines, if the image holds its file more than once; else null */
};
