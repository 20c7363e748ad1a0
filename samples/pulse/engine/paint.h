/* Colours and a little maths, for the functions that paint sprites pixel by pixel. */
#pragma once

#define TAU 6.2831853f

struct color {
    float r, g, b, a; /* each from 0 to 1 */
};

/* An opaque colour, from 0xRRGGBB. */
struct color rgb(unsigned hex);
/* `from` when amount is 0 or less, `to` when it is 1 or more. */
struct color mix(struct color from, struct color to, float amount);
/* The colour with its opacity multiplied. */
struct color fade(struct color color, float opacity);
/* The colour with its brightness multiplied. */
struct color shade(struct color color, float light);
/* One colour laid over another. */
struct color over(struct color top, struct color bottom);

float clamp(float value, float low, float high);
float length(float x, float y);
/* Eases from 0, where value is `from`, to 1, where it is `to`. Either may be the larger. */
float ease(float from, float to, float value);
/* A bell curve: 1 where value is `centre`, and nearly 0 two widths away. */
float bell(float centre, float width, float value);
/* Looks random, from 0 to 1, but is always the same for the same pair. */
float hash(int a, int b);
/* Soft clouds, from 0 to 1, with about one puff per unit. */
float noise(float x, float y);
