/* The edits that have been saved and compiled but have not gone in, and the events that answer for them.
 *
 * Each save is answered once. A unit is awaited from its save until an event has told its outcome, so an edit that is
 * tried again along with a later one is not heard of twice, unless it goes in. */
#pragma once

#include "reload/reload.h"

enum edit_standing {
    EDIT_CANDIDATE, /* to be tried */
    EDIT_SHELVED,   /* refused at a pause before; tried again only if a newer edit fails without it */
    EDIT_SET_ASIDE, /* it doesn't compile, or has just failed */
    EDIT_DISABLED,  /* it waits for a module that is switched off */
};

/* Units that have to go in together. */
struct pending_edit {
    struct object_file_list objects; /* retained */
    struct string_list files;        /* the changed paths */
    struct diagnostic_list waiting;  /* says which module it waits for */
    enum edit_standing standing;
    bool was_told_held;
};
DEFINE_LIST(pending_edit_list, struct pending_edit *);

/* If the edit is fresh, its units are awaited from now on. */
struct pending_edit *pending_edit_create(struct modules *modules, const struct edit *edit);
void pending_edit_destroy(struct pending_edit *edit);
struct unit_status *pending_edit_unit(const struct pending_edit *edit, size_t index);
bool pending_edit_is_awaited(const struct pending_edit *edit);
/* Works out its standing afresh. */
void pending_edit_judge(struct pending_edit *edit);

/* Drops the objects that run by now, or whose plugin has gone, and marks the units of the rest as pending. */
void pending_edits_prune(struct pending_edit_list *edits, struct modules *modules);
/* Appends the compiler's diagnostics of all, and why they wait. */
void pending_edits_list_diagnostics(const struct pending_edit_list *edits, struct diagnostic_list *diagnostics);

/* Answers for those that don't compile, and those whose module is disabled. */
void pending_edits_tell_untried(const struct pending_edit_list *edits, struct events *events);
/* Says that the candidates are on their way but have to wait, unless that has been said. */
void pending_edits_tell_held(const struct pending_edit_list *edits, struct events *events, const char *why,
                             const struct diagnostic_list *diagnostics);
/* Answers for these edits with a reload's failure. */
void pending_edits_tell_failure(const struct pending_edit_list *edits, struct events *events,
                                const struct event *failure);
