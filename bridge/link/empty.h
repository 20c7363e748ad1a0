#pragma once

#include <stdbool.h>

/* Writes a shared object that holds nothing, and that the dynamic linker accepts. */
bool empty_library_write(const char *path);
