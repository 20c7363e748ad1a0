/* system.h for Linux, which gives most of these facts as files in /proc. */
#include "base/system.h"

#include "base/file.h"
#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    TEXT_LIMIT = 1 << 16
};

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

int system_ptrace_scope(void) {
    struct buffer text = {0};
    bool is_restricted = file_read("/proc/sys/kernel/yama/ptrace_scope", TEXT_LIMIT, &text);
    int scope = is_restricted ? (int)strtol(buffer_string(&text), NULL, 10) : 0;
    buffer_deinit(&text);
    return scope;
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
    poll(&(struct pollfd){.fd = descriptor, .events = POLLIN}, 1, 1000);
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

size_t system_processor_count(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (size_t)CPU_COUNT(&allowed) : 1;
}
