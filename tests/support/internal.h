/* What the rig's files share, and tests don't need. */
#pragma once

#include "base/buffer.h"
#include "base/file.h"
#include "base/json.h"
#include "support/rig.h"

/* Bytes that come from another process. */
struct channel {
    int descriptor; /* -1 when closed */
    struct buffer unread;
};

enum channel_name {
    CHANNEL_FRAMES,      /* what the game's frames print */
    CHANNEL_EVENT_WATCH, /* inotify, on the events file */
    CHANNEL_TERMINAL,    /* what `graft run` prints */
    CHANNEL_ADAPTER,     /* the messages of `graft dap` */
    CHANNEL_ADAPTER_ERRORS,
    CHANNEL_COMMAND,
    CHANNEL_COUNT
};

DEFINE_LIST(test_breakpoint_list, struct test_breakpoint *);

DEFINE_LIST(block_list, void *);

DEFINE_LIST(file_edit_list, struct file_edit *);

DEFINE_LIST(target_list, struct target *);

struct rig_state {
    const char *scratch;    /* holds the project, the frames' FIFOs and the events file */
    struct block_list kept; /* freed at the end */
    size_t kept_for_good;   /* those from before the first rig_forget() */
    struct buffer log;
    struct channel channels[CHANNEL_COUNT];

    struct string_list written;  /* names, in order */
    struct file_edit_list edits; /* see files.c */
    struct target_list targets;  /* see build.c */
    const char *graft_flags, *graft_libs;
    bool built;

    pid_t terminal_pid, game_pid;
    int frame_requests, adapter_input, event_file;

    cJSON *events, *messages; /* arrays of all that came */
    int events_taken;
    struct json_list messages_taken;
    int last_request;
    struct test_breakpoint_list breakpoints; /* see debugger.c */
    bool told_of_saves;                      /* the adapter doesn't watch files */
};

/* rig.c */
struct rig *rig_create(enum variant compiler, enum variant driver);
/* Accepts null. */
void rig_destroy(struct rig *rig, bool passed);
/* Frees `block` when the test ends. */
void *rig_keep(struct rig *rig, void *block);
void rig_log(struct rig *rig, const char *format, ...) FORMATTED(2);
const char *rig_print_json(struct rig *rig, const cJSON *json);

/* processes.c */
struct rig_streams {
    int input, output, errors; /* the child's ends; input may be -1 */
};
void rig_add_words(struct rig *rig, struct string_list *arguments, const char *words);
/* Returns the write end of a new pipe that feeds the channel. */
int rig_open_channel(struct rig *rig, enum channel_name name);
/* Closes the streams and empties `arguments`. */
pid_t rig_spawn(struct rig *rig, struct string_list *arguments, struct rig_streams streams);
const char *rig_run(struct rig *rig, int status, struct string_list *arguments);
/* Waits for the channel to close, then for the process. */
int rig_reap(struct rig *rig, pid_t pid, enum channel_name name);
uint64_t rig_deadline(void);
/* Blocks until something arrives on any channel, and files it. Fails past the deadline. */
void rig_pump(struct rig *rig, uint64_t deadline, const char *awaited);
void rig_end_processes(struct rig *rig);

/* events.c */
void rig_read_event_file(struct rig *rig);
void rig_add_event(struct rig *rig, cJSON *event);

/* adapter.c */
void rig_read_messages(struct rig *rig);
cJSON *rig_parse_fields(struct rig *rig, const char *fields, ...);
int rig_send_arguments(struct rig *rig, const char *command, cJSON *arguments);
const cJSON *rig_successful_body(struct rig *rig, int request);
void rig_launch_in_adapter(struct rig *rig);

/* debugger.c. A null name means all files. */
void rig_send_breakpoints(struct rig *rig, const char *name, bool modified);
