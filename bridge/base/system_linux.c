/* system.h for Linux, which gives most of these facts as files in /proc. */
#include "base/system.h"

#include "base/file.h"
#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    TEXT_LIMIT = 1 << 16
};

char *system_program_link(int pid) {
    return string_format("/proc/%d/exe", pid);
}

char *system_folder_link(int pid) {
    return string_format("/proc/%d/cwd", pid);
}

bool system_is_virtual(const char *path) {
    return string_starts_with(path, "/proc/") || string_starts_with(path, "/sys/");
}

void system_boot_id(struct buffer *id) {
    file_read("/proc/sys/kernel/random/boot_id", TEXT_LIMIT, id);
}

bool system_has_ended(int pid) {
    struct pollfd end = {.fd = system_open_process(pid), .events = POLLIN};
    if (end.fd < 0)
        return kill(pid, 0) != 0 && errno == ESRCH;
    bool ended = poll(&end, 1, 0) > 0;
    close(end.fd);
    return ended;
}

/* The number that follows `label` in a file, or `otherwise`. */
static uint64_t read_number(const char *path, const char *label, int base, uint64_t otherwise) {
    struct buffer text = {0};
    const char *found = file_read(path, TEXT_LIMIT, &text) ? strstr(buffer_string(&text), label) : NULL;
    uint64_t number = found ? strtoull(found + strlen(label), NULL, base) : otherwise;
    buffer_deinit(&text);
    return number;
}

static uint64_t read_status(int pid, const char *label, int base, uint64_t otherwise) {
    char *path = string_format("/proc/%d/status", pid);
    uint64_t number = read_number(path, label, base, otherwise);
    free(path);
    return number;
}

bool system_catches_signal(int pid, int signal) {
    return read_status(pid, "\nSigCgt:", 16, UINT64_MAX) >> (signal - 1) & 1;
}

int system_tracer(int pid) {
    return (int)read_status(pid, "\nTracerPid:", 10, 0);
}

int system_ptrace_scope(void) {
    return (int)read_number("/proc/sys/kernel/yama/ptrace_scope", "", 10, 0);
}

bool system_thread_is_named(int pid, int thread, const char *name) {
    char *path = string_format("/proc/%d/task/%d/comm", pid, thread), *line = string_format("%s\n", name);
    struct buffer text = {0};
    bool same = file_read(path, TEXT_LIMIT, &text) && string_equal(buffer_string(&text), line);
    buffer_deinit(&text);
    free(line);
    free(path);
    return same;
}

/* Where the kernel shares processors out among sessions (see "autogroup" in sched(7)), a process's nice value counts
 * only within its own session. The kernel allows ten changes of a session's value a second, system-wide. */
bool system_lower_session(int pid, int nice) {
    char *path = string_format("/proc/%d/autogroup", pid), *text = string_format("%d", nice);
    bool settled = file_write(path, text, strlen(text)) || errno != EAGAIN;
    free(text);
    free(path);
    return settled;
}

void system_kill_on_hang_up(int end, int owner) {
    fcntl(end, F_SETOWN, owner);
    fcntl(end, F_SETSIG, SIGKILL);
    fcntl(end, F_SETFL, O_ASYNC);
}

/* The bridge holds both ends of a pipe, and whichever closes first signals through the other. */
void tether_init(struct tether *tether, int pid) {
    *tether = (struct tether){0};
    if (pid <= 0 || pipe2(tether->ends, O_CLOEXEC) != 0)
        return;
    system_kill_on_hang_up(tether->ends[0], pid);
    system_kill_on_hang_up(tether->ends[1], pid);
}

void tether_deinit(struct tether *tether) {
    for (int i = 0; tether->ends[0] && i < 2; i++)
        fcntl(tether->ends[i], F_SETFL, 0);
    for (int i = 0; tether->ends[0] && i < 2; i++)
        close(tether->ends[i]);
    *tether = (struct tether){0};
}

int system_open_process(int pid) {
    return (int)syscall(SYS_pidfd_open, pid, 0);
}

void system_kill_process(int descriptor) {
    syscall(SYS_pidfd_send_signal, descriptor, SIGKILL, NULL, 0);
}

int system_open_signals(const sigset_t *set) {
    return signalfd(-1, set, SFD_CLOEXEC | SFD_NONBLOCK);
}

bool system_take_signal(int descriptor, struct system_signal *signal) {
    struct signalfd_siginfo info;
    if (read(descriptor, &info, sizeof info) != sizeof info)
        return false;
    *signal = (struct system_signal){
        .number = (int)info.ssi_signo, .sender = (int)info.ssi_pid, .from_kernel = info.ssi_code == SI_KERNEL};
    return true;
}

size_t system_resident_size(int pid) {
    char *path = string_format("/proc/%d/statm", pid);
    struct buffer sizes = {0};
    const char *second = file_read(path, 4096, &sizes) ? strchr(buffer_string(&sizes), ' ') : NULL;
    size_t pages = second ? strtoul(second, NULL, 10) : 0;
    buffer_deinit(&sizes);
    free(path);
    return pages * (size_t)sysconf(_SC_PAGESIZE);
}
