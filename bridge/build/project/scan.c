/* Finds out which headers went into each claimed unit, since a header of macros alone leaves no mark in the image.
 *
 * The build usually knows, in a .d file or in Ninja's log, and reading that costs next to nothing. Otherwise the
 * compiler lists them, in the background unless a save waits for the answer. */
#include "base/file.h"
#include "base/memory.h"
#include "build/compile/depfile.h"
#include "build/compile/lexer.h"
#include "build/compile/messages.h"
#include "build/project/state.h"
#include "build/units/ninja_log.h"
#include "report/diagnostic.h"

#include <stdlib.h>
#include <string.h>

enum {
    SLICE_NS = 3 * 1000 * 1000, /* of reading the build's files, after which the loop gets a turn */
    NEWER_LISTED = 10,
};

void scan_add(struct member *member) {
    member->scanned = false;
    member->project->scan.is_end_news = true;
    early_read_headers(member);
    list_push(&member->project->scan.waiting, member);
    project_wake(member->project, 0);
}

void scan_remove(struct member *member) {
    struct scan_state *scan = &member->project->scan;
    if (member->scanned)
        return;
    compile_cancel(member->scan);
    member->scan = NULL;
    member->scanned = true;
    if (!list_remove(&scan->running, member) && !list_remove(&scan->waiting, member))
        list_remove(&scan->failed, member);
    project_wake(member->project, 0);
}

bool scan_is_done(const struct project *project) {
    return !project->scan.waiting.count && !project->scan.running.count;
}

bool project_is_scanning(const struct project *project) {
    return !scan_is_done(project) || project->scan.newer.count;
}

static void on_scanned(void *user, struct compile_result *result) {
    struct member *member = user;
    struct project *project = member->project;
    struct source_list sources = {0};
    member->scan = NULL;
    scan_remove(member);
    files_resolve(project, member->command->directory, &result->dependencies, &sources);
    member_learn(member, &sources);
    list_clear(&sources);
    if (result->compiler_failed) {
        member->scanned = false;
        list_push(&project->scan.failed, member);
    }
}

static void start_compiler(struct member *member) {
    struct project *project = member->project;
    struct compile_request request = {member->command, COMPILE_DEPENDENCIES, .background = !project->scan.urgent};
    compile_cancel(member->scan);
    member->scan = compile_start(project->compiler, &request, on_scanned, member);
}

void scan_hurry(struct project *project) {
    struct scan_state *scan = &project->scan;
    if (scan->urgent || scan_is_done(project))
        return;
    scan->urgent = true;
    compiler_pause(project->compiler, true);
    for (size_t i = 0; i < scan->running.count; i++)
        start_compiler(scan->running.items[i]);
    compiler_pause(project->compiler, false);
}

void project_await_scan(struct project *project) {
    project->scan.awaited = true;
    scan_hurry(project);
    project_wake(project, 0);
}

void scan_retry(struct project *project) {
    list_take(&project->scan.waiting, &project->scan.failed);
}

static bool lists_name(const struct string_list *files, const char *name) {
    for (size_t i = 0; i < files->count; i++)
        if (string_equal(path_name(files->items[i]), name))
            return true;
    return false;
}

/* gcc lists nothing of a precompiled header, not even its name. Only a unit's first include can be one. */
static bool hides_precompiled(const struct member *member, const struct string_list *files) {
    struct lexer lexer = lexer_start(member->source->text->bytes);
    for (struct token token; (token = lexer_next(&lexer)).kind == TOKEN_DIRECTIVE;) {
        struct lexer inside = lexer_enter(token);
        if (!token_is(lexer_next(&inside), "include"))
            continue;
        struct token header = lexer_next(&inside);
        if (*header.start != '"' || header.length < 3)
            return false;
        char *spelled = memory_copy(header.start + 1, header.length - 2);
        bool listed = lists_name(files, path_name(spelled));
        free(spelled);
        return !listed;
    }
    return false;
}

/* -MMD leaves out what -isystem finds, which may be the project's own third-party code. */
static bool hides_system_folders(const struct member *member, const struct string_list *files) {
    const char *folder = member->project->folder;
    bool omits = true;
    for (size_t i = 0; omits && i < files->count; i++)
        omits = !path_is_system(folder, files->items[i]);
    if (!omits && !member->command->omits_system)
        return false;
    struct string_list folders = {0};
    command_folders(member->command, "-isystem", &folders);
    bool hides = false;
    for (size_t i = 0; i < folders.count; i++)
        hides |= files_is_inside(member->project, folders.items[i]);
    list_deinit(&folders, free);
    return hides;
}

/* A list is left over from an earlier build if one of its files was changed after it, yet before the link. */
static bool take_list(struct member *member, struct string_list *files, int64_t listed) {
    struct source_list sources = {0};
    bool good = files->count && !hides_precompiled(member, files) && !hides_system_folders(member, files) &&
                files_resolve(member->project, member->command->directory, files, &sources) &&
                list_contains(&sources, member->source);
    for (size_t i = 0; good && i < sources.count; i++) {
        int64_t modified = sources.items[i]->first_from;
        good = modified <= listed || modified > member->built;
    }
    if (good)
        member_learn(member, &sources);
    list_clear(&sources);
    list_deinit(files, free);
    return good;
}

static bool take_depfile(struct member *member, const char *path) {
    struct string_list files = {0};
    return path && depfile_read(path, &files) && take_list(member, &files, stamp_of(path).modified);
}

static bool take_ninja_log(struct member *member) {
    const struct command *command = member->command;
    struct ninja_log_by_number *logs = &member->project->scan.ninja_logs;
    uint64_t key = memory_hash(0, command->directory, strlen(command->directory));
    if (!map_get(logs, key))
        map_put(logs, key, ninja_log_create(command->directory));
    struct string_list files = {0};
    int64_t recorded = 0;
    if (!ninja_log_find(map_get(logs, key), command->output, &files, &recorded))
        list_deinit(&files, free);
    return take_list(member, &files, recorded);
}

static bool take_from_build(struct member *member) {
    const struct command *command = member->command;
    if (!command->output || command->includes.count || command->precompiled)
        return false;
    /* CMake's database leaves the dependency flags out of its commands. */
    char *beside = string_format("%s.d", command->output);
    bool taken = take_ninja_log(member) || take_depfile(member, command->depfile) || take_depfile(member, beside);
    free(beside);
    return taken;
}

static void report_newer(struct project *project) {
    struct source_list *newer = &project->scan.newer;
    for (size_t i = 0; i < newer->count && i < NEWER_LISTED; i++) {
        const struct source *source = newer->items[i];
        struct location top = {.file = source->path};
        if (i == NEWER_LISTED - 1 && newer->count > NEWER_LISTED)
            diagnostic_add(&project->notices, DIAGNOSTIC_SOURCE_NEWER, top,
                           "%s and %zu more files are newer than the running game.", path_name(source->path),
                           newer->count - NEWER_LISTED);
        else
            diagnostic_add(&project->notices, DIAGNOSTIC_SOURCE_NEWER, top, "%s is newer than the running game.",
                           path_name(source->path));
    }
    list_clear(newer);
}

void scan_advance(struct project *project) {
    struct scan_state *scan = &project->scan;
    for (uint64_t start = uv_hrtime(); scan->waiting.count && uv_hrtime() - start < SLICE_NS;) {
        struct member *member = scan->waiting.items[0];
        list_remove(&scan->waiting, member);
        member->scanned = take_from_build(member);
        if (!member->scanned) {
            list_push(&scan->running, member);
            start_compiler(member);
        }
    }
    if (scan->waiting.count) {
        project_wake(project, 0);
        return;
    }
    map_deinit(&scan->ninja_logs, ninja_log_destroy);
    if (!scan->running.count) {
        scan->urgent = project->round.awaits_scan = false;
        report_newer(project);
    }
}

void scan_deinit(struct scan_state *scan) {
    list_clear(&scan->waiting);
    list_clear(&scan->running);
    list_clear(&scan->failed);
    list_clear(&scan->newer);
    map_deinit(&scan->ninja_logs, ninja_log_destroy);
}
