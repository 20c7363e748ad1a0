/* The plan of a migration as the bridge sends it, and the runtime's report.
 *
 * The plan is a header followed by tables. Each struct wire_type describes one type twice, as the live data has it
 * ("old") and as the edit wants it ("new"), so walking live data and converting it read the same table. The types of a
 * type's fields and elements come before it in the table; only pointers refer forwards. */
#pragma once

#include <stdint.h>

enum {
    WIRE_NO_TYPE = 0, /* the first type stands for void, and for whatever is not understood */
    WIRE_DEPTH_LIMIT = 80,
};

enum wire_table {
    WIRE_TYPES,
    WIRE_FIELDS,
    WIRE_VALUES,
    WIRE_ROOTS,
    WIRE_RANGES,
    WIRE_TYPE_MARKERS,
    WIRE_SITES,
    WIRE_VPTRS,
    WIRE_TYPE_LISTS, /* of uint32_t */
    WIRE_NAMES,      /* of char */
    WIRE_TABLE_COUNT
};

struct wire_migration {
    struct {
        uint64_t offset; /* from the start of this header; a multiple of 8 */
        uint64_t count;
    } tables[WIRE_TABLE_COUNT];
};

enum wire_type_kind {
    WIRE_TYPE_OPAQUE,
    WIRE_TYPE_NUMBER,
    WIRE_TYPE_POINTER,
    WIRE_TYPE_ARRAY,
    WIRE_TYPE_STRUCT,
    WIRE_TYPE_UNION,
};

enum wire_number {
    WIRE_NUMBER_NONE,
    WIRE_NUMBER_SIGNED,
    WIRE_NUMBER_UNSIGNED,
    WIRE_NUMBER_BOOL,
    WIRE_NUMBER_FLOAT,
};

enum wire_type_flag {
    WIRE_CHANGED = 1 << 0,           /* copying its bytes is not enough */
    WIRE_HAS_POINTERS = 1 << 1,      /* it holds pointers, or bytes that may hide one */
    WIRE_MAY_HIDE_POINTERS = 1 << 2, /* any aligned word in it may be a pointer: a union, a wide integer or raw bytes */
    WIRE_BYTE = 1 << 3,              /* char, or another type of one byte that serves as raw memory */
    WIRE_FLEXIBLE = 1 << 4,          /* an array with no bound, or a struct that ends in one */
    WIRE_OPEN_ENDED = 1 << 5,        /* a struct that ends in an array of one, which may stand for more */
    WIRE_ONLY_IF_ZERO = 1 << 6,      /* it has no conversion, so all of its bytes must be zero */
    WIRE_UNCONVERTIBLE = 1 << 7,     /* it has no conversion, even if it is zero */
    WIRE_CANDIDATE = 1 << 8,         /* a changed type that a block of unknown type might have */
    WIRE_FLAG_SET = 1 << 9,          /* an enum whose values are single bits, which may be combined */
    WIRE_DEFAULTS = 1 << 10,         /* it, or a part of it, has defaults */
    WIRE_TEXT = 1 << 11,             /* an array of char, which keeps its terminator when it is cut short */
    WIRE_SIMPLE = 1 << 12,           /* a struct without defaults, whose kept fields are all runs or pointers */
    WIRE_DYNAMIC = 1 << 13,          /* a class that begins with a vptr */
    WIRE_DESTROYS = 1 << 14,         /* it, or a part of it, loses a member that has to be destroyed where it is */
    WIRE_MEMBER_POINTER = 1 << 15,   /* a pointer to a member of a class whose offsets or virtual functions change */
    WIRE_SHARED_PTR_BLOCK =
        1 << 16,                  /* make_shared()'s block, whose object is gone once the count after the vptr is 0 */
    WIRE_HELD_BY_LOCAL = 1 << 17, /* a candidate that some function holds by value */
    WIRE_POINTED_AT_BY_LOCAL = 1 << 18, /* a candidate that some function has a pointer to */
    WIRE_PARTLY_KNOWN = 1 << 19,        /* a class with a member that the debug info doesn't describe */
    WIRE_NODE_LINKS = 1 << 20,          /* the base of a container's nodes, and its head */
    WIRE_DROPS_VPTRS = 1 << 21,         /* a class whose vptrs, if it has any, have no counterparts */
    WIRE_NEEDS_VPTRS = 1 << 22,         /* such a class, whose complete objects get new vptrs */
    WIRE_HAD_DESTRUCTOR = 1 << 23,      /* so new[] has put a cookie (the element count) before an array of it */
    WIRE_HAS_DESTRUCTOR = 1 << 24,
    WIRE_NO_STORAGE = 1 << 25,  /* a union of the C++ library's, such as a string's: never an arena */
    WIRE_CHARACTER = 1 << 26,   /* a number of the kind that string literals are made of */
    WIRE_HAS_PAYLOAD = 1 << 27, /* the game allocates it with other data behind it */
};

/* How the nodes of a C++ container are linked. The links point at a base class that all such nodes share, so their type
 * doesn't tell what a node holds. */
enum wire_container_kind {
    WIRE_CONTAINER_NONE,
    WIRE_CONTAINER_FORWARD_LIST, /* the head and each node begin with a pointer to the next; the last is null */
    WIRE_CONTAINER_LIST,         /* the head and each node begin with pointers to the next and the previous */
    WIRE_CONTAINER_TREE, /* a color, then pointers to the parent and two children; the head's parent is the root */
};

/* One version of a type: before the edit, or after it. */
struct wire_layout {
    uint64_t size;
    uint64_t id;     /* equal for types that a pointer may treat as the same */
    uint64_t count;  /* of an array's elements */
    uint32_t number; /* enum wire_number */
    uint32_t reserved;
};

struct wire_type {
    struct wire_layout old, new;
    uint64_t defaults; /* the address of an object of the new type, from GRAFT_DEFAULTS(), or 0 */
    uint64_t callback; /* the address of the GRAFT_CONVERT() function, or 0 */
    uint32_t kind, flags;
    uint32_t alignment;
    uint32_t target;       /* of a pointer; an array's element; the flexible member of a struct, as a field index */
    uint32_t first, count; /* a struct's fields, in their old order and then the added ones; an enum's values */
    struct {
        uint32_t kind;        /* enum wire_container_kind */
        uint32_t head_offset; /* where the links to the nodes start */
        uint32_t node;        /* the type of a whole node */
    } container;
    struct {
        uint32_t offset, size;
    } tag; /* of a struct with alternatives, such as std::variant: the number that says which one it holds */
    struct {
        uint32_t first, count;
    } vptrs; /* the new ones, as rows of WIRE_VALUES: an offset, and what to store there */
    uint32_t reserved;
};

enum wire_field_state {
    WIRE_FIELD_KEPT,
    WIRE_FIELD_REMOVED,
    WIRE_FIELD_ADDED,
};

/* What a field's or a variable's name and surroundings suggest. */
enum wire_hint {
    WIRE_HINT_END = 1 << 0,        /* where one array ends and another begins, it means the end */
    WIRE_HINT_STORAGE = 1 << 1,    /* though a char *, it holds a generic container's elements */
    WIRE_HINT_VECTOR_END = 1 << 2, /* where a std::vector's elements end; the word before it says where they begin */
    /* The rest are for fields of any type. */
    WIRE_HINT_BASE = 1 << 3,           /* a base class, whose padding and virtual bases are not its own */
    WIRE_HINT_VIRTUAL_BASE = 1 << 4,   /* it is at this offset only in a complete object */
    WIRE_HINT_LITERAL = 1 << 5,        /* its helper runs none of the game's code, so it may run during the pause */
    WIRE_HINT_ALTERNATIVE = 1 << 6,    /* it is there only while its struct's tag equals its own */
    WIRE_HINT_FLATTENED_BASE = 1 << 7, /* a base that is listed only for pointers to it; its members are fields too */
};

struct wire_field {
    uint64_t old_offset, new_offset; /* an added field's old one is the new offset of the class that declares it */
    uint64_t helper; /* or 0: constructs an added member, given its object; or destroys a removed one, given itself */
    uint64_t tag;
    uint64_t run_size;  /* a run: unless this is 0, copying this many bytes carries over several fields */
    uint32_t run_count; /* how many fields the run covers, starting with this one */
    uint32_t type;
    uint32_t name;
    uint8_t state, hints;
    uint8_t has_pointers;                             /* its type has WIRE_HAS_POINTERS */
    uint8_t old_shift, old_bits, new_shift, new_bits; /* of a bit-field; 0 bits otherwise */
    uint8_t reserved[5];
};

/* An enumerator, before and after the edit. */
struct wire_value {
    int64_t old_value, new_value;
    uint64_t removed;
};

enum wire_root_kind {
    WIRE_ROOT_STATIC,
    WIRE_ROOT_THREAD_LOCAL, /* one thread's copy */
    WIRE_ROOT_LOCAL,
    WIRE_ROOT_REMOVED, /* the source no longer has it, so nothing has kept its pointers from going stale */
};

/* A variable: global, static, thread-local or local. The search for objects starts from these. */
struct wire_root {
    uint64_t address, size;
    uint64_t new_copy, new_copy_size; /* holds the new initializer; 0 unless the variable is rebuilt */
    uint64_t initial;        /* for a thread-local, whose new copy is still zeroed: where the initializer is, or 0 */
    uint64_t neighbour_size; /* of an object without debug info that begins where this one ends, or 0 */
    uint32_t type;
    uint8_t kind, hints;

    uint8_t moves;            /* the new copy becomes the variable; otherwise the result is written back */
    uint8_t unconstructed;    /* known of a static, whose new copy stays as it is; possible for a local */
    uint8_t may_precede_text; /* a string literal may begin where it ends */
    uint8_t character_size;   /* if it is an array of wide characters, which C types as plain numbers */
    uint8_t reserved[6];
};

enum wire_range_kind {
    WIRE_RANGE_UNTYPED,    /* any word may be a pointer, as in a library's variables */
    WIRE_RANGE_STACK,      /* likewise, but only as far as the stack's mapping goes */
    WIRE_RANGE_LIBC,       /* libc's variables: only its pointers to variables to destroy at exit are updated */
    WIRE_RANGE_NO_OBJECTS, /* holds none of the game's objects; it may overlap other ranges */
    WIRE_RANGE_REPLACED,   /* a slot of a variable that the edit gives a new value, so it may hold old code */
};

/* Memory without types. */
struct wire_range {
    uint64_t start, end;
    uint64_t kind;
};

/* A value that vptrs have: an address point in a vtable. A row whose offset is WIRE_OLD_CODE is instead the address of
 * a function that can't run with the new layouts, so no object may hold it. The rows are sorted by old_value. */
#define WIRE_OLD_CODE UINT64_MAX
struct wire_vptr {
    uint64_t old_value;
    uint64_t new_value; /* 0 if there is no vtable for such an object any more */
    uint64_t offset;    /* of the vptr in the complete object */
    uint64_t type;      /* of the complete object, if that is known */
};

/* A type marker is the static variable whose address GRAFT_BLOCK() passes. Its debug info tells the bridge the block's
 * type. */
struct wire_type_marker {
    uint64_t address;
    uint64_t type;
};

enum wire_site_kind {
    WIRE_SITE_FOREIGN, /* code without debug info */
    WIRE_SITE_GENERIC, /* a wrapper or a container, which allocates for its callers */
    WIRE_SITE_PLAIN,   /* it allocates for its own use */
};

/* An allocation site: a function that may have called malloc(). The rows are sorted. The first is empty, and stands for
 * all other code. */
struct wire_site {
    uint64_t start, end;
    uint32_t kind;
    uint32_t first_known, known_count;         /* the candidates that its unit defines */
    uint32_t first_mentioned, mentioned_count; /* what its locals and its result point at */
    uint32_t serves_the_game; /* a foreign site inside an allocator that the game can call, such as SDL_malloc() */
};

enum wire_refusal {
    WIRE_MIGRATED,
    WIRE_REFUSED_BAD_PLAN,
    WIRE_REFUSED_NO_MEMORY,
    WIRE_REFUSED_UNCONVERTIBLE,      /* `type` has no conversion */
    WIRE_REFUSED_REMOVED_ENUMERATOR, /* an object holds the removed `value` of `type` */
    WIRE_REFUSED_CALLBACK_CRASHED,
    WIRE_REFUSED_POINTS_AT_REMOVED, /* a pointer leads to a part of `type` that is gone */
    WIRE_REFUSED_POINTS_AT_RETYPED, /* a pointer and its target no longer agree on the type */
    WIRE_REFUSED_FIXED,             /* `type` is in a variable that can't be rebuilt */
    WIRE_REFUSED_INSIDE_UNTYPED,    /* `type` lies among raw bytes, as in an arena */
    WIRE_REFUSED_UNKNOWN_MEMORY,    /* `type` lies in neither a variable nor a block */
    WIRE_REFUSED_ALSO_UNTYPED,      /* an allocator or generic container holds the block too */
    WIRE_REFUSED_AMBIGUOUS_BLOCK,   /* a block that no pointer of its own type reaches may be a `type` */
    WIRE_REFUSED_ONLY_CAST,         /* only casts lead to `type`, and raw memory may hold one */
    WIRE_REFUSED_CONFLICTING_TYPES, /* pointers disagree on whether a block is a `type` */
    WIRE_REFUSED_AMBIGUOUS_WORD,    /* a small number may or may not be the address of a `type` */
    WIRE_REFUSED_ARENA_START,       /* a pointer may mean the arena, or the declared block at its start */
    WIRE_REFUSED_NO_VTABLE,         /* an object of `type` would be left with an outdated vtable */
    WIRE_REFUSED_MEMBER_POINTER,    /* a `type` that points to a member would lead to another */
    WIRE_REFUSED_OLD_CODE,          /* an object holds the function at `value` */
    WIRE_REFUSED_ARRAY_FROM_NEW,    /* `type` gains or loses its destructor */
    WIRE_REFUSED_END_OR_START,      /* a pointer may mean the end of an array, or the start of what follows */
    WIRE_REFUSED_PAYLOAD,           /* a block may be one `type` with other data behind it */
};

/* The variable or block that a refusal is about. */
struct wire_object {
    uint64_t address, size; /* of the whole variable or block; 0 if unknown */
    uint64_t site;          /* the return address of the call that allocated a block */
    int64_t root;           /* the index of a variable, or -1 */
};

/* Followed by a uint64_t for each type: how many objects of it were converted. */
struct wire_migration_report {
    uint32_t refusal;
    uint32_t type;
    int64_t value;
    struct wire_object object; /* what is in the way */
    struct wire_object holder; /* what holds the pointer to that */
};
