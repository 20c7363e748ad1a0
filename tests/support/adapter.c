/* The editor's end of `graft dap`. Every message that arrives is kept, so a test can ask for events and responses in
 * any order. */
#include "support/adapter.h"

#include "base/json.h"
#include "support/debugger.h"
#include "support/events.h"
#include "support/processes.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char length_header[] = "Content-Length: ";

struct rig_adapter {
    int input;              /* the adapter's stdin, or -1 */
    cJSON *messages;        /* an array of all that came */
    struct json_list taken; /* the events and reverse requests that the test has seen */
    int last_request;
    bool told_of_saves;
};

void rig_adapter_init(struct rig *rig) {
    rig->parts->adapter = rig_keep(rig, memory_alloc(sizeof *rig->parts->adapter));
    *rig->parts->adapter = (struct rig_adapter){.input = -1, .messages = cJSON_CreateArray()};
}

void rig_adapter_deinit(struct rig *rig) {
    cJSON_Delete(rig->parts->adapter->messages);
    list_clear(&rig->parts->adapter->taken);
}

bool rig_has_adapter(const struct rig *rig) {
    return rig->parts->adapter->input >= 0;
}

bool rig_adapter_is_told_of_saves(const struct rig *rig) {
    return rig->parts->adapter->told_of_saves;
}

void rig_close_adapter(struct rig *rig) {
    close(rig->parts->adapter->input);
    rig->parts->adapter->input = -1;
}

void rig_forget_messages(struct rig *rig) {
    rig_adapter_deinit(rig);
    rig->parts->adapter->messages = cJSON_CreateArray();
}

static void store_message(struct rig *rig, cJSON *message) {
    cJSON_AddItemToArray(rig->parts->adapter->messages, message);
    if (string_equal(pick_text(message, "event"), "graft"))
        rig_add_event(rig, cJSON_Duplicate(pick(message, "body"), true));
    else
        rig_log(rig, "<- %.600s", rig_print_json(rig, message));
}

void rig_read_messages(struct rig *rig) {
    struct buffer *unread = &rig_channel(rig, CHANNEL_ADAPTER)->unread;
    for (const char *gap; (gap = strstr(buffer_string(unread), "\r\n\r\n"));) {
        if (!string_starts_with(unread->bytes, length_header))
            rig_fail(rig, "the adapter printed what is not DAP: %s", unread->bytes);
        size_t start = (size_t)(gap - unread->bytes) + 4;
        size_t length = strtoul(unread->bytes + strlen(length_header), NULL, 10);
        if (unread->size < start + length)
            return;
        cJSON *message = cJSON_ParseWithLength(unread->bytes + start, length);
        if (!message)
            rig_fail(rig, "a DAP message is not JSON: %s", unread->bytes);
        store_message(rig, message);
        buffer_consume(unread, start + length);
    }
}

const cJSON *rig_dap_messages(struct rig *rig) {
    return rig->parts->adapter->messages;
}

/* Each ' in the format becomes a ", but not those in the values. */
static cJSON *parse_fields(struct rig *rig, const char *fields, va_list values) {
    char *format = rig_keep(rig, string_format("{%s}", fields ? fields : ""));
    for (char *quote = format; (quote = strchr(quote, '\''));)
        *quote = '"';
    const char *text = rig_keep(rig, string_vformat(format, values));
    cJSON *object = cJSON_Parse(text);
    if (!object)
        rig_fail(rig, "the test is wrong: this is not JSON: %s", text);
    return object;
}

cJSON *rig_parse_fields(struct rig *rig, const char *fields, ...) {
    va_list values;
    va_start(values, fields);
    cJSON *object = parse_fields(rig, fields, values);
    va_end(values);
    return object;
}

int rig_send_message(struct rig *rig, cJSON *message) {
    cJSON_AddNumberToObject(message, "seq", ++rig->parts->adapter->last_request);
    const char *text = rig_print_json(rig, message);
    cJSON_Delete(message);
    rig_log(rig, "-> %.600s", text);
    const char *framed = rig_format(rig, "%s%zu\r\n\r\n%s", length_header, strlen(text), text);
    if (write(rig->parts->adapter->input, framed, strlen(framed)) < 0)
        rig_fail(rig, "the adapter is not running");
    return rig->parts->adapter->last_request;
}

int rig_send_arguments(struct rig *rig, const char *command, cJSON *arguments) {
    cJSON *request = rig_parse_fields(rig, "'type': 'request', 'command': '%s'", command);
    if (string_equal(command, "launch") || string_equal(command, "attach"))
        rig->parts->adapter->told_of_saves = cJSON_IsFalse(pick(arguments, "watch"));
    cJSON_AddItemToObject(request, "arguments", arguments);
    return rig_send_message(rig, request);
}

int rig_send(struct rig *rig, const char *command, const char *fields, ...) {
    va_list values;
    va_start(values, fields);
    cJSON *arguments = parse_fields(rig, fields, values);
    va_end(values);
    return rig_send_arguments(rig, command, arguments);
}

const cJSON *rig_response(struct rig *rig, int request) {
    for (uint64_t deadline = rig_deadline();;) {
        const cJSON *message;
        cJSON_ArrayForEach(message, rig->parts->adapter->messages) {
            if (pick_number(message, "request_seq") == request)
                return message;
        }
        rig_pump(rig, deadline, rig_format(rig, "the response to request %d", request));
    }
}

const cJSON *rig_successful_body(struct rig *rig, int request) {
    const cJSON *response = rig_response(rig, request);
    if (!cJSON_IsTrue(pick(response, "success")))
        rig_fail(rig, "a request failed: %s", rig_print_json(rig, response));
    return pick(response, "body");
}

const cJSON *rig_request(struct rig *rig, const char *command, const char *fields, ...) {
    va_list values;
    va_start(values, fields);
    cJSON *arguments = parse_fields(rig, fields, values);
    va_end(values);
    return rig_successful_body(rig, rig_send_arguments(rig, command, arguments));
}

static const cJSON *take_message(struct rig *rig, const char *type, const char *field, const char *name) {
    for (uint64_t deadline = rig_deadline();;) {
        cJSON *message;
        cJSON_ArrayForEach(message, rig->parts->adapter->messages) {
            if (string_equal(pick_text(message, "type"), type) && string_equal(pick_text(message, field), name) &&
                list_push_unique(&rig->parts->adapter->taken, message))
                return message;
        }
        rig_pump(rig, deadline, rig_format(rig, "the DAP %s %s", type, name));
    }
}

const cJSON *expect_dap_event(struct rig *rig, const char *name) {
    return pick(take_message(rig, "event", "event", name), "body");
}

const cJSON *expect_dap_request(struct rig *rig, const char *command) {
    return take_message(rig, "request", "command", command);
}

void rig_open_adapter(struct rig *rig) {
    struct string_list command = {0};
    list_push(&command, (char *)rig->graft);
    rig_add_words(rig, &command, rig->lldb_dap ? rig_format(rig, "dap --lldb-dap '%s'", rig->lldb_dap) : "dap");
    int input[2];
    assert_return_code(pipe2(input, O_CLOEXEC), 0);
    close(rig->parts->adapter->input);
    rig->parts->adapter->input = input[1];
    struct rig_streams streams = {input[0], rig_open_channel(rig, CHANNEL_ADAPTER),
                                  rig_open_channel(rig, CHANNEL_ADAPTER_ERRORS)};
    rig->graft_pid = rig_spawn(rig, &command, streams);
    rig_request(rig, "initialize",
                "'adapterID': 'graft', 'linesStartAt1': true, 'columnsStartAt1': true, 'pathFormat': 'path', "
                "'supportsRunInTerminalRequest': true");
}

static void add_unless_set(cJSON *object, const char *name, cJSON *value) {
    if (pick(object, name))
        cJSON_Delete(value);
    else
        cJSON_AddItemToObject(object, name, value);
}

/* Some versions of lldb-dap answer the launch before configurationDone, and others after. */
void rig_launch_in_adapter(struct rig *rig) {
    rig_open_adapter(rig);
    cJSON *arguments = rig_parse_fields(rig, rig->launch_fields);
    add_unless_set(arguments, "program", cJSON_CreateString(rig_path(rig, rig->program)));
    add_unless_set(arguments, "cwd", cJSON_CreateString(rig->folder));
    add_unless_set(arguments, "watch", cJSON_CreateFalse());
    if (rig->database)
        add_unless_set(arguments, "compileCommands", cJSON_CreateString(rig_path(rig, rig->database)));
    int launch = rig_send_arguments(rig, "launch", arguments);
    expect_dap_event(rig, "initialized");
    rig_send_breakpoints(rig, NULL, false);
    rig_request(rig, "configurationDone", NULL);
    rig_successful_body(rig, launch);
}
