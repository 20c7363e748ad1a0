/* Lets a test use the samples and scripts without writing to the checkout. */
#pragma once

#include "support/rig.h"

/* Copies the scripts, the samples and the runtime's headers into the project, as a checkout with nothing built. */
void checkout_copy(struct rig *rig);
/* Makes the folder `bin`, to be the whole PATH: it has every program but those in `hidden` ("code apt-get"). */
void checkout_hide_programs(struct rig *rig, const char *hidden);
