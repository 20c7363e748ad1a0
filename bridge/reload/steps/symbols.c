#include "reload/steps/symbols.h"

static bool find_in_sources(struct symbol_search *search, const struct reload_context *context, const struct plan *plan,
                            const char *symbol, struct unit *user) {
    struct unit_list found = {0};
    bool exists = false;
    project_find_spare(context->project, symbol, user, &found);
    for (size_t i = 0; i < found.count; i++) {
        const struct unit_status *status = unit_status_of(found.items[i]);
        /* The build's object may have had the symbol, and the source have lost it since. */
        if (status && plan_find(plan, status->live))
            continue;
        list_push_unique(&search->units, found.items[i]);
        exists = true;
    }
    list_clear(&found);
    return exists;
}

void symbol_search_init(struct symbol_search *search, const struct reload_context *context,
                        struct reload_inputs *inputs, struct patch *patch, struct diagnostic_list *diagnostics) {
    *search = (struct symbol_search){0};
    link_input_init(&search->link, &patch->binding, patch->dso_handle);
    for (size_t i = 0; i < patch->binding.missing.count; i++) {
        const struct missing_symbol *missing = patch->binding.missing.items[i];
        const struct live_unit *live = missing->unit->unit;
        struct unit *user = live->source ? live->source : reload_inputs_objects(inputs)->items[0]->unit;
        /* What the game once defined and the edit removes is still in the build's libraries, and must not be taken. */
        bool is_removed = program_external(context->model->program, live->module, missing->name) != NULL;
        struct library_find found;
        if (find_in_sources(search, context, patch->plan, missing->name, user))
            continue;
        if (is_removed || !link_input_find(&search->link, context, user, missing->name, &found)) {
            missing->unit->caused_error = true;
            diagnostic_add(diagnostics, DIAGNOSTIC_UNDEFINED_SYMBOL, missing->location, "Nothing defines `%s`.",
                           missing->name);
        } else if (found.member) {
            search->has_new_members |= reload_inputs_add_member(inputs, live->module, found);
        }
    }
}

void symbol_search_deinit(struct symbol_search *search) {
    link_input_deinit(&search->link);
    list_clear(&search->units);
}
