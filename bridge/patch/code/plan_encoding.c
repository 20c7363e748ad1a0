#include "patch/code/plan_encoding.h"

#include "base/memory.h"
#include "binary/elf/units.h"
#include "binary/program/program.h"
#include "binary/program/program_encoding.h"
#include "binary/program/version_reader.h"

#include <stdlib.h>

/* ---- Encoding ---- */

static void encode_object(struct encoder *encoder, const struct image *object) {
    size_t size = 0;
    const char *bytes = object ? elf_rawfile(object->elf, &size) : NULL;
    encode_string(encoder, object ? object->path : NULL);
    encode_block(encoder, bytes, size);
}

static void encode_match(struct encoder *encoder, const struct match *match) {
    const struct definition *fresh = match->fresh;
    encode_string(encoder, fresh->symbol->name);
    encode_string(encoder, fresh->key);
    encode_number(encoder, fresh->address);
    encode_number(encoder, fresh->initial);
    encode_number(encoder, fresh->unconstructed);
    program_encode_identity(encoder, match->is_generation_local ? NULL : match->live);
    encode_number(encoder, match->moves);
}

void plan_encode(struct encoder *encoder, const struct plan *plan) {
    encode_string(encoder, plan->image->path);
    encode_number(encoder, plan->image->bias);
    encode_number(encoder, plan->generation);
    encode_number(encoder, plan->tls_used);
    encode_number(encoder, plan->units.count);
    for (size_t i = 0; i < plan->units.count; i++) {
        const struct planned_unit *unit = plan->units.items[i];
        program_encode_module(encoder, unit->unit->module);
        program_encode_version(encoder, unit->before);
        encode_string(encoder, unit->unit->file);
        encode_object(encoder, unit->after->image);
        encode_object(encoder, unit->after->unexpanded);
        encode_number(encoder, unit->after->is_marked);
        encode_number(encoder, unit->matches.count);
        for (size_t j = 0; j < unit->matches.count; j++)
            encode_match(encoder, unit->matches.items[j]);
    }
}

void plan_encode_snippet(struct encoder *encoder, const struct plan *plan, const char *file) {
    encode_string(encoder, file);
    plan_encode(encoder, plan);
}

/* ---- Decoding ---- */

struct decoding {
    struct decoder *decoder;
    struct program *program;
    bool is_snippet;
    const char *snippet_file;
    struct image *image;
    struct version_list versions; /* a version has no unit if its plugin has been unloaded */
    struct definition_list moved; /* those that become their variables' canonical copies */
};

static struct image *decode_object(struct decoding *decoding) {
    const char *path = decode_string(decoding->decoder), *error;
    size_t size;
    const char *bytes = decode_block(decoding->decoder, &size);
    struct image *object = size ? image_create_from_memory(path, memory_copy(bytes, size), size, &error) : NULL;
    if (object)
        object->sources = decoding->program->sources;
    return object;
}

/* The planner has dropped this weak definition in favour of another unit's. */
static void drop_definition(struct decoding *decoding, struct definition *definition) {
    struct live_unit *unit = definition->version->unit;
    struct identity *identity =
        unit && !decoding->is_snippet ? program_identity(decoding->program, unit, definition) : NULL;
    if (identity)
        program_disown(decoding->program, identity, unit);
    definition_destroy(definition);
}

/* The matches come in the order in which the definitions are read from the object, without the dropped ones. */
static void decode_matches(struct decoding *decoding, struct version *version) {
    struct decoder *decoder = decoding->decoder;
    struct definition_list read = {0};
    size_t next = 0;
    list_take(&read, &version->definitions);
    for (size_t left = decode_count(decoder); left > 0 && !decoder->failed; left--) {
        const char *name = decode_string(decoder);
        while (next < read.count && !string_equal(read.items[next]->symbol->name, name))
            drop_definition(decoding, read.items[next++]);
        if ((decoder->failed |= next == read.count))
            break;
        struct definition *definition = read.items[next++];
        list_push(&version->definitions, definition);
        free(definition->key);
        definition->key = string_copy(decode_string(decoder));
        definition->image = decoding->image;
        definition->address = decode_number(decoder);
        definition->initial = decode_number(decoder);
        definition->unconstructed = decode_number(decoder);
        definition->identity = program_decode_identity(decoder, decoding->program);
        if (decode_number(decoder) && definition->identity && version->unit)
            list_push(&decoding->moved, definition);
    }
    while (next < read.count)
        drop_definition(decoding, read.items[next++]);
    list_clear(&read);
}

static struct live_unit *decode_unit(struct decoding *decoding) {
    struct program *program = decoding->program;
    struct image *module = program_decode_module(decoding->decoder, program);
    const struct version *before = program_decode_version(decoding->decoder, program);
    const char *file = decode_string(decoding->decoder);
    if (!module)
        return NULL;
    if (decoding->is_snippet)
        return program_add_snippet_unit(program, module, decoding->snippet_file);
    if (!before)
        return program_add_unit(program, module, file);
    free(before->unit->file);
    before->unit->file = string_copy(file); /* it may have been renamed */
    return before->unit;
}

static void decode_version(struct decoding *decoding) {
    struct live_unit *unit = decode_unit(decoding);
    struct image *object = decode_object(decoding);
    if ((decoding->decoder->failed |= !object))
        return;
    Dwarf_Die die;
    if (!image_next_unit(object, &(Dwarf_CU *){NULL}, &die))
        die = (Dwarf_Die){0};
    struct version *version = version_create(unit, object, &die, decoding->image->generation);
    version->index = (unsigned)decoding->versions.count;
    list_push(&decoding->versions, version);
    version_read(version);
    version->unexpanded = decode_object(decoding);
    version->is_marked = decode_number(decoding->decoder);
    decode_matches(decoding, version);
}

/* Returns false, with nothing left to release, if the decoder has failed. */
static bool decode_plan(struct decoding *decoding) {
    struct decoder *decoder = decoding->decoder;
    const char *path = decode_string(decoder), *error;
    decoding->image = image_create(path, path, decode_number(decoder), &error);
    if ((decoder->failed |= !decoding->image))
        return false;
    decoding->image->sources = decoding->program->sources;
    decoding->image->generation = (unsigned)decode_number(decoder);
    decoding->program->tls_used = decode_number(decoder);
    for (size_t left = decode_count(decoder); left > 0 && !decoder->failed; left--)
        decode_version(decoding);
    decoder->failed |= decoding->is_snippet ? decoding->versions.count != 1
                                            : decoding->image->generation != decoding->program->generation + 1;
    if (decoder->failed) {
        list_clear(&decoding->moved);
        list_deinit(&decoding->versions, version_destroy);
        image_destroy(decoding->image);
    }
    return !decoder->failed;
}

struct image *plan_decode_generation(struct decoder *decoder, struct program *program) {
    struct decoding decoding = {.decoder = decoder, .program = program};
    if (!decode_plan(&decoding))
        return NULL;
    for (size_t i = 0; i < decoding.moved.count; i++) {
        struct definition *definition = decoding.moved.items[i];
        program_move(program, definition->identity, definition);
    }
    program_add_generation(program, decoding.image, &decoding.versions);
    list_clear(&decoding.moved);
    list_clear(&decoding.versions);
    return decoding.image;
}

void plan_decode_snippet(struct decoder *decoder, struct program *program) {
    struct decoding decoding = {
        .decoder = decoder, .program = program, .is_snippet = true, .snippet_file = decode_string(decoder)};
    if (!decode_plan(&decoding))
        return;
    struct version *version = decoding.versions.items[0];
    if (version->unit) {
        program_add_snippet_code(program, version->unit, decoding.image, version);
    } else {
        version_destroy(version);
        image_destroy(decoding.image);
    }
    list_clear(&decoding.moved);
    list_clear(&decoding.versions);
}
