/* Draws sprites that are made by code. A sprite is a function from a point to a colour, like a pixel shader. The canvas
 * runs it once for each pose of the sprite's animation and keeps the textures, so a frame only copies rectangles. After
 * a reload it paints them again, a few in each frame. */
#pragma once

#include "paint.h"

#include <stdbool.h>

enum {
    SCREEN_WIDTH = 960,
    SCREEN_HEIGHT = 540
};

struct sprite {
    int width, height; /* in pixels, up to the screen's */
    int poses;         /* up to 128; 0 for a still picture */
    int blur;          /* paints only one pixel in this many each way, and blends between them */
    /* x and y run from -1 to 1, right and down; phase runs from 0 to 1 through the poses. */
    struct color (*paint)(float x, float y, float phase);
};

struct canvas;
struct SDL_Window;

/* Returns null, with SDL's error set, on failure. */
struct canvas *canvas_create(struct SDL_Window *window);
void canvas_destroy(struct canvas *canvas);

/* An exact frame shows no pose that is out of date, however long the painting takes. */
void canvas_begin(struct canvas *canvas, bool exact);
/* Draws around a centre. Only the fraction of `phase` counts. A scale and an opacity of 1 are the fastest. */
void canvas_draw(struct canvas *canvas, const struct sprite *sprite, float phase, float x, float y, float scale,
                 float opacity);
/* Draws `width` columns of a pose, starting at `column`, with their top left corner at x, y. */
void canvas_draw_columns(struct canvas *canvas, const struct sprite *sprite, float phase, int column, int width,
                         float x, float y);
/* Fills a rectangle with rounded corners, from its top left. */
void canvas_fill(struct canvas *canvas, float x, float y, float width, float height, struct color color);
/* Writes what has been drawn as a BMP file. Returns false, with SDL's error set, on failure. */
bool canvas_save(struct canvas *canvas, const char *path);
void canvas_present(struct canvas *canvas);

/* Marks every pose as out of date. */
void canvas_repaint(struct canvas *canvas);
/* Drops every texture and every pointer to a sprite, as is needed before a plugin goes. */
void canvas_forget(struct canvas *canvas);
