#include "source/clang/function/statements.h"

#include "source/clang/fingerprint.h"
#include "source/clang/function/conditions.h"
#include "source/clang/function/expressions.h"
#include "source/clang/function/stores.h"
#include "source/clang/function/variables.h"

enum {
    DEPTH_LIMIT = 100
};

/* Where a statement stands. */
struct slot {
    int32_t parent;
    enum statement_role role;
    unsigned depth;
};

static void read_statement(struct function_reader *reader, CXCursor cursor, struct slot slot);

int32_t statement_add(struct function_reader *reader, CXCursor cursor, int32_t parent, struct statement statement) {
    int32_t index = (int32_t)reader->records->statements.count;
    struct fingerprint print = fingerprint_of(cursor);
    statement.parent = parent;
    statement.end = index + 1;
    statement.tree = print.tree;
    statement.shape = print.shape;
    list_push(&reader->records->statements, statement);
    return index;
}

static bool is_label(CXCursor cursor) {
    return cursor.kind == CXCursor_LabelStmt || cursor.kind == CXCursor_CaseStmt || cursor.kind == CXCursor_DefaultStmt;
}

/* libclang's extent of most statements stops short of the semicolon, which this includes. */
static struct span span_of_statement(const struct tokens *tokens, CXCursor cursor, enum statement_role role) {
    struct span span = cursor_span(tokens, cursor);
    if (role == ROLE_CONDITION || role == ROLE_STEP)
        return span;
    switch (cursor.kind) {
    case CXCursor_IfStmt:
    case CXCursor_WhileStmt:
    case CXCursor_ForStmt:
    case CXCursor_CXXForRangeStmt:
    case CXCursor_SwitchStmt:
    case CXCursor_LabelStmt:
    case CXCursor_CaseStmt:
    case CXCursor_DefaultStmt:
        span.end = span_of_statement(tokens, cursor_last_child(cursor), ROLE_BODY).end;
        return span;
    default:
        break;
    }
    int32_t next = token_from(tokens, span.end);
    bool has_ended =
        token_reads(tokens, next - 1, ";") ||
        (token_reads(tokens, next - 1, "}") && !clang_isExpression(cursor.kind) && cursor.kind != CXCursor_ReturnStmt);
    if (!has_ended && token_reads(tokens, next, ";"))
        span.end = token_span(tokens, next).end;
    return span;
}

/* if (int n = count()) and if (init; condition) have variables that no statement declares. */
static bool has_plain_head(const struct tokens *tokens, CXCursor cursor, struct cursor_list parts) {
    int32_t open = token_from(tokens, cursor_span(tokens, cursor).start) + 1;
    if (!token_reads(tokens, open, "(") || macro_at(tokens, token_span(tokens, open).start).end)
        return false;
    uint32_t head_end = token_span(tokens, token_partner(tokens, open)).end;
    size_t in_head = 0;
    for (size_t i = 0; i < parts.count; i++) {
        in_head += cursor_span(tokens, parts.items[i]).start < head_end;
        if (parts.items[i].kind == CXCursor_VarDecl)
            return false;
    }
    return cursor.kind == CXCursor_ForStmt || in_head == 1;
}

static enum statement_kind kind_of(const struct tokens *tokens, CXCursor cursor, struct cursor_list parts) {
    if (clang_isExpression(cursor.kind))
        return STATEMENT_EXPRESSION;
    if (cursor.kind == CXCursor_DeclStmt)
        return variables_are_declared_by(cursor) ? STATEMENT_DECLARATION : STATEMENT_NO_CODE;
    if (cursor.kind == CXCursor_NullStmt)
        return STATEMENT_NO_CODE;
    if (macro_at(tokens, cursor_span(tokens, cursor).start).end)
        return STATEMENT_OPAQUE;
    switch (cursor.kind) {
    case CXCursor_CompoundStmt:
        return STATEMENT_BLOCK;
    case CXCursor_IfStmt:
        return has_plain_head(tokens, cursor, parts) ? STATEMENT_IF : STATEMENT_OPAQUE;
    case CXCursor_WhileStmt:
        return has_plain_head(tokens, cursor, parts) ? STATEMENT_WHILE : STATEMENT_OPAQUE;
    case CXCursor_ForStmt:
        return has_plain_head(tokens, cursor, parts) ? STATEMENT_FOR : STATEMENT_OPAQUE;
    case CXCursor_SwitchStmt:
        return has_plain_head(tokens, cursor, parts) && parts.items[1].kind == CXCursor_CompoundStmt ? STATEMENT_SWITCH
                                                                                                     : STATEMENT_OPAQUE;
    case CXCursor_DoStmt:
        return STATEMENT_DO;
    case CXCursor_CXXTryStmt:
        return STATEMENT_TRY;
    case CXCursor_ReturnStmt:
        return STATEMENT_RETURN;
    default:
        return STATEMENT_OPAQUE;
    }
}

/* The semicolon at or after a token, outside all brackets. */
static int32_t find_semicolon(const struct tokens *tokens, int32_t token) {
    while (token_span(tokens, token).end && !token_reads(tokens, token, ";"))
        token = token_reads(tokens, token, ")") ? token + 1 : token_partner(tokens, token) + 1;
    return token;
}

/* libclang leaves out the parts that a for lacks, so each is known by its place. */
static void read_for(struct function_reader *reader, struct cursor_list parts, struct slot slot) {
    struct statement *loop = reader_statement(reader, slot.parent);
    int32_t first = find_semicolon(reader->tokens, token_from(reader->tokens, loop->span.start) + 2);
    uint32_t condition = loop->mark = token_span(reader->tokens, first).end;
    uint32_t step = token_span(reader->tokens, find_semicolon(reader->tokens, first + 1)).end;
    for (size_t i = 0; i < parts.count; i++) {
        uint32_t start = cursor_span(reader->tokens, parts.items[i]).start;
        slot.role = i + 1 == parts.count ? ROLE_BODY
                    : start < condition  ? ROLE_INIT
                    : start < step       ? ROLE_CONDITION
                                         : ROLE_STEP;
        read_statement(reader, parts.items[i], slot);
    }
}

/* One macro may make several statements, whose texts can't be told apart. They count as one. */
static void read_items(struct function_reader *reader, struct cursor_list items, struct slot slot) {
    int32_t last = NONE;
    for (size_t i = 0; i < items.count; i++) {
        CXCursor item = items.items[i];
        while (is_label(item) && !macro_at(reader->tokens, cursor_span(reader->tokens, item).start).end) {
            CXCursor labelled = cursor_last_child(item);
            struct span span = {cursor_span(reader->tokens, item).start, cursor_span(reader->tokens, labelled).start};
            CXCursor value = item.kind == CXCursor_CaseStmt ? cursor_child(item, 0) : clang_getNullCursor();
            statement_add(reader, value, slot.parent, (struct statement){.kind = STATEMENT_LABEL, .span = span});
            item = labelled;
            last = NONE;
        }
        struct span span = span_of_statement(reader->tokens, item, ROLE_ITEM);
        struct statement *before = last == NONE ? NULL : reader_statement(reader, last);
        if (before && span.start < before->span.end && before->end == last + 1) {
            before->kind = STATEMENT_OPAQUE;
            before->span.end = span.end;
            before->tree = hash_number(before->tree, fingerprint_of(item).tree);
            if (item.kind == CXCursor_DeclStmt)
                function_reader_obstruct(reader, span.start, "a macro declares a variable among other statements");
            expressions_read(reader, item, clang_getNullCursor(), last);
        } else {
            if (before && span.start < before->span.end)
                function_reader_obstruct(reader, span.start, "a macro declares a variable among other statements");
            last = (int32_t)reader->records->statements.count;
            read_statement(reader, item, slot);
        }
    }
}

static void read_parts(struct function_reader *reader, CXCursor cursor, struct cursor_list parts, struct slot slot) {
    static const enum statement_role head_first[] = {ROLE_CONDITION, ROLE_BODY, ROLE_ELSE};
    static const enum statement_role body_first[] = {ROLE_BODY, ROLE_CONDITION};
    int32_t index = slot.parent;
    enum statement_kind kind = reader_statement(reader, index)->kind;
    switch (kind) {
    case STATEMENT_BLOCK:
        read_items(reader, parts, slot);
        break;
    case STATEMENT_DECLARATION:
        variables_read_declaration(reader, cursor, index);
        break;
    case STATEMENT_FOR:
        read_for(reader, parts, slot);
        break;
    case STATEMENT_IF:
    case STATEMENT_WHILE:
    case STATEMENT_SWITCH:
    case STATEMENT_DO:
        for (size_t i = 0; i < parts.count && i < (kind == STATEMENT_IF ? 3U : 2U); i++) {
            slot.role = kind == STATEMENT_DO ? body_first[i] : head_first[i];
            read_statement(reader, parts.items[i], slot);
        }
        if (kind == STATEMENT_IF)
            conditions_read(reader, parts.items[0], index);
        break;
    case STATEMENT_TRY:
        read_statement(reader, parts.items[0], slot);
        for (size_t i = 1; i < parts.count; i++)
            expressions_read(reader, parts.items[i], clang_getNullCursor(), index);
        break;
    default:
        expressions_read(reader, cursor, kind == STATEMENT_EXPRESSION ? cursor : clang_getNullCursor(), index);
        if (kind == STATEMENT_EXPRESSION && reader_statement(reader, index)->role != ROLE_CONDITION)
            stores_read_assignment(reader, cursor, index);
    }
}

struct exits {
    bool in_loop, in_switch;
    bool found;
};

static enum CXChildVisitResult find_exit(CXCursor cursor, CXCursor parent, CXClientData data) {
    (void)parent;
    struct exits *exits = data, inner = *exits;
    enum CXCursorKind kind = cursor.kind;
    if (kind == CXCursor_LambdaExpr)
        return CXChildVisit_Continue;
    inner.found |= kind == CXCursor_GotoStmt || kind == CXCursor_IndirectGotoStmt ||
                   (kind == CXCursor_ContinueStmt && !inner.in_loop) ||
                   (kind == CXCursor_BreakStmt && !inner.in_loop && !inner.in_switch);
    inner.in_switch |= kind == CXCursor_SwitchStmt;
    inner.in_loop |= kind == CXCursor_WhileStmt || kind == CXCursor_DoStmt || kind == CXCursor_ForStmt ||
                     kind == CXCursor_CXXForRangeStmt;
    if (!inner.found)
        clang_visitChildren(cursor, find_exit, &inner);
    exits->found = inner.found;
    return exits->found ? CXChildVisit_Break : CXChildVisit_Continue;
}

static void read_statement(struct function_reader *reader, CXCursor cursor, struct slot slot) {
    struct cursor_list parts = cursor_children(cursor);
    struct exits exits = {0};
    find_exit(cursor, cursor, &exits);
    struct statement statement = {.kind = slot.depth < DEPTH_LIMIT ? kind_of(reader->tokens, cursor, parts)
                                                                   : STATEMENT_OPAQUE,
                                  .role = slot.role,
                                  .flags = exits.found ? STATEMENT_JUMPS : 0,
                                  .span = span_of_statement(reader->tokens, cursor, slot.role)};
    int32_t index = statement_add(reader, cursor, slot.parent, statement);
    read_parts(reader, cursor, parts, (struct slot){index, ROLE_ITEM, slot.depth + 1});
    list_clear(&parts);

    struct statement *added = reader_statement(reader, index);
    added->end = (int32_t)reader->records->statements.count;
    for (int32_t child = index + 1; child < added->end; child++)
        added->flags |= reader_statement(reader, child)->flags & ~STATEMENT_JUMPS;
}

void statements_read(struct function_reader *reader) {
    read_statement(reader, reader->function.body, (struct slot){NONE, ROLE_ITEM, 0});
}
