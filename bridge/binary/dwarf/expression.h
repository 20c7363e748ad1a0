/* Evaluates DWARF expressions: the small stack programs that say where a frame keeps a register or a variable. */
#pragma once

#include "binary/pages.h"

#include <elfutils/libdw.h>

/* What an expression may refer to. Leave at 0 what is unknown: an expression that needs it gives PLACE_UNKNOWN. */
struct expression_context {
    struct pages *memory;
    const uint64_t *registers;  /* WIRE_REGISTER_COUNT of them */
    uint32_t known;             /* a bit for each of those that holds a value */
    uint64_t cfa;               /* for DW_OP_call_frame_cfa */
    uint64_t frame_base;        /* for DW_OP_fbreg */
    uint64_t bias;              /* added to DW_OP_addr */
    Dwarf_Attribute *attribute; /* that the expression is from, for DW_OP_addrx */
};

enum place_kind {
    PLACE_UNKNOWN,  /* optimized out, malformed, or beyond this evaluator */
    PLACE_MEMORY,   /* `number` is an address in the game */
    PLACE_REGISTER, /* `number` is DWARF's for the register, and may be past WIRE_REGISTER_COUNT */
    PLACE_VALUE     /* it is stored nowhere; `number` is the value */
};

struct place {
    enum place_kind kind;
    uint64_t number;
};

/* For a location in several parts, evaluate each part by itself: the operations between two DW_OP_piece. */
struct place expression_evaluate(const Dwarf_Op *operations, size_t count, const struct expression_context *context);
