/* Says where the lines of one version of a file are in another.
 *
 * Lines that occur once in each version are paired first, and each pair then spreads to the equal lines around it
 * (Heckel's method, which takes linear time and follows a function that was moved). What is left between two pairs was
 * edited: there a line is paired with the one that it most resembles. Indentation, line endings and a byte order mark
 * don't count. Lines are numbered from 1, and 0 means none. */
#pragma once

#include <stdbool.h>

struct line_map {
    bool identity;
    int count, other_count;
    int *partner; /* for each line; negative if the two only resemble each other */
};

/* If either text is null, each line maps to itself. */
void line_map_init(struct line_map *map, const char *from, const char *to);
void line_map_deinit(struct line_map *map);

/* The line with the same text. */
int line_map_same(const struct line_map *map, int line);
/* The line with the same text, or else the line that this one was edited into. */
int line_map_similar(const struct line_map *map, int line);
/* Like line_map_similar(), but a deleted line gives the line that now stands in its place. Never 0. */
int line_map_nearest(const struct line_map *map, int line);
