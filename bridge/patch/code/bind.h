/* Ties a plan's objects to the running game, so that only what is new is left for the linker. bind.c says how. */
#pragma once

#include "patch/code/plan.h"

/* A name that the objects use and nothing loaded defines. */
struct missing_symbol {
    const char *name;
    struct planned_unit *unit;
    struct location location; /* of its first use */
};
DEFINE_LIST(missing_symbol_list, struct missing_symbol *);

struct binding {
    struct buffer_list objects; /* one for each unit, ready to link */
    struct missing_symbol_list missing;
    struct image_list libraries; /* the shared libraries that the generation has to list as needed */
};

/* `tls_room` is the offset from the thread pointer of the bytes that the runtime keeps for new thread-locals. False
 * after an error; the binding has to be deinitialized either way. */
bool binding_init(struct binding *binding, struct plan *plan, int64_t tls_room, struct diagnostic_list *diagnostics);
void binding_deinit(struct binding *binding);
