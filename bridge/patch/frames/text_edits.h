/* Rewrites a source text so that each of its tokens keeps its line and column in the debug info, by means of #line.
 *
 * An edit replaces a span by a pattern. A pattern is new text, which counts as line 0, with pieces of the old text in
 * it. Other edits within those pieces still apply. Of two edits with one span, the earlier is the outer. */
#pragma once

#include "patch/frames/syntax.h"

/* The marks in a pattern. SAME stands for the edit's own span of the old text, and PIECE for any other span. The new
 * text after AT counts as standing at the given offset, up to the next mark. NO_LINE is a mark that only ends an AT. */
#define SAME "\1"
#define PIECE "\2%u,%u;"
#define PIECE_OF(span) (span).start, (span).end
#define AT "\3%u;"
#define NO_LINE "\0020,0;"

DEFINE_LIST(text_edit_list, struct text_edit *);

/* A zeroed one has no edits. */
struct edits {
    struct text_edit_list all;
};

void edits_add(struct edits *edits, struct span span, const char *pattern, ...) __attribute__((format(printf, 3, 4)));
/* Replaces a token among the arguments of a macro, where no #line may stand. Takes over `text`. */
void edits_replace_token(struct edits *edits, struct span span, char *text);
/* Returns the text of the syntax's file with the edits made, which the caller frees. Leaves `edits` empty. */
char *edits_apply(struct edits *edits, const struct syntax *syntax);
