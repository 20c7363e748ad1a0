/* Decides which units get a precompiled preamble, between saves. What was edited once will be edited again: a file that
 * the user works in, or has open, gets its whole preamble. The users of an edited header get a preamble of their
 * leading library headers, which outlasts the next edit of that header. */
#pragma once

#include "build/ahead/drafts.h"

struct preamble_queue;

struct preamble_queue *preamble_queue_create(struct unit_set *units, struct drafts *drafts);
void preamble_queue_destroy(struct preamble_queue *queue);

/* A round is settling: queues the units that its saves have touched. */
void preamble_queue_add_saved(struct preamble_queue *queue);
/* The editor shows this file: queues the units that hold it. */
void preamble_queue_add_open(struct preamble_queue *queue, const char *path);
/* Call it in each turn. */
void preamble_queue_advance(struct preamble_queue *queue);
bool preamble_queue_is_empty(const struct preamble_queue *queue);
