/* Follows what the game loads and unloads. A plugin that comes back from a file older than its sources gets their edits
 * before its dlopen() returns. */
#include "reload/state.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/system.h"
#include "binary/dwarf/die.h"
#include "binary/dwarf/sources.h"
#include "binary/elf/slots.h"
#include "features/doctor/doctor.h"
#include "reload/takeover.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

struct loaded_file {
    char *reported; /* the path as the game's loader has it */
    uint64_t bias;
    struct image *image; /* null if it could not be opened, like the vDSO */
    bool present;
};

static void loaded_file_destroy(struct loaded_file *file) {
    free(file->reported);
    free(file);
}

void loader_deinit(struct session *session) {
    list_deinit(&session->loaded, loaded_file_destroy);
    list_clear(&session->newcomers);
}

void loader_proceed(struct session *session) {
    if (session->images_serial)
        game_send(session->game, WIRE_PROCEED, &(struct wire_request){.serial = session->images_serial},
                  sizeof(struct wire_request));
    session->images_serial = 0;
    list_clear(&session->newcomers);
}

/* The first page holds the program headers and the build id. It may differ in a plugin's load mark. */
static bool is_what_runs(struct session *session, struct image *image) {
    char running[1024];
    size_t size = 0;
    const char *file = elf_rawfile(image->elf, &size);
    return size < sizeof running || !game_read(session->game, image->start, running, sizeof running) ||
           memcmp(running + EI_NIDENT, file + EI_NIDENT, sizeof running - EI_NIDENT) == 0;
}

static struct image *open_image(struct session *session, const char *reported, uint64_t bias,
                                struct diagnostic_list *notices) {
    int pid = game_hello(session->game)->pid;
    char *source = game_file_path(pid, reported);
    /* A library keeps the name that it was loaded by, such as libengine.so.1, rather than its link's target. */
    char *folder = path_directory(source), *place = path_resolve(NULL, reported[0] ? folder : source);
    char *path = reported[0] ? string_format("%s/%s", place, path_name(source)) : string_copy(place);
    if (system_is_virtual(path)) { /* the executable has been replaced */
        free(path);
        path = path_resolve(NULL, session->program_path ? session->program_path : source);
    }
    const char *error;
    struct image *image = image_create(source, path, bias, &error);
    if (image && image->dwarf && !is_what_runs(session, image)) {
        /* Any other library is gone again, such as a video driver that SDL has tried. */
        image->sources = session->program->sources;
        if (doctor_has_own_sources(image))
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

/* What tells apart the units that were compiled from one file with different flags. */
static const char *own_symbol(struct program *program, struct live_unit *live) {
    const struct definition_list *definitions = &program_version(program, live)->definitions;
    for (size_t i = 0; i < definitions->count; i++) {
        const struct definition *definition = definitions->items[i];
        if (definition->external && definition->symbol->binding == STB_GLOBAL)
            return definition->key;
    }
    return NULL;
}

/* Returns whether one of them has edits that the image lacks. */
static bool claim_units(struct session *session, size_t first) {
    bool pending = false;
    struct string_set seen = {0}, repeated = {0};
    for (size_t i = first; i < session->program->units.count; i++) {
        struct live_unit *live = session->program->units.items[i];
        set_add(set_contains(&seen, live->file) ? &repeated : &seen, live->file);
    }
    for (size_t i = first; i < session->program->units.count; i++) {
        struct live_unit *live = session->program->units.items[i];
        if (live->source)
            continue;
        const struct image *image = live->module;
        Dwarf_Die *die = &live->versions.items[0]->die;
        const char *directory = die_string(die, DW_AT_comp_dir), *producer = die_string(die, DW_AT_producer);
        struct unit_origin origin = {live->file,
                                     directory ? directory : "",
                                     producer ? producer : "",
                                     image->path,
                                     image_build_time(image),
                                     set_contains(&repeated, live->file) ? own_symbol(session->program, live) : NULL};
        struct unit *source = project_claim(session->project, &origin);
        if (source) {
            modules_track(session, source, live);
            pending |= unit_is_pending(source);
        }
    }
    set_clear(&seen);
    set_clear(&repeated);
    return pending;
}

void loader_claim_again(void *session) {
    claim_units(session, 0);
    session_status_changed(session);
}

void loader_dormant(void *session, const struct string_list *files) {
    if (((struct session *)session)->ready)
        session_emit(session,
                     &(struct event){
                         .kind = EVENT_QUEUED,
                         .files = *files,
                         .message = "This code is not loaded in the game. A plugin gets its edits when it is loaded."});
}

/* If a newcomer has turned out to be pending, the project has opened a round, whose end lets the thread go on. */
void loader_scanned(void *session) {
    struct session *self = session;
    for (size_t i = 0; i < self->units.count; i++) {
        const struct tracked_unit *tracked = self->units.items[i];
        if (tracked->live && list_contains(&self->newcomers, tracked->live->module) &&
            unit_is_pending(tracked->source) && round_is_busy(self->round))
            return;
    }
    loader_proceed(self);
}

/* The dynamic linker knows only a variable's first address. */
static void follow_moved_variables(struct session *session, struct image *image) {
    size_t count = 0;
    const struct image_slot *slots = image_slots(image, &count);
    for (size_t i = 0; i < count; i++) {
        uint64_t pointer;
        if (!slots[i].name || !game_read(session->game, slots[i].address, &pointer, sizeof pointer))
            continue;
        uint64_t moved = program_follow_moves(session->program, pointer - slots[i].value) + slots[i].value;
        if (moved != pointer)
            game_write(session->game, slots[i].address, &moved, sizeof moved);
    }
}

/* A plugin that is unloaded and loaded again mostly gets the same address, but has lost its reloads. To tell the two
 * loads apart, a bridge leaves a number in the padding of the ELF header in the game's memory. */
static void mark_load(struct session *session, struct image *plugin) {
    uint64_t place = plugin->start + EI_PAD;
    if (game_read(session->game, place, &plugin->load_mark, sizeof plugin->load_mark) && plugin->load_mark)
        return;
    plugin->load_mark = (uint32_t)uv_hrtime() | 1;
    game_write(session->game, place, &plugin->load_mark, sizeof plugin->load_mark);
}

static bool add_file(struct session *session, struct wire_image entry, const char *reported,
                     struct diagnostic_list *notices) {
    struct loaded_file *file = memory_alloc(sizeof *file);
    *file = (struct loaded_file){string_copy(reported), entry.bias, open_image(session, reported, entry.bias, notices),
                                 true};
    list_push(&session->loaded, file);
    struct image *image = file->image;
    if (!image)
        return false;
    uint64_t runtime = game_hello(session->game)->runtime_code;
    image->is_runtime = runtime >= image->start && runtime < image->end;
    image->initial = entry.initial;
    image->tls_offset = entry.tls_offset;
    if (!image->initial && image->dwarf)
        mark_load(session, image);
    size_t first = session->program->units.count;
    program_add_image(session->program, image);
    list_push(&session->newcomers, image);
    if (session->program->generation)
        follow_moved_variables(session, image);
    bool pending = claim_units(session, first);
    if (!reported[0] || modules_have_image(session, image))
        doctor_examine_image(image, notices);
    return pending;
}

/* Generations outlive a plugin, so the runtime can't tell by itself that a callback in one was the plugin's. */
static void forget_callbacks(struct session *session, const struct image *image) {
    struct number_list addresses = {0};
    for (size_t u = 0; u < session->program->units.count; u++) {
        const struct live_unit *unit = session->program->units.items[u];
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
        game_send(session->game, WIRE_DROP_CALLBACKS, addresses.items, list_size(&addresses));
    list_clear(&addresses);
}

static bool drop_image(struct session *session, struct image *image) {
    bool had_units = false;
    for (size_t i = 0; i < session->units.count; i++) {
        struct tracked_unit *tracked = session->units.items[i];
        if (!tracked->live || tracked->live->module != image)
            continue;
        had_units = true;
        tracked->live = NULL;
        list_deinit(&tracked->warnings, diagnostic_destroy);
        project_release(session->project, tracked->source);
    }
    forget_callbacks(session, image);
    recovery_forget_image(session->recovery, image);
    list_remove(&session->newcomers, image);
    timeline_forget_module(&session->timeline, image);
    layouts_forget(session->layouts);
    program_remove_image(session->program, image);
    return had_units;
}

static bool drop_absent_files(struct session *session) {
    bool any = false;
    for (size_t i = session->loaded.count; i-- > 0;) {
        struct loaded_file *file = session->loaded.items[i];
        if (file->present)
            continue;
        any |= file->image && drop_image(session, file->image);
        list_remove(&session->loaded, file);
        loaded_file_destroy(file);
    }
    return any;
}

static struct loaded_file *find_file(struct session *session, uint64_t bias, const char *reported) {
    for (size_t i = 0; i < session->loaded.count; i++) {
        struct loaded_file *file = session->loaded.items[i];
        if (file->bias == bias && string_equal(file->reported, reported))
            return file;
    }
    return NULL;
}

DEFINE_LIST(const_wire_image_list, const struct wire_image *);

/* Marks the files that are still there, and lists the entries of those that are new. */
static void read_report(struct session *session, const char *body, size_t size, struct const_wire_image_list *fresh) {
    for (size_t i = 0; i < session->loaded.count; i++)
        session->loaded.items[i]->present = false;
    /* Generations are known from the reloads that made them, or from the journal. */
    char *sessions = path_directory(session->folder);
    for (size_t at = sizeof(struct wire_images); at + sizeof(struct wire_image) < size;) {
        const struct wire_image *entry = (const struct wire_image *)(body + at);
        const char *reported = (const char *)(entry + 1);
        struct loaded_file *file = find_file(session, entry->bias, reported);
        if (file)
            file->present = true;
        else if (!string_starts_with(reported, sessions) || !string_starts_with(path_name(reported), "generation-"))
            list_push(fresh, entry);
        at += sizeof *entry + wire_padded(entry->path_size);
    }
    free(sessions);
}

static bool brings_units(const struct session *session, size_t first_newcomer) {
    for (size_t i = first_newcomer; i < session->newcomers.count; i++)
        if (modules_have_image(session, session->newcomers.items[i]))
            return true;
    return false;
}

/* Returns false if the game's earlier reloads can't be known. */
static bool take_over(struct session *session) {
    if (!takeover_restore(session)) {
        loader_proceed(session);
        connection_give_up(session);
        return false;
    }
    for (size_t i = 0; session->commit_count && i < session->newcomers.count; i++)
        if (!session->newcomers.items[i]->initial)
            follow_moved_variables(session, session->newcomers.items[i]);
    retirement_recall_all(session);
    return true;
}

void loader_receive(struct session *session, const void *body, size_t size) {
    struct const_wire_image_list fresh = {0};
    struct diagnostic_list notices = {0};
    if (size < sizeof(struct wire_images))
        return;
    struct string_list maps = {0};
    if (!session->ready)
        project_prefix_maps(session->project, &maps);
    sources_take_prefix_maps(session->program->sources, &maps);
    list_clear(&maps);
    bool was_held = session->images_serial != 0;
    session->images_serial = ((const struct wire_images *)body)->serial;
    read_report(session, body, size, &fresh);
    bool lost_units = drop_absent_files(session), pending = false;
    size_t first = session->newcomers.count;
    for (size_t i = 0; i < fresh.count; i++) {
        const struct wire_image *entry = fresh.items[i];
        pending |= add_file(session, *entry, (const char *)(entry + 1), &notices);
    }
    list_clear(&fresh);
    if (!session->ready && !take_over(session)) {
        list_deinit(&notices, diagnostic_destroy);
        return;
    }
    safe_point_add_images(session, first, &notices);
    if (!session->ready)
        recovery_take_over(session->recovery);
    session_notice(session, &notices);
    session_status_changed(session);
    if (!session->ready) {
        session->ready = true;
        session_emit(session, &(struct event){.kind = EVENT_READY});
        loader_proceed(session);
        return;
    }
    if (pending) {
        session_reload(session, false);
    } else if (lost_units) {
        round_reconsider(session->round);
    }
    /* The game may run with an edit of a header that the plugin was built without. */
    if (!pending && session->program->generation && brings_units(session, first))
        project_await_scan(session->project);
    else if (!pending && !was_held)
        loader_proceed(session);
}
