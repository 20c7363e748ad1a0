/* Describes each function as a caller of malloc(), so that the runtime can judge a block by where it came from. */
#pragma once

#include "patch/data/pairs.h"

DEFINE_LIST(wire_site_list, struct wire_site);

struct sites {
    struct wire_site_list rows; /* sorted */
    struct uint32_list lists;
};

/* The pairs' candidates must be marked. */
void sites_init(struct sites *sites, struct pairs *pairs);
void sites_deinit(struct sites *sites);
