#include "build/units/object_file.h"

#include "base/memory.h"
#include "build/files/source_file.h"

#include <assert.h>
#include <stdlib.h>
#include <unistd.h>

struct object_file *object_file_create(struct unit *unit) {
    struct object_file *object = memory_alloc(sizeof *object);
    *object = (struct object_file){.unit = unit, .references = 1};
    return object;
}

struct object_file *object_file_retain(struct object_file *object) {
    assert(object->references);
    object->references++;
    return object;
}

void object_file_release(struct object_file *object) {
    if (!object || --object->references)
        return;
    if (object->path)
        unlink(object->path);
    free(object->path);
    list_deinit(&object->diagnostics, diagnostic_destroy);
    inputs_deinit(&object->inputs);
    free(object);
}

void object_file_distrust(struct object_file *object) {
    object->compiler_failed = true;
}

bool object_file_is_current(const struct object_file *object) {
    return object && !object->outdated && inputs_are_current(&object->inputs);
}

bool object_file_has_failed(const struct object_file *object) {
    return object && (!object->path || object->compiler_failed);
}

const char *object_file_text(const struct object_file *object, const char *file) {
    for (size_t i = 0; i < object->inputs.count; i++) {
        const struct unit_input *input = &object->inputs.items[i];
        if (input->text && string_equal(input->source->path, file))
            return input->text->bytes;
    }
    return NULL;
}
