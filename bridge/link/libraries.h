/* Finds the library for a symbol that the game has never used, and that its linker therefore left out. */
#pragma once

#include "program/program.h"

struct libraries;

struct libraries *libraries_create(void);
void libraries_destroy(struct libraries *libraries);

/* Adds to `paths` what the link needs for `symbol`, unless it is there. The paths last as long as `libraries`.
 * `compiler` is asked where its own libraries are. False if no library has the symbol. */
bool libraries_find(struct libraries *libraries, struct program *program, const char *compiler, const char *symbol,
                    struct list *paths);
