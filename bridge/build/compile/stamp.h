/* A stamp is a file's times, inode and size. It tells whether the file has changed, without reading it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

/* Times are in nanoseconds, on the clock of the file system. A missing file has a stamp of zeros. */
struct stamp {
    int64_t modified;
    int64_t changed; /* moves also when a file is renamed into place, or its modification time is set back */
    uint64_t inode;
    int64_t size;
};

/* Zeros unless the path, which may be null, leads to a regular file. */
struct stamp stamp_of(const char *path);
bool stamp_equal(struct stamp a, struct stamp b);
/* No later than the time that a file written now would get. */
int64_t stamp_now(void);
/* Waits a few milliseconds, until stamp_now() is later than the time of every file written so far. */
void stamp_await_tick(void);
/* Converts to nanoseconds. */
int64_t stamp_time(struct timespec time);
