#include "binary/program/program.h"

#include "base/memory.h"
#include "binary/dwarf/location.h"
#include "binary/elf/units.h"

#include <stdlib.h>

struct program_index {
    struct version_by_number versions;    /* by the address of a loaded image's compile unit DIE */
    struct version_by_number numbered;    /* by version_number() */
    struct live_unit_list unlisted_units; /* owns the units of snippets and of unloaded images */
    struct image_list unloaded_images;
};

struct program *program_create(void) {
    struct program *program = memory_alloc(sizeof *program);
    program->index = memory_alloc(sizeof *program->index);
    program->identities = identity_table_create();
    program->sources = sources_create();
    return program;
}

static void live_unit_destroy(struct live_unit *self) {
    map_clear(&self->statics);
    set_clear(&self->inputs);
    list_deinit(&self->versions, version_destroy);
    free(self->file);
    free(self);
}

void program_destroy(struct program *program) {
    if (!program)
        return;
    sources_destroy(program->sources);
    identity_table_destroy(program->identities);
    map_clear(&program->index->versions);
    map_clear(&program->index->numbered);
    list_clear(&program->snippets);
    list_deinit(&program->units, live_unit_destroy);
    list_deinit(&program->images, image_destroy);
    list_deinit(&program->index->unlisted_units, live_unit_destroy);
    list_deinit(&program->index->unloaded_images, image_destroy);
    map_clear(&program->hooks);
    free(program->index);
    free(program);
}

struct live_unit *program_add_unit(struct program *program, struct image *module, const char *file) {
    struct live_unit *unit = memory_alloc(sizeof *unit);
    *unit = (struct live_unit){.file = string_copy(file), .module = module};
    list_push(&program->units, unit);
    return unit;
}

static void add_version(struct program *program, struct version *version, struct image *image, const Dwarf_Die *die) {
    list_push(&version->unit->versions, version);
    version->loaded = image;
    version->loaded_die = *die;
    map_put(&program->index->versions, (uintptr_t)die->addr, version);
}

static uint64_t version_number(const struct image *module, uint64_t generation, uint64_t index) {
    return memory_hash(0, (uint64_t[]){(uintptr_t)module, generation, index}, 3 * sizeof(uint64_t));
}

static void add_numbered_version(struct program *program, struct version *version, struct image *image,
                                 const Dwarf_Die *die) {
    add_version(program, version, image, die);
    map_put(&program->index->numbered, version_number(version->unit->module, version->generation, version->index),
            version);
}

void program_add_image(struct program *program, struct image *image) {
    unsigned count = 0;
    list_push(&program->images, image);
    image->sources = program->sources;
    if (image->dwarf)
        sources_expect_many(program->sources, image->dwarf);
    Dwarf_Die die;
    for (Dwarf_CU *cursor = NULL; !image->is_runtime && image_next_unit(image, &cursor, &die);) {
        const char *file = location_of_die(program->sources, &die).file;
        if (!file)
            continue;
        struct version *version = version_create(program_add_unit(program, image, file), image, &die, 0);
        version->index = count++;
        add_numbered_version(program, version, image, &die);
    }
}

void program_remove_image(struct program *program, struct image *image) {
    program_forget_moves(program, image);
    for (size_t i = program->units.count; i-- > 0;) {
        struct live_unit *unit = program->units.items[i];
        if (unit->module != image)
            continue;
        for (size_t j = 0; j < unit->versions.count; j++) {
            const struct version *version = unit->versions.items[j];
            map_put(&program->index->versions, (uintptr_t)version->loaded_die.addr, NULL);
        }
        list_remove(&program->units, unit);
        list_push(&program->index->unlisted_units, unit);
    }
    list_remove(&program->images, image);
    list_push(&program->index->unloaded_images, image);
}

/* Marks what `before` defined and no newer version does. An inline function is left alone: other units have it too. */
static void mark_removed(const struct version *before) {
    for (size_t i = 0; before && i < before->definitions.count; i++) {
        struct definition *definition = before->definitions.items[i];
        if (definition->identity->current == definition && !definition_is_shared(definition))
            definition->identity->removed = true;
    }
}

void program_add_generation(struct program *program, struct image *generation, const struct version_list *versions) {
    list_push(&program->images, generation);
    program->generation = generation->generation;
    Dwarf_CU *cursor = NULL;
    for (size_t i = 0; i < versions->count; i++) {
        struct version *version = versions->items[i];
        Dwarf_Die loaded = version->die;
        if (version->die.addr)
            image_next_unit(generation, &cursor, &loaded);
        if (!version->unit) {
            version_destroy(version);
            continue;
        }
        const struct version *before = program_version(program, version->unit);
        add_numbered_version(program, version, generation, &loaded);
        for (size_t j = 0; j < version->definitions.count; j++)
            program_adopt(program, version->definitions.items[j]);
        mark_removed(before);
    }
}

struct live_unit *program_add_snippet_unit(struct program *program, struct image *module, const char *file) {
    struct live_unit *unit = program_add_unit(program, module, file);
    list_remove(&program->units, unit);
    list_push(&program->index->unlisted_units, unit);
    return unit;
}

void program_add_snippet_code(struct program *program, struct live_unit *unit, struct image *image,
                              struct version *version) {
    Dwarf_Die die = {0};
    image_next_unit(image, &(Dwarf_CU *){NULL}, &die);
    list_push(&program->images, image);
    list_push(&program->snippets, version);
    version->unit = unit;
    add_version(program, version, image, &die);
    for (size_t i = 0; i < version->definitions.count; i++)
        program_adopt_unnamed(program, version->definitions.items[i], image);
}

struct image *program_image_at(const struct program *program, uint64_t address) {
    for (size_t i = 0; i < program->images.count; i++) {
        struct image *image = program->images.items[i];
        if (address >= image->start && address < image->end)
            return image;
    }
    return NULL;
}

static bool is_used(const struct version *version) {
    for (size_t i = 0; i < version->definitions.count; i++) {
        const struct definition *definition = version->definitions.items[i];
        if (definition->identity->current == definition || definition->identity->home == version->loaded)
            return true;
    }
    return false;
}

void program_find_used_generations(const struct program *program, bool retired, struct image_by_number *used) {
    for (size_t i = 0; i < program->units.count; i++) {
        const struct version_list *versions = &program->units.items[i]->versions;
        for (size_t j = 0; j < versions->count; j++) {
            const struct version *version = versions->items[j];
            if (version->generation && (version->loaded->retirement.at != 0) == retired &&
                (j + 1 == versions->count || is_used(version)))
                map_put(used, (uintptr_t)version->loaded, version->loaded);
        }
    }
}

struct version *program_version(struct program *program, struct live_unit *unit) {
    return unit->versions.count ? program_read(program, unit->versions.items[unit->versions.count - 1]) : NULL;
}

struct version *program_numbered_version(struct program *program, const struct image *module, uint64_t generation,
                                         uint64_t index) {
    struct version *version = map_get(&program->index->numbered, version_number(module, generation, index));
    return version ? program_read(program, version) : NULL;
}

struct version *program_version_at(struct program *program, uint64_t address) {
    struct image *image = program_image_at(program, address);
    Dwarf_Die unit;
    return image && image_unit_at(image, address, &unit) ? map_get(&program->index->versions, (uintptr_t)unit.addr)
                                                         : NULL;
}

struct definition *program_function_at(struct program *program, uint64_t address) {
    struct version *version = program_version_at(program, address);
    for (size_t i = 0; version && i < program_read(program, version)->definitions.count; i++) {
        struct definition *definition = version->definitions.items[i];
        if (definition->kind == DEFINITION_FUNCTION && definition->has_die &&
            address - definition->address < definition->size)
            return definition;
    }
    return NULL;
}

struct live_unit *program_unit_at(struct program *program, uint64_t address) {
    struct version *version = program_version_at(program, address);
    return version ? version->unit : NULL;
}

const char *program_function_name(struct program *program, uint64_t address) {
    const struct definition *function = program_function_at(program, address);
    struct image *image = program_image_at(program, address);
    const struct symbol *symbol = image && !function ? image_symbol_at(image, address) : NULL;
    return function ? function->name : symbol ? symbol->name : "?";
}
