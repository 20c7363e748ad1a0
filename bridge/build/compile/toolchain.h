/* What differs between gcc and clang, and between their versions: how to tell them apart, and the flags with which
 * each makes what Graft needs. Every function appends strings that `arguments` owns. */
#pragma once

#include "base/map.h"
#include "build/compile/command.h"

struct toolchain {
    bool is_clang;
    int version; /* the major one */
};
DEFINE_MAP(toolchain_by_number, uint64_t, struct toolchain *);

/* The first gives the command that prints the compiler's predefined macros, and the second reads its output. */
void toolchain_probe_arguments(const struct command *command, struct string_list *arguments);
struct toolchain toolchain_identify(const char *macros);

/* The compiler and the unit's own flags, without its forced includes. */
void toolchain_add_command(const struct command *command, struct string_list *arguments);
/* The unit's forced includes, read as text: a header that the build has precompiled may have been edited since. */
void toolchain_add_includes(struct toolchain toolchain, const struct command *command, struct string_list *arguments);
/* What makes an object fit to be bound to a live process. */
void toolchain_add_generation(struct toolchain toolchain, const struct command *command, struct string_list *arguments);
/* Debug info and a section for each function, with the build's own code. */
void toolchain_add_baseline(struct toolchain toolchain, struct string_list *arguments);
/* Whether the compiler gives its structured messages as SARIF. */
bool toolchain_uses_sarif(struct toolchain toolchain);
/* Asks for messages in the most structured form that is stable, or else as plain lines. */
void toolchain_add_messages(struct toolchain toolchain, bool structured, struct string_list *arguments);

/* The file that the compiler makes of the preamble `header`, which the caller frees; and how to use it. */
char *toolchain_precompiled_path(struct toolchain toolchain, const char *header);
void toolchain_add_preamble(struct toolchain toolchain, const char *header, struct string_list *arguments);
/* The input file, which is a header to precompile if `is_header`. */
void toolchain_add_input(const struct command *command, const char *path, bool is_header,
                         struct string_list *arguments);

/* Appends copies of the words, up to a null. */
void arguments_add(struct string_list *arguments, ...) __attribute__((sentinel));
/* Appends copies of the words in an array that ends with null. Accepts a null array. */
void arguments_add_all(struct string_list *arguments, const char *const *words);
