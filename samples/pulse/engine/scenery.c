/* How the vessel looks. None of this has state: everything is placed from the vessel's clock and a hash. */
#include "vessel.h"

#include <math.h>

/* Try these. */
static const unsigned plasma_color = 0x7a1428;
static const unsigned depth_color = 0x1d040f;
static const unsigned wall_color = 0xe0566a;
static const unsigned lining_color = 0xffc2b0;
static const int distant_cells = 64;
static const int motes = 70;

/* A wall is painted at rest, in tiles, and drawn in narrow strips, so that a beat can ripple along it. */
enum {
    TILE = 48,
    TILES = VESSEL_LENGTH / TILE,
    STRIP = 12,
    WALL_HEIGHT = 180,
    ROW = 19
};

static struct color paint_plasma(float x, float y, float phase) {
    (void)phase;
    float clouds = 0.6f * noise(x * 3 + 7, y * 4) + 0.4f * noise(x * 7, y * 9 + 3);
    float light = bell(0, 0.62f, y) * bell(-0.1f, 1.15f, x) * (0.7f + 0.5f * clouds);
    struct color plasma = mix(rgb(depth_color), rgb(plasma_color), light);
    return mix(plasma, rgb(0xff7a4d), 0.13f * light * light * light);
}

/* Out of focus. Later poses are nearer: larger and brighter. */
static struct color paint_distant_cell(float x, float y, float phase) {
    float turn = phase * 47, squash = 1 + 0.9f * hash((int)(phase * 100), 1);
    float r = length(x * cosf(turn) + y * sinf(turn), (y * cosf(turn) - x * sinf(turn)) * squash);
    r /= 0.5f + 0.5f * phase;
    float body = ease(1, 0.55f, r) * (0.55f + 0.45f * ease(0.1f, 0.55f, r));
    return fade(mix(rgb(0x3c0513), rgb(0xb01c2e), phase), body * 0.55f);
}

static struct color paint_mote(float x, float y, float phase) {
    return fade(rgb(0xffc9a0), bell(0, 0.2f + 0.25f * phase, length(x, y)) * 0.6f);
}

/* One row of the wall's cells, each a cushion that bulges towards the blood. `depth` is from the row's own edge. */
static struct color paint_wall_row(int row, float along, float depth) {
    int cells = 14 + row % 3 * 3;
    float turn = along / VESSEL_LENGTH;
    float place = turn * cells + hash(row, 0) + 0.17f * sinf(turn * TAU * 5 + row * 2);
    int cell = (int)floorf(place + cells) % cells;
    float across = 2 * (place - floorf(place)) - 1, arch = 1 - across * across;
    float inside = depth + (7 + 6 * hash(row, cell)) * (arch - 1);

    float light = (0.45f + 0.55f * expf(-inside / 13)) * (0.82f + 0.18f * hash(cell, row + 9));
    light *= 1 - 0.4f * ease(0.8f, 1, fabsf(across));
    struct color color = shade(rgb(wall_color), light);
    float nucleus = length((across - 0.4f * hash(cell, row) + 0.2f) / 0.27f, (inside - 11) / 4.2f);
    color = mix(color, rgb(0x5e1140), 0.6f * ease(1.15f, 0.7f, nucleus));
    color = mix(color, rgb(lining_color), bell(1.5f, 2, inside) * (0.25f + 0.6f * arch) / (1 + row));
    color = mix(rgb(0x12030b), color, expf(-0.52f * row));
    struct color shadow = fade(rgb(0x12030b), row ? 0.5f * ease(-9, 4, inside) : 0);
    return over(fade(color, ease(-1, 1.5f, inside)), shadow);
}

/* The rows overlap like tiles on a roof, and darken away from the blood. `side` is 1 below it and -1 above. */
static struct color paint_wall(float x, float y, float phase, int side) {
    const struct vessel at_rest = {0};
    float along = phase * VESSEL_LENGTH + (x + 1) / 2 * TILE;
    float screen_y = (SCREEN_HEIGHT + side * (SCREEN_HEIGHT - WALL_HEIGHT) + y * WALL_HEIGHT) / 2;
    float radius = vessel_radius(&at_rest, along) - vessel_swell(&at_rest, along);
    float depth = side * (screen_y - vessel_middle(&at_rest, along)) - radius;

    struct color color = fade(rgb(wall_color), 0.24f * ease(-44, 16, depth));
    int row = (int)floorf(depth / ROW);
    for (int i = row > 0 ? row - 1 : 0; i <= row + 1; i++)
        color = over(paint_wall_row(i, along + (side + 1) * 170, depth - ROW * i), color);
    return color;
}

static struct color paint_ground(float x, float y, float phase) {
    return paint_wall(x, y, phase, 1);
}

static struct color paint_ceiling(float x, float y, float phase) {
    return paint_wall(x, y, phase, -1);
}

static const struct sprite plasma = {.width = SCREEN_WIDTH, .height = SCREEN_HEIGHT, .blur = 6, .paint = paint_plasma};
static const struct sprite distant_cell = {
    .width = 48, .height = 48, .poses = 32, .blur = 2, .paint = paint_distant_cell};
static const struct sprite mote = {.width = 8, .height = 8, .poses = 8, .paint = paint_mote};
static const struct sprite ground = {.width = TILE, .height = WALL_HEIGHT, .poses = TILES, .paint = paint_ground};
static const struct sprite ceiling = {.width = TILE, .height = WALL_HEIGHT, .poses = TILES, .paint = paint_ceiling};

/* Scatters copies of a sprite through the vessel. The nearer one is, the faster it goes by. */
static void draw_drifting(const struct vessel *vessel, struct canvas *canvas, const struct sprite *sprite, int count,
                          float speed) {
    for (int i = 0; i < count; i++) {
        float near = (float)i / count, lap = SCREEN_WIDTH + 2 * sprite->width;
        float x = fmodf(hash(i, count) * lap + vessel->carried * speed * (0.4f + near), lap) - sprite->width;
        float lane = 1.9f * hash(count, i) - 0.95f + 0.05f * sinf(vessel->beats + i);
        canvas_draw(canvas, sprite, near, x, vessel_middle(vessel, x) + lane * vessel_radius(vessel, x), 1, 1);
    }
}

void vessel_draw_depths(const struct vessel *vessel, struct canvas *canvas) {
    canvas_draw(canvas, &plasma, 0, SCREEN_WIDTH / 2.0f, SCREEN_HEIGHT / 2.0f, 1, 1);
    draw_drifting(vessel, canvas, &distant_cell, distant_cells, 0.4f);
    draw_drifting(vessel, canvas, &mote, motes, 1);
}

void vessel_draw_walls(const struct vessel *vessel, struct canvas *canvas) {
    int start = (int)floorf(vessel->travelled / STRIP) * STRIP;
    for (int along = start; along <= start + SCREEN_WIDTH; along += STRIP) {
        float x = along - floorf(vessel->travelled), phase = (along + 0.5f) / VESSEL_LENGTH;
        float swell = vessel_swell(vessel, x);
        int column = (along % TILE + TILE) % TILE;
        canvas_draw_columns(canvas, &ground, phase, column, STRIP, x, SCREEN_HEIGHT - WALL_HEIGHT + swell);
        canvas_draw_columns(canvas, &ceiling, phase, column, STRIP, x, -swell);
    }
}
