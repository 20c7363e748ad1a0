/* The text of a source file, on disk or as it was compiled. Both functions return null if it is not known; the
 * caller frees the text. */
#pragma once

#include "front/dap/peers/session_client.h"

char *text_on_disk(const char *file);
/* As it was compiled for a generation; 0 is the build. */
char *text_in_generation(struct session_client *session, const char *file, int generation);
