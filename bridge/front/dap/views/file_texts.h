/* The versions of a source file. Both return null if the text is not known; the caller frees it. */
#pragma once

#include "front/dap/peers/session_client.h"

char *text_on_disk(const char *file);
/* As it was compiled for a generation; 0 is the build. */
char *text_in_generation(struct session_client *session, const char *file, int generation);
