/* Preloaded into the bridge and its tools, this makes the sessions' folders full or read-only, which root would not
 * notice of a mode. It acts while the link SWITCH exists, whose text is an errno and a part of the paths to fail. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define NEXT(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

static int fault_of(const char *path) {
    char text[64] = "", *part;
    if (!strstr(path, "/tmp/graft-") || readlink(SWITCH, text, sizeof text - 1) < 0)
        return 0;
    int fault = (int)strtol(text, &part, 10);
    return strstr(path, part) ? fault : 0;
}

/* On a full disk a file can be made, and the writes fail. Null stands for a failure at once. */
static const char *divert(const char *path) {
    int fault = fault_of(path);
    errno = fault;
    return !fault ? path : fault == ENOSPC ? "/dev/full" : NULL;
}

int open(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    int mode = va_arg(rest, int);
    va_end(rest);
    const char *real = flags & O_CREAT ? divert(path) : path;
    return real ? NEXT(open)(real, real == path ? flags : O_RDWR, mode) : -1;
}

FILE *fopen(const char *path, const char *mode) {
    const char *real = mode[0] == 'r' ? path : divert(path);
    return real ? NEXT(fopen)(real, mode) : NULL;
}

int mkdir(const char *path, mode_t mode) {
    errno = fault_of(path);
    return errno ? -1 : NEXT(mkdir)(path, mode);
}

int open64(const char *path, int flags, ...) __attribute__((alias("open")));
FILE *fopen64(const char *path, const char *mode) __attribute__((alias("fopen")));
