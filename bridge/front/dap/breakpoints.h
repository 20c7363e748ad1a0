/* The editor's breakpoints.
 *
 * A line number means something only together with a text. Each file's breakpoints are kept with the text that the
 * editor had when it set them, and move along when the file is saved, whether or not the editor sends them again.
 * placement.h puts them into each version of the file that the game holds. */
#pragma once

#include "base/list.h"
#include "base/map.h"

#include <cJSON.h>

struct adapter;

DEFINE_LIST(placement_list, struct placement *);

struct breakpoint {
    int id;           /* as the editor knows it */
    int line, column; /* in its document's text */
    char *function;   /* in place of a line */
    char *condition, *hit_condition, *log_message;
    unsigned long hits;
    struct placement_list placements;
    int reported_line; /* what the editor was last told: 0 for not verified */
};
DEFINE_LIST(breakpoint_list, struct breakpoint *);

/* A file, the old text of one that a frame was shown with, or the place for function breakpoints. */
struct document {
    char *path;    /* as the editor spells it; null for functions */
    char *file;    /* resolved */
    int reference; /* the sourceReference of an old text */
    char *text;
    char *saved; /* what was on disk when `text` was taken */
    char *draft; /* the editor's unsaved text, if it has sent one since then */
    struct breakpoint_list breakpoints;
};
DEFINE_LIST(document_list, struct document *);

/* Zeroed at first. */
struct breakpoints {
    struct document_list documents;
    int count;                  /* of ids given out */
    struct number_set lldb_ids; /* of every lldb breakpoint that was ever the adapter's */
    struct number_set vacated;  /* the addresses from which it has taken one */
    cJSON *active;              /* the numbers of the generations that were seen on a stack */
    uint64_t modules;           /* a hash of which are loaded */
};

void breakpoints_deinit(struct breakpoints *breakpoints);
/* lldb has gone, and another may come. */
void breakpoints_forget_game(struct breakpoints *breakpoints);

/* The editor's requests. */
void breakpoints_set_lines(struct adapter *adapter, const cJSON *request);
void breakpoints_set_functions(struct adapter *adapter, const cJSON *request);
void breakpoints_note_draft(struct adapter *adapter, const cJSON *arguments);

/* Brings lldb's breakpoints up to date, and tells the editor what has changed. */
void breakpoints_place_all(struct adapter *adapter);
/* Does that as far as an event of the session calls for it. */
void breakpoints_take_event(struct adapter *adapter, const cJSON *event);
/* A frame runs this generation's code, so it keeps its breakpoints however old it gets. */
void breakpoints_keep_generation(struct adapter *adapter, int generation);
