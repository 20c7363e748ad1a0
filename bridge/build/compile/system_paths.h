/* Tells the system's headers and libraries from the project's own files, by where they are installed. */
#pragma once

#include <stdbool.h>

/* Whether a resolved path belongs to the system or an installed library, which nobody edits during a game. */
bool path_is_system(const char *project_folder, const char *path);
