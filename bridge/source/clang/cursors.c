#include "source/clang/cursors.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

static enum CXChildVisitResult collect(CXCursor child, CXCursor parent, CXClientData found) {
    (void)parent;
    list_push((struct cursor_list *)found, child);
    return CXChildVisit_Continue;
}

struct cursor_list cursor_children(CXCursor cursor) {
    struct cursor_list found = {0};
    clang_visitChildren(cursor, collect, &found);
    return found;
}

CXCursor cursor_child(CXCursor cursor, size_t index) {
    struct cursor_list children = cursor_children(cursor);
    CXCursor child = index < children.count ? children.items[index] : clang_getNullCursor();
    list_clear(&children);
    return child;
}

CXCursor cursor_last_child(CXCursor cursor) {
    struct cursor_list children = cursor_children(cursor);
    CXCursor child = children.count ? children.items[children.count - 1] : clang_getNullCursor();
    list_clear(&children);
    return child;
}

bool cursor_only_copies(CXCursor cursor) {
    CXCursor callee = cursor.kind == CXCursor_CallExpr ? clang_getCursorReferenced(cursor) : clang_getNullCursor();
    bool copies =
        callee.kind == CXCursor_Constructor
            ? clang_CXXConstructor_isCopyConstructor(callee) || clang_CXXConstructor_isMoveConstructor(callee)
            : clang_CXXMethod_isCopyAssignmentOperator(callee) || clang_CXXMethod_isMoveAssignmentOperator(callee);
    return copies && clang_CXXMethod_isDefaulted(callee) && !clang_type_may_have_destructor(cursor_type(cursor));
}

CXCursor cursor_unwrap(CXCursor cursor) {
    for (;;) {
        bool is_copy = cursor_only_copies(cursor) && clang_Cursor_getNumArguments(cursor) == 1;
        if (!is_copy && cursor.kind != CXCursor_ParenExpr && cursor.kind != CXCursor_UnexposedExpr)
            return cursor;
        struct cursor_list children = cursor_children(cursor);
        bool is_wrapper = children.count == 1 && clang_isExpression(children.items[0].kind);
        cursor = is_wrapper ? children.items[0] : cursor;
        list_clear(&children);
        if (!is_wrapper)
            return cursor;
    }
}

bool cursor_is_named(CXCursor cursor, const char *name) {
    CXString spelling = clang_getCursorSpelling(cursor);
    bool is_named = string_equal(clang_getCString(spelling), name);
    clang_disposeString(spelling);
    return is_named;
}

bool cursor_evaluate_integer(CXCursor cursor, int64_t *value) {
    CXEvalResult result = clang_Cursor_Evaluate(cursor);
    bool is_integer = result && clang_EvalResult_getKind(result) == CXEval_Int;
    *value = is_integer ? clang_EvalResult_getAsLongLong(result) : 0;
    if (result)
        clang_EvalResult_dispose(result);
    return is_integer;
}

uint32_t answer_take_string(struct answer *answer, CXString string) {
    const char *text = clang_getCString(string);
    uint32_t offset = answer_add_string(answer, text ? text : "");
    clang_disposeString(string);
    return offset;
}

unsigned presumed_line(CXSourceLocation location) {
    unsigned line;
    clang_getPresumedLocation(location, NULL, &line, NULL);
    return line;
}

uint32_t location_offset(CXSourceLocation location) {
    unsigned offset;
    clang_getFileLocation(location, NULL, NULL, NULL, &offset);
    return offset;
}

struct span span_of_range(CXSourceRange range) {
    return (struct span){location_offset(clang_getRangeStart(range)), location_offset(clang_getRangeEnd(range))};
}

uint64_t hash_string(uint64_t seed, CXString string) {
    const char *text = clang_getCString(string);
    uint64_t hash = memory_hash(seed, text ? text : "", text ? strlen(text) : 0);
    clang_disposeString(string);
    return hash;
}

char *take_string(CXString string) {
    char *text = string_copy(clang_getCString(string) ? clang_getCString(string) : "");
    clang_disposeString(string);
    return text;
}

uint64_t hash_number(uint64_t seed, uint64_t number) {
    return memory_hash(seed, &number, sizeof number);
}

CXType cursor_type(CXCursor cursor) {
    return clang_getCanonicalType(clang_getCursorType(cursor));
}

bool clang_type_is_array(CXType type) {
    return type.kind == CXType_ConstantArray || type.kind == CXType_IncompleteArray ||
           type.kind == CXType_VariableArray || type.kind == CXType_DependentSizedArray;
}

bool clang_type_is_number(CXType type) {
    return (type.kind >= CXType_Bool && type.kind <= CXType_LongDouble) || type.kind == CXType_Enum;
}

bool clang_type_is_reference(CXType type) {
    return type.kind == CXType_LValueReference || type.kind == CXType_RValueReference;
}

CXType clang_type_element(CXType type) {
    while (clang_type_is_array(type))
        type = clang_getCanonicalType(clang_getArrayElementType(type));
    return type;
}

static enum CXVisitorResult check_field(CXCursor field, CXClientData found) {
    *(bool *)found = clang_type_may_have_destructor(cursor_type(field));
    return *(bool *)found ? CXVisit_Break : CXVisit_Continue;
}

/* libclang shows an instance's members only in its template, where a base may depend on the arguments. */
bool clang_type_may_have_destructor(CXType type) {
    type = clang_type_element(type);
    if (type.kind != CXType_Record || clang_isPODType(type))
        return type.kind == CXType_Unexposed || type.kind == CXType_Dependent;
    CXCursor record = clang_getTypeDeclaration(type), pattern = clang_getSpecializedCursorTemplate(record);
    struct cursor_list members = cursor_children(record);
    if (!members.count && !clang_Cursor_isNull(pattern))
        members = cursor_children(clang_getCursorDefinition(pattern));
    bool found = false;
    for (size_t i = 0; i < members.count && !found; i++) {
        CXCursor member = members.items[i];
        if (member.kind == CXCursor_Destructor)
            found = !clang_CXXMethod_isDefaulted(member) || clang_CXXMethod_isVirtual(member);
        else if (member.kind == CXCursor_CXXBaseSpecifier)
            found = clang_type_may_have_destructor(cursor_type(member));
    }
    list_clear(&members);
    if (!found)
        clang_Type_visitFields(type, check_field, &found);
    return found;
}

/* libclang spells an anonymous type with " at FILE:LINE:COLUMN)", which is left out. */
uint64_t clang_type_hash(uint64_t seed, CXType type) {
    char *name = take_string(clang_getTypeSpelling(type));
    const char *rest = name;
    for (const char *at; (at = strstr(rest, " at ")); rest = at + strcspn(at, ")"))
        seed = memory_hash(seed, rest, (size_t)(at - rest));
    seed = memory_hash(seed, rest, strlen(rest));
    free(name);
    return seed;
}
