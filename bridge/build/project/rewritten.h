/* Compiles of a unit's text with changes of the session's own. Unless `optimized`, they are with -O0. */
#pragma once

#include "build/compile/compiler.h"
#include "build/project/project.h"

/* Gives the unit's preprocessed text, as the result's `text`. The overlay may be null, and lasts until the end. */
struct compile *unit_preprocess(struct unit *unit, bool optimized, const struct overlay *overlay,
                                compile_callback *done, void *user);
/* Compiles such a text in place of the unit's own. It lasts until the end. */
struct compile *unit_compile_text(struct unit *unit, bool optimized, const char *text, compile_callback *done,
                                  void *user);
/* Compiles a unit as for a generation, but with the overlay's texts, and without warnings. It may not outlast those. */
struct compile *unit_compile_overlaid(struct unit *unit, const struct overlay *overlay, bool background,
                                      compile_callback *done, void *user);
