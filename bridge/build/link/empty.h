/* A library whose loading does nothing but make a debugger list all libraries again. */
#pragma once

#include <stdbool.h>

/* Writes a shared object that holds nothing, and that the dynamic linker accepts. */
bool empty_library_write(const char *path);
