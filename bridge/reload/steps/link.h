/* One run of the linker: from bound objects to a shared object in the game's folder, for an edit, a draft or a snippet.
 */
#pragma once

#include "patch/code/bind.h"
#include "reload/parts/context.h"

/* All that the linker gets. */
struct link_input {
    const struct binding *binding;
    struct string_list libraries; /* paths, borrowed */
    uint64_t dso_handle;          /* see linker_start() */
};

void link_input_init(struct link_input *input, const struct binding *binding, uint64_t dso_handle);
void link_input_deinit(struct link_input *input);
/* Looks for a missing symbol where `user`'s compiler would, and adds the shared library that has it. A member of a
 * static library is left to the caller. False if no library has the symbol. */
bool link_input_find(struct link_input *input, const struct reload_context *context, const struct unit *user,
                     const char *symbol, struct library_find *found);

struct link_options {
    const struct reload_context *context;
    const struct link_input *input;
    const char *name; /* the start of the file's name */
    bool is_draft;    /* it runs at low priority, and keeps its input for link_take_over() */
    void (*done)(void *user);
    void *user;
};

struct link;

/* `done` follows, unless link_is_running() is false from the start. */
struct link *link_start(const struct link_options *options);
/* If the draft's link has succeeded on the same input as `options` have, byte for byte, gives its file their name and
 * returns true. Accepts null. */
bool link_take_over(struct link *draft, const struct link_options *options);
/* Ends the linker, and removes the file unless the game keeps it. Accepts null. */
void link_destroy(struct link *link);

bool link_is_running(const struct link *link);
/* Once it has ended: whether the file is there and whole. If not, adds an error at `place`. */
bool link_check(const struct link *link, struct location place, struct diagnostic_list *errors);
const char *link_path(const struct link *link);
/* The game keeps the file loaded, so a debugger has to be able to read it. */
void link_keep_file(struct link *link);
/* The dynamic linker has failed to load the file, with this message. Returns that, or a better one. */
const char *link_explain_load(const struct link *link, const char *message);
/* Tells the plan where its definitions are, now that the file is loaded at `bias`. Returns null, or why it can't. */
const char *link_locate(const struct link *link, struct plan *plan, uint64_t bias);
