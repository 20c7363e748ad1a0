#include "features/crash/skipped_calls.h"

#include "base/demangle.h"
#include "base/memory.h"
#include "patch/code/redirect.h"

#include <stdlib.h>
#include <string.h>

/* The writes of a redirection come in an order that is safe while other threads run. */
static void redirect_now(struct game *game, const struct identity *function, uint64_t target) {
    struct commit commit = {0};
    redirect_function(&commit, function, target);
    game_apply_now(game, &commit);
    commit_deinit(&commit);
}

static void read_state(struct game *game, struct wire_crash_state *state) {
    if (!game_read(game, game_hello(game)->crash_state, state, sizeof *state))
        memset(state, 0, sizeof *state);
}

static void clear_in_state(struct game *game, size_t offset) {
    game_write(game, game_hello(game)->crash_state + offset, &(uint8_t){0}, 1);
}

static const struct wire_guard_skip *slot_of(const struct wire_crash_state *state, uint64_t function) {
    for (size_t i = 0; i < state->skip_count && i < WIRE_GUARD_SKIP_LIMIT; i++)
        if (state->skips[i].in_use && state->skips[i].function == function)
            return &state->skips[i];
    return NULL;
}

static size_t stub_of(const struct skip *skip) {
    return skip->call.id % WIRE_STUB_COUNT;
}

struct skip *skips_find(const struct skip_table *skips, const struct crash_action *action) {
    for (size_t i = 0; i < skips->all.count; i++) {
        struct skip *skip = (struct skip *)skips->all.items[i];
        if (skip->function == action->function && skip->guarded == action->guard.function)
            return skip;
    }
    return NULL;
}

bool skips_cover_all_objects(const struct crash_context *crash, const struct crash_action *action) {
    const struct wire_guard_skip *slot = slot_of(&crash->state, action->guard.function);
    return action->kind == WIRE_LEAVE_GUARD && slot && (slot->all_objects || slot->object != action->guard.object);
}

struct skip *skips_add(struct skip_table *skips, const struct crash_context *crash, const struct crash_action *action) {
    struct skip *skip = memory_alloc(sizeof *skip);
    skip->call.id = ++skips->last_id;
    skip->call.function = demangle_words(action->name ? action->name : "?");
    skip->call.object = action->guard.object;
    skip->call.all_objects = action->function != NULL;
    skip->function = action->function;
    skip->guarded = action->guard.function;
    list_push(&skips->all, &skip->call);
    if (skip->function) {
        clear_in_state(skips->game, offsetof(struct wire_crash_state, stub_attempted) + stub_of(skip));
        game_write(skips->game,
                   game_hello(skips->game)->crash_state + offsetof(struct wire_crash_state, stub_function) +
                       stub_of(skip) * sizeof(uint64_t),
                   &skip->function->address, sizeof(uint64_t));
        redirect_now(skips->game, skip->function, crash->state.stubs + stub_of(skip) * WIRE_STUB_SIZE);
    }
    return skip;
}

void skips_lift(struct skip_table *skips, const struct skip *skip) {
    if (skip->function) {
        redirect_now(skips->game, skip->function, redirect_body(skip->function));
        return;
    }
    struct wire_crash_state state;
    read_state(skips->game, &state);
    const struct wire_guard_skip *slot = slot_of(&state, skip->guarded);
    if (slot)
        clear_in_state(skips->game, (size_t)((const char *)&slot->in_use - (const char *)&state));
}

void skips_lift_inherited(struct skip_table *skips, struct program *program) {
    struct wire_crash_state state;
    read_state(skips->game, &state);
    for (size_t i = 0; i < WIRE_STUB_COUNT; i++) {
        const struct definition *function =
            state.stub_function[i] ? program_function_at(program, state.stub_function[i]) : NULL;
        uint64_t target;
        if (function && game_read(skips->game, redirect_slot(function->identity), &target, sizeof target) &&
            target == state.stubs + i * WIRE_STUB_SIZE)
            redirect_now(skips->game, function->identity, redirect_body(function->identity));
    }
    for (size_t i = 0; i < state.skip_count && i < WIRE_GUARD_SKIP_LIMIT; i++)
        clear_in_state(skips->game, (size_t)((const char *)&state.skips[i].in_use - (const char *)&state));
}

void skips_prepare_reload(struct skip_table *skips, struct commit *commit) {
    if (!skips->all.count)
        return;
    struct wire_crash_state state;
    read_state(skips->game, &state);
    for (size_t i = 0; i < skips->all.count; i++) {
        struct skip *skip = (struct skip *)skips->all.items[i];
        const struct wire_guard_skip *slot = slot_of(&state, skip->guarded);
        skip->expiring = true;
        skip->attempted = skip->function ? state.stub_attempted[stub_of(skip)] : slot && slot->attempted;
        if (skip->function)
            redirect_function(commit, skip->function, redirect_body(skip->function));
    }
}

static void skip_destroy(struct skip *skip) {
    free(skip->call.function);
    free((char *)skip->call.location.file);
    free(skip->call.reason);
    free(skip);
}

void skips_remove(struct skip_table *skips, struct skip *skip) {
    list_remove(&skips->all, &skip->call);
    skip_destroy(skip);
}

void skips_deinit(struct skip_table *skips) {
    for (size_t i = 0; i < skips->all.count; i++)
        skip_destroy((struct skip *)skips->all.items[i]);
    list_clear(&skips->all);
}
