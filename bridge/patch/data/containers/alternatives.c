#include "patch/data/containers/alternatives.h"

#include "patch/data/containers/containers.h"
#include "patch/data/struct_conversion.h"

static void keep_member(struct conversions *conversions, struct conversion *conversion, const struct member *old,
                        const struct member *new, struct wire_field_list *fields) {
    struct wire_field field = {.type = conversions_get(conversions, old->type, new->type)->index,
                               .old_offset = old->offset,
                               .new_offset = new->offset};
    struct_conversion_keep_field(conversions, conversion, field, fields);
}

bool alternatives_keep_tag(struct conversions *conversions, struct conversion *conversion, const char *name,
                           struct wire_field_list *fields) {
    struct member old, new;
    if (!container_find_member(conversion->old, name, &old) || !container_find_member(conversion->new, name, &new) ||
        old.type->size > sizeof(uint64_t))
        return false;
    keep_member(conversions, conversion, &old, &new, fields);
    conversion->wire.tag.offset = (uint32_t)old.offset;
    conversion->wire.tag.size = (uint32_t)old.type->size;
    return true;
}

void alternatives_add(struct conversions *conversions, struct conversion *conversion, const struct conversion *contents,
                      uint64_t tag, uint64_t offset, struct wire_field_list *fields) {
    struct wire_field field = {.type = contents->index,
                               .hints = WIRE_HINT_ALTERNATIVE,
                               .tag = tag,
                               .old_offset = offset,
                               .new_offset = offset};
    struct_conversion_keep_field(conversions, conversion, field, fields);
}

void alternatives_finish(struct conversions *conversions, struct conversion *conversion,
                         struct wire_field_list *fields) {
    struct_conversion_set_fields(conversions, conversion, fields);
    /* No recompiled unit defines the class, so its new layout is unknown. */
    if (conversion_is_changed(conversion) && conversion->old == conversion->new)
        conversion->wire.flags |= WIRE_UNCONVERTIBLE;
}

/* The union itself is kept as a field, for the objects whose types are not known. An object that lies in the union
 * can't change its layout: stale_code.c refuses the edit if the game holds its manager. */
bool alternatives_describe_managed(struct conversions *conversions, struct conversion *conversion,
                                   const char *storage_name, bool is_any) {
    const struct member *storage = type_member(conversion->old, storage_name);
    struct wire_field_list fields = {0};
    if (!storage || conversion->old->member_count != 2 || conversion->old->size != conversion->new->size ||
        !alternatives_keep_tag(conversions, conversion, "_M_manager", &fields))
        return false;
    keep_member(conversions, conversion, storage, storage, &fields);
    for (size_t i = 0; i < conversions->managers.count; i++) {
        struct manager *manager = conversions->managers.items[i];
        if (manager->is_in_any != is_any || (manager->is_inside && manager->type->size > storage->type->size))
            continue;
        struct conversion *contents =
            conversions_get_managed(conversions, manager->is_inside ? manager->type : &manager->pointer);
        contents->keeps_target |= !manager->is_inside && is_lambda_type(manager->type);
        if (contents->wire.flags & WIRE_HAS_POINTERS && !conversion_is_changed(contents))
            alternatives_add(conversions, conversion, contents, manager->address, storage->offset, &fields);
    }
    alternatives_finish(conversions, conversion, &fields);
    return true;
}
