/* The processes that a rig starts, and the channels through which their output arrives. */
#pragma once

#include "support/parts.h"

struct channel {
    int descriptor; /* -1 when closed */
    struct buffer unread;
};

enum channel_name {
    CHANNEL_FRAMES,         /* what the game's frames print */
    CHANNEL_EVENT_WATCH,    /* inotify, on the events file */
    CHANNEL_TERMINAL,       /* what `graft run` prints */
    CHANNEL_ADAPTER,        /* the messages of `graft dap` */
    CHANNEL_ADAPTER_ERRORS, /* the stderr of `graft dap`, or all that `graft attach` prints */
    CHANNEL_COMMAND,        /* what the command of rig_run() prints */
    CHANNEL_COUNT
};

/* A child's standard descriptors. `input` may be -1, for /dev/null. */
struct rig_streams {
    int input, output, errors;
};

void rig_processes_init(struct rig *rig);
/* Gives Graft a moment to end by itself, and then kills every process that stems from the test. */
void rig_processes_deinit(struct rig *rig);

struct channel *rig_channel(struct rig *rig, enum channel_name name);
/* Returns the write end of a new pipe that feeds the channel. */
int rig_open_channel(struct rig *rig, enum channel_name name);
/* Splits `words`, which may be null, as a shell would, and appends them to `arguments`. */
void rig_add_words(struct rig *rig, struct string_list *arguments, const char *words);
/* Starts a process in the project's folder. Closes the streams and empties `arguments`. */
pid_t rig_spawn(struct rig *rig, struct string_list *arguments, struct rig_streams streams);
/* Runs a command, which must end with `status`, and returns all that it printed. Empties `arguments`. */
const char *rig_run(struct rig *rig, int status, struct string_list *arguments);
/* Waits for the channel to close and then for the process, and returns its status as a shell would. */
int rig_reap(struct rig *rig, pid_t pid, enum channel_name name);
/* Whether `pid` is a child of the test that has not been reaped. */
bool rig_is_child(pid_t pid);
/* When a wait that begins now times out, in milliseconds of uv_hrtime(). */
uint64_t rig_deadline(void);
/* Blocks until something arrives on any channel, and parses any new events and DAP messages. Past the deadline it fails
 * the test, naming what was `awaited`. */
void rig_pump(struct rig *rig, uint64_t deadline, const char *awaited);
