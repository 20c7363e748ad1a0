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
    size_t earlier_count;        /* the first so many were set by earlier bridges */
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

static uint64_t hook_address(const struct safe_point *safe_point, size_t index) {
    return game_hello(safe_point->game)->hooks + index * WIRE_HOOK_SIZE;
}

/* 0 if it can't be read. */
static uint64_t read_word(const struct safe_point *safe_point, uint64_t address) {
    uint64_t word = 0;
    return game_read(safe_point->game, address, &word, sizeof word) ? word : 0;
}

/* Leads the calls of `callee` that end at `sites` through a relay to `hook`. */
static bool relay_calls(struct safe_point *safe_point, struct image *image, const struct symbol *callee,
                        const struct number_list *sites, uint64_t relay, uint64_t hook) {
    struct commit commit = {0};
    call_sites_write_relay(&commit, relay, hook);
    call_sites_point_at(&commit, sites, relay);
    bool written = game_apply_now(safe_point->game, &commit);
    commit_deinit(&commit);
    map_put(&safe_point->program->hooks, callee->name, hook);
    if (image->initial) { /* a plugin's code may be gone by the time that these are written */
        call_sites_point_at(&safe_point->relayed_calls, sites, relay);
        call_sites_point_at(&safe_point->direct_calls, sites, image_symbol_address(image, callee));
    }
    return written;
}

/* ---- The hooks of earlier bridges ---- */

/* Counts the hooks that are set, and finds the reloadable functions that are redirected to them. */
static void adopt_hooks(struct safe_point *safe_point) {
    for (size_t i = 0; i < WIRE_HOOK_COUNT; i++) {
        uint64_t address = read_word(safe_point, hook_word(safe_point, i));
        if (!address)
            break;
        const struct definition *target = program_function_at(safe_point->program, address);
        bool is_redirected =
            target && read_word(safe_point, redirect_slot(target->identity)) == hook_address(safe_point, i);
        if (is_redirected)
            target->identity->hook = hook_word(safe_point, i);
        list_push(&safe_point->hooked, is_redirected ? target->identity : NULL);
    }
    safe_point->earlier_count = safe_point->hooked.count;
}

static void adopt_imports(struct safe_point *safe_point, struct image *image) {
    size_t count = 0;
    const struct image_slot *slots = safe_point->earlier_count ? image_slots(image, &count) : NULL;
    for (size_t i = 0; i < count; i++) {
        uint64_t target = slots[i].in_table && slots[i].name ? read_word(safe_point, slots[i].address) : 0;
        if (target - hook_address(safe_point, 0) < safe_point->earlier_count * WIRE_HOOK_SIZE)
            map_put(&safe_point->program->hooks, slots[i].name, target);
    }
}

/* Returns how many relays the image has. They were handed out in the order of their hooks. */
static size_t adopt_relays(struct safe_point *safe_point, struct image *image) {
    size_t relays = 0;
    for (size_t i = 0; i < safe_point->earlier_count; i++) {
        uint64_t relay = call_sites_find_relay(image, relays), hook = hook_address(safe_point, i);
        if (!relay || !call_sites_relay_leads_to(game_memory(safe_point->game), relay, hook))
            continue;
        uint64_t address = read_word(safe_point, hook_word(safe_point, i));
        const struct symbol *callee = image_symbol_at(image, address);
        struct number_list sites = {0};
        call_sites_find(image, address, &sites);
        if (callee)
            relay_calls(safe_point, image, callee, &sites, relay, hook);
        list_clear(&sites);
        relays++;
    }
    return relays;
}

/* Whether an earlier bridge has led the calls of this name to a hook that goes on to `address`. */
static bool has_earlier_hook(const struct safe_point *safe_point, const char *name, uint64_t address) {
    size_t index = (map_get(&safe_point->program->hooks, name) - hook_address(safe_point, 0)) / WIRE_HOOK_SIZE;
    return index < safe_point->earlier_count && read_word(safe_point, hook_word(safe_point, index)) == address;
}

/* ---- New hooks ---- */

/* Sets a free hook to go on to `target`. Returns the hook's address, or 0 if none is left. */
static uint64_t take_hook(struct safe_point *safe_point, uint64_t target, struct identity *function) {
    size_t index = safe_point->hooked.count;
    if (index == WIRE_HOOK_COUNT || !game_write(safe_point->game, hook_word(safe_point, index), &target, sizeof target))
        return 0;
    list_push(&safe_point->hooked, function);
    return hook_address(safe_point, index);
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
    if (function && function->hook) {
        safe_point->is_hooked = true;
        return true;
    }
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
    if (*relays && has_earlier_hook(safe_point, callee->name, address)) {
        safe_point->is_hooked = true;
        return;
    }
    struct number_list sites = {0};
    call_sites_find(image, address, &sites);
    uint64_t hook = sites.count && relay ? take_hook(safe_point, address, NULL) : 0;
    if (hook) {
        safe_point->is_hooked |= relay_calls(safe_point, image, callee, &sites, relay, hook);
        ++*relays;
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

static void hook_image(struct safe_point *safe_point, struct image *image, size_t *relays) {
    const char *chosen = safe_point->name;
    if (chosen) {
        if (!hook_function(safe_point, find_function(safe_point, image, chosen)))
            hook_name(safe_point, image, chosen, relays);
        return;
    }
    for (const char *const *name = frame_boundary_functions; *name && !safe_point->polls; name++)
        if (!frame_boundary_is_last_resort(name))
            hook_name(safe_point, image, *name, relays);
}

static void hook_last_resorts(struct safe_point *safe_point, struct image *image, size_t *relays) {
    for (const char *const *name = frame_boundary_functions; *name; name++)
        if (frame_boundary_is_last_resort(name))
            hook_name(safe_point, image, *name, relays);
}

void safe_point_add_images(struct safe_point *safe_point, const struct image_list *images) {
    size_t *relays = memory_alloc((images->count + 1) * sizeof *relays);
    if (!safe_point->hooked.count)
        adopt_hooks(safe_point);
    for (size_t i = 0; i < images->count; i++) {
        safe_point->polls |= images->items[i]->dwarf && image_import(images->items[i], "graft_poll");
        if (!modules_have_image(safe_point->modules, images->items[i]))
            continue;
        adopt_imports(safe_point, images->items[i]);
        relays[i] = adopt_relays(safe_point, images->items[i]);
    }
    for (size_t i = 0; i < images->count; i++)
        if (modules_have_image(safe_point->modules, images->items[i]))
            hook_image(safe_point, images->items[i], &relays[i]);
    for (size_t i = 0; i < images->count && !safe_point->name && !safe_point_exists(safe_point); i++)
        if (modules_have_image(safe_point->modules, images->items[i]))
            hook_last_resorts(safe_point, images->items[i], &relays[i]);
    free(relays);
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
    /* An edit may have added the first call of graft_poll(), so the runtime's record counts too. */
    return safe_point->polls || safe_point->is_hooked ||
           read_word(safe_point, game_hello(safe_point->game)->safe_point);
}

const struct definition *safe_point_function(const struct safe_point *safe_point, const struct wire_thread *thread) {
    size_t index = (thread->registers[WIRE_SCRATCH] - hook_word(safe_point, 0)) / sizeof(uint64_t);
    const struct identity *function = index < safe_point->hooked.count ? safe_point->hooked.items[index] : NULL;
    return function ? function->current : NULL;
}
