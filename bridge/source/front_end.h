/* The compiler's front end, which tells what a source text means.
 *
 * The front end is libclang, also for a game that is built with gcc. It runs in a helper process, so that neither its
 * crashes nor its memory are the bridge's. The helper starts at the first question, and again after it has ended. */
#pragma once

#include "build/compile/command.h"
#include "report/diagnostic.h"
#include "source/answer.h"

#include <uv.h>

struct front_end;
/* A question that has been asked and is waiting for its answer. */
struct query;

struct front_end_options {
    const char *scratch; /* a private folder */
    unsigned timeout_ms; /* for one question; 0 for the default */
};

struct front_end *front_end_create(uv_loop_t *loop, const struct front_end_options *options);
/* Cancels all queries. Accepts null. */
void front_end_destroy(struct front_end *front_end);

/* The answer lasts for the call, unless it is retained. Its `problem` says if the front end is missing or has
 * failed. */
typedef void query_callback(void *user, struct answer *answer);

/* Reads the unit that `command` compiles. Calls back once, from the loop, unless cancelled. The question is copied. */
struct query *front_end_ask(struct front_end *front_end, struct command *command, const struct question *question,
                            query_callback *done, void *user);
/* Accepts null. */
void query_cancel(struct query *query);
/* The cached answer to an equal question, or null. It lasts until the next turn of the loop. An answer with a
 * `problem` is never cached. */
struct answer *front_end_recall(struct front_end *front_end, const struct command *command,
                                const struct question *question);

/* Whether any question is still open. */
bool front_end_is_busy(const struct front_end *front_end);
/* The helper's process id, or 0 while none is running. */
int front_end_process_id(const struct front_end *front_end);

/* Starts a helper just to see whether it can load libclang, and blocks until it has. Returns null, or a sentence like
 * an answer's `problem`, which the caller frees. */
char *front_end_check(void);
