/* The commands of `graft`. docs/commands.md describes them. */
#pragma once

#include "front/cli/command.h"

extern const struct subcommand build_command;
extern const struct subcommand flags_command;
extern const struct subcommand doctor_command;

/* These have a session in their own process. */
extern const struct subcommand run_command;
extern const struct subcommand attach_command;
extern const struct subcommand dap_command;

/* These act on a session in another process. */
extern const struct subcommand status_command;
extern const struct subcommand reload_command;
extern const struct subcommand restart_command;
extern const struct subcommand undo_command;
extern const struct subcommand redo_command;
extern const struct subcommand eval_command;
extern const struct subcommand module_command;
extern const struct subcommand retry_command;
