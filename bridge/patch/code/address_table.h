/* Tells where the linker has put each of a plan's definitions.
 *
 * A generation's symbol table can't tell, since statics of different units may have one name. So each object gets a
 * table with a relocation for each of its startup functions and then for each of its matches. The linker fills in the
 * tables and joins them in the order of the units. Their section counts as debug info, so the game never loads it. */
#pragma once

#include "patch/code/object_editor.h"
#include "patch/code/plan.h"

/* Adds the unit's table to its object. */
void address_table_add(const struct planned_unit *unit, struct object_editor *editor);
/* Reads the tables in plan->image, and gives the definitions and startup functions their addresses in the game. False
 * if the tables are missing or too short. */
bool address_table_read(struct plan *plan);
