#include "patch/code/planned_unit.h"

#include "base/memory.h"
#include "binary/elf/units.h"
#include "binary/program/program.h"
#include "binary/program/version_reader.h"
#include "patch/code/former_statics.h"
#include "patch/code/globals.h"
#include "patch/code/lambdas.h"
#include "patch/code/numbered.h"
#include "patch/code/object.h"
#include "patch/code/redirect.h"
#include "patch/code/target.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

/* clang says so when it has dropped an argument or the result of a function whose callers it all knows. */
static bool has_own_convention(const struct definition *function) {
    Dwarf_Attribute attribute;
    Dwarf_Word convention = DW_CC_normal;
    if (function->has_die)
        dwarf_formudata(dwarf_attr_integrate((Dwarf_Die *)&function->die, DW_AT_calling_convention, &attribute),
                        &convention);
    return convention == DW_CC_nocall;
}

static bool outgrows_its_place(const struct match *match) {
    const struct object_section *section = object_section_at(match->unit->object, match->fresh->symbol->address);
    bool is_written = match->fresh->kind == DEFINITION_VARIABLE && section && (section->header->sh_flags & SHF_WRITE);
    /* Threads yet to start would go on getting zeros. */
    if (match->fresh->kind == DEFINITION_THREAD_LOCAL && !match->live->home->generation &&
        !match->live->current->initial && section && section->header->sh_type != SHT_NOBITS)
        return true;
    bool is_misaligned = match->fresh->kind == DEFINITION_VARIABLE && match->fresh->has_die && section &&
                         section->header->sh_addralign && match->fresh->size == section->header->sh_size &&
                         match->live->address % section->header->sh_addralign;
    return match->live->current->size != match->fresh->size || is_misaligned ||
           (is_written && !image_is_writable(match->live->home, match->live->address));
}

static void find_live(struct program *program, struct match *match) {
    struct identity *live = program_identity(program, match->unit->unit, match->fresh);
    live = former_statics_choose(program, match->unit, match->fresh, live);
    if (live && live->current->kind != match->fresh->kind)
        return;
    if (match->fresh->kind != DEFINITION_FUNCTION) {
        match->live = live;
        match->moves = live && outgrows_its_place(match);
    } else if (live && !match->fresh->external &&
               (has_own_convention(match->fresh) || has_own_convention(live->current))) {
        match->by_itself = true;
    } else {
        match->live = live;
        /* A thunk only adjusts `this`; an inline function may have been taken from a library built without room. */
        match->by_itself =
            live && !redirect_is_possible(live) && (!match->fresh->has_die || definition_is_shared(match->fresh));
    }
}

/* Notes, under a section's own symbol, the variable that has the section to itself. */
static void index_lone_variables(struct planned_unit *unit) {
    const struct object *object = unit->object;
    size_t *counts = memory_alloc(object->section_count * sizeof *counts);
    struct match **last = memory_alloc(object->section_count * sizeof(struct match *));
    for (size_t i = 0; i < object->symbol_count; i++) {
        const Elf64_Sym *symbol = &object->symbols[i];
        if (object_section_of(object, symbol) && ELF64_ST_TYPE(symbol->st_info) != STT_SECTION) {
            counts[symbol->st_shndx]++;
            last[symbol->st_shndx] = unit->by_symbol[i];
        }
    }
    for (size_t i = 0; i < object->symbol_count; i++) {
        const Elf64_Sym *symbol = &object->symbols[i];
        const struct object_section *section = object_section_of(object, symbol);
        struct match *match = section && counts[symbol->st_shndx] == 1 ? last[symbol->st_shndx] : NULL;
        /* gcc keeps string literals, which have no symbols, in the plain .rodata. */
        if (match && ELF64_ST_TYPE(symbol->st_info) == STT_SECTION && match->fresh->kind != DEFINITION_FUNCTION &&
            (match->fresh->size == section->header->sh_size || (section->header->sh_flags & SHF_WRITE)))
            unit->by_symbol[i] = match;
    }
    free((void *)last);
    free(counts);
}

static void match_definitions(struct program *program, struct planned_unit *unit) {
    struct match_map by_name = {0};
    for (size_t i = 0; i < unit->after->definitions.count; i++) {
        struct match *match = memory_alloc(sizeof *match);
        *match = (struct match){.fresh = unit->after->definitions.items[i], .unit = unit};
        find_live(program, match);
        list_push(&unit->matches, match);
        map_put(&by_name, match->fresh->symbol->name, match);
        if (!map_get(&unit->by_address, match->fresh->symbol->address))
            map_put(&unit->by_address, match->fresh->symbol->address, match);
    }
    const struct object *object = unit->object;
    unit->by_symbol = memory_alloc(object->symbol_count * sizeof(struct match *));
    for (size_t i = 0; i < object->symbol_count; i++) {
        const Elf64_Sym *symbol = &object->symbols[i];
        struct match *match = map_get(&by_name, object_symbol_name(object, symbol));
        if (match && symbol->st_value == match->fresh->symbol->address && ELF64_ST_TYPE(symbol->st_info) != STT_FILE) {
            unit->by_symbol[i] = match;
            match->symbol_index = i;
        }
    }
    map_clear(&by_name);
    index_lone_variables(unit);
}

static bool points_at_labels(const struct planned_unit *unit, const struct definition *definition) {
    struct object_section *section = object_section_at(unit->object, definition->symbol->address);
    uint64_t offset = section ? definition->symbol->address - section->header->sh_addr : 0;
    size_t count = 0;
    const Elf64_Rela *const *relocations =
        section ? object_relocations(section, offset, offset + definition->size, &count) : NULL;
    for (size_t i = 0; i < count; i++) {
        struct target target = target_of(unit, section, relocations[i]);
        const struct symbol *code =
            target.match || target.undefined ? NULL : image_symbol_at(unit->object->image, target.address);
        if (code && code->type == STT_FUNC && code->address != target.address &&
            arch_relocation(ELF64_R_TYPE(relocations[i]->r_info)).kind == RELOCATION_ADDRESS)
            return true;
    }
    return false;
}

static bool is_constant_beside_labels(const struct planned_unit *unit, const struct definition *variable) {
    const struct object_section *section = object_section_at(unit->object, variable->symbol->address);
    size_t length = strcspn(variable->key, "/");
    if (!variable->key[length] || !section || (section->header->sh_flags & SHF_WRITE))
        return false;
    char *name = memory_copy(variable->key, length);
    const struct match *function = planned_unit_find(unit, &(struct definition){.key = name});
    free(name);
    return function && points_at_labels(unit, function->fresh);
}

/* A table for `goto *table[i]` holds the labels of one copy of its function, or distances between them. Each copy keeps
 * its own table, or a call that is under way would jump into another copy. */
static void set_label_tables_apart(struct planned_unit *unit) {
    for (size_t i = 0; i < unit->matches.count; i++) {
        struct match *match = unit->matches.items[i];
        if (match->fresh->kind == DEFINITION_VARIABLE && !match->fresh->external &&
            (points_at_labels(unit, match->fresh) || is_constant_beside_labels(unit, match->fresh))) {
            match->live = NULL;
            match->moves = false;
            match->by_itself = true;
        }
    }
}

static bool read_object(const struct plan *plan, struct planned_unit *unit, const char *path, struct buffer *contents,
                        const char **error) {
    object_destroy(unit->object);
    version_destroy(unit->after);
    unit->after = NULL;
    if (!(unit->object = object_create(path, contents, error)))
        return false;
    unit->object->image->sources = plan->program->sources;
    Dwarf_Die die = {0}; /* a unit that defines nothing may have no debug info */
    if (!image_next_unit(unit->object->image, &(Dwarf_CU *){NULL}, &die))
        die = (Dwarf_Die){0};
    unit->after = version_create(unit->unit, unit->object->image, &die, plan->generation);
    version_read(unit->after);
    return true;
}

struct planned_unit *planned_unit_create(const struct plan *plan, struct live_unit *unit, const char *path,
                                         struct buffer *contents, const char **error) {
    struct planned_unit *planned = memory_alloc(sizeof *planned);
    *planned = (struct planned_unit){.unit = unit, .before = program_version(plan->program, unit)};
    struct buffer renamed = {0};
    if (!read_object(plan, planned, path, contents, error) ||
        (lambdas_renumber(plan, planned, &renamed) && !read_object(plan, planned, path, &renamed, error))) {
        planned_unit_destroy(planned);
        return NULL;
    }
    match_definitions(plan->program, planned);
    numbered_read(plan, planned);
    globals_read(plan, planned);
    for (size_t i = planned->matches.count; i-- > 0;)
        map_put(&planned->by_key, planned->matches.items[i]->fresh->key, planned->matches.items[i]);
    set_label_tables_apart(planned);
    return planned;
}

void planned_unit_destroy(struct planned_unit *self) {
    if (!self)
        return;
    planned_unit_destroy(self->twin);
    list_deinit(&self->matches, free);
    list_clear(&self->removed);
    list_clear(&self->compared);
    map_clear(&self->by_address);
    map_clear(&self->by_key);
    list_deinit(&self->globals, free);
    list_deinit(&self->numbered, numbered_destroy);
    list_deinit(&self->warnings, diagnostic_destroy);
    list_clear(&self->starters);
    list_clear(&self->jumps);
    free((void *)self->by_symbol);
    object_destroy(self->object);
    version_destroy(self->after);
    free(self);
}

void planned_unit_drop(struct planned_unit *unit, struct match *match) {
    for (size_t i = 0; i < unit->object->symbol_count; i++)
        unit->by_symbol[i] = unit->by_symbol[i] == match ? NULL : unit->by_symbol[i];
    if (map_get(&unit->by_address, match->fresh->symbol->address) == match)
        map_put(&unit->by_address, match->fresh->symbol->address, NULL);
    map_put(&unit->by_key, match->fresh->key, NULL);
    for (size_t i = 0; i < unit->globals.count; i++) {
        struct global *global = unit->globals.items[i];
        if (global->definition == match->fresh)
            *global = (struct global){.die = global->die, .name = global->name};
    }
    list_remove(&unit->matches, match);
    list_remove(&unit->after->definitions, match->fresh);
    definition_destroy(match->fresh);
    free(match);
}

struct match *planned_unit_find(const struct planned_unit *unit, const struct definition *definition) {
    return map_get(&unit->by_key, definition->key);
}
