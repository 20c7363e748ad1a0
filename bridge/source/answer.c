#include "source/answer.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

/* Runs X once for each list of records in struct answer. */
#define FOR_EACH_LIST(X)                                                                                               \
    X(errors);                                                                                                         \
    X(lambdas);                                                                                                        \
    X(globals.sections);                                                                                               \
    X(globals.definitions);                                                                                            \
    X(classes.definitions);                                                                                            \
    X(classes.members);                                                                                                \
    X(function.statements);                                                                                            \
    X(function.variables);                                                                                             \
    X(function.uses);                                                                                                  \
    X(function.effects);                                                                                               \
    X(function.call_edges);                                                                                            \
    X(function.accesses);                                                                                              \
    X(function.stores);                                                                                                \
    X(function.terms);                                                                                                 \
    X(destructors)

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
#define CLEAR(list) list_clear(&self->list)
    FOR_EACH_LIST(CLEAR);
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

size_t answer_size(const struct answer *answer) {
    size_t size = answer->strings.capacity;
#define ADD_SIZE(list) (size += answer->list.capacity * sizeof *answer->list.items)
    FOR_EACH_LIST(ADD_SIZE);
    return size;
}

void answer_encode(struct encoder *encoder, const struct answer *answer) {
    encode_string(encoder, answer->problem);
    encode_number(encoder, answer->is_missing);
    encode_block(encoder, answer->strings.bytes, answer->strings.size);
    encode_number(encoder, answer->classes.first_token);
    encode_block(encoder, &answer->function.head, sizeof answer->function.head);
    encode_number(encoder, answer->surroundings);
#define ENCODE(list) encode_block(encoder, answer->list.items, list_size(&answer->list))
    FOR_EACH_LIST(ENCODE);
}

struct answer *answer_decode(struct decoder *decoder) {
    struct answer *answer = answer_create();
    const char *problem = decode_string(decoder);
    answer->problem = *problem ? string_copy(problem) : NULL;
    answer->is_missing = decode_number(decoder);
    decode_buffer(decoder, &answer->strings);
    answer->classes.first_token = (uint32_t)decode_number(decoder);
    decode_into(decoder, &answer->function.head, sizeof answer->function.head);
    answer->surroundings = decode_number(decoder);
#define DECODE(list) decode_list(decoder, &answer->list)
    FOR_EACH_LIST(DECODE);
    if (!decoder->failed)
        return answer;
    answer_release(answer);
    return NULL;
}
