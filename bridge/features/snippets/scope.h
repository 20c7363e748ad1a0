/* Finds the file in whose scope typed text makes most sense. */
#pragma once

#include "binary/program/program.h"

/* The reloadable unit that defines most of the text's names. Null if there is none at all. */
struct live_unit *scope_find(struct program *program, const char *text);
/* A static that the text names in `scope`, as another unit defines it that would fit the text as well. Or null. */
const struct definition *scope_find_namesake(struct program *program, struct live_unit *scope, const char *text);
