/* main() never returns, so its code and its frame stay as they were built. This finds what a user would wish to change
 * there: a long loop, and structs held by value. */
#include "doctor/checks.h"

#include "base/memory.h"
#include "machine/instruction.h"
#include "program/type.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONG_LOOP_LINES = 10,
    SCOPE_DEPTH_LIMIT = 32
};

struct loop {
    size_t lines; /* that have code */
    int first_line;
};

/* The lines of `file` that the code in [start, end) comes from. Nothing, unless a line's code begins at `start`. */
static struct loop measure_loop(Dwarf_Die *unit, const char *file, uint64_t start, uint64_t end) {
    Dwarf_Lines *rows;
    size_t count;
    if (dwarf_getsrclines(unit, &rows, &count) != 0)
        return (struct loop){0};
    struct loop loop = {0};
    struct map seen = {0};
    bool starts_a_line = false;
    for (size_t i = 0; i < count; i++) {
        Dwarf_Line *row = dwarf_onesrcline(rows, i);
        Dwarf_Addr address;
        int line;
        if (dwarf_lineaddr(row, &address) != 0 || address < start || address >= end)
            continue;
        starts_a_line = starts_a_line || address == start;
        if (dwarf_lineno(row, &line) != 0 || !line || !string_equal(dwarf_linesrc(row, NULL, NULL), file))
            continue;
        map_put_number(&seen, (uint64_t)line, row);
        loop.first_line = loop.first_line && loop.first_line < line ? loop.first_line : line;
    }
    loop.lines = starts_a_line ? seen.count : 0;
    map_deinit(&seen, NULL);
    return loop;
}

/* A loop ends in a jump or a branch backwards. */
static struct loop find_longest_loop(struct image *program, Dwarf_Die *unit, const struct symbol *function) {
    struct loop longest = {0};
    const unsigned char *code = image_bytes(program, function->address, function->size);
    Dwarf_Line *first_row = dwarf_getsrc_die(unit, function->address);
    struct instruction last;
    for (size_t at = 0;
         code && first_row && instruction_decode(&last, code + at, function->size - at, function->address + at);
         at += last.size) {
        if (last.flow == FLOW_CALL || last.target < function->address || last.target > last.address)
            continue;
        struct loop loop =
            measure_loop(unit, dwarf_linesrc(first_row, NULL, NULL), last.target, last.address + last.size);
        longest = loop.lines > longest.lines ? loop : longest;
    }
    return longest;
}

static bool is_own_struct(struct sources *sources, const struct type *type) {
    while (type->kind == TYPE_ARRAY)
        type = type->target;
    if (type->kind != TYPE_STRUCT)
        return false;
    Dwarf_Die die = type->die;
    const char *file = location_of_die(sources, &die).file;
    return file && !string_starts_with(file, "/usr/");
}

static bool is_static(Dwarf_Die *variable) {
    Dwarf_Attribute attribute;
    Dwarf_Op *operations;
    size_t count;
    return dwarf_getlocation(dwarf_attr(variable, DW_AT_location, &attribute), &operations, &count) == 0 && count &&
           (operations[0].atom == DW_OP_addr || operations[0].atom == DW_OP_addrx);
}

static void examine_variable(struct sources *sources, struct types *types, Dwarf_Die *variable, struct list *findings) {
    const char *name = die_string(variable, DW_AT_name);
    struct type *type = types_of(types, variable);
    struct location location = location_of_die(sources, variable);
    if (!name || !location.file || dwarf_hasattr(variable, DW_AT_declaration) || is_static(variable) ||
        !is_own_struct(sources, type))
        return;
    char *description = type_describe(type);
    diagnostic_add(findings, DIAGNOSTIC_STATE_IN_MAIN, location,
                   "main() holds '%s' on its stack, so a change to the layout of %s will need a restart.", name,
                   description);
    free(description);
}

static void examine_scope(struct sources *sources, struct types *types, Dwarf_Die *scope, int depth,
                          struct list *findings) {
    Dwarf_Die child;
    for (int missing = dwarf_child(scope, &child); !missing; missing = dwarf_siblingof(&child, &child)) {
        if (dwarf_tag(&child) == DW_TAG_variable)
            examine_variable(sources, types, &child, findings);
        else if (dwarf_tag(&child) == DW_TAG_lexical_block && depth < SCOPE_DEPTH_LIMIT)
            examine_scope(sources, types, &child, depth + 1, findings);
    }
}

static bool find_function(Dwarf_Die *unit, uint64_t address, Dwarf_Die *function) {
    for (int missing = dwarf_child(unit, function); !missing; missing = dwarf_siblingof(function, function))
        if (dwarf_tag(function) == DW_TAG_subprogram && dwarf_haspc(function, address) == 1)
            return true;
    return false;
}

void doctor_examine_main(struct image *program, struct list *findings) {
    const struct symbol *symbol = image_global(program, "main");
    Dwarf_Die unit, function;
    if (!symbol || !image_unit_at(program, symbol->address, &unit) || !doctor_own_source(program->sources, &unit) ||
        !find_function(&unit, symbol->address, &function))
        return;
    struct loop loop = find_longest_loop(program, &unit, symbol);
    if (loop.lines >= LONG_LOOP_LINES) {
        struct location location = {.file = location_of_die(program->sources, &function).file, .line = loop.first_line};
        diagnostic_add(findings, DIAGNOSTIC_LOOP_IN_MAIN, location,
                       "This loop has %zu lines of code in main(), which keeps running its old code: an edit to them "
                       "will need a restart.",
                       loop.lines);
    }
    struct types types = {0};
    examine_scope(program->sources, &types, &function, 0, findings);
    types_deinit(&types);
}
