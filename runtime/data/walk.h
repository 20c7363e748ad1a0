/* Visits the pointers in objects of the old layout. */
#pragma once

#include "data/migration.h"

/* What to call for each kind of thing that is found. */
struct walker {
    struct migration *migration;
    void *user;
    void (*pointer)(void *user, uint64_t slot, const struct wire_type *target, unsigned hints);
    void (*words)(void *user, uint64_t start, uint64_t size); /* bytes that may hide pointers; may be null */
    void (*container)(void *user, const struct wire_type *type, uint64_t start); /* may be null */
    bool only_storage; /* `words` is not called for types with WIRE_NO_STORAGE */
};

/* Walks `size` bytes of objects of one type. Refuses if it meets a C++ member pointer that the edit would break. */
void walk(const struct walker *walker, const struct wire_type *type, uint64_t start, uint64_t size, unsigned hints);
