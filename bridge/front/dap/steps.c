#include "front/dap/steps.h"

#include "base/memory.h"
#include "front/dap/adapter.h"
#include "front/dap/breakpoints.h"
#include "front/dap/crashes.h"
#include "front/dap/frames.h"
#include "front/dap/launch.h"
#include "front/dap/stops.h"
#include "wire/wire.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define AVOID_SETTING "target.process.thread.step-avoid-regexp"

enum {
    LONG_STEP_MS = 2000,
    CALLER_LIMIT = 200
};

enum step_kind {
    STEP_OVER,
    STEP_INTO,
    STEP_OUT,
    STEP_INSTRUCTION,
    STEP_PAST_CRASH
};

/* A further step that the adapter takes by itself, because lldb has stopped where the user should not. */
enum step_follow_up {
    FOLLOW_UP_NONE,
    FOLLOW_UP_OUT,
    FOLLOW_UP_INTO,
    FOLLOW_UP_INSTRUCTION
};

struct step {
    int thread; /* 0 while there is no step */
    enum step_kind kind;
    int line, depth;               /* where it began */
    uint64_t return_address;       /* of the stepped frame, if the runtime has called it */
    uint64_t runtime_return;       /* where the runtime then returns to */
    uint64_t landing;              /* see struct step_targets; 0 if no entry hooks are installed */
    struct buffer breakpoint_ids;  /* " ID" for each of its breakpoints in lldb */
    bool in_runtime;               /* a Step Into has gone from its line into the runtime */
    bool may_resume;               /* the caller of its function is to go on in new code */
    bool unfinished;               /* lldb still has thread plans for the step */
    enum step_follow_up follow_up; /* what must follow this stop */
    char *avoided;                 /* lldb's step-avoid-regexp, while the step has changed it */
    uv_timer_t timer;              /* see step_note_long() */
    struct message_queue *queue;
};

static void on_timer(uv_timer_t *timer) {
    message_queue_put(((struct step *)timer->data)->queue, FROM_TIMER, NULL);
}

struct step *step_create(struct adapter *adapter) {
    struct step *step = memory_alloc(sizeof *step);
    step->queue = &adapter->queue;
    uv_timer_init(adapter->loop, &step->timer);
    step->timer.data = step;
    return step;
}

void step_forget(struct adapter *adapter) {
    struct step *step = adapter->step;
    uv_timer_stop(&step->timer);
    message_queue_discard(&adapter->queue, FROM_TIMER);
    buffer_deinit(&step->breakpoint_ids);
    free(step->avoided);
    step->avoided = NULL;
    step->thread = 0;
    step->landing = 0;
    step->in_runtime = step->unfinished = step->may_resume = false;
    step->follow_up = FOLLOW_UP_NONE;
}

static void on_closed(uv_handle_t *timer) {
    struct step *step = timer->data;
    buffer_deinit(&step->breakpoint_ids);
    free(step->avoided);
    free(step);
}

void step_destroy(struct step *step) {
    uv_close((uv_handle_t *)&step->timer, on_closed);
}

int step_thread(const struct adapter *adapter) {
    return adapter->step->thread;
}

/* ---- The step's own breakpoints ---- */

/* Sets a breakpoint that only the stepping thread hits. Consumes the options. */
static void add_breakpoint(struct adapter *adapter, struct buffer *options) {
    buffer_format(options, " --thread-id %d", adapter->step->thread);
    int id = breakpoints_create_in_lldb(adapter, options->bytes);
    if (id)
        buffer_format(&adapter->step->breakpoint_ids, " %d", id);
    buffer_deinit(options);
}

static void break_at_address(struct adapter *adapter, uint64_t address) {
    struct buffer options = {0};
    buffer_format(&options, " --address 0x%" PRIx64, address);
    add_breakpoint(adapter, &options);
}

/* `json` has a module, and the symbols of functions in it. */
static void break_in_functions(struct adapter *adapter, const cJSON *json) {
    struct buffer options = {0};
    const cJSON *symbol;
    cJSON_ArrayForEach(symbol, json_member(json, "symbols")) {
        lldb_add_option(&options, "--fullname", symbol->valuestring);
    }
    if (!options.size)
        return;
    lldb_add_option(&options, "--shlib", json_string(json, "module"));
    add_breakpoint(adapter, &options);
}

static char *read_avoided(struct adapter *adapter) {
    char *output = lldb_command(adapter->lldb, "settings show " AVOID_SETTING);
    const char *equals = strchr(output, '='), *value = equals ? equals + 1 + strspn(equals + 1, " ") : "";
    char *pattern = memory_copy(value, strcspn(value, "\n"));
    free(output);
    return pattern;
}

/* lldb's `settings set` takes the rest of its line as it is, but evaluates what is between backticks, so a pattern
 * with one is left alone. */
static void write_avoided(struct adapter *adapter, const char *pattern) {
    frames_select_top(adapter, adapter->step->thread);
    if (!*pattern)
        lldb_run(adapter->lldb, "settings clear " AVOID_SETTING);
    else if (!strchr(pattern, '`'))
        lldb_run(adapter->lldb, "settings set -- " AVOID_SETTING " %s", pattern);
}

/* A function that is being skipped after a crash returns before the end of its prologue, so lldb would lose the step
 * there. It is told to step over such functions. */
static void avoid_skipped(struct adapter *adapter, const cJSON *names, const char *avoided) {
    struct buffer pattern = {0};
    buffer_format(&pattern, "%s", avoided);
    const cJSON *name;
    cJSON_ArrayForEach(name, names) {
        buffer_format(&pattern, "%s(^|::)", pattern.size ? "|" : "");
        for (const char *at = name->valuestring; *at; at++)
            buffer_append(&pattern, isalnum((unsigned char)*at) || *at == '_' ? at : ".", 1);
        buffer_format(&pattern, "$");
    }
    adapter->step->avoided = string_copy(avoided);
    write_avoided(adapter, buffer_string(&pattern));
    buffer_deinit(&pattern);
}

/* Breaks at the second instruction of graft_guard(), because lldb takes a stop at the first for the end of its own
 * way through the PLT. */
static void break_in_guard(struct adapter *adapter, uint64_t guard) {
    cJSON *arguments = json_pair("memoryReference", address_to_json(guard));
    json_set_number(arguments, "instructionCount", 2);
    cJSON *response = lldb_ask(adapter->lldb, "disassemble", arguments);
    const cJSON *second = cJSON_GetArrayItem(json_member(json_member(response, "body"), "instructions"), 1);
    if (guard && second)
        break_at_address(adapter, json_address(second, "address"));
    cJSON_Delete(response);
}

static void prepare_step_into(struct adapter *adapter) {
    char *avoided = read_avoided(adapter);
    cJSON *arguments = json_pair("standardLibrary", cJSON_CreateBool(!strstr(avoided, "^std::")));
    cJSON *body = session_client_ask(adapter->session, "debug/targets", arguments, NULL);
    const cJSON *module;
    cJSON_ArrayForEach(module, json_member(body, "modules")) {
        break_in_functions(adapter, module);
    }
    adapter->step->landing = json_address(body, "landing");
    if (adapter->step->landing)
        break_at_address(adapter, adapter->step->landing);
    if (cJSON_GetArraySize(json_member(body, "skipped")))
        avoid_skipped(adapter, json_member(body, "skipped"), avoided);
    break_in_guard(adapter, json_address(body, "guard"));
    cJSON_Delete(body);
    free(avoided);
}

static void break_in_newest(struct adapter *adapter, uint64_t function) {
    cJSON *body =
        session_client_ask(adapter->session, "debug/newest", json_pair("address", address_to_json(function)), NULL);
    break_in_functions(adapter, body);
    cJSON_Delete(body);
}

/* The thread has just entered graft_guard(), whose first argument is the function. */
static void break_in_guarded_function(struct adapter *adapter) {
    uint64_t function = 0;
    frames_read_registers(adapter, adapter->step->thread, WIRE_ARGUMENT_NAME, &function);
    break_in_newest(adapter, function);
}

/* The thread is at the landing, from which it returns to the function's entry. */
static void break_in_hooked_function(struct adapter *adapter) {
    cJSON *frames = frames_fetch(adapter, adapter->step->thread, 2);
    break_in_newest(adapter, frames_address(cJSON_GetArrayItem(frames, 1)));
    cJSON_Delete(frames);
}

/* For a step from a crash: the recovery ends by returning to one of the frames that are on the stack now. */
static void break_in_callers(struct adapter *adapter, const cJSON *frames) {
    struct number_set seen = {0};
    const cJSON *frame;
    cJSON_ArrayForEach(frame, frames) {
        uint64_t address = frames_address(frame);
        if (address == frames_address(frames->child) || set_contains(&seen, address) || seen.count == CALLER_LIMIT)
            continue;
        set_add(&seen, address);
        if (frames_locate(adapter, address).known)
            break_at_address(adapter, address);
    }
    set_clear(&seen);
}

/* If the caller is to go on in a continuation, it never gets back to the address where lldb waits for it. So the
 * step also breaks where the runtime enters a continuation. */
static void break_at_continuation(struct adapter *adapter, const cJSON *frames) {
    const cJSON *caller = cJSON_GetArrayItem(frames, 1);
    if (string_equal(json_string(caller, "name"), "continuation_call"))
        caller = caller->next;
    adapter->step->may_resume = caller && frames_is_trampoline(adapter, caller);
    if (!adapter->step->may_resume)
        return;
    struct buffer options = {0};
    lldb_add_option(&options, "--fullname", "graft_resume_arrive");
    add_breakpoint(adapter, &options);
}

/* ---- The course of a step ---- */

/* If the runtime has called the stepped function, notes where the function returns to, and where the runtime does
 * after that. lldb can't always unwind the runtime's assembly from within, so this has to be known beforehand. */
static void note_runtime_return(struct adapter *adapter, const cJSON *frames) {
    struct step *step = adapter->step;
    const cJSON *caller = frames->child;
    while (caller && frames_address(caller) == frames_address(frames->child))
        caller = caller->next;
    const cJSON *outside = caller;
    while (outside && frames_locate(adapter, frames_address(outside)).is_runtime)
        outside = outside->next;
    step->return_address = outside && outside != caller ? frames_address(caller) : 0;
    step->runtime_return = frames_address(outside);
}

void step_begin(struct adapter *adapter, const cJSON *request) {
    struct step *step = adapter->step;
    const cJSON *arguments = json_member(request, "arguments");
    const char *command = json_string(request, "command");
    if (!stops_is_shown(adapter)) {
        editor_refuse(&adapter->editor, request, "The game is running. Pause it before you step.");
        return;
    }
    step->thread = json_integer(arguments, "threadId");
    step->kind = crashes_has_crashed(adapter, step->thread) ? STEP_PAST_CRASH
                 : string_equal(command, "next")            ? STEP_OVER
                 : string_equal(command, "stepIn")          ? STEP_INTO
                                                            : STEP_OUT;
    bool by_instruction = json_is_true(launch_capabilities(adapter), "supportsSteppingGranularity") &&
                          step->kind < STEP_OUT && string_equal(json_string(arguments, "granularity"), "instruction");
    if (by_instruction)
        step->kind = STEP_INSTRUCTION;
    cJSON *frames = frames_fetch(adapter, step->thread, 0);
    step->depth = cJSON_GetArraySize(frames);
    step->line = json_integer(frames->child, "line");
    note_runtime_return(adapter, frames);
    break_at_continuation(adapter, frames);
    if (step->kind == STEP_PAST_CRASH)
        break_in_callers(adapter, frames);
    else if (step->kind == STEP_INTO)
        prepare_step_into(adapter);
    cJSON_Delete(frames);

    if (step->kind == STEP_PAST_CRASH)
        stops_hold(adapter, false);
    else if (step->kind != STEP_INTO)
        uv_timer_start(&step->timer, on_timer, LONG_STEP_MS, 0);
    step->unfinished = step->kind != STEP_PAST_CRASH;
    cJSON *response =
        stops_resume(adapter, step->kind == STEP_PAST_CRASH ? "continue" : command, cJSON_Duplicate(arguments, true));
    if (json_is_true(response, "success"))
        cJSON_DeleteItemFromObjectCaseSensitive(response, "body");
    editor_relay(&adapter->editor, request, response);
    if (stops_is_shown(adapter))
        step_end(adapter);
    else
        stops_report_running(adapter);
}

void step_note_long(struct adapter *adapter) {
    stops_hold(adapter, false);
}

/* A breakpoint that doesn't stop, such as a logpoint, may be where the step ends, or in a call that it steps over. */
static bool ends_here(struct adapter *adapter) {
    const struct step *step = adapter->step;
    if (step->kind == STEP_INTO)
        return true;
    cJSON *frames = frames_fetch(adapter, step->thread, step->depth + 1);
    int depth = cJSON_GetArraySize(frames);
    cJSON_Delete(frames);
    return depth < step->depth || (step->kind != STEP_OUT && step->kind != STEP_PAST_CRASH && depth == step->depth);
}

bool step_is_done(struct adapter *adapter, const struct frame_position *position, bool at_breakpoint) {
    struct step *step = adapter->step;
    if (at_breakpoint && step->may_resume && frames_locate(adapter, position->pc).is_runtime) {
        step->follow_up = FOLLOW_UP_OUT;
        return false;
    }
    if (at_breakpoint && !ends_here(adapter))
        return false;
    step->unfinished &= at_breakpoint;
    if (position->pc == step->return_address) {
        break_at_address(adapter, step->runtime_return);
        return false;
    }
    if (position->pc == step->landing) {
        break_in_hooked_function(adapter);
        return false;
    }
    struct code_origin origin = frames_locate(adapter, position->pc);
    if (origin.is_runtime && at_breakpoint)
        break_in_guarded_function(adapter);
    step->in_runtime |= origin.is_runtime && step->kind == STEP_INTO;
    if (origin.is_runtime)
        step->follow_up = FOLLOW_UP_OUT;
    else if (origin.in_stub)
        step->follow_up = FOLLOW_UP_INSTRUCTION;
    else if ((step->may_resume && !position->line) ||
             (step->in_runtime && !at_breakpoint && position->line == step->line))
        step->follow_up = FOLLOW_UP_INTO; /* in a continuation's glue, or back on a line that has more to do */
    step->in_runtime &= origin.is_runtime;
    return step->follow_up == FOLLOW_UP_NONE;
}

/* lldb would take up a step that a breakpoint has cut short at the next Continue, and stop where it ends. */
static void discard_plans(struct adapter *adapter) {
    if (!adapter->step->unfinished)
        return;
    lldb_run(adapter->lldb, "thread select --thread-id %d", adapter->step->thread);
    lldb_run(adapter->lldb, "thread plan discard 1");
}

bool step_go_on(struct adapter *adapter, int thread) {
    struct step *step = adapter->step;
    enum step_follow_up follow_up = step->follow_up;
    if (follow_up == FOLLOW_UP_NONE)
        return stops_resume_thread(adapter, "continue", thread);
    discard_plans(adapter);
    step->follow_up = FOLLOW_UP_NONE;
    step->unfinished = true;
    if (follow_up != FOLLOW_UP_INSTRUCTION)
        return stops_resume_thread(adapter, follow_up == FOLLOW_UP_OUT ? "stepOut" : "stepIn", step->thread);
    return stops_step_instruction(adapter, step->thread);
}

void step_end(struct adapter *adapter) {
    struct step *step = adapter->step;
    if (!step->thread)
        return;
    discard_plans(adapter);
    if (step->breakpoint_ids.size)
        lldb_run(adapter->lldb, "breakpoint delete%s", step->breakpoint_ids.bytes);
    if (step->landing)
        session_client_tell(adapter->session, "debug/release", NULL);
    if (step->avoided)
        write_avoided(adapter, step->avoided);
    step_forget(adapter);
}
