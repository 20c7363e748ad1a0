/* The `build` setting of a launch: a shell command that runs before the game's first start. For a restart the
 * session runs it, and this file only shows its output. */
#pragma once

#include <cJSON.h>

struct adapter;

/* Runs the build in the arguments of `launch`, until it has ended or the editor has gone. Returns null if the game
 * is to start, or else why not in a sentence that the caller frees. */
char *build_step_run(struct adapter *adapter, const cJSON *arguments);
/* Shows the output in a `building` event in the debug console. */
void build_step_take_event(struct adapter *adapter, const cJSON *event);
/* What a `failed` event of a build says, with its first error. The caller frees it. */
char *build_step_describe_failure(const cJSON *event);
