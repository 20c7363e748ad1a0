/* Implements process.h, mostly with /proc. */
#include "system/process.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    FIRST_DESCRIPTOR = 200
};

bool process_is_privileged(void) {
    return getauxval(AT_SECURE);
}

bool process_is_launcher(void) {
    char path[PATH_MAX] = {0};
    return readlink("/proc/self/exe", path, sizeof path - 1) > 0 &&
           (strncmp(path, "/usr/bin/", 9) == 0 || strncmp(path, "/bin/", 5) == 0 ||
            strncmp(basename(path), "lldb-dap", 8) == 0);
}

/* An ended main thread stays listed, but has no executable. The list's link count is 2 plus the number of threads. */
bool process_is_last_thread(void) {
    struct stat status;
    char byte;
    return readlink("/proc/self/exe", &byte, 1) < 0 && stat("/proc/self/task", &status) == 0 && status.st_nlink == 4;
}

void process_read_file(const char *path, char *text, size_t size) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t got = descriptor < 0 ? 0 : read(descriptor, text, size - 1);
    text[got > 0 ? got : 0] = 0;
    if (descriptor >= 0)
        close(descriptor);
}

bool process_signal_is_from_debugger(const siginfo_t *info) {
    static const char field[] = "\nTracerPid:";
    char status[1024];
    if (info->si_code != SI_USER || !info->si_pid)
        return false;
    process_read_file("/proc/self/status", status, sizeof status);
    const char *line = strstr(status, field);
    return line && strtol(line + sizeof field - 1, NULL, 10) == info->si_pid;
}

void process_name_thread(const char *name) {
    prctl(PR_SET_NAME, name);
}

int descriptor_set_aside(int descriptor) {
    int moved = descriptor < 0 ? -1 : fcntl(descriptor, F_DUPFD_CLOEXEC, FIRST_DESCRIPTOR);
    if (moved < 0)
        return descriptor;
    close(descriptor);
    return moved;
}
