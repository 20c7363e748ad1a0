/* Viruses latch on to red cells and flee from white ones. This is a plugin: V unloads it, and loads it again. */
#include "world.h"

#include <math.h>

/* Try these. */
static const unsigned color = 0x63f07a;
static const int spikes = 10;
static const float swim_effort = 190;      /* in pixels a second, each second */
static const float fear = 95;              /* the distance at which it flees */
static const float infection_rate = 0.36f; /* a red cell bursts at 1, and heals by 0.1 a second */

static void infect(void *object) {
    struct cell *virus = object;
    struct cell *hunter = cell_nearest(virus, WHITE_CELL, fear);
    struct cell *host = cell_nearest(virus, RED_CELL, 150);
    if (hunter) {
        cell_swim(virus, hunter->x, hunter->y, -swim_effort);
    } else if (host && virus->age > 2 + 8 * virus->temper) {
        cell_swim(virus, host->x, host->y, swim_effort);
        if (cell_distance(virus, host) < 22)
            host->sickness += infection_rate * virus->world->seconds;
        if (host->sickness >= 1)
            virus->age = 0; /* it rests before the next one */
    }
    virus->phase += (virus->temper < 0.5f ? -1 : 1) * (hunter ? 3 : 1.2f) * virus->world->seconds;
    cell_drift(virus, 2.6f);
}

/* One round of the animation turns the virus by one spike. */
static struct color paint(float x, float y, float phase) {
    float r = length(x, y), turn = atan2f(y, x) / TAU * spikes - phase;
    float aside = (turn - roundf(turn)) * TAU / spikes * r; /* the distance from the nearest spike */
    struct color bright = mix(rgb(color), rgb(0xffffd0), 0.6f);

    struct color pixel = fade(rgb(color), 0.42f * ease(1, 0.1f, r) * ease(1.2f, 0.3f, r));
    pixel = over(fade(rgb(color), ease(0.045f, 0.01f, fabsf(aside)) * ease(0.56f, 0.5f, r)), pixel);
    pixel = over(fade(bright, ease(0.095f, 0.05f, length(aside, r - 0.54f))), pixel);

    float light = bell(0, 0.36f, length(x + 0.1f, y + 0.13f));
    struct color shell = mix(mix(rgb(0x064238), rgb(color), 0.12f + light), bright, ease(0.75f, 1.05f, light));
    shell = mix(shell, rgb(0x075040), 0.55f * ease(0.065f, 0.02f, length(aside, r - 0.21f)));
    shell = mix(shell, rgb(color), 0.7f * ease(0.28f, 0.36f, r));
    return over(fade(shell, ease(0.38f, 0.34f, r)), pixel);
}

static const struct sprite look = {.width = 56, .height = 56, .poses = 24, .paint = paint};

static void draw(void *object) {
    const struct cell *virus = object;
    canvas_draw(virus->world->canvas, &look, virus->phase, virus->x, virus->y, 1, 1);
}

/* The game looks this up by name. */
const struct cell_kind virus_kind = {
    .name = "virus",
    .population = 7,
    .radius = 14,
    .weight = 0.2f,
    .update = infect,
    .draw = draw,
};
