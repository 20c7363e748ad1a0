#include "reload/parts/safe_point.h"

#include "base/memory.h"
#include "binary/elf/slots.h"
#include "binary/frame_boundary.h"
#include "patch/code/call_sites.h"
#include "patch/code/redirect.h"
#include "reload/parts/context.h"

#include <stdlib.h>
#include <string.h>

struct safe_point {
    struct game *game;
    struct program *program;
    const struct modules *modules;
    char *name;
    bool polls;                  /* the game calls graft_poll() */
    bool is_hooked;              /* some call of the game leads through a hook */
    struct identity_list hooked; /* for each hook in use: the game's function that it leads to, or null */
    /* The writes that lead the calls of a prebuilt static library through their hooks, and that undo that. */
    struct commit relayed_calls, direct_calls;
};

struct safe_point *safe_point_create(const struct reload_context *context, const char *name) {
    struct safe_point safe_point = {context->game, context->model->program, context->modules,
                                    .name = string_copy(name)};
    return memory_copy(&safe_point, sizeof safe_point);
}

void safe_point_destroy(struct safe_point *safe_point) {
    commit_deinit(&safe_point->relayed_calls);
    commit_deinit(&safe_point->direct_calls);
    list_clear(&safe_point->hooked);
    free(safe_point->name);
    free(safe_point);
}

/* The address of the word that says where a hook goes on to. */
static uint64_t hook_word(const struct safe_point *safe_point, size_t index) {
    return game_hello(safe_point->game)->hook_targets + index * sizeof(uint64_t);
}

/* The game may still call a hook that an earlier bridge has set, so that one keeps its target. */
static void pass_over_foreign_hooks(struct safe_point *safe_point, uint64_t target) {
    uint64_t held = 0;
    while (safe_point->hooked.count < WIRE_HOOK_COUNT &&
           game_read(safe_point->game, hook_word(safe_point, safe_point->hooked.count), &held, sizeof held) && held &&
           held != target) {
        const struct definition *function = program_function_at(safe_point->program, held);
        list_push(&safe_point->hooked, function ? function->identity : NULL);
    }
}

/* Sets a free hook to go on to `target`. Returns the hook's address, or 0 if none is left. */
static uint64_t take_hook(struct safe_point *safe_point, uint64_t target, struct identity *function) {
    pass_over_foreign_hooks(safe_point, target);
    size_t index = safe_point->hooked.count;
    if (index == WIRE_HOOK_COUNT || !game_write(safe_point->game, hook_word(safe_point, index), &target, sizeof target))
        return 0;
    list_push(&safe_point->hooked, function);
    return game_hello(safe_point->game)->hooks + index * WIRE_HOOK_SIZE;
}

static void hook_import(struct safe_point *safe_point, struct image *image, const char *name) {
    struct resolution real;
    if (!image_import(image, name) || !program_resolve(safe_point->program, image, name, &real))
        return;
    uint64_t hook = map_get(&safe_point->program->hooks, name);
    const struct symbol *symbol = image_global(real.image, name);
    if (!hook && symbol && symbol->type == STT_FUNC)
        hook = take_hook(safe_point, image_symbol_address(real.image, symbol), NULL);
    if (!hook)
        return;
    map_put(&safe_point->program->hooks, name, hook);
    size_t count;
    const struct image_slot *slots = image_slots(image, &count);
    for (size_t i = 0; i < count; i++)
        if (slots[i].in_table && string_equal(slots[i].name, name))
            safe_point->is_hooked |= game_write(safe_point->game, slots[i].address, &hook, sizeof hook);
}

static struct identity *find_function(struct safe_point *safe_point, struct image *image, const char *name) {
    size_t count;
    const struct symbol *symbols = image_symbols(image, &count);
    for (size_t i = 0; i < count; i++) {
        /* A mangled name holds the plain one. */
        bool may_be = symbols[i].type == STT_FUNC && strstr(symbols[i].name, name);
        const struct definition *function =
            may_be ? program_function_at(safe_point->program, image->bias + symbols[i].address) : NULL;
        if (function && (string_equal(function->name, name) || string_equal(function->key, name)))
            return function->identity;
    }
    return NULL;
}

static bool hook_function(struct safe_point *safe_point, struct identity *function) {
    uint64_t hook =
        function && redirect_is_possible(function) ? take_hook(safe_point, redirect_body(function), function) : 0;
    if (!hook)
        return false;
    struct commit commit = {0};
    redirect_function(&commit, function, hook);
    bool written = game_apply_now(safe_point->game, &commit);
    commit_deinit(&commit);
    if (written)
        function->hook = hook_word(safe_point, safe_point->hooked.count - 1);
    safe_point->is_hooked |= written;
    return written;
}

/* Points the image's calls of `callee` at a relay: a jump to the hook, near enough for them to reach. `relays` counts
 * those that the image has been given. */
static void hook_calls(struct safe_point *safe_point, struct image *image, const struct symbol *callee,
                       size_t *relays) {
    uint64_t address = image_symbol_address(image, callee), relay = call_sites_find_relay(image, *relays);
    struct number_list sites = {0};
    call_sites_find(image, address, &sites);
    uint64_t hook = sites.count && relay ? take_hook(safe_point, address, NULL) : 0;
    if (hook) {
        struct commit commit = {0};
        call_sites_write_relay(&commit, relay, hook);
        call_sites_point_at(&commit, &sites, relay);
        safe_point->is_hooked |= game_apply_now(safe_point->game, &commit);
        commit_deinit(&commit);
        map_put(&safe_point->program->hooks, callee->name, hook);
        ++*relays;
    }
    if (hook && image->initial) { /* a plugin's code may be gone by the time that these are written */
        call_sites_point_at(&safe_point->relayed_calls, &sites, relay);
        call_sites_point_at(&safe_point->direct_calls, &sites, address);
    }
    list_clear(&sites);
}

/* A library may be shared, built into the game from source, or linked in as it came. */
static void hook_name(struct safe_point *safe_point, struct image *image, const char *name, size_t *relays) {
    const struct symbol *symbol = image_global(image, name);
    if (!symbol)
        hook_import(safe_point, image, name);
    else if (symbol->type == STT_FUNC && !hook_function(safe_point, program_external(safe_point->program, image, name)))
        hook_calls(safe_point, image, symbol, relays);
}

static void hook_image(struct safe_point *safe_point, struct image *image) {
    const char *chosen = safe_point->name;
    size_t relays = 0;
    if (chosen) {
        if (!hook_function(safe_point, find_function(safe_point, image, chosen)))
            hook_name(safe_point, image, chosen, &relays);
        return;
    }
    for (const char *const *name = frame_boundary_functions; *name && !safe_point->polls; name++)
        if (!frame_boundary_is_last_resort(name))
            hook_name(safe_point, image, *name, &relays);
}

static void hook_last_resorts(struct safe_point *safe_point, struct image *image) {
    size_t relays = 0;
    for (const char *const *name = frame_boundary_functions; *name; name++)
        if (frame_boundary_is_last_resort(name))
            hook_name(safe_point, image, *name, &relays);
}

void safe_point_add_images(struct safe_point *safe_point, const struct image_list *images) {
    for (size_t i = 0; i < images->count; i++)
        safe_point->polls |= images->items[i]->dwarf && image_import(images->items[i], "graft_poll");
    for (size_t i = 0; i < images->count; i++)
        if (modules_have_image(safe_point->modules, images->items[i]))
            hook_image(safe_point, images->items[i]);
    for (size_t i = 0; i < images->count && !safe_point->name && !safe_point_exists(safe_point); i++)
        if (modules_have_image(safe_point->modules, images->items[i]))
            hook_last_resorts(safe_point, images->items[i]);
}

void safe_point_check_name(const struct safe_point *safe_point, struct diagnostic_list *notices) {
    const struct image_list *images = &safe_point->program->images;
    if (safe_point->name && !safe_point->is_hooked && images->count)
        diagnostic_add(notices, DIAGNOSTIC_UNKNOWN_SAFE_POINT, (struct location){.file = images->items[0]->path},
                       "The game has no reloadable function `%s` to be its safe point, unless a plugin brings it.",
                       safe_point->name);
}

/* A relay has no unwind information, so a step into it would lose its way. No edit goes in during a step anyway. */
void safe_point_follow_debugger(struct safe_point *safe_point, bool stopped) {
    game_apply_now(safe_point->game, stopped ? &safe_point->direct_calls : &safe_point->relayed_calls);
}

bool safe_point_exists(const struct safe_point *safe_point) {
    uint64_t latest = 0; /* an edit may have added the first call of graft_poll() */
    return safe_point->polls || safe_point->is_hooked ||
           (game_read(safe_point->game, game_hello(safe_point->game)->safe_point, &latest, sizeof latest) && latest);
}

const struct definition *safe_point_function(const struct safe_point *safe_point, const struct wire_thread *thread) {
    size_t index = (thread->registers[WIRE_SCRATCH] - hook_word(safe_point, 0)) / sizeof(uint64_t);
    const struct identity *function = index < safe_point->hooked.count ? safe_point->hooked.items[index] : NULL;
    return function ? function->current : NULL;
}
