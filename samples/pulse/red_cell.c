/* Red cells tumble along with the current, until a virus makes one burst. */
#include "game.h"

#include <math.h>

/* Try these. */
static const unsigned color = 0xe8323c;
static const float tumble_speed = 0.16f; /* turns a second */
static const float dimple = 0.11f;       /* the thickness at the centre; the rim's is 0.27 */
static const int viruses_per_burst = 3;

static bool is_overrun(struct cell *cell) {
    return cell->sickness >= 1;
}

static enum outcome burst(struct cell *cell) {
    struct world *world = cell->world;
    for (int i = 0; i < viruses_per_burst; i++)
        world_spawn(world, VIRUS, cell->x + world_random(world, -8, 8), cell->y + world_random(world, -8, 8));
    sparks_burst(world, cell->x, cell->y, 12);
    cell_remove(cell);
    return SUCCESS;
}

static bool is_sick(struct cell *cell) {
    return cell->sickness > 0;
}

static enum outcome heal(struct cell *cell) {
    cell->sickness = fmaxf(cell->sickness - 0.1f * cell->world->seconds, 0);
    cell->phase += 0.25f * sinf(cell->age * 20) * cell->world->seconds; /* it shivers */
    return RUNNING;
}

static enum outcome tumble(struct cell *cell) {
    cell->phase += tumble_speed * (cell->temper < 0.5f ? cell->temper - 1 : cell->temper) * cell->world->seconds;
    return RUNNING;
}

static const struct node dying[] = {
    IF(is_overrun),
    DO(burst),
};

static const struct node recovery[] = {
    IF(is_sick),
    DO(heal),
};

static const struct node choices[] = {
    ALL_OF(dying),
    ALL_OF(recovery),
    DO(tumble),
};

static void flow(void *object) {
    cell_drift(object, 3);
    cell_think(object); /* last, as the cell may burst */
}

/* The distance from a point to the cell's surface: a ring, with a thinner middle. The cell's axis is (0, sine, cosine).
 */
static float surface(float x, float y, float z, float sine, float cosine) {
    float height = y * sine + z * cosine, flat = y * cosine - z * sine;
    float r = sqrtf(x * x + flat * flat), outside = r > 0.6f ? r - 0.6f : 0;
    return sqrtf(outside * outside + height * height) - (dimple + (0.27f - dimple) * ease(0.05f, 0.62f, r));
}

/* Walks a ray into the screen until it meets the surface, and lights that point from the upper left. */
static struct color paint(float x, float y, float phase) {
    if (x * x + y * y > 0.85f)
        return fade(rgb(color), 0);
    float spin = phase * TAU, tilt = 0.72f + 0.62f * sinf(2 * phase * TAU), sine = sinf(tilt), cosine = cosf(tilt);
    float spin_x = cosf(spin), spin_y = sinf(spin), u = x * spin_x + y * spin_y, v = y * spin_x - x * spin_y;
    float ray = 0.8f, z = 0, gap = 9;
    for (int step = 0; step < 14 && gap > 0.01f && ray > -0.8f; step++) {
        float distance = surface(u, v, ray, sine, cosine);
        if (distance < gap)
            gap = distance, z = ray;
        ray -= distance * 0.9f + 0.01f;
    }
    float du = (surface(u + 0.01f, v, z, sine, cosine) - gap) * 100;
    float dv = (surface(u, v + 0.01f, z, sine, cosine) - gap) * 100;
    float facing = (surface(u, v, z + 0.01f, sine, cosine) - gap) * 100;
    float right = du * spin_x - dv * spin_y, down = du * spin_y + dv * spin_x;
    float light = clamp((0.7f * facing - 0.4f * right - 0.6f * down) / length(facing, length(du, dv)), 0, 1);

    float hollow = bell(0, 0.36f, length(u, v * cosine - z * sine));
    struct color body = shade(rgb(color), (0.42f + 0.66f * light) * (1 - 0.22f * hollow));
    body = mix(body, rgb(0xffd2c0), 0.42f * powf(light, 14));
    body = mix(body, shade(rgb(color), 1.3f), 0.5f * ease(0.55f, 0, facing));
    return fade(body, ease(0.055f, 0.005f, gap));
}

static struct color paint_sick(float x, float y, float phase) {
    struct color healthy = paint(x, y, phase);
    float brightness = fmaxf(healthy.r, fmaxf(healthy.g, healthy.b));
    return fade(shade(mix(rgb(0x6a3d8f), rgb(0xb6e04a), ease(0.4f, 0.75f, noise(x * 5, y * 5))), brightness),
                healthy.a);
}

static const struct sprite look = {.width = 50, .height = 50, .poses = 128, .paint = paint};
static const struct sprite sick_look = {.width = 50, .height = 50, .poses = 128, .paint = paint_sick};

static void draw(void *object) {
    const struct cell *cell = object;
    canvas_draw(cell->world->canvas, &look, cell->phase, cell->x, cell->y, 1, 1);
    if (cell->sickness > 0)
        canvas_draw(cell->world->canvas, &sick_look, cell->phase, cell->x, cell->y, 1, cell->sickness * 1.4f);
}

const struct cell_kind red_cell = {
    .name = "red",
    .population = 72,
    .radius = 19,
    .weight = 1,
    .tree = FIRST_OF(choices),
    .update = flow,
    .draw = draw,
};
