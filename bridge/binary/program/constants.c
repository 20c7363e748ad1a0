#include "binary/program/constants.h"

#include "base/memory.h"
#include "binary/types/type.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

struct constant {
    char *symbol;
    Dwarf_Die die;
};

static void constant_destroy(struct constant *constant) {
    free(constant->symbol);
    free(constant);
}

static void add(struct constants *constants, char *symbol, const Dwarf_Die *die) {
    struct constant constant = {symbol, *die};
    if (map_get(&constants->by_symbol, symbol))
        free(symbol);
    else
        map_put(&constants->by_symbol, symbol, memory_copy(&constant, sizeof constant));
}

/* `prefix` spells the scope as the Itanium ABI does. An L there marks internal linkage. */
static void read_scope(struct constants *constants, Dwarf_Die *scope, const char *prefix, unsigned depth) {
    Dwarf_Die die;
    for (int end = depth > TYPE_DEPTH_LIMIT || dwarf_child(scope, &die); !end; end = dwarf_siblingof(&die, &die)) {
        int tag = dwarf_tag(&die);
        const char *name = dwarf_diename(&die);
        name = name || tag != DW_TAG_namespace ? name : "_GLOBAL__N_1";
        if (!name || strchr(name, '<'))
            continue;
        if (tag == DW_TAG_namespace || tag == DW_TAG_structure_type || tag == DW_TAG_class_type) {
            char *inner = string_format("%s%zu%s", prefix, strlen(name), name);
            read_scope(constants, &die, inner, depth + 1);
            free(inner);
        } else if (depth && dwarf_hasattr(&die, DW_AT_const_value)) {
            add(constants, string_format("%s%zu%sE", prefix, strlen(name), name), &die);
            add(constants, string_format("%sL%zu%sE", prefix, strlen(name), name), &die);
        }
    }
}

Dwarf_Die *constants_find(struct constants *constants, Dwarf_Die *unit, const struct symbol *symbol) {
    if (symbol->type != STT_OBJECT || symbol->external || !string_starts_with(symbol->name, "_ZN") || !unit->addr)
        return NULL;
    if (!constants->read)
        read_scope(constants, unit, "_ZN", 0);
    constants->read = true;
    struct constant *constant = map_get(&constants->by_symbol, symbol->name);
    return constant ? &constant->die : NULL;
}

void constants_deinit(struct constants *constants) {
    map_deinit(&constants->by_symbol, constant_destroy);
}
