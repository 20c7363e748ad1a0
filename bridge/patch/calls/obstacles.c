#include "patch/calls/obstacles.h"

#include "base/memory.h"
#include "binary/program/program.h"
#include "patch/code/running_code.h"
#include "patch/code/switch.h"
#include "patch/data/stale_code.h"

struct search {
    struct obstacles *obstacles;
    struct plan *plan;
    struct migration *migration;
    const struct survey_findings *findings;
    bool can_conflict;
};

/* main(), or the function that a thread was started with. */
static size_t find_outermost(struct program *program, const struct stack *stack) {
    size_t index = stack->count;
    while (index > 0 && !program_version_at(program, stack->frames[index - 1].site))
        index--;
    return index ? index - 1 : stack->count;
}

static void warn(struct search *search, const struct frame *frame) {
    struct program *program = search->plan->program;
    const struct definition *old = program_function_at(program, frame->site);
    const struct planned_unit *unit = plan_find(search->plan, program_unit_at(program, frame->site));
    const struct definition *fresh = old ? version_find(unit->after, old->key, old->external) : NULL;
    struct diagnostic_list one = {0};
    diagnostic_add(
        &one, DIAGNOSTIC_RUNNING_FUNCTION,
        fresh ? definition_location(fresh) : (struct location){.file = unit->unit->file},
        "`%s` is running, and this call keeps its old code: it is in a coroutine, a library's template, or a "
        "part that the optimizer has split off.",
        program_function_name(program, frame->site));
    diagnostics_merge(&search->obstacles->warnings, &one);
    list_deinit(&one, diagnostic_destroy);
}

static bool is_in_the_way(struct search *search, const struct frame *frame, bool worth_warning,
                          struct diagnostic_list *errors) {
    struct plan *plan = search->plan;
    struct live_unit *unit = program_unit_at(plan->program, frame->site);
    if (!unit || (!worth_warning && !search->can_conflict))
        return false;
    enum sameness code = plan_compare_code(plan, frame->site);
    if (code == CODE_NEEDS_BASELINE) {
        list_push_unique(&search->obstacles->baselines, plan_find(plan, unit));
        return false;
    }
    if (code == CODE_DIFFERS && worth_warning)
        warn(search, frame);
    if (search->migration && (migration_concerns_data(search->migration, frame, errors) ||
                              (code == CODE_DIFFERS && migration_concerns_code(search->migration, frame, errors))))
        return true;
    return search->can_conflict && stale_code_runs_at(plan, frame->site, errors);
}

static void note(struct obstacles *obstacles, enum obstacle_kind kind) {
    obstacles->kind = kind > obstacles->kind ? kind : obstacles->kind;
}

static void search_stack(struct search *search, const struct stack *stack, bool is_at_safe_point) {
    struct obstacles *obstacles = search->obstacles;
    size_t outermost = find_outermost(search->plan->program, stack);
    if (stack->count && stack->frames[0].interrupted && plan_overwrites(search->plan, stack->frames[0].pc))
        note(obstacles, OBSTACLE_PASSING);
    bool blocked = false;
    for (size_t i = stack->count; i-- > 0;) {
        const struct frame *frame = &stack->frames[i];
        /* A thread that merely happens to be inside a leaf is gone from it in a moment. */
        bool worth_warning =
            (!frame->interrupted || i == outermost) && !set_contains(&search->findings->explained, (uintptr_t)frame);
        if (set_contains(&search->findings->resumed, (uintptr_t)frame))
            continue;
        struct diagnostic_list errors = {0};
        if (is_in_the_way(search, frame, worth_warning, &errors) && !blocked) {
            blocked = true;
            diagnostics_merge(&obstacles->errors, &errors);
            bool can_trap = is_at_safe_point && frame->return_slot;
            bool is_main = string_equal(program_function_name(search->plan->program, frame->site), "main");
            obstacles->frame = can_trap ? frame : obstacles->frame;
            note(obstacles, is_main ? OBSTACLE_STAYS : can_trap ? OBSTACLE_RETURNS : OBSTACLE_PASSING);
        }
        list_deinit(&errors, diagnostic_destroy);
    }
}

void obstacles_init(struct obstacles *obstacles, struct plan *plan, struct migration *migration,
                    const struct snapshot *snapshot, const struct survey_findings *findings) {
    *obstacles = (struct obstacles){0};
    struct search search = {obstacles, plan, migration, findings, migration || stale_code_is_possible(plan)};
    for (size_t i = 0; i < snapshot->stack_count; i++)
        search_stack(&search, &snapshot->stacks[i], snapshot->at_safe_point && i == 0);
}

void obstacles_deinit(struct obstacles *obstacles) {
    list_clear(&obstacles->baselines);
    list_deinit(&obstacles->errors, diagnostic_destroy);
    list_deinit(&obstacles->warnings, diagnostic_destroy);
}

bool obstacles_have_busy_thread(struct migration *migration, const struct snapshot *snapshot) {
    for (const struct stack *stack = snapshot->stacks; stack < snapshot->stacks + snapshot->stack_count; stack++) {
        if (!stack->count || !stack->frames[0].interrupted || frame_is_at_system_call(stack->frames, snapshot->memory))
            continue;
        for (size_t i = 0; i < stack->count; i++)
            if (migration_is_pointed_at(migration, &stack->frames[i]))
                return true;
    }
    return false;
}
