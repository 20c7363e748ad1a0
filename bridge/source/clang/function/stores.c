/* libclang shows an initializer list as it is written, so designators and left-out braces are followed here as the C
 * standard describes them. A list that can't be followed is one store. */
#include "source/clang/function/stores.h"

#include "source/clang/fingerprint.h"
#include "source/clang/function/expressions.h"
#include "source/clang/function/variables.h"

#include <string.h>

enum {
    IMPLIED_LIMIT = 512, /* how many implied zeros of one statement get a store */
    DEPTH_LIMIT = 32
};

/* An object, or a part of one. */
struct part {
    CXType type;
    uint64_t path, member, first_bit, bit_count;
};

struct splitter {
    struct function_reader *reader;
    struct store common; /* what all stores of the statement share */
    int32_t first;       /* the index of the statement's first store */
    unsigned implied;
};

/* A struct or an array that a list is going through. */
struct level {
    struct part whole;
    struct cursor_list fields;
    size_t next, count;
};

static enum CXVisitorResult collect_field(CXCursor field, CXClientData fields) {
    if (!clang_Cursor_isBitField(field) || !cursor_is_named(field, ""))
        list_push((struct cursor_list *)fields, field);
    return CXVisit_Continue;
}

static bool is_aggregate(CXType type) {
    return type.kind == CXType_ConstantArray ||
           (type.kind == CXType_Record && clang_getTypeDeclaration(type).kind != CXCursor_UnionDecl);
}

static struct level open_level(struct part whole) {
    struct cursor_list fields = {0};
    if (whole.type.kind != CXType_Record)
        return (struct level){.whole = whole, .count = (size_t)clang_getArraySize(whole.type)};
    clang_Type_visitFields(whole.type, collect_field, &fields);
    return (struct level){.whole = whole, .fields = fields, .count = fields.count};
}

static uint64_t bits_of(CXType type) {
    return clang_Type_getSizeOf(type) > 0 ? 8 * (uint64_t)clang_Type_getSizeOf(type) : 0;
}

static struct part field_part(struct part whole, CXCursor field) {
    uint64_t name = hash_string(0, clang_getCursorSpelling(field));
    return (struct part){cursor_type(field), hash_number(whole.path, name), whole.member ? whole.member : name,
                         whole.first_bit + (uint64_t)clang_Cursor_getOffsetOfField(field),
                         clang_Cursor_isBitField(field) ? (uint64_t)clang_getFieldDeclBitWidth(field)
                                                        : bits_of(cursor_type(field))};
}

static struct part element_part(struct part whole, uint64_t index) {
    CXType type = clang_getCanonicalType(clang_getArrayElementType(whole.type));
    return (struct part){type, hash_number(whole.path, index), whole.member, whole.first_bit + index * bits_of(type),
                         bits_of(type)};
}

static struct part part_at(const struct level *level, size_t index) {
    return level->fields.items ? field_part(level->whole, level->fields.items[index])
                               : element_part(level->whole, index);
}

static struct store *add_store(struct splitter *splitter, struct part part) {
    struct store store = splitter->common;
    store.path = part.path;
    store.member = part.member;
    store.first_bit = part.first_bit;
    store.bit_count = part.bit_count;
    return list_push(&splitter->reader->records->stores, store);
}

/* False unless the value is a constant, and the type one whose bits are known here. */
static bool evaluate(CXCursor value, CXType type, uint64_t *bits) {
    CXEvalResult result = clang_Cursor_Evaluate(value);
    CXEvalResultKind kind = result ? clang_EvalResult_getKind(result) : CXEval_UnExposed;
    int64_t whole = kind == CXEval_Int ? clang_EvalResult_getAsLongLong(result) : 0;
    double real = kind == CXEval_Float ? clang_EvalResult_getAsDouble(result) : (double)whole;
    float single = (float)real;
    if (result)
        clang_EvalResult_dispose(result);
    *bits = type.kind == CXType_Bool ? real != 0 : kind == CXEval_Float ? (uint64_t)(int64_t)real : (uint64_t)whole;
    if (type.kind == CXType_Float || type.kind == CXType_Double) {
        *bits = 0;
        memcpy(bits, type.kind == CXType_Float ? (void *)&single : (void *)&real, (size_t)clang_Type_getSizeOf(type));
    }
    return (kind == CXEval_Int || kind == CXEval_Float) && bits_of(type) <= 64;
}

static bool is_literal(CXCursor value) {
    value = cursor_unwrap(value);
    return value.kind == CXCursor_IntegerLiteral || value.kind == CXCursor_FloatingLiteral ||
           value.kind == CXCursor_CXXBoolLiteralExpr || value.kind == CXCursor_CXXNullPtrLiteralExpr ||
           value.kind == CXCursor_GNUNullExpr ||
           (value.kind == CXCursor_CStyleCastExpr && is_literal(cursor_last_child(value)));
}

static void add_value(struct splitter *splitter, struct part part, CXCursor value) {
    struct function_reader *reader = splitter->reader;
    struct store *store = add_store(splitter, part);
    bool is_scalar = clang_type_is_number(part.type) || part.type.kind == CXType_Pointer;
    store->span = cursor_span(reader->tokens, value);
    store->has_effects = expression_has_effects(value);
    store->is_number =
        clang_type_is_number(part.type) && !store->has_effects && evaluate(value, part.type, &store->bits);
    store->value = is_literal(value) && !store->bits && (store->is_number || part.type.kind == CXType_Pointer)
                       ? 0
                       : fingerprint_of(value).tree;
    store->can_be_skipped = is_scalar && !macro_at(reader->tokens, store->span.end - 1).end;
}

/* Whether the statement has a store inside the part. `is_whole` tells whether one is for the whole part. */
static bool is_set(struct splitter *splitter, struct part part, bool *is_whole) {
    const struct store *stores = splitter->reader->records->stores.items;
    bool found = *is_whole = false;
    for (int32_t i = splitter->first; i < (int32_t)splitter->reader->records->stores.count && !*is_whole; i++) {
        found |= stores[i].first_bit - part.first_bit < part.bit_count;
        *is_whole = stores[i].path == part.path;
    }
    return found;
}

/* What a list leaves out is zero, unless a C++ class says otherwise. */
static void add_implied(struct splitter *splitter, struct part part) {
    bool is_whole, is_touched = is_set(splitter, part, &is_whole);
    if (is_whole || splitter->implied >= IMPLIED_LIMIT)
        return;
    if (!is_aggregate(part.type)) {
        if (!is_touched && (part.type.kind != CXType_Record || clang_isPODType(part.type)))
            add_store(splitter, part)->is_number = part.bit_count <= 64;
        splitter->implied++;
        return;
    }
    struct level level = open_level(part);
    for (size_t i = 0; i < level.count && splitter->implied < IMPLIED_LIMIT; i++)
        if (!level.fields.items || clang_isPODType(part.type))
            add_implied(splitter, part_at(&level, i));
    list_clear(&level.fields);
}

/* The list of `{...}`, `(T){...}` or `T{...}`; else the null cursor. */
static CXCursor list_in(CXCursor value) {
    value = cursor_unwrap(value);
    if (value.kind == CXCursor_CompoundLiteralExpr || value.kind == CXCursor_CXXFunctionalCastExpr)
        value = cursor_unwrap(cursor_last_child(value));
    return value.kind == CXCursor_InitListExpr ? value : clang_getNullCursor();
}

struct level_stack {
    struct level levels[DEPTH_LIMIT];
    size_t depth;
};

static void pop_to(struct level_stack *stack, size_t depth) {
    while (stack->depth > depth)
        list_clear(&stack->levels[--stack->depth].fields);
}

static bool descend(struct level_stack *stack) {
    struct level *top = &stack->levels[stack->depth - 1];
    struct part part = part_at(top, top->next++);
    if (!is_aggregate(part.type) || stack->depth == DEPTH_LIMIT)
        return false;
    stack->levels[stack->depth++] = open_level(part);
    return true;
}

/* Moves to the part that `.name` or `[index]` means. */
static bool designate(struct level *level, CXCursor designator) {
    uint64_t index = level->count;
    if (designator.kind != CXCursor_MemberRef && !level->fields.items)
        evaluate(designator, cursor_type(designator), &index);
    for (size_t i = 0; designator.kind == CXCursor_MemberRef && i < level->fields.count; i++)
        if (clang_equalCursors(level->fields.items[i], clang_getCursorReferenced(designator)))
            index = i;
    level->next = index;
    return index < level->count;
}

/* A designated item has no type of its own. Returns its value, or the null cursor if it can't be followed. */
static CXCursor follow_designators(struct level_stack *stack, CXCursor item) {
    if (item.kind != CXCursor_UnexposedExpr || cursor_type(item).kind != CXType_Void)
        return item;
    struct cursor_list parts = cursor_children(item);
    bool good = parts.count > 1;
    pop_to(stack, 1);
    for (size_t i = 0; good && i + 1 < parts.count; i++)
        good = (!i || descend(stack)) && designate(&stack->levels[stack->depth - 1], parts.items[i]);
    CXCursor value = good ? parts.items[parts.count - 1] : clang_getNullCursor();
    list_clear(&parts);
    return value;
}

static bool initializes_whole(CXCursor value, CXType type) {
    value = cursor_unwrap(value);
    CXType own = clang_getUnqualifiedType(cursor_type(value));
    if (!is_aggregate(type) || value.kind == CXCursor_InitListExpr ||
        clang_equalTypes(own, clang_getUnqualifiedType(type)))
        return true;
    return type.kind == CXType_Record
               ? !clang_isPODType(type)
               : value.kind == CXCursor_StringLiteral &&
                     clang_type_is_number(clang_getCanonicalType(clang_getArrayElementType(type)));
}

static void split(struct splitter *splitter, struct part part, CXCursor value);

static bool split_item(struct splitter *splitter, struct level_stack *stack, CXCursor item) {
    CXCursor value = follow_designators(stack, item);
    if (clang_Cursor_isNull(value))
        return false;
    for (;;) {
        while (stack->depth > 1 && stack->levels[stack->depth - 1].next == stack->levels[stack->depth - 1].count)
            pop_to(stack, stack->depth - 1);
        struct level *top = &stack->levels[stack->depth - 1];
        if (top->next >= top->count)
            return false;
        if (initializes_whole(value, part_at(top, top->next).type)) {
            split(splitter, part_at(top, top->next++), value);
            return true;
        }
        if (!descend(stack))
            return false;
    }
}

static bool has_bases(CXType type) {
    return type.kind == CXType_Record &&
           cursor_child(clang_getTypeDeclaration(type), 0).kind == CXCursor_CXXBaseSpecifier;
}

static void split(struct splitter *splitter, struct part part, CXCursor value) {
    struct syntax_store_list *stores = &splitter->reader->records->stores;
    size_t before = stores->count;
    CXCursor list = is_aggregate(part.type) && !has_bases(part.type) ? list_in(value) : clang_getNullCursor();
    bool good = !clang_Cursor_isNull(list);
    if (good) {
        struct level_stack stack = {{open_level(part)}, 1};
        struct cursor_list items = cursor_children(list);
        for (size_t i = 0; good && i < items.count; i++)
            good = split_item(splitter, &stack, items.items[i]);
        list_clear(&items);
        pop_to(&stack, 0);
    }
    if (good) {
        add_implied(splitter, part);
    } else {
        stores->count = before;
        add_value(splitter, part, value);
    }
}

static struct part whole_variable(CXCursor declaration) {
    CXType type = cursor_type(declaration);
    return (struct part){type, .bit_count = clang_type_is_reference(type) ? 64 : bits_of(type)};
}

static struct splitter start(struct function_reader *reader, int32_t statement) {
    return (struct splitter){
        reader, {.statement = statement, .variable = NONE}, (int32_t)reader->records->stores.count, 0};
}

void stores_read_initializer(struct function_reader *reader, CXCursor variable, int32_t statement) {
    CXCursor value = clang_Cursor_getVarDeclInitializer(variable);
    if (clang_Cursor_isNull(value) ||
        (cursor_unwrap(value).kind == CXCursor_CallExpr && !expression_has_effects(value) &&
         (cursor_only_copies(cursor_unwrap(value)) || !clang_Cursor_getNumArguments(cursor_unwrap(value)))))
        return;
    struct splitter splitter = start(reader, statement);
    splitter.common.variable = variable_index(reader, variable);
    split(&splitter, whole_variable(variable), value);
}

/* The part that an assignment's left side names. It is found from the local, or from whatever else the expression
 * starts with, which then becomes the store's base. */
static struct part find_target(struct splitter *splitter, CXCursor target) {
    target = cursor_unwrap(target);
    CXCursor inner = cursor_unwrap(cursor_child(target, 0)), declaration = clang_getCursorReferenced(target);
    uint64_t index;
    if (target.kind == CXCursor_MemberRefExpr && declaration.kind == CXCursor_FieldDecl &&
        clang_equalTypes(cursor_type(inner), cursor_type(clang_getCursorSemanticParent(declaration))))
        return field_part(find_target(splitter, inner), declaration);
    if (target.kind == CXCursor_ArraySubscriptExpr && cursor_type(inner).kind == CXType_ConstantArray &&
        evaluate(cursor_child(target, 1), cursor_type(cursor_child(target, 1)), &index))
        return element_part(find_target(splitter, inner), index);
    int32_t variable = target.kind == CXCursor_DeclRefExpr ? variable_index(splitter->reader, declaration) : NONE;
    if (variable != NONE && !clang_type_is_reference(cursor_type(declaration))) {
        splitter->common.variable = variable;
        return whole_variable(declaration);
    }
    splitter->common.base = fingerprint_of(target).tree;
    return (struct part){cursor_type(target), splitter->common.base, .bit_count = bits_of(cursor_type(target))};
}

void stores_read_assignment(struct function_reader *reader, CXCursor expression, int32_t statement) {
    expression = cursor_unwrap(expression);
    bool is_builtin = expression.kind == CXCursor_BinaryOperator &&
                      clang_getCursorBinaryOperatorKind(expression) == CXBinaryOperator_Assign;
    if (!is_builtin && !(cursor_only_copies(expression) && clang_Cursor_getNumArguments(expression) == 2))
        return;
    CXCursor target = cursor_child(expression, 0), value = cursor_last_child(expression);
    struct span span = cursor_span(reader->tokens, target);
    if (expression_has_effects(target) || span.end > cursor_span(reader->tokens, value).start)
        return;
    struct splitter splitter = start(reader, statement);
    struct part part = find_target(&splitter, target);
    splitter.common.target_bit = part.first_bit;
    if (!clang_Cursor_isBitField(clang_getCursorReferenced(cursor_unwrap(target))))
        splitter.common.target = span;
    split(&splitter, part, value);
}
