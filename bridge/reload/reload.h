/* One try at getting a set of objects into the game. */
#pragma once

#include "reload/linking.h"
#include "reload/marking.h"
#include "reload/rewriting.h"
#include "reload/state.h"

enum phase {
    PHASE_PREPARING,
    PHASE_HELD, /* by the debugger */
    PHASE_LOADING,
    PHASE_GATED,     /* before the load, and again after it */
    PHASE_AWAITING,  /* the safe point */
    PHASE_TRAPPING,  /* the return of a call that is in the way, or what running.c waits for */
    PHASE_RESTING,   /* between two pauses */
    PHASE_COMPARING, /* twins are being compiled */
    PHASE_COMMITTING,
};

struct reload_hooks {
    void *user;
    /* It can't go on for now. */
    void (*queued)(void *user, const char *why, const struct diagnostic_list *diagnostics);
    /* With EVENT_RELOADED, FAILED, REFUSED or QUEUED, once. The callee destroys the reload. */
    void (*finished)(void *user, enum event_kind outcome);
    /* Set for a rehearsal, which ends before reload_start() returns: here, or in `finished` if it would need more than
     * its own objects. Neither destroys the reload. */
    void (*bound)(void *user, const struct linking *linking);
};

DEFINE_LIST(member_object_list, struct member_object *);

struct reload {
    struct session *session;
    struct reload_hooks hooks;
    enum phase phase;
    struct object_file_list objects;   /* retained: the edits', then those they dragged in */
    struct string_list files;          /* paths: what was saved */
    struct member_object_list members; /* archives, that it brings in */
    struct plan *plan;
    struct migration *migration;
    struct diagnostic_list diagnostics;
    struct diagnostic_list cautions; /* warnings that hold if the commit succeeds */
    struct buffer summary;
    double stage_ms[STAGE_COUNT], pause_ms;
    uint64_t stage_started;

    char *path; /* of the generation */
    struct process *linker;
    bool was_rehearsed; /* it was linked before the save */
    struct marking marking;
    struct rewriting_by_number rewritings; /* struct unit -> struct rewriting, which the session owns */
    bool has_supply, awaits_rewriting;
    struct running *running;
    bool compiling;
    bool waits; /* the user has been told that it is queued */

    uv_timer_t timer;
    uint64_t give_up_at; /* uv_now(), once something has been in the way */
    uint64_t go_on_at;   /* the same, once a thread has been busy with objects that change */
    bool loaded, looked_at_game, trapped_returns_value;
    Dwarf_Die trapped_result;
    struct planned_unit_list twins; /* whose twins are being compiled */
};

/* reload.c */
struct reload *reload_create(struct session *session, const struct object_file_list *objects,
                             struct reload_hooks hooks);
/* May finish before it returns. */
void reload_start(struct reload *reload);
/* Drops the generation that the game has loaded, and makes another. */
void reload_start_over(struct reload *reload);
/* Cancels whatever is under way. Not in PHASE_COMMITTING, unless the game has gone. */
void reload_destroy(struct reload *reload);
void reload_end_stage(struct reload *reload, enum stage stage);
/* Adds an error about the reload as a whole, and finishes it. */
void reload_fail(struct reload *reload, enum event_kind outcome, enum diagnostic_kind kind, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* Finishes a rehearsal, and returns true, where a real reload would go on to start a compiler. */
bool reload_ends_as_rehearsal(struct reload *reload);

/* rehearsals.c */
/* If these objects have been rehearsed, puts them in the order that they had then. */
void rehearsals_order(const struct session *session, struct object_file_list *objects);
/* If they have been linked from the same input, moves the result to `path` and returns true. */
bool rehearsals_take(struct session *session, const struct object_file_list *objects, const struct linking *linking,
                     const char *path);

/* marking.c */
/* Gives numbered functions and classes their running names. If it returns false, the reload will start over. */
bool marking_rename(struct reload *reload);
/* Plans the construction of new C++ globals. If it returns false, the reload has finished, or will start over. */
bool marking_settle(struct reload *reload);
/* The same for the members that the migration adds and removes. */
bool marking_add_helpers(struct reload *reload);
/* The file with marks that stands for the object in the plan, or null. */
const char *marking_path(const struct marking *marking, const struct object_file *object);
void marking_deinit(struct marking *marking);

/* delivery.c */
void delivery_start(struct reload *reload);
void delivery_take_loaded(struct session *session, const void *body, size_t size);
void delivery_debugger_changed(struct reload *reload);
void delivery_pass_gate(struct reload *reload);
void delivery_cancel(struct reload *reload);
