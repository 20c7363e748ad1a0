#include "features/snippets/printer.h"

#include "base/demangle.h"
#include "base/memory.h"
#include "features/snippets/libstdcxx.h"

#include <dwarf.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    ELEMENT_LIMIT = 32,
    TEXT_LIMIT = 200,
    SIZE_LIMIT = 8192,
    DEPTH_LIMIT = 32
};

static bool is_character(const struct type *type) {
    return type->kind == TYPE_SCALAR && type->size == 1 && string_equal(type->name, "char");
}

static void print_character(struct printer *printer, unsigned char c, char quote) {
    const char *special = c ? strchr("\n\r\t", c) : NULL;
    if (special)
        buffer_format(&printer->text, "\\%c", c == '\n' ? 'n' : c == '\r' ? 'r' : 't');
    else if (c == (unsigned char)quote || c == '\\')
        buffer_format(&printer->text, "\\%c", c);
    else
        buffer_format(&printer->text, c < ' ' || c == 0x7f ? "\\%03o" : "%c", c);
}

void print_text(struct printer *printer, uint64_t address, uint64_t room, bool ends_at_nul) {
    buffer_format(&printer->text, "\"");
    unsigned char c = 0;
    uint64_t length = 0;
    for (; length < room && length < TEXT_LIMIT && game_read(printer->game, address + length, &c, 1) &&
           (c || !ends_at_nul);
         length++)
        print_character(printer, c, '"');
    buffer_format(&printer->text, length == TEXT_LIMIT && length < room ? "\"..." : "\"");
}

static void print_float(struct printer *printer, const void *bytes, uint64_t size) {
    union {
        float single;
        double twice;
        long double extended;
    } value;
    memcpy(&value, bytes, sizeof value);
    if (size == sizeof value.single)
        buffer_format(&printer->text, "%.7g", value.single);
    else
        buffer_format(&printer->text, "%.15Lg", size == sizeof value.twice ? value.twice : value.extended);
}

static void print_integer(struct printer *printer, const struct type *type, uint64_t raw, unsigned width) {
    bool is_signed = type->encoding == DW_ATE_signed || type->encoding == DW_ATE_signed_char;
    raw <<= 64 - width;
    int64_t value = is_signed ? (int64_t)raw >> (64 - width) : (int64_t)(raw >> (64 - width));
    for (size_t i = 0; i < type->enumerator_count; i++) {
        if (type->enumerators[i].value == value) {
            buffer_format(&printer->text, "%s", type->enumerators[i].name);
            return;
        }
    }
    if (type->encoding == DW_ATE_boolean)
        buffer_format(&printer->text, "%s", value ? "true" : "false");
    else
        buffer_format(&printer->text, is_signed ? "%" PRId64 : "%" PRIu64, value);
    if (is_character(type) && value >= ' ' && value < 0x7f) {
        buffer_format(&printer->text, " '");
        print_character(printer, (unsigned char)value, '\'');
        buffer_format(&printer->text, "'");
    }
}

static struct type *find_class(struct printer *printer, const char *key) {
    for (size_t i = 0; i < printer->program->units.count; i++) {
        struct version *version = program_version(printer->program, printer->program->units.items[i]);
        struct catalog_entry *entry =
            version ? map_get(&catalogs_get(&printer->catalogs, &version->die)->by_key, key) : NULL;
        if (entry)
            return entry_type(entry);
    }
    return NULL;
}

/* A unit may only declare a class: gcc describes one with virtuals where its vtable is. */
static struct type *complete(struct printer *printer, struct type *type) {
    const struct catalog_entry *declared = type->incomplete ? catalogs_entry(&printer->catalogs, type) : NULL;
    struct type *defined = declared ? find_class(printer, declared->key) : NULL;
    return defined ? defined : type;
}

/* An object with virtual functions is printed by its dynamic type. Its vtable's symbol names the class, and two words
 * before the vptr's target is the distance to the start of the whole object. */
static void print_object(struct printer *printer, struct type *type, uint64_t address) {
    static const char prefix[] = "vtable for ";
    uint64_t vptr = 0, to_start = 0;
    bool has_vtable = complete(printer, type)->cpp.has_vptr && game_read(printer->game, address, &vptr, sizeof vptr) &&
                      game_read(printer->game, vptr - 2 * sizeof vptr, &to_start, sizeof to_start);
    struct image *image = has_vtable ? program_image_at(printer->program, vptr) : NULL;
    const struct symbol *symbol = image ? image_symbol_at(image, vptr - 1) : NULL;
    char *name = symbol ? demangle(symbol->name) : NULL;
    struct type *real = name && string_starts_with(name, prefix) ? find_class(printer, name + strlen(prefix)) : NULL;
    if (real)
        buffer_format(&printer->text, "%s ", name + strlen(prefix));
    print_value(printer, real ? real : type, real ? address + to_start : address);
    free(name);
}

void print_pointer(struct printer *printer, struct type *target, uint64_t pointer) {
    struct image *image = program_image_at(printer->program, pointer);
    const struct symbol *symbol = image ? image_symbol_at(image, pointer) : NULL;
    char first;
    bool is_readable = game_read(printer->game, pointer, &first, 1), is_whole_result = !printer->text.size;
    if (is_readable && is_character(target)) {
        print_text(printer, pointer, UINT64_MAX, true);
        return;
    }
    buffer_format(&printer->text, pointer ? "%#" PRIx64 : "NULL", pointer);
    if (symbol && image->bias + symbol->address == pointer) {
        char *name = demangle_words(symbol->name);
        buffer_format(&printer->text, " <%s>", name);
        free(name);
    }
    if (is_whole_result && is_readable && target->kind != TYPE_FUNCTION && complete(printer, target)->size) {
        buffer_format(&printer->text, " -> ");
        print_object(printer, target, pointer);
    }
}

bool print_next(struct printer *printer, uint64_t index, uint64_t count) {
    bool goes_on = index < count && index < ELEMENT_LIMIT && printer->text.size < SIZE_LIMIT;
    buffer_format(&printer->text, "%s", !index ? "{" : index < count ? ", " : "");
    if (!goes_on)
        buffer_format(&printer->text, index < count ? "... %" PRIu64 " in all}" : "}", count);
    return goes_on;
}

void print_array(struct printer *printer, struct type *element, uint64_t address, uint64_t count) {
    for (uint64_t i = 0; print_next(printer, i, count); i++)
        print_value(printer, element, address + i * element->size);
}

static void print_bit_field(struct printer *printer, const struct member *member, uint64_t address) {
    uint64_t raw = 0, size = (member->bit_offset + member->bit_size + 7) / 8;
    if (size <= sizeof raw && game_read(printer->game, address, &raw, size))
        print_integer(printer, member->type, raw >> member->bit_offset, member->bit_size);
    else
        buffer_format(&printer->text, "?");
}

/* A base's members stand among the class's own. A virtual base is where the whole object has it, so it comes once. */
static void print_members(struct printer *printer, const struct type *type, uint64_t address, size_t start,
                          bool is_base) {
    for (const struct member *member = type->members; member < type->members + type->member_count; member++) {
        if ((member->name && string_starts_with(member->name, "_vptr")) ||
            (member->is_virtual && (is_base || type->cpp.has_unplaced_bases)))
            continue;
        if (member->is_base && !type_is_named(member->type, "vector<") &&
            !type_is_named(member->type, "basic_string<")) {
            print_members(printer, complete(printer, member->type), address + member->offset, start, true);
            continue;
        }
        buffer_format(&printer->text, "%s", printer->text.size > start ? ", " : "");
        if (printer->text.size > SIZE_LIMIT) {
            buffer_format(&printer->text, "...");
            return;
        }
        if (member->name && !member->is_base)
            buffer_format(&printer->text, ".%s = ", member->name);
        if (member->bit_size)
            print_bit_field(printer, member, address + member->offset);
        else
            print_value(printer, member->type, address + member->offset);
    }
}

static void print_record(struct printer *printer, struct type *type, uint64_t address) {
    if (type->incomplete) {
        buffer_format(&printer->text, "?");
    } else if (!print_library_class(printer, type, address)) {
        buffer_format(&printer->text, "{");
        print_members(printer, type, address, printer->text.size, false);
        buffer_format(&printer->text, "}");
    }
}

static void print_scalar(struct printer *printer, const struct type *type, uint64_t address) {
    uint64_t raw[4] = {0};
    if (type->kind == TYPE_OPAQUE || !type->size || type->size > 2 * sizeof *raw ||
        !game_read(printer->game, address, raw, type->size)) {
        buffer_format(&printer->text, "?");
    } else if (type->kind == TYPE_POINTER) {
        print_pointer(printer, type->target, raw[0]);
    } else if (type->encoding == DW_ATE_float) {
        print_float(printer, raw, type->size);
    } else if (type->encoding == DW_ATE_complex_float) {
        for (uint64_t i = 0; print_next(printer, i, 2); i++)
            print_float(printer, (const char *)raw + i * type->size / 2, type->size / 2);
    } else if (type->size <= sizeof *raw) {
        print_integer(printer, type, raw[0], 8 * (unsigned)type->size);
    } else {
        buffer_format(&printer->text, "0x%016" PRIx64 "%016" PRIx64, raw[1], raw[0]);
    }
}

void print_value(struct printer *printer, struct type *type, uint64_t address) {
    if (++printer->depth > DEPTH_LIMIT)
        buffer_format(&printer->text, "...");
    else if (type->kind == TYPE_FUNCTION)
        print_pointer(printer, type, address);
    else if (type->kind == TYPE_ARRAY && is_character(type->target))
        print_text(printer, address, type->incomplete ? UINT64_MAX : type->count, true);
    else if (type->kind == TYPE_ARRAY && type->incomplete)
        print_pointer(printer, type->target, address);
    else if (type->kind == TYPE_ARRAY)
        print_array(printer, type->target, address, type->count);
    else if (type->kind == TYPE_STRUCT || type->kind == TYPE_UNION)
        print_record(printer, complete(printer, type), address);
    else
        print_scalar(printer, type, address);
    printer->depth--;
}

char *value_describe(struct program *program, struct game *game, Dwarf_Die *type_variable, uint64_t address) {
    struct printer printer = {.program = program, .game = game, .catalogs.sources = program->sources};
    const struct type *pointer = types_of(&printer.catalogs.types, type_variable);
    if (pointer->kind == TYPE_POINTER)
        print_object(&printer, pointer->target, address);
    catalogs_deinit(&printer.catalogs);
    return buffer_release(&printer.text);
}
