/* Deals with the locals that a running call has and its new text doesn't. Something may point at such a local, so it
 * stays where it is. A C++ object is still destroyed in its old order, just ahead of the local that was declared before
 * it. */
#pragma once

#include "patch/frames/transfer.h"

/* Fills in `removed` of the transfer's new activation. A local that an earlier edit removed and that this edit brings
 * back gets its old address instead. */
void removed_locals_update(struct transfer *transfer, const struct transfer_request *request, const struct route *old,
                           const struct route *new);
