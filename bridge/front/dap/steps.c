#include "front/dap/steps.h"

#include "base/memory.h"
#include "front/dap/adapter.h"
#include "front/dap/crashes.h"
#include "front/dap/placement.h"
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

static void on_timer(uv_timer_t *timer) {
    inbox_put(&((struct adapter *)timer->data)->inbox, FROM_TIMER, NULL);
}

void step_init(struct adapter *adapter) {
    uv_timer_init(adapter->loop, &adapter->step.timer);
    adapter->step.timer.data = adapter;
}

void step_forget(struct adapter *adapter) {
    struct step *step = &adapter->step;
    uv_timer_stop(&step->timer);
    inbox_discard(&adapter->inbox, FROM_TIMER);
    buffer_deinit(&step->traps);
    free(step->avoided);
    step->avoided = NULL;
    step->thread = 0;
    step->landing = 0;
    step->in_runtime = step->unfinished = step->may_resume = false;
    step->sequel = SEQUEL_NONE;
}

void step_deinit(struct adapter *adapter) {
    step_forget(adapter);
    uv_close((uv_handle_t *)&adapter->step.timer, NULL);
}

/* ---- The step's own breakpoints ---- */

/* Consumes the options. */
static void set_trap(struct adapter *adapter, struct buffer *options) {
    buffer_format(options, " --thread-id %d", adapter->step.thread);
    int id = placement_create_in_lldb(adapter, options->bytes);
    if (id)
        buffer_format(&adapter->step.traps, " %d", id);
    buffer_deinit(options);
}

static void trap_address(struct adapter *adapter, uint64_t address) {
    struct buffer options = {0};
    buffer_format(&options, " --address 0x%" PRIx64, address);
    set_trap(adapter, &options);
}

/* `json` has a module, and the symbols of functions in it. */
static void trap_functions(struct adapter *adapter, const cJSON *json) {
    struct buffer options = {0};
    const cJSON *symbol;
    cJSON_ArrayForEach(symbol, json_member(json, "symbols")) {
        lldb_add_option(&options, "--fullname", symbol->valuestring);
    }
    if (!options.size)
        return;
    lldb_add_option(&options, "--shlib", json_string(json, "module"));
    set_trap(adapter, &options);
}

static char *read_avoided(struct adapter *adapter) {
    char *output = lldb_command(adapter->lldb, "settings show " AVOID_SETTING);
    const char *equals = strchr(output, '='), *value = equals ? equals + 1 + strspn(equals + 1, " ") : "";
    char *pattern = memory_copy(value, strcspn(value, "\n"));
    free(output);
    return pattern;
}

/* This command takes the rest of its line as it is, and evaluates what is between backticks. */
static void write_avoided(struct adapter *adapter, const char *pattern) {
    frames_select_top(adapter, adapter->step.thread);
    if (!*pattern)
        lldb_run(adapter->lldb, "settings clear " AVOID_SETTING);
    else if (!strchr(pattern, '`'))
        lldb_run(adapter->lldb, "settings set -- " AVOID_SETTING " %s", pattern);
}

/* A function that is skipped after a crash returns before its prologue, too. lldb is told to step over those. */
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
    adapter->step.avoided = string_copy(avoided);
    write_avoided(adapter, buffer_string(&pattern));
    buffer_deinit(&pattern);
}

/* At its second instruction: lldb takes a stop at the first for the end of its own way through the PLT. */
static void trap_guard(struct adapter *adapter, uint64_t guard) {
    cJSON *arguments = json_pair("memoryReference", address_to_json(guard));
    json_set_number(arguments, "instructionCount", 2);
    cJSON *response = lldb_ask(adapter->lldb, "disassemble", arguments);
    const cJSON *second = cJSON_GetArrayItem(json_member(json_member(response, "body"), "instructions"), 1);
    if (guard && second)
        trap_address(adapter, json_address(second, "address"));
    cJSON_Delete(response);
}

static void prepare_step_into(struct adapter *adapter) {
    char *avoided = read_avoided(adapter);
    cJSON *arguments = json_pair("standardLibrary", cJSON_CreateBool(!strstr(avoided, "^std::")));
    cJSON *body = host_ask(adapter->host, "debug/targets", arguments, NULL);
    const cJSON *module;
    cJSON_ArrayForEach(module, json_member(body, "modules")) {
        trap_functions(adapter, module);
    }
    adapter->step.landing = json_address(body, "landing");
    if (adapter->step.landing)
        trap_address(adapter, adapter->step.landing);
    if (cJSON_GetArraySize(json_member(body, "skipped")))
        avoid_skipped(adapter, json_member(body, "skipped"), avoided);
    trap_guard(adapter, json_address(body, "guard"));
    cJSON_Delete(body);
    free(avoided);
}

static void trap_newest(struct adapter *adapter, uint64_t function) {
    cJSON *body = host_ask(adapter->host, "debug/newest", json_pair("address", address_to_json(function)), NULL);
    trap_functions(adapter, body);
    cJSON_Delete(body);
}

/* The thread has just entered graft_guard(), whose first argument is the function. */
static void trap_guarded_function(struct adapter *adapter) {
    uint64_t function = 0;
    frames_read_registers(adapter, adapter->step.thread, WIRE_ARGUMENT_NAME, &function);
    trap_newest(adapter, function);
}

/* The thread is at the landing, from which it returns to the function's entry. */
static void trap_detoured_function(struct adapter *adapter) {
    cJSON *frames = frames_fetch(adapter, adapter->step.thread, 2);
    trap_newest(adapter, frames_address(cJSON_GetArrayItem(frames, 1)));
    cJSON_Delete(frames);
}

/* The recovery ends by returning to one of the frames that are on the stack now. */
static void trap_callers(struct adapter *adapter, const cJSON *frames) {
    struct number_set seen = {0};
    const cJSON *frame;
    cJSON_ArrayForEach(frame, frames) {
        uint64_t address = frames_address(frame);
        if (address == frames_address(frames->child) || set_contains(&seen, address) || seen.count == CALLER_LIMIT)
            continue;
        set_add(&seen, address);
        if (frames_locate(adapter, address).known)
            trap_address(adapter, address);
    }
    set_clear(&seen);
}

/* A caller that is to go on in new code never gets back to where lldb waits for it. */
static void trap_arrival(struct adapter *adapter, const cJSON *frames) {
    const cJSON *caller = cJSON_GetArrayItem(frames, 1);
    if (string_equal(json_string(caller, "name"), "continuation_call"))
        caller = caller->next;
    adapter->step.may_resume = caller && frames_is_passage(adapter, caller);
    if (!adapter->step.may_resume)
        return;
    struct buffer options = {0};
    lldb_add_option(&options, "--fullname", "graft_resume_arrive");
    set_trap(adapter, &options);
}

/* ---- Its course ---- */

/* lldb can't always unwind the runtime's assembly from within, so the way through it is noted while that is known. */
static void note_way_back(struct adapter *adapter, const cJSON *frames) {
    struct step *step = &adapter->step;
    const cJSON *caller = frames->child;
    while (caller && frames_address(caller) == frames_address(frames->child))
        caller = caller->next;
    const cJSON *outside = caller;
    while (outside && frames_locate(adapter, frames_address(outside)).is_runtime)
        outside = outside->next;
    step->return_address = outside && outside != caller ? frames_address(caller) : 0;
    step->way_back = frames_address(outside);
}

void step_begin(struct adapter *adapter, const cJSON *request) {
    struct step *step = &adapter->step;
    const cJSON *arguments = json_member(request, "arguments");
    const char *command = json_string(request, "command");
    if (!adapter->stops.shown) {
        editor_refuse(&adapter->editor, request, "The game is running. Pause it before you step.");
        return;
    }
    step->thread = json_integer(arguments, "threadId");
    step->kind = crashes_has_crashed(adapter, step->thread) ? STEP_PAST_CRASH
                 : string_equal(command, "next")            ? STEP_OVER
                 : string_equal(command, "stepIn")          ? STEP_INTO
                                                            : STEP_OUT;
    bool by_instruction = json_is_true(adapter->launch.capabilities, "supportsSteppingGranularity") &&
                          step->kind < STEP_OUT && string_equal(json_string(arguments, "granularity"), "instruction");
    if (by_instruction)
        step->kind = STEP_INSTRUCTION;
    cJSON *frames = frames_fetch(adapter, step->thread, 0);
    step->depth = cJSON_GetArraySize(frames);
    step->line = json_integer(frames->child, "line");
    note_way_back(adapter, frames);
    trap_arrival(adapter, frames);
    if (step->kind == STEP_PAST_CRASH)
        trap_callers(adapter, frames);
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
    if (adapter->stops.shown)
        step_end(adapter);
    else
        stops_report_running(adapter);
}

void step_note_long(struct adapter *adapter) {
    stops_hold(adapter, false);
}

/* A breakpoint that doesn't stop, such as a logpoint, may be where the step ends, or in a call that it steps over. */
static bool ends_here(struct adapter *adapter) {
    const struct step *step = &adapter->step;
    if (step->kind == STEP_INTO)
        return true;
    cJSON *frames = frames_fetch(adapter, step->thread, step->depth + 1);
    int depth = cJSON_GetArraySize(frames);
    cJSON_Delete(frames);
    return depth < step->depth || (step->kind != STEP_OUT && step->kind != STEP_PAST_CRASH && depth == step->depth);
}

bool step_has_landed(struct adapter *adapter, const struct spot *spot, bool at_breakpoint) {
    struct step *step = &adapter->step;
    if (at_breakpoint && step->may_resume && frames_locate(adapter, spot->pc).is_runtime) {
        step->sequel = SEQUEL_OUT;
        return false;
    }
    if (at_breakpoint && !ends_here(adapter))
        return false;
    step->unfinished &= at_breakpoint;
    if (spot->pc == step->return_address) {
        trap_address(adapter, step->way_back);
        return false;
    }
    if (spot->pc == step->landing) {
        trap_detoured_function(adapter);
        return false;
    }
    struct origin origin = frames_locate(adapter, spot->pc);
    if (origin.is_runtime && at_breakpoint)
        trap_guarded_function(adapter);
    step->in_runtime |= origin.is_runtime && step->kind == STEP_INTO;
    if (origin.is_runtime)
        step->sequel = SEQUEL_OUT;
    else if (origin.in_stub)
        step->sequel = SEQUEL_INSTRUCTION;
    else if ((step->may_resume && !spot->line) || (step->in_runtime && !at_breakpoint && spot->line == step->line))
        step->sequel = SEQUEL_INTO; /* it is in a continuation's glue; or back, and the line has more to do */
    step->in_runtime &= origin.is_runtime;
    return step->sequel == SEQUEL_NONE;
}

/* lldb would take up a step that a breakpoint has cut short at the next Continue, and stop where it ends. */
static void discard_plans(struct adapter *adapter) {
    if (!adapter->step.unfinished)
        return;
    lldb_run(adapter->lldb, "thread select --thread-id %d", adapter->step.thread);
    lldb_run(adapter->lldb, "thread plan discard 1");
}

bool step_go_on(struct adapter *adapter, int thread) {
    struct step *step = &adapter->step;
    enum step_sequel sequel = step->sequel;
    if (sequel == SEQUEL_NONE)
        return stops_resume_thread(adapter, "continue", thread);
    discard_plans(adapter);
    step->sequel = SEQUEL_NONE;
    step->unfinished = true;
    if (sequel != SEQUEL_INSTRUCTION)
        return stops_resume_thread(adapter, sequel == SEQUEL_OUT ? "stepOut" : "stepIn", step->thread);
    frames_select_top(adapter, step->thread);
    adapter->stops.resuming = lldb_run(adapter->lldb, "thread step-inst");
    return adapter->stops.resuming;
}

void step_end(struct adapter *adapter) {
    struct step *step = &adapter->step;
    if (!step->thread)
        return;
    discard_plans(adapter);
    if (step->traps.size)
        lldb_run(adapter->lldb, "breakpoint delete%s", step->traps.bytes);
    if (step->landing)
        host_tell(adapter->host, "debug/release", NULL);
    if (step->avoided)
        write_avoided(adapter, step->avoided);
    step_forget(adapter);
}
