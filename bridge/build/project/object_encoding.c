#include "build/project/object_encoding.h"

#include "base/memory.h"
#include "build/new_files/neighbours.h"

static void encode_text(struct encoder *encoder, struct text *text) {
    encode_number(encoder, text != NULL);
    if (text)
        encode_shared_block(encoder, &text->encoded_at, text->bytes, text->size);
}

/* Shares the source's first text if the encoded one is that text, as it mostly is. */
static struct text *decode_text(struct decoder *decoder, const struct source_file *source) {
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
    encode_string(encoder, object->unit->file);
    encode_number(encoder, object->deoptimized);
    encode_number(encoder, object->is_empty);
    encode_number(encoder, object->inputs.count);
    for (size_t i = 0; i < object->inputs.count; i++) {
        const struct unit_input *input = &object->inputs.items[i];
        encode_string(encoder, input->source->path);
        encode_text(encoder, input->source->first);
        encode_number(encoder, (uint64_t)input->source->first_from);
        encode_number(encoder, (uint64_t)input->source->first_until);
        encode_text(encoder, input->text);
    }
}

static void decode_input(struct decoder *decoder, struct unit_set *units, struct unit *unit,
                         struct unit_input_list *inputs) {
    const char *path = decode_string(decoder);
    struct source_file *source = units ? file_set_add(units->files, path) : NULL;
    struct text *first = decode_text(decoder, source);
    int64_t from = (int64_t)decode_number(decoder), until = (int64_t)decode_number(decoder);
    if (source && first)
        source_file_learn_first(source, first, from, until);
    struct text *text = decode_text(decoder, source);
    if (source && unit) {
        if (unit->role == UNIT_CLAIMED)
            source_file_note_applied(source, source_file_text_at(source, unit->running.built), 0);
        inputs_add(inputs, source, text);
        source_file_add_user(source, unit);
        list_remove(&units->newer, source);
        if (!text_equal(text, source->text))
            list_push(&units->newer, source);
    }
    text_release(first);
    text_release(text);
}

struct object_file *object_file_decode(struct decoder *decoder, struct project *project, struct unit *unit) {
    const char *file = decode_string(decoder);
    struct unit_set *units = project ? project_units(project) : NULL;
    if (units && !unit && stamp_of(file).inode)
        decoder->failed |= !(unit = neighbour_add_unit_nearby(units, file));
    else if (unit && !string_equal(file, unit->file))
        unit = NULL;
    struct object_file *object = object_file_create(unit);
    object->applied = true; /* so that a file which differs from it waits for a save */
    object->deoptimized = decode_number(decoder);
    object->is_empty = decode_number(decoder);
    for (size_t left = decode_count(decoder); left > 0; left--)
        decode_input(decoder, units, unit, &object->inputs);
    if (unit && !decoder->failed) {
        unit->deoptimized = object->deoptimized;
        return object;
    }
    object_file_release(object);
    return NULL;
}
