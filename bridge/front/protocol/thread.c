#include "front/protocol/thread.h"

#include "base/json.h"

cJSON *thread_to_json(const struct wire_thread *thread) {
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "id", thread->id);
    cJSON_AddBoolToObject(json, "interrupted", thread->interrupted != 0);
    cJSON_AddItemToObject(json, "threadPointer", address_to_json(thread->thread_pointer));
    cJSON *registers = cJSON_AddArrayToObject(json, "registers");
    for (int i = 0; i < WIRE_REGISTER_COUNT; i++)
        cJSON_AddItemToArray(registers, address_to_json(thread->registers[i]));
    return json;
}

bool thread_from_json(const cJSON *json, struct wire_thread *thread) {
    *thread = (struct wire_thread){.id = json_integer(json, "id"), .interrupted = json_is_true(json, "interrupted")};
    const cJSON *registers = json_member(json, "registers");
    for (int i = 0; i < WIRE_REGISTER_COUNT; i++)
        if (!json_read_address(cJSON_GetArrayItem(registers, i), &thread->registers[i]))
            return false;
    return json_read_address(json_member(json, "threadPointer"), &thread->thread_pointer);
}
