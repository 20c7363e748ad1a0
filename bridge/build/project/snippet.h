/* Compiles a snippet: a file that is no unit of the game, and borrows the flags of one. */
#pragma once

#include "base/buffer.h"
#include "build/compile/command.h"
#include "build/units/unit.h"

struct snippet_request {
    const char *file;
    struct unit *unit;     /* whose flags the snippet takes */
    bool in_scope;         /* compile the snippet as if it followed the unit's text */
    bool sees_private;     /* let it name the private members of classes */
    bool preprocesses;     /* only preprocess it, and give that text in place of the object */
    const char *rewritten; /* a changed copy of the preprocessed text, to compile instead; or null. Borrowed. */
};

/* The callback may take over `object`, which is empty after an error. `inputs` are resolved paths. */
typedef void snippet_compiled(void *user, struct buffer *object, const struct string_list *inputs,
                              const struct diagnostic_list *diagnostics);

/* Calls back once, from the loop, unless cancelled. */
struct snippet_compile *snippet_compile_start(const struct snippet_request *request, snippet_compiled *done,
                                              void *user);
/* Accepts null. */
void snippet_compile_cancel(struct snippet_compile *compile);

/* The command that the snippet is compiled with. The caller releases it. */
struct command *snippet_command(const struct snippet_request *request);
