/* What the game in game/ must hold and print, worked out from the manual's rules without any of Graft. */
#pragma once

#include "sources.h"

struct model {
    struct sources running;
    int values[ENTITIES][FIELD_LIMIT];
    int dials[DIALS];
    int turns;
    int begun[SITE_COUNT], ended[SITE_COUNT];
    bool skipped[SITE_COUNT];
};

void model_reload(struct model *model, const struct sources *sources);
/* Whether the site crashes in the next frame. */
bool model_crashes_at(const struct model *model, enum site site);
/* Runs a frame, and returns its line, to be freed. */
char *model_frame(struct model *model);
