/* The initializer runs only if the statement does, and then puts the value into the slot. Each declarator becomes a
 * declaration of its own. */
#include "patch/frames/declaration.h"

#include "patch/frames/continuation.h"

#include <stdio.h>
#include <string.h>

/* The pieces of one variable's declaration. */
struct parts {
    int32_t slot, statement;
    const char *name;
    const struct variable *variable;
    struct span declarator, whole; /* `whole` has the initializer too */
    char specifiers[48];           /* as a pattern */
};

/* As in `struct { int x; } a, b;`, where the type must not be defined once for each. */
static bool shares_definition(const struct syntax *syntax, int32_t index) {
    const struct statement *declaration = &syntax->statements[index];
    return declaration->end > index + 2 &&
           memchr(syntax->text + declaration->span.start, '{', declaration->mark - declaration->span.start);
}

void declaration_write_type(const struct syntax *syntax, int32_t index, struct buffer *pattern) {
    struct span specifiers = {syntax->statements[index].span.start, syntax->statements[index].mark};
    if (shares_definition(syntax, index))
        buffer_format(pattern, PIECE " *graft__base_%d = 0; ", PIECE_OF(specifiers), index);
}

static struct parts parts_of(const struct syntax *syntax, int32_t index) {
    const struct variable *variable = &syntax->variables[index];
    const struct statement *own = &syntax->statements[variable->statement],
                           *declaration = &syntax->statements[own->parent];
    struct parts parts = {index,
                          variable->statement,
                          syntax_variable_name(syntax, index),
                          variable,
                          {own->span.start, variable->declarator_end},
                          .whole = own->span};
    if (shares_definition(syntax, own->parent))
        snprintf(parts.specifiers, sizeof parts.specifiers, "__typeof__(*graft__base_%d) ", own->parent);
    else
        snprintf(parts.specifiers, sizeof parts.specifiers, PIECE, declaration->span.start, declaration->mark);
    return parts;
}

/* C may jump past an initializer. The variable stays, for its type, and is where a fresh call keeps the value. */
void declaration_write_c(const struct syntax *syntax, int32_t variable, struct buffer *pattern) {
    struct parts parts = parts_of(syntax, variable);
    if (parts.variable->style)
        buffer_format(pattern, " if (!GRAFT__RUNS(%d)) goto graft__past_%d; ", parts.statement, parts.statement);
    buffer_format(pattern, "%s" PIECE "; GRAFT__MARK(" GLUE_VARIABLE "%d_%s) ", parts.specifiers, PIECE_OF(parts.whole),
                  parts.slot, parts.name);
    if (parts.variable->style)
        buffer_format(pattern, "GRAFT__KEEP(%d, %d, %s) GRAFT__DONE(%d) graft__past_%d:; ", parts.statement, parts.slot,
                      parts.name, parts.statement, parts.statement);
    else
        buffer_format(pattern, "GRAFT__PARAMETER(%d, %s) GRAFT__DONE(%d) ", parts.slot, parts.name, parts.statement);
}

/* ---- C++ constructs the value in the slot, and makes the name a reference to it ---- */

static void write_type(struct parts parts, struct buffer *pattern) {
    struct span name = parts.variable->name_span;
    buffer_format(pattern, "%s typedef " PIECE "graft__%s_%d" PIECE "; ", parts.specifiers, parts.declarator.start,
                  name.start, parts.variable->bound ? "open" : "type", parts.slot, name.end, parts.declarator.end);
    if (parts.variable->bound)
        buffer_format(pattern, "typedef typename __graft::bounded<graft__open_%d, %u>::graft__type graft__type_%d; ",
                      parts.slot, parts.variable->bound, parts.slot);
}

static bool names_itself(const struct syntax *syntax, struct parts parts) {
    for (size_t i = 0; i < syntax->uses.count; i++)
        if (syntax->uses.items[i].variable == parts.slot && syntax->uses.items[i].statement == parts.statement)
            return true;
    return false;
}

static void write_binding(struct parts parts, struct buffer *pattern) {
    buffer_format(pattern, "graft__type_%d &" PIECE " = *(graft__type_%d *)graft__slots[%d]; ", parts.slot,
                  PIECE_OF(parts.variable->name_span), parts.slot, parts.slot);
}

/* The construction comes first where it can, so that a breakpoint on the line is set in it. */
static void write_typed(const struct syntax *syntax, struct parts parts, struct buffer *pattern) {
    const struct variable *variable = parts.variable;
    write_type(parts, pattern);
    buffer_format(pattern, "GRAFT__OWN(%d, sizeof(graft__type_%d), graft__type_%d) ", parts.slot, parts.slot,
                  parts.slot);
    if (names_itself(syntax, parts))
        write_binding(parts, pattern);
    bool is_boxed = variable->style == INITIALIZER_EQUALS || variable->type.is_array;
    buffer_format(pattern, "if (GRAFT__RUNS(%d)) { " AT "GRAFT__NEW(%d, %d) ", parts.statement,
                  variable->name_span.start, parts.statement, parts.slot);
    buffer_format(pattern, is_boxed ? AT "GRAFT__BOX(%d)" : AT "graft__type_%d", variable->name_span.start, parts.slot);
    if (variable->style && is_boxed)
        buffer_format(pattern, AT "{" PIECE AT "}", variable->name_span.start, PIECE_OF(variable->initializer),
                      variable->initializer.end - 1);
    else if (variable->style)
        buffer_format(pattern, PIECE, PIECE_OF(variable->initializer));
    buffer_format(pattern, AT ";" NO_LINE " GRAFT__DONE(%d) } ", parts.whole.end - 1, parts.statement);
    if (!names_itself(syntax, parts))
        write_binding(parts, pattern);
}

/* The type comes from the expression that would construct it, whether that runs or not. */
static void write_deduced(const struct syntax *syntax, struct parts parts, struct buffer *pattern) {
    const struct variable *variable = parts.variable;
    uint64_t room =
        variable->type.size + (variable->type.is_closure ? variable->type.size + 64 : 0); /* compilers differ there */
    bool needs_parentheses = variable->style == INITIALIZER_EQUALS && syntax->text[variable->initializer.start] != '{';
    buffer_format(pattern, "GRAFT__OWN(%d, %lu, %lu) ", parts.slot, (unsigned long)room,
                  (unsigned long)(variable->type.alignment < 16 ? 16 : variable->type.alignment));
    buffer_format(pattern, "auto *graft__made_%d = !GRAFT__RUNS(%d) ? nullptr : " AT "GRAFT__NEW(%d, %d) %s" PIECE,
                  parts.slot, parts.statement, variable->name_span.start, parts.statement, parts.slot, parts.specifiers,
                  parts.declarator.start, variable->name_span.start);
    if (variable->style)
        buffer_format(pattern, needs_parentheses ? "(" PIECE ")" : PIECE, PIECE_OF(variable->initializer));
    buffer_format(pattern,
                  "; GRAFT__DONE(%d) auto &" PIECE " = __graft::bind_within<%lu>(graft__slots[%d], graft__made_%d); ",
                  parts.statement, PIECE_OF(variable->name_span), (unsigned long)room, parts.slot, parts.slot);
}

/* A reference that would keep a temporary alive fails to compile in this form, since a temporary has no address. */
static void write_reference(struct parts parts, struct buffer *pattern) {
    const struct variable *variable = parts.variable;
    struct span value = variable->initializer;
    if (variable->style != INITIALIZER_EQUALS)
        value = (struct span){value.start + 1, value.end - 1};
    if (!variable->type.is_deduced)
        write_type(parts, pattern);
    buffer_format(pattern,
                  "GRAFT__OWN(%d, sizeof(void *), void *) auto *graft__made_%d = !GRAFT__RUNS(%d) ? nullptr : ",
                  parts.slot, parts.slot, parts.statement);
    buffer_format(pattern, AT "GRAFT__NEW(%d, %d) ", variable->name_span.start, parts.statement, parts.slot);
    buffer_format(pattern,
                  variable->type.is_deduced ? AT "auto" : AT "typename __graft::plain<graft__type_%d>::graft__type *",
                  variable->name_span.start, parts.slot);
    buffer_format(pattern,
                  "(__builtin_addressof((" PIECE "))); GRAFT__DONE(%d) %s" PIECE
                  " = *__graft::bind(graft__slots[%d], graft__made_%d); GRAFT__MARK(" GLUE_VARIABLE "%d_%s) ",
                  PIECE_OF(value), parts.statement, parts.specifiers, PIECE_OF(parts.declarator), parts.slot,
                  parts.slot, parts.slot, parts.name);
}

void declaration_write_cxx(const struct syntax *syntax, int32_t variable, struct buffer *pattern) {
    struct parts parts = parts_of(syntax, variable);
    if (parts.variable->is_constant) { /* its address may outlast this frame */
        buffer_format(pattern, "%s static " PIECE "; ", parts.specifiers, PIECE_OF(parts.whole));
    } else if (parts.variable->type.is_reference) {
        write_reference(parts, pattern);
    } else {
        (parts.variable->type.is_deduced ? write_deduced : write_typed)(syntax, parts, pattern);
        buffer_format(pattern, "GRAFT__MARK(" GLUE_REFERENCE "%d_%s) GRAFT__GUARD(%d, %s) ", parts.slot, parts.name,
                      parts.slot, parts.name);
    }
}
