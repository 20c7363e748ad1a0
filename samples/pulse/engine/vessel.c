#include "vessel.h"

#include <math.h>

/* Try these. Lengths are in pixels, and speeds in pixels a second. */
static const float resting_radius = 172;
static const float swell = 13;   /* how far a beat pushes the walls out */
static const float winding = 24; /* how far the vessel bends */
static const float resting_current = 34;
static const float surge = 120; /* what a beat adds to the current */
static const float view_speed = 16;

void vessel_update(struct vessel *vessel, float heart_rate, float seconds) {
    vessel->beats += heart_rate / 60 * seconds;
    vessel->travelled += view_speed * seconds;
    vessel->carried += vessel_current(vessel, SCREEN_WIDTH / 2.0f, SCREEN_HEIGHT / 2.0f) * seconds;
}

float vessel_pressure(const struct vessel *vessel, float x) {
    float beat = vessel->beats - x / 3600;
    beat -= floorf(beat);
    return bell(0.25f, 0.11f, beat) + 0.45f * bell(0.53f, 0.14f, beat); /* lub, dub */
}

float vessel_swell(const struct vessel *vessel, float x) {
    return swell * vessel_pressure(vessel, x);
}

float vessel_middle(const struct vessel *vessel, float x) {
    return SCREEN_HEIGHT / 2.0f + winding * sinf((x + vessel->travelled) / VESSEL_LENGTH * TAU);
}

float vessel_radius(const struct vessel *vessel, float x) {
    return resting_radius + 8 * sinf((x + vessel->travelled) / VESSEL_LENGTH * 2 * TAU + 2) + vessel_swell(vessel, x);
}

float vessel_current(const struct vessel *vessel, float x, float y) {
    float off_centre = clamp((y - vessel_middle(vessel, x)) / resting_radius, -1, 1);
    return (resting_current + surge * vessel_pressure(vessel, x)) * (1 - 0.75f * off_centre * off_centre);
}
