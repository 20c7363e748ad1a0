#include "front/dap/file_texts.h"

#include "base/file.h"
#include "base/json.h"
#include "base/memory.h"

#include <stdlib.h>

enum {
    TEXT_LIMIT = 16 << 20
};

/* The text is passed through JSON, as a generation's text and a draft are, so that a byte that is not UTF-8 compares
 * equal in all three. */
char *text_on_disk(const char *file) {
    struct buffer bytes = {0};
    cJSON *raw = file_read(file, TEXT_LIMIT, &bytes) ? cJSON_CreateStringReference(buffer_string(&bytes)) : NULL;
    char *printed = raw ? json_print(raw) : NULL;
    cJSON *parsed = cJSON_Parse(printed);
    char *text = string_copy(cJSON_GetStringValue(parsed));
    cJSON_Delete(parsed);
    free(printed);
    cJSON_Delete(raw);
    buffer_deinit(&bytes);
    return text;
}

char *text_in_generation(struct session_client *session, const char *file, int generation) {
    cJSON *arguments = json_pair("file", cJSON_CreateString(file));
    json_set_number(arguments, "generation", generation);
    cJSON *body = session_client_ask(session, "debug/text", arguments, NULL);
    char *text = string_copy(json_string(body, "text"));
    cJSON_Delete(body);
    return text;
}
