/* Describes each function as a caller of malloc(), so that the runtime can judge a block by where it came from. */
#pragma once

#include "patch/data/pairs.h"

struct sites {
    struct buffer rows;  /* of struct wire_site, sorted */
    struct buffer lists; /* of uint32_t */
};

/* The pairs' candidates must be marked. */
void sites_init(struct sites *sites, struct pairs *pairs);
void sites_deinit(struct sites *sites);
