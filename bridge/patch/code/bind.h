/* Ties a plan's objects to the live process. */
#pragma once

#include "patch/code/plan.h"

/* In a generation: for each unit, the addresses of its starters and of its matches' new copies. As debug info, it is
 * never loaded. */
#define BIND_TABLE_SECTION ".debug_graft"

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
    struct image_list libraries; /* those that the generation has to name for the dynamic linker */
};

/* `tls_room` is the offset of the runtime's spare thread-local bytes. False after an error. */
bool binding_init(struct binding *binding, struct plan *plan, int64_t tls_room, struct diagnostic_list *diagnostics);
void binding_deinit(struct binding *binding);
