#include "patch/data/hooks.h"

#include "base/memory.h"
#include "patch/data/member_helpers.h"

static void add_hook(struct hooks *hooks, struct changes *changes, struct types *types, struct definition *definition) {
    if (!definition->has_die || !definition->name)
        return;
    if (definition->kind == DEFINITION_VARIABLE && string_starts_with(definition->name, "graft_defaults_")) {
        map_put(&hooks->defaults, changes_identify(changes, types_of(types, &definition->die)), definition);
    } else if (definition->kind == DEFINITION_FUNCTION && string_starts_with(definition->name, "graft_convert_")) {
        const struct type *signature = types_read(types, &definition->die);
        if (signature->member_count == 2 && signature->members[0].type->kind == TYPE_POINTER)
            map_put(&hooks->callbacks, changes_identify(changes, signature->members[0].type->target), definition);
    }
}

void hooks_init(struct hooks *hooks, struct changes *changes) {
    struct identity_list variables = {0};
    *hooks = (struct hooks){0};
    program_variables(changes->plan->program, &variables);
    for (size_t i = 0; i < variables.count; i++) {
        struct definition *current = variables.items[i]->current;
        if (!variables.items[i]->removed && string_starts_with(current->name, "graft_") &&
            !(current->version && plan_find(changes->plan, current->version->unit)))
            add_hook(hooks, changes, &changes->layouts->catalogs.types, current);
    }
    list_clear(&variables);
    for (size_t i = 0; i < changes->matches.count; i++) {
        struct definition *fresh = changes->matches.items[i]->fresh;
        add_hook(hooks, changes, &changes->fresh.types, fresh);
        uint64_t key = helper_key_of_definition(changes, fresh);
        if (key)
            map_put(&hooks->helpers, key, fresh);
    }
}

void hooks_deinit(struct hooks *hooks) {
    map_clear(&hooks->defaults);
    map_clear(&hooks->callbacks);
    map_clear(&hooks->helpers);
}
