#include "front/dap/values.h"

#include "base/memory.h"
#include "front/dap/adapter.h"
#include "front/dap/console.h"

#include <stdlib.h>
#include <string.h>

struct variable_scope {
    const struct frame_position *position;
    int locals; /* the reference of the same frame's Locals, which may be this scope's own */
};
DEFINE_MAP(variable_scope_by_number, uint64_t, struct variable_scope *);
DEFINE_MAP(position_by_number, uint64_t, struct frame_position *);

struct values {
    struct position_by_number frames;       /* by lldb-dap's id */
    struct variable_scope_by_number scopes; /* by variablesReference */
};

struct values *values_create(void) {
    return memory_alloc(sizeof(struct values));
}

void values_destroy(struct values *values) {
    values_forget_stop(values);
    free(values);
}

void values_forget_stop(struct values *values) {
    map_deinit(&values->scopes, free);
    map_deinit(&values->frames, free);
}

void values_note_frame(struct values *values, int frame, uint64_t pc) {
    struct frame_position *position = map_get(&values->frames, (uint64_t)frame);
    if (!position) {
        position = memory_alloc(sizeof *position);
        map_put(&values->frames, (uint64_t)frame, position);
    }
    *position = (struct frame_position){.frame = frame, .pc = pc};
}

static struct frame_position *find_frame(const struct adapter *adapter, const cJSON *arguments) {
    return map_get(&adapter->values->frames, (uint64_t)json_integer(arguments, "frameId"));
}

/* Returns lldb-dap's response, or null if the caller is to evaluate the original expression. That is so if it needs
 * no rewriting. It is also so if the rewritten one fails and no variable has moved, because not every C++ type can
 * be declared anew. */
static cJSON *evaluate_rewritten(struct adapter *adapter, const struct frame_position *position, const char *expression,
                                 const cJSON *format) {
    cJSON *question = json_pair("address", address_to_json(position->pc));
    json_set_string(question, "expression", expression);
    cJSON *answer = session_client_ask(adapter->session, "debug/rewrite", question, NULL), *response = NULL;
    if (json_string(answer, "expression")) {
        cJSON *arguments = json_pair("frameId", cJSON_CreateNumber(position->frame));
        json_set_string(arguments, "expression", json_string(answer, "expression"));
        json_set_string(arguments, "context", "watch");
        json_set(arguments, "format", cJSON_Duplicate(format, true));
        response = lldb_ask(adapter->lldb, "evaluate", arguments);
    }
    if (response && !json_is_true(response, "success") && json_is_true(answer, "optional")) {
        cJSON_Delete(response);
        response = NULL;
    }
    cJSON_Delete(answer);
    return response;
}

/* In the console, a line such as `watchpoint set variable score` is one of lldb's commands. */
static bool may_be_command(const char *line) {
    size_t word = strspn(line, "abcdefghijklmnopqrstuvwxyz-_");
    return word && line[word] == ' ' && !strchr("=+/%<>!|^?.[", line[word + 1]);
}

void values_evaluate(struct adapter *adapter, const cJSON *request) {
    if (console_take_request(adapter, request))
        return;
    const cJSON *arguments = json_member(request, "arguments");
    const char *expression = json_string(arguments, "expression"), *context = json_string(arguments, "context");
    const struct frame_position *position = find_frame(adapter, arguments);
    bool in_console = string_equal(context, "repl");
    /* A hover must not call a function or assign. */
    bool eligible = position && expression && !(string_equal(context, "hover") && strpbrk(expression, "(=+")) &&
                    !(in_console && string_starts_with(expression, lldb_command_prefix(adapter->lldb)));
    cJSON *response =
        eligible ? evaluate_rewritten(adapter, position, expression, json_member(arguments, "format")) : NULL;
    if (response && (json_is_true(response, "success") || !in_console || !may_be_command(expression))) {
        editor_relay(&adapter->editor, request, response);
        return;
    }
    cJSON_Delete(response);
    lldb_forward(adapter->lldb, request);
}

char *values_text(struct adapter *adapter, const struct frame_position *position, const char *expression) {
    cJSON *response = evaluate_rewritten(adapter, position, expression, NULL);
    if (!response) {
        cJSON *arguments = json_pair("frameId", cJSON_CreateNumber(position->frame));
        json_set_string(arguments, "expression", expression);
        json_set_string(arguments, "context", "watch");
        response = lldb_ask(adapter->lldb, "evaluate", arguments);
    }
    const char *result = json_string(json_member(response, "body"), "result");
    char *text = result ? string_copy(result) : string_format("<can't evaluate %s>", expression);
    cJSON_Delete(response);
    return text;
}

/* ---- The variables view ---- */

void values_scopes(struct adapter *adapter, const cJSON *request) {
    const struct frame_position *position = find_frame(adapter, json_member(request, "arguments"));
    cJSON *response = lldb_ask_for(adapter->lldb, request), *json;
    const cJSON *scopes = json_member(json_member(response, "body"), "scopes");
    cJSON_ArrayForEach(json, scopes) {
        uint64_t reference = (uint64_t)json_integer(json, "variablesReference");
        struct variable_scope scope = {.position = position,
                                       .locals = json_integer(scopes->child, "variablesReference")};
        bool is_ours = position && !string_equal(json_string(json, "presentationHint"), "registers");
        free(map_get(&adapter->values->scopes, reference));
        map_put(&adapter->values->scopes, reference, is_ours ? memory_copy(&scope, sizeof scope) : NULL);
        cJSON_DeleteItemFromObjectCaseSensitive(json, "namedVariables");
    }
    editor_relay(&adapter->editor, request, response);
}

static const struct variable_scope *find_scope(const struct adapter *adapter, const cJSON *arguments) {
    return map_get(&adapter->values->scopes, (uint64_t)json_integer(arguments, "variablesReference"));
}

static cJSON *fetch_statics(struct adapter *adapter, const struct variable_scope *scope) {
    return session_client_ask(adapter->session, "debug/statics",
                              json_pair("address", address_to_json(scope->position->pc)), NULL);
}

/* lldb writes a C++ global with its namespaces. */
static bool is_static(const cJSON *statics, const char *name) {
    for (const char *colons; name && (colons = strstr(name, "::"));)
        name = colons + 2;
    const cJSON *known;
    cJSON_ArrayForEach(known, json_member(statics, "names")) {
        if (string_equal(known->valuestring, name))
            return true;
    }
    return false;
}

/* Moves the statics out of `locals` into `globals`, or drops them if that is null. */
static void move_statics(const cJSON *statics, cJSON *locals, cJSON *globals) {
    for (cJSON *variable = locals->child, *next; variable; variable = next) {
        next = variable->next;
        if (is_static(statics, json_string(variable, "name")) &&
            !cJSON_AddItemToArray(globals, cJSON_DetachItemViaPointer(locals, variable)))
            cJSON_Delete(variable);
    }
}

static cJSON *variables_in(cJSON *response) {
    return json_open_array(json_open_object(response, "body"), "variables");
}

/* Returns lldb's variables of a scope, with the statics in the right one. A variable that was added after the frame
 * began is listed with only its name. */
static cJSON *fetch_scope(struct adapter *adapter, const cJSON *request, const struct variable_scope *scope) {
    const cJSON *arguments = json_member(request, "arguments");
    cJSON *response = lldb_ask_for(adapter->lldb, request), *statics = fetch_statics(adapter, scope);
    bool has_statics = json_is_true(response, "success") && cJSON_GetArraySize(json_member(statics, "names"));
    bool is_locals = json_integer(arguments, "variablesReference") == scope->locals;
    if (has_statics && is_locals) {
        move_statics(statics, variables_in(response), NULL);
    } else if (has_statics) {
        cJSON *question = cJSON_Duplicate(arguments, true);
        json_set_number(question, "variablesReference", scope->locals);
        cJSON *locals = lldb_ask(adapter->lldb, "variables", question);
        move_statics(statics, variables_in(locals), variables_in(response));
        cJSON_Delete(locals);
    }
    const cJSON *added;
    cJSON_ArrayForEach(added, json_member(statics, "added")) {
        if (json_is_true(response, "success") && !is_locals)
            cJSON_AddItemToArray(variables_in(response), json_pair("name", cJSON_Duplicate(added, false)));
    }
    cJSON_Delete(statics);
    return response;
}

/* The name without a leading "::", or null if it can't be evaluated, such as "i @ game.c:12" for a variable that
 * another hides. */
static const char *plain_name(const char *name) {
    return !name || strchr(name, ' ') ? NULL : name + strspn(name, ":");
}

static void take_result(cJSON *variable, const cJSON *result) {
    static const char *const members[] = {"type", "variablesReference", "namedVariables", "indexedVariables",
                                          "memoryReference"};
    json_set_string(variable, "value", json_string(result, "result"));
    for (size_t i = 0; i < sizeof members / sizeof *members; i++)
        json_set(variable, members[i], cJSON_Duplicate(json_member(result, members[i]), true));
    cJSON_DeleteItemFromObjectCaseSensitive(variable, "$__lldb_extensions");
}

void values_variables(struct adapter *adapter, const cJSON *request) {
    const cJSON *arguments = json_member(request, "arguments");
    const struct variable_scope *scope = find_scope(adapter, arguments);
    if (!scope) {
        lldb_forward(adapter->lldb, request);
        return;
    }
    cJSON *response = fetch_scope(adapter, request, scope), *variables = variables_in(response);
    for (cJSON *variable = variables->child, *next; variable; variable = next) {
        next = variable->next;
        const char *name = plain_name(json_string(variable, "name"));
        cJSON *live =
            name ? evaluate_rewritten(adapter, scope->position, name, json_member(arguments, "format")) : NULL;
        if (json_is_true(live, "success"))
            take_result(variable, json_member(live, "body"));
        if (!json_string(variable, "value"))
            cJSON_Delete(cJSON_DetachItemViaPointer(variables, variable));
        cJSON_Delete(live);
    }
    editor_relay(&adapter->editor, request, response);
}

/* To lldb, a static of a generation is still among the locals. */
void values_forward_named(struct adapter *adapter, const cJSON *request) {
    cJSON *copy = cJSON_Duplicate(request, true), *arguments = json_open_object(copy, "arguments");
    const struct variable_scope *scope = find_scope(adapter, arguments);
    cJSON *statics = scope ? fetch_statics(adapter, scope) : NULL;
    if (scope && is_static(statics, json_string(arguments, "name")))
        json_set_number(arguments, "variablesReference", scope->locals);
    lldb_forward(adapter->lldb, copy);
    cJSON_Delete(statics);
    cJSON_Delete(copy);
}

void values_set_variable(struct adapter *adapter, const cJSON *request) {
    const cJSON *arguments = json_member(request, "arguments");
    const struct variable_scope *scope = find_scope(adapter, arguments);
    const char *name = plain_name(json_string(arguments, "name")), *value = json_string(arguments, "value");
    char *assignment = scope && name && value ? string_format("%s = %s", name, value) : NULL;
    cJSON *response = assignment ? evaluate_rewritten(adapter, scope->position, assignment, NULL) : NULL;
    free(assignment);
    if (!response) {
        values_forward_named(adapter, request);
        return;
    }
    if (json_is_true(response, "success")) {
        cJSON *variable = cJSON_CreateObject();
        take_result(variable, json_member(response, "body"));
        json_set(response, "body", variable);
    }
    editor_relay(&adapter->editor, request, response);
}
