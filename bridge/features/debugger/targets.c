#include "features/debugger/targets.h"

#include "base/json.h"
#include "base/memory.h"
#include "features/debugger/code.h"

#include <string.h>

enum {
    NAMED_LIMIT = 100 /* lldb sets a breakpoint for each name, and takes it out again */
};

/* Whether a mangled name is in the namespace std, for which the ABI has abbreviations. */
static bool is_standard(const char *symbol) {
    if (!string_starts_with(symbol, "_Z"))
        return false;
    symbol += 2 + strspn(symbol + 2, "ZNrVKRO");
    return symbol[0] == 'S' && symbol[1] && strchr("tabsiod", symbol[1]);
}

static void add_target(cJSON *modules, struct json_by_number *symbols_by_image, const struct definition *function) {
    cJSON *symbols = map_get(symbols_by_image, (uintptr_t)function->image);
    if (!symbols) {
        cJSON *module = json_pair("module", cJSON_CreateString(function->image->path));
        symbols = json_open_array(module, "symbols");
        cJSON_AddItemToArray(modules, module);
        map_put(symbols_by_image, (uintptr_t)function->image, symbols);
    }
    cJSON_AddItemToArray(symbols, cJSON_CreateString(function->symbol->name));
}

/* Adds the definitions that are the target of a redirection. */
static void find_targets(struct program *program, bool standard_library, struct definition_list *targets) {
    for (size_t i = 0; i < program->units.count; i++) {
        struct live_unit *unit = program->units.items[i];
        const struct version *version = unit->versions.count > 1 ? program_version(program, unit) : NULL;
        for (size_t j = 0; version && j < version->definitions.count; j++) {
            struct definition *definition = version->definitions.items[j];
            if (definition->kind == DEFINITION_FUNCTION && definition->identity->current == definition &&
                definition->identity->address != definition->address && definition->symbol &&
                (standard_library || !is_standard(definition->symbol->name)))
                list_push(targets, definition);
        }
    }
}

static void add_functions(cJSON *body, const struct reload_context *context, struct detours *detours,
                          bool standard_library) {
    struct definition_list targets = {0};
    find_targets(context->model->program, standard_library, &targets);
    struct pages memory = {.target = game_memory(context->game)};
    uint64_t landing = targets.count > NAMED_LIMIT ? game_hello(context->game)->landing : 0;
    cJSON *modules = json_open_array(body, "modules");
    struct json_by_number symbols_by_image = {0};
    for (size_t i = 0; i < targets.count; i++) {
        const struct definition *function = targets.items[i];
        if (!landing || !detours_add(detours, &memory, function->identity, landing))
            add_target(modules, &symbols_by_image, function);
    }
    if (landing)
        json_set(body, "landing", address_to_json(landing));
    game_write_pages(context->game, &memory);
    pages_deinit(&memory);
    map_clear(&symbols_by_image);
    list_clear(&targets);
}

void targets_release(const struct reload_context *context, struct detours *detours) {
    struct pages memory = {.target = game_memory(context->game)};
    detours_remove(detours, &memory);
    game_write_pages(context->game, &memory);
    pages_deinit(&memory);
}

cJSON *targets_list(const struct reload_context *context, struct detours *detours, bool standard_library) {
    struct program *program = context->model->program;
    cJSON *body = cJSON_CreateObject();
    add_functions(body, context, detours, standard_library);
    for (size_t i = 0; i < program->images.count; i++) {
        struct image *image = program->images.items[i];
        const struct symbol *guard = image->is_runtime ? image_global(image, "graft_guard") : NULL;
        if (guard)
            json_set(body, "guard", address_to_json(guard->address + image->bias));
    }
    return body;
}

cJSON *targets_newest(const struct reload_context *context, uint64_t address) {
    uint64_t newest = code_origin(context->model->program, address).newest;
    struct image *image = newest ? program_image_at(context->model->program, newest) : NULL;
    const struct symbol *symbol = image ? image_symbol_at(image, newest) : NULL;
    if (!symbol)
        return cJSON_CreateObject();
    cJSON *body = json_pair("module", cJSON_CreateString(image->generation ? image->path : image->name));
    json_set(body, "symbols", cJSON_CreateStringArray(&symbol->name, 1));
    return body;
}
