/* What the front end tells of one function: its statements, its locals, and what each statement does.
 *
 * QUESTION_FUNCTION asks for the innermost function or lambda around the question's range. A place is an offset in that
 * file's text. What a macro has made has the place of the macro's whole call. A fingerprint is a hash of a syntax tree
 * after macros have been expanded, so comments and spacing don't change it, and an edited macro does. It leaves
 * out which locals are named there, which the table of uses tells. */
#pragma once

#include "source/answer.h"

enum {
    NONE = -1 /* as an index */
};

struct span {
    uint32_t start, end;
};
DEFINE_LIST(span_list, struct span);

/* ---- Statements, in the order of the text. The first is the function's body. ---- */

enum statement_kind {
    STATEMENT_BLOCK,
    STATEMENT_DECLARATION, /* of locals, each of which is a child */
    STATEMENT_VARIABLE,
    STATEMENT_EXPRESSION,
    STATEMENT_IF,
    STATEMENT_WHILE,
    STATEMENT_DO,
    STATEMENT_FOR,
    STATEMENT_SWITCH,
    STATEMENT_TRY,   /* its handlers are no children */
    STATEMENT_LABEL, /* or a case. What it labels is its next sibling. */
    STATEMENT_RETURN,
    STATEMENT_INERT,  /* it only declares types or statics */
    STATEMENT_OPAQUE, /* any other, such as a jump, a range-based for or what a macro has made; it has no children */
};

enum statement_role {
    ROLE_ITEM,
    ROLE_INIT,
    ROLE_CONDITION,
    ROLE_STEP,
    ROLE_BODY,
    ROLE_ELSE
};

/* Each also holds if it does for a part of the statement. */
enum statement_flag {
    STATEMENT_JUMPS = 1 << 0,         /* by goto, or by a break or continue of a loop around it */
    STATEMENT_ALLOCATES = 1 << 1,     /* it gets untyped memory from a call, or an array from new */
    STATEMENT_LENDS_LITERAL = 1 << 2, /* it takes the address of a compound literal, which lives in the frame */
    STATEMENT_HAS_TEMPORARY = 1 << 3, /* one that may have a destructor */
};

struct statement {
    int32_t parent;
    int32_t end; /* the index after its last descendant */
    uint8_t kind, role, flags;
    bool never_ends;  /* it is a call of a function such as exit() */
    struct span span; /* with the semicolon, unless it is a condition, a step or a variable */
    uint32_t mark;    /* of a declaration: where its specifiers end. Of a for: where its first semicolon ends. */
    uint64_t tree;    /* its fingerprint */
    uint64_t shape;   /* the same without the values of constants */
};

/* ---- Parameters and automatic variables, except those inside an opaque statement ---- */

enum initializer_style {
    INITIALIZER_NONE,
    INITIALIZER_EQUALS,
    INITIALIZER_PARENTHESES,
    INITIALIZER_BRACES
};

struct variable {
    int32_t statement; /* NONE for a parameter */
    uint32_t name;
    uint32_t obstacle; /* a clause that says why it can't outlive its frame, or "" */
    struct span name_span;
    uint32_t declarator_end;
    struct span initializer; /* without the =, but with any brackets */
    uint32_t bound;          /* of an array that takes it from its initializer; otherwise 0 */
    uint8_t style;
    bool is_array, is_reference, is_closure;
    bool is_number, is_pointer;
    bool is_deduced;  /* with auto, or from a constructor's arguments */
    bool is_constant; /* C++ may need its value at compile time */
    bool may_have_destructor;
    bool is_plain; /* to initialize one does nothing but to set its bytes */
    uint64_t size, alignment;
    uint64_t type; /* a hash of its type's name, without qualifiers or bounds */
};

/* Where a statement names a variable. */
struct use {
    int32_t variable, statement;
    uint32_t offset;
    struct span macro; /* the call that it stands in; empty if none */
    uint64_t member;   /* a hash of the member that it goes on to, or 0 for the whole */
    bool is_assigned;  /* by =, += or ++ */
    bool may_write;    /* that, or its address or a reference to it is taken */
    bool is_spelled;   /* the token at `offset` can be replaced, to no other effect */
    bool is_in_decltype, is_in_sizeof;
};

/* ---- What statements do ---- */

/* A call, or else an operator that writes. */
struct effect {
    int32_t statement;
    struct span span;
    uint64_t callee;      /* a hash of its name; 0 for an operator */
    uint64_t tree;        /* its fingerprint */
    uint32_t result;      /* the name of its type, if that is void or comes back in registers; otherwise "" */
    bool is_root;         /* the whole of its statement or initializer */
    bool builds_in_place; /* its result, which has a destructor, is the variable that it initializes */
    bool is_conditional;  /* it follows &&, || or ? */
    bool is_in_macro;
};

/* One function calls another. These cover what the function leads to in its unit. */
struct call_edge {
    uint64_t caller, callee;
};

enum {
    ACCESS_DEPTH = 4
};

/* A part of an object that is named from a local, a global or `this`, also through pointers: game->cells[2].hp. */
struct access {
    int32_t statement;
    uint32_t offset;
    int32_t variable;               /* that the way begins with, or NONE */
    uint64_t root;                  /* if not, a hash of what it does begin with */
    uint64_t members[ACCESS_DEPTH]; /* as in struct use; zeros follow */
    uint64_t indexes;               /* a hash of them if all are constants, or else 0 */
    uint32_t index_count;
    uint32_t name; /* of the global that the way begins with */
    bool is_assigned, is_read;
};

/* An initializer or a plain assignment gives each part of its target a value. */
struct store {
    int32_t statement;
    int32_t variable;   /* that holds the target, or NONE */
    uint64_t path;      /* a hash of the way to the part, as in ball.at[1] */
    uint64_t member;    /* as in struct use */
    uint64_t base;      /* a hash of the way to the object that `first_bit` counts in */
    uint64_t first_bit; /* of the part, */
    uint64_t bit_count;
    uint64_t target_bit; /* and of the statement's whole target */
    uint64_t value;      /* a fingerprint; 0 for zero */
    uint64_t bits;       /* with `is_number` */
    struct span span;    /* of the value; empty if it is implied */
    struct span target;  /* of an assignment's left side; empty if that has no address */
    bool is_number;      /* the value is a constant number */
    bool has_effects;    /* in the value */
    bool can_be_skipped; /* the value is a scalar, with a text of its own */
};

/* A condition in postfix form. Only one that is made of integer constants and parameters has these. */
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
    int64_t value; /* or the variable's index */
};

/* ---- The whole ---- */

struct function_head {
    uint32_t name;
    struct span span;
    uint32_t top;      /* where the outermost declaration around it begins */
    uint32_t obstacle; /* a clause that says why no call of it can be resumed, or "" */
    uint32_t obstacle_at;
    bool is_cxx;
    bool calls_alloca;
};

enum function_table {
    TABLE_HEAD, /* empty if there is no function there */
    TABLE_STATEMENTS,
    TABLE_VARIABLES,
    TABLE_USES,
    TABLE_EFFECTS,
    TABLE_CALL_EDGES,
    TABLE_ACCESSES,
    TABLE_STORES,
    TABLE_TERMS,
};

/* QUESTION_DESTRUCTORS is about the same function. Its first table has a row for each variable that has one. */
struct destructor {
    int32_t variable;
    uint32_t symbol, base_symbol; /* a compiler may let the second serve for the first */
    uint64_t count;               /* of elements */
};
DEFINE_LIST(destructor_list, struct destructor);

/* So is QUESTION_SURROUNDINGS. Its first table is one uint64_t: the fingerprint of all else that the project's files
 * declare in the unit. */
