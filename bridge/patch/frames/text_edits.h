/* Changes to a text that leave each of its tokens on its line and column, as the debug info sees them.
 *
 * An edit replaces a span by a pattern: new text, which counts as line 0 and so as no line's, with pieces of the old
 * text in it. Other edits within those pieces apply. Of two edits with one span, the earlier is the outer. */
#pragma once

#include "patch/frames/syntax.h"

/* In a pattern: all of the edit's span; another span; that the new text counts as standing at an offset, up to
 * the next of these; and that it doesn't. */
#define SAME "\1"
#define PIECE "\2%u,%u;"
#define PIECE_OF(span) (span).start, (span).end
#define AT "\3%u;"
#define NO_LINE "\0020,0;"

DEFINE_LIST(text_edit_list, struct text_edit *);

/* Zeroed, there are none. */
struct edits {
    struct text_edit_list all;
};

void edits_add(struct edits *edits, struct span span, const char *pattern, ...) __attribute__((format(printf, 3, 4)));
/* For a token among the arguments of a macro, where no directive may stand. Takes over the text. */
void edits_replace_token(struct edits *edits, struct span span, char *text);
/* Returns the text of the syntax's file with the edits made, and drops them. */
char *edits_apply(struct edits *edits, const struct syntax *syntax);
