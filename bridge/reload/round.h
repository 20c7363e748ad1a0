/* The edits that are pending, as round.c and outcomes.c share them. */
#pragma once

#include "reload/reload.h"

enum standing {
    STANDING_CANDIDATE,
    STANDING_SHELVED, /* refused by the game before; tried again only if a save needs it */
    STANDING_SET_ASIDE,
    STANDING_DISABLED
};

struct pending_edit {
    struct object_file_list objects; /* retained */
    struct string_list files;
    struct diagnostic_list waiting; /* diagnostics that say which module it waits for */
    enum standing standing;
    bool told_of_wait;
};
DEFINE_LIST(pending_edit_list, struct pending_edit *);

struct round {
    struct session *session;
    struct pending_edit_list edits;
    struct string_list saved;
    bool compiling;
    bool outdated;       /* the edits or the modules have changed during a commit */
    bool says_unchanged; /* no edit came of the saves */
    uint64_t saved_at, compile_started_at, compiled_at;
};

/* round.c */
struct tracked_unit *pending_edit_unit(const struct pending_edit *edit, size_t index);
/* Whether a save is waiting to hear of it. */
bool pending_edit_is_awaited(const struct pending_edit *edit);
/* Adds copies of those that are not there yet. */
void paths_merge(struct string_list *files, const struct string_list *more);
/* Drops the objects that run by now, or whose plugin has gone. */
void round_prune(struct round *round);

/* outcomes.c */
/* Of the edits that don't compile, or whose module is disabled. */
void outcomes_tell_held_back(struct round *round);
/* A reload's `queued` hook. */
void outcomes_tell_queued(void *user, const char *why, const struct diagnostic_list *diagnostics);
void outcomes_tell_failure(struct round *round, const struct pending_edit_list *edits, const struct reload *reload,
                           enum event_kind outcome);
void outcomes_tell_applied(struct round *round, struct reload *reload);
