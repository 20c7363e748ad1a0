/* A build's command for one file, taken apart. What decides the meaning of the code is kept. What names the build's
 * outputs, launchers, precompiled headers, debug format and message style is taken out, so that Graft can put its own
 * in their place and never writes into the build tree. */
#pragma once

#include "base/list.h"

#include <stdint.h>

enum language {
    LANGUAGE_OTHER,
    LANGUAGE_C,
    LANGUAGE_CXX
};

struct command {
    unsigned references;
    char *directory; /* where the compiler runs */
    char *compiler;
    struct string_list environment; /* NAME=VALUE, set by a launcher */
    struct string_list flags;
    struct string_list includes; /* the headers forced in with -include, as spelled */
    char *precompiled;           /* the file given to -include-pch, as spelled, or null */
    char *source;                /* as spelled, which __FILE__ shows */
    char *file;                  /* the same, resolved */
    enum language language;
    char *output;  /* the build's object, resolved */
    char *depfile; /* the build's list of dependencies, resolved, or null */
    bool link_time_optimized;
    bool omits_system; /* the depfile leaves out what -isystem finds */
};
DEFINE_LIST(command_list, struct command *);

/* `words` is the whole command line with its response files expanded; `file` is resolved. Null without a compiler. */
struct command *command_create(const struct string_list *words, const char *directory, const char *file);
/* A copy of the command that compiles `file`, which may be the command's own. The copy names none of the build's
 * outputs. */
struct command *command_borrow(const struct command *command, const char *file);
struct command *command_retain(struct command *command);
/* Accepts null. */
void command_release(struct command *self);

/* The resolved file that the compiler's name leads to, which the caller frees; or null. */
char *command_program(const struct command *command);
/* Equal for commands that differ only in their source and outputs. */
uint64_t command_hash(const struct command *command);
bool command_optimizes(const struct command *command);
/* Whether one of its flags starts with `prefix`. */
bool command_has_flag(const struct command *command, const char *prefix);
/* Appends the resolved folders given to `option` (-I, -iquote or -isystem). */
void command_folders(const struct command *command, const char *option, struct string_list *folders);

/* Whether a program of this name runs the compiler that follows it, as ccache does. */
bool command_is_launcher(const char *name);
/* Whether the word after this option of a compiler is its value. */
bool command_option_takes_value(const char *option);
/* The language that the file's extension stands for. A header's is LANGUAGE_OTHER. */
enum language language_of(const char *file);
