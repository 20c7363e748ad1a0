#include "features/debugger/rewrite.h"

#include "base/memory.h"
#include "binary/elf/units.h"
#include "features/debugger/declarations.h"

#include <ctype.h>
#include <dwarf.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct rewriting {
    struct program *program;
    struct version *version; /* the frame's; null outside the game's units */
    Dwarf_Die *scopes;       /* innermost first; the last is the unit */
    int scope_count;
    struct declarations declarations;
    struct buffer bindings, typedefs, body;
    int count; /* of names made up */
    /* Whether the original expression is wrong, and whether that is because a variable has moved. */
    bool needed, moved;
};

/* ---- What a name means ---- */

static bool find_local(const struct rewriting *rewriting, const char *name, Dwarf_Die *die) {
    return rewriting->scope_count > 1 &&
           dwarf_getscopevar(rewriting->scopes, rewriting->scope_count - 1, name, 0, NULL, 0, 0, die) >= 0 &&
           !dwarf_hasattr(die, DW_AT_declaration);
}

/* Finds a global, or a static at file scope. A function's own statics are told by the slash in their key. */
static const struct definition *find_in(const struct version *version, const char *name) {
    for (size_t i = 0; version && i < version->definitions.count; i++) {
        const struct definition *definition = version->definitions.items[i];
        if (definition->has_die && definition->kind != DEFINITION_THREAD_LOCAL && definition->identity &&
            string_equal(definition->name, name) && (definition->external || !strchr(definition->key, '/')))
            return definition;
    }
    return NULL;
}

/* The definition that lldb finds: for a function, that may be the oldest even in a newer frame. Of other units, only
 * those that were reloaded can have one that is out of date. */
static const struct definition *find_global(const struct rewriting *rewriting, const char *name) {
    if (rewriting->version)
        program_version(rewriting->program, rewriting->version->unit);
    const struct definition *own = find_in(rewriting->version, name), *found = NULL;
    if (own && (own->kind == DEFINITION_VARIABLE || !rewriting->version->generation))
        return own;
    for (size_t i = 0; i < rewriting->program->units.count; i++) {
        const struct live_unit *unit = rewriting->program->units.items[i];
        const struct definition *oldest = NULL;
        for (size_t j = 0; unit->versions.count > 1 && j < unit->versions.count && !oldest; j++)
            oldest = find_in(unit->versions.items[j], name);
        if (oldest && rewriting->version && unit == rewriting->version->unit)
            return oldest;
        if (oldest && (!found || oldest->external > found->external))
            found = oldest;
    }
    return own ? own : found;
}

static struct type *type_of(struct rewriting *rewriting, const struct definition *definition) {
    Dwarf_Die die = definition->die;
    return definition->kind == DEFINITION_FUNCTION ? types_read(&rewriting->declarations.types, &die)
                                                   : types_of(&rewriting->declarations.types, &die);
}

/* ---- Writing ---- */

static void declare(struct rewriting *rewriting, struct type *type, const char *name) {
    char *declaration = declarations_spell(&rewriting->declarations, type, name);
    buffer_format(&rewriting->typedefs, "typedef %s; ", declaration);
    rewriting->needed = true;
    free(declaration);
}

/* Writes `*(TYPE *)pointer`. Every name whose type has ever changed gets such a cast, even if it is not stale, so
 * that all types in the expression agree. */
static void write_cast(struct rewriting *rewriting, struct type *type, const char *pointer) {
    char *cast = declarations_spell(&rewriting->declarations, type, "*");
    buffer_format(&rewriting->body, "(*(%s)%s)", cast, pointer);
    free(cast);
}

/* In C a variable may have the name of a struct, and our declaration of that struct would hide the variable. So its
 * address is taken before the declarations. */
static void write_variable(struct rewriting *rewriting, const char *name, struct type *type) {
    char *pointer = string_format("graft_pointer%d", rewriting->count++);
    buffer_format(&rewriting->bindings, "auto *%s = &%s; ", pointer, name);
    rewriting->needed |= declarations_is_stale(&rewriting->declarations, type);
    if (declarations_has_changed(&rewriting->declarations, type))
        write_cast(rewriting, type, pointer);
    else
        buffer_format(&rewriting->body, "(*%s)", pointer);
    free(pointer);
}

static void write_global(struct rewriting *rewriting, const char *name, const struct definition *seen) {
    const struct identity *identity = seen->identity;
    struct type *type = type_of(rewriting, seen);
    struct type *newest = identity->current->has_die ? type_of(rewriting, identity->current) : type;
    bool is_function = seen->kind == DEFINITION_FUNCTION;
    bool moved = !is_function && identity->home->generation > seen->version->generation;
    /* For a hover, lldb looks only in the frame's own version of the unit, which lacks a variable that was added
     * later. */
    bool added = !is_function && seen->version != rewriting->version && seen->version->generation;
    bool stale =
        moved || added || !type_same_layout(type, newest) || declarations_is_stale(&rewriting->declarations, type);
    if (stale || declarations_has_changed(&rewriting->declarations, type)) {
        rewriting->needed |= stale;
        char *pointer = string_format("0x%" PRIx64, identity->address);
        write_cast(rewriting, newest, pointer);
        rewriting->moved |= moved;
        free(pointer);
    } else if (is_function) {
        buffer_format(&rewriting->body, "%s", name);
    } else {
        write_variable(rewriting, name, type);
    }
}

static void write_name(struct rewriting *rewriting, const char *name, bool is_tag) {
    struct declarations *declarations = &rewriting->declarations;
    Dwarf_Die local;
    if (!is_tag && find_local(rewriting, name, &local)) {
        struct type *type = types_of(&declarations->types, &local);
        write_variable(rewriting, name,
                       type->kind == TYPE_POINTER && dwarf_tag(&type->die) != DW_TAG_pointer_type ? type->target
                                                                                                  : type);
        return;
    }
    const struct definition *global = is_tag ? NULL : find_global(rewriting, name);
    if (global) {
        write_global(rewriting, name, global);
        return;
    }
    struct type *type =
        type_history_newest(declarations->history, rewriting->program, &declarations->types, name, NULL);
    if (type)
        declare(rewriting, type, name);
    buffer_format(&rewriting->body, "%s", name);
}

/* ---- Reading ---- */

static bool is_word_character(char character) {
    return isalnum((unsigned char)character) || character == '_' || character == '$' || character < 0;
}

/* A word, a number, a literal, "->", "::" or one character. */
static size_t token_length(const char *at) {
    size_t length = 1;
    if (*at == '"' || *at == '\'') {
        while (at[length] && at[length] != *at)
            length += at[length] == '\\' && at[length + 1] ? 2 : 1;
        return length + (at[length] != '\0');
    }
    while (is_word_character(*at) && is_word_character(at[length]))
        length++;
    return string_starts_with(at, "->") || string_starts_with(at, "::") ? 2 : length;
}

static void write_tokens(struct rewriting *rewriting, const char *at) {
    bool is_member = false, is_tag = false;
    for (size_t length; *at; at += length) {
        length = token_length(at);
        char *token = memory_copy(at, length);
        if (is_word_character(*token) && !isdigit((unsigned char)*token) && !is_member &&
            !string_starts_with(at + length, "::"))
            write_name(rewriting, token, is_tag);
        else
            buffer_append(&rewriting->body, token, length);
        if (!isspace((unsigned char)*token)) {
            is_member = string_equal(token, ".") || string_equal(token, "->") || string_equal(token, "::");
            is_tag = string_equal(token, "struct") || string_equal(token, "union") || string_equal(token, "enum");
        }
        free(token);
    }
}

char *rewrite_expression(struct program *program, struct type_history *history, uint64_t address,
                         const char *expression, bool *optional) {
    if (!program->generation)
        return NULL;
    type_history_update(history, program);
    struct rewriting rewriting = {.program = program,
                                  .version = program_version_at(program, address),
                                  .declarations = {.program = program, .history = history}};
    struct image *image = program_image_at(program, address);
    Dwarf_Die unit;
    if (image && image_unit_at(image, address, &unit))
        rewriting.scope_count = dwarf_getscopes(&unit, address - image->bias, &rewriting.scopes);
    write_tokens(&rewriting, expression);

    char *result = NULL;
    if (rewriting.needed)
        result =
            string_format("%s%s%s%s%s", buffer_string(&rewriting.bindings),
                          buffer_string(&rewriting.declarations.forward), buffer_string(&rewriting.declarations.text),
                          buffer_string(&rewriting.typedefs), buffer_string(&rewriting.body));
    *optional = !rewriting.moved;
    declarations_deinit(&rewriting.declarations);
    buffer_deinit(&rewriting.bindings);
    buffer_deinit(&rewriting.typedefs);
    buffer_deinit(&rewriting.body);
    free(rewriting.scopes);
    return result;
}
