#include "patch/code/running_code.h"

#include "base/memory.h"
#include "patch/code/compare.h"
#include "patch/code/planned_unit.h"

#include <stdlib.h>

struct compared_function {
    struct definition *built;
    const struct definition *fresh;
    bool is_same;
};
DEFINE_LIST(compared_function_list, struct compared_function);

struct baseline {
    struct planned_unit *unit; /* null if the object was unusable */
    struct compared_function_list compared;
};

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
    struct baseline *baseline = unit->baseline;
    if (!baseline || !baseline->unit)
        return baseline ? CODE_DIFFERS : CODE_NEEDS_BASELINE;
    if (!old)
        return sameness(is_like_clone(plan, baseline->unit, version->loaded, address));
    struct compared_function compared = {old, match->fresh, is_like(plan, baseline->unit, old)};
    list_push(&baseline->compared, compared);
    return sameness(compared.is_same);
}

bool plan_keeps_code(const struct plan *plan, uint64_t address) {
    return plan_compare_code(plan, address) == CODE_SAME;
}

void plan_add_baseline(struct plan *plan, struct planned_unit *unit, struct buffer *object) {
    const char *error = NULL;
    if (!unit->baseline)
        unit->baseline = memory_alloc(sizeof *unit->baseline);
    planned_unit_destroy(unit->baseline->unit);
    unit->baseline->unit = planned_unit_create(plan, unit->unit, unit->unit->file, object, &error);
}

void baseline_remember(const struct baseline *baseline) {
    for (size_t i = 0; baseline && i < baseline->compared.count; i++) {
        const struct compared_function *compared = &baseline->compared.items[i];
        *(compared->is_same ? &compared->built->alike : &compared->built->unlike) = compared->fresh;
    }
}

void baseline_destroy(struct baseline *baseline) {
    if (!baseline)
        return;
    planned_unit_destroy(baseline->unit);
    list_clear(&baseline->compared);
    free(baseline);
}
