/* A function's machine code, for the questions that debug info doesn't answer. It is read from the image's file, which
 * has no breakpoints or redirections in it. */
#pragma once

#include "binary/arch/instruction.h"
#include "binary/image.h"

struct code {
    uint64_t start, end; /* in the game */
    struct instruction *instructions;
    size_t count; /* 0 if no symbol says where the function is */
};

/* Of the function that covers an address in the game. `image` may be null. */
void code_init(struct code *code, struct image *image, uint64_t address);
void code_deinit(struct code *code);

/* Whether it has a return, or a jump to another function. */
bool code_can_return(const struct code *code);
/* Whether the instruction that covers `site` may be reached again after itself. */
bool code_loops_at(const struct code *code, uint64_t site);
