/* Members are looked up by name in the debug info, at any depth of bases and wrappers. Only the layout of a
 * container's nodes is taken as known. */
#include "features/snippets/libstdcxx.h"

#include "base/memory.h"

#include <dwarf.h>

enum {
    WORD = sizeof(uint64_t),
    TREE_PARENT = WORD, /* in a node of a red-black tree, after its colour */
    TREE_LEFT = 2 * WORD,
    TREE_RIGHT = 3 * WORD,
    TREE_VALUE = 4 * WORD,
    TREE_HEIGHT_LIMIT = 128
};

struct value {
    struct printer *printer;
    struct type *type; /* null if there is no such value */
    uint64_t address;
};

/* The member of that name, at any depth. */
static struct value part(struct value whole, const char *name) {
    struct value found = {.printer = whole.printer};
    const struct member *direct = whole.type ? type_member(whole.type, name) : NULL;
    if (direct)
        return (struct value){whole.printer, direct->type, whole.address + direct->offset};
    for (size_t i = 0; whole.type && !found.type && i < whole.type->member_count; i++) {
        const struct member *member = &whole.type->members[i];
        if (member->type->kind == TYPE_STRUCT || member->type->kind == TYPE_UNION)
            found = part((struct value){whole.printer, member->type, whole.address + member->offset}, name);
    }
    return found;
}

static uint64_t word_at(const struct printer *printer, uint64_t address) {
    uint64_t word = 0;
    return game_read(printer->game, address, &word, sizeof word) ? word : 0;
}

static uint64_t number(struct value value) {
    uint64_t word = 0;
    return value.type && value.type->size <= WORD &&
                   game_read(value.printer->game, value.address, &word, value.type->size)
               ? word
               : 0;
}

/* The type argument of the value's template that has this index, or null. */
static struct type *argument(struct value value, int index) {
    Dwarf_Die child;
    for (int end = !value.type || dwarf_child(&value.type->die, &child); !end; end = dwarf_siblingof(&child, &child))
        if (dwarf_tag(&child) == DW_TAG_template_type_parameter && index-- == 0)
            return types_of(&value.printer->catalogs.types, &child);
    return NULL;
}

/* A node's value follows `links` bytes of pointers. */
static void print_in_node(struct printer *printer, struct type *element, uint64_t node, uint64_t links) {
    print_value(printer, element, node + (element->alignment > links ? element->alignment : links));
}

static bool print_string(struct value string) {
    bool is_view = type_is_named(string.type, "basic_string_view<");
    struct value text = part(string, is_view ? "_M_str" : "_M_p"),
                 size = part(string, is_view ? "_M_len" : "_M_string_length");
    if (!text.type || !size.type || text.type->kind != TYPE_POINTER)
        return false;
    if (text.type->target->size == 1)
        print_text(string.printer, number(text), number(size), false);
    else
        print_array(string.printer, text.type->target, number(text), number(size));
    return true;
}

static bool print_bits(struct value vector) {
    struct value start = part(part(vector, "_M_start"), "_M_p"), finish = part(vector, "_M_finish");
    if (!start.type)
        return false;
    uint64_t first = number(start),
             count = 8 * (number(part(finish, "_M_p")) - first) + number(part(finish, "_M_offset"));
    for (uint64_t i = 0; print_next(vector.printer, i, count); i++)
        buffer_format(&vector.printer->text,
                      word_at(vector.printer, first + i / 64 * WORD) >> i % 64 & 1 ? "true" : "false");
    return true;
}

static bool print_vector(struct value vector) {
    struct value start = part(vector, "_M_start");
    if (!start.type || start.type->kind != TYPE_POINTER)
        return print_bits(vector);
    struct type *element = start.type->target;
    uint64_t bytes = number(part(vector, "_M_finish")) - number(start);
    if (element->size)
        print_array(vector.printer, element, number(start), bytes / element->size);
    return element->size > 0;
}

/* A deque's elements lie in blocks of one size, and an array holds the blocks' addresses. */
static bool print_deque(struct value deque) {
    struct value start = part(deque, "_M_start"), finish = part(deque, "_M_finish"), cursor = part(start, "_M_cur");
    uint64_t first = number(part(start, "_M_first")), block = number(part(start, "_M_last")) - first;
    if (!cursor.type || cursor.type->kind != TYPE_POINTER || !cursor.type->target->size || !block)
        return false;
    uint64_t row = number(part(start, "_M_node")), from = number(cursor) - first, size = cursor.type->target->size;
    uint64_t to = (number(part(finish, "_M_node")) - row) / WORD * block + number(part(finish, "_M_cur")) -
                  number(part(finish, "_M_first"));
    for (uint64_t i = 0, at = from; print_next(deque.printer, i, (to - from) / size); i++, at += size)
        print_value(deque.printer, cursor.type->target, word_at(deque.printer, row + at / block * WORD) + at % block);
    return true;
}

/* Each node begins with the address of the next. */
static bool print_chain(struct value head, struct type *element, struct value count, uint64_t links) {
    if (!head.type || !element || !count.type)
        return false;
    uint64_t node = head.address;
    for (uint64_t i = 0; print_next(head.printer, i, number(count)); i++)
        print_in_node(head.printer, element, node = word_at(head.printer, node), links);
    return true;
}

static bool print_list(struct value list) {
    return print_chain(part(list, "_M_node"), argument(list, 0), part(list, "_M_size"), 2 * (uint64_t)WORD);
}

static bool print_hashed(struct value container) {
    struct value table = part(container, "_M_h");
    return print_chain(part(table, "_M_before_begin"), argument(table, 1), part(table, "_M_element_count"), WORD);
}

static uint64_t next_in_tree(const struct printer *printer, uint64_t node) {
    uint64_t right = word_at(printer, node + TREE_RIGHT);
    for (int i = 0; right && word_at(printer, right + TREE_LEFT) && i < TREE_HEIGHT_LIMIT; i++)
        right = word_at(printer, right + TREE_LEFT);
    for (int i = 0; !right && i < TREE_HEIGHT_LIMIT; i++) {
        uint64_t parent = word_at(printer, node + TREE_PARENT);
        if (word_at(printer, parent + TREE_RIGHT) != node)
            return parent;
        node = parent;
    }
    return right;
}

static bool print_tree(struct value container) {
    struct value tree = part(container, "_M_t"), count = part(tree, "_M_node_count");
    struct type *element = argument(tree, 1);
    if (!element || !count.type)
        return false;
    uint64_t node = number(part(part(tree, "_M_header"), "_M_left"));
    for (uint64_t i = 0; print_next(tree.printer, i, number(count)); i++, node = next_in_tree(tree.printer, node))
        print_in_node(tree.printer, element, node, TREE_VALUE);
    return true;
}

static bool print_part(struct value whole, const char *name) {
    struct value found = part(whole, name);
    if (found.type)
        print_value(whole.printer, found.type, found.address);
    return found.type != NULL;
}

static bool print_pair(struct value pair) {
    for (uint64_t i = 0; print_next(pair.printer, i, 2); i++)
        print_part(pair, i ? "second" : "first");
    return true;
}

static bool print_optional(struct value optional) {
    struct value engaged = part(optional, "_M_engaged");
    if (!engaged.type || number(engaged))
        return print_part(optional, "_M_value");
    buffer_format(&optional.printer->text, "nullopt");
    return true;
}

/* With a deleter that has state, the pointer is not the first word. */
static bool print_unique(struct value pointer) {
    struct type *target = argument(pointer, 0);
    if (target && pointer.type->size == WORD)
        print_pointer(pointer.printer, target, number(pointer));
    return target && pointer.type->size == WORD;
}

bool print_library_class(struct printer *printer, struct type *type, uint64_t address) {
    static const struct {
        const char *name;
        bool (*print)(struct value value);
        const char *member; /* without `print`, the member that is printed in place of the whole */
    } classes[] = {
        {"basic_string", .print = print_string}, {"vector<", .print = print_vector},
        {"deque<", .print = print_deque},        {"list<", .print = print_list},
        {"unordered_", .print = print_hashed},   {"map<", .print = print_tree},
        {"set<", .print = print_tree},           {"multi", .print = print_tree},
        {"pair<", .print = print_pair},          {"optional<", .print = print_optional},
        {"unique_ptr<", .print = print_unique},  {"shared_ptr<", .member = "_M_ptr"},
        {"weak_ptr<", .member = "_M_ptr"},       {"array<", .member = "_M_elems"},
        {"atomic<", .member = "_M_i"},
    };
    struct value value = {printer, type, address};
    for (size_t i = 0; i < sizeof classes / sizeof *classes; i++) {
        const struct catalog_entry *entry =
            type_is_named(type, classes[i].name) ? catalogs_entry(&printer->catalogs, type) : NULL;
        if (entry && entry->in_library)
            return classes[i].print ? classes[i].print(value) : print_part(value, classes[i].member);
    }
    return false;
}
