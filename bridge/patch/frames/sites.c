/* Without optimization, the code of a condition or a simple statement is in one piece, nothing is left in a register
 * between two of them, and its first instruction is the only way in. A compiler gives a jump the line of its target or
 * of a keyword, so jumps don't count. */
#include "patch/frames/sites.h"

#include "base/memory.h"
#include "binary/dwarf/location.h"
#include "binary/elf/code.h"
#include "binary/elf/units.h"
#include "wire/resume.h"

#include <stdlib.h>

struct layout {
    const struct syntax *syntax;
    struct code code;
    uint64_t *starts; /* for each statement: the first address of its own code, or 0 */
};

/* The copy of a function's code whose line table tells of the text as the user has it. */
struct line_source {
    struct image *image;
    uint64_t start;
    bool has_columns;
};

/* Preprocessing keeps lines, but not columns. What is added to preprocessed text lies outside functions. */
static struct line_source line_source_of(const struct definition *function) {
    const struct version *version = function->version;
    if (!version->generation)
        return (struct line_source){function->image, function->address, true};
    size_t count = 0;
    const struct symbol *symbols = version->unexpanded ? image_symbols(version->unexpanded, &count) : NULL;
    for (size_t i = 0; i < count; i++)
        if (symbols[i].size == function->size && string_equal(symbols[i].name, function->symbol->name))
            return (struct line_source){version->unexpanded, symbols[i].address, true};
    return (struct line_source){version->image, function->symbol->address, !version->unexpanded};
}

static struct location locate(struct line_source source, uint64_t distance) {
    struct location location = location_of_address(source.image, source.start + distance);
    location.column = source.has_columns ? location.column : 0;
    return location;
}

bool site_offset(const struct syntax *syntax, const struct definition *function, uint64_t address, uint32_t *offset) {
    uint64_t distance = address - function->address;
    return distance < function->size && syntax_offset(syntax, locate(line_source_of(function), distance), offset);
}

bool site_offset_near(const struct syntax *syntax, const struct definition *function, uint64_t address,
                      uint32_t *offset) {
    struct line_source source = line_source_of(function);
    while (address >= function->address && !syntax_offset(syntax, locate(source, address - function->address), offset))
        address--;
    return address >= function->address;
}

static void layout_init(struct layout *layout, const struct syntax *syntax, const struct definition *function) {
    *layout =
        (struct layout){.syntax = syntax, .starts = memory_alloc((size_t)syntax->statement_count * sizeof(uint64_t))};
    struct line_source source = line_source_of(function);
    code_init(&layout->code, function->image, function->address);
    for (size_t i = 0; i < layout->code.count; i++) {
        const struct instruction *instruction = &layout->code.instructions[i];
        uint32_t offset;
        if (instruction->flow == FLOW_JUMP || instruction->is_nop ||
            !syntax_offset(syntax, locate(source, instruction->address - function->address), &offset))
            continue;
        int32_t statement = syntax_statement_at(syntax, offset);
        if (statement != NONE && !layout->starts[statement])
            layout->starts[statement] = instruction->address;
    }
}

static void layout_deinit(struct layout *layout) {
    code_deinit(&layout->code);
    free(layout->starts);
}

/* Whether the statement is known to have no code that matters. */
static bool is_empty(const struct layout *layout, int32_t index) {
    const struct statement *statement = &layout->syntax->statements[index];
    for (int32_t i = index; i < statement->end; i++)
        if (layout->starts[i] && layout->syntax->statements[i].kind != STATEMENT_BLOCK)
            return false;
    return statement->kind == STATEMENT_NO_CODE || statement->kind == STATEMENT_DECLARATION ||
           statement->kind == STATEMENT_VARIABLE;
}

/* The first address of a statement that nothing leads to but the statement's own start; else 0. */
static uint64_t find_start(const struct layout *layout, int32_t index) {
    const struct statement *statement = &layout->syntax->statements[index];
    if (statement->kind == STATEMENT_EXPRESSION || statement->kind == STATEMENT_VARIABLE ||
        statement->kind == STATEMENT_RETURN)
        return layout->starts[index];
    bool has_head = statement->kind == STATEMENT_IF || statement->kind == STATEMENT_SWITCH ||
                    (statement->kind == STATEMENT_FOR && syntax_child(layout->syntax, index, ROLE_INIT) != NONE);
    if (has_head)
        return find_start(layout, index + 1);
    bool is_sequence = statement->kind == STATEMENT_BLOCK || statement->kind == STATEMENT_DECLARATION ||
                       statement->kind == STATEMENT_TRY;
    for (int32_t i = index + 1; is_sequence && i < statement->end; i = layout->syntax->statements[i].end)
        if (!is_empty(layout, i))
            return find_start(layout, i);
    return 0;
}

static uint64_t find_part(const struct layout *layout, int32_t loop, enum statement_role role) {
    int32_t part = syntax_child(layout->syntax, loop, role);
    return part == NONE ? 0 : find_start(layout, part);
}

/* Whether a code trap fits at the address: no jump leads into its bytes, and no call returns into them. */
static bool has_room(const struct layout *layout, uint64_t address) {
    for (size_t i = 0; i < layout->code.count; i++) {
        const struct instruction *instruction = &layout->code.instructions[i];
        uint64_t next = instruction->address + instruction->size;
        bool leads_elsewhere = instruction->flow != FLOW_NEXT && instruction->flow != FLOW_BRANCH;
        if (instruction->target - address - 1 < WIRE_CODE_TRAP_SIZE - 1 ||
            (leads_elsewhere && next - address - 1 < WIRE_CODE_TRAP_SIZE - 1))
            return false;
    }
    return address + WIRE_CODE_TRAP_SIZE <= layout->code.end;
}

static void add_site(const struct layout *layout, uint64_t address, struct point point, struct code_site_list *sites) {
    if (address && has_room(layout, address))
        list_push(sites, (struct site){address, point});
}

static void add_loop(const struct layout *layout, int32_t loop, struct code_site_list *sites) {
    const struct syntax *syntax = layout->syntax;
    add_site(layout, find_part(layout, loop, ROLE_CONDITION), point_at_head(syntax, loop), sites);
    add_site(layout, find_part(layout, loop, ROLE_STEP), point_at_body(syntax, loop, true), sites);
    add_site(layout, find_part(layout, loop, ROLE_BODY), point_at_body(syntax, loop, false), sites);
}

void sites_find(const struct syntax *syntax, const struct definition *function, int32_t statement,
                struct code_site_list *sites) {
    struct layout layout;
    layout_init(&layout, syntax, function);
    for (int32_t i = statement; i != NONE; i = syntax->statements[i].parent)
        if (syntax_is_loop(syntax, i))
            add_loop(&layout, i, sites);
    layout_deinit(&layout);
}

/* The address at which the loop's next iteration starts. If its body begins with another loop, that loop's head
 * serves. */
static uint64_t find_pass(const struct layout *layout, int32_t loop, bool from_step) {
    const struct syntax *syntax = layout->syntax;
    uint64_t address = from_step ? find_part(layout, loop, ROLE_STEP) : 0;
    if (!address && (from_step || syntax->statements[loop].kind != STATEMENT_DO))
        address = find_part(layout, loop, ROLE_CONDITION);
    if (address || (address = find_part(layout, loop, ROLE_BODY)))
        return address;
    for (int32_t i = syntax_child(syntax, loop, ROLE_BODY); i < syntax->statements[loop].end; i++) {
        if (syntax_is_loop(syntax, i))
            return find_pass(layout, i, false);
        if (syntax->statements[i].kind != STATEMENT_BLOCK && !is_empty(layout, i))
            break;
    }
    return 0;
}

uint64_t site_of_point(const struct syntax *syntax, const struct definition *function, struct point point) {
    struct layout layout;
    layout_init(&layout, syntax, function);
    int32_t loop = point_loop(syntax, point);
    uint64_t address = point.statement != loop && !point.is_after ? find_part(&layout, loop, ROLE_BODY)
                                                                  : find_pass(&layout, loop, point.is_after);
    layout_deinit(&layout);
    return address;
}

static bool comes_before(struct location a, int line, int column) {
    return a.line < line || (a.line == line && a.column < column);
}

struct text_range site_range(const struct definition *function) {
    struct line_source source = line_source_of(function);
    struct location first = locate(source, 0);
    struct text_range range = {first.file, first.line, first.column, first.line, first.column};
    Dwarf_Die unit;
    Dwarf_Lines *rows;
    size_t count = 0;
    if (first.file && image_unit_at(source.image, source.start, &unit))
        dwarf_getsrclines(&unit, &rows, &count);
    for (size_t i = 0; i < count; i++) {
        Dwarf_Addr address;
        if (dwarf_lineaddr(dwarf_onesrcline(rows, i), &address) != 0 ||
            address + source.image->bias - source.start >= function->size)
            continue;
        struct location at = locate(source, address + source.image->bias - source.start);
        if (string_equal(at.file, first.file) && !comes_before(at, range.end_line, range.end_column)) {
            range.end_line = at.line;
            range.end_column = at.column;
        }
    }
    return range;
}
