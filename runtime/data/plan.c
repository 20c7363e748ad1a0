/* Checks a plan before anything relies on it: every index is inside its table, every part inside its whole, and types
 * nest to a limited depth. The other steps can then walk and write without checking. */
#include "data/plan.h"

#include "system/memory.h"

#include <sys/mman.h>

#define SIZE_LIMIT (UINT64_C(1) << 46)

static bool within(uint64_t first, uint64_t count, uint64_t limit) {
    return first <= limit && count <= limit - first;
}

static const void *find_table(const struct plan *plan, enum wire_table table, size_t item, size_t size, bool *good) {
    uint64_t offset = plan->header->tables[table].offset;
    *good &= offset % 8 == 0 && offset <= size && plan_count(plan, table) <= (size - offset) / item;
    return *good ? (const char *)plan->header + offset : NULL;
}

static bool find_tables(struct plan *plan, size_t size) {
    bool good = true;
    plan->types = find_table(plan, WIRE_TYPES, sizeof *plan->types, size, &good);
    plan->fields = find_table(plan, WIRE_FIELDS, sizeof *plan->fields, size, &good);
    plan->values = find_table(plan, WIRE_VALUES, sizeof *plan->values, size, &good);
    plan->roots = find_table(plan, WIRE_ROOTS, sizeof *plan->roots, size, &good);
    plan->ranges = find_table(plan, WIRE_RANGES, sizeof *plan->ranges, size, &good);
    plan->type_markers = find_table(plan, WIRE_TYPE_MARKERS, sizeof *plan->type_markers, size, &good);
    plan->sites = find_table(plan, WIRE_SITES, sizeof *plan->sites, size, &good);
    plan->vptrs = find_table(plan, WIRE_VPTRS, sizeof *plan->vptrs, size, &good);
    plan->type_lists = find_table(plan, WIRE_TYPE_LISTS, sizeof *plan->type_lists, size, &good);
    plan->names = find_table(plan, WIRE_NAMES, 1, size, &good);
    return good && plan_count(plan, WIRE_TYPES) && plan_count(plan, WIRE_SITES) && plan_count(plan, WIRE_NAMES) &&
           !plan->names[plan_count(plan, WIRE_NAMES) - 1];
}

static uint64_t extent(uint64_t size, unsigned shift, unsigned bits) {
    return bits ? (shift + bits + 7) / 8 : size;
}

static bool check_field(const struct plan *plan, const struct wire_type *whole, const struct wire_field *field) {
    if (field->type >= whole - plan->types || field->name >= plan_count(plan, WIRE_NAMES))
        return false;
    const struct wire_type *type = &plan->types[field->type];
    uint64_t old_size = field->run_size ? field->run_size : extent(type->old.size, field->old_shift, field->old_bits);
    uint64_t new_size = field->run_size ? field->run_size : extent(type->new.size, field->new_shift, field->new_bits);
    if (field->hints & WIRE_HINT_BASE) /* a base's size includes its virtual bases, which may lie elsewhere */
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

static bool check_vptrs(const struct plan *plan, const struct wire_type *type) {
    bool good = within(type->vptrs.first, type->vptrs.count, plan_count(plan, WIRE_VALUES));
    for (uint32_t i = 0; good && i < type->vptrs.count; i++)
        good = within((uint64_t)plan->values[type->vptrs.first + i].old_value, 8, type->new.size);
    return good;
}

static bool check_struct(const struct plan *plan, const struct wire_type *type, const uint8_t *depths, uint8_t *depth) {
    if (!within(type->first, type->count, plan_count(plan, WIRE_FIELDS)) || type->tag.size > sizeof(uint64_t) ||
        !check_vptrs(plan, type) || !within(type->tag.offset, type->tag.size, type->old.size) ||
        (type->container.kind &&
         !within(type->container.head_offset, type->container.kind == WIRE_CONTAINER_TREE ? 16 : 8, type->old.size)))
        return false;
    for (const struct wire_field *field = &plan->fields[type->first]; field < &plan->fields[type->first + type->count];
         field++) {
        if (!check_field(plan, type, field))
            return false;
        if (depths[field->type] >= *depth)
            *depth = depths[field->type] + 1;
    }
    if (!(type->flags & WIRE_FLEXIBLE))
        return true;
    if (type->target - type->first >= type->count)
        return false;
    const struct wire_type *array = &plan->types[plan->fields[type->target].type];
    return array->kind == WIRE_TYPE_ARRAY && plan->types[array->target].old.size;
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

static bool check_type(const struct plan *plan, size_t index, uint8_t *depths) {
    const struct wire_type *type = &plan->types[index];
    if (type->old.size >= SIZE_LIMIT || type->new.size >= SIZE_LIMIT || type->alignment &(type->alignment - 1))
        return false;
    if ((!(type->flags & WIRE_CHANGED) && type->old.size != type->new.size) ||
        type->container.node >= plan_count(plan, WIRE_TYPES))
        return false;
    switch (type->kind) {
    case WIRE_TYPE_NUMBER:
        return within(type->first, type->count, plan_count(plan, WIRE_VALUES)) &&
               is_number(type->old.number, type->old.size) && is_number(type->new.number, type->new.size);
    case WIRE_TYPE_POINTER:
        return type->target < plan_count(plan, WIRE_TYPES) && type->old.size == 8;
    case WIRE_TYPE_ARRAY:
        if (type->target >= index)
            return false;
        depths[index] = depths[type->target] + 1;
        return is_product(type->old.size, type->old.count, plan->types[type->target].old.size) &&
               (type->flags & WIRE_ONLY_IF_ZERO ||
                is_product(type->new.size, type->new.count, plan->types[type->target].new.size));
    case WIRE_TYPE_STRUCT:
        return check_struct(plan, type, depths, &depths[index]);
    default:
        return type->kind == WIRE_TYPE_OPAQUE || type->kind == WIRE_TYPE_UNION;
    }
}

static bool check_types(const struct plan *plan) {
    uint8_t *depths = memory_reserve(plan_count(plan, WIRE_TYPES));
    bool good = depths != NULL;
    for (size_t i = 0; good && i < plan_count(plan, WIRE_TYPES); i++)
        good = check_type(plan, i, depths) && depths[i] <= WIRE_DEPTH_LIMIT;
    if (depths)
        munmap(depths, plan_count(plan, WIRE_TYPES));
    return good;
}

static bool check_references(const struct plan *plan) {
    uint64_t types = plan_count(plan, WIRE_TYPES), lists = plan_count(plan, WIRE_TYPE_LISTS);
    bool good = true;
    for (size_t i = 0; i < plan_count(plan, WIRE_ROOTS); i++)
        good &= plan->roots[i].type < types && plan->roots[i].size < SIZE_LIMIT;
    for (size_t i = 0; i < plan_count(plan, WIRE_TYPE_MARKERS); i++)
        good &= plan->type_markers[i].type < types;
    for (size_t i = 0; i < plan_count(plan, WIRE_VPTRS); i++)
        good &= plan->vptrs[i].type < types;
    for (size_t i = 0; i < lists; i++)
        good &= plan->type_lists[i] < types;
    for (const struct wire_site *site = plan->sites; site < plan->sites + plan_count(plan, WIRE_SITES); site++)
        good &= within(site->first_known, site->known_count, lists) &&
                within(site->first_mentioned, site->mentioned_count, lists);
    return good;
}

bool plan_init(struct plan *plan, const void *bytes, size_t size) {
    plan->header = bytes;
    return size >= sizeof *plan->header && find_tables(plan, size) && check_types(plan) && check_references(plan);
}
