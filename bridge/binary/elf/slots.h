/* A slot is a word of an image that the dynamic linker fills in: an entry of the GOT, or a pointer in a variable or in
 * code. What a slot points at is told by the image's dynamic relocations, not by its bytes. */
#pragma once

#include "binary/elf/image.h"

struct image_slot {
    uint64_t address; /* in the game */
    const char *name; /* of the symbol that it points at, or null if it points into the image itself */
    uint64_t value;   /* the address that it points at; with a name, what is added to the symbol's address */
    bool in_table;    /* it is an entry of the GOT */
};

/* All slots, by address. */
const struct image_slot *image_slots(struct image *image, size_t *count);
/* The initial value of the pointer at an address in the game, whether or not it is a slot. */
struct image_slot image_pointer(struct image *image, uint64_t address);
/* The name of the function that the PLT entry at an address in the game leads to, or null. */
const char *image_stub_target(struct image *image, uint64_t address);

/* For image_destroy(). Accepts null. */
void slot_index_destroy(struct slot_index *self);
