#include "front/cli/display.h"

#include "base/handle.h"
#include "base/json.h"
#include "base/memory.h"
#include "front/protocol/terminal.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    TERMINAL_DELAY_MS = 500,
    TERMINAL_INTERVAL_MS = 200,
    LOG_DELAY_MS = 2000,
    LOG_INTERVAL_MS = 5000
};

struct display {
    struct terminal terminal;
    uv_timer_t progress;
    uint64_t started_at;
    int done, total;
    bool progress_shown; /* on the line that the cursor is at the start of */
};

static void erase_progress(struct display *display) {
    if (display->progress_shown)
        buffer_format(&display->terminal.text, "\033[K");
    display->progress_shown = false;
}

static void show_progress(uv_timer_t *timer) {
    struct display *display = timer->data;
    struct terminal *terminal = &display->terminal;
    double seconds = (double)(uv_now(timer->loop) - display->started_at) / 1000;
    erase_progress(display);
    if (display->done < display->total)
        terminal_print(terminal, "graft: compiling, %d of %d done (%.0f s)", display->done, display->total, seconds);
    else
        terminal_print(terminal, "graft: applying (%.0f s)", seconds);
    display->progress_shown = terminal->interactive;
    buffer_format(&terminal->text, terminal->interactive ? "\r" : "\n");
    terminal_flush(terminal);
    if (display->done >= display->total && !terminal->interactive)
        uv_timer_stop(timer);
}

static void note_progress(struct display *display, const cJSON *event) {
    display->done = json_integer(event, "done");
    display->total = json_integer(event, "total");
    if (uv_is_active((uv_handle_t *)&display->progress))
        return;
    bool interactive = display->terminal.interactive;
    display->started_at = uv_now(display->progress.loop);
    uv_timer_start(&display->progress, show_progress, interactive ? TERMINAL_DELAY_MS : LOG_DELAY_MS,
                   interactive ? TERMINAL_INTERVAL_MS : LOG_INTERVAL_MS);
}

void display_stop_progress(struct display *display) {
    uv_timer_stop(&display->progress);
    erase_progress(display);
    terminal_flush(&display->terminal);
}

void display_event(struct display *display, const cJSON *event) {
    const char *name = json_string(event, "event");
    if (string_equal(name, "status"))
        return;
    if (string_equal(name, "compiling")) {
        note_progress(display, event);
        return;
    }
    display_stop_progress(display);
    terminal_print_event(&display->terminal, event);
    terminal_flush(&display->terminal);
}

struct display *display_create(uv_loop_t *loop) {
    struct display *display = memory_alloc(sizeof *display);
    terminal_init(&display->terminal, STDERR_FILENO);
    uv_timer_init(loop, &display->progress);
    display->progress.data = display;
    return display;
}

void display_destroy(struct display *display) {
    if (!display)
        return;
    erase_progress(display);
    terminal_deinit(&display->terminal);
    handle_close_and_free(&display->progress);
}
