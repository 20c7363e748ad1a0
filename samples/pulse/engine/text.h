/* Text, in a font of pen strokes: capitals, digits and a few marks. */
#pragma once

#include "canvas.h"

/* x is the left edge and y the middle. Returns the right edge. */
float text_draw(struct canvas *canvas, const char *text, float x, float y, float opacity);
float text_width(const char *text);
