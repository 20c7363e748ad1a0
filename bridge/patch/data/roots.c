#include "patch/data/roots.h"

#include "base/memory.h"
#include "patch/data/barren.h"
#include "patch/data/member_helpers.h"
#include "patch/data/neighbours.h"

#include <stdlib.h>

enum {
    THREAD_CONTROL_SIZE = 0x700, /* as much of glibc's as holds the thread's argument and its keys' values */
};

/* ---- What graft_data.h declares ---- */

static bool is_anchor(const struct definition *definition) {
    return definition->kind == DEFINITION_VARIABLE && definition->has_die &&
           string_equal(definition->name, "graft_block_type");
}

static void note_declaration(struct pairs *pairs, struct types *types, struct definition *definition) {
    if (!definition->has_die || !definition->name)
        return;
    if (definition->kind == DEFINITION_VARIABLE && string_starts_with(definition->name, "graft_defaults_")) {
        map_put(&pairs->defaults, changes_identify(pairs->changes, types_of(types, &definition->die)), definition);
    } else if (definition->kind == DEFINITION_FUNCTION && string_starts_with(definition->name, "graft_convert_")) {
        const struct type *signature = types_read(types, &definition->die);
        if (signature->member_count == 2 && signature->members[0].type->kind == TYPE_POINTER)
            map_put(&pairs->callbacks, changes_identify(pairs->changes, signature->members[0].type->target),
                    definition);
    }
}

static bool is_planned(const struct plan *plan, const struct version *version) {
    for (size_t i = 0; i < plan->units.count; i++)
        if (version && plan->units.items[i]->unit == version->unit)
            return true;
    return false;
}

/* Any version's copy of an anchor may be the one that the game has passed, so each stands for its own type. */
static void add_anchors(struct roots *roots, const struct live_unit *unit) {
    for (size_t i = 0; i < unit->versions.count; i++) {
        const struct version *version = unit->versions.items[i];
        for (size_t j = 0; j < version->definitions.count; j++) {
            struct definition *definition = version->definitions.items[j];
            if (!is_anchor(definition))
                continue;
            struct type *type = changes_old_type(roots->pairs->changes, &definition->die);
            if (type->kind != TYPE_POINTER)
                continue;
            struct wire_type_marker anchor = {definition->address,
                                              pairs_get_target(roots->pairs, type->target, type->target)->index};
            list_push(&roots->anchors, anchor);
        }
    }
}

/* ---- Statics ---- */

bool root_is_rebuilt(const struct root *root) {
    return root->match && (root->match->moves || pair_is_changed(root->pair));
}

static bool must_move(struct pairs *pairs, const struct root *root) {
    const struct pair *pair = root->pair;
    /* Statics of one name in one function are told apart by their order, which the edit may have changed. */
    if (is_anchor(root->match->fresh) && pair->old->kind == TYPE_POINTER && pair->new->kind == TYPE_POINTER)
        return changes_identify(pairs->changes, pair->old->target) !=
               changes_identify(pairs->changes, pair->new->target);
    return pair_is_changed(pair) &&
           (root->match->fresh->kind == DEFINITION_THREAD_LOCAL || pair->row.old.size != pair->row.new.size ||
            pair->row.flags &WIRE_DESTROYS || root->identity->address % pair->new->alignment);
}

static uint64_t size_of(const struct pair *pair, uint64_t type_size, const struct definition *definition) {
    return pair->row.flags & WIRE_FLEXIBLE || definition->size < type_size ? definition->size : type_size;
}

static void add_static(struct roots *roots, struct identity *identity, struct match *match) {
    struct changes *changes = roots->pairs->changes;
    struct definition *current = identity->current;
    struct type *old =
        types_bound(&changes->layouts->catalogs.types, changes_old_type(changes, &current->die), current->size);
    struct type *new =
        match ? types_bound(&changes->fresh.types, changes_new_type(changes, &match->fresh->die), match->fresh->size)
              : old;
    struct root *root = memory_alloc(sizeof *root);
    *root = (struct root){.name = current->name, .die = current->die, .identity = identity, .match = match};
    root->pair = pairs_get(roots->pairs, old, new);
    bool removed =
        !match && (identity->removed || is_planned(changes->plan, current->version) || pair_is_changed(root->pair));
    root->row = (struct wire_root){.address = identity->address,
                                   .size = size_of(root->pair, root->pair->row.old.size, current),
                                   .type = root->pair->index,
                                   .kind = removed ? WIRE_ROOT_REMOVED : WIRE_ROOT_STATIC,
                                   .hints = (uint8_t)pairs_hints(current->name, NULL)};
    if (match) {
        root->die = match->fresh->die;
        match->moves |= must_move(roots->pairs, root);
    }
    list_push(&roots->statics, root);
}

static void for_each_match(struct plan *plan, void (*visit)(void *context, struct match *match), void *context) {
    for (size_t i = 0; i < plan->units.count; i++) {
        const struct planned_unit *unit = plan->units.items[i];
        for (size_t j = 0; j < unit->matches.count; j++)
            visit(context, unit->matches.items[j]);
    }
}

static void note_fresh_declaration(void *context, struct match *match) {
    struct pairs *pairs = context;
    note_declaration(pairs, &pairs->changes->fresh.types, match->fresh);
    uint64_t key = helper_key_of_definition(pairs->changes, match->fresh);
    if (key)
        map_put(&pairs->helpers, key, match->fresh);
}

/* Several units may define one inline variable. The first stands for all. */
static void index_match(void *context, struct match *match) {
    struct match_by_number *matches = context;
    if (match->live && match->fresh->has_die && !map_get(matches, (uintptr_t)match->live))
        map_put(matches, (uintptr_t)match->live, match);
}

static void follow_first_match(void *context, struct match *match) {
    const struct match_by_number *matches = context;
    const struct match *first = map_get(matches, (uintptr_t)match->live);
    match->moves |= first && first->moves;
}

void roots_init(struct roots *roots, struct pairs *pairs) {
    struct plan *plan = pairs->changes->plan;
    struct identity_list identities = {0};
    struct match_by_number matches = {0};
    *roots = (struct roots){.pairs = pairs};
    program_variables(plan->program, &identities);
    for (size_t i = 0; i < identities.count; i++) {
        struct identity *identity = identities.items[i];
        if (!identity->removed && string_starts_with(identity->current->name, "graft_") &&
            !is_planned(plan, identity->current->version))
            note_declaration(pairs, &pairs->changes->layouts->catalogs.types, identity->current);
    }
    for_each_match(plan, note_fresh_declaration, pairs);

    for_each_match(plan, index_match, &matches);
    for (size_t i = 0; i < identities.count; i++)
        add_static(roots, identities.items[i], map_get(&matches, (uintptr_t)identities.items[i]));
    for_each_match(plan, follow_first_match, &matches);
    for (size_t i = 0; i < plan->program->units.count; i++)
        add_anchors(roots, plan->program->units.items[i]);
    map_clear(&matches);
    list_clear(&identities);
}

void roots_deinit(struct roots *roots) {
    list_deinit(&roots->statics, free);
    list_clear(&roots->anchors);
    list_clear(&roots->replaced);
    list_clear(&roots->all);
    list_clear(&roots->ranges);
}

/* ---- At a pause ---- */

static void add_root(struct roots *roots, struct root root) {
    if (root.row.size < root.pair->row.old.size) /* the optimizer has narrowed it */
        return;
    list_push(&roots->all, root);
}

static void add_range(struct roots *roots, uint64_t start, uint64_t end, enum wire_range_kind kind) {
    struct wire_range range = {start, end, kind};
    list_push(&roots->ranges, range);
}

static void locate_thread_local(struct roots *roots, struct root root, uint64_t thread_pointer) {
    root.row.address += thread_pointer;
    if (root.row.kind == WIRE_ROOT_STATIC)
        root.row.kind = WIRE_ROOT_THREAD_LOCAL;
    if (root_is_rebuilt(&root)) {
        root.row.new_copy += thread_pointer;
        root.row.initial = root.match->fresh->initial;
    }
    add_root(roots, root);
}

static void locate_static(struct roots *roots, struct root root, const struct stack *stacks, size_t stack_count) {
    if (root_is_rebuilt(&root)) {
        root.row.new_copy = root.match->fresh->address;
        root.row.new_copy_size = size_of(root.pair, root.pair->row.new.size, root.match->fresh);
        root.row.moves = root.match->moves;
        neighbour_describe(roots->pairs->changes->plan->program, root.identity, &root.row);
    }
    if (root.identity->current->kind != DEFINITION_THREAD_LOCAL)
        add_root(roots, root);
    else
        for (size_t i = 0; root.identity->address && i < stack_count && stacks[i].thread->id; i++)
            locate_thread_local(roots, root, stacks[i].thread->thread_pointer);
}

static void add_local(struct roots *roots, struct root root, struct type *type, uint64_t address) {
    root.pair = pairs_get(roots->pairs, type, type);
    root.row = (struct wire_root){.address = address,
                                  .size = root.pair->row.old.size,
                                  .type = root.pair->index,
                                  .kind = WIRE_ROOT_LOCAL,
                                  .unconstructed = root.row.unconstructed,
                                  .hints = (uint8_t)pairs_hints(root.name, NULL)};
    add_root(roots, root);
}

/* Another thread may stand anywhere, also between the declaration of a local and its first value. */
static void locate_frame(struct roots *roots, const struct frame *frame, bool is_by_chance, struct pages *memory) {
    struct local_list found = {0};
    locals_find(frame, memory, &found);
    const char *function = found.count ? locals_function_name(frame) : NULL;
    struct local *locals = found.items;
    for (size_t i = 0; i < found.count; i++) {
        struct type *type = changes_old_type(roots->pairs->changes, &locals[i].die);
        struct root root = {.name = dwarf_diename(&locals[i].die), .function = function, .die = locals[i].die};
        root.row.unconstructed = is_by_chance && locals[i].may_be_unset;
        /* A register that holds a number may stand for a pointer too, so it is left to be judged by its value. */
        if (locals[i].address && (!locals[i].in_register || (type->size == 8 && type->kind != TYPE_SCALAR)))
            add_local(roots, root, type, locals[i].address);
    }
    list_clear(&found);
}

/* One whose type changes is rebuilt as a static is. Without storage for that it stays fixed, which refuses the edit. */
static void locate_held(struct roots *roots, const struct resumed_locals *held, struct resumed_local local) {
    struct changes *changes = roots->pairs->changes;
    struct type *old = changes_old_type(changes, &local.old);
    old = local.size ? changes_live(changes, old) : old;
    struct pair *pair = pairs_get(roots->pairs, old, local.fresh.addr ? changes_new_type(changes, &local.fresh) : old);
    struct root root = {pair, dwarf_diename(&local.old), local.function,
                        .die = local.fresh.addr ? local.fresh : local.old};
    root.row = (struct wire_root){.address = *local.address,
                                  .size = pair->row.old.size,
                                  .type = pair->index,
                                  .kind = WIRE_ROOT_LOCAL,
                                  .hints = (uint8_t)pairs_hints(root.name, NULL)};
    if (local.can_move && pair_is_changed(pair))
        root.row.new_copy = held->allocate(held->user, pair->row.new.size, pair->new->alignment);
    if (root.row.new_copy) {
        root.row.new_copy_size = pair->row.new.size;
        root.row.moves = pair->row.old.size != pair->row.new.size || pair->row.flags &WIRE_DESTROYS ||
                         root.row.address % pair->new->alignment;
        *local.address = root.row.moves ? root.row.new_copy : root.row.address;
    }
    if (root.row.new_copy && local.size)
        *local.size = pair->row.new.size;
    add_root(roots, root);
}

static void locate_thread(struct roots *roots, const struct stack *stack, bool is_first,
                          const struct resumed_locals *held, struct pages *memory) {
    const struct wire_thread *thread = stack->thread;
    for (size_t i = 0; i < stack->count; i++)
        if (!set_contains(&held->frames, (uintptr_t)&stack->frames[i]))
            locate_frame(roots, &stack->frames[i], !is_first && thread->id, memory);
    for (size_t i = 0; i < WIRE_REGISTER_COUNT; i++)
        if (thread->saved_at[i] && i != WIRE_PC && i != WIRE_SP)
            add_range(roots, thread->saved_at[i], thread->saved_at[i] + 8, WIRE_RANGE_UNTYPED);
    uint64_t top = thread->registers[WIRE_SP] - (thread->interrupted ? WIRE_RED_ZONE : 0);
    if (!thread->id) { /* a suspended coroutine's stack is known only as far as its frames go */
        add_range(roots, top, stack->frames[stack->count - 1].registers[WIRE_SP], WIRE_RANGE_UNTYPED);
        return;
    }
    add_range(roots, top, thread->thread_pointer > top ? thread->thread_pointer : UINT64_MAX, WIRE_RANGE_STACK);
    add_range(roots, thread->thread_pointer, thread->thread_pointer + THREAD_CONTROL_SIZE, WIRE_RANGE_UNTYPED);
}

/* An allocator's own pointers lead to the edges of blocks, and must stay. */
static bool is_allocator(const struct image *image) {
    static const char *const names[] = {"libc.so",     "libc-",       "ld-linux",    "libasan",
                                        "libclang_rt", "libjemalloc", "libtcmalloc", "libmimalloc"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (string_starts_with(image->name, names[i]))
            return true;
    return false;
}

static void locate_image(struct roots *roots, struct image *image) {
    GElf_Phdr segment;
    for (int i = 0; !image->generation && gelf_getphdr(image->elf, i, &segment); i++) {
        uint64_t start = image->bias + segment.p_vaddr;
        if (segment.p_type == PT_LOAD && segment.p_flags & PF_W &&
            (!is_allocator(image) || string_starts_with(image->name, "libc.")))
            add_range(roots, start, start + segment.p_memsz,
                      is_allocator(image) ? WIRE_RANGE_LIBC : WIRE_RANGE_UNTYPED);
    }
}

void roots_locate(struct roots *roots, const struct target_memory *target, const struct stack *stacks,
                  size_t stack_count, const struct resumed_locals *held, Dwarf_Die *return_type) {
    struct changes *changes = roots->pairs->changes;
    struct pages memory = {.target = target};
    roots->all.count = roots->ranges.count = 0;
    list_append(&roots->ranges, roots->replaced.items, roots->replaced.count);
    for (size_t i = 0; i < roots->statics.count; i++)
        locate_static(roots, *roots->statics.items[i], stacks, stack_count);
    for (size_t i = 0; i < stack_count; i++)
        locate_thread(roots, &stacks[i], i == 0, held, &memory);
    for (size_t i = 0; i < held->all.count; i++)
        locate_held(roots, held, held->all.items[i]);
    for (size_t i = 0; i < changes->plan->program->images.count; i++)
        locate_image(roots, changes->plan->program->images.items[i]);
    barren_locate(changes->plan->program, stacks, stack_count, &roots->ranges);
    struct type *result = return_type ? types_read(&changes->layouts->catalogs.types, return_type) : NULL;
    if (result && result->kind == TYPE_POINTER && stack_count && stacks[0].thread->saved_at[WIRE_RESULT])
        add_local(roots, (struct root){.name = "a function's result"}, result, stacks[0].thread->saved_at[WIRE_RESULT]);
    pages_deinit(&memory);
}
