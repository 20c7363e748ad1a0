#include "front/cli/host.h"

#include "base/file.h"
#include "base/memory.h"
#include "front/cli/display.h"
#include "front/protocol/json.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const struct command_option host_options[] = {
    {"build", "COMMAND", "a shell command that builds the game"},
    {"compile-commands", "PATH", "compile_commands.json or its folder (default: search)"},
    {"compiler", "CC", "the compiler, for a project with no database"},
    {"flag", "FLAG", "one of that compiler's flags; repeat it for more"},
    {"extra-flag", "FLAG", "a flag to add to every compile; repeat it for more"},
    {"folder", "DIR", "the project's folder (default: the current one)"},
    {"no-watch", NULL, "reload only on `graft reload`, not on each save"},
    {"disable-module", "NAME", "hold this module's edits back; repeat it for more"},
    {"safe-point", "FUNCTION", "apply edits when the game enters this function"},
    {"no-recover-unguarded", NULL, "recover only from crashes inside graft_guard()"},
    {"events", "FILE", "write each event to this file as a line of JSON"},
    {"quiet", NULL, "print no events"},
    {0},
};

/* One write for each line, so that a reader never sees half of one. */
static void record(struct host *host, const cJSON *event) {
    char *line = json_print(event);
    size_t size = strlen(line);
    line[size++] = '\n';
    for (size_t done = 0; host->events >= 0 && done < size;) {
        ssize_t written = TEMP_FAILURE_RETRY(write(host->events, line + done, size - done));
        if (written < 0) {
            command_fail(string_format("No more events go to %s: %s.", host->events_path, strerror(errno)));
            close(host->events);
            host->events = -1;
        } else {
            done += (size_t)written;
        }
    }
    free(line);
}

static void on_event(void *user, const struct event *event) {
    struct host *host = user;
    if (event->kind == EVENT_STATUS) {
        if (host->display && !session_status(host->session).busy)
            display_stop_progress(host->display);
        return;
    }
    cJSON *json = event_to_json(event);
    /* Whoever waits for a line of the file finds the printed text there already. */
    if (host->display)
        display_event(host->display, json);
    if (host->events >= 0)
        record(host, json);
    cJSON_Delete(json);
    if (event->kind == EVENT_EXITED)
        uv_stop(&host->loop);
}

static struct session *create_session(struct host *host, const char *program, int attach_pid, char **error) {
    const struct command_line *line = host->line;
    const char *database = command_line_value(line, "compile-commands");
    char *compile_commands = database ? path_resolve(NULL, database) : NULL;
    struct string_list flags = command_line_values(line, "flag"), extra_flags = command_line_values(line, "extra-flag");
    struct string_list disabled_modules = command_line_values(line, "disable-module");
    struct session_options options = {
        .reloader.project = {.folder = host->folder,
                             .program = program,
                             .compile_commands = compile_commands,
                             .extra_flags = extra_flags.items,
                             .compiler = command_line_value(line, "compiler"),
                             .flags = flags.items,
                             .watch = !command_line_has(line, "no-watch")},
        .reloader.disabled_modules = disabled_modules.items,
        .no_unguarded_recovery = command_line_has(line, "no-recover-unguarded"),
        .reloader.safe_point = command_line_value(line, "safe-point"),
        .reloader.attach_pid = attach_pid,
    };
    struct session *session = session_create(&host->loop, &options, error);
    list_clear(&disabled_modules);
    list_clear(&extra_flags);
    list_clear(&flags);
    free(compile_commands);
    return session;
}

bool host_init(struct host *host, const struct command_line *line, char **error) {
    const char *folder = command_line_value(line, "folder");
    *host = (struct host){.line = line,
                          .folder = path_resolve(NULL, folder ? folder : "."),
                          .events_path = command_line_value(line, "events"),
                          .events = -1};
    uv_loop_init(&host->loop);
    if (host->events_path) {
        host->events = open(host->events_path, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666);
        if (host->events < 0) {
            *error = string_format("Can't write events to %s: %s.", host->events_path, strerror(errno));
            return false;
        }
    }
    struct stat status;
    if (stat(host->folder, &status) != 0 || !S_ISDIR(status.st_mode)) {
        *error = string_format("There is no folder %s.", host->folder);
        return false;
    }
    if (!command_line_has(line, "quiet"))
        host->display = display_create(&host->loop);
    return true;
}

static void close_session(struct host *host) {
    control_server_destroy(host->server);
    restarter_destroy(host->restarter);
    if (host->session)
        events_unlisten(session_events(host->session), on_event, host);
    session_destroy(host->session);
    host->server = NULL;
    host->restarter = NULL;
}

bool host_open_session(struct host *host, const char *program, int attach_pid, char **error) {
    close_session(host);
    host->session = create_session(host, program, attach_pid, error);
    if (!host->session)
        return false;
    host->restarter = restarter_create(&host->loop, session_reloader(host->session),
                                       command_line_value(host->line, "build"), !attach_pid);
    host->server = control_server_create(&host->loop, host->session, host->restarter, error);
    events_listen(session_events(host->session), on_event, host);
    return host->server != NULL;
}

void host_run(struct host *host) {
    uv_run(&host->loop, UV_RUN_DEFAULT);
}

void host_deinit(struct host *host) {
    close_session(host);
    display_destroy(host->display);
    if (host->events >= 0)
        close(host->events);
    free(host->folder);
    uv_run(&host->loop, UV_RUN_DEFAULT);
    uv_loop_close(&host->loop);
}
