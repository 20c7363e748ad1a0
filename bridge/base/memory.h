/* Allocation and strings. Everything here is released with free(). Running out of memory ends the bridge, which the
 * game survives; no caller checks for null. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Zeroed. */
void *memory_alloc(size_t size) __attribute__((returns_nonnull, malloc));
/* Like reallocarray(): new memory is not zeroed. */
void *memory_resize(void *block, size_t count, size_t size) __attribute__((returns_nonnull));
/* A copy followed by a NUL byte. */
void *memory_copy(const void *bytes, size_t size) __attribute__((returns_nonnull, malloc));

/* A fast hash, not a cryptographic one. Pass 0 as the seed, or an earlier result to go on from it. */
uint64_t memory_hash(uint64_t seed, const void *bytes, size_t size);

/* Null gives null. */
char *string_copy(const char *string);
char *string_format(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));
char *string_vformat(const char *format, va_list arguments) __attribute__((format(printf, 1, 0), returns_nonnull));
/* Two nulls are equal. */
bool string_equal(const char *a, const char *b);
bool string_starts_with(const char *string, const char *prefix);
bool string_ends_with(const char *string, const char *suffix);
