#include "snippet/value.h"

#include "base/buffer.h"
#include "base/memory.h"

#include <dwarf.h>
#include <inttypes.h>
#include <string.h>

enum {
    ELEMENT_LIMIT = 32,
    TEXT_LIMIT = 200,
    SIZE_LIMIT = 8192
};

struct printer {
    struct program *program;
    struct game *game;
    struct buffer text;
};

static void print_value(struct printer *printer, const struct type *type, uint64_t address, const struct member *bits);

static bool is_character(const struct type *type) {
    return type->kind == TYPE_SCALAR && type->size == 1 && string_equal(type->name, "char");
}

static void print_text(struct printer *printer, uint64_t address, uint64_t room) {
    buffer_format(&printer->text, "\"");
    unsigned char c = 0;
    uint64_t length = 0;
    for (; length < room && length < TEXT_LIMIT && game_read(printer->game, address + length, &c, 1) && c; length++) {
        if (c == '\n' || c == '"' || c == '\\')
            buffer_format(&printer->text, "\\%c", c == '\n' ? 'n' : c);
        else
            buffer_format(&printer->text, c < ' ' ? "\\%03o" : "%c", c);
    }
    buffer_format(&printer->text, length == TEXT_LIMIT ? "\"..." : "\"");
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
}

static void print_pointer(struct printer *printer, const struct type *type, uint64_t pointer) {
    struct image *image = program_image_at(printer->program, pointer);
    const struct symbol *symbol = image ? image_symbol_at(image, pointer) : NULL;
    char first;
    if (!pointer)
        buffer_format(&printer->text, "NULL");
    else if (is_character(type->target) && game_read(printer->game, pointer, &first, 1))
        print_text(printer, pointer, UINT64_MAX);
    else if (symbol && image->bias + symbol->address == pointer)
        buffer_format(&printer->text, "%#" PRIx64 " <%s>", pointer, symbol->name);
    else
        buffer_format(&printer->text, "%#" PRIx64, pointer);
}

static void print_parts(struct printer *printer, const struct type *type, uint64_t address) {
    bool is_array = type->kind == TYPE_ARRAY;
    uint64_t count = is_array ? type->count : type->member_count;
    buffer_format(&printer->text, "{");
    for (uint64_t i = 0; i < count; i++) {
        buffer_format(&printer->text, "%s", i ? ", " : "");
        if ((is_array && i == ELEMENT_LIMIT) || printer->text.size > SIZE_LIMIT) {
            buffer_format(&printer->text, "...");
            break;
        }
        const struct member *member = is_array ? NULL : &type->members[i];
        if (member && member->name)
            buffer_format(&printer->text, ".%s = ", member->name);
        if (member)
            print_value(printer, member->type, address + member->offset, member->bit_size ? member : NULL);
        else
            print_value(printer, type->target, address + i * type->target->size, NULL);
    }
    buffer_format(&printer->text, "}");
}

static void print_value(struct printer *printer, const struct type *type, uint64_t address, const struct member *bits) {
    uint64_t raw[2] = {0}, size = bits ? (bits->bit_offset + bits->bit_size + 7) / 8 : type->size;
    if (type->kind == TYPE_ARRAY && is_character(type->target))
        print_text(printer, address, type->count);
    else if (type->kind == TYPE_ARRAY || type->kind == TYPE_STRUCT || type->kind == TYPE_UNION)
        print_parts(printer, type, address);
    else if (type->kind == TYPE_OPAQUE || !size || size > sizeof raw || !game_read(printer->game, address, raw, size))
        buffer_format(&printer->text, "?");
    else if (type->kind == TYPE_POINTER)
        print_pointer(printer, type, raw[0]);
    else if (type->encoding == DW_ATE_float)
        print_float(printer, raw, size);
    else if (bits)
        print_integer(printer, type, raw[0] >> bits->bit_offset, bits->bit_size);
    else if (size <= sizeof *raw)
        print_integer(printer, type, raw[0], 8 * (unsigned)size);
    else
        buffer_format(&printer->text, "0x%016" PRIx64 "%016" PRIx64, raw[1], raw[0]);
}

char *value_describe(struct program *program, struct game *game, const struct type *type, uint64_t address) {
    struct printer printer = {.program = program, .game = game};
    print_value(&printer, type, address, NULL);
    return buffer_release(&printer.text);
}
