/* White cells pick a virus, chase it down and swallow it. engine/behaviour.h explains the tables. */
#include "game.h"

#include <math.h>

/* Try these. */
static const unsigned membrane_color = 0xe6f1ff;
static const unsigned nucleus_color = 0x8a63e0;
static const float sight = 260;        /* in pixels */
static const float chase_effort = 300; /* in pixels a second, each second */
static const float digestion_seconds = 1.6f;
static const float ruffle = 0.045f; /* how much the membrane ripples */

static bool is_full(struct cell *cell) {
    return cell->fullness > 0;
}

/* Paddles just enough not to be swept away. */
static enum outcome digest(struct cell *cell) {
    cell_swim(cell, 0, cell->y, 70);
    return RUNNING;
}

/* It stays with one virus, until that is gone. */
static bool sees_prey(struct cell *cell) {
    return cell_target(cell) || cell_aim(cell, cell_nearest(cell, VIRUS, sight));
}

static enum outcome chase(struct cell *cell) {
    struct cell *virus = cell_target(cell);
    if (cell_distance(cell, virus) < white_cell.radius)
        return SUCCESS;
    cell_swim(cell, virus->x, virus->y, chase_effort);
    return RUNNING;
}

static enum outcome swallow(struct cell *cell) {
    struct cell *virus = cell_target(cell);
    sparks_burst(cell->world, virus->x, virus->y, 22);
    cell_remove(virus);
    cell->fullness = digestion_seconds;
    cell->world->eaten++;
    return SUCCESS;
}

/* Holds a place against the current. */
static enum outcome patrol(struct cell *cell) {
    float x = SCREEN_WIDTH * (0.2f + 0.7f * cell->temper);
    cell_swim(cell, x, SCREEN_HEIGHT / 2.0f + 110 * sinf(cell->age * 0.4f + cell->temper * 40), 130);
    return RUNNING;
}

static const struct node resting[] = {
    IF(is_full),
    DO(digest),
};

static const struct node feeding[] = {
    IF(sees_prey),
    DO(chase),
    DO(swallow),
};

/* Try moving these rows about: the first that doesn't fail wins. */
static const struct node choices[] = {
    ALL_OF(resting),
    ALL_OF(feeding),
    DO(patrol),
};

static void hunt(void *object) {
    struct cell *cell = object;
    cell->fullness = fmaxf(cell->fullness - cell->world->seconds, 0);
    cell_think(cell);

    struct cell *prey = cell_target(cell);
    cell->phase += (prey ? 0.4f : 0.2f) * cell->world->seconds;
    cell_drift(cell, 1.8f);
}

/* Not in use: put it in the table at the end of this file, in place of hunt. */
void doze(void *object) {
    cell_drift(object, 1);
}

/* Three lobes that melt into each other. */
static struct color paint_nucleus(float x, float y, float turn) {
    float field = 0, lit = 0;
    for (int lobe = 0; lobe < 3; lobe++) {
        float angle = lobe * 1.75f + 0.5f * sinf(turn), reach = 0.23f + 0.025f * sinf(2 * turn + lobe * 2);
        float dx = x - reach * cosf(angle), dy = y + 0.04f - reach * sinf(angle);
        float weight = expf(-(dx * dx + dy * dy) * 42);
        field += weight;
        lit -= weight * (dx + dy) * 4;
    }
    struct color nucleus = mix(shade(rgb(nucleus_color), 0.85f + 0.45f * lit), rgb(0xffffff), 0.5f * lit);
    return fade(nucleus, 0.88f * ease(0.26f, 0.42f, field));
}

/* A dot somewhere in each square of a grid. */
static float granule(float x, float y) {
    int column = (int)floorf(x), row = (int)floorf(y);
    float dx = x - column - 0.3f - 0.4f * hash(column, row), dy = y - row - 0.3f - 0.4f * hash(row, column + 50);
    return ease(0.3f, 0.08f, length(dx, dy)) * hash(column + 90, row);
}

static struct color paint(float x, float y, float phase) {
    float turn = phase * TAU, angle = atan2f(y, x), r = length(x, y);
    float waves = sinf(3 * angle + turn) + 0.7f * sinf(5 * angle - 2 * turn + 1) + 0.22f * sinf(11 * angle + 3 * turn);
    float edge = r / (0.66f + ruffle * waves * ease(0.2f, 0.7f, r)); /* 1 on the membrane */
    struct color glow = fade(rgb(0xb4ccff), 0.42f * ease(1.55f, 0.7f, edge) * ease(1.02f, 0.7f, r));
    if (edge > 1.03f)
        return glow;

    struct color body = mix(rgb(membrane_color), rgb(0x9d93d6), 0.42f + 0.55f * (x + y));
    body =
        mix(body, rgb(0xffffff), 0.6f * granule(x * 8 + 0.4f * sinf(turn + y * 3), y * 8 + 0.4f * cosf(turn + x * 3)));
    body = over(paint_nucleus(x, y, turn), fade(body, 0.66f + 0.26f * edge * edge));
    body = over(fade(rgb(membrane_color), 0.9f * ease(0.84f, 1, edge)), body);
    body = over(fade(rgb(0xffffff), 0.75f * bell(0, 0.15f, length(x + 0.27f, y + 0.33f))), body);
    return over(fade(body, ease(1.025f, 0.98f, edge)), glow);
}

static struct color paint_meal(float x, float y, float phase) {
    (void)phase;
    return fade(rgb(0x8dff70), 0.9f * bell(0, 0.45f, length(x, y)));
}

static const struct sprite look = {.width = 112, .height = 112, .poses = 96, .paint = paint};
static const struct sprite meal = {.width = 56, .height = 56, .paint = paint_meal};

static void draw(void *object) {
    const struct cell *cell = object;
    float full = cell->fullness / digestion_seconds, gulp = 0.16f * sinf(ease(0.7f, 1, full) * TAU / 2);
    canvas_draw(cell->world->canvas, &look, cell->phase, cell->x, cell->y, 1 + gulp, 1);
    if (full > 0)
        canvas_draw(cell->world->canvas, &meal, 0, cell->x + 4, cell->y - 6, 1, full);
}

const struct cell_kind white_cell = {
    .name = "white",
    .population = 4,
    .radius = 36,
    .weight = 9,
    .tree = FIRST_OF(choices),
    .update = hunt,
    .draw = draw,
};
