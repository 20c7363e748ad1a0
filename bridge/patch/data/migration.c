/* The bridge's half of a migration. It knows the types but not the objects, and the runtime the reverse, so it writes
 * down everything the runtime may need:
 *
 *     changes    which new type takes over from which live one (catalog and layouts find them)
 *     pairs      each type in both layouts, field by field (matching tells which field is which)
 *     roots      the variables to start from, and which of them move (locals finds those of a frame)
 *     vtables    the values that vptrs have, with their classes and their new values
 *     old_code   the stored lambdas and the coroutines that can't follow the edit
 *     leftovers  the same for the callbacks of snippets
 *     orphans    the same for functions that have been removed
 *     lifetimes  which C++ variables are constructed, and what destroys them
 *     sites      what the callers of malloc() suggest about their blocks (payloads reads their text)
 *
 * All but the locals is prepared while the game still runs. */
#include "patch/data/migration.h"

#include "base/memory.h"
#include "patch/data/leftovers.h"
#include "patch/data/lifetimes.h"
#include "patch/data/old_code.h"
#include "patch/data/orphans.h"
#include "patch/data/sites.h"
#include "patch/data/vtables.h"
#include "patch/data/wording.h"

#include <stdlib.h>
#include <string.h>

struct migration {
    struct changes changes;
    struct pairs pairs;
    struct roots roots;
    struct sites sites;
    struct vtables vtables;
    struct old_code_list old_code;
    bool has_work; /* otherwise only names have changed */
};

static void add_error(struct migration *migration, struct diagnostic_list *diagnostics, enum diagnostic_kind kind,
                      const struct pair *pair, const struct frame *frame, char *obstacle) {
    struct cause cause = cause_of(&migration->roots, pair);
    struct diagnostic *error = diagnostic_add(diagnostics, kind, cause.location, "%s, but %s.", cause.text, obstacle);
    struct location location = frame ? location_of_address(frame->image, frame->site) : (struct location){0};
    if (location.file)
        diagnostic_add_note(error, location, "%s() is running here.", locals_function_name(frame));
    free(cause.text);
    free(obstacle);
}

static struct pair *pair_of(struct migration *migration, size_t change_index) {
    const struct change *change = migration->changes.changed.items[change_index];
    return pairs_get(&migration->pairs, change->old, change->new);
}

static void check_thread_locals(struct migration *migration, struct diagnostic_list *diagnostics) {
    for (size_t i = 0; i < migration->roots.statics.count; i++) {
        const struct root *root = migration->roots.statics.items[i];
        if (root->identity->current->kind == DEFINITION_THREAD_LOCAL && root_is_rebuilt(root) &&
            !root->identity->address)
            add_error(
                migration, diagnostics, DIAGNOSTIC_LAYOUT_OF_THREAD_LOCAL, root->pair, NULL,
                string_format("%s is a thread-local of a library that was loaded with dlopen, where it can't be found",
                              root->name));
    }
}

static void prepare_search(struct migration *migration) {
    sites_init(&migration->sites, &migration->pairs);
    old_code_find(&migration->roots, &migration->old_code);
}

static void prepare(struct migration *migration, struct diagnostic_list *diagnostics) {
    roots_init(&migration->roots, &migration->pairs);
    for (size_t i = 0; i < migration->changes.changed.count; i++) {
        struct pair *pair = pair_of(migration, i);
        const struct change *change = migration->changes.changed.items[i];
        /* Code can't cast an untyped block to a type that has no name. */
        bool has_name = pair->old->name || change->entry->is_named_by_typedef;
        if (pair_is_changed(pair) && pair->old->kind != TYPE_ENUM && pair->old->size && has_name)
            pair->row.flags |= WIRE_CANDIDATE;
        migration->has_work |= !type_same_virtuals(pair->old, pair->new);
    }
    vtables_init(&migration->vtables, &migration->pairs);
    migration->has_work |= migration->vtables.any_moves;
    pairs_resolve(&migration->pairs);
    for (size_t i = 0; i < migration->pairs.all.count; i++) {
        const struct pair *pair = migration->pairs.all.items[i];
        migration->has_work |= pair_is_changed(pair);
    }
    for (size_t i = 0; i < migration->roots.statics.count; i++)
        migration->has_work |= root_is_rebuilt(migration->roots.statics.items[i]);
    check_thread_locals(migration, diagnostics);
    if (migration->has_work)
        prepare_search(migration);
}

static struct migration *create(struct layouts *layouts, struct plan *plan, bool has_work,
                                struct diagnostic_list *diagnostics) {
    struct migration *migration = memory_alloc(sizeof *migration);
    migration->has_work = has_work || leftovers_have_stale_call(plan) || orphans_have_stale_call(plan);
    bool differs = changes_init(&migration->changes, layouts, plan);
    if (!(differs || migration->has_work) || !changes_complete(&migration->changes, diagnostics)) {
        migration_destroy(migration);
        return NULL;
    }
    pairs_init(&migration->pairs, &migration->changes);
    prepare(migration, diagnostics);
    return migration;
}

struct migration *migration_create(struct layouts *layouts, struct plan *plan, struct diagnostic_list *diagnostics) {
    return create(layouts, plan, false, diagnostics);
}

struct migration *migration_require(struct migration *migration, struct layouts *layouts, struct plan *plan,
                                    struct diagnostic_list *diagnostics) {
    if (!migration)
        return create(layouts, plan, true, diagnostics);
    if (!migration->has_work)
        prepare_search(migration);
    migration->has_work = true;
    return migration;
}

struct changes *migration_changes(struct migration *migration) {
    return &migration->changes;
}

void migration_destroy(struct migration *migration) {
    if (!migration)
        return;
    list_deinit(&migration->old_code, old_code_destroy);
    vtables_deinit(&migration->vtables);
    sites_deinit(&migration->sites);
    roots_deinit(&migration->roots);
    pairs_deinit(&migration->pairs);
    changes_deinit(&migration->changes);
    free(migration);
}

/* ---- Frames ---- */

bool migration_concerns_code(struct migration *migration, const struct frame *frame,
                             struct diagnostic_list *diagnostics) {
    const struct live_unit *unit = program_unit_at(migration->changes.plan->program, frame->site);
    const struct pair *pair = unit && migration->has_work ? old_code_change_seen_by(&migration->roots, unit) : NULL;
    if (pair)
        add_error(migration, diagnostics, DIAGNOSTIC_LAYOUT_IN_FRAME, pair, frame,
                  string_format("%s() is running code that is compiled for the old layout, and does not return",
                                locals_function_name(frame)));
    return pair != NULL;
}

struct changed_local {
    const struct pair *pair; /* null if there is none */
    const char *name;
};

/* The frame's first local whose type changes, or with `by_pointer` the first that points at such a type. */
static struct changed_local find_changed_local(struct migration *migration, const struct frame *frame,
                                               bool by_pointer) {
    struct local_list found = {0};
    if (migration->has_work)
        locals_find(frame, NULL, &found);
    struct local *locals = found.items;
    struct changed_local changed = {0};
    for (size_t i = 0; !changed.pair && i < found.count; i++) {
        struct type *type = changes_old_type(&migration->changes, &locals[i].die);
        if (by_pointer && type->kind != TYPE_POINTER)
            continue;
        type = by_pointer ? type->target : type;
        const struct pair *pair = pairs_get(&migration->pairs, type, type);
        if (pair_is_changed(pair))
            changed = (struct changed_local){pair, dwarf_diename(&locals[i].die)};
    }
    list_clear(&found);
    return changed;
}

bool migration_concerns_data(struct migration *migration, const struct frame *frame,
                             struct diagnostic_list *diagnostics) {
    struct changed_local local = find_changed_local(migration, frame, false);
    if (local.pair)
        add_error(migration, diagnostics, DIAGNOSTIC_LAYOUT_IN_FRAME, local.pair, frame,
                  string_format("%s() holds %s by value on its stack, and does not return", locals_function_name(frame),
                                local.name ? local.name : "one"));
    return local.pair != NULL;
}

bool migration_is_pointed_at(struct migration *migration, const struct frame *frame) {
    return find_changed_local(migration, frame, true).pair != NULL;
}

/* ---- The runtime's plan ---- */

static void add_table(struct buffer *plan, enum wire_table table, const void *rows, size_t count, size_t row_size) {
    struct wire_migration *header = (struct wire_migration *)plan->bytes;
    header->tables[table].offset = plan->size;
    header->tables[table].count = count;
    buffer_append(plan, rows, count * row_size);
    buffer_append(plan, NULL, wire_padded(count * row_size) - count * row_size);
}

static uint64_t address_in(const struct definition_by_number *definitions, uint64_t id) {
    const struct definition *definition = map_get(definitions, id);
    return definition ? definition->address : 0;
}

DEFINE_LIST(wire_type_list, struct wire_type);
DEFINE_LIST(wire_root_list, struct wire_root);

static void write_plan(const struct migration *migration, struct buffer *plan) {
    const struct pairs *pairs = &migration->pairs;
    struct wire_type_list types = {0};
    struct wire_root_list roots = {0};
    struct wire_field_list fields = {0};
    struct wire_field *field = list_append(&fields, pairs->fields.items, pairs->fields.count);
    for (size_t i = 0; i < fields.count; i++)
        field[i].helper = field[i].helper ? address_in(&pairs->helpers, field[i].helper) : 0;
    for (size_t i = 0; i < pairs->all.count; i++) {
        struct wire_type row = pairs->all.items[i]->row;
        row.defaults = address_in(&pairs->defaults, row.new.id);
        row.callback = address_in(&pairs->callbacks, row.new.id);
        list_push(&types, row);
    }
    for (size_t i = 0; i < migration->roots.all.count; i++)
        list_push(&roots, migration->roots.all.items[i].row);
    plan->size = 0;
    buffer_append(plan, NULL, sizeof(struct wire_migration));
    add_table(plan, WIRE_TYPES, types.items, types.count, sizeof *types.items);
    add_table(plan, WIRE_FIELDS, fields.items, fields.count, sizeof *fields.items);
    add_table(plan, WIRE_VALUES, pairs->values.items, pairs->values.count, sizeof *pairs->values.items);
    add_table(plan, WIRE_ROOTS, roots.items, roots.count, sizeof *roots.items);
    add_table(plan, WIRE_RANGES, migration->roots.ranges.items, migration->roots.ranges.count,
              sizeof *migration->roots.ranges.items);
    add_table(plan, WIRE_TYPE_MARKERS, migration->roots.anchors.items, migration->roots.anchors.count,
              sizeof *migration->roots.anchors.items);
    add_table(plan, WIRE_SITES, migration->sites.rows.items, migration->sites.rows.count,
              sizeof *migration->sites.rows.items);
    add_table(plan, WIRE_VPTRS, migration->vtables.rows.items, migration->vtables.rows.count,
              sizeof *migration->vtables.rows.items);
    add_table(plan, WIRE_TYPE_LISTS, migration->sites.lists.items, migration->sites.lists.count,
              sizeof *migration->sites.lists.items);
    add_table(plan, WIRE_NAMES, pairs->names.bytes, pairs->names.size, 1);
    list_clear(&types);
    list_clear(&roots);
    list_clear(&fields);
}

/* A thread-local moves to the runtime's room, whose template gives later threads their initial values. */
static void write_templates(const struct migration *migration, const struct target_memory *memory,
                            struct commit *commit) {
    const struct image_list *images = &migration->changes.plan->program->images;
    struct image *runtime = NULL;
    for (size_t i = 0; !runtime && i < images->count; i++)
        runtime = images->items[i]->is_runtime ? images->items[i] : NULL;
    for (size_t i = 0; runtime && i < migration->roots.statics.count; i++) {
        const struct root *root = migration->roots.statics.items[i];
        const struct definition *fresh = root_is_rebuilt(root) ? root->match->fresh : NULL;
        if (!fresh || fresh->kind != DEFINITION_THREAD_LOCAL || !fresh->initial)
            continue;
        void *bytes = memory_alloc(fresh->size);
        if (target_read(memory, fresh->initial, bytes, fresh->size))
            commit_write(commit, image_tls_template(runtime, fresh->address - (uint64_t)runtime->tls_offset), bytes,
                         fresh->size);
        free(bytes);
    }
}

bool migration_inspect(struct migration *migration, const struct target_memory *memory, const struct stack *stacks,
                       size_t stack_count, const struct resumed_locals *held, Dwarf_Die *return_type,
                       struct commit *commit, struct diagnostic_list *diagnostics) {
    if (!migration->has_work)
        return true;
    struct type *result = return_type ? types_read(&migration->changes.layouts->catalogs.types, return_type) : NULL;
    const struct pair *returned = result ? pairs_get(&migration->pairs, result, result) : NULL;
    if (returned && pair_is_changed(returned)) {
        const struct frame *frame =
            stack_count && stacks[0].count && stacks[0].frames[0].image ? stacks[0].frames : NULL;
        add_error(migration, diagnostics, DIAGNOSTIC_LAYOUT_IN_FRAME, returned, frame,
                  string_format("%s() has just been returned one by value", frame ? locals_function_name(frame) : "?"));
        return false;
    }
    if (!vtables_locate(&migration->vtables, &migration->old_code, memory, commit, diagnostics))
        return false;
    roots_locate(&migration->roots, memory, stacks, stack_count, held, return_type);
    if (!lifetimes_carry_over(&migration->roots, memory, commit, diagnostics))
        return false;
    pairs_resolve(&migration->pairs);
    write_plan(migration, &commit->migration);
    write_templates(migration, memory, commit);
    return true;
}

void migration_finish(struct migration *migration, bool applied, const void *report, size_t size,
                      struct buffer *summary, struct diagnostic_list *diagnostics) {
    struct wire_migration_report header = {.refusal = WIRE_REFUSED_BAD_PLAN, .object.root = -1, .holder.root = -1};
    size_t count = 0;
    if (size >= sizeof header) {
        memcpy(&header, report, sizeof header);
        count = (size - sizeof header) / sizeof(uint64_t);
    }
    if (!applied) {
        explain_refusal(&migration->roots, &migration->old_code, &header, diagnostics);
        return;
    }
    count = count < migration->pairs.all.count ? count : migration->pairs.all.count;
    uint64_t *counts = count ? memory_copy((const char *)report + sizeof header, count * sizeof *counts) : NULL;
    summarize(&migration->roots, counts, count, summary, diagnostics);
    free(counts);
}
