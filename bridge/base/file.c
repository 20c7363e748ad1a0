#include "base/file.h"

#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <uv.h>

static bool close_keeping_errno(int descriptor, bool result) {
    int error = errno;
    close(descriptor);
    errno = error;
    return result;
}

bool file_read(const char *path, size_t limit, struct buffer *contents) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return false;
    struct stat status;
    if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) && (size_t)status.st_size > limit) {
        errno = EFBIG;
        return close_keeping_errno(descriptor, false);
    }
    char chunk[65536];
    size_t total = 0;
    ssize_t got;
    while ((got = TEMP_FAILURE_RETRY(read(descriptor, chunk, sizeof chunk))) > 0) {
        total += (size_t)got;
        if (total > limit) {
            errno = EFBIG;
            break;
        }
        buffer_append(contents, chunk, (size_t)got);
    }
    return close_keeping_errno(descriptor, got == 0);
}

bool file_write(const char *path, const void *bytes, size_t size) {
    int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (descriptor < 0)
        return false;
    size_t done = 0;
    ssize_t wrote;
    while (done < size && (wrote = TEMP_FAILURE_RETRY(write(descriptor, (const char *)bytes + done, size - done))) > 0)
        done += (size_t)wrote;
    return close_keeping_errno(descriptor, done == size);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

void folder_make(const char *path) {
    char *parent = path_directory(path);
    if (access(parent, F_OK) != 0 && strlen(parent) < strlen(path))
        folder_make(parent);
    mkdir(path, 0700);
    free(parent);
}

void folder_remove(const char *path) {
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

char *path_resolve(const char *directory, const char *path) {
    char *joined = path[0] == '/' || !directory ? string_copy(path) : string_format("%s/%s", directory, path);
    if (strlen(joined) >= PATH_MAX) /* no file has such a name */
        return joined;
    char *resolved = realpath(joined, NULL);
    if (!resolved) {
        char *parent = path_directory(joined);
        if (strlen(parent) >= strlen(joined) && strchr(joined, '/')) {
            free(parent);
            return joined;
        }
        char *folder = string_equal(parent, joined) ? string_copy(parent) : path_resolve(NULL, parent);
        resolved = string_format("%s/%s", string_equal(folder, "/") ? "" : folder, path_name(joined));
        free(folder);
        free(parent);
    }
    free(joined);
    return resolved;
}

char *path_directory(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? memory_copy(path, slash == path ? 1 : (size_t)(slash - path)) : string_copy(".");
}

const char *path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *path_of_own_program(void) {
    char path[PATH_MAX] = "";
    uv_exepath(path, &(size_t){sizeof path});
    return string_copy(path);
}

char *path_in_installation(const char *relative) {
    char *program = path_of_own_program();
    char *bin = path_directory(program);
    char *prefix = path_directory(bin);
    char *path = path_resolve(prefix, relative);
    free(prefix);
    free(bin);
    free(program);
    return path;
}
