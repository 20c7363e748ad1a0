/* Describes each function as a caller of malloc(), so that the runtime can judge a block by where it came from. */
#pragma once

#include "patch/data/conversions.h"

DEFINE_LIST(wire_site_list, struct wire_site);

struct allocation_sites {
    struct wire_site_list rows; /* sorted */
    struct uint32_list lists;
};

/* The pairs' candidates must be marked. */
void allocation_sites_init(struct allocation_sites *sites, struct conversions *conversions);
void allocation_sites_deinit(struct allocation_sites *sites);
