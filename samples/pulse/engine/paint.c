#include "paint.h"

#include <math.h>
#include <stdint.h>

struct color rgb(unsigned hex) {
    return (struct color){(hex >> 16 & 255) / 255.0f, (hex >> 8 & 255) / 255.0f, (hex & 255) / 255.0f, 1};
}

struct color mix(struct color from, struct color to, float amount) {
    float t = clamp(amount, 0, 1);
    return (struct color){from.r + (to.r - from.r) * t, from.g + (to.g - from.g) * t, from.b + (to.b - from.b) * t,
                          from.a + (to.a - from.a) * t};
}

struct color fade(struct color color, float opacity) {
    color.a *= clamp(opacity, 0, 1);
    return color;
}

struct color shade(struct color color, float light) {
    return (struct color){color.r * light, color.g * light, color.b * light, color.a};
}

struct color over(struct color top, struct color bottom) {
    float opacity = top.a + bottom.a * (1 - top.a);
    struct color color = mix(bottom, top, opacity > 0 ? top.a / opacity : 0);
    color.a = opacity;
    return color;
}

float clamp(float value, float low, float high) {
    return value > low ? (value < high ? value : high) : low;
}

float length(float x, float y) {
    return sqrtf(x * x + y * y);
}

float ease(float from, float to, float value) {
    float t = clamp((value - from) / (to - from), 0, 1);
    return t * t * (3 - 2 * t);
}

float bell(float centre, float width, float value) {
    float distance = (value - centre) / width;
    return expf(-distance * distance);
}

float hash(int a, int b) {
    uint32_t bits = (uint32_t)a * 0x9e3779b1U + (uint32_t)b * 0x7f4a7c15U + 1;
    bits = (bits ^ bits >> 15) * 0x2c1b3c6dU;
    bits = (bits ^ bits >> 12) * 0x297a2d39U;
    return (float)(bits >> 8) / (1 << 24);
}

float noise(float x, float y) {
    int column = (int)floorf(x), row = (int)floorf(y);
    float across = ease(0, 1, x - column), down = ease(0, 1, y - row);
    float above = hash(column, row) * (1 - across) + hash(column + 1, row) * across;
    float below = hash(column, row + 1) * (1 - across) + hash(column + 1, row + 1) * across;
    return above * (1 - down) + below * down;
}
