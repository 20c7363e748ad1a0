/* The editor's breakpoints.
 *
 * A line number means something only together with a text. So each file's breakpoints are kept with the text that
 * the editor had when it set them, and they move along when the file is saved, whether or not the editor sends them
 * again. bound_breakpoints.h sets them in lldb, once for each version of the file that the game holds. */
#pragma once

#include "front/dap/document.h"

#include <cJSON.h>

struct adapter;
struct breakpoints;

struct breakpoints *breakpoints_create(void);
void breakpoints_destroy(struct breakpoints *breakpoints);
/* lldb has ended. The breakpoints stay, for the game that a restart brings. */
void breakpoints_forget_game(struct breakpoints *breakpoints);

/* The editor's requests. */
void breakpoints_set_lines(struct adapter *adapter, const cJSON *request);
void breakpoints_set_functions(struct adapter *adapter, const cJSON *request);
void breakpoints_note_draft(struct adapter *adapter, const cJSON *arguments);

/* Brings lldb's breakpoints up to date, and tells the editor what has changed. */
void breakpoints_update_all(struct adapter *adapter);
/* Updates lldb's breakpoints as far as this event of the session calls for it. */
void breakpoints_take_event(struct adapter *adapter, const cJSON *event);
/* A frame runs this generation's code, so it keeps its breakpoints however old it gets. */
void breakpoints_keep_generation(struct adapter *adapter, int generation);
/* The numbers of those generations as a JSON array, or null. */
const cJSON *breakpoints_kept_generations(const struct breakpoints *breakpoints);

/* Appends the breakpoints that stop at an address. */
void breakpoints_find_at(const struct breakpoints *breakpoints, uint64_t address, struct breakpoint_list *found);

/* Runs `breakpoint set` with these options, each after a space. Returns lldb's id, or 0. */
int breakpoints_create_in_lldb(struct adapter *adapter, const char *options);
/* Whether that function has ever returned this id. Other ids are those that the user has set with lldb's commands. */
bool breakpoints_has_lldb_id(const struct breakpoints *breakpoints, int id);
/* A thread may reach a breakpoint just as it is removed, and then stops with a bare SIGTRAP. These tell such a stop. */
void breakpoints_note_removal(struct breakpoints *breakpoints, uint64_t address);
bool breakpoints_was_removed_at(const struct breakpoints *breakpoints, uint64_t address);
