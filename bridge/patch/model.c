#include "patch/model.h"

#include "base/memory.h"

#include <stdlib.h>

struct model *model_create(void) {
    struct model *model = memory_alloc(sizeof *model);
    model->program = program_create();
    model->layouts = layouts_create(model->program->sources);
    return model;
}

void model_destroy(struct model *model) {
    if (!model)
        return;
    map_deinit(&model->continuations, continuation_release);
    map_deinit(&model->facts, facts_destroy);
    list_deinit(&model->activations, activation_destroy);
    timeline_deinit(&model->timeline);
    layouts_destroy(model->layouts);
    program_destroy(model->program);
    free(model);
}

void model_remove_image(struct model *model, struct image *image) {
    timeline_forget_module(&model->timeline, image);
    layouts_forget(model->layouts);
    program_remove_image(model->program, image);
}

const struct continuation *model_continuation(const struct model *model, const struct definition *function) {
    return map_get(&model->continuations, (uintptr_t)function);
}
