#include "binary/program/program_encoding.h"

/* ---- Modules and versions ---- */

void program_encode_module(struct encoder *encoder, const struct image *module) {
    encode_number(encoder, module ? module->start : 0);
    encode_number(encoder, module ? module->load_mark : 0);
}

struct image *program_decode_module(struct decoder *decoder, struct program *program) {
    uint64_t start = decode_number(decoder), mark = decode_number(decoder);
    struct image *module = start ? program_image_at(program, start) : NULL;
    if (module && module->start == start && module->load_mark == mark && !module->generation)
        return module;
    decoder->failed |= start && !mark; /* only plugins have marks, and only they can be unloaded */
    return NULL;
}

void program_encode_version(struct encoder *encoder, const struct version *version) {
    program_encode_module(encoder, version ? version->unit->module : NULL);
    encode_number(encoder, version ? version->generation : 0);
    encode_number(encoder, version ? version->index : 0);
}

struct version *program_decode_version(struct decoder *decoder, struct program *program) {
    const struct image *module = program_decode_module(decoder, program);
    uint64_t generation = decode_number(decoder), index = decode_number(decoder);
    struct version *version = module ? program_numbered_version(program, module, generation, index) : NULL;
    decoder->failed |= module && !version;
    return version;
}

/* ---- Definitions ---- */

/* A definition without debug info, such as a vtable, has no version. It is named by its module. */
void program_encode_definition(struct encoder *encoder, const struct definition *definition) {
    program_encode_version(encoder, definition ? definition->version : NULL);
    program_encode_module(encoder, definition && !definition->version ? definition->image : NULL);
    encode_string(encoder, definition ? definition->key : NULL);
    encode_number(encoder, definition && definition->external);
}

static struct definition *decode_definition(struct decoder *decoder, struct program *program,
                                            struct identity **identity) {
    const struct version *version = program_decode_version(decoder, program);
    struct image *module = program_decode_module(decoder, program);
    const char *key = decode_string(decoder);
    bool external = decode_number(decoder);
    struct definition *definition = version ? version_find(version, key, external) : NULL;
    *identity = definition ? definition->identity : module ? program_external(program, module, key) : NULL;
    decoder->failed |= (version || module) && !*identity;
    return module ? program_bare_definition(program, module, key) : definition;
}

struct definition *program_decode_definition(struct decoder *decoder, struct program *program) {
    struct identity *identity;
    return decode_definition(decoder, program, &identity);
}

void program_encode_identity(struct encoder *encoder, const struct identity *identity) {
    program_encode_definition(encoder, identity ? identity->current : NULL);
}

struct identity *program_decode_identity(struct decoder *decoder, struct program *program) {
    struct identity *identity;
    decode_definition(decoder, program, &identity);
    return identity;
}

/* ---- DIEs ---- */

static const struct version *find_holder(const struct version_list *versions, const Dwarf_Die *die) {
    for (size_t i = versions->count; i-- > 0;) {
        const struct version *version = versions->items[i];
        if (version->die.cu == die->cu || version->loaded_die.cu == die->cu)
            return version;
    }
    return NULL;
}

/* A generation's version has its debug info twice: in its object, and in the generation that is loaded. */
void program_encode_die(struct encoder *encoder, const struct program *program, const struct version_list *new_versions,
                        const Dwarf_Die *die) {
    const struct version *version = die->addr ? find_holder(new_versions, die) : NULL;
    for (size_t i = 0; die->addr && !version && i < program->units.count; i++)
        version = find_holder(&program->units.items[i]->versions, die);
    program_encode_version(encoder, version);
    encode_number(encoder, version && version->die.cu != die->cu);
    encode_number(encoder, die->addr ? dwarf_dieoffset((Dwarf_Die *)die) : 0);
}

Dwarf_Die program_decode_die(struct decoder *decoder, struct program *program) {
    const struct version *version = program_decode_version(decoder, program);
    bool is_in_loaded = decode_number(decoder);
    uint64_t offset = decode_number(decoder);
    Dwarf_Die die;
    if (version &&
        dwarf_offdie(dwarf_cu_getdwarf((is_in_loaded ? version->loaded_die : version->die).cu), offset, &die))
        return die;
    decoder->failed |= offset != 0;
    return (Dwarf_Die){0};
}
