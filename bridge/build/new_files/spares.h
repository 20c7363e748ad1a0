/* A spare is a source file that no image holds, such as an archive member that the linker dropped. It comes into the
 * game when an edit needs a symbol that it defines. */
#pragma once

#include "build/units/unit_set.h"

/* Appends the unit that is most likely to define a symbol which `user` needs. Returns false if there is none. */
bool spares_find(const char *symbol, struct unit *user, struct unit_list *found);
