/* Matching is by key: an external's symbol, or for a static its function and name (see struct definition). Compilers
 * derive some names from an order or a line number, which edits elsewhere change. Such names are corrected here too:
 * those of lambdas before the matching, and those that macros have numbered after it. */
#include "patch/code/planned_unit.h"

#include "base/memory.h"
#include "binary/elf/units.h"
#include "binary/program/program.h"
#include "binary/program/version.h"
#include "binary/program/version_reader.h"
#include "patch/code/cpp/globals.h"
#include "patch/code/cpp/renamed_statics.h"
#include "patch/code/cpp/startup.h"
#include "patch/code/lambdas/lambdas.h"
#include "patch/code/match_index.h"
#include "patch/code/numbered_names.h"
#include "patch/code/object.h"
#include "patch/code/redirect.h"
#include "patch/code/relocation_target.h"
#include "patch/code/running_code.h"

#include <assert.h>
#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

/* clang marks a function DW_CC_nocall when it knows all the callers, and has dropped an argument or the result. */
static bool has_own_convention(const struct definition *function) {
    Dwarf_Attribute attribute;
    Dwarf_Word convention = DW_CC_normal;
    if (function->has_die)
        dwarf_formudata(dwarf_attr_integrate((Dwarf_Die *)&function->die, DW_AT_calling_convention, &attribute),
                        &convention);
    return convention == DW_CC_nocall;
}

/* Whether the live variable's memory can't hold the new one: it has another size, is not aligned enough, or is
 * read-only. */
static bool outgrows_its_place(const struct match *match) {
    const struct object_section *section = object_section_at(match->unit->object, match->fresh->symbol->address);
    bool is_written = match->fresh->kind == DEFINITION_VARIABLE && section && (section->header->sh_flags & SHF_WRITE);
    /* A thread-local that was built as zeros has no template to hold a value, so threads that start later would still
     * get zeros. */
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
    live = renamed_statics_choose(program, match->unit, match->fresh, live);
    if (live && live->current->kind != match->fresh->kind)
        return;
    if (match->fresh->kind != DEFINITION_FUNCTION) {
        match->live = live;
        match->moves = live && outgrows_its_place(match);
    } else if (live && !match->fresh->external &&
               (has_own_convention(match->fresh) || has_own_convention(live->current))) {
        match->is_generation_local = true;
    } else {
        match->live = live;
        /* Without room for a jump, the live copy stays as it is. That is right for a thunk, which only adjusts `this`,
         * and for an inline function that the linker took from a library. plan_review() refuses any other. */
        match->is_generation_local =
            live && !redirect_is_possible(live) && (!match->fresh->has_die || definition_is_shared(match->fresh));
    }
}

static void match_definitions(struct program *program, struct planned_unit *unit) {
    for (size_t i = 0; i < unit->after->definitions.count; i++) {
        struct match *match = memory_alloc(sizeof *match);
        *match = (struct match){.fresh = unit->after->definitions.items[i], .unit = unit};
        find_live(program, match);
        list_push(&unit->matches, match);
    }
    unit->index = match_index_create(unit->object, &unit->matches);
}

/* Whether the variable or function holds the address of a place inside a function. */
static bool points_at_labels(const struct planned_unit *unit, const struct definition *definition) {
    struct object_section *section = object_section_at(unit->object, definition->symbol->address);
    uint64_t offset = section ? definition->symbol->address - section->header->sh_addr : 0;
    size_t count = 0;
    const Elf64_Rela *const *relocations =
        section ? object_relocations(section, offset, offset + definition->size, &count) : NULL;
    for (size_t i = 0; i < count; i++) {
        struct relocation_target target = relocation_target_of(unit, section, relocations[i]);
        const struct symbol *code =
            target.match || target.undefined ? NULL : image_symbol_at(unit->object->image, target.address);
        if (code && code->type == STT_FUNC && code->address != target.address &&
            arch_relocation(ELF64_R_TYPE(relocations[i]->r_info)).kind == RELOCATION_ADDRESS)
            return true;
    }
    return false;
}

/* Whether it is a constant static of a function that takes the addresses of its labels. */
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
            match->is_generation_local = true;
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
    planned->numbered_names = numbered_names_create(plan, planned);
    planned->startup = startup_create(planned);
    globals_read(plan, planned);
    match_index_add_keys(planned->index, &planned->matches);
    set_label_tables_apart(planned);
    return planned;
}

void planned_unit_destroy(struct planned_unit *self) {
    if (!self)
        return;
    baseline_destroy(self->baseline);
    globals_destroy(self->globals);
    startup_destroy(self->startup);
    numbered_names_destroy(self->numbered_names);
    match_index_destroy(self->index);
    list_deinit(&self->matches, free);
    list_clear(&self->removed);
    list_deinit(&self->warnings, diagnostic_destroy);
    object_destroy(self->object);
    version_destroy(self->after);
    free(self);
}

void planned_unit_drop(struct planned_unit *unit, struct match *match) {
    assert(match->unit == unit && match->fresh->external);
    match_index_remove(unit->index, match);
    globals_forget(unit->globals, match->fresh);
    list_remove(&unit->matches, match);
    list_remove(&unit->after->definitions, match->fresh);
    definition_destroy(match->fresh);
    free(match);
}

struct match *planned_unit_find(const struct planned_unit *unit, const struct definition *definition) {
    return match_index_by_key(unit->index, definition->key);
}
