/* The commands of `graft`. docs/commands.md describes them. */
#pragma once

#include "cli/command.h"

extern const struct command flags_command;
extern const struct command doctor_command;

/* These host a session. */
extern const struct command run_command;
extern const struct command attach_command;
extern const struct command dap_command;

/* These act on a session that another process hosts. */
extern const struct command status_command;
extern const struct command reload_command;
extern const struct command undo_command;
extern const struct command redo_command;
extern const struct command eval_command;
extern const struct command module_command;
extern const struct command retry_command;
