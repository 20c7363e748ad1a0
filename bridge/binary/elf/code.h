/* A function's machine code, for the questions that debug info doesn't answer. It is read from the image's file, which
 * has no breakpoints or redirections in it. */
#pragma once

#include "binary/arch/arch.h"
#include "binary/elf/image.h"

struct code {
    uint64_t start, end; /* in the game */
    struct instruction *instructions;
    /* 0 if no symbol says where the function is, or if any of its instructions is unknown: a part of a function would
     * give wrong answers, since the rest may jump into it. */
    size_t count;
};

/* Decodes the function that covers an address in the game. `image` may be null. */
void code_init(struct code *code, struct image *image, uint64_t address);
void code_deinit(struct code *code);

/* Whether the function has a return, or a jump to another function. */
bool code_can_return(const struct code *code);
/* Whether the instruction that covers `site` may be reached again after itself. */
bool code_loops_at(const struct code *code, uint64_t site);
