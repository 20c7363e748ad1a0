#include "features/debugger/code.h"

#include "base/file.h"
#include "base/json.h"
#include "base/memory.h"
#include "binary/arch/arch.h"
#include "binary/dwarf/location.h"
#include "binary/elf/units.h"
#include "binary/program/program.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* For calls that no pause sees, such as a fiber's. A new breakpoint stops a running game for 100 ms in each. */
    VERSION_LIMIT = 4
};

/* ---- Versions of a file ---- */

/* Adds the files of an image's line tables; only those of one name, unless that is null. */
static void list_files(struct image *image, const char *name, struct string_list *paths) {
    Dwarf_Die unit;
    for (Dwarf_CU *cursor = NULL; image_next_unit(image, &cursor, &unit);) {
        Dwarf_Files *files;
        Dwarf_Attribute attribute;
        size_t count = 0;
        const char *directory = dwarf_formstring(dwarf_attr(&unit, DW_AT_comp_dir, &attribute));
        if (dwarf_getsrcfiles(&unit, &files, &count) != 0)
            continue;
        for (size_t i = 0; i < count; i++) {
            const char *path = dwarf_filesrc(files, i, NULL, NULL);
            if (path && (!name || string_equal(path_name(path), name)))
                list_push(paths,
                          *path == '/' || !directory ? string_copy(path) : string_format("%s/%s", directory, path));
        }
    }
}

void waiting_generation_init(struct waiting_generation *waiting, struct image *image) {
    *waiting = (struct waiting_generation){.generation = image->generation, .path = string_copy(image->path)};
    list_files(image, NULL, &waiting->files);
}

void waiting_generation_deinit(struct waiting_generation *waiting) {
    free(waiting->path);
    list_deinit(&waiting->files, free);
}

/* Returns the version that it has added, or null if `file` is not among the paths. */
static cJSON *add_version(cJSON *versions, unsigned generation, const char *module, const struct string_list *paths,
                          const char *file) {
    for (size_t i = 0; i < paths->count; i++) {
        char *resolved =
            string_equal(path_name(paths->items[i]), path_name(file)) ? path_resolve(NULL, paths->items[i]) : NULL;
        bool found = string_equal(resolved, file);
        free(resolved);
        if (!found)
            continue;
        cJSON *version = json_pair("generation", cJSON_CreateNumber(generation));
        json_set(version, "modules", cJSON_CreateStringArray(&module, 1));
        json_set_string(version, "spelling", paths->items[i]);
        cJSON_AddItemToArray(versions, version);
        return version;
    }
    return NULL;
}

static bool is_among(const cJSON *numbers, unsigned number) {
    const cJSON *item;
    cJSON_ArrayForEach(item, numbers) {
        if (item->valuedouble == number)
            return true;
    }
    return false;
}

/* A snippet's image bears the number of the next generation, but replaces no code. */
static bool is_snippet(const struct program *program, const struct image *image) {
    for (size_t i = 0; i < program->snippets.count; i++)
        if (program->snippets.items[i]->loaded == image)
            return true;
    return false;
}

static bool is_waiting(const struct program *program, const struct waiting_generation *waiting) {
    return waiting->path && waiting->generation > program->generation;
}

/* lldb learns of a retirement along with the next generation. */
static cJSON *list_known(const struct program *program) {
    cJSON *numbers = cJSON_CreateArray();
    for (size_t i = 0; i < program->images.count; i++) {
        const struct image *image = program->images.items[i];
        if (image->generation && (!image->retirement.at || image->retirement.at == program->generation) &&
            !is_snippet(program, image))
            cJSON_AddItemToArray(numbers, cJSON_CreateNumber(image->generation));
    }
    return numbers;
}

cJSON *code_versions(const struct reload_context *context, const struct waiting_generation *waiting, const char *file,
                     const cJSON *active) {
    const struct program *program = context->model->program;
    cJSON *versions = cJSON_CreateArray(), *modules = cJSON_CreateArray();
    if (is_waiting(program, waiting))
        json_set(add_version(versions, waiting->generation, waiting->path, &waiting->files, file), "waiting",
                 cJSON_CreateTrue());
    struct image_by_number used = {0};
    program_find_used_generations(program, false, &used);
    for (size_t i = program->images.count; i-- > 0;) {
        struct image *image = program->images.items[i];
        if (!image->generation && image->dwarf && !image->is_runtime)
            cJSON_AddItemToArray(modules, cJSON_CreateString(image->name));
        bool is_recent = !image->retirement.at && cJSON_GetArraySize(versions) < VERSION_LIMIT;
        bool has_call = image->retirement.last_seen + 1 >= program->generation || is_among(active, image->generation);
        if (!image->generation || !(is_recent || has_call || map_get(&used, (uintptr_t)image)) ||
            is_snippet(program, image))
            continue;
        struct string_list paths = {0};
        list_files(image, path_name(file), &paths);
        add_version(versions, image->generation, image->path, &paths, file);
        list_deinit(&paths, free);
    }
    map_clear(&used);
    /* As long as no generation is in the way, the build's are all modules, those that are yet to be loaded too. */
    cJSON *build = json_pair("generation", cJSON_CreateNumber(0));
    if (versions->child)
        json_set(build, "modules", modules);
    else
        cJSON_Delete(modules);
    cJSON_AddItemToArray(versions, build);
    cJSON *body = json_pair("versions", versions);
    json_set(body, "known", list_known(program));
    return body;
}

/* ---- Addresses ---- */

/* The first instruction after the NOPs of the function that starts at `entry`, or 0 if it has none. */
static uint64_t body_of(struct image *image, uint64_t entry) {
    struct entry_room room;
    return arch_find_entry_room(image_memory(image), entry, &room) ? room.body : 0;
}

static void describe_entry(cJSON *json, struct image *image, uint64_t address, bool old) {
    const struct symbol *symbol = image_symbol_at(image, address),
                        *next = image_symbol_at(image, address + arch.room_jump_distance);
    uint64_t body = symbol ? body_of(image, symbol->address + image->bias) : 0;
    if (address < body)
        json_set(json, "body", address_to_json(body));
    bool at_jump = !symbol && next && body_of(image, next->address + image->bias);
    cJSON_AddBoolToObject(json, "inStub", at_jump || (old && address < body));
}

struct code_origin code_origin(struct program *program, uint64_t address) {
    const struct image *image = program_image_at(program, address);
    const struct version *version = program_version_at(program, address);
    const struct definition *function = program_function_at(program, address);
    return (struct code_origin){.known = version != NULL,
                                .old = version && version != program_version(program, version->unit),
                                .is_runtime = image && image->is_runtime,
                                .generation = image ? image->generation : 0,
                                .newest = function ? function->identity->current->address : 0};
}

cJSON *code_locate(const struct reload_context *context, uint64_t address) {
    struct image *image = program_image_at(context->model->program, address);
    struct code_origin origin = code_origin(context->model->program, address);
    cJSON *json = cJSON_CreateObject();
    if (image)
        describe_entry(json, image, address, origin.old);
    /* The return address of a call that doesn't return may lie past its function's end. */
    if (image && !origin.known && !origin.is_runtime)
        origin = code_origin(context->model->program, address - 1);
    cJSON_AddBoolToObject(json, "known", origin.known);
    cJSON_AddBoolToObject(json, "old", origin.old);
    cJSON_AddBoolToObject(json, "isRuntime", origin.is_runtime);
    json_set_number(json, "generation", origin.generation);
    return json;
}

/* ---- Statics ---- */

/* A function's own static is in its scopes too, but has a fixed address where a local has one in the frame. */
static bool is_hidden(Dwarf_Die *scopes, int count, const char *name) {
    Dwarf_Die die;
    Dwarf_Attribute attribute;
    Dwarf_Op *operations;
    size_t length;
    if (count < 2 || dwarf_getscopevar(scopes, count - 1, name, 0, NULL, 0, 0, &die) < 0)
        return false;
    return !dwarf_attr(&die, DW_AT_location, &attribute) || dwarf_getlocation(&attribute, &operations, &length) != 0 ||
           !length || operations->atom != DW_OP_const8u;
}

static void add_names(cJSON *names, struct definition *variable, Dwarf_Die *scopes, int count) {
    struct location place = location_of_die(variable->version->image->sources, &variable->die);
    char *distinct = string_format("%s @ %s:%d", variable->name, path_name(place.file ? place.file : ""), place.line);
    cJSON_AddItemToArray(names, cJSON_CreateString(distinct));
    if (!is_hidden(scopes, count, variable->name))
        cJSON_AddItemToArray(names, cJSON_CreateString(variable->name));
    free(distinct);
}

static bool is_variable(const struct definition *definition) {
    return definition->kind == DEFINITION_VARIABLE && definition->has_die;
}

cJSON *code_statics(const struct reload_context *context, uint64_t address) {
    struct program *program = context->model->program;
    const struct version *version = program_version_at(program, address);
    cJSON *body = cJSON_CreateObject();
    if (!version || version->unit->versions.count < 2)
        return body;
    struct image *image = program_image_at(program, address);
    Dwarf_Die unit, *scopes = NULL;
    int count = image_unit_at(image, address, &unit) ? dwarf_getscopes(&unit, address - image->bias, &scopes) : 0;
    for (size_t i = 0; version->generation && i < version->definitions.count; i++) {
        struct definition *definition = version->definitions.items[i];
        if (is_variable(definition) && definition->identity->home != image)
            add_names(json_open_array(body, "names"), definition, scopes, count);
    }
    const struct version *newest = program_version(program, version->unit);
    for (size_t i = 0; newest != version && i < newest->definitions.count; i++) {
        const struct definition *definition = newest->definitions.items[i];
        if (is_variable(definition) && !version_find(version, definition->key, definition->external) &&
            !is_hidden(scopes, count, definition->name))
            cJSON_AddItemToArray(json_open_array(body, "added"), cJSON_CreateString(definition->name));
    }
    free(scopes);
    return body;
}
