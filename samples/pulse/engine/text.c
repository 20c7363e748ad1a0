#include "text.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum {
    ADVANCE = 12,
    GLYPHS = 128
};

/* Each pair of digits is a point, on a grid 4 wide and 6 high. A space lifts the pen. */
static const char *const strokes[GLYPHS] = {
    ['.'] = "2526",
    [':'] = "2122 2526",
    ['_'] = "0747",
    ['0'] = "103041453616050110",
    ['1'] = "112026",
    ['2'] = "01103041420646",
    ['3'] = "01103041423323 334445361605",
    ['4'] = "36300444",
    ['5'] = "400002324345361605",
    ['6'] = "30100105163645433202",
    ['7'] = "004016",
    ['8'] = "13020110304142331304051636454433",
    ['9'] = "16364541301001031444",
    ['A'] = "062046 1434",
    ['B'] = "06003041423303 3344453606",
    ['C'] = "4130100105163645",
    ['D'] = "00304145360600",
    ['E'] = "40000646 0333",
    ['F'] = "400006 0333",
    ['G'] = "41301001051636454323",
    ['H'] = "0006 4046 0343",
    ['I'] = "1030 2026 1636",
    ['J'] = "4045361605",
    ['K'] = "0006 401346 0313",
    ['L'] = "000646",
    ['M'] = "0600234046",
    ['N'] = "06004640",
    ['O'] = "103041453616050110",
    ['P'] = "06003041423303",
    ['Q'] = "103041453616050110 2446",
    ['R'] = "06003041423303 2346",
    ['S'] = "413010010213334445361605",
    ['T'] = "0040 2026",
    ['U'] = "000516364540",
    ['V'] = "002640",
    ['W'] = "0016233640",
    ['X'] = "0046 4006",
    ['Y'] = "002340 2326",
    ['Z'] = "00400646",
};

static float distance_to_stroke(const char *points, float x, float y) {
    float dx = points[2] - points[0], dy = points[3] - points[1];
    x -= points[0] - '0';
    y -= points[1] - '0';
    float along = clamp((x * dx + y * dy) / (dx * dx + dy * dy), 0, 1);
    return length(x - along * dx, y - along * dy);
}

/* The font is one sprite, with a pose for each character. */
static struct color paint_glyph(float x, float y, float phase) {
    float nearest = 9;
    for (const char *pen = strokes[(int)(phase * GLYPHS)]; pen && pen[2]; pen += pen[2] == ' ' ? 3 : 2)
        if (pen[2] != ' ')
            nearest = fminf(nearest, distance_to_stroke(pen, 2 + x * 3.7f, 3 + y * 4.5f));
    return fade(rgb(0xffe9e4), ease(0.75f, 0.1f, nearest));
}

static const struct sprite font = {.width = 13, .height = 15, .poses = GLYPHS, .paint = paint_glyph};

float text_draw(struct canvas *canvas, const char *text, float x, float y, float opacity) {
    for (; *text; text++) {
        canvas_draw(canvas, &font, (float)toupper(*text & 127) / GLYPHS, roundf(x) + 6.5f, roundf(y) + 0.5f, 1,
                    opacity);
        x += ADVANCE;
    }
    return x;
}

float text_width(const char *text) {
    return strlen(text) * ADVANCE;
}
