/* Parses the command line. Each command of `graft` is described by one table, from which both its parsing and its
 * --help come. Options are long ones, given as `--name VALUE` or `--name=VALUE`. They can't be abbreviated, so
 * adding an option breaks no script. */
#pragma once

#include "base/list.h"

#include <stdlib.h>

enum {
    EXIT_USAGE = 2
};

/* A table of these ends with a null name. */
struct command_option {
    const char *name;  /* without the dashes */
    const char *value; /* what to call its value; null if it takes none */
    const char *help;
};
DEFINE_LIST(const_command_option_list, const struct command_option *);

struct command_line;

struct subcommand {
    const char *name;
    const char *operands; /* as the usage line shows them */
    size_t min_operands, max_operands;
    bool takes_program; /* the first operand is a program, and all that follows is its arguments */
    const char *summary;
    const char *details;
    const struct command_option *options[2]; /* its own, and those it shares with others; either may be null */
    int (*run)(const struct command_line *line);
};

/* A command line that fits its command. All strings point into the arguments. */
struct command_line {
    const struct subcommand *command;
    struct const_command_option_list options; /* in the order given */
    struct string_list values;                /* one for each option */
    struct string_list operands;
};

/* Parses the null-terminated arguments after the command's name, and runs it. Returns the exit status. */
int command_run(const struct subcommand *command, char **arguments);
/* Prints and frees the message. Returns EXIT_FAILURE. */
int command_fail(char *message);

bool command_line_has(const struct command_line *line, const char *option);
/* The last value given, or null. */
const char *command_line_value(const struct command_line *line, const char *option);
/* All values given. The caller clears the list; the strings are borrowed. */
struct string_list command_line_values(const struct command_line *line, const char *option);
/* Reads a whole number from 1 up. If `text` is none, prints that it is not `what`, and returns 0. */
int command_line_number(const struct command_line *line, const char *what, const char *text);
/* Prints what is wrong, and where help is. Returns EXIT_USAGE. */
int command_line_reject(const struct command_line *line, const char *format, ...) __attribute__((format(printf, 2, 3)));
