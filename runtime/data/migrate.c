/* A migration works like a copying garbage collector that changes layouts as it copies. Its steps:
 *
 *     plan.c              checks that the plan is well formed
 *     collect.c           lists the variables, the blocks from malloc() and the declared blocks, as regions
 *     discover.c          follows typed pointers from the variables, to learn the type of each block
 *     ambiguous_blocks.c  refuses if a block's type is uncertain and may be a changed one
 *     rebuild.c           builds a new copy of each region of a changed type, through convert.c
 *     relink.c            works out the new value of every other pointer, through follow.c
 *     cast_only_types.c   refuses if objects of a changed type may be hidden in raw memory
 *
 * Any step may call refuse(). None changes the game's objects: that is left to store(), which comes last. So a refusal
 * only has to free the new copies. */
#include "data/migrate.h"

#include "data/ambiguous_blocks.h"
#include "data/cast_only_types.h"
#include "data/collect.h"
#include "data/discover.h"
#include "data/members.h"
#include "data/migration.h"
#include "data/rebuild.h"
#include "data/relink.h"
#include "heap/allocator.h"
#include "heap/declared.h"
#include "heap/sanitizer.h"
#include "system/memory.h"
#include "system/patch.h"
#include "wire/wire.h"

#include <sys/mman.h>

/* The migration that has not been cleaned up yet. It has a mapping of its own, because the runtime's variables are
 * searched for pointers too: they hold the arguments of the game's callbacks. */
static struct migration *latest;

/* ---- Storing ---- */

typedef ARRAY_OF(char) write_list;

static void add_write(struct migration *migration, write_list *writes, uint64_t address, const void *bytes,
                      uint64_t size) {
    struct wire_write *write =
        (struct wire_write *)ARRAY_ADD(&migration->scratch, writes, sizeof *write + wire_padded(size));
    if (!write)
        refuse(migration, WIRE_REFUSED_NO_MEMORY, NULL, NULL);
    *write = (struct wire_write){.address = address, .size = (uint32_t)size};
    memcpy(write + 1, bytes, size);
}

/* Writes to read-only memory can fail, so they go first, and all at once. */
static void store_read_only(struct migration *migration) {
    write_list writes = {0};
    struct pointer_update *updates = migration->updates.items;
    for (size_t i = 0; i < migration->updates.count; i++) {
        if (!mappings_cover(&migration->inventory.mappings, updates[i].slot, 8, true)) {
            add_write(migration, &writes, updates[i].slot, &updates[i].value, 8);
            updates[i].slot = 0;
        }
    }
    struct region *variables = migration->inventory.variables.all.items;
    for (struct region *region = variables; region < variables + migration->inventory.variables.all.count; region++) {
        if (region->flags & REGION_IN_PLACE &&
            !mappings_cover(&migration->inventory.mappings, region->start, region->size, true)) {
            add_write(migration, &writes, region->start, (const void *)region->new_address, region->size);
            region->flags &= ~REGION_REBUILT;
        }
    }
    if (writes.count && patch_apply(writes.items, writes.count) != 0)
        refuse(migration, WIRE_REFUSED_NO_MEMORY, NULL, NULL);
}

static void copy_back(void *user, struct region *region) {
    (void)user;
    if (region->flags & REGION_REBUILT && region->flags & REGION_IN_PLACE)
        memcpy((void *)region->start, (const void *)region->new_address, region->size);
}

static void store(struct migration *migration) {
    store_read_only(migration);
    const struct pointer_update *updates = migration->updates.items;
    for (size_t i = 0; i < migration->updates.count; i++)
        if (updates[i].slot)
            store_word(updates[i].slot, updates[i].value);
    if (migration->inventory.has_in_place)
        for_each_region(&migration->inventory, copy_back, migration);

    for (size_t i = 0; i < migration->inventory.stale_declarations.count; i++)
        declared_drop(migration->inventory.stale_declarations.items[i]);
    const struct region *declared = migration->inventory.declared.all.items;
    for (const struct region *region = declared; region < declared + migration->inventory.declared.all.count; region++)
        if ((region->flags & (REGION_REBUILT | REGION_IN_PLACE)) == REGION_REBUILT)
            declared_move(region->start, region->new_address, type_of(migration, region)->new.size);
}

/* ---- The run ---- */

static bool run_steps(struct migration *migration) {
    if (sigsetjmp(migration->on_refusal, 0))
        return false;
    collect(migration);
    discover(migration);
    check_typed_blocks(migration);
    rebuild(migration);
    relink(migration);
    check_untyped_blocks(migration);
    check_cast_only_types(migration);
    relink_unreached(migration);
    store(migration);
    return true;
}

/* After a refusal, a thread-local's new place will be given to another variable, which may count on zeros. */
static void clear_thread_local(void *user, struct region *region) {
    struct migration *migration = user;
    const struct wire_root *root = region->flags & REGION_VARIABLE ? &migration->plan.roots[region->origin] : NULL;
    if (root && root->kind == WIRE_ROOT_THREAD_LOCAL && region->flags & REGION_REBUILT)
        memset((void *)root->new_copy, 0, root->new_copy_size);
}

/* Frees whichever of a region's two copies the game no longer uses. Memory in an arena is not Graft's to free. */
static void free_unused(void *user, struct region *region) {
    struct migration *migration = user;
    if (!(region->flags & REGION_ALLOCATED))
        return;
    if (migration->report->refusal != WIRE_MIGRATED || region->flags & REGION_IN_PLACE)
        sanitizer_free((void *)(region->new_address - cookie_size(region)));
    else if (!(region->flags & REGION_IN_ARENA))
        sanitizer_free((void *)(region->start - cookie_size(region)));
}

void migrate_construct_literals(void) {
    members_run_calls(latest, CALL_DURING_PAUSE);
}

void migrate_construct(void) {
    members_run_calls(latest, CALL_AFTER_PAUSE);
}

void migrate_clean_up(void) {
    struct migration *migration = latest;
    if (!migration)
        return;
    if (migration->report->refusal == WIRE_MIGRATED)
        members_run_calls(migration, CALL_LAST);
    for_each_region(&migration->inventory, free_unused, migration);
    scratch_deinit(&migration->scratch);
    munmap(migration, sizeof *migration);
    latest = NULL;
}

static bool refuse_at_start(enum wire_refusal why, struct migration_report *report) {
    static struct wire_migration_report bare = {.object.root = -1, .holder.root = -1};
    bare.refusal = why;
    *report = (struct migration_report){&bare, sizeof bare};
    return false;
}

bool migrate_run(const void *plan, size_t size, struct migration_report *report) {
    migrate_clean_up();
    struct migration start = {.inventory.tracked = allocator_is_tracked()};
    if (!plan_init(&start.plan, plan, size))
        return refuse_at_start(WIRE_REFUSED_BAD_PLAN, report);
    size_t report_size = sizeof *start.report + plan_count(&start.plan, WIRE_TYPES) * sizeof *start.counts;
    /* The mappings are read before the migration maps memory of its own, so that none of that passes for the game's. */
    if (mappings_read(&start.inventory.mappings, &start.scratch))
        start.report = array_add(&start.scratch, &(struct array){0}, report_size, 1);
    struct migration *migration = latest = start.report ? memory_reserve(sizeof *migration) : NULL;
    if (!migration) {
        scratch_deinit(&start.scratch);
        return refuse_at_start(WIRE_REFUSED_NO_MEMORY, report);
    }
    *migration = start;
    migration->counts = (uint64_t *)(migration->report + 1);
    bool applied = run_steps(migration);
    if (!applied)
        for_each_region(&migration->inventory, clear_thread_local, migration);
    *report = (struct migration_report){migration->report, report_size};
    return applied;
}
