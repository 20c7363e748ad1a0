#include "harness.h"

#include "base/file.h"
#include "build/compile/stamp.h"
#include "build/compile/words.h"
#include "report/diagnostic.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    TICK_MS = 5,
    PATIENCE_MS = 120 * 1000
};

static const char wrapper[] = "#!/bin/sh\n"
                              "top=${0%%/*}\n"
                              "echo \"$*\" >> \"$top/commands\"\n"
                              "if [ -f \"$top/hold\" ]; then case \"$*\" in *\"$(cat \"$top/hold\")\"*)\n"
                              "    : > \"$top/held\"\n"
                              "    while [ -f \"$top/hold\" ]; do sleep 0.01; done\n"
                              "esac; fi\n"
                              "exec %s \"$@\"\n";

static void on_settled(void *user, const struct project_round *round) {
    struct harness *harness = user;
    harness->round = round;
    harness->rounds++;
    uv_stop(&harness->loop);
}

static void on_notice(void *user, const struct diagnostic_list *diagnostics) {
    diagnostics_merge(&((struct harness *)user)->notices, diagnostics);
}

static void on_database_changed(void *user) {
    ((struct harness *)user)->database_changes++;
}

static void on_tick(uv_timer_t *timer) {
    uv_stop(timer->loop);
}

void harness_init(struct harness *harness, struct rig *rig) {
    *harness = (struct harness){.rig = rig};
    const char *script = rig_format(rig, wrapper, rig->cc);
    if (access(rig_path(rig, "tools/cc"), F_OK) != 0 || !string_equal(rig_read(rig, "tools/cc"), script))
        rig_write(rig, "tools/cc", script);
    rig_write(rig, "tools/commands", "");
    rig_write(rig, ".scratch/keep", "");
    harness->options = (struct project_options){.folder = rig->folder,
                                                .program = rig_path(rig, "build/game"),
                                                .scratch = rig_path(rig, ".scratch"),
                                                .watch = rig->driver != DAP};
    uv_loop_init(&harness->loop);
    uv_timer_init(&harness->loop, &harness->tick);
    harness->deadline = uv_now(&harness->loop) + PATIENCE_MS;
}

void harness_deinit(struct harness *harness) {
    project_destroy(harness->project);
    uv_close((uv_handle_t *)&harness->tick, NULL);
    uv_run(&harness->loop, UV_RUN_DEFAULT);
    assert_int_equal(uv_loop_close(&harness->loop), 0);
    list_clear(&harness->units);
    list_deinit(&harness->notices, diagnostic_destroy);
}

void harness_list(struct harness *harness, const char *files, const char *flags) {
    struct rig *rig = harness->rig;
    struct string_list names = {0};
    words_split(files, QUOTING_SHELL, &names);
    cJSON *database = cJSON_CreateArray();
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        cJSON *entry = cJSON_CreateObject();
        cJSON_AddStringToObject(entry, "directory", rig_path(rig, "build"));
        cJSON_AddStringToObject(entry, "file", rig_format(rig, "../%s", name));
        cJSON_AddStringToObject(
            entry, "command",
            rig_format(rig, "'%s' %s -o %s.o -c ../%s", rig_path(rig, "tools/cc"), flags, path_name(name), name));
        cJSON_AddItemToArray(database, entry);
    }
    char *text = cJSON_Print(database);
    rig_write(rig, "build/compile_commands.json", text);
    free(text);
    cJSON_Delete(database);
    list_deinit(&names, free);
}

void harness_await_next_tick(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    while (stamp_now() <= stamp_time(now))
        usleep(1000);
}

struct unit *harness_claim(struct harness *harness, const char *file, const char *image) {
    struct rig *rig = harness->rig;
    struct unit_origin origin = {rig_path(rig, file),  rig_path(rig, "build"), "",
                                 rig_path(rig, image), harness->built,         NULL};
    return project_claim(harness->project, &origin);
}

void harness_mark_built(struct harness *harness) {
    clock_gettime(CLOCK_REALTIME, &harness->built);
    harness_await_next_tick();
}

void harness_open(struct harness *harness, const char *files) {
    if (!harness->built.tv_sec)
        harness_mark_built(harness);
    harness_await_next_tick();
    struct project_hooks hooks = {
        .user = harness, .settled = on_settled, .notice = on_notice, .database_changed = on_database_changed};
    harness->project = project_create(&harness->loop, &harness->options, hooks);
    struct string_list names = {0};
    words_split(files, QUOTING_SHELL, &names);
    for (size_t i = 0; i < names.count; i++) {
        struct unit *unit = harness_claim(harness, names.items[i], "build/game");
        assert_non_null(unit);
        list_push(&harness->units, unit);
    }
    list_deinit(&names, free);
    harness_await_next_tick();
}

void harness_start(struct harness *harness, const char *files, const char *flags) {
    harness_list(harness, files, flags);
    harness_open(harness, files);
    harness_rest(harness);
}

void harness_save(struct harness *harness, const char *name, const char *text) {
    rig_write(harness->rig, name, text);
    struct string_list files = {0};
    list_push(&files, (char *)rig_path(harness->rig, name));
    if (!harness->options.watch)
        project_saved(harness->project, &files);
    list_clear(&files);
}

void harness_turn(struct harness *harness) {
    uv_update_time(&harness->loop);
    if (uv_now(&harness->loop) > harness->deadline)
        rig_fail(harness->rig, "the project did not get there; it ran:\n%s", rig_read(harness->rig, "tools/commands"));
    uv_timer_start(&harness->tick, on_tick, TICK_MS, 0);
    uv_run(&harness->loop, UV_RUN_DEFAULT);
}

void harness_rest(struct harness *harness) {
    do
        harness_turn(harness);
    while (project_is_preparing(harness->project));
}

void harness_await_held(struct harness *harness) {
    while (unlink(rig_path(harness->rig, "tools/held")) != 0)
        harness_turn(harness);
}

void harness_release(struct harness *harness) {
    assert_int_equal(unlink(rig_path(harness->rig, "tools/hold")), 0);
}

static int compare_strings(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* Empties `words`. */
static const char *join_sorted(struct rig *rig, struct string_list *words) {
    const char *joined = "";
    if (words->count)
        qsort(words->items, words->count, sizeof *words->items, compare_strings);
    for (size_t i = 0; i < words->count; i++)
        joined = rig_format(rig, "%s%s%s", joined, i ? " " : "", words->items[i]);
    list_clear(words);
    return joined;
}

void expect_round(struct harness *harness, const char *expected) {
    struct rig *rig = harness->rig;
    while (harness->rounds == harness->rounds_taken)
        harness_turn(harness);
    assert_int_equal(harness->rounds, ++harness->rounds_taken);
    struct string_list edits = {0}, units = {0};
    const char *problems = "";
    for (size_t e = 0; e < harness->round->edits.count; e++) {
        const struct edit *edit = harness->round->edits.items[e];
        for (size_t i = 0; i < edit->objects.count; i++) {
            const struct object_file *object = edit->objects.items[i];
            list_push(&units, (char *)rig_format(rig, "%s%s", path_name(object->unit->file), object->path ? "" : "!"));
            if (object->diagnostics.count)
                problems = object->diagnostics.items[0]->message;
        }
        list_push(&edits, (char *)rig_format(rig, "[%s]%s", join_sorted(rig, &units), edit->fresh ? "*" : ""));
    }
    const char *found = join_sorted(rig, &edits);
    if (!string_equal(found, expected))
        rig_fail(rig, "round %u is \"%s\", not \"%s\". %s", harness->rounds, found, expected, problems);
}

void harness_apply(struct harness *harness) {
    harness->generation++;
    for (size_t e = 0; e < harness->round->edits.count; e++) {
        const struct edit *edit = harness->round->edits.items[e];
        bool compiled = true;
        for (size_t i = 0; i < edit->objects.count; i++)
            compiled &= edit->objects.items[i]->path != NULL;
        for (size_t i = 0; compiled && i < edit->objects.count; i++)
            project_applied(harness->project, edit->objects.items[i], harness->generation);
    }
}

struct object_file *harness_object(struct harness *harness, const char *name) {
    for (size_t e = 0; e < harness->round->edits.count; e++) {
        const struct edit *edit = harness->round->edits.items[e];
        for (size_t i = 0; i < edit->objects.count; i++)
            if (string_equal(path_name(edit->objects.items[i]->unit->file), name))
                return edit->objects.items[i];
    }
    rig_fail(harness->rig, "the round has no object of %s", name);
}

const char *harness_value(struct harness *harness, const char *name) {
    rig_write(harness->rig, "tools/print.c",
              "int value(void), printf(const char *, ...);\nint main(void) { printf(\"%d\", value()); }\n");
    return rig_shell(harness->rig, 0, "gcc -no-pie tools/print.c '%s' -o tools/print && tools/print",
                     harness_object(harness, name)->path);
}

int harness_commands(struct harness *harness, const char *part) {
    int count = 0;
    for (const char *at = rig_read(harness->rig, "tools/commands"); (at = strstr(at, part)); at += strcspn(at, "\n"))
        count++;
    return count;
}

const char *harness_places(struct harness *harness, const struct diagnostic_list *diagnostics) {
    const char *places = "";
    size_t folder = strlen(harness->rig->folder) + 1;
    for (size_t i = 0; i < diagnostics->count; i++) {
        const struct diagnostic *diagnostic = diagnostics->items[i];
        struct location at = diagnostic->location;
        places = rig_format(harness->rig, "%s%s %s:%d:%d-%d:%d\n", places, diagnostic_describe(diagnostic->kind)->code,
                            at.file + (string_starts_with(at.file, harness->rig->folder) ? folder : 0), at.line,
                            at.column, at.end_line, at.end_column);
    }
    return places;
}
