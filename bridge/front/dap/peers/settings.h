/* Reads Graft's own settings in a debug configuration: the `arguments` of the editor's `launch` or `attach`. */
#pragma once

#include "front/session/session.h"

#include <cJSON.h>

/* Whether each setting has the right type. If not, *error is a sentence that the caller frees. */
bool settings_check(const cJSON *arguments, char **error);
/* Null if the setting is absent or empty: editors write "" for one that is not set. */
const char *settings_text(const cJSON *arguments, const char *name);
/* The project's folder, resolved. The caller frees it. */
char *settings_folder(const cJSON *arguments);

/* As session_create(), with these settings. */
struct session *settings_create_session(uv_loop_t *loop, const cJSON *arguments, char **error);
/* Appends the command line of a `graft attach` with these settings, which reports its start on descriptor 3. The list
 * owns the strings. */
void settings_attach_command(const cJSON *arguments, int pid, struct string_list *command);
