#include "dap/values.h"

#include "base/memory.h"
#include "dap/adapter.h"

#include <stdlib.h>
#include <string.h>

void values_deinit(struct values *values) {
    map_deinit(&values->scopes, NULL);
    map_deinit(&values->frames, free);
}

void values_note_frame(struct values *values, int frame, uint64_t pc) {
    struct spot *spot = map_get_number(&values->frames, (uint64_t)frame);
    if (!spot) {
        spot = memory_alloc(sizeof *spot);
        map_put_number(&values->frames, (uint64_t)frame, spot);
    }
    *spot = (struct spot){.frame = frame, .pc = pc};
}

static struct spot *find_frame(const struct adapter *adapter, const cJSON *arguments) {
    return map_get_number(&adapter->values.frames, (uint64_t)json_integer(arguments, "frameId"));
}

/* Returns lldb-dap's response, or null if the expression needs no rewriting. A call that takes a pointer to a type that
 * was declared anew doesn't compile; unless a variable has moved, the original does the same job. */
static cJSON *evaluate_rewritten(struct adapter *adapter, const struct spot *spot, const char *expression,
                                 const cJSON *format) {
    cJSON *question = json_pair("address", address_to_json(spot->pc));
    json_set_string(question, "expression", expression);
    cJSON *answer = host_ask(adapter->host, "debug/rewrite", question, NULL), *response = NULL;
    if (json_string(answer, "expression")) {
        cJSON *arguments = json_pair("frameId", cJSON_CreateNumber(spot->frame));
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

/* In the console, a line that starts with the name of one of lldb's commands is that command. */
static bool is_command(struct adapter *adapter, const char *line) {
    if (string_starts_with(line, lldb_command_prefix(adapter->lldb)))
        return true;
    size_t word = strspn(line, "abcdefghijklmnopqrstuvwxyz-_"), gap = strspn(line + word, " ");
    const char *next = line + word + gap;
    bool reads_as_words = word && gap && *next && !strchr("=+/%<>!|^?.[(", *next);
    return reads_as_words && lldb_run(adapter->lldb, "help %.*s", (int)word, line);
}

void values_evaluate(struct adapter *adapter, const cJSON *request) {
    const cJSON *arguments = json_member(request, "arguments");
    const char *expression = json_string(arguments, "expression"), *context = json_string(arguments, "context");
    const struct spot *spot = find_frame(adapter, arguments);
    /* A hover must not call a function or assign. */
    bool eligible = spot && expression && !(string_equal(context, "hover") && strpbrk(expression, "(=+")) &&
                    !(string_equal(context, "repl") && is_command(adapter, expression));
    cJSON *response = eligible ? evaluate_rewritten(adapter, spot, expression, json_member(arguments, "format")) : NULL;
    if (response)
        editor_relay(&adapter->editor, request, response);
    else
        lldb_forward(adapter->lldb, request);
}

char *values_text(struct adapter *adapter, const struct spot *spot, const char *expression) {
    cJSON *response = evaluate_rewritten(adapter, spot, expression, NULL);
    if (!response) {
        cJSON *arguments = json_pair("frameId", cJSON_CreateNumber(spot->frame));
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
    struct spot *spot = find_frame(adapter, json_member(request, "arguments"));
    cJSON *response = lldb_ask_for(adapter->lldb, request);
    const cJSON *scope;
    cJSON_ArrayForEach(scope, json_member(json_member(response, "body"), "scopes")) {
        if (!string_equal(json_string(scope, "presentationHint"), "registers"))
            map_put_number(&adapter->values.scopes, (uint64_t)json_integer(scope, "variablesReference"), spot);
    }
    editor_relay(&adapter->editor, request, response);
}

static const struct spot *find_scope(const struct adapter *adapter, const cJSON *arguments) {
    return map_get_number(&adapter->values.scopes, (uint64_t)json_integer(arguments, "variablesReference"));
}

/* Null for what is no plain name, such as "i @ game.c:12" for a variable that another hides. */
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
    const struct spot *spot = find_scope(adapter, arguments);
    if (!spot) {
        lldb_forward(adapter->lldb, request);
        return;
    }
    cJSON *response = lldb_ask_for(adapter->lldb, request), *variable;
    cJSON_ArrayForEach(variable, json_member(json_member(response, "body"), "variables")) {
        const char *name = plain_name(json_string(variable, "name"));
        cJSON *live = name ? evaluate_rewritten(adapter, spot, name, json_member(arguments, "format")) : NULL;
        if (json_is_true(live, "success"))
            take_result(variable, json_member(live, "body"));
        cJSON_Delete(live);
    }
    editor_relay(&adapter->editor, request, response);
}

void values_set_variable(struct adapter *adapter, const cJSON *request) {
    const cJSON *arguments = json_member(request, "arguments");
    const struct spot *spot = find_scope(adapter, arguments);
    const char *name = plain_name(json_string(arguments, "name")), *value = json_string(arguments, "value");
    char *assignment = spot && name && value ? string_format("%s = %s", name, value) : NULL;
    cJSON *response = assignment ? evaluate_rewritten(adapter, spot, assignment, NULL) : NULL;
    free(assignment);
    if (!response) {
        lldb_forward(adapter->lldb, request);
        return;
    }
    if (json_is_true(response, "success")) {
        cJSON *variable = cJSON_CreateObject();
        take_result(variable, json_member(response, "body"));
        json_set(response, "body", variable);
    }
    editor_relay(&adapter->editor, request, response);
}
