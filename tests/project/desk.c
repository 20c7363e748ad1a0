#include "desk.h"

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
    struct desk *desk = user;
    desk->round = round;
    desk->rounds++;
    uv_stop(&desk->loop);
}

static void on_notice(void *user, const struct diagnostic_list *diagnostics) {
    diagnostics_merge(&((struct desk *)user)->notices, diagnostics);
}

static void on_database_changed(void *user) {
    ((struct desk *)user)->database_changes++;
}

static void on_tick(uv_timer_t *timer) {
    uv_stop(timer->loop);
}

void desk_init(struct desk *desk, struct rig *rig) {
    *desk = (struct desk){.rig = rig};
    const char *script = rig_format(rig, wrapper, rig->cc);
    if (access(rig_path(rig, "tools/cc"), F_OK) != 0 || !string_equal(rig_read(rig, "tools/cc"), script))
        rig_write(rig, "tools/cc", script);
    rig_write(rig, "tools/commands", "");
    rig_write(rig, ".scratch/keep", "");
    desk->options = (struct project_options){.folder = rig->folder,
                                             .program = rig_path(rig, "build/game"),
                                             .scratch = rig_path(rig, ".scratch"),
                                             .watch = rig->driver != DAP};
    uv_loop_init(&desk->loop);
    uv_timer_init(&desk->loop, &desk->tick);
    desk->deadline = uv_now(&desk->loop) + PATIENCE_MS;
}

void desk_deinit(struct desk *desk) {
    project_destroy(desk->project);
    uv_close((uv_handle_t *)&desk->tick, NULL);
    uv_run(&desk->loop, UV_RUN_DEFAULT);
    assert_int_equal(uv_loop_close(&desk->loop), 0);
    list_clear(&desk->units);
    list_deinit(&desk->notices, diagnostic_destroy);
}

void desk_list(struct desk *desk, const char *files, const char *flags) {
    struct rig *rig = desk->rig;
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

void desk_await_next_tick(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    while (stamp_now() <= stamp_time(now))
        usleep(1000);
}

struct unit *desk_claim(struct desk *desk, const char *file, const char *image) {
    struct rig *rig = desk->rig;
    struct unit_origin origin = {
        rig_path(rig, file), rig_path(rig, "build"), "", rig_path(rig, image), desk->built, NULL};
    return project_claim(desk->project, &origin);
}

void desk_mark_built(struct desk *desk) {
    clock_gettime(CLOCK_REALTIME, &desk->built);
    desk_await_next_tick();
}

void desk_open(struct desk *desk, const char *files) {
    if (!desk->built.tv_sec)
        desk_mark_built(desk);
    desk_await_next_tick();
    struct project_hooks hooks = {
        .user = desk, .settled = on_settled, .notice = on_notice, .database_changed = on_database_changed};
    desk->project = project_create(&desk->loop, &desk->options, hooks);
    struct string_list names = {0};
    words_split(files, QUOTING_SHELL, &names);
    for (size_t i = 0; i < names.count; i++) {
        struct unit *unit = desk_claim(desk, names.items[i], "build/game");
        assert_non_null(unit);
        list_push(&desk->units, unit);
    }
    list_deinit(&names, free);
    desk_await_next_tick();
}

void desk_start(struct desk *desk, const char *files, const char *flags) {
    desk_list(desk, files, flags);
    desk_open(desk, files);
    desk_rest(desk);
}

void desk_save(struct desk *desk, const char *name, const char *text) {
    rig_write(desk->rig, name, text);
    struct string_list files = {0};
    list_push(&files, (char *)rig_path(desk->rig, name));
    if (!desk->options.watch)
        project_saved(desk->project, &files);
    list_clear(&files);
}

void desk_turn(struct desk *desk) {
    uv_update_time(&desk->loop);
    if (uv_now(&desk->loop) > desk->deadline)
        rig_fail(desk->rig, "the project did not get there; it ran:\n%s", rig_read(desk->rig, "tools/commands"));
    uv_timer_start(&desk->tick, on_tick, TICK_MS, 0);
    uv_run(&desk->loop, UV_RUN_DEFAULT);
}

void desk_rest(struct desk *desk) {
    do
        desk_turn(desk);
    while (project_is_preparing(desk->project));
}

void desk_await_held(struct desk *desk) {
    while (unlink(rig_path(desk->rig, "tools/held")) != 0)
        desk_turn(desk);
}

void desk_release(struct desk *desk) {
    assert_int_equal(unlink(rig_path(desk->rig, "tools/hold")), 0);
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

void expect_round(struct desk *desk, const char *expected) {
    struct rig *rig = desk->rig;
    while (desk->rounds == desk->rounds_taken)
        desk_turn(desk);
    assert_int_equal(desk->rounds, ++desk->rounds_taken);
    struct string_list edits = {0}, units = {0};
    const char *problems = "";
    for (size_t e = 0; e < desk->round->edits.count; e++) {
        const struct edit *edit = desk->round->edits.items[e];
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
        rig_fail(rig, "round %u is \"%s\", not \"%s\". %s", desk->rounds, found, expected, problems);
}

void desk_apply(struct desk *desk) {
    desk->generation++;
    for (size_t e = 0; e < desk->round->edits.count; e++) {
        const struct edit *edit = desk->round->edits.items[e];
        bool compiled = true;
        for (size_t i = 0; i < edit->objects.count; i++)
            compiled &= edit->objects.items[i]->path != NULL;
        for (size_t i = 0; compiled && i < edit->objects.count; i++)
            project_applied(desk->project, edit->objects.items[i], desk->generation);
    }
}

struct object_file *desk_object(struct desk *desk, const char *name) {
    for (size_t e = 0; e < desk->round->edits.count; e++) {
        const struct edit *edit = desk->round->edits.items[e];
        for (size_t i = 0; i < edit->objects.count; i++)
            if (string_equal(path_name(edit->objects.items[i]->unit->file), name))
                return edit->objects.items[i];
    }
    rig_fail(desk->rig, "the round has no object of %s", name);
}

const char *desk_value(struct desk *desk, const char *name) {
    rig_write(desk->rig, "tools/print.c",
              "int value(void), printf(const char *, ...);\nint main(void) { printf(\"%d\", value()); }\n");
    return rig_shell(desk->rig, 0, "gcc -no-pie tools/print.c '%s' -o tools/print && tools/print",
                     desk_object(desk, name)->path);
}

int desk_commands(struct desk *desk, const char *part) {
    int count = 0;
    for (const char *at = rig_read(desk->rig, "tools/commands"); (at = strstr(at, part)); at += strcspn(at, "\n"))
        count++;
    return count;
}

const char *desk_places(struct desk *desk, const struct diagnostic_list *diagnostics) {
    const char *places = "";
    size_t folder = strlen(desk->rig->folder) + 1;
    for (size_t i = 0; i < diagnostics->count; i++) {
        const struct diagnostic *diagnostic = diagnostics->items[i];
        struct location at = diagnostic->location;
        places = rig_format(desk->rig, "%s%s %s:%d:%d-%d:%d\n", places, diagnostic_describe(diagnostic->kind)->code,
                            at.file + (string_starts_with(at.file, desk->rig->folder) ? folder : 0), at.line, at.column,
                            at.end_line, at.end_column);
    }
    return places;
}
