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

int call_reject(const struct call *call, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *message = string_vformat(format, arguments);
    va_end(arguments);
    fprintf(stderr, "graft %s: %s\n", call->command->name, message);
    help_print_usage(stderr, call->command);
    fprintf(stderr, "See `graft %s --help`.\n", call->command->name);
    free(message);
    return EXIT_WRONG_CALL;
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
static size_t take_option(struct call *call, char **words) {
    const struct command_option *option = find_option(call->command, words[0]);
    if (!option) {
        call_reject(call, "There is no option %s.", words[0]);
        return 0;
    }
    char *equals = strchr(words[0], '=');
    char *value = equals ? equals + 1 : option->value ? words[1] : words[0];
    if (!option->value && equals) {
        call_reject(call, "--%s takes no value.", option->name);
        return 0;
    }
    if (!value || !value[0] || string_equal(value, "--")) {
        call_reject(call, "--%s needs a value, %s.", option->name, option->value);
        return 0;
    }
    list_push(&call->options, option);
    list_push(&call->values, value);
    return option->value && !equals ? 2 : 1;
}

static int parse_and_run(struct call *call, char **words) {
    const struct subcommand *command = call->command;
    bool takes_options = true;
    for (size_t taken; *words; words += taken) {
        taken = 1;
        if (!takes_options || words[0][0] != '-') {
            list_push(&call->operands, *words);
            takes_options = takes_options && !command->takes_program;
        } else if (string_equal(*words, "--")) {
            takes_options = false;
        } else if (string_equal(*words, "--help") || string_equal(*words, "-h")) {
            help_print_command(stdout, command);
            return EXIT_SUCCESS;
        } else if (!(taken = take_option(call, words))) {
            return EXIT_WRONG_CALL;
        }
    }
    if (call->operands.count < command->least)
        return call_reject(call, "An argument is missing.");
    if (!command->takes_program && call->operands.count > command->most)
        return call_reject(call, "The argument '%s' is one too many.", call->operands.items[command->most]);
    return command->run(call);
}

int command_run(const struct subcommand *command, char **arguments) {
    struct call call = {.command = command};
    int status = parse_and_run(&call, arguments);
    list_clear(&call.options);
    list_clear(&call.values);
    list_clear(&call.operands);
    return status;
}

struct string_list call_values(const struct call *call, const char *option) {
    struct string_list values = {0};
    for (size_t i = 0; i < call->options.count; i++)
        if (string_equal(call->options.items[i]->name, option))
            list_push(&values, call->values.items[i]);
    return values;
}

const char *call_value(const struct call *call, const char *option) {
    struct string_list values = call_values(call, option);
    const char *last = values.count ? values.items[values.count - 1] : NULL;
    list_clear(&values);
    return last;
}

bool call_has(const struct call *call, const char *option) {
    return call_value(call, option) != NULL;
}

int call_number(const struct call *call, const char *what, const char *text) {
    char *end;
    long number = strtol(text, &end, 10);
    if (isdigit((unsigned char)text[0]) && !*end && number > 0 && number <= INT_MAX)
        return (int)number;
    call_reject(call, "'%s' is not %s.", text, what);
    return 0;
}
