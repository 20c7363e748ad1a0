/* A variable of the front end is matched with one of the debug info by its name, and the line and column of its
 * declaration. */
#include "patch/frames/places.h"

#include "base/memory.h"
#include "patch/data/locals.h"

#include <dwarf.h>

enum {
    DEPTH_LIMIT = 512
};

struct search {
    const struct syntax *syntax;
    struct local_place *places;
};

static bool is_declared_at(const struct syntax *syntax, const struct variable *variable, Dwarf_Die *die) {
    int line = 0, column = 0;
    dwarf_decl_line(die, &line);
    dwarf_decl_column(die, &column);
    return line == syntax_line(syntax, variable->name_span.start) &&
           (!column || column == syntax_column(syntax, variable->name_span.start));
}

static void take_die(const struct search *search, Dwarf_Die *die) {
    const struct syntax *syntax = search->syntax;
    bool is_parameter = dwarf_tag(die) == DW_TAG_formal_parameter;
    for (int32_t i = 0; i < syntax->variable_count; i++) {
        const struct variable *variable = &syntax->variables[i];
        if (!search->places[i].die.addr && is_parameter == (variable->statement == NONE) &&
            string_equal(syntax_variable_name(syntax, i), dwarf_diename(die)) &&
            (is_parameter || is_declared_at(syntax, variable, die))) {
            search->places[i].die = *die;
            return;
        }
    }
}

static void search_scope(const struct search *search, Dwarf_Die *scope, unsigned depth) {
    Dwarf_Die die;
    for (int end = depth > DEPTH_LIMIT || dwarf_child(scope, &die); !end; end = dwarf_siblingof(&die, &die)) {
        if (dwarf_tag(&die) == DW_TAG_variable || dwarf_tag(&die) == DW_TAG_formal_parameter)
            take_die(search, &die);
        else if (dwarf_tag(&die) == DW_TAG_lexical_block)
            search_scope(search, &die, depth + 1);
    }
}

struct local_place *places_find(const struct syntax *syntax, const struct definition *function,
                                const struct frame *frame, const struct target_memory *target) {
    struct local_place *places = memory_alloc(((size_t)syntax->variable_count + 1) * sizeof *places);
    struct pages memory = {.target = target};
    search_scope(&(struct search){syntax, places}, (Dwarf_Die *)&function->die, 0);
    for (int32_t i = 0; frame && i < syntax->variable_count; i++)
        if (places[i].die.addr)
            places[i].address = locals_address(frame, &memory, (Dwarf_Die *)&function->die, &places[i].die);
    pages_deinit(&memory);
    return places;
}

/* `this` is the one parameter that the compiler has added. */
struct local_place places_find_self(const struct definition *function, const struct frame *frame,
                                    const struct target_memory *target) {
    struct local_place self = {0};
    struct pages memory = {.target = target};
    Dwarf_Die die;
    for (int end = dwarf_child((Dwarf_Die *)&function->die, &die); !end && !self.address;
         end = dwarf_siblingof(&die, &die))
        if (dwarf_tag(&die) == DW_TAG_formal_parameter && dwarf_hasattr_integrate(&die, DW_AT_artificial))
            self = (struct local_place){locals_address(frame, &memory, (Dwarf_Die *)&function->die, &die), .die = die};
    pages_deinit(&memory);
    return self;
}
