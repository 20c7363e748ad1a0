/* Files and paths. A function that returns false leaves the reason in errno. The caller frees returned strings. */
#pragma once

#include "base/buffer.h"

#include <stdbool.h>

/* Appends the file to `contents`. Fails with EFBIG if it is longer than `limit` bytes. */
bool file_read(const char *path, size_t limit, struct buffer *contents);
/* Creates or replaces a file that only the user can read. */
bool file_write(const char *path, const void *bytes, size_t size);
/* Makes a folder that only the user can enter, and the missing folders above it. */
void folder_make(const char *path);
/* Removes a folder with all that is in it, without following links. */
void folder_remove(const char *path);

/* `path` as seen from `directory` (null for the current one): absolute, with links and dots resolved as far as the
 * path exists. This is the form in which the bridge compares and reports all files. */
char *path_resolve(const char *directory, const char *path);
/* The path without its last component, as dirname() gives it. */
char *path_directory(const char *path);
/* The last component, which points into `path`. */
const char *path_name(const char *path);
char *path_of_own_program(void);
/* A file of Graft's own installation or build folder, such as "lib/libgraft.so". */
char *path_in_installation(const char *relative);
