#include "source/answer.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

struct answer *answer_create(void) {
    struct answer *answer = memory_alloc(sizeof *answer);
    answer->references = 1;
    return answer;
}

struct answer *answer_retain(struct answer *answer) {
    answer->references++;
    return answer;
}

void answer_release(struct answer *self) {
    if (!self || --self->references)
        return;
    for (int i = 0; i < ANSWER_TABLE_LIMIT; i++)
        buffer_deinit(&self->tables[i]);
    buffer_deinit(&self->strings);
    free(self->problem);
    free(self);
}

uint32_t answer_add_string(struct answer *answer, const char *string) {
    if (!*string)
        return 0;
    if (!answer->strings.size)
        buffer_append(&answer->strings, NULL, 1);
    uint32_t offset = (uint32_t)answer->strings.size;
    buffer_append(&answer->strings, string, strlen(string) + 1);
    return offset;
}

const char *answer_string(const struct answer *answer, uint32_t offset) {
    return offset < answer->strings.size ? answer->strings.bytes + offset : "";
}

enum diagnostic_kind answer_problem_kind(const struct answer *answer) {
    return answer->is_missing ? DIAGNOSTIC_FRONT_END_MISSING : DIAGNOSTIC_FRONT_END_FAILED;
}
