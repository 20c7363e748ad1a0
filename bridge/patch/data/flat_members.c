#include "patch/data/flat_members.h"

#include "base/memory.h"

bool is_empty_class(const struct type *type) {
    for (size_t i = 0; i < type->member_count; i++)
        if (!is_empty_class(type->members[i].type))
            return false;
    return type->kind == TYPE_STRUCT && type->size <= 1 && !type->incomplete;
}

bool member_is_vptr(const struct member *member) {
    return member->name && string_starts_with(member->name, "_vptr");
}

/* g++ may only declare a base, and leave its description to another unit. */
static struct type *described(struct changes *changes, struct type *type, bool is_new) {
    return !type->incomplete ? type : is_new ? changes_after(changes, type) : changes_live(changes, type);
}

/* ---- Whether the hierarchy is edited ---- */

static bool has_virtual_base(struct changes *changes, const struct type *type, bool is_new) {
    for (size_t i = 0; i < type->member_count; i++) {
        const struct member *base = &type->members[i];
        if (base->is_virtual ||
            (base->is_base && has_virtual_base(changes, described(changes, base->type, is_new), is_new)))
            return true;
    }
    return false;
}

static const struct member *next_base(const struct type *type, size_t *index) {
    while (*index < type->member_count) {
        const struct member *member = &type->members[(*index)++];
        if (member->is_base)
            return member;
    }
    return NULL;
}

static bool has_same_bases(const struct type *old, const struct type *new) {
    for (size_t i = 0, j = 0;;) {
        const struct member *a = next_base(old, &i), *b = next_base(new, &j);
        if (!a || !b || !string_equal(a->name, b->name))
            return a == b;
    }
}

static bool inherits(struct changes *changes, const struct type *type, const char *name, bool is_new) {
    const struct member *base;
    for (size_t i = 0; (base = next_base(type, &i));) {
        const struct type *known = described(changes, base->type, is_new);
        if (type_member(known, name) || inherits(changes, known, name, is_new))
            return true;
    }
    return false;
}

/* Whether `to` inherits a member that `from` has had as its own. */
static bool moves_member_to_base(struct changes *changes, const struct type *from, const struct type *to,
                                 bool to_is_new) {
    for (size_t i = 0; i < from->member_count; i++) {
        const struct member *member = &from->members[i];
        if (member->name && !member->is_base && !type_member(to, member->name) &&
            inherits(changes, to, member->name, to_is_new))
            return true;
    }
    return false;
}

static bool has_own_vptr(const struct type *type) {
    for (size_t i = 0; i < type->member_count; i++)
        if (member_is_vptr(&type->members[i]))
            return true;
    return false;
}

bool class_hierarchy_is_edited(struct changes *changes, struct type *old, struct type *new) {
    bool differs = old != new && old->kind == TYPE_STRUCT &&
                   (has_own_vptr(old) != has_own_vptr(new) || !has_same_bases(old, new) ||
                    moves_member_to_base(changes, old, new, true) || moves_member_to_base(changes, new, old, false));
    return differs && changes_identify(changes, old) == changes_identify(changes, new) &&
           !changes_is_library(changes, old) && !has_virtual_base(changes, old, false) &&
           !has_virtual_base(changes, new, true);
}

/* ---- The list ---- */

struct lister {
    struct changes *changes;
    bool is_new;
    struct flat_member_list *parts;
};

static uint64_t room_of(const struct type *type, const struct member *member) {
    uint64_t end = type->size;
    for (size_t i = 0; i < type->member_count; i++) {
        if (type->members[i].is_virtual && type->cpp.has_unplaced_bases)
            return 0;
        if (type->members[i].offset > member->offset && type->members[i].offset < end)
            end = type->members[i].offset;
    }
    return end > member->offset ? end - member->offset : 0;
}

static void list_members(const struct lister *lister, struct type *type, uint64_t offset, struct flat_member around) {
    for (size_t i = 0; i < type->member_count; i++) {
        struct flat_member part = {type->members[i], around.owner, around.owner_offset, false, 0};
        struct member *member = &part.member;
        part.room = member->type->incomplete ? room_of(type, member) : 0;
        member->offset += offset;
        if (lister->changes && member->is_base) {
            member->type = described(lister->changes, member->type, lister->is_new);
            part.is_flattened_base = !member->type->incomplete && !changes_is_library(lister->changes, member->type);
        }
        if (!member->name && member->type->kind == TYPE_STRUCT && type->kind == TYPE_STRUCT)
            list_members(lister, member->type, member->offset, around);
        else if ((member->name || !member->bit_size) && !(lister->changes && member_is_vptr(member)))
            list_push(lister->parts, part);
        if (part.is_flattened_base)
            list_members(lister, member->type, member->offset,
                         (struct flat_member){.owner = member->type, .owner_offset = member->offset});
    }
}

void flat_members_list(struct changes *changes, struct type *type, bool is_new, struct flat_member_list *parts) {
    list_members(&(struct lister){changes, is_new, parts}, type, 0, (struct flat_member){.owner = type});
}
