#include "features/debugger/step_targets.h"

#include "base/memory.h"
#include "binary/elf/symbols.h"

#include <string.h>

enum {
    NAMED_LIMIT = 100 /* lldb sets and removes a breakpoint for each name, which is too slow for more */
};

/* Whether a mangled name is in the namespace std, for which the ABI has abbreviations. */
static bool is_standard(const char *symbol) {
    if (!string_starts_with(symbol, "_Z"))
        return false;
    symbol += 2 + strspn(symbol + 2, "ZNrVKRO");
    return symbol[0] == 'S' && symbol[1] && strchr("tabsiod", symbol[1]);
}

/* Adds the definitions that are the target of a redirection. */
static void find_redirected(struct program *program, bool standard_library, struct definition_list *targets) {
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

static uint64_t find_guard(const struct program *program) {
    for (size_t i = program->images.count; i-- > 0;) {
        struct image *image = program->images.items[i];
        const struct symbol *guard = image->is_runtime ? image_global(image, "graft_guard") : NULL;
        if (guard)
            return guard->address + image->bias;
    }
    return 0;
}

struct step_targets step_targets_find(const struct reload_context *context, struct entry_hooks *hooks,
                                      bool standard_library) {
    struct definition_list redirected = {0};
    find_redirected(context->model->program, standard_library, &redirected);
    struct step_targets targets = {.landing = redirected.count > NAMED_LIMIT ? game_hello(context->game)->landing : 0,
                                   .guard = find_guard(context->model->program)};
    struct pages memory = {.target = game_memory(context->game)};
    for (size_t i = 0; i < redirected.count; i++) {
        const struct definition *function = redirected.items[i];
        if (!targets.landing || !entry_hooks_add(hooks, &memory, function->identity, targets.landing))
            list_push(&targets.functions, (struct step_target){function->image->path, function->symbol->name});
    }
    game_write_pages(context->game, &memory);
    pages_deinit(&memory);
    list_clear(&redirected);
    return targets;
}

void step_targets_release(const struct reload_context *context, struct entry_hooks *hooks) {
    struct pages memory = {.target = game_memory(context->game)};
    entry_hooks_remove(hooks, &memory);
    game_write_pages(context->game, &memory);
    pages_deinit(&memory);
}

struct step_target step_target_at(struct program *program, uint64_t address) {
    const struct definition *function = program_function_at(program, address);
    uint64_t newest = function ? function->identity->current->address : 0;
    struct image *image = newest ? program_image_at(program, newest) : NULL;
    const struct symbol *symbol = image ? image_symbol_at(image, newest) : NULL;
    if (!symbol)
        return (struct step_target){0};
    return (struct step_target){image->generation ? image->path : image->name, symbol->name};
}
