/* The executable's parts. The world and the drawing are in the library `engine`, and the virus is a plugin. */
#pragma once

#include "world.h"

#include <stdio.h>

/* options.c */
struct options {
    const char *report;
    const char *screenshot;
    int pause_at; /* 0 for never */
    int frames;   /* 0 for no end */
};

/* Prints the usage and returns false if the arguments are wrong. */
bool options_parse(struct options *options, int argc, char **argv);

/* game.c */
struct game {
    struct options options;
    struct SDL_Window *window;
    struct canvas *canvas;
    void *plugin;
    FILE *report;

    struct world world;
    struct world checkpoint;
    int checkpoint_step;
    int restores; /* how often the world has gone back */

    struct graft_handle selected; /* the cell that was clicked */
    enum species selected_species;
    const char *news; /* on the screen until the frame `news_end` */
    int news_end;

    int frame;
    int steps;           /* the frames in which the world has moved */
    uint64_t next_frame; /* when it is due, on SDL's performance counter */
    bool paused;
    bool wants_screenshot;
    bool over;
};

extern struct game game;

/* Returns 0, or the status to end with. Call game_deinit either way. */
int game_init(int argc, char **argv);
/* Returns false when the game is over. */
bool game_frame(void);
void game_deinit(void);

/* red_cell.c and white_cell.c */
extern const struct cell_kind red_cell, white_cell;

/* checkpoint.c. Returns false when memory runs out. */
bool checkpoint_init(void);
void checkpoint_deinit(void);
void checkpoint_take(void);
/* Takes one if the last is old. */
void checkpoint_update(void);
void checkpoint_restore(void);

/* inspector.c. Follows a cell, or none, and opens the behaviour that it is running in the editor. */
void inspector_select(struct cell *cell);
/* The cell that it follows, or null. */
struct cell *inspector_cell(void);
void inspector_draw(void);

/* hud.c */
void hud_draw(float heart_rate);
/* Shows a string literal for a few seconds. */
void hud_announce(const char *news);
/* Text on a dark ground, around a centre. */
void hud_draw_label(const char *text, float x, float y, float opacity);

/* report.c */
void report_write(float heart_rate);
