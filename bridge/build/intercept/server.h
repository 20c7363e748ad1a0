/* The socket on which the tools of a build ask for their arguments. It lies in a private folder,
 * wire_folder()/build-PID, beside a link to libgraft-build.so. The library finds it from its own path, so LD_PRELOAD is
 * all that a build needs. */
#pragma once

#include "build/intercept/interceptor.h"

#include <uv.h>

struct intercept_server;

/* Returns null, with a message that the caller frees. */
struct intercept_server *intercept_server_create(uv_loop_t *loop, struct interceptor *interceptor, char **error);
/* Accepts null. */
void intercept_server_destroy(struct intercept_server *server);
/* The "LD_PRELOAD=..." to start the build with, which the caller frees. */
char *intercept_server_variable(const struct intercept_server *server);
