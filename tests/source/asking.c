#include "source/asking.h"

#include "base/file.h"
#include "build/compile/words.h"
#include "source/errors.h"

#include <stdlib.h>

void asking_init(struct asking *asking, struct rig *rig, unsigned timeout_ms) {
    *asking = (struct asking){.rig = rig, .loop = memory_alloc(sizeof(uv_loop_t))};
    uv_loop_init(asking->loop);
    asking->front_end = front_end_create(asking->loop, &(struct front_end_options){rig->folder, timeout_ms});
}

void asking_deinit(struct asking *asking) {
    front_end_destroy(asking->front_end);
    command_release(asking->command);
    list_deinit(&asking->answers, answer_release);
    uv_run(asking->loop, UV_RUN_DEFAULT);
    assert_int_equal(uv_loop_close(asking->loop), 0);
    free(asking->loop);
}

void asking_select(struct asking *asking, const char *file, const char *command_line) {
    struct string_list words = {0};
    words_split(command_line, QUOTING_SHELL, &words);
    command_release(asking->command);
    asking->command = command_create(&words, asking->rig->folder, rig_path(asking->rig, file));
    list_deinit(&words, free);
}

static void on_answer(void *user, struct answer *answer) {
    struct asking *asking = user;
    list_push(&asking->answers, answer_retain(answer));
    uv_stop(asking->loop);
}

struct query *asking_begin(struct asking *asking, const struct question *question) {
    return front_end_ask(asking->front_end, asking->command, question, on_answer, asking);
}

struct answer *asking_await(struct asking *asking) {
    size_t count = asking->answers.count;
    uv_run(asking->loop, UV_RUN_DEFAULT);
    assert_true(asking->answers.count > count);
    return asking->answers.items[count];
}

struct answer *ask(struct asking *asking, enum question_kind kind, const char *text) {
    struct file_text file = {asking->command->file, text};
    asking_begin(asking, &(struct question){.kind = kind, .texts = &file, .text_count = text != NULL});
    return asking_await(asking);
}

const char *describe_errors(struct asking *asking, const struct answer *answer) {
    const char *lines = answer->problem ? answer->problem : "";
    const struct parse_error *errors = answer->errors.items;
    for (size_t i = 0; i < answer->errors.count; i++)
        lines = rig_format(asking->rig, "%s%s:%u:%u: %s\n", lines, path_name(answer_string(answer, errors[i].file)),
                           errors[i].line, errors[i].column, answer_string(answer, errors[i].message));
    return lines;
}

const char *ask_errors(struct asking *asking, const char *text) {
    return describe_errors(asking, ask(asking, QUESTION_ERRORS, text));
}
