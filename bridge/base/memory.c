#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *require(void *block) {
    if (!block) {
        fputs("graft: out of memory\n", stderr);
        abort();
    }
    return block;
}

void *memory_alloc(size_t size) {
    return require(calloc(1, size ? size : 1));
}

void *memory_resize(void *block, size_t count, size_t size) {
    return require(reallocarray(block, count ? count : 1, size));
}

void *memory_copy(const void *bytes, size_t size) {
    char *copy = require(malloc(size + 1));
    if (size)
        memcpy(copy, bytes, size);
    copy[size] = 0;
    return copy;
}

static uint64_t mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93U;
    return hash ^ hash >> 29;
}

uint64_t memory_hash(uint64_t seed, const void *bytes, size_t size) {
    uint64_t hash = mix(seed + 1, size);
    for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
        uint64_t word = 0;
        if (size - at >= sizeof word)
            memcpy(&word, (const char *)bytes + at, sizeof word);
        else
            memcpy(&word, (const char *)bytes + at, size - at);
        hash = mix(hash, word);
    }
    return hash;
}

char *string_copy(const char *string) {
    return string ? memory_copy(string, strlen(string)) : NULL;
}

char *string_vformat(const char *format, va_list arguments) {
    char *string = NULL;
    return require(vasprintf(&string, format, arguments) < 0 ? NULL : string);
}

char *string_format(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *string = string_vformat(format, arguments);
    va_end(arguments);
    return string;
}

bool string_equal(const char *a, const char *b) {
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool string_starts_with(const char *string, const char *prefix) {
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool string_ends_with(const char *string, const char *suffix) {
    size_t length = strlen(string), tail = strlen(suffix);
    return length >= tail && strcmp(string + length - tail, suffix) == 0;
}
