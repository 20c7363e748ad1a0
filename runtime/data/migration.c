/* Fills in the report of a refusal, and jumps back to migrate.c. */
#include "data/migration.h"

#include "heap/shadow.h"

static struct wire_object place_of(const struct region *region) {
    struct wire_object place = {.root = -1};
    struct block block;
    if (!region)
        return place;
    place.address = region->start;
    place.size = region->size;
    if (region->flags & REGION_VARIABLE)
        place.root = region->origin;
    else if (shadow_find(region->start - cookie_size(region), &block) && !(block.origin & ORIGIN_DECLARED))
        place.site = block.origin & ORIGIN_ADDRESS;
    return place;
}

void refuse(struct migration *migration, enum wire_refusal why, const struct wire_type *type,
            const struct region *object) {
    struct wire_migration_report *report = migration->report;
    report->refusal = why;
    report->type = type ? (uint32_t)(type - migration->plan.types) : WIRE_NO_TYPE;
    report->object = place_of(object);
    report->holder = place_of(migration->current == object ? NULL : migration->current);
    siglongjmp(migration->on_refusal, 1);
}

void migration_reserve(struct migration *migration, struct array *array, size_t count, size_t size) {
    if (!array_reserve(&migration->scratch, array, count, size))
        refuse(migration, WIRE_REFUSED_NO_MEMORY, NULL, NULL);
}
