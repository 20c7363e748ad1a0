#include "front/dap/filter.h"

#include "base/json.h"
#include "base/memory.h"
#include "game/process.h"
#include "wire/folder.h"

#include <stdlib.h>
#include <string.h>

bool filter_is_runtime_thread(int pid, int thread) {
    return thread != pid && game_thread_is_named(pid, thread, "graft");
}

/* Generations are made in a session's folder. */
static bool mentions_generation(const char *text) {
    char folder[WIRE_FOLDER_SIZE];
    wire_folder(folder);
    char *sessions = string_format("%s/session-", folder);
    bool found = text && strstr(text, sessions);
    free(sessions);
    return found;
}

bool filter_hides_event(const char *name, const cJSON *body) {
    if (string_equal(name, "module"))
        return mentions_generation(json_string(json_member(body, "module"), "path"));
    const char *output = json_string(body, "output");
    return string_equal(name, "output") && output && string_starts_with(output, "warning:") &&
           mentions_generation(output);
}

void filter_response(cJSON *response, int pid) {
    const char *command = json_string(response, "command");
    bool threads = string_equal(command, "threads");
    if (!json_is_true(response, "success") || !(threads || string_equal(command, "modules")))
        return;
    cJSON *body = json_open_object(response, "body"), *items = json_open_array(body, command);
    for (cJSON *item = items->child, *next; item; item = next) {
        next = item->next;
        if (threads ? filter_is_runtime_thread(pid, json_integer(item, "id"))
                    : mentions_generation(json_string(item, "path")))
            cJSON_Delete(cJSON_DetachItemViaPointer(items, item));
    }
    cJSON_DeleteItemFromObjectCaseSensitive(body, "totalModules");
}
