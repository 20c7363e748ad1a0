/* Compiles units outside a round, because a reload has asked for their objects. An object that is at hand is used
 * again, and a compile that a write has outdated is started again. */
#pragma once

#include "build/ahead/draft_compiles.h"

struct object_request;

struct object_request *object_request_create(const struct unit_list *units, enum object_flavor flavor,
                                             void (*done)(void *user, const struct object_file_list *objects),
                                             void *user);
/* Stops the compiles, without a callback. Accepts null. */
void object_request_destroy(struct object_request *request);

/* Call it in each turn. Returns whether all the objects are there. */
bool object_request_advance(struct object_request *request, struct draft_compiles *draft_compiles);
/* Once they are, this calls `done` and destroys the request. */
void object_request_finish(struct object_request *request);
