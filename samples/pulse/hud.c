/* The numbers, the heart trace and the news, around the edge of the screen. */
#include "game.h"
#include "text.h"

#include <math.h>

enum {
    MARGIN = 24,
    TRACE_WIDTH = 150,
    NEWS_FRAMES = 200
};

static struct color paint_dot(float x, float y, float phase) {
    return fade(rgb(0xffa9a0), bell(0, 0.36f, length(x, y)) * phase);
}

static const struct sprite dot = {.width = 5, .height = 5, .poses = 16, .paint = paint_dot};

static float heart_signal(float beats) {
    float beat = beats - floorf(beats);
    return 0.15f * bell(0.08f, 0.035f, beat) + bell(0.21f, 0.022f, beat) - 0.45f * bell(0.255f, 0.022f, beat) +
           0.25f * bell(0.52f, 0.06f, beat);
}

/* The last two beats and a half, fading to the left. */
static void draw_trace(struct world *world, float x, float y) {
    int last = 0;
    for (int column = 0; column < TRACE_WIDTH; column++) {
        float along = (float)column / TRACE_WIDTH;
        int height = (int)lroundf(17 * heart_signal(world->vessel.beats - 2.5f * (1 - along)));
        for (int row = last < height ? last : height; row <= last || row <= height; row++)
            canvas_draw(world->canvas, &dot, along, x + column, y - row, 1, 1);
        last = height;
    }
}

static float draw_number(struct canvas *canvas, int number, const char *label, float x, float y) {
    char digits[16];
    snprintf(digits, sizeof digits, "%2d", number);
    return text_draw(canvas, label, text_draw(canvas, digits, x, y, 1) + 8, y, 0.5f) + 26;
}

void hud_draw_label(const char *text, float x, float y, float opacity) {
    float left = x - text_width(text) / 2;
    canvas_fill(game.canvas, left - 8, y - 11, text_width(text) + 17, 23, fade(rgb(0x14040b), 0.8f * opacity));
    text_draw(game.canvas, text, left, y, opacity);
}

void hud_announce(const char *news) {
    game.news = news;
    game.news_end = game.frame + NEWS_FRAMES;
}

void hud_draw(float heart_rate) {
    struct world *world = &game.world;
    struct canvas *canvas = world->canvas;
    float x = MARGIN, bottom = SCREEN_HEIGHT - MARGIN;
    text_draw(canvas, game.paused ? "P A U S E D" : "P U L S E", MARGIN, MARGIN, 1);
    draw_trace(world, SCREEN_WIDTH - MARGIN - 92 - TRACE_WIDTH, MARGIN + 4);
    draw_number(canvas, (int)heart_rate, "bpm", SCREEN_WIDTH - MARGIN - 76, MARGIN);

    for (int species = 0; species < SPECIES_COUNT; species++)
        if (world->kinds[species])
            x = draw_number(canvas, (int)cell_pool_count(&world->cells[species]), world->kinds[species]->name, x,
                            bottom);
    draw_number(canvas, world->eaten, "eaten", x, bottom);
    const char *hint = "click a cell   w: wave";
    text_draw(canvas, hint, SCREEN_WIDTH - MARGIN - text_width(hint), bottom, 0.35f);
    if (game.frame < game.news_end)
        hud_draw_label(game.news, SCREEN_WIDTH / 2.0f - 50, MARGIN, ease(0, 30, game.news_end - game.frame));
}
