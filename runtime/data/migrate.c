/* Runs a migration's steps, which run.h describes, and stores their results or throws them away. */
#include "data/migrate.h"

#include "data/mappings.h"
#include "data/pile.h"
#include "data/regions.h"
#include "data/run.h"
#include "heap/allocator.h"
#include "heap/declared.h"
#include "heap/sanitizer.h"
#include "heap/shadow.h"
#include "system/patch.h"
#include "wire/migration.h"
#include "wire/wire.h"

#include <stdlib.h>
#include <sys/mman.h>

/* A migration searches the runtime's variables too, for callbacks' arguments, so its own state is kept elsewhere. */
static struct run *latest;

static struct wire_object place_of(const struct region *region) {
    struct wire_object place = {.root = -1};
    struct block block;
    if (!region)
        return place;
    place.address = region->start;
    place.size = region->size;
    if (region->flags & REGION_VARIABLE)
        place.root = region->origin;
    else if (shadow_find(region->start - lead_of(region), &block) && !(block.origin & ORIGIN_DECLARED))
        place.site = block.origin & ORIGIN_ADDRESS;
    return place;
}

void refuse(struct run *run, enum wire_refusal why, const struct wire_type *type, const struct region *object) {
    struct wire_migration_report *report = run->report.items;
    report->refusal = why;
    report->type = type ? (uint32_t)(type - run->types) : WIRE_NO_TYPE;
    report->object = place_of(object);
    report->holder = place_of(run->current == object ? NULL : run->current);
    siglongjmp(run->refusal, 1);
}

void *run_add_slowly(struct run *run, struct pile *pile, size_t size) {
    void *item = pile_add(pile, 1, size);
    if (!item)
        refuse(run, WIRE_REFUSED_NO_MEMORY, NULL, NULL);
    return item;
}

/* ---- Storing ---- */

static void add_write(struct run *run, uint64_t address, const void *bytes, uint64_t size) {
    struct wire_write *write = pile_add(&run->writes, sizeof *write + ((size + 7) & ~UINT64_C(7)), 1);
    if (!write)
        refuse(run, WIRE_REFUSED_NO_MEMORY, NULL, NULL);
    *write = (struct wire_write){.address = address, .size = (uint32_t)size};
    memcpy(write + 1, bytes, size);
}

/* These can fail, so they go first, and all at once. */
static void store_read_only(struct run *run) {
    struct patch *patches = run->patches.items;
    for (size_t i = 0; i < run->patches.count; i++) {
        if (!mappings_cover(&run->mappings, patches[i].address, 8, true)) {
            add_write(run, patches[i].address, &patches[i].value, 8);
            patches[i].address = 0;
        }
    }
    struct region *variables = run->variables.all.items;
    for (struct region *region = variables; region < variables + run->variables.all.count; region++) {
        if (region->flags & REGION_IN_PLACE && !mappings_cover(&run->mappings, region->start, region->size, true)) {
            add_write(run, region->start, (const void *)region->fresh, region->size);
            region->flags &= ~REGION_REBUILT;
        }
    }
    if (run->writes.count && patch_apply(run->writes.items, run->writes.count) != 0)
        refuse(run, WIRE_REFUSED_NO_MEMORY, NULL, NULL);
}

static void copy_back(struct run *run, struct region *region) {
    (void)run;
    if (region->flags & REGION_REBUILT && region->flags & REGION_IN_PLACE)
        memcpy((void *)region->start, (const void *)region->fresh, region->size);
}

static void store(struct run *run) {
    store_read_only(run);
    const struct patch *patches = run->patches.items;
    for (size_t i = 0; i < run->patches.count; i++)
        if (patches[i].address)
            store_word(patches[i].address, patches[i].value);
    if (run->copies_back)
        for_each_region(run, copy_back);

    for (size_t i = 0; i < run->dropped.count; i++)
        declared_drop(((const uint64_t *)run->dropped.items)[i]);
    const struct region *declared = run->declared.all.items;
    for (const struct region *region = declared; region < declared + run->declared.all.count; region++)
        if ((region->flags & (REGION_REBUILT | REGION_IN_PLACE)) == REGION_REBUILT)
            declared_move(region->start, region->fresh, type_of(run, region)->new.size);
}

/* ---- The run ---- */

static bool run_steps(struct run *run) {
    if (sigsetjmp(run->refusal, 0))
        return false;
    collect(run);
    discover(run);
    doubt_typed(run);
    rebuild(run);
    relink(run);
    doubt_untyped(run);
    doubt_casts(run);
    relink_unreached(run);
    store(run);
    return true;
}

/* Its place will be given to another, which may count on zeros. */
static void clear_thread_local(struct run *run, struct region *region) {
    const struct wire_root *root = region->flags & REGION_VARIABLE ? &run->roots[region->origin] : NULL;
    if (root && root->kind == WIRE_ROOT_THREAD_LOCAL && region->flags & REGION_REBUILT)
        memset((void *)root->new_copy, 0, root->new_copy_size);
}

static void free_unused(struct run *run, struct region *region) {
    if (!(region->flags & REGION_ALLOCATED))
        return;
    if (!run->applied || region->flags & REGION_IN_PLACE)
        sanitizer_free((void *)(region->fresh - lead_of(region)));
    else if (!(region->flags & REGION_GUEST))
        sanitizer_free((void *)(region->start - lead_of(region)));
}

void migrate_construct_literals(void) {
    run_helpers(latest, CALL_DURING_PAUSE);
}

void migrate_construct(void) {
    run_helpers(latest, CALL_AFTER_PAUSE);
}

void migrate_clean_up(void) {
    struct run *run = latest;
    if (!run)
        return;
    if (run->applied)
        run_helpers(run, CALL_LAST);
    for_each_region(run, free_unused);
    regions_deinit(&run->declared);
    regions_deinit(&run->variables);
    regions_deinit(&run->blocks);
    struct pile *piles[] = {&run->mappings, &run->staying,  &run->candidates, &run->dropped, &run->queue,
                            &run->claims,   &run->settling, &run->strays,     &run->views,   &run->seen,
                            &run->patches,  &run->writes,   &run->vectors,    &run->calls,   &run->accounted};
    for (size_t i = 0; i < sizeof piles / sizeof(struct pile *); i++)
        pile_deinit(piles[i]);
}

static void forget_latest(void) {
    migrate_clean_up();
    if (latest) {
        pile_deinit(&latest->report);
        munmap(latest, sizeof *latest);
    }
    latest = NULL;
}

static bool give_up(enum wire_refusal why, struct migration_report *report) {
    static struct wire_migration_report bare = {.object.root = -1, .holder.root = -1};
    bare.refusal = why;
    *report = (struct migration_report){&bare, sizeof bare};
    return false;
}

bool migrate_run(const void *plan, size_t size, struct migration_report *report) {
    forget_latest();
    /* The mappings are read before the run has memory of its own, so that none of it passes for the game's. */
    struct run start = {.tracked = allocator_is_tracked()};
    if (!check_plan(&start, plan, size))
        return give_up(WIRE_REFUSED_BAD_PLAN, report);
    size_t report_size = sizeof(struct wire_migration_report) + start.plan->tables[WIRE_TYPES].count * sizeof(uint64_t);
    struct run *run = MAP_FAILED;
    if (mappings_read(&start.mappings) && pile_add(&start.report, report_size, 1))
        run = mmap(NULL, sizeof *run, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (run == MAP_FAILED) {
        pile_deinit(&start.mappings);
        pile_deinit(&start.report);
        return give_up(WIRE_REFUSED_NO_MEMORY, report);
    }
    *run = start;
    latest = run;
    run->counts = (uint64_t *)((struct wire_migration_report *)run->report.items + 1);
    run->applied = run_steps(run);
    if (!run->applied)
        for_each_region(run, clear_thread_local);
    *report = (struct migration_report){run->report.items, report_size};
    return run->applied;
}
