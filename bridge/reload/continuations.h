/* Which functions get a continuation, and which of the game's functions are one.
 *
 * A pause shows that an edited function is running, and where. From then on that is a wish, so that the next save has
 * its continuation compiled beside the plain object, and a draft has it ahead of the save. */
#pragma once

#include "reload/rewriting.h"

struct reload;

struct continuations *continuations_create(struct session *session);
void continuations_destroy(struct continuations *continuations);

/* Files have been saved, and are being compiled. */
void continuations_expect(struct continuations *continuations);
bool continuations_are_compiling(const struct continuations *continuations);

/* Gives the reload's units their rewritings. If it returns false, the reload has finished, or will start over. */
bool continuations_supply(struct reload *reload);
/* The file to plan a unit from, unless it has marks. */
const char *continuations_object(const struct reload *reload, const struct object_file *object);
/* Mends the debug info of a unit's object if it has been rewritten. */
void continuations_read_object(struct reload *reload, const struct object_file *object, struct buffer *contents);

struct supply {
    const struct continuation *continuation; /* null if the function has not been looked at */
    const struct diagnostic_list *failure;   /* null, or not empty */
    bool is_compiled;                        /* the plan's function is that continuation */
};

/* What the reload has for one of the plan's functions. */
struct supply continuations_supplied(const struct reload *reload, const struct planned_unit *unit,
                                     const struct definition *fresh);
/* The reload is to start over, with these points of a running function too. False if that has been tried. */
bool continuations_wish(struct reload *reload, const struct definition *running, struct syntax *syntax,
                        const struct point_list *points, const struct definition *fresh);

/* Before it does. */
void continuations_forget(struct reload *reload);

/* The reload's commit has gone in, and its plan is about to be adopted. The wishes for its units are dropped, to be
 * made again with continuations_keep_wish(). */
void continuations_adopt(struct reload *reload);
void continuations_keep_wish(struct continuations *continuations, const struct definition *function,
                             struct syntax *syntax, const struct point_list *points);
/* Encodes what continuations_adopt() will keep, for a bridge that takes over the game. */
void continuations_encode(struct encoder *encoder, const struct reload *reload);
void continuations_decode(struct decoder *decoder, struct continuations *continuations);
/* Null unless that copy of a function is one. */
const struct continuation *continuations_find(const struct continuations *continuations,
                                              const struct definition *function);
