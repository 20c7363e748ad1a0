/* What a compile found on the disk: the stamp of each file that it read, and each path where it found nothing. While
 * all that holds, the same command gives the same result. A zeroed footprint is empty. */
#pragma once

#include "base/buffer.h"
#include "build/compile/stamp.h"

struct footprint {
    struct buffer records; /* free of pointers, so that they can be stored */
};

enum footprint_kind {
    FOOTPRINT_FILE,
    FOOTPRINT_ABSENT,
    FOOTPRINT_ABSENT_IN_SYSTEM, /* these are many, and change only when a package is installed */
};

/* Takes a file's stamp now. */
void footprint_add(struct footprint *footprint, enum footprint_kind kind, const char *path);
void footprint_merge(struct footprint *footprint, const struct footprint *other);
void footprint_deinit(struct footprint *footprint);

/* Whether the disk still matches the footprint. Unless `thorough`, this passes over what is absent in the system's
 * folders. */
bool footprint_holds(const struct footprint *footprint, bool thorough);
/* Whether no file has been changed since `time`, so that its stamp is that of the text which was read then. */
bool footprint_predates(const struct footprint *footprint, int64_t time);
/* Whether the file that is at `path` now is among those read, by whatever name. */
bool footprint_has_file(const struct footprint *footprint, const char *path);
