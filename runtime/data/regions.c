/* Builds the index of a set of regions. */
#include "data/regions.h"

enum {
    SPAN_GAP = 1 << 24,
    REGIONS_PER_BUCKET = 4
};

static bool add_span(struct regions *regions, struct scratch *scratch, size_t first, size_t last) {
    const struct region *all = regions->all.items;
    struct span *span = ARRAY_ADD(scratch, &regions->spans, 1);
    if (!span)
        return false;
    *span = (struct span){all[first].start, all[last].start + all[last].size, (uint32_t)regions->buckets.count, 0};
    while ((span->end - span->start) >> span->shift > (last - first) / REGIONS_PER_BUCKET + 1)
        span->shift++;
    size_t count = ((span->end - span->start) >> span->shift) + 2;
    uint32_t *buckets = ARRAY_ADD(scratch, &regions->buckets, count);
    for (size_t i = 0, region = first; buckets && i < count; i++) {
        while (region < last && all[region + 1].start <= span->start + ((uint64_t)i << span->shift))
            region++;
        buckets[i] = (uint32_t)region;
    }
    return buckets != NULL;
}

bool regions_index(struct regions *regions, struct scratch *scratch) {
    const struct region *all = regions->all.items;
    for (size_t first = 0, i = 0; i < regions->all.count; i++) {
        if (i + 1 < regions->all.count && all[i + 1].start - (all[i].start + all[i].size) < SPAN_GAP)
            continue;
        if (!add_span(regions, scratch, first, i))
            return false;
        first = i + 1;
    }
    return true;
}
