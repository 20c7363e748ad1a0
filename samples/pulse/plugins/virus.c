/* Viruses latch on to red cells, blind to the white ones. This is a plugin: V unloads it, and loads it again. */
#include "world.h"

#include <math.h>

/* Try these. */
static const unsigned color = 0x63f07a;
static const int spikes = 10;
static const float swim_effort = 190;      /* in pixels a second, each second */
static const float sight = 150;            /* in pixels */
static const float infection_rate = 0.36f; /* a red cell bursts at 1, and heals by 0.1 a second */

static bool is_ready(struct cell *virus) {
    return virus->age > 2 + 6 * virus->temper && virus->board.rest == 0;
}

static bool sees_host(struct cell *virus) {
    return cell_aim(virus, cell_nearest(virus, RED_CELL, sight));
}

static enum outcome approach(struct cell *virus) {
    struct cell *host = cell_target(virus);
    cell_swim(virus, host->x, host->y, swim_effort);
    return cell_distance(virus, host) < 22 ? SUCCESS : RUNNING;
}

static enum outcome infect(struct cell *virus) {
    struct cell *host = cell_target(virus);
    host->sickness += infection_rate * virus->world->seconds;
    if (host->sickness < 1)
        return RUNNING;
    virus->board.rest = 2 + 8 * virus->temper;
    return SUCCESS;
}

static enum outcome wander(struct cell *virus) {
    float heading = virus->temper * 40 + virus->age * 0.8f;
    cell_aim(virus, NULL);
    cell_swim(virus, virus->x + cosf(heading), virus->y + sinf(heading), 60);
    return RUNNING;
}

static const struct node attack[] = {
    IF(is_ready),
    IF(sees_host),
    DO(approach),
    DO(infect),
};

static const struct node choices[] = {
    ALL_OF(attack),
    DO(wander),
};

static void live(void *object) {
    struct cell *virus = object;
    cell_think(virus);
    virus->phase += (virus->temper < 0.5f ? -1.2f : 1.2f) * virus->world->seconds;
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
    .tree = FIRST_OF(choices),
    .update = live,
    .draw = draw,
};
