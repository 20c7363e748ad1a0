/* Looks up the matches of one object. Each look-up returns null if there is none. */
#pragma once

#include "patch/code/object.h"
#include "patch/code/plan.h"

/* Also sets each match's `symbol_index`. */
struct match_index *match_index_create(const struct object *object, const struct match_list *matches);
/* Accepts null. */
void match_index_destroy(struct match_index *index);
/* Call it once the keys are final. cpp/globals.c needs the other look-ups while it is still changing some keys. */
void match_index_add_keys(struct match_index *index, const struct match_list *matches);
void match_index_remove(struct match_index *index, const struct match *match);

/* By index in the object's symbol table. A section's own symbol gives the variable that has the section to itself. */
struct match *match_index_by_symbol(const struct match_index *index, size_t symbol);
/* By the object address (see object.h) at which it starts. */
struct match *match_index_by_address(const struct match_index *index, uint64_t address);
struct match *match_index_by_key(const struct match_index *index, const char *key);
