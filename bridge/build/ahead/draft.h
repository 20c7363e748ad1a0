/* A draft is the text of a file that the editor shows and has not saved yet. It never changes: newer text is a new
 * draft. */
#pragma once

#include "build/files/source_file.h"

struct draft {
    unsigned references;
    char *path;        /* resolved */
    struct text *text; /* as the editor will write it */
    struct text *base; /* the file's text when the draft came */
};
DEFINE_LIST(draft_list, struct draft *);

/* Takes over the reference to `base`. */
struct draft *draft_create(const char *path, const char *typed, struct text *base);
struct draft *draft_retain(struct draft *draft);
void draft_release(struct draft *draft);

/* The text that the source would have if these drafts were saved. */
struct text *draft_list_text(const struct draft_list *drafts, const struct source_file *source);
