/* Prints --help from the commands' tables. */
#pragma once

#include "front/cli/command.h"

#include <stdio.h>

/* `commands` ends with null. */
void help_print_overview(FILE *to, const struct subcommand *const *commands);
void help_print_usage(FILE *to, const struct subcommand *command);
void help_print_command(FILE *to, const struct subcommand *command);
