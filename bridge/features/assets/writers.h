/* Asks the system whether any process has a file open for writing. Unlike the file's events, that also tells of a
 * writer who began before the watch did, and of one who has stalled. */
#pragma once

enum writers {
    WRITERS_NONE,
    WRITERS_SOME,
    WRITERS_UNKNOWN
};

enum writers file_writers(const char *path);
