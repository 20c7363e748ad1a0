/* Gives a plan the texts of the project's files, and what the front end knows of the lambdas in them.
 *
 * A plan can't wait, so each answer that it lacks is only noted. The reload asks for all of those and plans again. Two
 * things ask earlier, so that the front end mostly remembers the answers by then: a draft, and a save that edits the
 * line of a running lambda, while it is being compiled. */
#pragma once

#include "patch/code/plan.h"
#include "reload/parts/context.h"

struct lambda_answers;

/* `objects` are the reload's, and have to outlast it. */
struct lambda_answers *lambda_answers_create(const struct reload_context *context,
                                             const struct object_file_list *objects);
void lambda_answers_destroy(struct lambda_answers *answers);
struct plan_texts lambda_answers_texts(struct lambda_answers *answers);

/* Asks for the answers that plans have lacked, and calls `done` when all are there. */
void lambda_answers_ask(struct lambda_answers *answers, void (*done)(void *user), void *user);
/* The same without keeping them. `done` gets each, also after lambda_answers_destroy(). */
void lambda_answers_ask_ahead(struct lambda_answers *answers, void (*done)(void *user, struct answer *answer),
                              void *user);
/* These paths have been saved, and are being compiled. */
void lambda_answers_expect(const struct reload_context *context, const struct string_list *files);
