#include "build/units/header_scan.h"

#include "base/file.h"
#include "base/memory.h"
#include "build/units/build_dependencies.h"
#include "build/units/pending.h"

#include <assert.h>
#include <stdlib.h>

enum {
    SLICE_NS = 3 * 1000 * 1000, /* of reading the build's files, after which the loop gets a turn */
    EARLY_UNIT_LIMIT = 256,     /* a larger project's build lists its headers, so none are read ahead of the scan */
    NEWER_LISTED = 10,
};

/* A run of the compiler that only lists a unit's dependencies. */
struct scan_compile {
    struct header_scan *scan;
    struct unit *unit;
    struct compile *compile;
};
DEFINE_LIST(scan_compile_list, struct scan_compile *);

struct header_scan {
    struct unit_set *units;
    struct diagnostic_list *notices;
    struct unit_list waiting; /* the build's lists for these are still to be looked at */
    struct scan_compile_list compiles;
    struct unit_list failed; /* their compiler did not work */
    struct ninja_log_by_number ninja_logs;
    bool is_urgent, holds_rounds;
};

struct header_scan *header_scan_create(struct unit_set *units, struct diagnostic_list *notices) {
    struct header_scan *scan = memory_alloc(sizeof *scan);
    *scan = (struct header_scan){.units = units, .notices = notices};
    return scan;
}

void header_scan_destroy(struct header_scan *scan) {
    list_clear(&scan->waiting);
    list_deinit(&scan->compiles, free);
    list_clear(&scan->failed);
    map_deinit(&scan->ninja_logs, ninja_log_destroy);
    free(scan);
}

void header_scan_add(struct header_scan *scan, struct unit *unit) {
    unit->running.has_headers = false;
    if (scan->units->all.count <= EARLY_UNIT_LIMIT)
        file_set_read_includes(scan->units->files, unit->source, unit->command);
    list_push(&scan->waiting, unit);
    turn_request(scan->units->turn, 0);
}

void header_scan_remove(struct header_scan *scan, struct unit *unit) {
    turn_request(scan->units->turn, 0);
    for (size_t i = 0; i < scan->compiles.count; i++) {
        struct scan_compile *compile = scan->compiles.items[i];
        if (compile->unit != unit)
            continue;
        compile_cancel(compile->compile);
        list_remove(&scan->compiles, compile);
        free(compile);
        return;
    }
    if (!list_remove(&scan->waiting, unit))
        list_remove(&scan->failed, unit);
}

bool header_scan_is_done(const struct header_scan *scan) {
    return !scan->waiting.count && !scan->compiles.count;
}

static void on_compiled(void *user, struct compile_result *result) {
    struct scan_compile *compile = user;
    struct header_scan *scan = compile->scan;
    struct unit *unit = compile->unit;
    assert(!unit->running.has_headers);
    compile->compile = NULL;
    unit_end_scan(unit); /* which frees `compile` */
    struct source_file_list sources = {0};
    file_set_resolve(scan->units->files, unit->command->directory, &result->dependencies, &sources);
    unit_learn_inputs(unit, &sources);
    list_clear(&sources);
    if (result->compiler_failed) {
        unit->running.has_headers = false;
        list_push(&scan->failed, unit);
    }
}

static void restart(struct scan_compile *compile) {
    struct header_scan *scan = compile->scan;
    struct compile_request request = {compile->unit->command, COMPILE_DEPENDENCIES, .background = !scan->is_urgent};
    compile_cancel(compile->compile);
    compile->compile = compile_start(scan->units->compiler, &request, on_compiled, compile);
}

void header_scan_hurry(struct header_scan *scan) {
    if (scan->is_urgent || header_scan_is_done(scan))
        return;
    scan->is_urgent = true;
    compiler_pause(scan->units->compiler, true);
    for (size_t i = 0; i < scan->compiles.count; i++)
        restart(scan->compiles.items[i]);
    compiler_pause(scan->units->compiler, false);
}

void header_scan_retry(struct header_scan *scan) {
    list_take(&scan->waiting, &scan->failed);
}

void header_scan_hold_rounds(struct header_scan *scan) {
    scan->holds_rounds |= !header_scan_is_done(scan);
}

bool header_scan_holds_rounds(const struct header_scan *scan) {
    return scan->holds_rounds;
}

static void scan_unit(struct header_scan *scan, struct unit *unit) {
    struct source_file_list sources = {0};
    if (build_dependencies_read(unit, &scan->ninja_logs, &sources)) {
        unit_learn_inputs(unit, &sources);
        unit->running.has_headers = true;
        list_clear(&sources);
        return;
    }
    struct scan_compile *compile = memory_alloc(sizeof *compile);
    *compile = (struct scan_compile){scan, unit, NULL};
    unit->running.has_headers = false;
    list_push(&scan->compiles, compile);
    restart(compile);
}

static void report_newer(struct source_file_list *newer, struct diagnostic_list *notices) {
    for (size_t i = 0; i < newer->count && i < NEWER_LISTED; i++) {
        const char *path = newer->items[i]->path;
        struct location top = {.file = path};
        if (i == NEWER_LISTED - 1 && newer->count > NEWER_LISTED)
            diagnostic_add(notices, DIAGNOSTIC_SOURCE_NEWER, top,
                           "%s and %zu more files are newer than the running game.", path_name(path),
                           newer->count - NEWER_LISTED);
        else
            diagnostic_add(notices, DIAGNOSTIC_SOURCE_NEWER, top, "%s is newer than the running game.",
                           path_name(path));
    }
    list_clear(newer);
}

void header_scan_advance(struct header_scan *scan) {
    for (uint64_t start = uv_hrtime(); scan->waiting.count && uv_hrtime() - start < SLICE_NS;) {
        struct unit *unit = scan->waiting.items[0];
        list_remove(&scan->waiting, unit);
        scan_unit(scan, unit);
    }
    if (scan->waiting.count) {
        turn_request(scan->units->turn, 0);
        return;
    }
    map_deinit(&scan->ninja_logs, ninja_log_destroy);
    if (!scan->compiles.count) {
        scan->is_urgent = scan->holds_rounds = false;
        report_newer(&scan->units->newer, scan->notices);
    }
}

bool header_scan_may_find_newer(const struct header_scan *scan, const char *file) {
    const struct file_set *files = scan->units->files;
    if (header_scan_is_done(scan) || !folders_is_inside(files->folders, file) || language_of(file) != LANGUAGE_OTHER)
        return false;
    struct stamp stamp = stamp_of(file);
    for (size_t i = 0; i < scan->units->all.count && stamp.changed <= files->created; i++) {
        const struct unit *unit = scan->units->all.items[i];
        if (unit->role == UNIT_CLAIMED && !unit->running.has_headers && stamp.modified > unit->running.built)
            return true;
    }
    return false;
}
