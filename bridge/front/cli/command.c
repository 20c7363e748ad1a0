#include "front/cli/command.h"

#include "base/memory.h"
#include "front/cli/help.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

int command_fail(char *message) {
    fprintf(stderr, "graft: %s\n", message);
    free(message);
    return EXIT_FAILURE;
}

int command_line_reject(const struct command_line *line, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *message = string_vformat(format, arguments);
    va_end(arguments);
    fprintf(stderr, "graft %s: %s\n", line->command->name, message);
    help_print_usage(stderr, line->command);
    fprintf(stderr, "See `graft %s --help`.\n", line->command->name);
    free(message);
    return EXIT_USAGE;
}

static const struct command_option *find_option(const struct subcommand *command, const char *word) {
    word = string_equal(word, "-e") ? "--expression" : word; /* the one short option, as interpreters have it */
    if (!string_starts_with(word, "--"))
        return NULL;
    size_t size = strcspn(word + 2, "=");
    for (size_t i = 0; i < sizeof command->options / sizeof *command->options; i++)
        for (const struct command_option *option = command->options[i]; option && option->name; option++)
            if (strlen(option->name) == size && strncmp(option->name, word + 2, size) == 0)
                return option;
    return NULL;
}

/* Returns how many words the option takes up, or 0 after rejecting it. */
static size_t take_option(struct command_line *line, char **words) {
    const struct command_option *option = find_option(line->command, words[0]);
    if (!option) {
        command_line_reject(line, "There is no option %s.", words[0]);
        return 0;
    }
    char *equals = strchr(words[0], '=');
    char *value = equals ? equals + 1 : option->value ? words[1] : words[0];
    if (!option->value && equals) {
        command_line_reject(line, "--%s takes no value.", option->name);
        return 0;
    }
    if (!value || !value[0] || string_equal(value, "--")) {
        command_line_reject(line, "--%s needs a value, %s.", option->name, option->value);
        return 0;
    }
    list_push(&line->options, option);
    list_push(&line->values, value);
    return option->value && !equals ? 2 : 1;
}

static int parse_and_run(struct command_line *line, char **words) {
    const struct subcommand *command = line->command;
    bool takes_options = true;
    for (size_t taken; *words; words += taken) {
        taken = 1;
        if (!takes_options || words[0][0] != '-') {
            list_push(&line->operands, *words);
            takes_options = takes_options && !command->takes_program;
        } else if (string_equal(*words, "--")) {
            takes_options = false;
        } else if (string_equal(*words, "--help") || string_equal(*words, "-h")) {
            help_print_command(stdout, command);
            return EXIT_SUCCESS;
        } else if (!(taken = take_option(line, words))) {
            return EXIT_USAGE;
        }
    }
    if (line->operands.count < command->min_operands)
        return command_line_reject(line, "An argument is missing.");
    if (!command->takes_program && line->operands.count > command->max_operands)
        return command_line_reject(line, "The argument '%s' is one too many.",
                                   line->operands.items[command->max_operands]);
    return command->run(line);
}

int command_run(const struct subcommand *command, char **arguments) {
    struct command_line line = {.command = command};
    int status = parse_and_run(&line, arguments);
    list_clear(&line.options);
    list_clear(&line.values);
    list_clear(&line.operands);
    return status;
}

struct string_list command_line_values(const struct command_line *line, const char *option) {
    struct string_list values = {0};
    for (size_t i = 0; i < line->options.count; i++)
        if (string_equal(line->options.items[i]->name, option))
            list_push(&values, line->values.items[i]);
    return values;
}

const char *command_line_value(const struct command_line *line, const char *option) {
    struct string_list values = command_line_values(line, option);
    const char *last = values.count ? values.items[values.count - 1] : NULL;
    list_clear(&values);
    return last;
}

bool command_line_has(const struct command_line *line, const char *option) {
    return command_line_value(line, option) != NULL;
}

int command_line_number(const struct command_line *line, const char *what, const char *text) {
    char *end;
    long number = strtol(text, &end, 10);
    if (isdigit((unsigned char)text[0]) && !*end && number > 0 && number <= INT_MAX)
        return (int)number;
    command_line_reject(line, "'%s' is not %s.", text, what);
    return 0;
}
