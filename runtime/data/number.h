/* Numbers of any width and kind, bit-fields included. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct number_format {
    unsigned kind; /* enum wire_number */
    unsigned size;
    unsigned shift, bits; /* of a bit-field; 0 bits otherwise */
};

struct number {
    unsigned kind;
    uint64_t integer; /* sign-extended if it is signed */
    long double real;
};

struct number number_load(uint64_t address, struct number_format format);
/* Converts as a C assignment does. A real number beyond the range of an integer gives the nearest one. */
void number_store(uint64_t address, struct number_format format, struct number number);
long double number_real(struct number number);
