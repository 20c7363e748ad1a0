/* The blood vessel: its heartbeat, its shape and the current inside. The view drifts downstream, to the right. */
#pragma once

#include "canvas.h"

enum {
    VESSEL_LENGTH = 1152
}; /* after which its shape repeats */

struct vessel {
    float beats;     /* since the start; the fraction is how far this beat has gone */
    float travelled; /* by the view, in pixels */
    float carried;   /* how far the blood has gone past the view */
};

void vessel_update(struct vessel *vessel, float heart_rate, float seconds);
/* From 0 between beats to about 1 as one passes x. */
float vessel_pressure(const struct vessel *vessel, float x);
/* How far a beat has pushed the walls out. */
float vessel_swell(const struct vessel *vessel, float x);
/* The y of the vessel's middle, and the distance from there to either wall. */
float vessel_middle(const struct vessel *vessel, float x);
float vessel_radius(const struct vessel *vessel, float x);
/* In pixels a second. */
float vessel_current(const struct vessel *vessel, float x, float y);

/* In scenery.c: what lies behind the cells, and what lies in front of them. */
void vessel_draw_depths(const struct vessel *vessel, struct canvas *canvas);
void vessel_draw_walls(const struct vessel *vessel, struct canvas *canvas);
