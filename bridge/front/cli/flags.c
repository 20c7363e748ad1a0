/* `graft flags`: prints what a game's build must add.
 *
 * The output is used as $(graft flags), where a shell splits at spaces and ignores quotes. So if the installation's
 * path has a space or another special character, the flags name it through a link in the user's data folder. */
#include "front/cli/commands.h"

#include "base/buffer.h"
#include "base/file.h"
#include "base/memory.h"
#include "build/compile/game_flags.h"
#include "build/compile/tools.h"

#include <stdio.h>

static char *shell_quote(const char *text) {
    struct buffer quoted = {0};
    buffer_format(&quoted, "'");
    for (; *text; text++)
        buffer_append(&quoted, *text == '\'' ? "'\\''" : text, *text == '\'' ? 4 : 1);
    buffer_format(&quoted, "'");
    return buffer_release(&quoted);
}

/* The installation's folder, as it can stand in the middle of a word. */
static char *printable_prefix(void) {
    char *printable = game_flags_plain_prefix();
    if (printable)
        return printable;
    char *prefix = path_in_installation(".");
    fprintf(stderr,
            "graft: The path %s is quoted in these flags, so they work in make and with eval, but not as a plain "
            "$(graft flags). To avoid that, set XDG_DATA_HOME to a folder of yours with no space in its path.\n",
            prefix);
    printable = shell_quote(prefix);
    free(prefix);
    return printable;
}

static int print_cmake_option(const struct command_line *line) {
    if (line->options.count > 1)
        return command_line_reject(line, "--cmake goes with no other option: CMake knows the compiler and the linker.");
    char *prefix = printable_prefix();
    printf("-DCMAKE_PROJECT_INCLUDE=%s/lib/cmake/Graft/GraftProject.cmake\n", prefix);
    free(prefix);
    return EXIT_SUCCESS;
}

static int print_flags(const struct command_line *line) {
    if (command_line_has(line, "cmake"))
        return print_cmake_option(line);
    const char *command = command_line_value(line, "compiler"), *linker_name = command_line_value(line, "linker");
    enum linker linker = linker_identify(linker_name ? linker_name : "ld");
    if (linker == LINKER_UNKNOWN)
        return command_line_reject(line, "The linker '%s' is not known. Name bfd (GNU ld), gold, lld or mold.",
                                   linker_name);
    struct toolchain compiler;
    char *error;
    if (!compiler_examine(command ? command : "cc", &compiler, &error)) {
        char *message = string_format("%s Name your gcc or clang with --compiler.", error);
        free(error);
        return command_fail(message);
    }
    char *prefix = printable_prefix();
    struct string_list flags = {0};
    if (command_line_has(line, "libs"))
        game_flags_add_link(prefix, compiler, linker, &flags);
    else
        game_flags_add_compile(prefix, compiler, &flags);
    for (size_t i = 0; i < flags.count; i++)
        printf("%s%c", flags.items[i], i + 1 < flags.count ? ' ' : '\n');
    list_deinit(&flags, free);
    free(prefix);
    return EXIT_SUCCESS;
}

static const struct command_option options[] = {
    {"libs", NULL, "print the link flags instead"},
    {"compiler", "CC", "the compiler that will get the flags (default: cc)"},
    {"linker", "NAME", "bfd (GNU ld, the default), gold, lld or mold"},
    {"cmake", NULL, "print the option that enables a whole CMake project"},
    {0},
};

const struct subcommand flags_command = {
    .name = "flags",
    .summary = "print the flags for a reloadable build",
    .details = "Prints the compile flags for a reloadable build in C or C++. The link flags are\n"
               "for a game that calls graft.h or is built with g++; it still runs without Graft.\n"
               "\n"
               "  cc $(graft flags) -c game.c\n"
               "  cc game.o $(graft flags --libs) -o game\n"
               "  cmake -B build -DCMAKE_BUILD_TYPE=Debug $(graft flags --cmake)",
    .options = {options},
    .run = print_flags,
};
