/* Looks into the objects that the build left behind. They are the only evidence of what was linked, which the database
 * doesn't say. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Whether the object has a global definition of the symbol. */
bool build_object_defines(const char *object, const char *symbol);
/* Whether the object exists, and defines nothing for others. */
bool build_object_is_empty(const char *object);

/* An executable or library, opened to be compared with objects. */
struct build_image;

/* Never null: an image that can't be read holds nothing. */
struct build_image *build_image_create(const char *path);
void build_image_destroy(struct build_image *self);
/* How many of the object's functions, variables and strings the image lacks, or has with other bytes. */
size_t build_image_differences(const struct build_image *image, const char *object);
