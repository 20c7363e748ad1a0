/* Loads and stores numbers by their format. The processor is assumed to be little-endian. */
#include "data/number.h"

#include "system/machine.h"
#include "wire/migration.h"

#include <string.h>

/* A bit-field of 64 bits may span nine bytes. */
__extension__ typedef unsigned __int128 wide;

static unsigned width_of(struct number_format format) {
    return format.bits ? format.bits : 8 * format.size;
}

static long double load_real(const void *bytes, unsigned size) {
    union {
        float as_float;
        double as_double;
        long double as_long_double;
    } real;
    memcpy(&real, bytes, size);
    if (size == sizeof real.as_float)
        return real.as_float;
    return size == sizeof real.as_double ? real.as_double : real.as_long_double;
}

struct number number_load(uint64_t address, struct number_format format) {
    struct number number = {.kind = format.kind};
    if (format.kind == WIRE_NUMBER_FLOAT) {
        number.real = load_real((const void *)address, format.size);
        return number;
    }
    wide bytes = 0;
    unsigned width = width_of(format), unused = 64 - width;
    memcpy(&bytes, (const void *)address, (format.shift + width + 7) / 8);
    uint64_t raised = (uint64_t)(bytes >> format.shift) << unused;
    number.integer = format.kind == WIRE_NUMBER_SIGNED ? (uint64_t)((int64_t)raised >> unused) : raised >> unused;
    return number;
}

long double number_real(struct number number) {
    if (number.kind == WIRE_NUMBER_FLOAT)
        return number.real;
    return number.kind == WIRE_NUMBER_SIGNED ? (long double)(int64_t)number.integer : (long double)number.integer;
}

static void store_real(void *bytes, unsigned size, long double value) {
    float as_float = (float)value;
    double as_double = (double)value;
    if (size == sizeof as_float)
        memcpy(bytes, &as_float, size);
    else if (size == sizeof as_double)
        memcpy(bytes, &as_double, size);
    else
        memcpy(bytes, &value, MACHINE_LONG_DOUBLE_BYTES);
}

static uint64_t nearest_integer(long double real, struct number_format format) {
    bool is_signed = format.kind == WIRE_NUMBER_SIGNED;
    uint64_t highest = UINT64_MAX >> (64 - width_of(format)) >> is_signed;
    int64_t lowest = is_signed ? -(int64_t)highest - 1 : 0;
    if (real >= highest)
        return highest;
    if (real <= lowest)
        return (uint64_t)lowest;
    if (real < 0)
        return (uint64_t)(int64_t)real;
    return real > 0 ? (uint64_t)real : 0;
}

void number_store(uint64_t address, struct number_format format, struct number number) {
    if (format.kind == WIRE_NUMBER_FLOAT) {
        store_real((void *)address, format.size, number_real(number));
        return;
    }
    uint64_t value = number.integer;
    if (format.kind == WIRE_NUMBER_BOOL)
        value = number_real(number) != 0;
    else if (number.kind == WIRE_NUMBER_FLOAT)
        value = nearest_integer(number.real, format);
    unsigned width = width_of(format), size = (format.shift + width + 7) / 8;
    wide bytes = 0, mask = (((wide)1 << width) - 1) << format.shift;
    memcpy(&bytes, (const void *)address, size);
    bytes = (bytes & ~mask) | ((wide)value << format.shift & mask);
    memcpy((void *)address, &bytes, size);
}
