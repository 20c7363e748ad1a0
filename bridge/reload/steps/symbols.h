/* Finds the symbols that an edit uses and that nothing in the game defines, because the game's linker left them out.
 *
 * One may be in a source file that is not in the game, in a member of a static library, or in a shared library. The
 * first two have to join the plan; a shared library is only named to the linker. */
#pragma once

#include "reload/steps/inputs.h"

struct symbol_search {
    struct link_input link; /* what to link if nothing has to join */
    struct unit_list units; /* that have to be compiled and join */
    bool has_new_members;   /* which have been added to the inputs */
};

/* A symbol that is nowhere gives an error in `diagnostics`. */
void symbol_search_init(struct symbol_search *search, const struct reload_context *context,
                        struct reload_inputs *inputs, struct patch *patch, struct diagnostic_list *diagnostics);
void symbol_search_deinit(struct symbol_search *search);
