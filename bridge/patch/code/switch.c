#include "patch/code/switch.h"

#include "base/memory.h"
#include "patch/code/cpp/guards.h"
#include "patch/code/cpp/startup.h"
#include "patch/code/redirect.h"
#include "patch/code/relocation_target.h"

#include <assert.h>
#include <stdlib.h>

struct writer {
    const struct plan *plan;
    const struct switch_setting *setting;
    struct commit *commit;
};

static void write_merge(const struct writer *writer, uint64_t address, struct merge merge, const uint8_t *bytes) {
    if (merge.mask)
        commit_write_bits(writer->commit, address + merge.offset, bytes[0], merge.mask);
    else
        commit_write(writer->commit, address + merge.offset, bytes, merge.size);
}

/* The address from which threads that start later copy the thread-local at this offset, or 0. */
static uint64_t find_template(const struct writer *writer, int64_t offset) {
    const struct image *nearest = NULL;
    for (size_t i = 0; i < writer->plan->program->images.count; i++) {
        const struct image *image = writer->plan->program->images.items[i];
        if (image->tls_offset && image->tls_offset <= offset && (!nearest || image->tls_offset > nearest->tls_offset))
            nearest = image;
    }
    return nearest ? image_tls_template(nearest, (uint64_t)(offset - nearest->tls_offset)) : 0;
}

static bool write_initializer(const struct writer *writer, struct merge merge) {
    const struct definition *fresh = merge.match->fresh;
    uint64_t address = merge.match->live && !merge.match->moves ? merge.match->live->address : fresh->address;
    uint8_t *bytes = memory_alloc(merge.size);
    bool good =
        !fresh->initial || target_read(writer->setting->memory, fresh->initial + merge.offset, bytes, merge.size);
    if (fresh->kind == DEFINITION_THREAD_LOCAL) {
        for (size_t i = 0; i < writer->setting->thread_count; i++)
            write_merge(writer, writer->setting->threads[i].thread_pointer + address, merge, bytes);
        address = find_template(writer, (int64_t)address);
    }
    if (address)
        write_merge(writer, address, merge, bytes);
    free(bytes);
    return good;
}

static void write_redirection(const struct writer *writer, const struct match *match) {
    const struct definition *outdated = match->live->current;
    redirect_function(writer->commit, match->live, match->fresh->address);
    if (outdated->image->generation && outdated->address != match->live->address)
        redirect_copy(writer->commit, outdated, match->live->address);
}

/* Updates the dynamic symbol of a variable that moves, so that dlsym() finds it. Every image is searched, since the
 * executable may export a copy of a library's variable. */
static void write_exports(const struct writer *writer, const struct match *match) {
    const struct program *program = writer->plan->program;
    for (size_t i = 0; match->live->exported && i < program->images.count; i++) {
        struct image *image = program->images.items[i];
        const struct symbol *symbol = image->generation ? NULL : image_global(image, match->fresh->key);
        if (!symbol || program_follow_moves(program, image_symbol_address(image, symbol)) != match->live->address)
            continue;
        uint64_t place = image_export_value(image, symbol->name), value = match->fresh->address - image->bias;
        if (place)
            commit_write(writer->commit, place, &value, sizeof value);
    }
}

/* A function with __attribute__((constructor)) runs once: at the game's start, or at the reload that adds it. */
static void add_constructors(const struct writer *writer, const struct planned_unit *unit) {
    for (size_t i = 0; i < unit->object->section_count; i++) {
        const struct object_section *section = &unit->object->sections[i];
        for (size_t j = 0; section->header->sh_type == SHT_INIT_ARRAY && j < section->relocation_count; j++) {
            const struct match *match = relocation_target_of(unit, section, &section->relocations[j]).match;
            if (match && !match->live)
                list_push(&writer->commit->calls, match->fresh->address);
        }
    }
}

/* Whether this is a new guard for a live global, whose initializer used to be constant. That global counts as
 * constructed. */
static bool is_new_guard_of_live_global(const struct match *match) {
    const struct match *variable = match->live ? NULL : match_guarded_by(match);
    return variable && variable->live && variable->is_used_at_startup && match->fresh->kind == DEFINITION_VARIABLE;
}

bool plan_switch(const struct plan *plan, const struct switch_setting *setting, struct commit *commit) {
    assert(plan->image && !plan->applied);
    const struct writer writer = {plan, setting, commit};
    bool good = true;
    for (size_t i = 0; i < plan->units.count; i++) {
        const struct planned_unit *unit = plan->units.items[i];
        for (size_t j = 0; j < unit->matches.count; j++) {
            const struct match *match = unit->matches.items[j];
            const struct definition *fresh = match->fresh;
            if (fresh->kind == DEFINITION_FUNCTION && match_is_bound(match))
                write_redirection(&writer, match);
            else if (fresh->kind == DEFINITION_VARIABLE && match->moves)
                write_exports(&writer, match);
            else if (fresh->kind == DEFINITION_THREAD_LOCAL && !match->live && fresh->initial)
                good &= write_initializer(&writer, (struct merge){.match = match, .size = fresh->size});
            else if (is_new_guard_of_live_global(match))
                commit_write(commit, fresh->address, "\1", 1);
        }
        add_constructors(&writer, unit);
        startup_list_calls(unit, &commit->calls);
    }
    for (size_t i = 0; i < plan->merges.count; i++)
        good &= write_initializer(&writer, plan->merges.items[i]);
    return good;
}

bool plan_overwrites(const struct plan *plan, uint64_t address) {
    const struct version *version = program_version_at(plan->program, address);
    const struct definition *function = version ? program_function_at(plan->program, address) : NULL;
    return function && redirect_is_under(function->image, function->address, address);
}
