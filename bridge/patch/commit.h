/* The changes that the runtime makes to the game in one step. A zeroed commit is empty. */
#pragma once

#include "base/buffer.h"
#include "binary/arch/arch.h"

#include <stdbool.h>
#include <stdint.h>

struct commit {
    struct buffer migration;  /* for runtime/data; runs first, and may still refuse */
    struct buffer writes;     /* of struct wire_write, each followed by its bytes padded to 8 */
    struct number_list calls; /* the addresses of void functions to run once the other threads go on */
};

void commit_write(struct commit *commit, uint64_t address, const void *bytes, size_t size);
void commit_write_code(struct commit *commit, struct machine_code code);
/* Writes those bits of one byte that are set in `mask`. */
void commit_write_bits(struct commit *commit, uint64_t address, uint8_t byte, uint8_t mask);
/* The body of WIRE_COMMIT, and how long it is. */
size_t commit_encoded_size(const struct commit *commit);
void commit_encode(const struct commit *commit, uint32_t serial, struct buffer *body);
void commit_deinit(struct commit *commit);
