#include "patch/data/roots.h"

#include "base/memory.h"
#include "patch/data/adjacent_object.h"
#include "patch/data/memory_ranges.h"
#include "patch/data/pointer_hints.h"

#include <stdlib.h>

/* ---- Type markers: the statics that GRAFT_BLOCK() passes to the runtime, to tell a block's type ---- */

static bool is_type_marker(const struct definition *definition) {
    return definition->kind == DEFINITION_VARIABLE && definition->has_die &&
           string_equal(definition->name, "graft_block_type");
}

/* The game may have passed any version's copy of a marker, so each copy stands for the type that it was compiled
 * with. */
static void add_type_markers(struct roots *roots, const struct live_unit *unit) {
    for (size_t i = 0; i < unit->versions.count; i++) {
        const struct version *version = unit->versions.items[i];
        for (size_t j = 0; j < version->definitions.count; j++) {
            struct definition *definition = version->definitions.items[j];
            if (!is_type_marker(definition))
                continue;
            struct type *type = changes_old_type(roots->conversions->changes, &definition->die);
            if (type->kind != TYPE_POINTER)
                continue;
            struct wire_type_marker marker = {
                definition->address, conversions_get_target(roots->conversions, type->target, type->target)->index};
            list_push(&roots->type_markers, marker);
        }
    }
}

/* ---- Statics ---- */

bool root_is_rebuilt(const struct root *root) {
    return root->match && (root->match->moves || conversion_is_changed(root->conversion));
}

/* Whether an object at this address can't be converted in place. A member that is removed is destroyed where it is. */
static bool needs_new_place(const struct conversion *conversion, uint64_t address) {
    return conversion->wire.flags & WIRE_DESTROYS || conversion->wire.old.size != conversion->wire.new.size ||
           address % conversion->new->alignment;
}

static bool must_move(struct conversions *conversions, const struct root *root) {
    const struct conversion *conversion = root->conversion;
    /* Statics of one name in one function are told apart by their order, which the edit may have changed. */
    if (is_type_marker(root->match->fresh) && conversion->old->kind == TYPE_POINTER &&
        conversion->new->kind == TYPE_POINTER)
        return changes_identify(conversions->changes, conversion->old->target) !=
               changes_identify(conversions->changes, conversion->new->target);
    return conversion_is_changed(conversion) && (root->match->fresh->kind == DEFINITION_THREAD_LOCAL ||
                                                 needs_new_place(conversion, root->identity->address));
}

static uint64_t size_of(const struct conversion *conversion, uint64_t type_size, const struct definition *definition) {
    return conversion->wire.flags & WIRE_FLEXIBLE || definition->size < type_size ? definition->size : type_size;
}

static void add_static(struct roots *roots, struct identity *identity, struct match *match) {
    struct changes *changes = roots->conversions->changes;
    struct definition *current = identity->current;
    struct type *old =
        types_bound(&changes->layouts->catalogs.types, changes_old_type(changes, &current->die), current->size);
    struct type *new =
        match ? types_bound(&changes->fresh.types, changes_new_type(changes, &match->fresh->die), match->fresh->size)
              : old;
    struct root *root = memory_alloc(sizeof *root);
    *root = (struct root){.name = current->name, .die = current->die, .identity = identity, .match = match};
    root->conversion = conversions_get(roots->conversions, old, new);
    bool removed =
        !match && (identity->removed || (current->version && plan_find(changes->plan, current->version->unit)) ||
                   conversion_is_changed(root->conversion));
    root->wire = (struct wire_root){.address = identity->address,
                                    .size = size_of(root->conversion, root->conversion->wire.old.size, current),
                                    .type = root->conversion->index,
                                    .kind = removed ? WIRE_ROOT_REMOVED : WIRE_ROOT_STATIC,
                                    .hints = (uint8_t)pointer_hints(current->name, NULL)};
    if (match) {
        root->die = match->fresh->die;
        match->moves |= must_move(roots->conversions, root);
    }
    list_push(&roots->statics, root);
}

/* Several units may define one inline variable. The first match decides for all whether the variable moves. */
void roots_init(struct roots *roots, struct conversions *conversions) {
    struct plan *plan = conversions->changes->plan;
    struct identity_list variables = {0};
    struct match_by_number first_matches = {0};
    *roots = (struct roots){.conversions = conversions};
    list_for_each (match, &conversions->changes->matches)
        if ((*match)->live && (*match)->fresh->has_die && !map_get(&first_matches, (uintptr_t)(*match)->live))
            map_put(&first_matches, (uintptr_t)(*match)->live, *match);
    program_variables(plan->program, &variables);
    for (size_t i = 0; i < variables.count; i++)
        add_static(roots, variables.items[i], map_get(&first_matches, (uintptr_t)variables.items[i]));
    list_for_each (match, &conversions->changes->matches) {
        const struct match *first = map_get(&first_matches, (uintptr_t)(*match)->live);
        (*match)->moves |= first && first->moves;
    }
    for (size_t i = 0; i < plan->program->units.count; i++)
        add_type_markers(roots, plan->program->units.items[i]);
    map_clear(&first_matches);
    list_clear(&variables);
}

void roots_deinit(struct roots *roots) {
    list_deinit(&roots->statics, free);
    list_clear(&roots->type_markers);
    list_clear(&roots->replaced);
    list_clear(&roots->all);
    list_clear(&roots->ranges);
}

/* ---- At a pause ---- */

static void add_root(struct roots *roots, struct root root) {
    if (root.wire.size < root.conversion->wire.old.size) /* the optimizer has narrowed it */
        return;
    list_push(&roots->all, root);
}

static void locate_thread_local(struct roots *roots, struct root root, uint64_t thread_pointer) {
    root.wire.address += thread_pointer;
    if (root.wire.kind == WIRE_ROOT_STATIC)
        root.wire.kind = WIRE_ROOT_THREAD_LOCAL;
    if (root_is_rebuilt(&root)) {
        root.wire.new_copy += thread_pointer;
        root.wire.initial = root.match->fresh->initial;
    }
    add_root(roots, root);
}

static void locate_static(struct roots *roots, struct root root, const struct stack *stacks, size_t stack_count) {
    if (root_is_rebuilt(&root)) {
        root.wire.new_copy = root.match->fresh->address;
        root.wire.new_copy_size = size_of(root.conversion, root.conversion->wire.new.size, root.match->fresh);
        root.wire.moves = root.match->moves;
        adjacent_object_describe(roots->conversions->changes->plan->program, root.identity, &root.wire);
    }
    if (root.identity->current->kind != DEFINITION_THREAD_LOCAL)
        add_root(roots, root);
    else
        for (size_t i = 0; root.identity->address && i < stack_count && stacks[i].thread->id; i++)
            locate_thread_local(roots, root, stacks[i].thread->thread_pointer);
}

static void add_local(struct roots *roots, struct root root, struct type *type, uint64_t address) {
    root.conversion = conversions_get(roots->conversions, type, type);
    root.wire = (struct wire_root){.address = address,
                                   .size = root.conversion->wire.old.size,
                                   .type = root.conversion->index,
                                   .kind = WIRE_ROOT_LOCAL,
                                   .unconstructed = root.wire.unconstructed,
                                   .hints = (uint8_t)pointer_hints(root.name, NULL)};
    add_root(roots, root);
}

/* `is_anywhere` is for a thread that a signal has paused, which may be between a local's declaration and its first
 * value. */
static void locate_frame(struct roots *roots, const struct frame *frame, bool is_anywhere, struct pages *memory) {
    struct local_list found = {0};
    locals_find(frame, memory, &found);
    const char *function = found.count ? locals_function_name(frame) : NULL;
    struct local *locals = found.items;
    for (size_t i = 0; i < found.count; i++) {
        struct type *type = changes_old_type(roots->conversions->changes, &locals[i].die);
        struct root root = {.name = dwarf_diename(&locals[i].die), .function = function, .die = locals[i].die};
        root.wire.unconstructed = is_anywhere && locals[i].may_be_unset;
        /* A register that holds a number may stand for a pointer too, so it is left to be judged by its value. */
        if (locals[i].address && (!locals[i].in_register || (type->size == 8 && type->kind != TYPE_SCALAR)))
            add_local(roots, root, type, locals[i].address);
    }
    list_clear(&found);
}

/* A resumed local whose type changes is rebuilt as a static is. If it gets no storage for that, the runtime refuses the
 * edit. */
static void locate_resumed(struct roots *roots, const struct resumed_locals *resumed, struct resumed_local local) {
    struct changes *changes = roots->conversions->changes;
    struct type *old = changes_old_type(changes, &local.old);
    old = local.size ? changes_live(changes, old) : old;
    struct conversion *conversion =
        conversions_get(roots->conversions, old, local.fresh.addr ? changes_new_type(changes, &local.fresh) : old);
    struct root root = {conversion, dwarf_diename(&local.old), local.function,
                        .die = local.fresh.addr ? local.fresh : local.old};
    root.wire = (struct wire_root){.address = *local.address,
                                   .size = conversion->wire.old.size,
                                   .type = conversion->index,
                                   .kind = WIRE_ROOT_LOCAL,
                                   .hints = (uint8_t)pointer_hints(root.name, NULL)};
    if (local.can_move && conversion_is_changed(conversion))
        root.wire.new_copy = resumed->allocate(resumed->user, conversion->wire.new.size, conversion->new->alignment);
    if (root.wire.new_copy) {
        root.wire.new_copy_size = conversion->wire.new.size;
        root.wire.moves = needs_new_place(conversion, root.wire.address);
        *local.address = root.wire.moves ? root.wire.new_copy : root.wire.address;
    }
    if (root.wire.new_copy && local.size)
        *local.size = conversion->wire.new.size;
    add_root(roots, root);
}

static void locate_thread(struct roots *roots, const struct stack *stack, bool is_first,
                          const struct resumed_locals *resumed, struct pages *memory) {
    for (size_t i = 0; i < stack->count; i++)
        if (!set_contains(&resumed->frames, (uintptr_t)&stack->frames[i]))
            locate_frame(roots, &stack->frames[i], !is_first && stack->thread->id, memory);
}

void roots_locate(struct roots *roots, const struct target_memory *target, const struct stack *stacks,
                  size_t stack_count, const struct resumed_locals *resumed, Dwarf_Die *return_type) {
    struct changes *changes = roots->conversions->changes;
    struct pages memory = {.target = target};
    roots->all.count = roots->ranges.count = 0;
    list_append(&roots->ranges, roots->replaced.items, roots->replaced.count);
    for (size_t i = 0; i < roots->statics.count; i++)
        locate_static(roots, *roots->statics.items[i], stacks, stack_count);
    for (size_t i = 0; i < stack_count; i++)
        locate_thread(roots, &stacks[i], i == 0, resumed, &memory);
    for (size_t i = 0; i < resumed->all.count; i++)
        locate_resumed(roots, resumed, resumed->all.items[i]);
    memory_ranges_find(changes->plan->program, stacks, stack_count, &roots->ranges);
    struct type *result = return_type ? types_read(&changes->layouts->catalogs.types, return_type) : NULL;
    if (result && result->kind == TYPE_POINTER && stack_count && stacks[0].thread->saved_at[WIRE_RESULT])
        add_local(roots, (struct root){.name = "a function's result"}, result, stacks[0].thread->saved_at[WIRE_RESULT]);
    pages_deinit(&memory);
}
