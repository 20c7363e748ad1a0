/* Finds the library for a symbol that the game has never used, and that its linker therefore left out. */
#pragma once

#include "binary/program/program.h"

struct libraries;

/* `folder` is the project's. */
struct libraries *libraries_create(const char *folder);
void libraries_destroy(struct libraries *libraries);

/* Where a symbol was found. The pointers last as long as the struct libraries. */
struct library_find {
    const char *path;
    const char *libc; /* null, or the path of libc, which is to be linked after this library */
    /* Null unless the symbol is in one of the game's own archives. Then this is the archive member, which may share
     * state with the members that were linked, and so has to be bound like any object rather than linked. */
    const char *member;
    size_t member_size;
};

/* `compiler` is asked where its own library is. False if no library has the symbol. */
bool libraries_find(struct libraries *libraries, struct program *program, const char *compiler, const char *symbol,
                    struct library_find *found);
