/* From a plan to a shared object, for generations and snippets alike. */
#pragma once

#include "base/process.h"
#include "build/link/libraries.h"
#include "patch/code/bind.h"

struct session;
struct unit;

/* All that the linker gets. */
struct linking {
    struct session *session;
    struct binding binding;
    struct string_list libraries; /* paths */
    uint64_t dso_handle;          /* see linker_start() */
};

/* Binds the plan's objects. False after an error; it is to be deinited either way. */
bool linking_init(struct linking *linking, struct session *session, struct plan *plan,
                  struct diagnostic_list *diagnostics);
void linking_deinit(struct linking *linking);

/* Looks for a missing symbol where `user`'s compiler would, and adds the library. A `found->member` is left to the
 * caller. False if no library has the symbol. */
bool linking_find(struct linking *linking, const struct unit *user, const char *symbol, struct library_find *found);
/* Starts ld. Returns null, with the reason in errno, if its inputs can't be written. */
struct process *linking_start(const struct linking *linking, const char *path, enum process_priority priority,
                              process_callback *done, void *user);
/* Appends bytes that are the same for two linkings only if ld would make the same of them. */
void linking_describe(const struct linking *linking, struct buffer *description);
