/* Starts the game, and is the test's end of game/frames.h: a byte down one FIFO asks for a frame, and its line comes
 * back through another. A game's first line, marked by the byte 1, is its process id. */
#include "support/launch.h"

#include "support/adapter.h"
#include "support/build.h"
#include "support/events.h"
#include "support/processes.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Opened for both reading and writing, a FIFO neither blocks open() nor reaches its end when a game exits. */
static int open_fifo(struct rig *rig, const char *name) {
    const char *path = rig_format(rig, "%s/%s", rig->parts->scratch, name);
    assert_return_code(mkfifo(path, 0600), 0);
    return open(path, O_RDWR | O_CLOEXEC);
}

struct rig_launch {
    pid_t terminal_pid; /* `graft run`, or the game if it runs alone */
    pid_t game_pid;     /* 0 until the game has sent its greeting */
    int frame_requests; /* the FIFO that the game reads */
};

void rig_launch_init(struct rig *rig) {
    rig->parts->launch = rig_keep(rig, memory_alloc(sizeof *rig->parts->launch));
    rig->parts->launch->frame_requests = open_fifo(rig, "requests");
    rig_channel(rig, CHANNEL_FRAMES)->descriptor = open_fifo(rig, "frames");
}

void rig_launch_deinit(struct rig *rig) {
    close(rig->parts->launch->frame_requests);
}

void rig_terminate_game(struct rig *rig) {
    if (rig_is_child(rig->parts->launch->terminal_pid))
        kill(-rig->parts->launch->terminal_pid, SIGTERM);
}

static void start_in_terminal(struct rig *rig, struct string_list *command) {
    list_push(command, (char *)rig->program);
    int output = rig_open_channel(rig, CHANNEL_TERMINAL);
    rig->graft_pid = rig->parts->launch->terminal_pid =
        rig_spawn(rig, command, (struct rig_streams){-1, output, output});
}

static void start_under_run(struct rig *rig) {
    struct string_list command = {0};
    list_push(&command, (char *)rig->graft);
    rig_add_words(rig, &command, rig_format(rig, "run --events '%s'", rig_follow_event_file(rig)));
    if (rig->database)
        rig_add_words(rig, &command, rig_format(rig, "--compile-commands '%s'", rig->database));
    rig_add_words(rig, &command, rig->run_options);
    rig_add_words(rig, &command, "--");
    start_in_terminal(rig, &command);
}

void rig_launch(struct rig *rig) {
    rig_build_unless_built(rig);
    if (rig->driver == DAP)
        rig_launch_in_adapter(rig);
    else
        start_under_run(rig);
}

void rig_start(struct rig *rig) {
    rig_launch(rig);
    expect_event(rig, "ready");
}

void rig_start_alone(struct rig *rig) {
    rig_build_unless_built(rig);
    start_in_terminal(rig, &(struct string_list){0});
}

void rig_attach(struct rig *rig) {
    struct string_list command = {0};
    list_push(&command, (char *)rig->graft);
    rig_add_words(rig, &command,
                  rig_format(rig, "attach --events '%s' %s %d", rig_follow_event_file(rig),
                             rig->run_options ? rig->run_options : "", rig_game_pid(rig)));
    int output = rig_open_channel(rig, CHANNEL_ADAPTER_ERRORS);
    rig->graft_pid = rig_spawn(rig, &command, (struct rig_streams){-1, output, output});
}

/* Returns the game's next line, or null if that was the greeting that gives its process id. */
static const char *take_line_or_greeting(struct rig *rig) {
    struct buffer *unread = &rig_channel(rig, CHANNEL_FRAMES)->unread;
    for (uint64_t deadline = rig_deadline(); !strchr(buffer_string(unread), '\n');)
        rig_pump(rig, deadline, "a line from the game");
    size_t length = strcspn(unread->bytes, "\n");
    char *line = rig_keep(rig, memory_copy(unread->bytes, length));
    buffer_consume(unread, length + 1);
    if (line[0] == '\001') {
        rig->parts->launch->game_pid = (pid_t)strtol(line + 1, NULL, 10);
        return NULL;
    }
    while (length && line[length - 1] == ' ')
        line[--length] = 0;
    rig_log(rig, "the game printed \"%s\"", line);
    return line;
}

pid_t rig_game_pid(struct rig *rig) {
    while (!rig->parts->launch->game_pid)
        take_line_or_greeting(rig);
    return rig->parts->launch->game_pid;
}

const char *rig_take_line(struct rig *rig) {
    const char *line = NULL;
    while (!line)
        line = take_line_or_greeting(rig);
    return line;
}

void expect_line(struct rig *rig, const char *expected) {
    const char *line = rig_take_line(rig);
    if (!string_equal(line, expected))
        rig_fail(rig, "the game printed \"%s\", not \"%s\"", line, expected);
}

void rig_begin_frame(struct rig *rig) {
    assert_int_equal(write(rig->parts->launch->frame_requests, "f", 1), 1);
}

void expect_frame(struct rig *rig, const char *expected) {
    rig_begin_frame(rig);
    expect_line(rig, expected);
}

void expect_exit(struct rig *rig, int status) {
    int actual = rig_reap(rig, rig->parts->launch->terminal_pid, CHANNEL_TERMINAL);
    rig->graft_pid = rig->parts->launch->terminal_pid = rig->parts->launch->game_pid = 0;
    if (actual != status)
        rig_fail(rig, "it ended with status %d, not %d", actual, status);
}

void rig_ask_to_quit(struct rig *rig) {
    assert_int_equal(write(rig->parts->launch->frame_requests, "q", 1), 1);
}

void expect_game_end(struct rig *rig, int status) {
    bool has_events = rig_has_event_file(rig) || rig_has_adapter(rig);
    if (has_events && pick_number(expect_event(rig, "exited"), "status") != status)
        rig_fail(rig, "the game ended badly: %s", rig_print_json(rig, rig->event));
    if (rig->parts->launch->terminal_pid)
        expect_exit(rig, status);
    rig->parts->launch->game_pid = 0;
}

void rig_quit(struct rig *rig) {
    rig_ask_to_quit(rig);
    expect_game_end(rig, 0);
}

const char *expect_terminal(struct rig *rig, const char *text) {
    const struct buffer *printed = &rig_channel(rig, CHANNEL_TERMINAL)->unread;
    for (uint64_t deadline = rig_deadline(); !strstr(buffer_string(printed), text);)
        rig_pump(rig, deadline, rig_format(rig, "\"%s\" in the terminal", text));
    return rig_format(rig, "%s", buffer_string(printed));
}
