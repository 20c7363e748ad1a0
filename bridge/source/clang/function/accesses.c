#include "source/clang/function/accesses.h"

#include "source/clang/function/variables.h"

static bool is_subscript(const struct node *node) {
    CXCursor parent = node->parent->cursor;
    return node->index == 0 && (parent.kind == CXCursor_ArraySubscriptExpr ||
                                (parent.kind == CXCursor_CallExpr && cursor_is_named(parent, "operator[]")));
}

static bool is_field(CXCursor cursor) {
    return cursor.kind == CXCursor_MemberRefExpr && clang_getCursorReferenced(cursor).kind == CXCursor_FieldDecl;
}

static void add_member(struct access *access, CXCursor reference) {
    for (size_t i = 0; i < ACCESS_DEPTH; i++) {
        if (!access->members[i]) {
            access->members[i] = hash_string(0, clang_getCursorSpelling(reference));
            return;
        }
    }
}

/* Returns whether the index is a constant. */
static bool add_index(struct access *access, CXCursor index) {
    int64_t value;
    bool is_constant = cursor_evaluate_integer(index, &value);
    if (is_constant)
        access->indexes = hash_number(access->indexes + 1, (uint64_t)value);
    access->index_count++;
    return is_constant;
}

/* libclang leaves out an implicit `this`. */
static bool find_root(const struct function_reader *reader, CXCursor cursor, struct access *access) {
    CXCursor declaration = clang_getCursorReferenced(cursor);
    if (cursor.kind == CXCursor_CXXThisExpr ||
        (cursor.kind == CXCursor_MemberRefExpr && clang_Cursor_isNull(cursor_child(cursor, 0))))
        access->root = CXCursor_CXXThisExpr;
    else if (cursor.kind == CXCursor_DeclRefExpr && (access->variable = variable_index(reader, declaration)) == NONE &&
             declaration.kind == CXCursor_VarDecl)
        access->root = hash_string(0, clang_getCursorSpelling(declaration));
    return access->root || access->variable != NONE;
}

void accesses_read(struct function_reader *reader, const struct node *node, int32_t statement) {
    struct access access = {.statement = statement, .variable = NONE};
    if (!find_root(reader, node->cursor, &access))
        return;
    access.offset = cursor_span(reader->tokens, node->cursor).start;
    if (access.root && node->cursor.kind == CXCursor_DeclRefExpr)
        access.name = answer_take_string(reader->answer, clang_getCursorSpelling(node->cursor));
    if (is_field(node->cursor))
        add_member(&access, node->cursor);
    bool has_constant_indexes = true;
    for (; node->parent; node = node->parent) {
        CXCursor parent = node->parent->cursor;
        if (is_field(parent))
            add_member(&access, parent);
        else if (is_subscript(node))
            has_constant_indexes &= add_index(&access, cursor_last_child(parent));
        else if (parent.kind != CXCursor_ParenExpr && parent.kind != CXCursor_UnexposedExpr &&
                 clang_getCursorUnaryOperatorKind(parent) != CXUnaryOperator_Deref)
            break;
    }
    CXCursor user = node->parent && node->index == 0 ? node->parent->cursor : clang_getNullCursor();
    bool copies = user.kind == CXCursor_CallExpr && cursor_only_copies(user) && clang_Cursor_getNumArguments(user) == 2;
    access.indexes = has_constant_indexes ? access.indexes : 0;
    access.is_assigned = copies || expression_is_assignment(user);
    access.is_read = !copies && !(user.kind == CXCursor_BinaryOperator && access.is_assigned);
    list_push(&reader->records->accesses, access);
}
