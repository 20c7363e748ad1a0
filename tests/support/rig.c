/* A rig's life: its folder, its log, and how it fails. A failure leaves the test by longjmp, so everything that the rig
 * allocates hangs on the rig, and cmocka's teardown destroys that. */
#include "support/internal.h"

#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_in_path(const char *program) {
    bool found = false;
    char *folders = string_copy(getenv("PATH"));
    for (char *rest = folders, *folder; !found && (folder = strsep(&rest, ":"));) {
        char *path = string_format("%s/%s", folder, program);
        found = access(path, X_OK) == 0;
        free(path);
    }
    free(folders);
    return found;
}

static void choose_compilers(struct rig *rig) {
    bool numbered = is_in_path("clang-19");
    rig->cc = rig->compiler == GCC ? "gcc" : numbered ? "clang-19" : "clang";
    rig->cxx = rig->compiler == GCC ? "g++" : numbered ? "clang++-19" : "clang++";
}

/* Open for both directions, a FIFO neither blocks the opening nor ends when a game does. */
static int open_fifo(struct rig *rig, const char *name) {
    const char *path = rig_format(rig, "%s/%s", rig->state->scratch, name);
    assert_return_code(mkfifo(path, 0600), 0);
    return open(path, O_RDWR | O_CLOEXEC);
}

struct rig *rig_create(enum variant compiler, enum variant driver) {
    /* Orphans become children of the test, which can then end them. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    signal(SIGPIPE, SIG_IGN);

    struct rig *rig = memory_alloc(sizeof *rig);
    struct rig_state *state = memory_alloc(sizeof *state);
    *rig = (struct rig){.graft = GRAFT_BUILD_FOLDER "/bin/graft",
                        .program = "build/game",
                        .database = "build/compile_commands.json",

                        .compiler = compiler,
                        .driver = driver,
                        .state = state};
    choose_compilers(rig);
    for (int i = 0; i < CHANNEL_COUNT; i++)
        state->channels[i].descriptor = -1;
    state->adapter_input = state->event_file = -1;
    state->events = cJSON_CreateArray();
    state->messages = cJSON_CreateArray();

    char scratch[] = "/tmp/graft-test-XXXXXX";
    assert_non_null(mkdtemp(scratch));
    state->scratch = rig_keep(rig, path_resolve(NULL, scratch));
    state->frame_requests = open_fifo(rig, "requests");
    state->channels[CHANNEL_FRAMES].descriptor = open_fifo(rig, "frames");
    setenv("XDG_CACHE_HOME", rig_format(rig, "%s/cache", state->scratch), 1);
    rig_name_folder(rig, "project");
    return rig;
}

void rig_destroy(struct rig *rig, bool passed) {
    if (!rig)
        return;
    struct rig_state *state = rig->state;
    rig_log(rig, "end of the test");
    rig_end_processes(rig);
    if (!passed || getenv("GRAFT_TEST_LOG"))
        fprintf(stderr, "---- the log of %s\n%s----\n", rig->folder, buffer_string(&state->log));
    if (!getenv("GRAFT_TEST_KEEP"))
        folder_remove(state->scratch);

    for (int i = 0; i < CHANNEL_COUNT; i++) {
        close(state->channels[i].descriptor);
        buffer_deinit(&state->channels[i].unread);
    }
    close(state->frame_requests);
    close(state->event_file);
    cJSON_Delete(state->events);
    cJSON_Delete(state->messages);
    list_clear(&state->written);
    list_clear(&state->edits);
    list_clear(&state->targets);
    list_clear(&state->messages_taken);
    list_clear(&state->breakpoints);
    list_deinit(&state->kept, free);
    buffer_deinit(&state->log);
    free(state);
    free(rig);
}

void *rig_keep(struct rig *rig, void *block) {
    list_push(&rig->state->kept, block);
    return block;
}

void rig_forget(struct rig *rig) {
    enum {
        LOG_KEPT = 100000
    };
    struct rig_state *state = rig->state;
    for (rig->event = NULL; state->events_taken; state->events_taken--)
        cJSON_DeleteItemFromArray(state->events, 0);
    cJSON_Delete(state->messages);
    state->messages = cJSON_CreateArray();
    list_clear(&state->messages_taken);
    if (state->log.size > LOG_KEPT)
        buffer_consume(&state->log, state->log.size - LOG_KEPT);
    state->kept_for_good = state->kept_for_good ? state->kept_for_good : state->kept.count;
    while (state->kept.count > state->kept_for_good)
        free(state->kept.items[--state->kept.count]);
}

const char *rig_format(struct rig *rig, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = string_vformat(format, arguments);
    va_end(arguments);
    return rig_keep(rig, text);
}

void rig_log(struct rig *rig, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = string_vformat(format, arguments);
    va_end(arguments);
    buffer_format(&rig->state->log, "* %.2000s\n", text);
    free(text);
}

void rig_fail(struct rig *rig, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = rig_keep(rig, string_vformat(format, arguments));
    va_end(arguments);
    rig_log(rig, "FAILED: %s", text);
    fail_msg("%.900s", text);
    abort();
}

void expect_contains(struct rig *rig, const char *text, const char *part) {
    if (!text || !strstr(text, part))
        rig_fail(rig, "\"%s\" is not in \"%s\"", part, text ? text : "");
}

const char *rig_print_json(struct rig *rig, const cJSON *json) {
    return json ? rig_keep(rig, cJSON_PrintUnformatted(json)) : "nothing";
}

const cJSON *pick(const cJSON *json, const char *path) {
    char *steps = string_copy(path);
    for (char *rest = steps, *step; json && (step = strsep(&rest, "."));)
        json = cJSON_IsArray(json) ? cJSON_GetArrayItem(json, (int)strtol(step, NULL, 10))
                                   : cJSON_GetObjectItemCaseSensitive(json, step);
    free(steps);
    return json;
}

const char *pick_text(const cJSON *json, const char *path) {
    const char *text = cJSON_GetStringValue(pick(json, path));
    return text ? text : "";
}

double pick_number(const cJSON *json, const char *path) {
    const cJSON *number = pick(json, path);
    return number && cJSON_IsNumber(number) ? number->valuedouble : NAN;
}
