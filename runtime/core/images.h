/* The images in the process: the executable, its libraries, and Graft's generations and snippets. */
#pragma once

#include "wire/wire.h"

#include <stdbool.h>

/* Notes which images were loaded before main(). */
void images_init(void);
/* Sends the bridge the list of images, if the list has changed or `always` is set. Returns the latest list's serial. */
uint32_t images_report(bool always);
/* Waits until the bridge has opened the images of that list and brought their code up to date. */
void images_await(uint32_t serial);
/* On the service thread: ends images_await() for this serial and earlier ones. */
void images_proceed(uint32_t serial);

/* Loads a generation or a snippet, and answers with a struct wire_loaded in a message of this kind. Returns dlopen()'s
 * handle. */
void *images_load_own(uint32_t kind, const char *path, uint64_t *bias);
void images_load_generation(const char *path);
/* Unloads the generation that was loaded last. */
void images_unload_generation(void);
/* Hides generations from debuggers, or shows them again. */
void images_set_visibility(const struct wire_set_visibility *request);
