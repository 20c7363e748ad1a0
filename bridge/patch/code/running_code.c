/* Whether a function that is running is changed by the plan.
 *
 * A generation's code compares directly with a new object. The build's code does not, because its code model differs:
 * it takes a twin, the new text compiled with the build's own flags. What a twin has shown is remembered by way of that
 * generation's copy, so that later saves need none while the function stays as it is. */
#include "patch/code/compare.h"
#include "patch/code/planned_unit.h"

#include "base/memory.h"

static bool is_same(const struct plan *plan, const struct planned_unit *unit, const struct symbol *fresh,
                    struct image *image, uint64_t address, uint64_t size) {
    struct comparison comparison = {.plan = plan, .unit = unit, .image = image};
    bool same = fresh && fresh->size == size && compare_range(&comparison, fresh->address, address, size);
    comparison_deinit(&comparison);
    return same;
}

static bool is_like(const struct plan *plan, const struct planned_unit *unit, const struct definition *old) {
    const struct match *match = old ? planned_unit_find(unit, old) : NULL;
    return match && is_same(plan, unit, match->fresh->symbol, old->image, old->address, old->size);
}

/* A part that the optimizer made, such as f.cold or f.isra.0, has only its name to go by. */
static bool is_like_clone(const struct plan *plan, const struct planned_unit *unit, struct image *image,
                          uint64_t address) {
    const struct symbol *old = image_symbol_at(image, address);
    size_t count;
    const struct symbol *symbols = image_symbols(unit->object->image, &count);
    for (size_t i = 0; old && i < count; i++)
        if (string_equal(symbols[i].name, old->name))
            return is_same(plan, unit, &symbols[i], image, image->bias + old->address, old->size);
    return false;
}

static enum sameness sameness(bool same) {
    return same ? CODE_SAME : CODE_DIFFERS;
}

enum sameness plan_compare_code(const struct plan *plan, uint64_t address) {
    const struct version *version = program_version_at(plan->program, address);
    struct planned_unit *unit = version ? plan_find(plan, version->unit) : NULL;
    if (!unit)
        return CODE_SAME;
    struct definition *old = program_function_at(plan->program, address);
    if (version->generation)
        return sameness(old ? is_like(plan, unit, old) : is_like_clone(plan, unit, version->loaded, address));
    if (old && old->alike)
        return sameness(is_like(plan, unit, old->alike));
    const struct match *match = old ? planned_unit_find(unit, old) : NULL;
    if (old && (!match || is_like(plan, unit, old->unlike)))
        return CODE_DIFFERS;
    if (!unit->twin)
        return unit->twin_tried ? CODE_DIFFERS : CODE_NEEDS_BASELINE;
    if (!old)
        return sameness(is_like_clone(plan, unit->twin, version->loaded, address));
    struct compared compared = {old, match->fresh, is_like(plan, unit->twin, old)};
    list_push(&unit->compared, compared);
    return sameness(compared.same);
}

bool plan_keeps_code(const struct plan *plan, uint64_t address) {
    return plan_compare_code(plan, address) == CODE_SAME;
}

void plan_add_baseline(struct plan *plan, struct planned_unit *unit, struct buffer *object) {
    const char *error = NULL;
    unit->twin_tried = true;
    unit->twin = planned_unit_create(plan, unit->unit, unit->unit->file, object, &error);
}
