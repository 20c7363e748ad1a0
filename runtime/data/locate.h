/* Questions about what lies at an offset inside a type, and where the edit moves it. */
#pragma once

#include "data/plan.h"
#include "data/regions.h"
#include "wire/migration.h"

/* The results before FOUND_RAW all mean that the old layout has the wanted object at that offset. */
enum finding {
    FOUND,
    FOUND_DROPPED, /* an element past the array's new bound; the new offset is that of the array's end */
    FOUND_REMOVED, /* in a field that the edit removes */
    FOUND_RETYPED, /* the edit gives it another type than the wanted one */
    FOUND_RAW,     /* only bytes or numbers, with enough room for the wanted object */
    NOT_FOUND,
};

/* Looks for an object of type `wanted`, or for anything if that is null, at an offset into `size` bytes of `type`. */
enum finding locate(const struct plan *plan, const struct wire_type *type, uint64_t size, uint64_t offset,
                    const struct wire_type *wanted, uint64_t *new_offset);
/* Like locate(), for an address in a region, whose contents tell which alternative each variant holds. */
enum finding locate_live(const struct plan *plan, const struct region *region, uint64_t address,
                         const struct wire_type *wanted, uint64_t *new_offset);
/* Whether the address is one past the end of an array of several such elements in the region. */
bool ends_an_array(const struct plan *plan, const struct region *region, uint64_t address,
                   const struct wire_type *element);
/* Whether the region has nothing but raw bytes where an object of the type would lie. */
bool has_room_for(const struct plan *plan, const struct region *region, uint64_t address, const struct wire_type *type);

/* Whether a pointer to `part` may well point at a `whole`: `part` is its first member, or both begin with the same
 * fields. */
bool begins_with(const struct plan *plan, const struct wire_type *whole, const struct wire_type *part);
/* Whether objects of the type can fill a block of this size exactly. */
bool type_fits(const struct plan *plan, const struct wire_type *type, uint64_t size);
/* The size that such a block has in the new layout. */
uint64_t new_size_of(const struct plan *plan, const struct wire_type *type, uint64_t size);
