/* The bridge's half of a migration. The bridge knows the types but not the objects, and the runtime the reverse. So the
 * bridge writes down everything that the runtime may need, in these steps:
 *
 *     changes           which new type takes the place of which live one
 *     conversions       how each type gets from its old layout to its new one
 *     roots             the variables that the search for objects starts from, and which of them move
 *     vtables           the values that vptrs have, with their classes and their new values
 *     allocation_sites  what the callers of malloc() suggest about their blocks
 *     stale_code        the functions whose address the game must not hold
 *     lifetimes         which C++ variables are constructed, and what destroys them
 *
 * All that needs no stacks and no memory is prepared while the game still runs. Afterwards, summary or refusal puts the
 * runtime's report into words. */
#include "patch/data/migration.h"

#include "base/memory.h"
#include "binary/dwarf/location.h"
#include "binary/types/classes.h"
#include "patch/data/allocation_sites.h"
#include "patch/data/lifetimes.h"
#include "patch/data/refusal.h"
#include "patch/data/stale_code.h"
#include "patch/data/summary.h"
#include "patch/data/type_edits.h"
#include "patch/data/vtables.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

struct migration {
    struct changes changes;
    struct conversions conversions;
    struct roots roots;
    struct allocation_sites sites;
    struct vtables vtables;
    struct stale_code_list stale_code;
    bool has_work; /* otherwise only names have changed */
};

/* Adds "EDIT, but OBSTACLE.", and frees `obstacle`. `frame` may be null. */
static void add_error(struct migration *migration, struct diagnostic_list *diagnostics, enum diagnostic_kind kind,
                      const struct conversion *conversion, const struct frame *frame, char *obstacle) {
    struct cause cause = cause_of(&migration->roots, conversion);
    struct diagnostic *error = diagnostic_add(diagnostics, kind, cause.location, "%s, but %s.", cause.text, obstacle);
    struct location location = frame ? location_of_address(frame->image, frame->site) : (struct location){0};
    if (location.file)
        diagnostic_add_note(error, location, "%s() is running here.", locals_function_name(frame));
    free(cause.text);
    free(obstacle);
}

static struct conversion *conversion_of_change(struct migration *migration, size_t change_index) {
    const struct change *change = migration->changes.changed.items[change_index];
    return conversions_get(&migration->conversions, change->old, change->new);
}

static void check_thread_locals(struct migration *migration, struct diagnostic_list *diagnostics) {
    for (size_t i = 0; i < migration->roots.statics.count; i++) {
        const struct root *root = migration->roots.statics.items[i];
        if (root->identity->current->kind == DEFINITION_THREAD_LOCAL && root_is_rebuilt(root) &&
            !root->identity->address)
            add_error(
                migration, diagnostics, DIAGNOSTIC_LAYOUT_OF_THREAD_LOCAL, root->conversion, NULL,
                string_format("%s is a thread-local of a library that was loaded with dlopen, where it can't be found",
                              root->name));
    }
}

static void prepare_search(struct migration *migration) {
    allocation_sites_init(&migration->sites, &migration->conversions);
    stale_code_find_stored(&migration->roots, &migration->stale_code);
}

static void prepare(struct migration *migration, struct diagnostic_list *diagnostics) {
    roots_init(&migration->roots, &migration->conversions);
    for (size_t i = 0; i < migration->changes.changed.count; i++) {
        struct conversion *conversion = conversion_of_change(migration, i);
        const struct change *change = migration->changes.changed.items[i];
        /* Code can't cast an untyped block to a type that has no name. */
        bool has_name = conversion->old->name || change->entry->is_named_by_typedef;
        if (conversion_is_changed(conversion) && conversion->old->kind != TYPE_ENUM && conversion->old->size &&
            has_name)
            conversion->wire.flags |= WIRE_CANDIDATE;
        migration->has_work |= !type_same_virtuals(conversion->old, conversion->new);
    }
    vtables_init(&migration->vtables, &migration->conversions);
    migration->has_work |= migration->vtables.any_moves;
    conversions_resolve(&migration->conversions);
    for (size_t i = 0; i < migration->conversions.all.count; i++) {
        const struct conversion *conversion = migration->conversions.all.items[i];
        migration->has_work |= conversion_is_changed(conversion);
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
    migration->has_work = has_work || stale_code_may_call_changed_function(plan);
    bool differs = changes_init(&migration->changes, layouts, plan);
    if (!(differs || migration->has_work) || !changes_complete(&migration->changes, diagnostics)) {
        migration_destroy(migration);
        return NULL;
    }
    conversions_init(&migration->conversions, &migration->changes);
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
    stale_code_list_deinit(&migration->stale_code);
    vtables_deinit(&migration->vtables);
    allocation_sites_deinit(&migration->sites);
    roots_deinit(&migration->roots);
    conversions_deinit(&migration->conversions);
    changes_deinit(&migration->changes);
    free(migration);
}

/* ---- Frames ---- */

bool migration_concerns_code(struct migration *migration, const struct frame *frame,
                             struct diagnostic_list *diagnostics) {
    const struct live_unit *unit = program_unit_at(migration->changes.plan->program, frame->site);
    const struct conversion *conversion =
        unit && migration->has_work ? stale_code_find_layout(&migration->roots, unit) : NULL;
    if (conversion)
        add_error(migration, diagnostics, DIAGNOSTIC_LAYOUT_IN_FRAME, conversion, frame,
                  string_format("%s() is running code that is compiled for the old layout, and does not return",
                                locals_function_name(frame)));
    return conversion != NULL;
}

struct changed_local {
    const struct conversion *conversion; /* null if there is none */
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
    for (size_t i = 0; !changed.conversion && i < found.count; i++) {
        struct type *type = changes_old_type(&migration->changes, &locals[i].die);
        if (by_pointer && type->kind != TYPE_POINTER)
            continue;
        type = by_pointer ? type->target : type;
        const struct conversion *conversion = conversions_get(&migration->conversions, type, type);
        if (conversion_is_changed(conversion))
            changed = (struct changed_local){conversion, dwarf_diename(&locals[i].die)};
    }
    list_clear(&found);
    return changed;
}

bool migration_concerns_data(struct migration *migration, const struct frame *frame,
                             struct diagnostic_list *diagnostics) {
    struct changed_local local = find_changed_local(migration, frame, false);
    if (local.conversion)
        add_error(migration, diagnostics, DIAGNOSTIC_LAYOUT_IN_FRAME, local.conversion, frame,
                  string_format("%s() holds %s by value on its stack, and does not return", locals_function_name(frame),
                                local.name ? local.name : "one"));
    return local.conversion != NULL;
}

bool migration_is_pointed_at(struct migration *migration, const struct frame *frame) {
    return find_changed_local(migration, frame, true).conversion != NULL;
}

/* ---- The runtime's plan ---- */

static void add_table(struct buffer *plan, enum wire_table table, const void *rows, size_t count, size_t row_size) {
    struct wire_migration *header = (struct wire_migration *)plan->bytes;
    header->tables[table].offset = plan->size;
    header->tables[table].count = count;
    buffer_append(plan, rows, count * row_size);
    buffer_append(plan, NULL, wire_padded(count * row_size) - count * row_size);
}

#define ADD_LIST(plan, table, list) add_table(plan, table, (list).items, (list).count, sizeof *(list).items)

static uint64_t address_in(const struct definition_by_number *definitions, uint64_t id) {
    const struct definition *definition = map_get(definitions, id);
    return definition ? definition->address : 0;
}

DEFINE_LIST(wire_type_list, struct wire_type);
DEFINE_LIST(wire_root_list, struct wire_root);

static void write_plan(const struct migration *migration, struct buffer *plan) {
    const struct conversions *conversions = &migration->conversions;
    assert(conversions->resolved == conversions->all.count);
    struct wire_type_list types = {0};
    struct wire_root_list roots = {0};
    struct wire_field_list fields = {0};
    struct wire_field *field = list_append(&fields, conversions->fields.items, conversions->fields.count);
    for (size_t i = 0; i < fields.count; i++)
        field[i].helper = field[i].helper ? address_in(&conversions->hooks.helpers, field[i].helper) : 0;
    for (size_t i = 0; i < conversions->all.count; i++) {
        struct wire_type row = conversions->all.items[i]->wire;
        row.defaults = address_in(&conversions->hooks.defaults, row.new.id);
        row.callback = address_in(&conversions->hooks.callbacks, row.new.id);
        list_push(&types, row);
    }
    for (size_t i = 0; i < migration->roots.all.count; i++)
        list_push(&roots, migration->roots.all.items[i].wire);
    plan->size = 0;
    buffer_append(plan, NULL, sizeof(struct wire_migration));
    ADD_LIST(plan, WIRE_TYPES, types);
    ADD_LIST(plan, WIRE_FIELDS, fields);
    ADD_LIST(plan, WIRE_VALUES, conversions->values);
    ADD_LIST(plan, WIRE_ROOTS, roots);
    ADD_LIST(plan, WIRE_RANGES, migration->roots.ranges);
    ADD_LIST(plan, WIRE_TYPE_MARKERS, migration->roots.type_markers);
    ADD_LIST(plan, WIRE_SITES, migration->sites.rows);
    ADD_LIST(plan, WIRE_VPTRS, migration->vtables.rows);
    ADD_LIST(plan, WIRE_TYPE_LISTS, migration->sites.lists);
    add_table(plan, WIRE_NAMES, conversions->names.bytes, conversions->names.size, 1);
    list_clear(&types);
    list_clear(&roots);
    list_clear(&fields);
}

/* A thread-local moves into space that the runtime has reserved. Threads that start later get their initial values from
 * the runtime's TLS template, so that is written too. */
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
                       size_t stack_count, const struct resumed_locals *resumed, Dwarf_Die *return_type,
                       struct commit *commit, struct diagnostic_list *diagnostics) {
    if (!migration->has_work)
        return true;
    struct type *result = return_type ? types_read(&migration->changes.layouts->catalogs.types, return_type) : NULL;
    const struct conversion *returned = result ? conversions_get(&migration->conversions, result, result) : NULL;
    if (returned && conversion_is_changed(returned)) {
        const struct frame *frame =
            stack_count && stacks[0].count && stacks[0].frames[0].image ? stacks[0].frames : NULL;
        add_error(migration, diagnostics, DIAGNOSTIC_LAYOUT_IN_FRAME, returned, frame,
                  string_format("%s() has just been returned one by value", frame ? locals_function_name(frame) : "?"));
        return false;
    }
    if (!vtables_locate(&migration->vtables, &migration->stale_code, memory, commit, diagnostics))
        return false;
    roots_locate(&migration->roots, memory, stacks, stack_count, resumed, return_type);
    if (!lifetimes_carry_over(&migration->roots, memory, commit, diagnostics))
        return false;
    conversions_resolve(&migration->conversions);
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
        refusal_explain(&migration->roots, &migration->stale_code, &header, diagnostics);
        return;
    }
    count = count < migration->conversions.all.count ? count : migration->conversions.all.count;
    uint64_t *counts = count ? memory_copy((const char *)report + sizeof header, count * sizeof *counts) : NULL;
    summary_write(&migration->roots, counts, count, summary, diagnostics);
    free(counts);
}

struct location migration_location(struct migration *migration) {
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
