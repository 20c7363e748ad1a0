#include "build/project/object_encoding.h"

#include "base/memory.h"
#include "build/project/state.h"

static void encode_text(struct encoder *encoder, struct text *text) {
    encode_number(encoder, text != NULL);
    if (text)
        encode_shared_block(encoder, &text->encoded_at, text->bytes, text->size);
}

/* Returns one of the known texts if it is the same, as it mostly is. */
static struct text *decode_text(struct decoder *decoder, const struct source *source) {
    if (!decode_number(decoder))
        return NULL;
    uint64_t position;
    size_t size;
    const char *bytes = decode_shared_block(decoder, &position, &size);
    if (source && source->first && source->first->encoded_at == position)
        return text_retain(source->first);
    struct text *text = text_create(bytes, size);
    text->encoded_at = position;
    return text;
}

void object_file_encode(struct encoder *encoder, const struct object_file *object) {
    const struct object *own = (const struct object *)object;
    encode_string(encoder, object->unit->file);
    encode_number(encoder, own->deoptimized);
    encode_number(encoder, own->is_empty);
    encode_number(encoder, own->inputs.count);
    for (const struct input *input = own->inputs.items; input < own->inputs.items + own->inputs.count; input++) {
        encode_string(encoder, input->source->path);
        encode_text(encoder, input->source->first);
        encode_number(encoder, (uint64_t)input->source->first_from);
        encode_number(encoder, (uint64_t)input->source->first_until);
        encode_text(encoder, input->text);
    }
}

static void decode_input(struct decoder *decoder, struct project *project, struct member *member,
                         struct inputs *inputs) {
    const char *path = decode_string(decoder);
    struct source *source = project ? files_add(project, path) : NULL;
    struct text *first = decode_text(decoder, source);
    int64_t from = (int64_t)decode_number(decoder), until = (int64_t)decode_number(decoder);
    if (source && first)
        source_learn_first(source, first, from, until);
    struct text *text = decode_text(decoder, source);
    if (source && member) {
        if (member->role == ROLE_CLAIMED)
            source_record_run(source, source_text_at(source, member->built), 0);
        inputs_add(inputs, source, text);
        map_put(&source->users, (uintptr_t)member, member);
        list_remove(&project->scan.newer, source);
        if (!text_equal(text, source->text))
            list_push(&project->scan.newer, source);
    }
    text_release(first);
    text_release(text);
}

struct object_file *object_file_decode(struct decoder *decoder, struct project *project, struct unit *unit) {
    const char *file = decode_string(decoder);
    struct member *member = (struct member *)unit;
    if (unit && !string_equal(file, unit->file))
        member = NULL;
    if (project && !unit && stamp_of(file).inode)
        decoder->failed |= !(member = loose_enlist_nearest(project, file));
    struct object *object = memory_alloc(sizeof *object);
    *object = (struct object){.file.unit = (struct unit *)member, .references = 1};
    object->applied = true; /* so that a file which differs from it waits for a save */
    object->deoptimized = decode_number(decoder);
    object->is_empty = decode_number(decoder);
    for (size_t left = decode_count(decoder); left > 0; left--)
        decode_input(decoder, project, member, &object->inputs);
    if (member && !decoder->failed) {
        member->deoptimized = object->deoptimized;
        return &object->file;
    }
    object_file_release(&object->file);
    return NULL;
}
