/* Guesses the unit in whose scope typed text is to be compiled, when the user has named none. The guess is from the
 * text's identifiers alone, so a warning tells when another unit would have fitted as well. */
#pragma once

#include "binary/program/program.h"

/* The reloadable unit that defines most of the text's names. Null if there is none at all. */
struct live_unit *scope_guess(struct program *program, const char *text);
/* If the text names a static of `scope`, and a unit that fits as well has a static of that name too, returns the
 * other unit's. Otherwise null. */
const struct definition *scope_find_ambiguous(struct program *program, struct live_unit *scope, const char *text);
