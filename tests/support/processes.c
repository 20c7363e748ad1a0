/* Starts, reads from and ends a rig's processes. There are no threads: whatever a test waits for, rig_pump() reads all
 * channels, so that no process blocks on a full pipe and the log keeps the order of things. */
#include "support/processes.h"

#include "base/file.h"
#include "support/adapter.h"
#include "support/events.h"
#include "wire/folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <uv.h>
#include <wordexp.h>

enum {
    DEFAULT_WAIT_S = 60,
    GRACE_MS = 3000
};

struct rig_processes {
    struct channel channels[CHANNEL_COUNT];
};

void rig_processes_init(struct rig *rig) {
    /* A process whose parent ends becomes a child of the test, which can then kill and reap it. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    signal(SIGPIPE, SIG_IGN);
    rig->parts->processes = rig_keep(rig, memory_alloc(sizeof *rig->parts->processes));
    for (int i = 0; i < CHANNEL_COUNT; i++)
        rig_channel(rig, i)->descriptor = -1;
}

struct channel *rig_channel(struct rig *rig, enum channel_name name) {
    return &rig->parts->processes->channels[name];
}

static uint64_t now_ms(void) {
    return uv_hrtime() / 1000000;
}

uint64_t rig_deadline(void) {
    const char *seconds = getenv("GRAFT_TEST_WAIT_S");
    return now_ms() + 1000 * (seconds ? strtoull(seconds, NULL, 10) : DEFAULT_WAIT_S);
}

void rig_add_words(struct rig *rig, struct string_list *arguments, const char *words) {
    wordexp_t split;
    if (!words)
        return;
    if (wordexp(words, &split, WRDE_NOCMD))
        rig_fail(rig, "can't split into words: %s", words);
    for (size_t i = 0; i < split.we_wordc; i++)
        list_push(arguments, rig_keep(rig, string_copy(split.we_wordv[i])));
    wordfree(&split);
}

int rig_open_channel(struct rig *rig, enum channel_name name) {
    struct channel *channel = &rig->parts->processes->channels[name];
    int ends[2];
    assert_return_code(pipe2(ends, O_CLOEXEC), 0);
    close(channel->descriptor);
    buffer_deinit(&channel->unread);
    channel->descriptor = ends[0];
    return ends[1];
}

static _Noreturn void exec_in_child(const struct rig *rig, char **arguments, struct rig_streams streams) {
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    signal(SIGPIPE, SIG_DFL);
    signal(SIGINT, SIG_DFL); /* a shell ignores it for a test that it runs in the background */
    dup2(streams.input >= 0 ? streams.input : open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(streams.output, STDOUT_FILENO);
    dup2(streams.errors, STDERR_FILENO);
    if (chdir(rig->folder) == 0)
        execvp(arguments[0], arguments);
    perror(arguments[0]);
    _exit(127);
}

pid_t rig_spawn(struct rig *rig, struct string_list *arguments, struct rig_streams streams) {
    buffer_format(&rig->parts->log, "* $");
    for (size_t i = 0; i < arguments->count; i++)
        buffer_format(&rig->parts->log, " %s", arguments->items[i]);
    buffer_format(&rig->parts->log, "\n");

    pid_t pid = fork();
    if (pid == 0)
        exec_in_child(rig, arguments->items, streams);
    list_clear(arguments);
    close(streams.input);
    close(streams.output);
    if (streams.errors != streams.output)
        close(streams.errors);
    if (pid < 0)
        rig_fail(rig, "can't start a process");
    return pid;
}

static void receive(struct rig *rig, enum channel_name name) {
    struct channel *channel = &rig->parts->processes->channels[name];
    char bytes[65536];
    ssize_t size = read(channel->descriptor, bytes, sizeof bytes);
    if (size <= 0) {
        close(channel->descriptor);
        channel->descriptor = -1;
        return;
    }
    if (name != CHANNEL_EVENT_WATCH)
        buffer_append(&channel->unread, bytes, (size_t)size);
    if (name == CHANNEL_TERMINAL || name == CHANNEL_ADAPTER_ERRORS || name == CHANNEL_COMMAND)
        buffer_append(&rig->parts->log, bytes, (size_t)size);
}

static bool receive_any(struct rig *rig, uint64_t deadline) {
    struct pollfd waits[CHANNEL_COUNT];
    for (int i = 0; i < CHANNEL_COUNT; i++)
        waits[i] = (struct pollfd){.fd = rig->parts->processes->channels[i].descriptor, .events = POLLIN};
    uint64_t now = now_ms();
    if (now >= deadline || poll(waits, CHANNEL_COUNT, (int)(deadline - now)) == 0)
        return false;
    for (int i = 0; i < CHANNEL_COUNT; i++)
        if (waits[i].revents)
            receive(rig, i);
    return true;
}

static bool is_open(const struct rig *rig, enum channel_name name) {
    return rig->parts->processes->channels[name].descriptor >= 0;
}

void rig_pump(struct rig *rig, uint64_t deadline, const char *awaited) {
    bool alive = is_open(rig, CHANNEL_TERMINAL) || is_open(rig, CHANNEL_ADAPTER) ||
                 is_open(rig, CHANNEL_ADAPTER_ERRORS) || is_open(rig, CHANNEL_COMMAND);
    if (!receive_any(rig, alive ? deadline : now_ms() + 10))
        rig_fail(rig, "%s while waiting for %s", alive ? "timed out" : "all processes have ended", awaited);
    rig_read_event_file(rig);
    rig_read_messages(rig);
}

int rig_reap(struct rig *rig, pid_t pid, enum channel_name name) {
    for (uint64_t deadline = rig_deadline(); is_open(rig, name);)
        rig_pump(rig, deadline, "a process to end");
    int status = 0;
    waitpid(pid, &status, 0);
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

const char *rig_run(struct rig *rig, int status, struct string_list *arguments) {
    int output = rig_open_channel(rig, CHANNEL_COMMAND);
    int actual = rig_reap(rig, rig_spawn(rig, arguments, (struct rig_streams){-1, output, output}), CHANNEL_COMMAND);
    if (actual != status)
        rig_fail(rig, "the command ended with status %d, not %d", actual, status);
    return rig_keep(rig, buffer_release(&rig->parts->processes->channels[CHANNEL_COMMAND].unread));
}

bool rig_is_child(pid_t pid) {
    siginfo_t info;
    return pid > 0 && waitid(P_PID, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT) == 0;
}

/* A killed game or bridge leaves its socket behind. */
static void remove_sockets(struct rig *rig, pid_t pid) {
    char folder[WIRE_FOLDER_SIZE];
    if (!wire_folder(folder))
        return;
    folder_remove(rig_format(rig, "%s/game-%d", folder, pid));
    folder_remove(rig_format(rig, "%s/session-%d", folder, pid));
}

/* All children are killed before any is awaited, because a traced process can't be reaped while its debugger lives. */
static bool kill_children(struct rig *rig) {
    DIR *processes = opendir("/proc");
    if (!processes)
        return false;
    bool found = false;
    for (struct dirent *entry; (entry = readdir(processes));) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        if (rig_is_child(pid)) {
            kill(pid, SIGKILL);
            found = true;
        }
    }
    closedir(processes);
    pid_t ended = found ? wait(NULL) : 0;
    if (ended > 0)
        remove_sockets(rig, ended);
    return found;
}

void rig_processes_deinit(struct rig *rig) {
    uint64_t deadline = now_ms() + GRACE_MS;
    while ((is_open(rig, CHANNEL_TERMINAL) || is_open(rig, CHANNEL_ADAPTER)) && receive_any(rig, deadline))
        continue;
    while (kill_children(rig))
        continue;
    for (int i = 0; i < CHANNEL_COUNT; i++) {
        close(rig_channel(rig, i)->descriptor);
        buffer_deinit(&rig_channel(rig, i)->unread);
    }
}
