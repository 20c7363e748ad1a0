/* Statics belong to their unit, and externals to their module. Identities are made when a unit is first looked at, so
 * that a large game costs little until it is edited. A name that no identity has is looked up in the symbol tables, in
 * the dynamic linker's order. */
#include "binary/program/identity.h"

#include "base/memory.h"
#include "binary/elf/slots.h"
#include "binary/program/program.h"
#include "binary/program/version_reader.h"

#include <assert.h>
#include <stdlib.h>

/* The identities of one executable or library. */
struct scope {
    struct identity_map externals;       /* by key */
    struct identity_list identities;     /* owns them all, statics too */
    struct definition_list bare;         /* owns the definitions that belong to no version */
    struct number_list former_addresses; /* the module's keys in `moves` */
    bool all_read;
};
DEFINE_MAP(scope_by_number, uint64_t, struct scope *);

struct identity_table {
    struct scope_by_number scopes;   /* by the address of a struct image */
    struct identity_by_number moves; /* by an address that the variable had before it moved */
};

struct identity_table *identity_table_create(void) {
    return memory_alloc(sizeof(struct identity_table));
}

static void scope_destroy(struct scope *self) {
    map_clear(&self->externals);
    list_deinit(&self->identities, free);
    list_deinit(&self->bare, definition_destroy);
    list_clear(&self->former_addresses);
    free(self);
}

void identity_table_destroy(struct identity_table *self) {
    map_deinit(&self->scopes, scope_destroy);
    map_clear(&self->moves);
    free(self);
}

static struct scope *scope_of(struct program *program, struct image *module) {
    struct scope *scope = map_get(&program->identities->scopes, (uintptr_t)module);
    if (!scope)
        map_put(&program->identities->scopes, (uintptr_t)module, scope = memory_alloc(sizeof *scope));
    return scope;
}

/* A library's exported variable may really be elsewhere: the executable has a copy of each one that it uses. */
static void find_real_variable(struct program *program, struct identity *identity) {
    for (size_t i = 0; i < program->images.count; i++) {
        struct image *image = program->images.items[i];
        if (image == identity->module || !image->initial)
            return;
        const struct symbol *symbol = image_global(image, identity->current->key);
        if (symbol && symbol->exported && symbol->type != STT_FUNC) {
            identity->address = image_symbol_address(image, symbol);
            identity->home = image;
            return;
        }
    }
}

static struct identity *create_identity(struct program *program, struct identity_map *names, struct image *module,
                                        struct definition *definition) {
    struct identity *identity = memory_alloc(sizeof *identity);
    *identity = (struct identity){.address = definition->address,
                                  .home = definition->image,
                                  .module = module,
                                  .current = definition,
                                  .exported = definition->symbol->exported};
    if (identity->exported && definition->kind != DEFINITION_FUNCTION)
        find_real_variable(program, identity);
    map_put(names, definition->key, identity);
    return identity;
}

static struct identity_map *names_for(struct program *program, struct live_unit *unit,
                                      const struct definition *definition) {
    return definition->external ? &scope_of(program, unit->module)->externals : &unit->statics;
}

struct version *program_read(struct program *program, struct version *version) {
    if (version->read)
        return version;
    version_read(version);
    for (size_t i = 0; i < version->definitions.count; i++) {
        struct definition *definition = version->definitions.items[i];
        struct identity_map *names = names_for(program, version->unit, definition);
        struct identity *identity = map_get(names, definition->key);
        if (!identity) {
            identity = create_identity(program, names, version->unit->module, definition);
            list_push(&scope_of(program, version->unit->module)->identities, identity);
        } else if (!identity->current->version) {
            identity->current = definition;
        }
        definition->identity = identity;
    }
    return version;
}

void program_adopt(struct program *program, struct definition *definition) {
    assert(definition->version && definition->version->unit);
    struct live_unit *unit = definition->version->unit;
    struct identity_map *names = names_for(program, unit, definition);
    /* Two units of one generation may both bring the same new inline function. */
    struct identity *sibling = definition->identity ? NULL : map_get(names, definition->key);
    if (sibling && sibling->home == definition->image)
        definition->identity = sibling;
    if (!definition->identity) {
        definition->identity = create_identity(program, names, unit->module, definition);
        definition->identity->exported = definition->external && !definition->symbol->hidden;
        list_push(&scope_of(program, unit->module)->identities, definition->identity);
    }
    definition->identity->current = definition;
    definition->identity->removed = false;
    map_put(names, definition->key, definition->identity);
    /* If the edit has added or removed `static`, the name must leave the other table. */
    struct identity_map *other = definition->external ? &unit->statics : &scope_of(program, unit->module)->externals;
    if (map_get(other, definition->key) == definition->identity)
        map_put(other, definition->key, NULL);
}

void program_adopt_unnamed(struct program *program, struct definition *definition, struct image *image) {
    struct identity identity = {.address = definition->address,
                                .home = image,
                                .module = definition->version->unit->module,
                                .current = definition};
    definition->identity = memory_copy(&identity, sizeof identity);
    list_push(&scope_of(program, image)->identities, definition->identity);
}

static void read_module(struct program *program, struct image *module) {
    struct scope *scope = scope_of(program, module);
    for (size_t i = 0; i < program->units.count && !scope->all_read; i++) {
        struct live_unit *unit = program->units.items[i];
        if (unit->module == module && unit->versions.count)
            program_read(program, unit->versions.items[0]);
    }
    scope->all_read = true;
}

void program_disown(struct program *program, struct identity *identity, const struct live_unit *unit) {
    const struct definition *current = identity->current;
    if (!current->version || current->version->unit != unit || current->version->generation ||
        definition_is_shared(current))
        return;
    read_module(program, unit->module);
    for (size_t i = 0; i < program->units.count; i++) {
        struct live_unit *other = program->units.items[i];
        struct definition *rival = other != unit && other->module == unit->module && other->versions.count
                                       ? version_find(other->versions.items[0], current->key, true)
                                       : NULL;
        identity->current = rival ? rival : identity->current;
    }
}

/* Vtables, type info, guard variables and the like, which no DIE describes. */
static bool is_made_by_abi(const char *name) {
    return string_starts_with(name, "_ZT") || string_starts_with(name, "_ZG");
}

struct identity *program_external(struct program *program, struct image *module, const char *name) {
    struct scope *scope = scope_of(program, module);
    struct identity *identity = map_get(&scope->externals, name);
    const struct symbol *symbol = identity ? NULL : image_global(module, name);
    if (!symbol)
        return identity;
    if (symbol->type == STT_FUNC)
        program_function_at(program, module->bias + symbol->address);
    else if (!is_made_by_abi(name))
        read_module(program, module);
    identity = map_get(&scope->externals, name);
    if (!identity) {
        struct definition *definition = definition_create(NULL, module, symbol);
        list_push(&scope->bare, definition);
        list_push(&scope->identities, identity = create_identity(program, &scope->externals, module, definition));
    }
    return identity;
}

struct definition *program_bare_definition(struct program *program, struct image *module, const char *name) {
    const struct definition_list *bare = &scope_of(program, module)->bare;
    for (size_t i = 0; i < bare->count; i++)
        if (string_equal(bare->items[i]->key, name))
            return bare->items[i];
    return NULL;
}

/* The dynamic linker gives all modules one copy of an inline function's or a template's variable. */
static struct identity *find_in_other_module(struct program *program, struct image *module,
                                             const struct definition *variable) {
    if (variable->kind != DEFINITION_VARIABLE || !definition_is_shared(variable) || variable->symbol->hidden)
        return NULL;
    for (size_t i = 0; i < program->images.count; i++) {
        struct image *image = program->images.items[i];
        bool is_candidate = image != module && image->initial && image->dwarf && !image->is_runtime;
        struct identity *identity = is_candidate ? program_external(program, image, variable->key) : NULL;
        if (identity && (identity->exported || (!i && module->initial)))
            return identity;
    }
    return NULL;
}

struct identity *program_identity(struct program *program, struct live_unit *unit,
                                  const struct definition *definition) {
    struct version *before = program_version(program, unit);
    struct identity *identity = definition->external ? program_external(program, unit->module, definition->key)
                                                     : map_get(&unit->statics, definition->key);
    struct definition *former =
        identity || !before ? NULL : version_find(before, definition->key, !definition->external);
    return former ? former->identity : identity ? identity : find_in_other_module(program, unit->module, definition);
}

static bool resolve_in(struct program *program, struct image *image, bool hidden_too, const char *name,
                       struct resolution *resolution) {
    struct identity *identity = map_get(&scope_of(program, image)->externals, name);
    if (identity && identity->current->symbol->type == STT_GNU_IFUNC)
        identity = NULL; /* its address is that of the resolver */
    const struct symbol *symbol = identity ? NULL : image_global(image, name);
    if (identity && !identity->removed && (hidden_too || identity->exported))
        *resolution = (struct resolution){.address = identity->address, .image = image};
    else if (symbol && (hidden_too || symbol->exported))
        *resolution = (struct resolution){.address = program_follow_moves(program, image_symbol_address(image, symbol)),
                                          .image = image,
                                          .chosen_at_runtime = symbol->type == STT_GNU_IFUNC};
    else
        return false;
    return true;
}

static bool resolve_anywhere(struct program *program, struct image *module, const char *name,
                             struct resolution *resolution) {
    const struct symbol *own = image_global(module, name);
    if (own && own->exported && own->type != STT_FUNC && module != program->images.items[0])
        program_external(program, module, name); /* finds the executable's copy */
    if (resolve_in(program, module, true, name, resolution))
        return true;
    for (int initial = 1; initial >= 0; initial--) {
        for (size_t i = 0; i < program->images.count; i++) {
            struct image *image = program->images.items[i];
            if (!image->generation && image->initial == initial && resolve_in(program, image, false, name, resolution))
                return true;
        }
    }
    /* The executable exports only what its libraries used when it was linked. */
    return resolve_in(program, program->images.items[0], true, name, resolution);
}

/* An executable that is not position-independent has a PLT entry stand for a library's function everywhere. */
static uint64_t find_shared_entry(struct program *program, const char *name) {
    struct image *executable = program->images.items[0];
    const struct symbol *import = executable->bias ? NULL : image_import(executable, name);
    return import ? import->address : 0;
}

/* A library calls its own exported function through its GOT, where an earlier module's function of that name wins.
 * Returns the winner's address, or 0. The copies of an inline function are all alike. */
static uint64_t find_override(struct program *program, struct image *module, const char *name) {
    const struct symbol *own = image_global(module, name), *other = NULL;
    if (!own || !own->exported || own->type != STT_FUNC || own->binding == STB_WEAK)
        return 0;
    struct image *image = NULL;
    for (size_t i = 0; !(other && other->exported) && i < program->images.count; i++) {
        image = program->images.items[i];
        if (image == module || !image->initial)
            return 0;
        other = image_global(image, name);
    }
    size_t count = 0;
    const struct image_slot *slots = other && other->type == STT_FUNC ? image_slots(module, &count) : NULL;
    for (size_t i = 0; i < count; i++)
        if (string_equal(slots[i].name, name))
            return image_symbol_address(image, other);
    return 0;
}

bool program_is_overridden(struct program *program, const struct identity *variable) {
    if (variable->home == variable->module || variable->home->generation || definition_is_shared(variable->current))
        return false;
    read_module(program, variable->home);
    const struct identity *first = map_get(&scope_of(program, variable->home)->externals, variable->current->key);
    return first && first->current->has_die;
}

bool program_resolve(struct program *program, struct image *module, const char *name, struct resolution *resolution) {
    if (!resolve_anywhere(program, module, name, resolution))
        return false;
    if (map_get(&program->hooks, name)) {
        resolution->address = map_get(&program->hooks, name);
        return true;
    }
    uint64_t entry = find_shared_entry(program, name);
    entry = entry ? entry : find_override(program, module, name);
    if (entry)
        *resolution = (struct resolution){.address = entry, .image = resolution->image};
    return true;
}

uint64_t program_pointer_to(struct program *program, const struct identity *identity) {
    uint64_t entry = identity->exported ? find_shared_entry(program, identity->current->key) : 0;
    if (!entry && identity->exported)
        entry = find_override(program, identity->module, identity->current->key);
    return entry ? entry : identity->address;
}

uint64_t program_follow_moves(const struct program *program, uint64_t address) {
    const struct identity *identity = map_get(&program->identities->moves, address);
    return identity ? identity->address : address;
}

void program_move(struct program *program, struct identity *identity, const struct definition *definition) {
    if (identity->address == definition->address)
        return;
    map_put(&program->identities->moves, identity->address, identity);
    list_push(&scope_of(program, identity->module)->former_addresses, identity->address);
    identity->address = definition->address;
    identity->home = definition->image;
}

void program_forget_moves(struct program *program, struct image *module) {
    const struct number_list *addresses = &scope_of(program, module)->former_addresses;
    for (size_t i = 0; i < addresses->count; i++)
        map_put(&program->identities->moves, addresses->items[i], NULL);
}

void program_variables(struct program *program, struct identity_list *identities) {
    for (size_t i = 0; i < program->images.count; i++) {
        struct image *module = program->images.items[i];
        if (module->generation || module->is_runtime)
            continue;
        read_module(program, module);
        const struct identity_list *all = &scope_of(program, module)->identities;
        for (size_t j = 0; j < all->count; j++) {
            struct identity *identity = all->items[j];
            /* A variable that two modules define is the first one's. */
            struct identity *first =
                identity->home == module || identity->home->generation
                    ? NULL
                    : map_get(&scope_of(program, identity->home)->externals, identity->current->key);
            if (identity->current->kind != DEFINITION_FUNCTION && identity->current->has_die &&
                !(first && first->current->has_die))
                list_push(identities, identity);
        }
    }
}
