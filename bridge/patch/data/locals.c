#include "patch/data/locals.h"

#include "binary/dwarf/expression.h"
#include "binary/dwarf/location.h"
#include "binary/dwarf/scopes.h"

#include <dwarf.h>

struct search {
    const struct frame *frame;
    Dwarf_Addr pc; /* in the file */
    int line;      /* 0 inside an inlined function, whose lines say nothing about its caller's */
    struct expression_context context;
    struct local_list *locals;
};

static bool find_expression(const struct search *search, Dwarf_Attribute *attribute, Dwarf_Op **operations,
                            size_t *count) {
    return dwarf_getlocation_addr(attribute, search->pc, operations, count, 1) == 1 && *count;
}

static struct place evaluate(struct search *search, Dwarf_Attribute *attribute, const Dwarf_Op *operations,
                             size_t count) {
    struct expression_context context = search->context;
    context.attribute = attribute;
    return context.memory ? expression_evaluate(operations, count, &context) : (struct place){0};
}

static void find_frame_base(struct search *search, Dwarf_Die *function) {
    Dwarf_Attribute attribute;
    Dwarf_Op *operations;
    size_t count;
    if (!dwarf_attr(function, DW_AT_frame_base, &attribute) ||
        !find_expression(search, &attribute, &operations, &count))
        return;
    struct place place = evaluate(search, &attribute, operations, count);
    if (place.kind == PLACE_MEMORY)
        search->context.frame_base = place.number;
    else if (place.kind == PLACE_REGISTER && place.number < WIRE_REGISTER_COUNT &&
             search->frame->known & 1U << place.number)
        search->context.frame_base = search->frame->registers[place.number];
}

static bool is_in_frame(const Dwarf_Op *operation) {
    return operation->atom >= DW_OP_reg0 && operation->atom <= DW_OP_bregx;
}

static void add_local(struct search *search, Dwarf_Die *die) {
    Dwarf_Attribute attribute;
    Dwarf_Op *operations;
    size_t count;
    int line = 0;
    if (!dwarf_attr(die, DW_AT_location, &attribute) || !find_expression(search, &attribute, &operations, &count))
        return;
    bool in_parts = operations[count - 1].atom == DW_OP_piece;
    if (!in_parts && !is_in_frame(operations))
        return;
    /* A variable that is declared further down holds nothing yet, whatever its bytes are. */
    bool has_line = search->line && dwarf_decl_line(die, &line) == 0;
    if (has_line && line > search->line && dwarf_tag(die) == DW_TAG_variable && !search->frame->interrupted)
        return;
    struct local local = {.die = *die, .may_be_unset = has_line && line >= search->line};
    struct place place = in_parts ? (struct place){0} : evaluate(search, &attribute, operations, count);
    local.in_register = place.kind == PLACE_REGISTER;
    if (place.kind == PLACE_MEMORY)
        local.address = place.number;
    else if (local.in_register && place.number < WIRE_REGISTER_COUNT)
        local.address = search->frame->saved_at[place.number];
    list_push(search->locals, local);
}

static void search_scope(struct search *search, Dwarf_Die *scope, unsigned depth) {
    Dwarf_Die child;
    for (int end = depth > 8 * SCOPE_LIMIT || dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter)
            add_local(search, &child);
        else if ((tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine) &&
                 dwarf_haspc(&child, search->pc) > 0)
            search_scope(search, &child, depth + 1);
    }
}

void locals_find(const struct frame *frame, struct pages *memory, struct local_list *locals) {
    struct scopes scopes;
    if (!frame->image || frame->image->is_runtime || !scopes_find(&scopes, frame->image, frame->site))
        return;
    struct search search = {
        .frame = frame,
        .pc = frame->site - frame->image->bias,
        .line = scopes.count == 1 ? location_of_address(frame->image, frame->site).line : 0,
        .context = {memory, frame->registers, frame->known, frame->cfa, .bias = frame->image->bias},
        .locals = locals,
    };
    find_frame_base(&search, &scopes.functions[0]);
    search_scope(&search, &scopes.functions[0], 0);
}

uint64_t locals_address(const struct frame *frame, struct pages *memory, Dwarf_Die *function, Dwarf_Die *variable) {
    struct local_list found = {0};
    struct search search = {.frame = frame,
                            .pc = frame->site - frame->image->bias,
                            .context = {memory, frame->registers, frame->known, frame->cfa, .bias = frame->image->bias},
                            .locals = &found};
    find_frame_base(&search, function);
    add_local(&search, variable);
    const struct local *local = found.items;
    uint64_t address = found.count && !local->in_register ? local->address : 0;
    list_clear(&found);
    return address;
}

const char *locals_function_name(const struct frame *frame) {
    struct scopes scopes;
    const char *name = scopes_find(&scopes, frame->image, frame->site) ? dwarf_diename(&scopes.functions[0]) : NULL;
    return name ? name : "?";
}
