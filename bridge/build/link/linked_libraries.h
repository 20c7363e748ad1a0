/* Guesses which libraries a build links. The compile database doesn't say, so the build's own files, such as Makefiles,
 * are searched for their names. */
#pragma once

#include "base/list.h"

/* Adds the paths, which the caller frees, of the libraries named in the build files of `folders`. `system` is where
 * libc is. */
void linked_libraries_find(const struct string_list *folders, const char *system, struct string_list *paths);
