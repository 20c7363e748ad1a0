/* Compiles a unit from a text that Graft has rewritten, as for a continuation. Unless `optimized`, the compile is with
 * -O0. Each function is like compile_start(). */
#pragma once

#include "build/compile/compiler.h"
#include "build/units/unit.h"

/* Gives the unit's preprocessed text, as the result's `text`. The overlay may be null, and must outlast the
 * compile. */
struct compile *unit_preprocess(struct unit *unit, bool optimized, const struct overlay *overlay,
                                compile_callback *done, void *user);
/* Compiles such a text in place of the unit's own. The text must outlast the compile. */
struct compile *unit_compile_text(struct unit *unit, bool optimized, const char *text, compile_callback *done,
                                  void *user);
/* Compiles a unit as for a generation, but with the overlay's texts, and without warnings. The overlay must outlast
 * the compile. */
struct compile *unit_compile_overlaid(struct unit *unit, const struct overlay *overlay, bool background,
                                      compile_callback *done, void *user);
