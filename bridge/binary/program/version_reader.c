/* Each function and variable that the source names gets a key that survives edits.
 *
 * An external symbol's key is its name, and so is a mangled one's. Local statics of C are the trouble: gcc calls one
 * `count.0` and renumbers it as others come and go, and clang calls it `frame.count`. So their keys come from the debug
 * info: the function, the name, and the order among namesakes. What the compiler made by itself (.str, __func__,
 * CSWTCH.1, f.isra.0, f.cold) is no definition: each generation uses its own, since the same name may mean other
 * contents. */
#include "binary/program/version_reader.h"

#include "base/memory.h"
#include "binary/dwarf/die.h"
#include "binary/program/constants.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

enum {
    NESTING_LIMIT = 256
};

/* A variable whose symbol has another name, as from an asm label. The symbol is its own unless another DIE claims it.
 */
struct misnamed {
    const struct symbol *symbol;
    Dwarf_Die die;
};
DEFINE_LIST(misnamed_list, struct misnamed);

struct reader {
    struct version *version;
    struct number_set taken;          /* the symbols that have a definition */
    struct definition_list locals;    /* local statics, whose keys lack their order yet */
    struct die_list without_location; /* variables */
    struct misnamed_list misnamed;
    struct constants constants;
    unsigned file; /* the number of the unit's local symbols */
};

bool symbol_is_startup(const struct symbol *symbol) {
    const char *name = symbol->name;
    return symbol->type == STT_FUNC &&
           (string_starts_with(name, "_GLOBAL__") || string_starts_with(name, "__cxx_global_var_init") ||
            string_starts_with(name, "_Z41__static_initialization_and_destruction_"));
}

/* The functions that destroy arrays are numbered in order, so the same name may belong to another array in the next
 * compile. */
static bool destroys_array(const struct symbol *symbol) {
    return string_starts_with(symbol->name, "__tcf_") || string_starts_with(symbol->name, "__cxx_global_array_dtor");
}

static struct definition *add(struct reader *reader, const struct symbol *symbol, Dwarf_Die *die) {
    if (symbol->file)
        reader->file = symbol->file;
    if (set_contains(&reader->taken, (uintptr_t)symbol) || symbol_is_startup(symbol) || destroys_array(symbol) ||
        string_starts_with(symbol->name, "graft."))
        return NULL;
    struct definition *definition = definition_create(reader->version, reader->version->image, symbol);
    set_add(&reader->taken, (uintptr_t)symbol);
    list_push(&reader->version->definitions, definition);
    if (!die)
        return definition;
    definition->has_die = true;
    definition->die = *die;
    const char *name = dwarf_diename(die);
    if (name && (definition->kind != DEFINITION_FUNCTION || string_starts_with(symbol->name, "_Z")))
        definition->name = name;
    /* A version script hides symbols without a mark. */
    definition->external |= string_equal(name, symbol->name) && die_has_flag(die, DW_AT_external);
    return definition;
}

static void read_function(struct reader *reader, Dwarf_Die *die) {
    Dwarf_Addr base, start, end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;) {
        size_t count;
        const struct symbol *symbols = image_symbols_from(reader->version->image, start, false, &count);
        for (size_t i = 0; i < count; i++)
            if (symbols[i].type == STT_FUNC && !strchr(symbols[i].name, '.'))
                add(reader, &symbols[i], die);
    }
}

/* Reads the address or the thread-local offset that a location starts with. */
static bool read_operand(Dwarf_Attribute *location, Dwarf_Op *operation, uint64_t *value) {
    Dwarf_Attribute indirect;
    switch (operation->atom) {
    case DW_OP_addr:
    case DW_OP_const4u:
    case DW_OP_const8u:
        *value = operation->number;
        return true;
    case DW_OP_addrx:
    case DW_OP_GNU_addr_index:
        return dwarf_getlocation_attr(location, operation, &indirect) == 0 && dwarf_formaddr(&indirect, value) == 0;
    case DW_OP_constx:
    case DW_OP_GNU_const_index:
        return dwarf_getlocation_attr(location, operation, &indirect) == 0 && dwarf_formudata(&indirect, value) == 0;
    default:
        return false;
    }
}

static bool is_address(const Dwarf_Op *operation) {
    return operation->atom == DW_OP_addr || operation->atom == DW_OP_addrx || operation->atom == DW_OP_GNU_addr_index;
}

/* clang keeps a static struct as separate fields, and a static that takes two values as a flag. */
static void note_if_split(struct reader *reader, Dwarf_Die *die, Dwarf_Attribute *location, Dwarf_Op *operations,
                          size_t count) {
    for (size_t i = 0; i + 1 < count; i++) {
        uint64_t address;
        bool is_stored = operations[i + 1].atom == DW_OP_piece || operations[i + 1].atom == DW_OP_deref_size ||
                         operations[i + 1].atom == DW_OP_deref;
        if (!is_address(&operations[i]) || !is_stored || !read_operand(location, &operations[i], &address))
            continue;
        const struct symbol *symbol = image_symbol_at(reader->version->image, reader->version->image->bias + address);
        if (symbol && strstr(symbol->name, dwarf_diename(die)) && !set_contains(&reader->taken, (uintptr_t)symbol)) {
            reader->version->split_variable = *die;
        }
    }
}

static void key_local_static(struct reader *reader, struct definition *definition, const char *function) {
    /* clang leaves a function that is inlined everywhere nameless, but puts its name in the symbol's. */
    const char *symbol = definition->symbol->name;
    int length = function ? (int)strlen(function) : (int)strcspn(symbol, ".");
    free(definition->key);
    definition->key = string_format("%.*s/%s", length, function ? function : symbol, definition->name);
    list_push(&reader->locals, definition);
}

static void read_variable(struct reader *reader, Dwarf_Die *die, Dwarf_Die *function) {
    Dwarf_Attribute location;
    Dwarf_Op *operations;
    size_t count;
    uint64_t address;
    const char *name = dwarf_diename(die);
    if (name && !dwarf_hasattr(die, DW_AT_location) && !dwarf_hasattr(die, DW_AT_declaration))
        list_push(&reader->without_location, *die);
    if (!name || !dwarf_attr(die, DW_AT_location, &location) ||
        dwarf_getlocation(&location, &operations, &count) != 0 || !count || die_has_flag(die, DW_AT_artificial))
        return;
    bool thread_local = count == 2 && (operations[1].atom == DW_OP_GNU_push_tls_address ||
                                       operations[1].atom == DW_OP_form_tls_address);
    if (!thread_local && (count > 1 || !is_address(operations))) {
        note_if_split(reader, die, &location, operations, count);
        return;
    }
    if (!read_operand(&location, operations, &address))
        return;
    const char *linkage_name = die_string(die, DW_AT_linkage_name);
    const struct symbol *symbols = image_symbols_from(reader->version->image, address, thread_local, &count);
    /* With -gsplit-dwarf, gcc gives a thread-local's address in the image's template, in place of its offset. */
    if (thread_local && !count)
        symbols =
            image_symbols_from(reader->version->image, address - image_tls_start(reader->version->image), true, &count);
    for (const struct symbol *symbol = symbols; symbol < symbols + count; symbol++) {
        /* The name has to fit too: at -O2 a local may be described as living in a global that holds its value. */
        bool is_numbered = function && strchr(symbol->name, '.') && strstr(symbol->name, name);
        bool is_mangled = string_starts_with(symbol->name, "_Z") && !strchr(symbol->name, '.') &&
                          strstr(symbol->name, name) && (!function || string_starts_with(symbol->name, "_ZZ"));
        bool fits = is_numbered || is_mangled || string_equal(symbol->name, linkage_name) ||
                    (!function && string_equal(symbol->name, name));
        struct definition *definition = fits && symbol->type != STT_FUNC ? add(reader, symbol, die) : NULL;
        if (definition && is_numbered && !definition->external)
            key_local_static(reader, definition, dwarf_diename(function));
        if (!fits && count == 1 && symbol->type == STT_OBJECT && !symbol->external && !strchr(symbol->name, '.'))
            list_push(&reader->misnamed, (struct misnamed){symbol, *die});
    }
}

static void read_children(struct reader *reader, Dwarf_Die *parent, Dwarf_Die *function, int depth) {
    Dwarf_Die die;
    if (depth > NESTING_LIMIT || dwarf_child(parent, &die) != 0)
        return;
    do {
        switch (dwarf_tag(&die)) {
        case DW_TAG_subprogram:
            read_function(reader, &die);
            read_children(reader, &die, &die, depth + 1);
            break;
        case DW_TAG_variable:
            read_variable(reader, &die, function);
            break;
        case DW_TAG_inlined_subroutine:
            read_children(reader, &die, &die, depth + 1);
            break;
        case DW_TAG_structure_type:
        case DW_TAG_class_type:
        case DW_TAG_union_type:
            if (function) /* g++ defines a lambda's body inside its class */
                read_children(reader, &die, function, depth + 1);
            break;
        case DW_TAG_lexical_block:
        case DW_TAG_namespace:
            read_children(reader, &die, function, depth + 1);
            break;
        default:
            break;
        }
    } while (dwarf_siblingof(&die, &die) == 0);
}

static int line_of(const struct definition *definition) {
    int line = 0;
    dwarf_decl_line((Dwarf_Die *)&definition->die, &line);
    return line;
}

/* Appends to each key how many statics of that name come earlier in the function. */
static void number_namesakes(const struct definition_list *locals) {
    char **keys = memory_resize(NULL, locals->count, sizeof *keys);
    for (size_t i = 0; i < locals->count; i++) {
        const struct definition *self = locals->items[i];
        unsigned earlier = 0;
        for (size_t j = 0; j < locals->count; j++) {
            const struct definition *other = locals->items[j];
            if (i != j && string_equal(self->key, other->key))
                earlier += line_of(other) < line_of(self) || (line_of(other) == line_of(self) && j < i);
        }
        keys[i] = string_format("%s#%u", self->key, earlier);
    }
    for (size_t i = 0; i < locals->count; i++) {
        struct definition *definition = locals->items[i];
        free(definition->key);
        definition->key = keys[i];
    }
    free((void *)keys);
}

/* clang replaces a static pointer that gets one block from malloc() by the block itself, and calls that NAME.body. */
static void note_if_replaced(struct reader *reader, const struct symbol *symbol) {
    const char *end = reader->without_location.count ? strstr(symbol->name, ".body") : NULL;
    Dwarf_Die *dies = reader->without_location.items;
    for (size_t i = 0; end && i < reader->without_location.count; i++) {
        const char *name = dwarf_diename(&dies[i]);
        size_t length = strlen(name);
        if (length <= (size_t)(end - symbol->name) && strncmp(end - length, name, length) == 0 &&
            (!reader->file || symbol->file == reader->file)) {
            reader->version->split_variable = dies[i];
        }
    }
}

/* See constants.h. */
static void read_external_constants(struct reader *reader) {
    struct image *image = reader->version->image;
    Dwarf_Die *dies = reader->without_location.items;
    for (size_t i = 0; i < reader->without_location.count; i++) {
        if (!dwarf_hasattr(&dies[i], DW_AT_specification) || !dwarf_hasattr_integrate(&dies[i], DW_AT_const_value))
            continue;
        const char *name = die_string(&dies[i], DW_AT_linkage_name);
        const struct symbol *symbol = name ? image_global(image, name) : NULL;
        if (symbol)
            add(reader, symbol, &dies[i]);
    }
}

static void read_own_symbol(struct reader *reader, const struct symbol *symbol) {
    note_if_replaced(reader, symbol);
    if (set_contains(&reader->taken, (uintptr_t)symbol))
        return;
    if ((symbol->external || symbol->type == STT_TLS || string_starts_with(symbol->name, "_Z")) &&
        !strchr(symbol->name, '.') && (symbol->external || symbol->type != STT_NOTYPE))
        add(reader, symbol, constants_find(&reader->constants, &reader->version->die, symbol));
}

/* Reads vtables, guard variables and the like. In a linked image the external ones belong to no unit, and are found by
 * name. */
static void read_symbols_without_dies(struct reader *reader) {
    struct image *image = reader->version->image;
    size_t count;
    const struct symbol *symbols = image_symbols(image, &count);
    if (!reader->file && !image_object_contents(image) && reader->version->die.addr)
        reader->file = image_file_of_unit(image, &reader->version->die);
    if (image_object_contents(image)) {
        for (size_t i = 0; i < count; i++)
            read_own_symbol(reader, &symbols[i]);
    } else if (reader->file) {
        for (const struct symbol *local = image_first_in_file(image, reader->file); local; local = local->next_in_file)
            read_own_symbol(reader, local);
    } else {
        for (size_t i = 0; reader->without_location.count && i < count; i++)
            note_if_replaced(reader, &symbols[i]);
    }
}

void version_read(struct version *version) {
    struct reader reader = {.version = version};
    version->read = true;
    if (version->die.addr)
        read_children(&reader, &version->die, NULL, 0);
    struct misnamed *misnamed = reader.misnamed.items;
    for (size_t i = 0; i < reader.misnamed.count; i++)
        if (!string_starts_with(misnamed[i].symbol->name, "_Z"))
            add(&reader, misnamed[i].symbol, &misnamed[i].die);
    number_namesakes(&reader.locals);
    read_external_constants(&reader);
    read_symbols_without_dies(&reader);
    list_clear(&reader.locals);
    list_clear(&reader.without_location);
    list_clear(&reader.misnamed);
    constants_deinit(&reader.constants);
    set_clear(&reader.taken);
}
