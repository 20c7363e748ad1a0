/* A rig's life: its folder, its log, and how it fails. A failure leaves the test by longjmp, so everything that the rig
 * allocates is owned by the rig, which cmocka's teardown destroys. */
#include "base/file.h"
#include "support/adapter.h"
#include "support/build.h"
#include "support/debugger.h"
#include "support/events.h"
#include "support/files.h"
#include "support/launch.h"
#include "support/processes.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

DEFINE_LIST(block_list, void *);

struct rig_memory {
    struct block_list blocks; /* freed when the test ends */
    size_t permanent;         /* how many of them are older than the first rig_forget(), which spares them */
};

static void choose_compilers(struct rig *rig) {
    bool numbered = string_equal(test_clang(), "clang-19");
    rig->cc = rig->compiler == GCC ? "gcc" : test_clang();
    rig->cxx = rig->compiler == GCC ? "g++" : numbered ? "clang++-19" : "clang++";
}

struct rig *rig_create(enum variant compiler, enum variant driver) {
    struct rig *rig = memory_alloc(sizeof *rig);
    *rig = (struct rig){.graft = GRAFT_BUILD_FOLDER "/bin/graft",
                        .program = "build/game",
                        .database = "build/compile_commands.json",
                        .compiler = compiler,
                        .driver = driver,
                        .parts = memory_alloc(sizeof *rig->parts)};
    rig->parts->memory = memory_alloc(sizeof *rig->parts->memory);
    choose_compilers(rig);

    char scratch[] = "/tmp/graft-test-XXXXXX";
    assert_non_null(mkdtemp(scratch));
    rig->parts->scratch = rig_keep(rig, path_resolve(NULL, scratch));
    setenv("XDG_CACHE_HOME", rig_format(rig, "%s/cache", rig->parts->scratch), 1);

    rig_processes_init(rig);
    rig_files_init(rig);
    rig_build_init(rig);
    rig_launch_init(rig);
    rig_events_init(rig);
    rig_adapter_init(rig);
    rig_debugger_init(rig);
    return rig;
}

void rig_destroy(struct rig *rig, bool passed) {
    if (!rig)
        return;
    struct rig_parts *parts = rig->parts;
    rig_log(rig, "end of the test");
    rig_close_adapter(rig);
    rig_terminate_game(rig);
    rig_processes_deinit(rig);
    if (!passed || getenv("GRAFT_TEST_LOG"))
        fprintf(stderr, "---- the log of %s\n%s----\n", rig->folder, buffer_string(&parts->log));
    if (!getenv("GRAFT_TEST_KEEP"))
        folder_remove(parts->scratch);

    rig_files_deinit(rig);
    rig_build_deinit(rig);
    rig_launch_deinit(rig);
    rig_events_deinit(rig);
    rig_adapter_deinit(rig);
    rig_debugger_deinit(rig);
    list_deinit(&parts->memory->blocks, free);
    buffer_deinit(&parts->log);
    free(parts->memory);
    free(parts);
    free(rig);
}

void *rig_keep(struct rig *rig, void *block) {
    list_push(&rig->parts->memory->blocks, block);
    return block;
}

void rig_forget(struct rig *rig) {
    enum {
        LOG_KEPT = 100000
    };
    struct buffer *log = &rig->parts->log;
    struct rig_memory *memory = rig->parts->memory;
    rig_forget_taken_events(rig);
    rig_forget_messages(rig);
    if (log->size > LOG_KEPT)
        buffer_consume(log, log->size - LOG_KEPT);
    memory->permanent = memory->permanent ? memory->permanent : memory->blocks.count;
    while (memory->blocks.count > memory->permanent)
        free(memory->blocks.items[--memory->blocks.count]);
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
    buffer_format(&rig->parts->log, "* %.2000s\n", text);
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
