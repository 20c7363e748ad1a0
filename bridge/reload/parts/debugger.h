/* What a reload has to know of a debugger that is attached to the game, and does for it. */
#pragma once

#include "binary/stack.h"

/* Called before a generation is loaded and again afterwards, so that the debugger can put its breakpoints into the new
 * code before that runs. Returns whether the reload is to wait for reloader_debugger_proceed(). */
typedef bool debugger_gate(void *user, struct image *generation);

struct debugger;
struct reload_context;

struct debugger *debugger_create(const struct reload_context *context);
void debugger_destroy(struct debugger *debugger);

/* Whether it holds the game, as at a breakpoint or during a step. Edits wait meanwhile. */
bool debugger_has_stopped(const struct debugger *debugger);
void debugger_set_stopped(struct debugger *debugger, bool stopped);

/* Null while no debugger is attached. */
void debugger_set_gate(struct debugger *debugger, debugger_gate *gate, void *user);
/* These two call the gate, if there is one, and return whether to wait. */
bool debugger_announce(struct debugger *debugger, const char *path, unsigned generation);
bool debugger_announce_loaded(struct debugger *debugger, struct image *generation);

/* The rest hides old generations from lldb: see debugger.c. */

/* A pause has shown this stack, so the generations on it are in use. */
void debugger_note_stack(struct debugger *debugger, const struct stack *stack);
/* Call it just before a generation is loaded. */
void debugger_retire_unused(struct debugger *debugger);
/* Brings back the generations whose code runs in `generation`, before an undo or a redo goes there. */
void debugger_recall(struct debugger *debugger, unsigned generation);
/* Brings back all that an earlier bridge may have retired. */
void debugger_recall_all(struct debugger *debugger);
