/* Keeps clang started ahead of a save. clang takes as long to start as to compile a file against its preamble, and
 * reads its arguments only after that. So it is started as `clang @/dev/stdin`, and waits for a response file on a
 * pipe. */
#pragma once

#include "base/process.h"
#include "build/compile/workspace.h"

struct standby;

/* `busy_count` points to the number of compiles that run in the foreground. Both arguments are borrowed. */
struct standby *standby_create(const struct workspace *workspace, const size_t *busy_count);
void standby_destroy(struct standby *standby);

/* Has a compiler wait for this command's first run, if that saves time. */
void standby_expect(struct standby *standby, struct command *command);
/* Gives the run to a compiler that waits, and returns its process, which still needs a callback; or null. Either way a
 * compiler will wait for the command's next run. */
struct process *standby_take(struct standby *standby, struct command *command, const struct string_list *arguments);
