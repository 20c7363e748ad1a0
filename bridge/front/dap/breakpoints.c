#include "front/dap/breakpoints.h"

#include "base/file.h"
#include "base/lines.h"
#include "base/memory.h"
#include "front/dap/adapter.h"
#include "front/dap/bound_breakpoints.h"
#include "front/dap/file_texts.h"
#include "front/dap/frames.h"
#include "front/dap/hit_actions.h"
#include "front/dap/launch.h"
#include "front/dap/stops.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* Clear of lldb's own ids, which the editor gets for data and instruction breakpoints. */
    FIRST_ID = 1000001
};

DEFINE_LIST(document_list, struct document *);

struct breakpoints {
    struct document_list documents;
    int count;                  /* of ids given out */
    struct number_set lldb_ids; /* of every lldb breakpoint that the adapter has set */
    struct number_set removed;  /* the addresses from which it has removed one */
    cJSON *active;              /* the numbers of the generations that were seen on a stack */
    uint64_t modules;           /* a hash of the names of the loaded modules */
};

struct breakpoints *breakpoints_create(void) {
    return memory_alloc(sizeof(struct breakpoints));
}

static void breakpoint_destroy(struct breakpoint *breakpoint) {
    list_deinit(&breakpoint->bound, bound_breakpoint_destroy);
    free(breakpoint->function);
    free(breakpoint->condition);
    free(breakpoint->hit_condition);
    free(breakpoint->log_message);
    free(breakpoint);
}

static void document_destroy(struct document *document) {
    list_deinit(&document->breakpoints, breakpoint_destroy);
    free(document->path);
    free(document->file);
    free(document->text);
    free(document->saved);
    free(document->draft);
    free(document);
}

void breakpoints_forget_game(struct breakpoints *breakpoints) {
    for (size_t i = 0; i < breakpoints->documents.count; i++) {
        const struct document *document = breakpoints->documents.items[i];
        for (size_t j = 0; j < document->breakpoints.count; j++) {
            struct breakpoint *breakpoint = document->breakpoints.items[j];
            list_deinit(&breakpoint->bound, bound_breakpoint_destroy);
            breakpoint->hits = 0;
        }
    }
    set_clear(&breakpoints->lldb_ids);
    set_clear(&breakpoints->removed);
    cJSON_Delete(breakpoints->active);
    *breakpoints = (struct breakpoints){.documents = breakpoints->documents, .count = breakpoints->count};
}

void breakpoints_destroy(struct breakpoints *breakpoints) {
    breakpoints_forget_game(breakpoints);
    list_deinit(&breakpoints->documents, document_destroy);
    free(breakpoints);
}

/* ---- Documents ---- */

static struct document *open_document(struct breakpoints *breakpoints, const char *path, int reference) {
    char *file = path ? path_resolve(NULL, path) : NULL;
    for (size_t i = 0; i < breakpoints->documents.count; i++) {
        struct document *document = breakpoints->documents.items[i];
        if (string_equal(document->file, file) && document->reference == reference) {
            free(file);
            return document;
        }
    }
    struct document *document = memory_alloc(sizeof *document);
    *document = (struct document){.path = string_copy(path), .file = file, .reference = reference};
    list_push(&breakpoints->documents, document);
    return document;
}

static void replace_text(char **update_all, const char *text) {
    char *copy = string_copy(text);
    free(*update_all);
    *update_all = copy;
}

static void move_to_text(struct document *document, const char *text) {
    struct line_map map;
    line_map_init(&map, document->text, text);
    for (size_t i = 0; i < document->breakpoints.count; i++) {
        struct breakpoint *breakpoint = document->breakpoints.items[i];
        breakpoint->line = line_map_nearest(&map, breakpoint->line);
    }
    line_map_deinit(&map);
    replace_text(&document->text, text);
}

/* Moves the breakpoints along if the file has changed on disk. An empty file is taken to be half written. */
static void follow_saves(struct document *document) {
    char *saved = document->file && !document->reference ? text_on_disk(document->file) : NULL;
    if (saved && *saved && !string_equal(saved, document->saved)) {
        move_to_text(document, saved);
        replace_text(&document->saved, saved);
        replace_text(&document->draft, NULL);
    }
    free(saved);
}

/* ---- Telling the editor ---- */

static cJSON *describe(const struct adapter *adapter, struct breakpoint *breakpoint) {
    breakpoint->reported_line = bound_breakpoints_line(breakpoint);
    cJSON *json = json_pair("id", cJSON_CreateNumber(breakpoint->id));
    cJSON_AddBoolToObject(json, "verified", breakpoint->reported_line != 0);
    if (!breakpoint->function)
        json_set_number(json, "line", breakpoint->reported_line ? breakpoint->reported_line : breakpoint->line);
    if (launch_game(adapter)->no_debug)
        json_set_string(json, "message", "The game runs without debugging.");
    else if (!hit_condition_is_valid(breakpoint->hit_condition))
        json_set_string(json, "message",
                        "A hit count is a number, with one of >=, >, ==, <, <= or % before it if "
                        "you like.");
    else if (!breakpoint->reported_line)
        json_set_string(json, "message", "The game has no code here yet.");
    return json;
}

static void report_changes(struct adapter *adapter, const struct document *document) {
    for (size_t i = 0; i < document->breakpoints.count; i++) {
        struct breakpoint *breakpoint = document->breakpoints.items[i];
        if (bound_breakpoints_line(breakpoint) == breakpoint->reported_line)
            continue;
        cJSON *body = json_pair("breakpoint", describe(adapter, breakpoint));
        json_set_string(body, "reason", "changed");
        editor_event(&adapter->editor, "breakpoint", body);
    }
}

/* ---- Keeping lldb up to date ---- */

static bool can_bind(const struct adapter *adapter) {
    return launch_game(adapter)->has_target && !launch_game(adapter)->ended && !launch_game(adapter)->no_debug;
}

/* Tells the session whether a reload must wait for the adapter to set breakpoints. If there are none, it need not. */
static void update_gate(struct adapter *adapter) {
    bool wanted = false;
    for (size_t i = 0; i < adapter->breakpoints->documents.count; i++)
        wanted |= adapter->breakpoints->documents.items[i]->breakpoints.count > 0;
    if (can_bind(adapter))
        session_client_tell(adapter->session, "debug/gate", json_pair("enabled", cJSON_CreateBool(wanted)));
}

static void update_all(struct adapter *adapter, enum update_depth depth) {
    update_gate(adapter);
    for (size_t i = 0; can_bind(adapter) && i < adapter->breakpoints->documents.count; i++) {
        struct document *document = adapter->breakpoints->documents.items[i];
        if (!document->breakpoints.count)
            continue;
        follow_saves(document);
        bound_breakpoints_update(adapter, document, depth);
        if (depth != UPDATE_MISSING)
            report_changes(adapter, document);
    }
}

void breakpoints_update_all(struct adapter *adapter) {
    update_all(adapter, UPDATE_LOCATIONS);
}

static bool modules_have_changed(struct breakpoints *breakpoints, const cJSON *status) {
    uint64_t hash = 0, before = breakpoints->modules;
    const cJSON *module;
    cJSON_ArrayForEach(module, json_member(status, "modules")) {
        const char *name = json_string(module, "name");
        if (name && json_is_true(module, "loaded"))
            hash = memory_hash(hash, name, strlen(name));
    }
    breakpoints->modules = hash;
    return hash != before;
}

void breakpoints_take_event(struct adapter *adapter, const cJSON *event) {
    static const char *const outcomes[] = {"reloaded", "failed", "refused", "queued", "unchanged"};
    const char *name = json_string(event, "event");
    if (string_equal(name, "debug/waiting")) {
        update_all(adapter, UPDATE_MISSING);
        session_client_tell(adapter->session, "debug/proceed", NULL);
    }
    if (string_equal(name, "ready") ||
        (string_equal(name, "status") && modules_have_changed(adapter->breakpoints, event)))
        update_all(adapter, UPDATE_LOCATIONS);
    for (size_t i = 0; i < sizeof outcomes / sizeof *outcomes; i++)
        if (string_equal(name, outcomes[i]))
            update_all(adapter, UPDATE_LINES);
}

void breakpoints_keep_generation(struct adapter *adapter, int generation) {
    struct breakpoints *breakpoints = adapter->breakpoints;
    const cJSON *known;
    cJSON_ArrayForEach(known, breakpoints->active) {
        if (known->valueint == generation)
            return;
    }
    if (!breakpoints->active)
        breakpoints->active = cJSON_CreateArray();
    cJSON_AddItemToArray(breakpoints->active, cJSON_CreateNumber(generation));
    update_all(adapter, UPDATE_MISSING);
}

const cJSON *breakpoints_kept_generations(const struct breakpoints *breakpoints) {
    return breakpoints->active;
}

/* ---- Which stops are ours ---- */

void breakpoints_find_at(const struct breakpoints *breakpoints, uint64_t address, struct breakpoint_list *found) {
    for (size_t i = 0; i < breakpoints->documents.count; i++) {
        const struct document *document = breakpoints->documents.items[i];
        for (size_t j = 0; j < document->breakpoints.count; j++)
            if (bound_breakpoints_cover(document->breakpoints.items[j], address))
                list_push(found, document->breakpoints.items[j]);
    }
}

int breakpoints_create_in_lldb(struct adapter *adapter, const char *options) {
    static const char start[] = "Breakpoint ";
    char *output = lldb_command(adapter->lldb, "breakpoint set%s", options);
    stops_note_breakpoint_change(adapter);
    const char *found = strstr(output, start);
    int id = found ? (int)strtol(found + sizeof start - 1, NULL, 10) : 0;
    if (id)
        set_add(&adapter->breakpoints->lldb_ids, (uint64_t)id);
    free(output);
    return id;
}

bool breakpoints_has_lldb_id(const struct breakpoints *breakpoints, int id) {
    return set_contains(&breakpoints->lldb_ids, (uint64_t)id);
}

void breakpoints_note_removal(struct breakpoints *breakpoints, uint64_t address) {
    set_add(&breakpoints->removed, address);
}

bool breakpoints_was_removed_at(const struct breakpoints *breakpoints, uint64_t address) {
    return set_contains(&breakpoints->removed, address);
}

/* ---- The editor's requests ---- */

static char *copy_setting(const cJSON *json, const char *name) {
    const char *text = json_string(json, name);
    return text && *text ? string_copy(text) : NULL;
}

static bool is_same(const struct breakpoint *a, const struct breakpoint *b) {
    return a->line == b->line && a->column == b->column && string_equal(a->function, b->function) &&
           string_equal(a->condition, b->condition) && string_equal(a->hit_condition, b->hit_condition) &&
           string_equal(a->log_message, b->log_message);
}

/* Reads one breakpoint of a request. If an equal one is among `former`, that is moved out and returned, so it keeps
 * its id, its hit count and its breakpoints in lldb. */
static struct breakpoint *take_breakpoint(struct breakpoints *breakpoints, struct breakpoint_list *former,
                                          const cJSON *json) {
    struct breakpoint *breakpoint = memory_alloc(sizeof *breakpoint);
    *breakpoint = (struct breakpoint){.line = json_integer(json, "line"),
                                      .column = json_integer(json, "column"),
                                      .function = copy_setting(json, "name"),
                                      .condition = copy_setting(json, "condition"),
                                      .hit_condition = copy_setting(json, "hitCondition"),
                                      .log_message = copy_setting(json, "logMessage")};
    for (size_t i = 0; i < former->count; i++) {
        struct breakpoint *known = former->items[i];
        if (is_same(known, breakpoint)) {
            breakpoint_destroy(breakpoint);
            list_remove(former, known);
            return known;
        }
    }
    breakpoint->id = FIRST_ID + breakpoints->count++;
    return breakpoint;
}

static void set_breakpoints(struct adapter *adapter, const cJSON *request, struct document *document) {
    struct breakpoint_list former = {0};
    list_take(&former, &document->breakpoints);
    const cJSON *json;
    cJSON_ArrayForEach(json, json_member(json_member(request, "arguments"), "breakpoints")) {
        list_push(&document->breakpoints, take_breakpoint(adapter->breakpoints, &former, json));
    }
    update_gate(adapter);
    for (size_t i = 0; i < former.count; i++)
        bound_breakpoints_remove(adapter, former.items[i]);
    list_deinit(&former, breakpoint_destroy);
    if (can_bind(adapter) && document->breakpoints.count)
        bound_breakpoints_update(adapter, document, UPDATE_LINES);

    cJSON *answers = cJSON_CreateArray();
    for (size_t i = 0; i < document->breakpoints.count; i++)
        cJSON_AddItemToArray(answers, describe(adapter, document->breakpoints.items[i]));
    editor_respond(&adapter->editor, request, json_pair("breakpoints", answers));
}

void breakpoints_set_lines(struct adapter *adapter, const cJSON *request) {
    const cJSON *source = json_member(json_member(request, "arguments"), "source");
    int reference = json_integer(source, "sourceReference");
    const struct old_text *old = frames_old_text(adapter->frames, reference);
    if (!old && (reference || !json_string(source, "path"))) {
        lldb_forward(adapter->lldb, request); /* a breakpoint in lldb-dap's own disassembly */
        return;
    }
    struct document *document =
        open_document(adapter->breakpoints, old ? old->file : json_string(source, "path"), reference);
    follow_saves(document);
    move_to_text(document, old ? old->text : document->draft ? document->draft : document->saved);
    set_breakpoints(adapter, request, document);
}

void breakpoints_set_functions(struct adapter *adapter, const cJSON *request) {
    set_breakpoints(adapter, request, open_document(adapter->breakpoints, NULL, 0));
}

void breakpoints_note_draft(struct adapter *adapter, const cJSON *arguments) {
    const char *file = json_string(arguments, "file"), *text = json_string(arguments, "text");
    if (!file)
        return;
    struct document *document = open_document(adapter->breakpoints, file, 0);
    if (!text || !json_is_true(arguments, "breakpoints")) {
        follow_saves(document);
    } else {
        replace_text(&document->text, text);
        update_all(adapter, UPDATE_LINES);
    }
    replace_text(&document->draft, text);
}
