/* The answer to QUESTION_FUNCTION: one function's statements, its locals, and what each statement does. patch/frames
 * compares two of these to carry a running call over to the function's new text.
 *
 * Positions are byte offsets in the file's text. Whatever comes from a macro has the position of the whole macro
 * call. A field marked "a string" is an offset for answer_string(). Records name statements and variables by their
 * index.
 *
 * A fingerprint is a hash of a syntax tree after macros have been expanded. So comments and spacing don't change it,
 * and an edited macro does. It leaves out which locals the tree names, so that they can be renamed; `uses` tells
 * that. */
#pragma once

#include "base/list.h"

enum {
    NONE = -1 /* in place of an index */
};

struct span {
    uint32_t start, end;
};
DEFINE_LIST(span_list, struct span);

/* ---- Statements, in the order of the text. The first is the function's body. ---- */

enum statement_kind {
    STATEMENT_BLOCK,
    STATEMENT_DECLARATION, /* of locals, each of which is a child of kind STATEMENT_VARIABLE */
    STATEMENT_VARIABLE,
    STATEMENT_EXPRESSION,
    STATEMENT_IF,
    STATEMENT_WHILE,
    STATEMENT_DO,
    STATEMENT_FOR,
    STATEMENT_SWITCH,
    STATEMENT_TRY,   /* its handlers are not among its children */
    STATEMENT_LABEL, /* or a case; the labelled statement is its next sibling */
    STATEMENT_RETURN,
    STATEMENT_NO_CODE, /* it is empty, or only declares types or statics */
    STATEMENT_OPAQUE,  /* any other, such as a jump, a range-based for or a macro call; it has no children */
};

/* What a statement is to its parent. ROLE_ITEM is for the items of a block. */
enum statement_role {
    ROLE_ITEM,
    ROLE_INIT,
    ROLE_CONDITION,
    ROLE_STEP,
    ROLE_BODY,
    ROLE_ELSE
};

/* A statement also has the flags of its parts, except for jumps that stay inside it. */
enum statement_flag {
    STATEMENT_JUMPS = 1 << 0,               /* by goto, or by a break or continue of a loop around it */
    STATEMENT_ALLOCATES = 1 << 1,           /* it gets untyped memory from a call, or an array from new */
    STATEMENT_HAS_UNNAMED_STORAGE = 1 << 2, /* it calls alloca(), or takes the address of a compound literal */
    STATEMENT_HAS_TEMPORARY = 1 << 3,       /* it makes a temporary that may have a destructor */
};

struct statement {
    int32_t parent;
    int32_t end; /* the index after its last descendant */
    uint8_t kind, role, flags;
    bool never_ends;  /* it is a call of a function such as exit() */
    struct span span; /* with the semicolon, unless it is a condition, a step or a variable */
    uint32_t mark;    /* where a declaration's specifiers end, or the first semicolon of a for */
    uint64_t tree;    /* its fingerprint */
    uint64_t shape;   /* its fingerprint without the values of constants */
};
DEFINE_LIST(syntax_statement_list, struct statement);

/* ---- Parameters and automatic variables, except those inside an opaque statement ---- */

enum initializer_style {
    INITIALIZER_NONE,
    INITIALIZER_EQUALS,
    INITIALIZER_PARENTHESES,
    INITIALIZER_BRACES
};

struct variable_type {
    uint64_t hash; /* of the type's name, without qualifiers or array bounds */
    uint64_t size, alignment;
    bool is_array, is_reference, is_closure;
    bool is_number, is_pointer; /* for an array, these describe the elements */
    bool is_deduced;            /* with auto, or from a constructor's arguments */
    bool may_have_destructor;
    bool is_plain; /* initialization does nothing but set the bytes */
};

struct variable {
    int32_t statement; /* NONE for a parameter */
    uint32_t name;     /* a string */
    uint32_t obstacle; /* a string: a clause that says why the variable can't outlive its frame, or "" */
    struct span name_span;
    uint32_t declarator_end;
    struct span initializer; /* without the =, but with any brackets */
    uint32_t bound;          /* of an array whose initializer decides its bound; otherwise 0 */
    uint8_t style;           /* enum initializer_style */
    bool is_constant;        /* C++ may need its value at compile time */
    struct variable_type type;
};
DEFINE_LIST(syntax_variable_list, struct variable);

/* Where a statement names a variable. */
struct use {
    int32_t variable, statement;
    uint32_t offset;
    struct span macro; /* the macro call around the use; empty if none */
    uint64_t member;   /* a hash of the name of the member that is selected, or 0 for the whole variable */
    bool is_assigned;  /* by =, += or ++ */
    bool may_write;    /* it is assigned, or its address or a reference to it is taken */
    bool is_spelled;   /* the token at `offset` is the name, and can be replaced to no other effect */
    bool is_in_decltype, is_in_sizeof;
};
DEFINE_LIST(syntax_use_list, struct use);

/* ---- What statements do ---- */

/* A call, or else an operator that writes. */
struct effect {
    int32_t statement;
    struct span span;
    uint64_t callee;      /* a hash of the function's name; 0 for an operator */
    uint64_t tree;        /* its fingerprint */
    uint32_t result;      /* a string: the result's type if that is void or is returned in registers; otherwise "" */
    bool is_root;         /* it is the whole of its statement or initializer */
    bool builds_in_place; /* its result, which has a destructor, is the variable that it initializes */
    bool is_conditional;  /* it follows &&, || or ? */
    bool is_in_macro;
};
DEFINE_LIST(syntax_effect_list, struct effect);

/* An edge of the call graph, as hashes of names. The graph covers what the function reaches within its unit. */
struct call_edge {
    uint64_t caller, callee;
};
DEFINE_LIST(syntax_call_edge_list, struct call_edge);

enum {
    ACCESS_DEPTH = 4
};

/* A part of an object that is named from a local, a global or `this`, also through pointers: game->cells[2].hp. */
struct access {
    int32_t statement;
    uint32_t offset;
    int32_t variable;               /* the local that the expression starts from, or NONE */
    uint64_t root;                  /* with NONE, a hash of the global or `this` that it starts from */
    uint64_t members[ACCESS_DEPTH]; /* hashes of the names of the members, in order; zeros follow */
    uint64_t indexes;               /* a hash of the subscripts if all are constants, or else 0 */
    uint32_t index_count;
    uint32_t name; /* a string: the global that it starts from */
    bool is_assigned, is_read;
};
DEFINE_LIST(syntax_access_list, struct access);

/* An initializer or a plain assignment has one store for each part of its target that it sets. */
struct store {
    int32_t statement;
    int32_t variable;   /* the local that holds the target, or NONE */
    uint64_t path;      /* a hash of the members and subscripts that select the part, as in ball.at[1] */
    uint64_t member;    /* as in struct use */
    uint64_t base;      /* without a local, the fingerprint of the object in which the bits are counted */
    uint64_t first_bit; /* of the part */
    uint64_t bit_count;
    uint64_t target_bit; /* the first bit of the statement's whole target */
    uint64_t value;      /* a fingerprint; 0 for zero */
    uint64_t bits;       /* the value, if `is_number` */
    struct span span;    /* of the value; empty for a zero that an initializer list implies */
    struct span target;  /* of an assignment's left side; empty if that has no address */
    bool is_number;      /* the value is a constant number */
    bool has_effects;    /* in the value */
    bool can_be_skipped; /* the value is a scalar, with a text of its own */
};
DEFINE_LIST(syntax_store_list, struct store);

/* The condition of an if, in postfix form. Only conditions made of integer constants and parameters have terms. */
enum term_kind {
    TERM_CONSTANT,
    TERM_VARIABLE,
    TERM_NOT,
    TERM_AND,
    TERM_OR,
    TERM_EQUAL,
    TERM_LESS,
};

struct term {
    int32_t statement;
    int32_t kind;
    int64_t value; /* a constant, or a variable's index */
};
DEFINE_LIST(syntax_term_list, struct term);

/* ---- The whole ---- */

struct function_head {
    uint32_t name; /* a string */
    struct span span;
    uint32_t top;      /* where the outermost declaration around it begins */
    uint32_t obstacle; /* a string: a clause that says why no call of the function can be resumed, or "" */
    uint32_t obstacle_at;
    bool is_cxx;
    bool calls_alloca;
};

struct function_answer {
    struct function_head head;
    struct syntax_statement_list statements; /* empty if the question's range is in no function */
    struct syntax_variable_list variables;
    struct syntax_use_list uses;
    struct syntax_effect_list effects;
    struct syntax_call_edge_list call_edges;
    struct syntax_access_list accesses;
    struct syntax_store_list stores;
    struct syntax_term_list terms;
};

/* The answer to QUESTION_DESTRUCTORS has one of these for each of the function's variables that has a destructor. */
struct destructor {
    int32_t variable;
    uint32_t symbol;      /* a string: the complete object's destructor */
    uint32_t base_symbol; /* a string: the base object's, which a compiler may emit in place of the other */
    uint64_t count;       /* of array elements, or 1 */
};
DEFINE_LIST(destructor_list, struct destructor);
