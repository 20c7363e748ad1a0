/* Divides a unit's text into a preamble, which can be precompiled, and a body.
 *
 * A preamble may end after any #include among the file's leading directives, outside conditionals: each such place is
 * a cut. Both parts are compiled from copies in the scratch folder, with every line where it was. Only one thing in
 * the language depends on where a file lies, which is that #include "x" looks beside it first; so the copies name such
 * headers by their full paths, and a file whose includes can't be read off its text has no cuts. */
#pragma once

#include "base/buffer.h"
#include "build/compile/command.h"
#include "build/compile/footprint.h"

struct cut {
    size_t offset;    /* of the body, in the outline's text */
    uint64_t key;     /* equal for the units that can share this preamble */
    bool only_angles; /* every #include before it has the form <x> */
};
DEFINE_LIST(cut_list, struct cut);

struct outline {
    struct buffer text;
    struct cut_list cuts;    /* in the order of the text */
    struct footprint absent; /* where a header would have been taken from, had it been beside the file */
};

void outline_init(struct outline *outline, const struct command *command, const char *text);
void outline_deinit(struct outline *outline);

/* The text with all before the cut blanked out. */
void outline_body(const struct outline *outline, const struct command *command, size_t offset, struct buffer *body);
/* Adds the flags that make __FILE__ and the debug info of a copy in `folder` name the original. */
void outline_name_flags(const struct command *command, const char *folder, struct string_list *flags);
