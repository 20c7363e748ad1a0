/* libgraft.so as a shared library: what it exports, and where it is loaded. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The runtime is compiled with hidden visibility. This marks a function that takes the place of one of libc's. */
#define RUNTIME_EXPORT __attribute__((visibility("default")))

/* The linker defines these at the start and the end of each image. */
extern __attribute__((visibility("hidden"))) const char __ehdr_start[], _end[];

/* Whether the address lies in the runtime's own code or variables. */
static inline bool library_contains(uint64_t address) {
    return address >= (uint64_t)__ehdr_start && address < (uint64_t)_end;
}
