/* Which libraries a build links. The compile database doesn't say, so its build files are read for their names. */
#pragma once

#include "base/list.h"

/* Adds the paths, which the caller frees, of the libraries named in the build files of `folders`. `system` is where
 * libc is. */
void mentions_find_libraries(const struct string_list *folders, const char *system, struct string_list *paths);
