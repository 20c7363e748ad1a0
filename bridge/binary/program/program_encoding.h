/* Encodes references to the parts of a program, so that another bridge finds the same parts of the same game.
 *
 * A module is named by its address and its load mark, a version by its generation and its index there, and a definition
 * by its version and its key. A reference into a plugin that has been unloaded since decodes to null. Any other
 * reference that leads nowhere fails the decoder. */
#pragma once

#include "base/encoding.h"
#include "binary/program/program.h"

/* All accept null. */
void program_encode_module(struct encoder *encoder, const struct image *module);
void program_encode_version(struct encoder *encoder, const struct version *version);
void program_encode_definition(struct encoder *encoder, const struct definition *definition);
void program_encode_identity(struct encoder *encoder, const struct identity *identity);
/* `new_versions` are those that the program has yet to adopt, in case the DIE is in one of them. */
void program_encode_die(struct encoder *encoder, const struct program *program, const struct version_list *new_versions,
                        const Dwarf_Die *die);

struct image *program_decode_module(struct decoder *decoder, struct program *program);
struct version *program_decode_version(struct decoder *decoder, struct program *program);
struct definition *program_decode_definition(struct decoder *decoder, struct program *program);
struct identity *program_decode_identity(struct decoder *decoder, struct program *program);
/* Zeros stand for null. */
Dwarf_Die program_decode_die(struct decoder *decoder, struct program *program);
