/* The executable's parts. The world and the drawing are in the library `engine`, and the virus is a plugin. */
#pragma once

#include "world.h"

#include <stdio.h>

/* game.c. Returns 0, or the status to end with. Call game_deinit either way. */
int game_init(int argc, char **argv);
/* Returns false when the game is over. */
bool game_frame(void);
void game_deinit(void);

/* red_cell.c and white_cell.c */
extern const struct cell_kind red_cell, white_cell;

/* options.c */
struct options {
    const char *report;
    const char *screenshot;
    int pause_at; /* 0 for never */
    int frames;   /* 0 for no end */
};

/* Prints the usage and returns false if the arguments are wrong. */
bool options_parse(struct options *options, int argc, char **argv);

/* hud.c: the state of the game, drawn on the screen or written as a line of text. */
void hud_draw(struct world *world, float heart_rate, bool paused);
void hud_report(struct world *world, float heart_rate, int frame, FILE *file);
