/* Starts the game, and is the test's end of game/frames.h: a byte down one FIFO asks for a frame, and its line comes
 * back through another. A game's first line, marked by the byte 1, is its process id. */
#include "support/internal.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

static void start_in_terminal(struct rig *rig, struct string_list *command) {
    list_push(command, (char *)rig->program);
    int output = rig_open_channel(rig, CHANNEL_TERMINAL);
    rig->graft_pid = rig->state->terminal_pid = rig_spawn(rig, command, (struct rig_streams){-1, output, output});
}

static const char *follow_event_file(struct rig *rig) {
    struct rig_state *state = rig->state;
    const char *path = rig_format(rig, "%s/events", state->scratch);
    int *watch = &state->channels[CHANNEL_EVENT_WATCH].descriptor;
    close(*watch);
    close(state->event_file);
    state->event_file = open(path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    *watch = inotify_init1(IN_CLOEXEC);
    if (inotify_add_watch(*watch, path, IN_MODIFY) < 0)
        rig_fail(rig, "can't watch %s", path);
    return path;
}

static void start_under_run(struct rig *rig) {
    struct string_list command = {0};
    list_push(&command, (char *)rig->graft);
    rig_add_words(rig, &command, rig_format(rig, "run --events '%s'", follow_event_file(rig)));
    if (rig->database)
        rig_add_words(rig, &command, rig_format(rig, "--compile-commands '%s'", rig->database));
    rig_add_words(rig, &command, rig->run_options);
    rig_add_words(rig, &command, "--");
    start_in_terminal(rig, &command);
}

void rig_launch(struct rig *rig) {
    if (!rig->state->built)
        rig_build(rig);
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
    if (!rig->state->built)
        rig_build(rig);
    start_in_terminal(rig, &(struct string_list){0});
}

void rig_attach(struct rig *rig) {
    struct string_list command = {0};
    list_push(&command, (char *)rig->graft);
    rig_add_words(rig, &command,
                  rig_format(rig, "attach --events '%s' %s %d", follow_event_file(rig),
                             rig->run_options ? rig->run_options : "", rig_game_pid(rig)));
    int output = rig_open_channel(rig, CHANNEL_ADAPTER_ERRORS);
    rig->graft_pid = rig_spawn(rig, &command, (struct rig_streams){-1, output, output});
}

/* Null if it was a greeting. */
static const char *take_line_or_greeting(struct rig *rig) {
    struct buffer *unread = &rig->state->channels[CHANNEL_FRAMES].unread;
    for (uint64_t deadline = rig_deadline(); !strchr(buffer_string(unread), '\n');)
        rig_pump(rig, deadline, "a line from the game");
    size_t length = strcspn(unread->bytes, "\n");
    char *line = rig_keep(rig, memory_copy(unread->bytes, length));
    buffer_consume(unread, length + 1);
    if (line[0] == '\001') {
        rig->state->game_pid = (pid_t)strtol(line + 1, NULL, 10);
        return NULL;
    }
    while (length && line[length - 1] == ' ')
        line[--length] = 0;
    rig_log(rig, "the game printed \"%s\"", line);
    return line;
}

pid_t rig_game_pid(struct rig *rig) {
    while (!rig->state->game_pid)
        take_line_or_greeting(rig);
    return rig->state->game_pid;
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
    assert_int_equal(write(rig->state->frame_requests, "f", 1), 1);
}

void expect_frame(struct rig *rig, const char *expected) {
    rig_begin_frame(rig);
    expect_line(rig, expected);
}

void expect_exit(struct rig *rig, int status) {
    int actual = rig_reap(rig, rig->state->terminal_pid, CHANNEL_TERMINAL);
    rig->graft_pid = rig->state->terminal_pid = rig->state->game_pid = 0;
    if (actual != status)
        rig_fail(rig, "it ended with status %d, not %d", actual, status);
}

void rig_ask_to_quit(struct rig *rig) {
    assert_int_equal(write(rig->state->frame_requests, "q", 1), 1);
}

void expect_game_end(struct rig *rig, int status) {
    struct rig_state *state = rig->state;
    bool has_events = state->event_file >= 0 || state->adapter_input >= 0;
    if (has_events && pick_number(expect_event(rig, "exited"), "status") != status)
        rig_fail(rig, "the game ended badly: %s", rig_print_json(rig, rig->event));
    if (state->terminal_pid)
        expect_exit(rig, status);
    state->game_pid = 0;
}

void rig_quit(struct rig *rig) {
    rig_ask_to_quit(rig);
    expect_game_end(rig, 0);
}

const char *expect_terminal(struct rig *rig, const char *text) {
    const struct buffer *printed = &rig->state->channels[CHANNEL_TERMINAL].unread;
    for (uint64_t deadline = rig_deadline(); !strstr(buffer_string(printed), text);)
        rig_pump(rig, deadline, rig_format(rig, "\"%s\" in the terminal", text));
    return rig_format(rig, "%s", buffer_string(printed));
}
