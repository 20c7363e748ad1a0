/* The sparks that fly when a virus is eaten or a red cell bursts. */
#include "world.h"

#include <math.h>

/* Try these. */
static const float spark_speed = 190;
static const float spark_seconds = 1.1f;

void sparks_burst(struct world *world, float x, float y, int count) {
    for (int i = 0; i < count; i++) {
        struct spark *spark = spark_pool_add(&world->sparks);
        if (!spark)
            return;
        float angle = world_random(world, 0, TAU), speed = spark_speed * world_random(world, 0.3f, 1);
        *spark = (struct spark){world, x, y, cosf(angle) * speed, sinf(angle) * speed, world_random(world, 0.6f, 1)};
    }
}

void spark_update(void *object) {
    struct spark *spark = object;
    struct world *world = spark->world;
    float grip = 1 - expf(-2.5f * world->seconds);
    spark->speed_x += (vessel_current(&world->vessel, spark->x, spark->y) - spark->speed_x) * grip;
    spark->speed_y -= spark->speed_y * grip;
    spark->x += spark->speed_x * world->seconds;
    spark->y += spark->speed_y * world->seconds;
    spark->life -= world->seconds / spark_seconds;
    if (spark->life <= 0)
        spark_pool_remove(&world->sparks, spark);
}

static struct color paint_spark(float x, float y, float life) {
    float r = length(x, y) / (0.4f + 0.6f * life);
    struct color glow = fade(mix(rgb(0xffb347), rgb(0x9dff6a), life * 1.6f), 0.6f * bell(0, 0.45f, r));
    return fade(over(fade(rgb(0xfbffe0), bell(0, 0.2f, r)), glow), life * 3);
}

static const struct sprite look = {.width = 22, .height = 22, .poses = 24, .paint = paint_spark};

void spark_draw(void *object) {
    const struct spark *spark = object;
    canvas_draw(spark->world->canvas, &look, spark->life, spark->x, spark->y, 1, 1);
}
