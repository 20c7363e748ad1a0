#include "patch/frames/frames_encoding.h"

#include "base/memory.h"
#include "binary/program/program_encoding.h"

/* ---- Continuations ---- */

void continuation_encode(struct encoder *encoder, const struct continuation *continuation) {
    syntax_encode(encoder, continuation->syntax);
    encode_block(encoder, continuation->points.items, list_size(&continuation->points));
}

struct continuation *continuation_decode(struct decoder *decoder) {
    struct syntax *syntax = syntax_decode(decoder);
    if (!syntax)
        return NULL;
    struct continuation *continuation = continuation_create(syntax);
    decode_list(decoder, &continuation->points);
    syntax_release(syntax);
    return continuation;
}

/* ---- What an activation's set-up has done ---- */

static void encode_keys(struct encoder *encoder, const struct number_set *keys) {
    struct number_list all = {0};
    number_set_list(keys, &all);
    encode_number(encoder, all.count);
    for (size_t i = 0; i < all.count; i++)
        encode_number(encoder, all.items[i]);
    list_clear(&all);
}

static void decode_keys(struct decoder *decoder, struct number_set *keys) {
    for (size_t left = decode_count(decoder); left > 0; left--)
        set_add(keys, decode_number(decoder));
}

static void encode_setup(struct encoder *encoder, const struct setup *setup, const struct syntax *syntax) {
    encode_block(encoder, setup->steps, (size_t)syntax->statement_count);
    encode_block(encoder, setup->tasks.items, list_size(&setup->tasks));
    encode_keys(encoder, &setup->record.removed);
    encode_keys(encoder, &setup->record.unapplied);
    encode_keys(encoder, &setup->record.not_run);
    encode_keys(encoder, &setup->record.interrupted);
}

static void decode_setup(struct decoder *decoder, struct setup *setup, const struct syntax *syntax) {
    setup->steps = memory_alloc((size_t)syntax->statement_count);
    decode_into(decoder, setup->steps, (size_t)syntax->statement_count);
    decode_list(decoder, &setup->tasks);
    /* A task's store is a pointer of the earlier bridge, which only planning the commit needed. */
    for (size_t i = 0; i < setup->tasks.count; i++)
        setup->tasks.items[i].store = NULL;
    decode_keys(decoder, &setup->record.removed);
    decode_keys(decoder, &setup->record.unapplied);
    decode_keys(decoder, &setup->record.not_run);
    decode_keys(decoder, &setup->record.interrupted);
}

/* ---- Activations ---- */

struct encoding {
    struct encoder *encoder;
    const struct program *program;
    const struct version_list *new_versions;
};

static void encode_place(const struct encoding *encoding, const struct local_place *place) {
    encode_number(encoding->encoder, place->address);
    encode_number(encoding->encoder, place->is_unset);
    program_encode_die(encoding->encoder, encoding->program, encoding->new_versions, &place->die);
}

static struct local_place decode_place(struct decoder *decoder, struct program *program) {
    struct local_place place = {.address = decode_number(decoder)};
    place.is_unset = decode_number(decoder);
    place.die = program_decode_die(decoder, program);
    return place;
}

static struct local_place *decode_places(struct decoder *decoder, struct program *program, int32_t count) {
    struct local_place *places = memory_alloc((size_t)count * sizeof *places);
    for (int32_t i = 0; i < count; i++)
        places[i] = decode_place(decoder, program);
    return places;
}

static void encode_first_frame(const struct encoding *encoding, const struct first_frame *first) {
    struct encoder *encoder = encoding->encoder;
    program_encode_definition(encoder, first->function);
    encode_block(encoder, &first->point, sizeof first->point);
    encode_number(encoder, first->pc);
    encode_block(encoder, first->registers, sizeof first->registers);
    encode_number(encoder, first->left_in);
    for (int32_t i = 0; i < first->syntax->variable_count; i++)
        encode_place(encoding, &first->places[i]);
}

static void decode_first_frame(struct decoder *decoder, struct program *program, struct first_frame *first) {
    first->function = program_decode_definition(decoder, program);
    decode_into(decoder, &first->point, sizeof first->point);
    first->pc = decode_number(decoder);
    decode_into(decoder, first->registers, sizeof first->registers);
    first->left_in = (unsigned)decode_number(decoder);
    first->places = decode_places(decoder, program, first->syntax->variable_count);
}

static void encode_removed(const struct encoding *encoding, const struct removed_local *local) {
    encode_block(encoding->encoder, local, sizeof *local);
    encode_place(encoding, &local->place);
}

static void decode_removed(struct decoder *decoder, struct program *program, struct activation *activation) {
    struct removed_local local;
    decode_into(decoder, &local, sizeof local);
    local.place = decode_place(decoder, program);
    list_push(&activation->removed, local);
}

void activation_encode(struct encoder *encoder, const struct activation *activation, const struct program *program,
                       const struct version_list *new_versions) {
    const struct encoding encoding = {encoder, program, new_versions};
    syntax_encode(encoder, activation->syntax);
    syntax_encode(encoder, activation->first.syntax);
    encode_number(encoder, activation->record);
    encode_block(encoder, &activation->wire, sizeof activation->wire);
    program_encode_definition(encoder, activation->function);
    encode_block(encoder, &activation->point, sizeof activation->point);
    for (int32_t i = 0; i <= activation->syntax->variable_count; i++)
        encode_place(&encoding, &activation->places[i]);
    encode_place(&encoding, &activation->self);
    encode_number(encoder, activation->removed.count);
    for (size_t i = 0; i < activation->removed.count; i++)
        encode_removed(&encoding, &activation->removed.items[i]);
    encode_setup(encoder, &activation->setup, activation->syntax);
    encode_first_frame(&encoding, &activation->first);
}

struct activation *activation_decode(struct decoder *decoder, struct program *program) {
    struct activation *activation = memory_alloc(sizeof *activation);
    activation->syntax = syntax_decode(decoder);
    activation->first.syntax = syntax_decode(decoder);
    if (activation->syntax && activation->first.syntax) {
        activation->record = decode_number(decoder);
        decode_into(decoder, &activation->wire, sizeof activation->wire);
        activation->function = program_decode_definition(decoder, program);
        decode_into(decoder, &activation->point, sizeof activation->point);
        activation->places = decode_places(decoder, program, activation->syntax->variable_count + 1);
        activation->self = decode_place(decoder, program);
        for (size_t left = decode_count(decoder); left > 0; left--)
            decode_removed(decoder, program, activation);
        decode_setup(decoder, &activation->setup, activation->syntax);
        decode_first_frame(decoder, program, &activation->first);
    }
    if (!decoder->failed && activation->function && activation->first.function)
        return activation;
    activation_destroy(activation);
    return NULL;
}
