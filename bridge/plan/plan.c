#include "plan/plan.h"

#include "base/memory.h"
#include "plan/bind.h"
#include "plan/planned_unit.h"
#include "program/version.h"

#include <stdlib.h>
#include <string.h>

struct plan *plan_create(struct program *program) {
    struct plan *plan = memory_alloc(sizeof *plan);
    *plan = (struct plan){.program = program, .generation = program->generation + 1, .tls_used = program->tls_used};
    return plan;
}

static void destroy_match_list(void *list) {
    list_deinit(list, NULL);
    free(list);
}

void plan_destroy(struct plan *plan) {
    if (!plan)
        return;
    for (size_t i = 0; plan->applied && i < plan->units.count; i++)
        ((struct planned_unit *)plan->units.items[i])->after = NULL;
    map_deinit(&plan->externals, destroy_match_list);
    map_deinit(&plan->moving, NULL);
    list_deinit(&plan->units, planned_unit_destroy);
    buffer_deinit(&plan->merges);
    if (!plan->applied)
        image_destroy(plan->image);
    free(plan);
}

bool plan_add(struct plan *plan, struct live_unit *unit, const char *path, struct buffer *object,
              struct list *diagnostics) {
    const char *error = NULL;
    struct planned_unit *planned = planned_unit_create(plan, unit, path, object, &error);
    if (!planned) {
        diagnostic_add(diagnostics, DIAGNOSTIC_BAD_OBJECT, (struct location){.file = unit->file},
                       "The compiler's output for this file can't be used: %s.", error);
        return false;
    }
    list_push(&plan->units, planned);
    for (size_t i = 0; i < planned->matches.count; i++) {
        struct match *match = planned->matches.items[i];
        if (!match->fresh->external)
            continue;
        struct list *same = map_get(&plan->externals, match->fresh->key);
        if (!same)
            map_put(&plan->externals, match->fresh->key, same = memory_alloc(sizeof *same));
        list_push(same, match);
    }
    return true;
}

struct planned_unit *plan_find(const struct plan *plan, const struct live_unit *unit) {
    for (size_t i = 0; i < plan->units.count; i++)
        if (((struct planned_unit *)plan->units.items[i])->unit == unit)
            return plan->units.items[i];
    return NULL;
}

bool plan_locate(struct plan *plan, struct image *generation) {
    plan->image = generation;
    generation->generation = plan->generation;
    Elf_Data *table = elf_rawdata(image_section(generation, BIND_TABLE_SECTION), NULL);
    size_t at = 0;
    for (size_t i = 0; i < plan->units.count; i++) {
        const struct planned_unit *unit = plan->units.items[i];
        for (size_t j = 0; j < unit->matches.count; j++, at += sizeof(uint64_t)) {
            struct definition *fresh = ((struct match *)unit->matches.items[j])->fresh;
            uint64_t address;
            if (!table || at + sizeof address > table->d_size)
                return false;
            memcpy(&address, (const char *)table->d_buf + at, sizeof address);
            fresh->image = generation;
            if (fresh->kind == DEFINITION_THREAD_LOCAL)
                fresh->initial = generation->bias + generation->tls_image + address;
            else
                fresh->initial = fresh->address = generation->bias + address;
        }
    }
    return true;
}

void plan_adopt(struct plan *plan) {
    struct list versions = {0};
    for (size_t i = 0; i < plan->units.count; i++) {
        const struct planned_unit *unit = plan->units.items[i];
        list_push(&versions, unit->after);
        for (size_t j = 0; j < unit->matches.count; j++) {
            const struct match *match = unit->matches.items[j];
            match->fresh->identity = match->by_itself ? NULL : match->live;
            if (match->moves)
                program_move(plan->program, match->live, match->fresh);
        }
        for (size_t j = 0; j < unit->compared.size / sizeof(struct compared); j++) {
            const struct compared *compared = (const struct compared *)unit->compared.bytes + j;
            *(compared->same ? &compared->built->alike : &compared->built->unlike) = compared->fresh;
        }
    }
    program_add_generation(plan->program, plan->image, &versions);
    plan->program->tls_used = plan->tls_used;
    plan->applied = true;
    list_deinit(&versions, NULL);
}
