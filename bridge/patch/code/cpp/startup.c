/* Without optimization, startup code is a sequence of blocks, one for each definition, and no register carries a value
 * from one block to the next. g++ has them all in one function. clang has a function for each, and one more that calls
 * those in order. A mark is such a block too, and begins by loading a function's address. Where the blocks after a mark
 * are not to run, that load becomes a jump to the next mark.
 *
 * A template's variable has no marks around it. g++ constructs it where it is first used, or after the last mark. clang
 * gives it an entry of its own in .init_array, as it does an inline variable. Either way the code checks a guard first,
 * unless the variable is local to the unit. */
#include "patch/code/cpp/startup.h"

#include "base/memory.h"
#include "binary/program/program.h"
#include "binary/program/version.h"
#include "binary/program/version_reader.h"
#include "patch/code/cpp/globals.h"
#include "patch/code/cpp/startup_marks.h"
#include "patch/code/references.h"
#include "patch/code/relocation_target.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum {
    DEFAULT_PRIORITY = 65535
};

/* A range of code, by its relocations. */
struct code_range {
    struct object_section *section;
    const Elf64_Rela *const *relocations;
    size_t count;
};

/* Replaces the load at the relocation `from` by a jump to the load at `to`, or by a return if `to` is null. */
struct jump {
    const struct object_section *section;
    const Elf64_Rela *from, *to;
};
DEFINE_LIST(jump_list, struct jump);

/* A function to call at the switch. */
struct startup_call {
    const Elf64_Rela *entry; /* in .init_array */
    long priority;
    uint64_t address; /* once the generation is loaded */
};
DEFINE_LIST(startup_call_list, struct startup_call);

struct startup {
    struct startup_call_list calls;
    struct jump_list jumps;
};

static struct code_range code_of(const struct planned_unit *unit, const struct symbol *function) {
    struct code_range code = {.section = function ? object_section_at(unit->object, function->address) : NULL};
    uint64_t start = code.section ? function->address - code.section->header->sh_addr : 0;
    if (code.section)
        code.relocations = object_relocations(code.section, start, start + function->size, &code.count);
    return code;
}

static struct relocation_target target_in(const struct planned_unit *unit, struct code_range code, size_t index) {
    return relocation_target_of(unit, code.section, code.relocations[index]);
}

/* The symbol of a target that the compiler has generated, and that therefore has no match; otherwise null. */
static const struct symbol *symbol_of(const struct planned_unit *unit, struct relocation_target target) {
    return target.undefined || target.match ? NULL : image_symbol_at(unit->object->image, target.address);
}

/* At -O2 clang inlines __tls_init, so such code is recognized by its use of __tls_guard. */
static bool constructs_thread_locals(const struct planned_unit *unit, struct code_range code) {
    for (size_t i = 0; i < code.count; i++) {
        const struct match *match = target_in(unit, code, i).match;
        if (match && string_equal(match->fresh->key, "__tls_guard"))
            return true;
    }
    return false;
}

struct startup *startup_create(struct planned_unit *unit) {
    size_t count;
    const struct symbol *symbols = image_symbols(unit->object->image, &count);
    bool has_thread_locals = version_find(unit->after, "__tls_guard", false), exists = has_thread_locals;
    for (const struct symbol *symbol = symbols; symbol < symbols + count; symbol++) {
        bool is_startup = symbol_is_startup(symbol);
        struct code_range code =
            code_of(unit, is_startup || (has_thread_locals && symbol->type == STT_FUNC) ? symbol : NULL);
        exists |= is_startup;
        unit->after->is_marked |= string_starts_with(symbol->name, MARK_FUNCTION);
        for (size_t i = is_startup || constructs_thread_locals(unit, code) ? 0 : code.count; i < code.count; i++) {
            struct match *match = target_in(unit, code, i).match;
            if (match && (match->fresh->kind == DEFINITION_THREAD_LOCAL ||
                          (is_startup && match->fresh->kind == DEFINITION_VARIABLE)))
                match->is_used_at_startup = true;
        }
    }
    return exists ? memory_alloc(sizeof(struct startup)) : NULL;
}

void startup_destroy(struct startup *startup) {
    if (!startup)
        return;
    list_clear(&startup->calls);
    list_clear(&startup->jumps);
    free(startup);
}

bool startup_has_other_user(const struct planned_unit *unit, const struct match *variable) {
    for (size_t i = 0; i < unit->object->section_count; i++) {
        const struct object_section *section = &unit->object->sections[i];
        for (size_t j = 0; section->header->sh_addr && j < section->relocation_count; j++) {
            if (relocation_target_of(unit, section, &section->relocations[j]).match != variable)
                continue;
            const struct symbol *user =
                image_symbol_at(unit->object->image, section->header->sh_addr + section->relocations[j].r_offset);
            if (!user || !symbol_is_startup(user))
                return true;
        }
    }
    return false;
}

bool startup_code_uses(struct program *program, const struct version *version, const struct identity *variable) {
    size_t count;
    const struct symbol *symbols = image_symbols(version->loaded, &count);
    for (const struct symbol *symbol = symbols; symbol < symbols + count; symbol++) {
        uint64_t start = version->loaded->bias + symbol->address;
        if (symbol_is_startup(symbol) && program_version_at(program, start) == version &&
            code_refers_to(version->loaded, start, start + symbol->size, variable))
            return true;
    }
    return false;
}

/* Keeps the calls in the order of their priority, and otherwise in that of the object. */
static void add_call(struct planned_unit *unit, const struct object_section *section, const Elf64_Rela *entry) {
    const char *number = strchr(section->name + 1, '.');
    struct startup_call added = {entry, number ? strtol(number + 1, NULL, 10) : DEFAULT_PRIORITY, 0};
    struct startup_call *at = list_push(&unit->startup->calls, added);
    for (; at > unit->startup->calls.items && at[-1].priority > added.priority; at--)
        at[0] = at[-1];
    *at = added;
}

/* The state of choosing what to run. */
struct choice {
    struct planned_unit *unit;
    bool all;
    const struct match *obstacle;
};

/* The template instances and inline variables that a block refers to. */
struct instances {
    const struct match *fresh;     /* one that is new, or null */
    const struct match *unguarded; /* a live one without a guard, which the block may construct again; or null */
};

static struct instances find_instances(const struct planned_unit *unit, struct code_range code, size_t from,
                                       size_t to) {
    struct instances found = {0};
    for (size_t i = from; i < to; i++) {
        const struct match *match = target_in(unit, code, i).match;
        if (!match || !match->is_used_at_startup ||
            !(definition_is_shared(match->fresh) || global_is_instance(match->fresh)))
            continue;
        if (match->is_new_global)
            found.fresh = match;
        else if (!definition_is_shared(match->fresh))
            found.unguarded = match;
    }
    return found;
}

static bool is_to_run(struct choice *choice, enum mark_kind kind, struct instances instances) {
    bool runs = kind == MARK_RUN || instances.fresh;
    if (runs && (instances.unguarded || kind == MARK_SKIP))
        choice->obstacle = instances.fresh ? instances.fresh : instances.unguarded;
    return runs;
}

static enum mark_kind kind_of(const struct planned_unit *unit, struct relocation_target target) {
    const struct symbol *symbol = symbol_of(unit, target);
    return symbol && string_starts_with(symbol->name, MARK_FUNCTION)
               ? (enum mark_kind)symbol->name[strlen(MARK_FUNCTION)]
               : MARK_NONE;
}

/* The kind of the mark that a call leads to: directly with g++, and through one more function with clang. */
static enum mark_kind find_mark(const struct planned_unit *unit, struct relocation_target target) {
    const struct symbol *callee = symbol_of(unit, target);
    struct code_range code =
        code_of(unit, callee && string_starts_with(callee->name, "__cxx_global_var") ? callee : NULL);
    return kind_of(unit, code.count ? target_in(unit, code, 0) : target);
}

/* Returns false if the function has no marks. */
static bool add_jumps(struct choice *choice, struct code_range code, int depth) {
    struct planned_unit *unit = choice->unit;
    enum mark_kind kind = MARK_NONE;
    size_t start = 0;
    for (size_t i = 0; i < code.count; i++) {
        struct relocation_target target = target_in(unit, code, i);
        const struct symbol *callee = symbol_of(unit, target);
        if (!depth && callee && string_starts_with(callee->name, "_Z41__static_init"))
            return add_jumps(choice, code_of(unit, callee), 1);
        enum mark_kind next = find_mark(unit, target);
        if (!next)
            continue;
        struct jump jump = {code.section, code.relocations[start], code.relocations[i]};
        if (kind && !is_to_run(choice, kind, find_instances(unit, code, start, i)))
            list_push(&unit->startup->jumps, jump);
        kind = next;
        start = i;
    }
    struct instances last = find_instances(unit, code, start, code.count);
    if (kind && !is_to_run(choice, kind, last) && last.unguarded)
        list_push(&unit->startup->jumps, (struct jump){code.section, code.relocations[start], NULL});
    return kind != MARK_NONE;
}

static void choose(struct choice *choice) {
    struct planned_unit *unit = choice->unit;
    for (size_t i = 0; unit->startup && i < unit->object->section_count; i++) {
        const struct object_section *section = &unit->object->sections[i];
        for (size_t j = 0; section->header->sh_type == SHT_INIT_ARRAY && j < section->relocation_count; j++) {
            const struct symbol *function =
                symbol_of(unit, relocation_target_of(unit, section, &section->relocations[j]));
            if (!function || !symbol_is_startup(function))
                continue;
            struct code_range code = code_of(unit, function);
            bool is_single = string_starts_with(function->name, "__cxx_global_var");
            if (choice->all || (is_single ? is_to_run(choice, MARK_ASK, find_instances(unit, code, 0, code.count))
                                          : string_equal(section->name, ".init_array") && add_jumps(choice, code, 0)))
                add_call(unit, section, &section->relocations[j]);
        }
    }
}

void startup_run_all(struct planned_unit *unit) {
    choose(&(struct choice){.unit = unit, .all = true});
}

const struct match *startup_run_marked(struct planned_unit *unit) {
    assert(unit->after->is_marked);
    struct choice choice = {.unit = unit};
    choose(&choice);
    return choice.obstacle;
}

void startup_write_jumps(const struct planned_unit *unit, struct object_editor *editor) {
    for (size_t i = 0; unit->startup && i < unit->startup->jumps.count; i++) {
        const struct jump *jump = unit->startup->jumps.items + i;
        unsigned char *field = object_editor_contents(editor, jump->section) + jump->from->r_offset;
        if (jump->to)
            arch_replace_load_with_jump(field, (int64_t)(jump->to->r_offset - jump->from->r_offset));
        else /* The runtime calls startup code in a guard, which restores the registers that this return doesn't. */
            arch_replace_load_with_return(field);
        object_editor_cancel(editor, jump->section, (size_t)(jump->from - jump->section->relocations));
    }
}

size_t startup_call_count(const struct planned_unit *unit) {
    return unit->startup ? unit->startup->calls.count : 0;
}

const Elf64_Rela *startup_call_entry(const struct planned_unit *unit, size_t index) {
    assert(index < startup_call_count(unit));
    return unit->startup->calls.items[index].entry;
}

void startup_locate_call(struct planned_unit *unit, size_t index, uint64_t address) {
    assert(index < startup_call_count(unit));
    unit->startup->calls.items[index].address = address;
}

void startup_list_calls(const struct planned_unit *unit, struct number_list *calls) {
    for (size_t i = 0; i < startup_call_count(unit); i++)
        if (unit->startup->calls.items[i].address)
            list_push(calls, unit->startup->calls.items[i].address);
}
