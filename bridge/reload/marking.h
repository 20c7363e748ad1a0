/* What a reload remembers, across its fresh starts, of changed texts and of the front end's answers. */
#pragma once

#include "build/compile/overlay.h"
#include "build/project/project.h"
#include "patch/code/plan.h"
#include "source/answer.h"

struct reload;
struct session;

struct marking_step {
    bool optimized;
    /* Returns the new text. Null after an error, or if there is nothing to change. */
    char *(*rewrite)(struct reload *reload, const char *text, const struct answer *answer);
    const char *if_broken; /* what it means if that does not compile; or null */

    /* What the front end has to tell of the text first, and for what, at which place. */
    enum question_kind question;
    enum reading reading;
    const char *purpose; /* null if it is not needed */
    struct location location;
};

DEFINE_LIST(lambda_texts_list, struct lambda_texts *);

struct marking {
    struct string_by_number paths; /* struct unit -> its object with marks */
    struct string_by_number texts; /* struct unit -> its text with marks, or with other names */
    struct overlay_by_number
        overlays; /* struct unit -> const struct overlay: the texts that its object was compiled from */
    struct unit_list renamed;
    struct unit_list helped;          /* those that have been given helpers, or need none */
    struct lambda_texts_list lambdas; /* see lambda_texts.c */

    /* The step that is under way. */
    struct planned_unit *unit;
    struct marking_step step;
    struct query *query;
    struct compile *compile;
};

/* lambda_texts.c */
/* For struct plan_texts, whose user is the reload. */
const struct answer *marking_lambdas(void *user, const struct live_unit *unit, const char *file, unsigned generation);
/* Asks for what the plan has lacked. If it returns false, the reload has finished, or will start over. */
bool lambda_texts_settle(struct reload *reload);
/* These paths have been saved, and are being compiled. */
void lambda_texts_expect(struct session *session, const struct string_list *files);
void lambda_texts_destroy(struct lambda_texts *self);
