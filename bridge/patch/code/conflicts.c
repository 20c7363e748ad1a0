#include "patch/code/conflicts.h"

#include "binary/type.h"
#include "binary/version.h"
#include "patch/code/redirect.h"
#include "patch/code/references.h"

#include <dwarf.h>

const char *running_function_name(struct program *program, uint64_t address) {
    const struct definition *function = program_function_at(program, address);
    struct image *image = program_image_at(program, address);
    const struct symbol *symbol = image && !function ? image_symbol_at(image, address) : NULL;
    return function ? function->name : symbol ? symbol->name : "?";
}

bool plan_can_conflict(const struct plan *plan) {
    for (size_t i = 0; i < plan->units.count; i++) {
        const struct match_list *matches = &plan->units.items[i]->matches;
        for (size_t j = 0; j < matches->count; j++)
            if (matches->items[j]->moves || matches->items[j]->signature_changes)
                return true;
    }
    return false;
}

/* A call through a pointer names no function. It may be of this one if the unit knows such a pointer's type. */
static bool may_call_through_pointer(struct version *caller, struct definition *callee) {
    struct types types = {0};
    const struct type *signature = types_read(&types, &callee->die);
    bool found = false;
    Dwarf_Die die;
    for (int end = caller->die.addr ? dwarf_child(&caller->die, &die) : 1; !end && !found;
         end = dwarf_siblingof(&die, &die))
        found = dwarf_tag(&die) == DW_TAG_subroutine_type && type_same_layout(types_read(&types, &die), signature);
    types_deinit(&types);
    return found;
}

static bool conflicts(const struct plan *plan, const struct match *match, struct version *version, uint64_t address) {
    const struct symbol *code =
        match->moves || match->signature_changes ? image_symbol_at(version->loaded, address) : NULL;
    if (!code)
        return false;
    uint64_t start = version->loaded->bias + code->address;
    bool refers = code_refers_to(version->loaded, start, start + code->size, match->live);
    if (match->moves)
        return refers;
    if (!plan_find(plan, version->unit))
        return refers;
    const struct definition *running = program_function_at(plan->program, address);
    bool is_itself = running && running->identity == match->live;
    return !plan_keeps_code(plan, address) &&
           (refers || (!is_itself && may_call_through_pointer(version, match->live->current)));
}

bool plan_conflicts_with(const struct plan *plan, uint64_t address, struct diagnostic_list *diagnostics) {
    struct version *version = program_version_at(plan->program, address);
    for (size_t i = 0; version && i < plan->units.count; i++) {
        const struct match_list *matches = &plan->units.items[i]->matches;
        for (size_t j = 0; j < matches->count; j++) {
            const struct match *match = matches->items[j];
            if (!conflicts(plan, match, version, address))
                continue;
            const char *name = running_function_name(plan->program, address);
            struct diagnostic *error = diagnostic_add(
                diagnostics, DIAGNOSTIC_FRAME_IN_THE_WAY, definition_location(match->fresh),
                match->moves ? "`%s` has to move, but `%s` doesn't return and would go on using its old address."
                             : "The parameters or result of `%s` change, but `%s` doesn't return and would go on "
                               "calling it the old way.",
                match->fresh->name, name);
            struct location running = location_of_address(version->loaded, address);
            if (running.file)
                diagnostic_add_note(error, running, "`%s` is running here", name);
            return true;
        }
    }
    return false;
}

bool plan_overwrites(const struct plan *plan, uint64_t address) {
    const struct version *version = program_version_at(plan->program, address);
    const struct definition *function = version ? program_function_at(plan->program, address) : NULL;
    return function && redirect_is_under(function->image, function->address, address);
}
