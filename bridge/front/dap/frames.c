#include "front/dap/frames.h"

#include "base/file.h"
#include "base/lines.h"
#include "base/memory.h"
#include "front/dap/adapter.h"
#include "front/dap/breakpoints.h"
#include "front/dap/crashes.h"
#include "front/dap/file_texts.h"
#include "front/dap/launch.h"
#include "front/dap/values.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* Above the references that lldb-dap gives to disassembly. */
    FIRST_REFERENCE = 1 << 30
};

DEFINE_LIST(old_text_list, struct old_text *);
DEFINE_MAP(int32_list_by_number, uint64_t, struct int32_list *);

struct frames {
    struct old_text_list old_texts; /* in the order of their references */
    struct int32_list_by_number
        trampolines; /* by thread: the indexes of the frames that the editor has not been shown */
};

static void old_text_destroy(struct old_text *old) {
    free(old->file);
    free(old->text);
    free(old);
}

static void trampolines_destroy(struct int32_list *trampolines) {
    list_clear(trampolines);
    free(trampolines);
}

struct frames *frames_create(void) {
    return memory_alloc(sizeof(struct frames));
}

void frames_destroy(struct frames *frames) {
    map_deinit(&frames->trampolines, trampolines_destroy);
    list_deinit(&frames->old_texts, old_text_destroy);
    free(frames);
}

const struct old_text *frames_old_text(const struct frames *frames, int reference) {
    bool is_ours = reference >= FIRST_REFERENCE && (size_t)(reference - FIRST_REFERENCE) < frames->old_texts.count;
    return is_ours ? frames->old_texts.items[reference - FIRST_REFERENCE] : NULL;
}

static int reference_of(struct frames *frames, const char *file, const char *text) {
    for (size_t i = 0; i < frames->old_texts.count; i++) {
        const struct old_text *old = frames->old_texts.items[i];
        if (string_equal(old->file, file) && string_equal(old->text, text))
            return FIRST_REFERENCE + (int)i;
    }
    struct old_text *old = memory_alloc(sizeof *old);
    *old = (struct old_text){.file = string_copy(file), .text = string_copy(text)};
    list_push(&frames->old_texts, old);
    return FIRST_REFERENCE + (int)frames->old_texts.count - 1;
}

void frames_source(struct adapter *adapter, const cJSON *request) {
    const cJSON *arguments = json_member(request, "arguments");
    int reference = json_integer(json_member(arguments, "source"), "sourceReference");
    const struct old_text *old =
        frames_old_text(adapter->frames, reference ? reference : json_integer(arguments, "sourceReference"));
    if (old)
        editor_respond(&adapter->editor, request, json_pair("content", cJSON_CreateString(old->text)));
    else
        lldb_forward(adapter->lldb, request);
}

/* ---- Questions to lldb and the session ---- */

struct code_origin frames_locate(struct adapter *adapter, uint64_t address) {
    cJSON *json =
        session_client_ask(adapter->session, "debug/locate", json_pair("address", address_to_json(address)), NULL);
    struct code_origin origin = {.known = json_is_true(json, "known"),
                                 .old = json_is_true(json, "old"),
                                 .is_runtime = json_is_true(json, "isRuntime"),
                                 .in_stub = json_is_true(json, "inStub"),
                                 .generation = json_integer(json, "generation"),
                                 .body = json_address(json, "body")};
    cJSON_Delete(json);
    return origin;
}

/* Returns whether one of the frames is in a generation that lldb had forgotten, and has now been given again. */
static bool reveal_retired(struct adapter *adapter, const cJSON *frames) {
    cJSON *places = cJSON_CreateArray();
    const cJSON *frame;
    cJSON_ArrayForEach(frame, frames) {
        cJSON_AddItemToArray(places, json_pair("address", address_to_json(frames_address(frame))));
    }
    cJSON *body = session_client_ask(adapter->session, "debug/retired", json_pair("frames", places), NULL);
    const char *module = json_string(body, "module");
    if (module) {
        struct buffer path = {0};
        lldb_add_option(&path, "", module);
        lldb_run(adapter->lldb, "target modules add%s", path.bytes);
        lldb_run(adapter->lldb, "target modules load --slide 0x%" PRIx64 " --file%s", json_address(body, "bias"),
                 path.bytes);
        buffer_deinit(&path);
    }
    cJSON_Delete(body);
    return module != NULL;
}

/* Takes over `arguments`. */
static cJSON *ask_for_trace(struct adapter *adapter, cJSON *arguments) {
    cJSON *response = NULL;
    do {
        cJSON_Delete(response);
        response = lldb_ask(adapter->lldb, "stackTrace", cJSON_Duplicate(arguments, true));
    } while (reveal_retired(adapter, json_member(json_member(response, "body"), "stackFrames")));
    cJSON_Delete(arguments);
    return response;
}

cJSON *frames_fetch(struct adapter *adapter, int thread, int levels) {
    cJSON *arguments = json_pair("threadId", cJSON_CreateNumber(thread));
    json_set_number(arguments, "levels", levels);
    cJSON *response = ask_for_trace(adapter, arguments), *body = json_open_object(response, "body");
    cJSON *frames = cJSON_DetachItemViaPointer(body, json_open_array(body, "stackFrames"));
    cJSON_Delete(response);
    return frames;
}

uint64_t frames_address(const cJSON *frame) {
    return json_address(frame, "instructionPointerReference");
}

/* Labels in runtime/resume/entries_x86_64.S. lldb names a frame by the byte before its address. */
bool frames_is_trampoline(struct adapter *adapter, const cJSON *frame) {
    const char *name = json_string(frame, "name");
    return (string_equal(name, "continuation_call") || string_equal(name, "resume_code_start") ||
            string_equal(name, "return_traps")) &&
           frames_locate(adapter, frames_address(frame)).is_runtime;
}

bool frames_is_users(struct adapter *adapter, const cJSON *frame) {
    const char *path = json_string(json_member(frame, "source"), "path");
    if (!path || !frames_locate(adapter, frames_address(frame)).known)
        return false;
    char *file = path_resolve(NULL, path);
    cJSON *body = session_client_ask(adapter->session, "debug/owns", json_pair("file", cJSON_CreateString(file)), NULL);
    bool owned = json_is_true(body, "owned");
    cJSON_Delete(body);
    free(file);
    return owned;
}

struct frame_position frames_top(struct adapter *adapter, int thread) {
    cJSON *frames = frames_fetch(adapter, thread, 1);
    struct frame_position position = {.thread = thread,
                                      .frame = json_integer(frames->child, "id"),
                                      .pc = frames_address(frames->child),
                                      .line = json_integer(frames->child, "line")};
    cJSON_Delete(frames);
    return position;
}

void frames_select_top(struct adapter *adapter, int thread) {
    lldb_run(adapter->lldb, "thread select --thread-id %d", thread);
    lldb_run(adapter->lldb, "frame select 0");
}

/* A register's line reads "NAME = 0xVALUE", perhaps with what is at that address. For inlined code that runs on over
 * more lines. */
static bool take_register(char **lines, const char *name, size_t length, uint64_t *value) {
    static const char equals[] = " = 0x";
    for (const char *line; (line = strsep(lines, "\n"));) {
        line += strspn(line, " ");
        if (strncmp(line, name, length) == 0 && string_starts_with(line + length, equals)) {
            *value = strtoull(line + length + sizeof equals - 1, NULL, 16);
            return true;
        }
    }
    return false;
}

bool frames_read_registers(struct adapter *adapter, int thread, const char *names, uint64_t *values) {
    frames_select_top(adapter, thread);
    char *output = lldb_command(adapter->lldb, "register read --format hex %s", names), *lines = output;
    bool complete = true;
    for (const char *name = names; *name && complete; name += strspn(name, " ")) {
        size_t length = strcspn(name, " ");
        complete = take_register(&lines, name, length, values++);
        name += length;
    }
    free(output);
    return complete;
}

/* ---- The stack as the editor sees it ---- */

/* A file as one generation had it. Neighbouring frames often share one, and recursion always does. */
struct comparison {
    char *path, *file, *text;
    int generation;
    struct line_map to_saved;
};

static void comparison_deinit(struct comparison *comparison) {
    free(comparison->path);
    free(comparison->file);
    free(comparison->text);
    line_map_deinit(&comparison->to_saved);
}

static void compare(struct adapter *adapter, struct comparison *comparison, const char *path, int generation) {
    if (string_equal(comparison->path, path) && comparison->generation == generation)
        return;
    comparison_deinit(comparison);
    *comparison = (struct comparison){.path = string_copy(path), .file = path_resolve(NULL, path)};
    comparison->generation = generation;
    comparison->text = text_in_generation(adapter->session, comparison->file, generation);
    char *saved = comparison->text ? text_on_disk(comparison->file) : NULL;
    line_map_init(&comparison->to_saved, comparison->text, saved ? saved : "");
    free(saved);
}

static void show_in_old_text(struct adapter *adapter, cJSON *frame, const struct comparison *comparison) {
    cJSON *source = json_pair("name", cJSON_CreateString(path_name(comparison->file)));
    json_set_number(source, "sourceReference", reference_of(adapter->frames, comparison->file, comparison->text));
    json_set_string(source, "origin", "the text that this call still runs");
    json_set(frame, "source", source);
}

/* An editor that has opened the project through a link takes the resolved path for another file. */
static void spell_as_editor(const struct adapter *adapter, cJSON *frame, const char *file) {
    const char *given = json_string(launch_arguments(adapter), "folder");
    if (!file || !given || *given != '/')
        return;
    char *folder = path_resolve(NULL, given);
    size_t length = strlen(folder);
    if (strncmp(file, folder, length) == 0 && file[length] == '/') {
        char *path = string_format("%s%s", given, file + length + string_ends_with(given, "/"));
        json_set_string(json_open_object(frame, "source"), "path", path);
        free(path);
    }
    free(folder);
}

static void mark_old(cJSON *frame) {
    const char *name = json_string(frame, "name");
    char *marked = string_format("%s [old code]", name ? name : "");
    json_set_string(frame, "name", marked);
    free(marked);
}

static void show_frame(struct adapter *adapter, cJSON *frame, struct code_origin origin,
                       struct comparison *comparison) {
    if (origin.is_runtime) {
        cJSON_DeleteItemFromObjectCaseSensitive(frame, "source");
        json_set_string(frame, "presentationHint", "subtle");
        json_set_number(frame, "line", 0);
        json_set_number(frame, "column", 0);
        return;
    }
    const char *path = json_string(json_member(frame, "source"), "path");
    int line = json_integer(frame, "line");
    bool edited = false;
    if (origin.known && path && line) {
        compare(adapter, comparison, path, origin.generation);
        edited = !line_map_same(&comparison->to_saved, line);
        if (edited) {
            show_in_old_text(adapter, frame, comparison);
        } else {
            json_set_number(frame, "line", line_map_same(&comparison->to_saved, line));
            spell_as_editor(adapter, frame, comparison->file);
        }
    }
    if (origin.old || edited)
        mark_old(frame);
    if (origin.generation)
        breakpoints_keep_generation(adapter, origin.generation);
}

/* The editor asks for a stack page by page, and counts only the frames that it has been shown. Returns the index in
 * lldb's stack at which a page begins, and forgets the trampolines from there on. */
static int find_page(struct int32_list *trampolines, int start) {
    size_t before = 0;
    for (; before < trampolines->count && trampolines->items[before] < start; before++)
        start++;
    trampolines->count = before;
    return start;
}

/* Returns lldb's response without the trampolines. It asks for more frames until the page is full. */
static cJSON *ask_for_page(struct adapter *adapter, const cJSON *wanted, struct int32_list *trampolines, int start) {
    int levels = json_integer(wanted, "levels");
    for (int asked = levels;;) {
        cJSON *arguments = cJSON_Duplicate(wanted, true);
        json_set_number(arguments, "startFrame", find_page(trampolines, start));
        json_set_number(arguments, "levels", asked);
        int index = json_integer(arguments, "startFrame"), dropped = 0;
        cJSON *response = ask_for_trace(adapter, arguments);
        cJSON *frames = cJSON_GetObjectItemCaseSensitive(json_member(response, "body"), "stackFrames");
        for (cJSON *frame = frames ? frames->child : NULL, *next; frame; frame = next, index++) {
            next = frame->next;
            if (!index || !frames_is_trampoline(adapter, frame))
                continue;
            list_push(trampolines, index);
            cJSON_Delete(cJSON_DetachItemViaPointer(frames, frame));
            dropped++;
        }
        if (!levels || asked >= levels + dropped)
            return response;
        asked = levels + dropped;
        cJSON_Delete(response);
    }
}

void frames_trace(struct adapter *adapter, const cJSON *request) {
    const cJSON *arguments = json_member(request, "arguments");
    int thread = json_integer(arguments, "threadId"), hidden = crashes_hidden_frames(adapter, thread);
    struct int32_list *trampolines = map_get(&adapter->frames->trampolines, (uint64_t)thread + 1);
    if (!trampolines)
        map_put(&adapter->frames->trampolines, (uint64_t)thread + 1, trampolines = memory_alloc(sizeof *trampolines));
    cJSON *response = ask_for_page(adapter, arguments, trampolines, json_integer(arguments, "startFrame") + hidden),
          *frame;
    cJSON *body = cJSON_GetObjectItemCaseSensitive(response, "body");
    hidden += (int)trampolines->count;
    if (hidden && json_integer(body, "totalFrames") > hidden)
        json_set_number(body, "totalFrames", json_integer(body, "totalFrames") - hidden);

    struct comparison comparison = {0};
    struct code_origin origin = {0};
    uint64_t located = 0;
    cJSON_ArrayForEach(frame, json_member(body, "stackFrames")) {
        if (frames_address(frame) != located)
            origin = frames_locate(adapter, located = frames_address(frame));
        values_note_frame(adapter->values, json_integer(frame, "id"), located);
        show_frame(adapter, frame, origin, &comparison);
    }
    comparison_deinit(&comparison);
    editor_relay(&adapter->editor, request, response);
}
