/* What the files behind running.h share:
 *
 *     running.c         goes through the calls of one pause, and waits for the next
 *     running_code.c    which code a call is to go on in
 *     running_point.c   at which point
 *     running_effect.c  whether the edit reaches the game at all */
#pragma once

#include "patch/frames/probes.h"
#include "patch/frames/transfer.h"
#include "reload/facts.h"
#include "reload/running.h"

/* What a call is waiting for, from the least to the most urgent. */
enum need {
    NEED_NOTHING,
    NEED_OWN_TRAP, /* the thread at the safe point has to get to the head of its loop */
    NEED_TRAP,     /* another thread has to */
    NEED_PROBE,
    NEED_WISH,
    NEED_ANSWER,
    NEED_TWIN,
    NEED_REFUSAL,
};

/* What is to be wished for a call once the commit is in. */
struct sighting {
    const struct definition *function;
    struct syntax *syntax; /* retained */
    struct point_list points;
};
DEFINE_LIST(sighting_list, struct sighting *);

struct running {
    struct running_options options;
    uv_timer_t timer;
    struct inquiry inquiry;
    struct probes probes;
    uint64_t probing_until;
    unsigned trap_pauses; /* at which a call has not been at a point, */
    uint64_t trapping_since;
    bool has_migration;

    /* Of the latest pause. */
    struct running_pause pause;
    struct running_calls calls;
    struct running_findings findings;
    enum need need;
    struct transfer_list transfers;
    struct sighting_list sightings;
    struct activation_list alive; /* those that a call has, and that no transfer replaces */
    struct wire_code_trap_list traps;
    struct resumed_locals held;
    unsigned edited_count;
    const struct running_call *idle_call; /* if that is one of them, and nothing of its edit has an effect */
};

/* One call, as far as it has been worked out. */
struct subject {
    const struct running_call *call;
    struct activation *previous;
    bool is_pending;             /* it has yet to enter that */
    struct definition *function; /* that it is in, or is about to enter */
    bool has_inner_loop;         /* a call inside it doesn't return, so it won't come to any other point */
    struct facts *facts;
    struct planned_unit *unit; /* for a reload */
    struct destination_code destination;
};

/* running.c */
void running_need(struct running *running, enum need need);
/* The call keeps its code. `clause` says why. */
void running_leave_behind(struct running *running, const struct subject *subject, struct location location,
                          const char *clause);
void running_note_sighting(struct running *running, const struct definition *function, struct syntax *syntax,
                           struct point point, int32_t statement);

/* running_code.c */
/* Whether the call should run other code than it does. If so, sets the destination's function, which may be null. */
bool running_is_edited(struct running *running, struct subject *subject);
/* Fills in the facts, and the rest of the destination as far as it is at hand. False if the call can't go on now. */
bool running_find_code(struct running *running, struct subject *subject);
/* Whether the destination lacks a point that it could be given. */
bool running_can_wish(const struct subject *subject, const struct pairing *pairing, struct point point);
/* For a call whose destination lacks a continuation for these points. Has one made, or else leaves the call behind. */
void running_ask_for_points(struct running *running, const struct subject *subject, const struct point_list *points,
                            uint32_t offset);

/* running_point.c */
/* Adds a transfer, or the traps that lead to one. */
void running_find_point(struct running *running, struct subject *subject);
/* Appends the point, and those of the loops around the statement. */
void running_list_points(const struct syntax *syntax, struct point point, int32_t statement, struct point_list *points);

/* running_effect.c */
/* Whether the new text differs from the old only in statements that the call has been through. */
bool running_is_same_ahead(const struct syntax *old, struct point old_point, const struct syntax *new,
                           struct point new_point);
/* Refuses an edit that would leave the game as it is. */
void running_check_effect(struct running *running);
