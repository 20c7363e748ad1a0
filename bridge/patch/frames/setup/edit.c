#include "patch/frames/setup/edit.h"

#include "base/memory.h"
#include "patch/frames/pairing.h"
#include "patch/frames/setup/item_pairing.h"

#include <stdlib.h>
#include <string.h>

static bool read_old_parameter(const struct setup_side *side, int32_t variable, int64_t *value) {
    const struct setup_request *request = side->user;
    return request->read_parameter(request->user, variable, value);
}

static bool read_new_parameter(const struct setup_side *side, int32_t variable, int64_t *value) {
    const struct setup_request *request = side->user;
    return request->partners[variable] >= 0 && read_old_parameter(side, request->partners[variable], value);
}

/* Hashes the names of a text's variables. A variable that shadows another gets a hash of its own. */
static uint64_t *name_variables(const struct route *route) {
    const struct syntax *syntax = route->syntax;
    uint64_t *names = memory_resize(NULL, (size_t)syntax->variable_count + 1, sizeof *names);
    for (int32_t i = 0; i < syntax->variable_count; i++)
        names[i] = memory_hash(0, syntax_variable_name(syntax, i), strlen(syntax_variable_name(syntax, i)));
    for (size_t i = 0; i < route->scope.count; i++)
        for (size_t j = 0; j < i; j++)
            names[route->scope.items[i]] += names[route->scope.items[i]] == names[route->scope.items[j]];
    return names;
}

/* Gives an old variable the hash of the new one that keeps its value, and takes that hash away from any other. */
static void carry_names(const struct setup_request *request, uint64_t *old_names, const uint64_t *new_names) {
    for (int32_t i = 0; i < request->new->syntax->variable_count; i++) {
        bool is_in_scope = false;
        for (size_t j = 0; j < request->new->scope.count; j++)
            is_in_scope |= request->new->scope.items[j] == i;
        for (size_t j = 0; is_in_scope && request->partners[i] != REVIVED && j < request->old->scope.count; j++)
            if (old_names[request->old->scope.items[j]] == new_names[i])
                old_names[request->old->scope.items[j]] = ~new_names[i];
    }
    for (int32_t i = 0; i < request->new->syntax->variable_count; i++)
        if (request->partners[i] >= 0)
            old_names[request->partners[i]] = new_names[i];
}

static void drop_not_run(struct setup_items *items, const struct setup_record *record) {
    size_t kept = 0;
    for (size_t i = 0; i < items->count; i++)
        if (!setup_item_is_in(&record->not_run, &items->items[i]))
            items->items[kept++] = items->items[i];
    items->count = kept;
}

static void mark_removed_initializers(struct setup_edit *edit) {
    list_for_each (old, &edit->request->old->scope) {
        bool is_kept = pairing_successor(edit->syntax, edit->request->partners, *old) != NONE;
        list_for_each (item, &edit->old)
            item->sets_removed_local |=
                !is_kept && item->loop == NONE && syntax_declared(edit->old.syntax, item->statement) == *old;
    }
}

void setup_edit_init(struct setup_edit *edit, const struct setup_request *request) {
    *edit = (struct setup_edit){request, request->new->syntax, .old_names = name_variables(request->old),
                                .new_names = name_variables(request->new)};
    carry_names(request, edit->old_names, edit->new_names);
    setup_items_init(&edit->old, &(struct setup_side){request->old, edit->old_names, read_old_parameter, request});
    setup_items_init(&edit->new, &(struct setup_side){request->new, edit->new_names, read_new_parameter, request});
    drop_not_run(&edit->old, request->record);
    mark_removed_initializers(edit);
    setup_pair_items(&edit->old, &edit->new, request->partners);
}

void setup_edit_deinit(struct setup_edit *edit) {
    setup_items_deinit(&edit->old);
    setup_items_deinit(&edit->new);
    free(edit->old_names);
    free(edit->new_names);
}
