/* The errors that the game has reported in its assets, and that still hold. Each remembers whose callback reported it:
 * an error in an included file is also over when the file that included it is loaded again. */
#pragma once

#include "report/diagnostic.h"

/* Zeroed, it is empty. */
struct asset_errors {
    struct diagnostic_list diagnostics;
    struct string_list causes; /* for each, the path of the file that was being loaded, or null */
};

void asset_errors_deinit(struct asset_errors *errors);
/* Returns the new diagnostic; or null if it is known already, or there are too many. */
struct diagnostic *asset_errors_add(struct asset_errors *errors, struct location location, const char *message,
                                    const char *cause);
/* Removes the errors in this file, and those reported while it was loaded. Returns whether there were any. */
bool asset_errors_clear(struct asset_errors *errors, const char *file);
