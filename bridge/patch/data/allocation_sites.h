/* Describes each function of the game as a possible caller of malloc(). The runtime records who allocated each block,
 * and uses this table to guess the type of a block that no typed pointer leads to. */
#pragma once

#include "patch/data/conversions.h"

DEFINE_LIST(wire_site_list, struct wire_site);

struct allocation_sites {
    struct wire_site_list rows; /* sorted */
    struct uint32_list lists;
};

/* WIRE_CANDIDATE must already be set on the conversions of the changed types. */
void allocation_sites_init(struct allocation_sites *sites, struct conversions *conversions);
void allocation_sites_deinit(struct allocation_sites *sites);
