#include "front/cli/help.h"

#include "base/memory.h"

void help_print_overview(FILE *to, const struct subcommand *const *commands) {
    fputs("Graft: hot reload for C and C++ games.\n"
          "\n"
          "Usage: graft COMMAND [OPTIONS]\n"
          "\n"
          "Commands:\n",
          to);
    for (; *commands; commands++)
        fprintf(to, "  %-12s%s\n", (*commands)->name, (*commands)->summary);
    fputs("\n"
          "To begin:\n"
          "  graft build -- make\n"
          "  graft run -- ./game\n"
          "\n"
          "`graft COMMAND --help` describes a command, and `graft --version` prints the version.\n"
          "The exit status is 0 for success, 1 for failure and 2 for a wrong call.\n",
          to);
}

void help_print_usage(FILE *to, const struct subcommand *command) {
    fprintf(to, "Usage: graft %s [OPTIONS]%s%s\n", command->name, command->operands ? " " : "",
            command->operands ? command->operands : "");
}

static void print_option(FILE *to, const struct command_option *option) {
    char *form = string_format("--%s %s", option->name, option->value ? option->value : "");
    fprintf(to, "  %-25s%s\n", form, option->help);
    free(form);
}

void help_print_command(FILE *to, const struct subcommand *command) {
    help_print_usage(to, command);
    fprintf(to, "\n%s\n\nOptions:\n", command->details);
    for (size_t i = 0; i < sizeof command->options / sizeof *command->options; i++)
        for (const struct command_option *option = command->options[i]; option && option->name; option++)
            print_option(to, option);
    print_option(to, &(struct command_option){"help", NULL, "print this help"});
}
