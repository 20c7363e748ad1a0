/* libdw's dwarf_getscopes() descends only into DIEs that cover the address, so it misses the body of a lambda, which
 * g++ describes inside the function that declares it. */
#include "binary/dwarf/scopes.h"

#include "base/memory.h"
#include "binary/dwarf/die.h"
#include "binary/dwarf/sources.h"
#include "binary/elf/units.h"

#include <dwarf.h>

enum {
    NESTING_LIMIT = 128
};

/* These may hold a function's code without covering it: namespaces, and the classes of lambdas inside functions. */
static bool may_hold_functions(int tag) {
    return tag == DW_TAG_namespace || tag == DW_TAG_structure_type || tag == DW_TAG_class_type ||
           tag == DW_TAG_union_type || tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block;
}

static bool descend(struct scopes *scopes, Dwarf_Die *parent, uint64_t address, int depth) {
    Dwarf_Die child;
    for (int end = dwarf_child(parent, &child); !end && depth < NESTING_LIMIT; end = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);
        bool is_function = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;
        if (is_function && dwarf_haspc(&child, address) > 0) {
            if (scopes->count < SCOPE_LIMIT)
                scopes->functions[scopes->count++] = child;
            descend(scopes, &child, address, depth + 1);
            return true;
        }
        if (may_hold_functions(tag) && descend(scopes, &child, address, depth + 1))
            return true;
    }
    return false;
}

bool scopes_find(struct scopes *scopes, struct image *image, uint64_t address) {
    scopes->count = 0;
    scopes->sources = image ? image->sources : NULL;
    return image && image_unit_at(image, address, &scopes->unit) &&
           descend(scopes, &scopes->unit, address - image->bias, 0);
}

struct location scopes_call_site(struct scopes *scopes, size_t index) {
    Dwarf_Die *call = &scopes->functions[index];
    const char *file = sources_numbered(scopes->sources, &scopes->unit, die_number(call, DW_AT_call_file, 0));
    return (struct location){.file = string_copy(file),
                             .line = (int)die_number(call, DW_AT_call_line, 0),
                             .column = (int)die_number(call, DW_AT_call_column, 0)};
}
