#pragma once

#include "patch/frames/transfer.h"

/* Fills in `removed` of the transfer's new activation. A local that an earlier edit removed and that this edit brings
 * back gets its old address instead. */
void removed_locals_update(struct transfer *transfer, const struct transfer_request *request, const struct route *old,
                           const struct route *new);
