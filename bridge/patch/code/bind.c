/* Binding is half a link, done against the running game.
 *
 * The objects are compiled for the large code model, in which every reference is a 64-bit address: S + A. Where S is
 * alive in the game, the sum is written into the object and the relocation is cancelled, so that the new code uses the
 * live variable and calls the canonical entry. What is new stays for the real linker. The new copies of live functions
 * are what the canonical entries get redirected to; those of live variables only supply initial values. */
#include "patch/code/bind.h"

#include "base/memory.h"
#include "binary/arch/arch.h"
#include "binary/program/program.h"
#include "binary/program/version.h"
#include "patch/code/address_table.h"
#include "patch/code/cpp/startup.h"
#include "patch/code/match_index.h"
#include "patch/code/object_editor.h"
#include "patch/code/relocation_target.h"
#include "wire/wire.h"

#include <assert.h>
#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

/* Where a reference leads. */
enum place {
    PLACE_UNKNOWN,    /* not looked up yet */
    PLACE_LIVE,       /* at `address` */
    PLACE_GENERATION, /* left to the linker, or the dynamic linker */
    PLACE_MISSING     /* nothing loaded defines it */
};

struct destination {
    enum place place;
    uint64_t address;
    const struct match *match; /* for PLACE_GENERATION: the definition that the linker is to find, or null */
};

struct binder {
    struct binding *binding;
    struct plan *plan;
    struct match_by_number moving; /* the variables that move, by their live address */
    struct planned_unit *unit;
    struct object_editor editor;
    struct destination *undefined; /* by symbol index */
    struct diagnostic_list *diagnostics;
    bool failed;
};

static struct destination destination_of_match(const struct binder *binder, const struct match *match) {
    if (match_is_bound(match))
        return (struct destination){.place = PLACE_LIVE,
                                    .address = program_pointer_to(binder->plan->program, match->live)};
    if (match->fresh->kind == DEFINITION_THREAD_LOCAL)
        return (struct destination){.place = PLACE_LIVE, .address = match->fresh->address};
    return (struct destination){.place = PLACE_GENERATION, .match = match};
}

static bool is_removed(const struct plan *plan, uint64_t address) {
    for (size_t i = 0; i < plan->units.count; i++) {
        const struct identity_list *removed = &plan->units.items[i]->removed;
        for (size_t j = 0; j < removed->count; j++)
            if (removed->items[j]->address == address)
                return true;
    }
    return false;
}

/* Looks in the plan's units of the same module, then in the game, then in the plan's other modules. A weak reference
 * that nothing defines is null. */
static struct destination find_undefined(struct binder *binder, const Elf64_Sym *symbol) {
    const char *name = object_symbol_name(binder->unit->object, symbol);
    struct image *module = binder->unit->unit->module;
    const struct match *match = plan_external(binder->plan, module, name, false);
    struct resolution live;
    if (!match && program_resolve(binder->plan->program, module, name, &live) &&
        !is_removed(binder->plan, live.address)) {
        match = map_get(&binder->moving, live.address);
        if (live.chosen_at_runtime && !live.image->initial)
            list_push_unique(&binder->binding->libraries, live.image);
        if (!match)
            return (struct destination){.place = live.chosen_at_runtime ? PLACE_GENERATION : PLACE_LIVE,
                                        .address = live.address};
    }
    match = match ? match : plan_external(binder->plan, module, name, true);
    if (match)
        return destination_of_match(binder, match);
    return (struct destination){.place = ELF64_ST_BIND(symbol->st_info) == STB_WEAK ? PLACE_LIVE : PLACE_MISSING};
}

static struct destination destination_of(struct binder *binder, struct relocation_target target,
                                         const struct object_section *section, const Elf64_Rela *relocation) {
    if (!target.undefined)
        return target.match ? destination_of_match(binder, target.match)
                            : (struct destination){.place = PLACE_GENERATION};
    size_t index = ELF64_R_SYM(relocation->r_info);
    struct destination *known = &binder->undefined[index];
    if (known->place != PLACE_UNKNOWN)
        return *known;
    *known = find_undefined(binder, &binder->unit->object->symbols[index]);
    if (known->place == PLACE_MISSING) {
        struct missing_symbol missing = {target.undefined, binder->unit,
                                         location_of_relocation(binder->unit, section, relocation)};
        list_push(&binder->binding->missing, memory_copy(&missing, sizeof missing));
    }
    return *known;
}

static void refuse(struct binder *binder, enum diagnostic_kind kind, struct location location, const char *name,
                   const char *problem) {
    struct diagnostic_list one = {0};
    diagnostic_add(&one, kind, location, "`%s` %s.", name, problem);
    diagnostics_merge(binder->diagnostics, &one);
    list_deinit(&one, diagnostic_destroy);
    binder->failed = binder->unit->caused_error = true;
}

/* A 32-bit call can't reach the live function, so the object gets a far jump to it. The address inside that jump also
 * serves as a GOT entry. */
static void add_stub(struct binder *binder, size_t symbol, uint64_t address) {
    struct machine_code jump = arch_far_jump(0, address);
    if (object_editor_symbol(&binder->editor, symbol)->st_shndx == SHN_UNDEF)
        object_editor_define(&binder->editor, symbol, jump.bytes, jump.size);
}

static void bind_reference(struct binder *binder, const struct object_section *section, size_t index) {
    const Elf64_Rela *relocation = &section->relocations[index];
    enum relocation_kind kind = arch_relocation(ELF64_R_TYPE(relocation->r_info)).kind;
    struct relocation_target target = relocation_target_of(binder->unit, section, relocation);
    struct destination destination = destination_of(binder, target, section, relocation);
    if (destination.place != PLACE_LIVE || kind == RELOCATION_NONE)
        return;
    uint64_t value = destination.address + (uint64_t)target.offset;
    const char *name = target.match ? target.match->fresh->name : target.undefined;
    if (kind == RELOCATION_TLS_OFFSET && !destination.address) {
        refuse(binder, DIAGNOSTIC_PLUGIN_THREAD_LOCAL, location_of_relocation(binder->unit, section, relocation), name,
               "is a thread-local of a library that was loaded with dlopen, so new code can't find it");
    } else if (arch_relocation_apply(relocation, object_editor_contents(&binder->editor, section), value)) {
        object_editor_cancel(&binder->editor, section, index);
    } else if (target.undefined && (kind == RELOCATION_NEAR_CALL || kind == RELOCATION_THROUGH_GOT)) {
        add_stub(binder, ELF64_R_SYM(relocation->r_info), destination.address);
        arch_relocation_use_far_jump(object_editor_relocation(&binder->editor, section, index));
    } else if (!target.match || target.match->fresh->kind != DEFINITION_FUNCTION) {
        /* A function's own new copy will do for a near call. */
        refuse(binder, DIAGNOSTIC_NEAR_REFERENCE, location_of_relocation(binder->unit, section, relocation), name,
               "is used through a 32-bit address, which can't reach it from reloaded code");
    }
}

/* A debugger has to show the live variable, so the variable's location in the debug info is bound too. Functions are
 * not, since breakpoints belong in the new code. The debugger would add the generation's load bias to a DW_OP_addr, so
 * that becomes a DW_OP_const8u. */
static void bind_debug_reference(struct binder *binder, const struct object_section *section, size_t index) {
    const Elf64_Rela *relocation = &section->relocations[index];
    if (arch_relocation(ELF64_R_TYPE(relocation->r_info)).kind != RELOCATION_ADDRESS || !relocation->r_offset)
        return;
    struct relocation_target target = relocation_target_of(binder->unit, section, relocation);
    unsigned char *field = object_editor_contents(&binder->editor, section) + relocation->r_offset;
    if (!target.match || target.match->fresh->kind != DEFINITION_VARIABLE || !match_is_bound(target.match) ||
        field[-1] != DW_OP_addr)
        return;
    uint64_t value = target.match->live->address + (uint64_t)target.offset;
    field[-1] = DW_OP_const8u;
    memcpy(field, &value, sizeof value);
    object_editor_cancel(&binder->editor, section, index);
}

/* Loading a generation must not run constructors on live state. */
static bool is_dropped(const struct object_section *section) {
    Elf64_Word type = section->header->sh_type;
    return type == SHT_INIT_ARRAY || type == SHT_FINI_ARRAY || type == SHT_PREINIT_ARRAY ||
           string_starts_with(section->name, ".ctors") || string_starts_with(section->name, ".dtors") ||
           string_equal(section->name, "__patchable_function_entries");
}

/* The linker rewrites .eh_frame and makes its addresses relative, so none can be bound. The only one that leads out of
 * the object is that of the personality routine, which gets a stub. */
static void bind_personalities(struct binder *binder, const struct object_section *section) {
    for (size_t i = 0; i < section->relocation_count; i++) {
        const Elf64_Rela *relocation = &section->relocations[i];
        struct relocation_target target = relocation_target_of(binder->unit, section, relocation);
        struct destination destination =
            target.undefined ? destination_of(binder, target, section, relocation) : (struct destination){0};
        if (destination.place == PLACE_LIVE)
            add_stub(binder, ELF64_R_SYM(relocation->r_info), destination.address);
    }
}

static void bind_section(struct binder *binder, const struct object_section *section) {
    bool has_locations = string_equal(section->name, ".debug_info") || string_equal(section->name, ".debug_loc");
    if (is_dropped(section)) {
        object_editor_drop(&binder->editor, section);
    } else if (string_equal(section->name, ".eh_frame")) {
        bind_personalities(binder, section);
    } else if (section->header->sh_flags & SHF_ALLOC) {
        for (size_t i = 0; i < section->relocation_count; i++)
            bind_reference(binder, section, i);
    } else if (has_locations) {
        for (size_t i = 0; i < section->relocation_count; i++)
            bind_debug_reference(binder, section, i);
    }
}

/* Two modules may each define the same external name, such as `entry`. A generation is one link, so all but the first
 * module's get a number appended. A new static of an inline function or a template keeps its name, since it is the same
 * variable in all modules. */
static void give_link_name(struct binder *binder, size_t symbol, const struct match *match) {
    const struct match_list *same = plan_externals_like(binder->plan, match);
    size_t first = 0;
    while (same->items[first]->unit->unit->module != match->unit->unit->module)
        first++;
    bool is_common = match->fresh->kind == DEFINITION_VARIABLE && definition_is_shared(match->fresh) &&
                     !match->fresh->symbol->hidden && !match->live;
    if (!first || is_common)
        return;
    char *name = string_format("%s.%zu", match->fresh->key, first);
    object_editor_rename(&binder->editor, symbol, name);
    free(name);
}

/* Makes every definition hidden, so that the generation exports nothing. Makes weak both the definitions that another
 * unit's may override and the undefined symbols that no relocation needs any more. */
static void settle_symbols(struct binder *binder) {
    const struct object *object = binder->unit->object;
    for (size_t i = 1; i < object->symbol_count; i++) {
        Elf64_Sym *symbol = object_editor_symbol(&binder->editor, i);
        struct destination destination = binder->undefined[i];
        const struct match *match =
            symbol->st_shndx == SHN_UNDEF ? destination.match : match_index_by_symbol(binder->unit->index, i);
        if (ELF64_ST_BIND(symbol->st_info) == STB_LOCAL)
            continue;
        bool is_needed = symbol->st_shndx == SHN_UNDEF &&
                         (destination.place == PLACE_GENERATION || destination.place == PLACE_MISSING);
        bool is_strong = match && symbol->st_shndx != SHN_UNDEF &&
                         plan_external(binder->plan, binder->unit->unit->module, match->fresh->key, false) == match &&
                         !definition_is_shared(match->fresh);
        symbol->st_info = ELF64_ST_INFO(is_needed || is_strong ? STB_GLOBAL : STB_WEAK, ELF64_ST_TYPE(symbol->st_info));
        symbol->st_other = symbol->st_shndx == SHN_UNDEF ? STV_DEFAULT : STV_HIDDEN;
        if (match)
            give_link_name(binder, i, match);
    }
}

static bool spans_modules(const struct plan *plan) {
    const struct planned_unit *first = plan->units.items[0];
    for (size_t i = 1; i < plan->units.count; i++)
        if (plan->units.items[i]->unit->module != first->unit->module)
            return true;
    return false;
}

static void bind_unit(struct binder *binder) {
    const struct object *object = binder->unit->object;
    binder->undefined = memory_alloc(object->symbol_count * sizeof *binder->undefined);
    object_editor_init(&binder->editor, object);
    for (size_t i = 0; i < object->section_count; i++)
        bind_section(binder, &object->sections[i]);
    startup_write_jumps(binder->unit, &binder->editor);
    settle_symbols(binder);
    if (spans_modules(binder->plan))
        object_editor_keep_groups(&binder->editor);
    address_table_add(binder->unit, &binder->editor);
    struct buffer *result = memory_alloc(sizeof *result);
    object_editor_finish(&binder->editor, result);
    list_push(&binder->binding->objects, result);
    free(binder->undefined);
}

/* Code reaches a thread-local at a fixed offset from the thread pointer, so a new one gets a place in the room that the
 * runtime keeps in every thread. */
static void place_thread_local(struct binder *binder, struct match *match, int64_t room) {
    struct match *first = match->fresh->external
                              ? plan_external(binder->plan, match->unit->unit->module, match->fresh->key, false)
                              : match;
    if (match_is_bound(match) || (first != match && first->fresh->address)) {
        match->fresh->address = match_is_bound(match) ? match->live->address : first->fresh->address;
        return;
    }
    const struct object *object = match->unit->object;
    const struct object_section *section = object_section_of(object, &object->symbols[match->symbol_index]);
    uint64_t alignment = section ? section->header->sh_addralign : WIRE_TLS_ALIGNMENT;
    alignment = alignment ? alignment : 1;
    uint64_t start = (binder->plan->tls_used + alignment - 1) / alignment * alignment;
    binder->plan->tls_used = start + match->fresh->size;
    match->fresh->address = (uint64_t)room + start;
    if (binder->plan->tls_used > WIRE_TLS_ROOM || alignment > WIRE_TLS_ALIGNMENT)
        refuse(binder, DIAGNOSTIC_THREAD_LOCAL_ROOM, definition_location(match->fresh), match->fresh->name,
               "doesn't fit the 4 KiB that a running game has for new thread-locals");
}

bool binding_init(struct binding *binding, struct plan *plan, int64_t tls_room, struct diagnostic_list *diagnostics) {
    assert(!plan->image);
    *binding = (struct binding){0};
    struct binder binder = {.binding = binding, .plan = plan, .diagnostics = diagnostics};
    for (size_t i = 0; i < plan->units.count; i++) {
        binder.unit = plan->units.items[i];
        for (size_t j = 0; j < binder.unit->matches.count; j++) {
            struct match *match = binder.unit->matches.items[j];
            if (match->moves)
                map_put(&binder.moving, match->live->address, match);
            if (match->fresh->kind == DEFINITION_THREAD_LOCAL)
                place_thread_local(&binder, match, tls_room);
        }
    }
    for (size_t i = 0; i < plan->units.count; i++) {
        binder.unit = plan->units.items[i];
        bind_unit(&binder);
    }
    map_clear(&binder.moving);
    return !binder.failed;
}

static void destroy_buffer(struct buffer *buffer) {
    buffer_deinit(buffer);
    free(buffer);
}

void binding_deinit(struct binding *binding) {
    list_deinit(&binding->objects, destroy_buffer);
    list_deinit(&binding->missing, free);
    list_clear(&binding->libraries);
}
