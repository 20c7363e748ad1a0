/* Without optimization, startup code is a row of stretches, one for each definition, and no register carries a value
 * from one to the next. g++ has them all in one function; clang has a function for each, and one that calls them in
 * order. A mark is a stretch too, which begins by loading a function's address. Where the
 * stretches after a mark are not to run, that load becomes a jump to the next mark.
 *
 * No mark stands around a template's variable. g++ constructs one where it is first used, or after the last mark.
 * clang gives it an entry of its own in .init_array, as it does an inline variable. Each checks a guard, unless it is
 * local to the unit. */
#include "patch/code/startup.h"

#include "base/memory.h"
#include "binary/program/program.h"
#include "binary/program/version_reader.h"
#include "patch/code/globals.h"
#include "patch/code/marks.h"
#include "patch/code/references.h"
#include "patch/code/target.h"

#include <stdlib.h>
#include <string.h>

enum {
    DEFAULT_PRIORITY = 65535
};

/* A range of code, by its relocations. */
struct code {
    struct object_section *section;
    const Elf64_Rela *const *relocations;
    size_t count;
};

struct jump {
    const struct object_section *section;
    const Elf64_Rela *from, *to; /* with no `to`, a return */
};

static struct code code_of(const struct planned_unit *unit, const struct symbol *function) {
    struct code code = {.section = function ? object_section_at(unit->object, function->address) : NULL};
    uint64_t start = code.section ? function->address - code.section->header->sh_addr : 0;
    if (code.section)
        code.relocations = object_relocations(code.section, start, start + function->size, &code.count);
    return code;
}

static struct target target_in(const struct planned_unit *unit, struct code code, size_t index) {
    return target_of(unit, code.section, code.relocations[index]);
}

/* The function or variable that has no match, or null. */
static const struct symbol *symbol_of(const struct planned_unit *unit, struct target target) {
    return target.undefined || target.match ? NULL : image_symbol_at(unit->object->image, target.address);
}

/* At -O2 clang inlines __tls_init, so that is known by its guard. */
static bool constructs_thread_locals(const struct planned_unit *unit, struct code code) {
    for (size_t i = 0; i < code.count; i++) {
        const struct match *match = target_in(unit, code, i).match;
        if (match && string_equal(match->fresh->key, "__tls_guard"))
            return true;
    }
    return false;
}

bool startup_read(struct planned_unit *unit) {
    size_t count;
    const struct symbol *symbols = image_symbols(unit->object->image, &count);
    bool has_thread_locals = version_find(unit->after, "__tls_guard", false), exists = has_thread_locals;
    for (const struct symbol *symbol = symbols; symbol < symbols + count; symbol++) {
        bool is_startup = symbol_is_startup(symbol);
        struct code code = code_of(unit, is_startup || (has_thread_locals && symbol->type == STT_FUNC) ? symbol : NULL);
        exists |= is_startup;
        unit->is_marked |= string_starts_with(symbol->name, MARK_FUNCTION);
        for (size_t i = is_startup || constructs_thread_locals(unit, code) ? 0 : code.count; i < code.count; i++) {
            struct match *match = target_in(unit, code, i).match;
            if (match && (match->fresh->kind == DEFINITION_THREAD_LOCAL ||
                          (is_startup && match->fresh->kind == DEFINITION_VARIABLE)))
                match->at_startup = true;
        }
    }
    return exists;
}

bool startup_is_not_only_user(const struct planned_unit *unit, const struct match *variable) {
    for (size_t i = 0; i < unit->object->section_count; i++) {
        const struct object_section *section = &unit->object->sections[i];
        for (size_t j = 0; section->header->sh_addr && j < section->relocation_count; j++) {
            if (target_of(unit, section, &section->relocations[j]).match != variable)
                continue;
            const struct symbol *user =
                image_symbol_at(unit->object->image, section->header->sh_addr + section->relocations[j].r_offset);
            if (!user || !symbol_is_startup(user))
                return true;
        }
    }
    return false;
}

bool startup_named(struct program *program, const struct version *version, const struct identity *variable) {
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

/* In order of priority, and otherwise of the object. */
static void add_starter(struct planned_unit *unit, const struct object_section *section, const Elf64_Rela *entry) {
    const char *number = strchr(section->name + 1, '.');
    struct starter added = {entry, number ? strtol(number + 1, NULL, 10) : DEFAULT_PRIORITY, 0};
    struct starter *at = list_push(&unit->starters, added);
    for (; at > unit->starters.items && at[-1].priority > added.priority; at--)
        at[0] = at[-1];
    *at = added;
}

/* What the entries of .init_array are to a choice. */
struct choice {
    struct planned_unit *unit;
    bool all;
    const struct match *obstacle;
};

/* What a stretch does with templates' and inline variables. */
struct instances {
    const struct match *fresh;     /* names one that is new */
    const struct match *unguarded; /* and one that it may construct again */
};

static struct instances find_instances(const struct planned_unit *unit, struct code code, size_t from, size_t to) {
    struct instances found = {0};
    for (size_t i = from; i < to; i++) {
        const struct match *match = target_in(unit, code, i).match;
        if (!match || !match->at_startup || !(definition_is_shared(match->fresh) || global_is_instance(match->fresh)))
            continue;
        if (match->is_new)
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

static enum mark_kind kind_of(const struct planned_unit *unit, struct target target) {
    const struct symbol *symbol = symbol_of(unit, target);
    return symbol && string_starts_with(symbol->name, MARK_FUNCTION)
               ? (enum mark_kind)symbol->name[strlen(MARK_FUNCTION)]
               : MARK_NONE;
}

/* The mark that a call is of, or leads to. */
static enum mark_kind find_mark(const struct planned_unit *unit, struct target target) {
    const struct symbol *callee = symbol_of(unit, target);
    struct code code = code_of(unit, callee && string_starts_with(callee->name, "__cxx_global_var") ? callee : NULL);
    return kind_of(unit, code.count ? target_in(unit, code, 0) : target);
}

/* Returns false if the function has no marks. */
static bool add_jumps(struct choice *choice, struct code code, int depth) {
    struct planned_unit *unit = choice->unit;
    enum mark_kind kind = MARK_NONE;
    size_t start = 0;
    for (size_t i = 0; i < code.count; i++) {
        struct target target = target_in(unit, code, i);
        const struct symbol *callee = symbol_of(unit, target);
        if (!depth && callee && string_starts_with(callee->name, "_Z41__static_init"))
            return add_jumps(choice, code_of(unit, callee), 1);
        enum mark_kind next = find_mark(unit, target);
        if (!next)
            continue;
        struct jump jump = {code.section, code.relocations[start], code.relocations[i]};
        if (kind && !is_to_run(choice, kind, find_instances(unit, code, start, i)))
            list_push(&unit->jumps, jump);
        kind = next;
        start = i;
    }
    struct instances last = find_instances(unit, code, start, code.count);
    if (kind && !is_to_run(choice, kind, last) && last.unguarded)
        list_push(&unit->jumps, (struct jump){code.section, code.relocations[start], NULL});
    return kind != MARK_NONE;
}

static void choose(struct choice *choice) {
    struct planned_unit *unit = choice->unit;
    for (size_t i = 0; i < unit->object->section_count; i++) {
        const struct object_section *section = &unit->object->sections[i];
        for (size_t j = 0; section->header->sh_type == SHT_INIT_ARRAY && j < section->relocation_count; j++) {
            const struct symbol *function = symbol_of(unit, target_of(unit, section, &section->relocations[j]));
            if (!function || !symbol_is_startup(function))
                continue;
            struct code code = code_of(unit, function);
            bool is_single = string_starts_with(function->name, "__cxx_global_var");
            if (choice->all || (is_single ? is_to_run(choice, MARK_ASK, find_instances(unit, code, 0, code.count))
                                          : string_equal(section->name, ".init_array") && add_jumps(choice, code, 0)))
                add_starter(unit, section, &section->relocations[j]);
        }
    }
}

void startup_run_all(struct planned_unit *unit) {
    choose(&(struct choice){.unit = unit, .all = true});
}

const struct match *startup_run_marked(struct planned_unit *unit) {
    struct choice choice = {.unit = unit};
    choose(&choice);
    return choice.obstacle;
}

void startup_rewrite(const struct planned_unit *unit, struct rewrite *rewrite) {
    for (size_t i = 0; i < unit->jumps.count; i++) {
        const struct jump *jump = unit->jumps.items + i;
        unsigned char *field = rewrite_contents(rewrite, jump->section) + jump->from->r_offset;
        if (jump->to)
            arch_replace_load_with_jump(field, (int64_t)(jump->to->r_offset - jump->from->r_offset));
        else /* The runtime calls startup code in a guard, which restores the registers that this return doesn't. */
            arch_replace_load_with_return(field);
        rewrite_cancel(rewrite, jump->section, (size_t)(jump->from - jump->section->relocations));
    }
}

void startup_list_calls(const struct planned_unit *unit, struct number_list *calls) {
    for (size_t i = 0; i < unit->starters.count; i++) {
        const struct starter *starter = unit->starters.items + i;
        if (starter->address)
            list_push(calls, starter->address);
    }
}
