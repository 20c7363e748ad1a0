/* Gives a safe point to a game that doesn't call graft_poll(). The runtime has a few hooks, each of which is a safe
 * point and then jumps on. The game's GOT entries for its frame boundary are pointed at them; a function of the game
 * itself is redirected to one; and so are the calls of one from a prebuilt static library. */
#include "base/memory.h"
#include "binary/dwarf/location.h"
#include "binary/elf/slots.h"
#include "binary/frame_boundary.h"
#include "binary/program/program.h"
#include "patch/code/call_sites.h"
#include "patch/code/redirect.h"
#include "patch/data/changes.h"
#include "reload/state.h"

#include <string.h>

/* session->hooked has an entry for each hook in use: the game's function that it leads to, or null. */
static uint64_t hook_word(const struct session *session, size_t index) {
    return game_hello(session->game)->hook_targets + index * sizeof(uint64_t);
}

/* The game may still call a hook that an earlier bridge has set, so that one keeps its target. */
static void pass_over_foreign_hooks(struct session *session, uint64_t target) {
    uint64_t held = 0;
    while (session->hooked.count < WIRE_HOOK_COUNT &&
           game_read(session->game, hook_word(session, session->hooked.count), &held, sizeof held) && held &&
           held != target) {
        const struct definition *function = program_function_at(session->program, held);
        list_push(&session->hooked, function ? function->identity : NULL);
    }
}

/* Returns its address, or 0 if none is left. */
static uint64_t take_hook(struct session *session, uint64_t target, struct identity *function) {
    pass_over_foreign_hooks(session, target);
    size_t index = session->hooked.count;
    if (index == WIRE_HOOK_COUNT || !game_write(session->game, hook_word(session, index), &target, sizeof target))
        return 0;
    list_push(&session->hooked, function);
    return game_hello(session->game)->hooks + index * WIRE_HOOK_SIZE;
}

static void hook_import(struct session *session, struct image *image, const char *name) {
    struct resolution real;
    if (!image_import(image, name) || !program_resolve(session->program, image, name, &real))
        return;
    uint64_t hook = map_get(&session->program->hooks, name);
    const struct symbol *symbol = image_global(real.image, name);
    if (!hook && symbol && symbol->type == STT_FUNC)
        hook = take_hook(session, image_symbol_address(real.image, symbol), NULL);
    if (!hook)
        return;
    map_put(&session->program->hooks, name, hook);
    size_t count;
    const struct image_slot *slots = image_slots(image, &count);
    for (size_t i = 0; i < count; i++)
        if (slots[i].in_table && string_equal(slots[i].name, name))
            session->has_safe_point |= game_write(session->game, slots[i].address, &hook, sizeof hook);
}

static struct identity *find_function(struct session *session, struct image *image, const char *name) {
    size_t count;
    const struct symbol *symbols = image_symbols(image, &count);
    for (size_t i = 0; i < count; i++) {
        /* A mangled name holds the plain one. */
        bool may_be = symbols[i].type == STT_FUNC && strstr(symbols[i].name, name);
        const struct definition *function =
            may_be ? program_function_at(session->program, image->bias + symbols[i].address) : NULL;
        if (function && (string_equal(function->name, name) || string_equal(function->key, name)))
            return function->identity;
    }
    return NULL;
}

static bool hook_function(struct session *session, struct identity *function) {
    uint64_t hook =
        function && redirect_is_possible(function) ? take_hook(session, redirect_body(function), function) : 0;
    if (!hook)
        return false;
    struct commit commit = {0};
    redirect_function(&commit, function, hook);
    bool written = game_apply_now(session->game, &commit);
    commit_deinit(&commit);
    if (written)
        function->hook = hook_word(session, session->hooked.count - 1);
    session->has_safe_point |= written;
    return written;
}

/* `relays` counts those that the image has been given. */
static void hook_calls(struct session *session, struct image *image, const struct symbol *callee, size_t *relays) {
    uint64_t address = image_symbol_address(image, callee), relay = call_sites_find_relay(image, *relays);
    struct number_list sites = {0};
    call_sites_find(image, address, &sites);
    uint64_t hook = sites.count && relay ? take_hook(session, address, NULL) : 0;
    if (hook) {
        struct commit commit = {0};
        call_sites_write_relay(&commit, relay, hook);
        call_sites_point_at(&commit, &sites, relay);
        session->has_safe_point |= game_apply_now(session->game, &commit);
        commit_deinit(&commit);
        map_put(&session->program->hooks, callee->name, hook);
        ++*relays;
    }
    if (hook && image->initial) { /* a plugin's code may be gone by the time that these are written */
        call_sites_point_at(&session->relayed_calls, &sites, relay);
        call_sites_point_at(&session->direct_calls, &sites, address);
    }
    list_clear(&sites);
}

/* A library may be shared, built into the game from source, or linked in as it came. */
static void hook_name(struct session *session, struct image *image, const char *name, size_t *relays) {
    const struct symbol *symbol = image_global(image, name);
    if (!symbol)
        hook_import(session, image, name);
    else if (symbol->type == STT_FUNC && !hook_function(session, program_external(session->program, image, name)))
        hook_calls(session, image, symbol, relays);
}

static void hook_image(struct session *session, struct image *image) {
    const char *chosen = session->safe_point_name;
    size_t relays = 0;
    if (chosen) {
        if (!hook_function(session, find_function(session, image, chosen)))
            hook_name(session, image, chosen, &relays);
        return;
    }
    for (const char *const *name = frame_boundary_functions; *name && !session->polls; name++)
        if (!frame_boundary_is_last_resort(name))
            hook_name(session, image, *name, &relays);
}

static void hook_last_resorts(struct session *session, struct image *image) {
    size_t relays = 0;
    for (const char *const *name = frame_boundary_functions; *name; name++)
        if (frame_boundary_is_last_resort(name))
            hook_name(session, image, *name, &relays);
}

void safe_point_add_images(struct session *session, size_t first, struct diagnostic_list *notices) {
    const struct image_list *images = &session->newcomers;
    for (size_t i = first; i < images->count; i++) {
        struct image *image = images->items[i];
        session->polls |= image->dwarf && image_import(image, "graft_poll");
    }
    for (size_t i = first; i < images->count; i++)
        if (modules_have_image(session, images->items[i]))
            hook_image(session, images->items[i]);
    for (size_t i = first; i < images->count && !session->safe_point_name && !safe_point_exists(session); i++)
        if (modules_have_image(session, images->items[i]))
            hook_last_resorts(session, images->items[i]);
    if (!session->ready && session->safe_point_name && !session->has_safe_point && images->count)
        diagnostic_add(notices, DIAGNOSTIC_UNKNOWN_SAFE_POINT, (struct location){.file = images->items[0]->path},
                       "The game has no reloadable function `%s` to be its safe point, unless a plugin brings it.",
                       session->safe_point_name);
}

struct location safe_point_blame(struct migration *migration) {
    struct changes *changes = migration_changes(migration);
    for (size_t i = 0; i < changes->changed.count; i++) {
        struct change *change = changes->changed.items[i];
        if (!change->entry->in_library)
            return location_of_die(changes->fresh.sources, &change->entry->die);
    }
    /* No named type changes, so it is a variable with a type of its own, such as an array. */
    for (size_t i = 0; i < changes->plan->units.count; i++) {
        const struct match_list *matches = &changes->plan->units.items[i]->matches;
        for (size_t j = 0; j < matches->count; j++)
            if (matches->items[j]->moves)
                return definition_location(matches->items[j]->fresh);
    }
    return (struct location){0};
}

/* A relay has no unwind information, so a step into it would lose its way. No edit goes in during a step anyway. */
void safe_point_follow_debugger(struct session *session) {
    game_apply_now(session->game, session->debugger_stopped ? &session->direct_calls : &session->relayed_calls);
}

bool safe_point_exists(struct session *session) {
    uint64_t latest = 0; /* an edit may have added the first call of graft_poll() */
    return session->polls || session->has_safe_point ||
           (game_read(session->game, game_hello(session->game)->safe_point, &latest, sizeof latest) && latest);
}

const struct definition *safe_point_own_function(struct session *session, const struct wire_thread *thread) {
    size_t index = (thread->registers[WIRE_SCRATCH] - hook_word(session, 0)) / sizeof(uint64_t);
    const struct identity *function = index < session->hooked.count ? session->hooked.items[index] : NULL;
    return function ? function->current : NULL;
}
