/* Checks a plan before anything relies on it: every index is inside its table, every part inside its whole, and types
 * nest to a limited depth. The other steps can then walk and write without checking. */
#include "data/pile.h"
#include "data/run.h"
#include "wire/migration.h"

#define SIZE_LIMIT (UINT64_C(1) << 46)

static uint64_t count_of(const struct run *run, enum wire_table table) {
    return run->plan->tables[table].count;
}

static bool within(uint64_t first, uint64_t count, uint64_t limit) {
    return first <= limit && count <= limit - first;
}

static const void *find_table(const struct run *run, enum wire_table table, size_t item, size_t size, bool *good) {
    uint64_t offset = run->plan->tables[table].offset;
    *good &= offset % 8 == 0 && offset <= size && count_of(run, table) <= (size - offset) / item;
    return *good ? (const char *)run->plan + offset : NULL;
}

static bool find_tables(struct run *run, size_t size) {
    bool good = true;
    run->types = find_table(run, WIRE_TYPES, sizeof *run->types, size, &good);
    run->fields = find_table(run, WIRE_FIELDS, sizeof *run->fields, size, &good);
    run->values = find_table(run, WIRE_VALUES, sizeof *run->values, size, &good);
    run->roots = find_table(run, WIRE_ROOTS, sizeof *run->roots, size, &good);
    run->ranges = find_table(run, WIRE_RANGES, sizeof *run->ranges, size, &good);
    run->anchors = find_table(run, WIRE_TYPE_MARKERS, sizeof *run->anchors, size, &good);
    run->sites = find_table(run, WIRE_SITES, sizeof *run->sites, size, &good);
    run->vptrs = find_table(run, WIRE_VPTRS, sizeof *run->vptrs, size, &good);
    run->type_lists = find_table(run, WIRE_TYPE_LISTS, sizeof *run->type_lists, size, &good);
    run->names = find_table(run, WIRE_NAMES, 1, size, &good);
    return good && count_of(run, WIRE_TYPES) && count_of(run, WIRE_SITES) && count_of(run, WIRE_NAMES) &&
           !run->names[count_of(run, WIRE_NAMES) - 1];
}

static uint64_t extent(uint64_t size, unsigned shift, unsigned bits) {
    return bits ? (shift + bits + 7) / 8 : size;
}

static bool check_field(const struct run *run, const struct wire_type *whole, const struct wire_field *field) {
    if (field->type >= whole - run->types || field->name >= count_of(run, WIRE_NAMES))
        return false;
    const struct wire_type *type = &run->types[field->type];
    uint64_t old_size = field->run_size ? field->run_size : extent(type->old.size, field->old_shift, field->old_bits);
    uint64_t new_size = field->run_size ? field->run_size : extent(type->new.size, field->new_shift, field->new_bits);
    if (field->hints & WIRE_HINT_BASE) /* its size counts virtual bases, which it may share */
        old_size = new_size = 0;
    if (whole->flags & WIRE_SIMPLE && field->state == WIRE_FIELD_KEPT && !field->run_size &&
        type->old.size != type->new.size)
        return false;
    if (field->old_shift > 7 || field->new_shift > 7 || field->old_bits > 64 || field->new_bits > 64)
        return false;
    return (field->state == WIRE_FIELD_ADDED || within(field->old_offset, old_size, whole->old.size)) &&
           (field->state == WIRE_FIELD_REMOVED || whole->flags & WIRE_UNCONVERTIBLE ||
            within(field->new_offset, new_size, whole->new.size)) &&
           (!field->run_size || field->run_count);
}

static bool check_vptrs(const struct run *run, const struct wire_type *type) {
    bool good = within(type->vptrs.first, type->vptrs.count, count_of(run, WIRE_VALUES));
    for (uint32_t i = 0; good && i < type->vptrs.count; i++)
        good = within((uint64_t)run->values[type->vptrs.first + i].old_value, 8, type->new.size);
    return good;
}

static bool check_struct(const struct run *run, const struct wire_type *type, const uint8_t *depths, uint8_t *depth) {
    if (!within(type->first, type->count, count_of(run, WIRE_FIELDS)) || type->tag.size > sizeof(uint64_t) ||
        !check_vptrs(run, type) || !within(type->tag.offset, type->tag.size, type->old.size) ||
        (type->container.kind &&
         !within(type->container.head_offset, type->container.kind == WIRE_CONTAINER_TREE ? 16 : 8, type->old.size)))
        return false;
    for (const struct wire_field *field = &run->fields[type->first]; field < &run->fields[type->first + type->count];
         field++) {
        if (!check_field(run, type, field))
            return false;
        if (depths[field->type] >= *depth)
            *depth = depths[field->type] + 1;
    }
    if (!(type->flags & WIRE_FLEXIBLE))
        return true;
    if (type->target - type->first >= type->count)
        return false;
    const struct wire_type *array = &run->types[run->fields[type->target].type];
    return array->kind == WIRE_TYPE_ARRAY && run->types[array->target].old.size;
}

static bool is_number(unsigned format, uint64_t size) {
    if (format == WIRE_NUMBER_FLOAT)
        return size == 4 || size == 8 || size == 16;
    return format == WIRE_NUMBER_NONE || (format < WIRE_NUMBER_FLOAT && size >= 1 && size <= 8);
}

static bool is_product(uint64_t total, uint64_t count, uint64_t size) {
    uint64_t product;
    return !__builtin_mul_overflow(count, size, &product) && product == total;
}

static bool check_type(const struct run *run, size_t index, uint8_t *depths) {
    const struct wire_type *type = &run->types[index];
    if (type->old.size >= SIZE_LIMIT || type->new.size >= SIZE_LIMIT || type->alignment &(type->alignment - 1))
        return false;
    if ((!(type->flags & WIRE_CHANGED) && type->old.size != type->new.size) ||
        type->container.node >= count_of(run, WIRE_TYPES))
        return false;
    switch (type->kind) {
    case WIRE_TYPE_NUMBER:
        return within(type->first, type->count, count_of(run, WIRE_VALUES)) &&
               is_number(type->old.number, type->old.size) && is_number(type->new.number, type->new.size);
    case WIRE_TYPE_POINTER:
        return type->target < count_of(run, WIRE_TYPES) && type->old.size == 8;
    case WIRE_TYPE_ARRAY:
        if (type->target >= index)
            return false;
        depths[index] = depths[type->target] + 1;
        return is_product(type->old.size, type->old.count, run->types[type->target].old.size) &&
               (type->flags & WIRE_ONLY_IF_ZERO ||
                is_product(type->new.size, type->new.count, run->types[type->target].new.size));
    case WIRE_TYPE_STRUCT:
        return check_struct(run, type, depths, &depths[index]);
    default:
        return type->kind == WIRE_TYPE_OPAQUE || type->kind == WIRE_TYPE_UNION;
    }
}

static bool check_types(const struct run *run) {
    struct pile room = {0};
    uint8_t *depths = pile_add(&room, count_of(run, WIRE_TYPES), 1);
    bool good = depths != NULL;
    for (size_t i = 0; good && i < count_of(run, WIRE_TYPES); i++)
        good = check_type(run, i, depths) && depths[i] <= WIRE_DEPTH_LIMIT;
    pile_deinit(&room);
    return good;
}

static bool check_references(const struct run *run) {
    uint64_t types = count_of(run, WIRE_TYPES), lists = count_of(run, WIRE_TYPE_LISTS);
    bool good = true;
    for (size_t i = 0; i < count_of(run, WIRE_ROOTS); i++)
        good &= run->roots[i].type < types && run->roots[i].size < SIZE_LIMIT;
    for (size_t i = 0; i < count_of(run, WIRE_TYPE_MARKERS); i++)
        good &= run->anchors[i].type < types;
    for (size_t i = 0; i < count_of(run, WIRE_VPTRS); i++)
        good &= run->vptrs[i].type < types;
    for (size_t i = 0; i < lists; i++)
        good &= run->type_lists[i] < types;
    for (const struct wire_site *site = run->sites; site < run->sites + count_of(run, WIRE_SITES); site++)
        good &= within(site->first_known, site->known_count, lists) &&
                within(site->first_mentioned, site->mentioned_count, lists);
    return good;
}

bool check_plan(struct run *run, const void *plan, size_t size) {
    run->plan = plan;
    return size >= sizeof *run->plan && find_tables(run, size) && check_types(run) && check_references(run);
}
