/* A command of `graft` is one table, from which both its parsing and its --help come. Options are long ones, given as
 * `--name VALUE` or `--name=VALUE`, and are never abbreviated, so adding one breaks no script. */
#pragma once

#include "base/list.h"

#include <stdlib.h>

enum {
    EXIT_WRONG_CALL = 2
};

/* A table of these ends with a null name. */
struct command_option {
    const char *name;  /* without the dashes */
    const char *value; /* what to call its value; null if it takes none */
    const char *help;
};
DEFINE_LIST(const_command_option_list, const struct command_option *);

struct call;

struct subcommand {
    const char *name;
    const char *operands; /* as the usage line shows them */
    size_t least, most;   /* operands */
    bool takes_program;   /* all that follows the first operand is that program's own */
    const char *summary;
    const char *details;
    const struct command_option *options[2]; /* its own, and those it shares with others; either may be null */
    int (*run)(const struct call *call);
};

/* A command line that fits its command. All strings point into the arguments. */
struct call {
    const struct subcommand *command;
    struct const_command_option_list options; /* in the order given */
    struct string_list values;                /* one for each of those */
    struct string_list operands;
};

/* Parses the null-terminated arguments after the command's name, and runs it. Returns the exit status. */
int command_run(const struct subcommand *command, char **arguments);
/* Prints and frees the message. Returns EXIT_FAILURE. */
int command_fail(char *message);

bool call_has(const struct call *call, const char *option);
/* The last value given, or null. */
const char *call_value(const struct call *call, const char *option);
/* All values given. The caller deinits the list, but not its strings. */
struct string_list call_values(const struct call *call, const char *option);
/* Reads a whole number from 1 up. If it is none, says so as call_reject() does and returns 0. */
int call_number(const struct call *call, const char *what, const char *text);
/* Prints what is wrong, and where help is. Returns EXIT_WRONG_CALL. */
int call_reject(const struct call *call, const char *format, ...) __attribute__((format(printf, 2, 3)));
