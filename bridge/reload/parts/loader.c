#include "reload/parts/loader.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/system.h"
#include "binary/dwarf/die.h"
#include "binary/dwarf/sources.h"
#include "binary/elf/slots.h"
#include "game/process.h"
#include "reload/parts/context.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

struct loaded_file {
    char *reported; /* the path as the game's loader has it */
    uint64_t bias;
    struct image *image; /* null if it could not be opened, like the vDSO */
    bool present;
};
DEFINE_LIST(loaded_file_list, struct loaded_file *);

struct loader {
    const struct reload_context *context;
    const char *program;
    struct loaded_file_list files;
    uint32_t serial;        /* of the report on which a thread of the game is waiting, or 0 */
    struct image_list held; /* what that report has brought */
};

struct loader *loader_create(const struct reload_context *context, const char *program) {
    return memory_copy(&(struct loader){context, .program = program}, sizeof(struct loader));
}

static void loaded_file_destroy(struct loaded_file *file) {
    free(file->reported);
    free(file);
}

void loader_destroy(struct loader *loader) {
    list_deinit(&loader->files, loaded_file_destroy);
    list_clear(&loader->held);
    free(loader);
}

bool loader_is_holding(const struct loader *loader, const struct image *image) {
    return list_contains(&loader->held, image);
}

void loader_proceed(struct loader *loader) {
    if (loader->serial)
        game_send(loader->context->game, WIRE_PROCEED, &(struct wire_request){.serial = loader->serial},
                  sizeof(struct wire_request));
    loader->serial = 0;
    list_clear(&loader->held);
}

/* The first page holds the program headers and the build id. It may differ in a plugin's load mark, and in the exported
 * symbols of variables that an earlier bridge has moved. */
static bool is_what_runs(struct loader *loader, struct image *image) {
    char running[1024];
    size_t size = 0;
    const char *file = elf_rawfile(image->elf, &size);
    if (size < sizeof running || !game_read(loader->context->game, image->start, running, sizeof running))
        return true;
    GElf_Shdr symbols = {0};
    if (game_hello(loader->context->game)->commits)
        gelf_getshdr(image_section(image, ".dynsym"), &symbols);
    for (size_t at = EI_NIDENT; at < sizeof running; at++)
        if (running[at] != file[at] && at - symbols.sh_offset >= symbols.sh_size)
            return false;
    return true;
}

static struct image *open_image(struct loader *loader, const char *reported, uint64_t bias,
                                struct diagnostic_list *notices) {
    int pid = game_hello(loader->context->game)->pid;
    char *source = game_file_path(pid, reported);
    /* A library keeps the name that it was loaded by, such as libengine.so.1, rather than its link's target. */
    char *folder = path_directory(source), *place = path_resolve(NULL, reported[0] ? folder : source);
    char *path = reported[0] ? string_format("%s/%s", place, path_name(source)) : string_copy(place);
    if (system_is_virtual(path)) { /* the executable has been replaced */
        free(path);
        path = path_resolve(NULL, loader->program ? loader->program : source);
    }
    const char *error;
    struct image *image = image_create(source, path, bias, &error);
    if (image && image->dwarf && !is_what_runs(loader, image)) {
        /* Any other library is gone again, such as a video driver that SDL has tried. */
        image->sources = loader->context->model->program->sources;
        if (loader->context->hooks.is_users_image(loader->context->hooks.user, image))
            diagnostic_add(notices, DIAGNOSTIC_OUT_OF_STEP, (struct location){.file = path},
                           "%s has been rebuilt since the game loaded it, so its code can't be reloaded.", image->name);
        image_destroy(image);
        image = NULL;
    }
    free(path);
    free(place);
    free(folder);
    free(source);
    return image;
}

/* A symbol that tells apart the units that were compiled from one file with different flags. */
static const char *own_symbol(struct program *program, struct live_unit *live) {
    const struct definition_list *definitions = &program_version(program, live)->definitions;
    for (size_t i = 0; i < definitions->count; i++) {
        const struct definition *definition = definitions->items[i];
        if (definition->external && definition->symbol->binding == STB_GLOBAL)
            return definition->key;
    }
    return NULL;
}

/* Finds the compile commands of the program's units from index `first` on. Returns whether one of those units has edits
 * that its image lacks. */
static bool claim_units(struct loader *loader, size_t first) {
    bool pending = false;
    struct string_set seen = {0}, repeated = {0};
    for (size_t i = first; i < loader->context->model->program->units.count; i++) {
        struct live_unit *live = loader->context->model->program->units.items[i];
        set_add(set_contains(&seen, live->file) ? &repeated : &seen, live->file);
    }
    for (size_t i = first; i < loader->context->model->program->units.count; i++) {
        struct live_unit *live = loader->context->model->program->units.items[i];
        if (live->source)
            continue;
        const struct image *image = live->module;
        Dwarf_Die *die = &live->versions.items[0]->die;
        const char *directory = die_string(die, DW_AT_comp_dir), *producer = die_string(die, DW_AT_producer);
        struct unit_origin origin = {
            live->file,
            directory ? directory : "",
            producer ? producer : "",
            image->path,
            image_build_time(image),
            set_contains(&repeated, live->file) ? own_symbol(loader->context->model->program, live) : NULL};
        struct unit *source = project_claim(loader->context->project, &origin);
        if (source) {
            modules_add_unit(loader->context->modules, source, live);
            pending |= unit_is_pending(source);
        }
    }
    set_clear(&seen);
    set_clear(&repeated);
    return pending;
}

void loader_follow_moved_variables(struct loader *loader, struct image *plugin) {
    size_t count = 0;
    const struct image_slot *slots = image_slots(plugin, &count);
    for (size_t i = 0; i < count; i++) {
        uint64_t pointer;
        if (!slots[i].name || !game_read(loader->context->game, slots[i].address, &pointer, sizeof pointer))
            continue;
        uint64_t moved =
            program_follow_moves(loader->context->model->program, pointer - slots[i].value) + slots[i].value;
        if (moved != pointer)
            game_write(loader->context->game, slots[i].address, &moved, sizeof moved);
    }
}

/* A plugin that is unloaded and loaded again mostly gets the same address, but has lost its reloads. To tell the two
 * loads apart, a bridge leaves a number in the padding of the ELF header in the game's memory. */
static void mark_load(struct loader *loader, struct image *plugin) {
    uint64_t place = plugin->start + EI_PAD;
    if (game_read(loader->context->game, place, &plugin->load_mark, sizeof plugin->load_mark) && plugin->load_mark)
        return;
    plugin->load_mark = (uint32_t)uv_hrtime() | 1;
    game_write(loader->context->game, place, &plugin->load_mark, sizeof plugin->load_mark);
}

static void add_file(struct loader *loader, struct wire_image entry, const char *reported, struct load_report *report) {
    struct loaded_file *file = memory_alloc(sizeof *file);
    *file = (struct loaded_file){string_copy(reported), entry.bias,
                                 open_image(loader, reported, entry.bias, &report->notices), true};
    list_push(&loader->files, file);
    struct image *image = file->image;
    if (!image)
        return;
    uint64_t runtime = game_hello(loader->context->game)->runtime_code;
    image->is_runtime = runtime >= image->start && runtime < image->end;
    image->initial = entry.initial;
    image->tls_offset = entry.tls_offset;
    if (!image->initial && image->dwarf)
        mark_load(loader, image);
    size_t first = loader->context->model->program->units.count;
    program_add_image(loader->context->model->program, image);
    list_push(&loader->held, image);
    if (loader->context->model->program->generation)
        loader_follow_moved_variables(loader, image);
    list_push(&report->added, image);
    report->has_edits |= claim_units(loader, first);
    bool has_units = modules_have_image(loader->context->modules, image);
    report->adds_units |= has_units;
    if (!reported[0] || has_units)
        loader->context->hooks.image_loaded(loader->context->hooks.user, image, &report->notices);
}

/* Generations outlive a plugin, so the runtime can't tell by itself that a callback in one was the plugin's. */
static void forget_callbacks(struct loader *loader, const struct image *image) {
    struct number_list addresses = {0};
    for (size_t u = 0; u < loader->context->model->program->units.count; u++) {
        const struct live_unit *unit = loader->context->model->program->units.items[u];
        for (size_t v = 0; unit->module == image && v < unit->versions.count; v++) {
            const struct version *version = unit->versions.items[v];
            for (size_t d = 0; version->generation && d < version->definitions.count; d++) {
                const struct definition *definition = version->definitions.items[d];
                if (definition->kind == DEFINITION_FUNCTION)
                    list_push(&addresses, definition->address);
            }
        }
    }
    if (addresses.count)
        game_send(loader->context->game, WIRE_DROP_CALLBACKS, addresses.items, list_size(&addresses));
    list_clear(&addresses);
}

static bool drop_image(struct loader *loader, struct image *image) {
    const struct unit_status_list *units = modules_units(loader->context->modules);
    bool had_units = false;
    for (size_t i = 0; i < units->count; i++) {
        struct unit_status *status = units->items[i];
        if (!status->live || status->live->module != image)
            continue;
        had_units = true;
        status->live = NULL;
        list_deinit(&status->warnings, diagnostic_destroy);
        project_release(loader->context->project, status->unit);
    }
    forget_callbacks(loader, image);
    loader->context->hooks.image_unloaded(loader->context->hooks.user, image);
    list_remove(&loader->held, image);
    model_remove_image(loader->context->model, image);
    return had_units;
}

static bool drop_absent_files(struct loader *loader) {
    bool any = false;
    for (size_t i = loader->files.count; i-- > 0;) {
        struct loaded_file *file = loader->files.items[i];
        if (file->present)
            continue;
        any |= file->image && drop_image(loader, file->image);
        list_remove(&loader->files, file);
        loaded_file_destroy(file);
    }
    return any;
}

static struct loaded_file *find_file(struct loader *loader, uint64_t bias, const char *reported) {
    for (size_t i = 0; i < loader->files.count; i++) {
        struct loaded_file *file = loader->files.items[i];
        if (file->bias == bias && string_equal(file->reported, reported))
            return file;
    }
    return NULL;
}

DEFINE_LIST(const_wire_image_list, const struct wire_image *);

/* Marks the files that are still there, and lists the entries of those that are new. */
static void read_report(struct loader *loader, const char *body, size_t size, struct const_wire_image_list *fresh) {
    for (size_t i = 0; i < loader->files.count; i++)
        loader->files.items[i]->present = false;
    /* Generations are known from the reloads that made them, or from the journal. */
    const char *generations = journal_folder(loader->context->journal);
    for (size_t at = sizeof(struct wire_images); at + sizeof(struct wire_image) < size;) {
        const struct wire_image *entry = (const struct wire_image *)(body + at);
        const char *reported = (const char *)(entry + 1);
        struct loaded_file *file = find_file(loader, entry->bias, reported);
        if (file)
            file->present = true;
        else if (!string_starts_with(reported, generations))
            list_push(fresh, entry);
        at += sizeof *entry + wire_padded(entry->path_size);
    }
}

struct load_report loader_receive(struct loader *loader, const void *body, size_t size) {
    struct load_report report = {.was_waiting = loader->serial != 0};
    struct const_wire_image_list fresh = {0};
    struct string_list maps = {0};
    if (!loader->files.count)
        project_prefix_maps(loader->context->project, &maps);
    sources_take_prefix_maps(loader->context->model->program->sources, &maps);
    list_clear(&maps);
    loader->serial = ((const struct wire_images *)body)->serial;
    read_report(loader, body, size, &fresh);
    report.drops_units = drop_absent_files(loader);
    for (size_t i = 0; i < fresh.count; i++)
        add_file(loader, *fresh.items[i], (const char *)(fresh.items[i] + 1), &report);
    list_clear(&fresh);
    return report;
}

void load_report_deinit(struct load_report *report) {
    list_clear(&report->added);
    list_deinit(&report->notices, diagnostic_destroy);
}

void loader_claim_again(struct loader *loader) {
    claim_units(loader, 0);
}
