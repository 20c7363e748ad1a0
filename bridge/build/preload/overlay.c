/* libgraft-overlay.so is preloaded into a compiler that works ahead of a save. It does two things there.
 *
 * It shows the compiler unsaved text in place of some files. The command and every path stay as they are, so includes,
 * __FILE__, debug info and messages come out as they will once the text is saved.
 *
 * It lists each file that the compiler opens or fails to find. A compiler's own list leaves out the latter, though a
 * header that appears earlier on the search path changes the result as much as an edit does. */
#include "build/preload/overlay.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    EXIT_UNTRACED = 125
};

/* A trace with a gap would vouch for a result that is out of date, so the compile fails instead. */
static void note(enum overlay_record kind, const char *path) {
    const char *folder = getenv(OVERLAY_FOLDER_VARIABLE);
    char trace[PATH_MAX], directory[PATH_MAX] = "", record[2 * PATH_MAX];
    int error = errno;
    if (!folder)
        return;
    if (path[0] != '/' && !getcwd(directory, sizeof directory))
        _exit(EXIT_UNTRACED);
    snprintf(trace, sizeof trace, "%s/%s", folder, OVERLAY_TRACE);
    long size = snprintf(record, sizeof record, "%c%s%s%s", kind, directory, directory[0] ? "/" : "", path) + 1;
    long descriptor = syscall(SYS_openat, AT_FDCWD, trace, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (size > (long)sizeof record || syscall(SYS_write, descriptor, record, size) != size)
        _exit(EXIT_UNTRACED);
    close((int)descriptor);
    errno = error;
}

static void note_outcome(const char *path, bool succeeded, enum overlay_record kind) {
    if (succeeded || errno == ENOENT || errno == ENOTDIR)
        note(succeeded ? kind : OVERLAY_ABSENT, path);
}

/* If the overlay has a text for the path, returns `stand_in`, filled with that text's path. Else returns `path`. */
static const char *redirect(const char *path, char stand_in[PATH_MAX]) {
    const char *folder = getenv(OVERLAY_FOLDER_VARIABLE);
    char resolved[PATH_MAX], variable[sizeof OVERLAY_FILE_VARIABLE + 16];
    if (!folder || !getenv(OVERLAY_FILE_VARIABLE "0") || !realpath(path, resolved))
        return path;
    for (unsigned i = 0;; i++) {
        snprintf(variable, sizeof variable, "%s%u", OVERLAY_FILE_VARIABLE, i);
        const char *replaced = getenv(variable);
        if (!replaced)
            return path;
        if (strcmp(replaced, resolved) == 0) {
            snprintf(stand_in, PATH_MAX, "%s/%u", folder, i);
            return stand_in;
        }
    }
}

static int open_file(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    bool creates = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE;
    mode_t mode = creates ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    bool reads = (flags & O_ACCMODE) == O_RDONLY && !creates;
    char stand_in[PATH_MAX];
    const char *actual = reads ? redirect(path, stand_in) : path;
    int descriptor = (int)syscall(SYS_openat, AT_FDCWD, actual, flags, mode);
    if (reads)
        note_outcome(path, descriptor >= 0, actual == path ? OVERLAY_OPENED : OVERLAY_REPLACED);
    return descriptor;
}

static FILE *open_stream(const char *path, const char *mode) {
    FILE *(*next)(const char *, const char *) = (FILE * (*)(const char *, const char *)) dlsym(RTLD_NEXT, "fopen");
    bool reads = mode[0] == 'r' && !strchr(mode, '+');
    char stand_in[PATH_MAX];
    const char *actual = reads ? redirect(path, stand_in) : path;
    FILE *stream = next(actual, mode);
    if (reads)
        note_outcome(path, stream != NULL, actual == path ? OVERLAY_OPENED : OVERLAY_REPLACED);
    return stream;
}

static int get_status(const char *path, struct stat *status) {
    char stand_in[PATH_MAX];
    const char *actual = redirect(path, stand_in);
    int result = (int)syscall(SYS_newfstatat, AT_FDCWD, actual, status, 0);
    if (actual == path && (result != 0 || S_ISREG(status->st_mode)))
        note_outcome(path, result == 0, OVERLAY_SEEN);
    return result;
}

/* What stat() is in a program that was linked against a glibc older than 2.33. */
static int get_versioned_status(int version, const char *path, struct stat *status) {
    (void)version;
    return get_status(path, status);
}

#define EXPORT(function, name)                                                                                         \
    extern __typeof__(function) name##_export __asm__(#name) __attribute__((alias(#function)))

EXPORT(open_file, open);
EXPORT(open_file, open64);
EXPORT(open_file, __open_2);
EXPORT(open_file, __open64_2);
EXPORT(open_stream, fopen);
EXPORT(open_stream, fopen64);
EXPORT(get_status, stat);
EXPORT(get_status, stat64);
EXPORT(get_versioned_status, __xstat);
EXPORT(get_versioned_status, __xstat64);

__attribute__((constructor)) static void note_program(void) {
    char program[PATH_MAX];
    if (realpath("/proc/self/exe", program))
        note(OVERLAY_SEEN, program);
}
