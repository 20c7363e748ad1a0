#include "features/open/open.h"

#include "base/file.h"
#include "base/lines.h"
#include "base/memory.h"
#include "base/text.h"
#include "binary/dwarf/location.h"
#include "binary/elf/slots.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
    TEXT_LIMIT = 64 << 20
};

/* In an executable that is not position-independent, a pointer to a library's function leads to a PLT entry. */
static struct definition *find_function(struct program *program, uint64_t address) {
    struct image *image = program_image_at(program, address);
    struct definition *copy = program_function_at(program, address);
    const char *imported = image && !copy ? image_stub_target(image, address) : NULL;
    struct resolution resolution;
    const struct symbol *symbol = imported && program_resolve(program, image, imported, &resolution)
                                      ? image_global(resolution.image, imported)
                                      : NULL;
    if (symbol)
        copy = program_function_at(program, image_symbol_address(resolution.image, symbol));
    return copy && copy->identity ? copy->identity->current : copy;
}

static bool is_name_part(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

/* Where `name` stands on a line, in UTF-16 units; 1 if it doesn't. clang's debug info has no columns for functions. */
static int find_column(const char *text, int line, const char *name) {
    text = text_find_line(text_skip_mark(text), line);
    size_t length = name ? strcspn(name, "<") : 0;
    for (const char *at = text; length && *at && *at != '\n'; at++)
        if (strncmp(at, name, length) == 0 && (at == text || !is_name_part(at[-1])) && !is_name_part(at[length]))
            return text_utf16_column(text, (int)(at - text) + 1);
    return 1;
}

static struct location place_in_saved_text(const struct reload_context *context, struct definition *function) {
    struct location place = location_of_die(context->model->program->sources, &function->die);
    struct buffer saved = {0};
    if (place.file && file_read(place.file, TEXT_LIMIT, &saved)) {
        struct line_map map;
        line_map_init(&map, project_text(context->project, place.file, function->version->generation),
                      buffer_string(&saved));
        place.line = line_map_nearest(&map, place.line ? place.line : 1);
        place.column = find_column(buffer_string(&saved), place.line, dwarf_diename(&function->die));
        line_map_deinit(&map);
    } else {
        place.file = NULL;
    }
    buffer_deinit(&saved);
    return place;
}

void open_function(const struct reload_context *context, uint64_t address) {
    struct definition *function = find_function(context->model->program, address);
    struct location place =
        function && function->has_die ? place_in_saved_text(context, function) : (struct location){0};
    if (function && place.file) {
        events_emit(context->events, &(struct event){.kind = EVENT_OPEN, .function = {function->name, place}});
        return;
    }
    struct image *image = program_image_at(context->model->program, address);
    const struct symbol *symbol = image ? image_symbol_at(image, address) : NULL;
    struct event event = {.kind = EVENT_NOTICE};
    diagnostic_add(&event.diagnostics, DIAGNOSTIC_NO_SOURCE,
                   (struct location){.file = image ? image->path : project_folder(context->project)},
                   "The game asked to open %s, whose source Graft can't find.", symbol ? symbol->name : "an address");
    events_emit(context->events, &event);
    list_deinit(&event.diagnostics, diagnostic_destroy);
}
