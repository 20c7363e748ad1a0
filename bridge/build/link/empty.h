/* A debugger reads the dynamic linker's list of libraries only when one is loaded or unloaded. Loading an empty library
 * makes it do so, and has no other effect. */
#pragma once

#include <stdbool.h>

/* Writes a shared object that holds nothing, and that the dynamic linker accepts. */
bool empty_library_write(const char *path);
