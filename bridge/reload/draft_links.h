/* Links the objects of drafts before they are saved.
 *
 * A draft's reload stops at the linker: its plan is thrown away, and the game never hears of it. What is kept is the
 * shared object, with the linker's input. A save plans and binds as always, against the game as it is by then. Only if
 * that gives the same input, byte for byte, does it take the shared object. So reloads, undo and plugins in between can
 * cost a draft's link its use, but can't make it wrong. */
#pragma once

#include "reload/reload.h"

struct draft_links;

struct draft_links *draft_links_create(const struct reload_context *context);
void draft_links_destroy(struct draft_links *links);

/* Links what the project's drafts have come to. No other reload may be under way. */
void draft_links_update(struct draft_links *links);
/* Something has come that the drafts without a link may have lacked. The next draft_links_update() tries them again. */
void draft_links_retry(struct draft_links *links);
bool draft_links_are_running(const struct draft_links *links);

/* If these objects have been linked as a draft, puts them in the order that they had then and hands over the link.
 * Otherwise returns null. */
struct link *draft_links_take(struct draft_links *links, struct object_file_list *objects);
