#include "unit/offline_game.h"

#include "base/file.h"
#include "base/memory.h"
#include "binary/elf/slots.h"
#include "binary/program/version.h"
#include "build/compile/toolchain.h"
#include "build/link/linker.h"
#include "patch/code/object.h"
#include "patch/code/running_code.h"

#include <stdlib.h>
#include <string.h>

enum {
    IMAGE_DISTANCE = 0x10000000, /* the executable is loaded at this address, and each generation as much further */
    RUNTIME_ADDRESS = 0x1000000, /* of memory for the runtime's state, the thread-locals and the stack */
    RUNTIME_SIZE = 0x100000,
    RUNTIME_CODE = RUNTIME_ADDRESS + 2 * RUNTIME_SIZE,
    LIBC_CODE = RUNTIME_CODE + RUNTIME_SIZE,
    THREAD_POINTER = RUNTIME_ADDRESS + RUNTIME_SIZE / 2,
    STACK_ADDRESS = THREAD_POINTER + 0x1000,
    FRAME_SIZE = 0x1000,
    TLS_ROOM = -2 * WIRE_TLS_ROOM,
    TLS_OFFSET = -WIRE_TLS_ROOM,
};

struct offline_file {
    char *path;
    struct string_list texts; /* by generation; the last is the edit's */
    struct string_list flags;
    struct live_unit *unit; /* null for a header */
    bool is_in_edit;
};
DEFINE_LIST(offline_file_list, struct offline_file);

struct region {
    uint64_t address, size;
    char *bytes;
};
DEFINE_LIST(region_list, struct region);

/* What a struct snapshot points at. */
struct paused_game {
    struct wire_hello hello;
    struct wire_paused pause;
    struct wire_thread thread;
    struct frame frames[8 + 1];
    struct stack stack;
    struct snapshot snapshot;
};

struct offline_game {
    char *folder;
    struct offline_file_list files;
    struct model *model; /* null before the build */
    struct region_list regions;
    struct target_memory memory;

    /* Of the latest edit. */
    struct patch_request request;
    struct patch *patch;
    struct diagnostic_list diagnostics;
    struct buffer codes;
    struct pause_planner *planner;
    struct pause_plan *pause_plan;
    struct paused_game paused;
};

/* ---- Memory ---- */

static char *find_bytes(const struct offline_game *game, uint64_t address, size_t size) {
    list_for_each (region, &game->regions)
        if (address - region->address < region->size && size <= region->address + region->size - address)
            return region->bytes + (address - region->address);
    return NULL;
}

void *offline_bytes(struct offline_game *game, uint64_t address, size_t size) {
    void *bytes = find_bytes(game, address, size);
    assert_non_null(bytes);
    return bytes;
}

static bool read_memory(void *game, uint64_t address, void *bytes, size_t size) {
    const char *found = find_bytes(game, address, size);
    if (found)
        memcpy(bytes, found, size);
    return found;
}

static void add_region(struct offline_game *game, uint64_t address, uint64_t size) {
    list_push(&game->regions, (struct region){address, size, memory_alloc(size)});
}

/* Does the dynamic linker's work, except that pointers to other images stay null. */
static struct image *load(struct offline_game *game, const char *path) {
    const char *error;
    struct image *image = image_create(path, path, game->regions.count * IMAGE_DISTANCE, &error);
    assert_non_null(image);
    add_region(game, image->start, image->end - image->start);
    const char *file = elf_rawfile(image->elf, NULL);
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(image->elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD && segment.p_filesz)
            memcpy(offline_bytes(game, image->bias + segment.p_vaddr, segment.p_filesz), file + segment.p_offset,
                   segment.p_filesz);
    size_t count;
    const struct image_slot *slots = image_slots(image, &count);
    for (size_t i = 0; i < count; i++)
        if (!slots[i].name)
            memcpy(offline_bytes(game, slots[i].address, sizeof(uint64_t)), &slots[i].value, sizeof(uint64_t));
    return image;
}

static void apply_writes(struct offline_game *game, const struct commit *commit) {
    struct wire_write write;
    for (size_t at = 0; at < commit->writes.size; at += sizeof write + wire_padded(write.size)) {
        memcpy(&write, commit->writes.bytes + at, sizeof write);
        const unsigned char *fresh = (const unsigned char *)commit->writes.bytes + at + sizeof write;
        unsigned char *bytes = offline_bytes(game, write.address, write.size);
        for (size_t i = 0; i < write.size; i++)
            bytes[i] = (unsigned char)((bytes[i] & write.keep) | (fresh[i] & ~write.keep));
    }
}

/* The runtime's code is at addresses that no frame has. */
static void clear_traps(struct offline_game *game) {
    const struct wire_resume_state state = {.return_traps = RUNTIME_CODE,
                                            .continuation_return = RUNTIME_CODE - 1,
                                            .code_trap_return = RUNTIME_CODE - 2,
                                            .parked_return = RUNTIME_CODE - 3};
    memcpy(offline_bytes(game, RUNTIME_ADDRESS, sizeof state), &state, sizeof state);
}

/* ---- Files and the build ---- */

struct offline_game *offline_create(void) {
    struct offline_game *game = memory_alloc(sizeof *game);
    char folder[] = "/tmp/graft-offline-XXXXXX";
    assert_non_null(mkdtemp(folder));
    game->folder = path_resolve(NULL, folder);
    game->memory = (struct target_memory){game, read_memory};
    add_region(game, RUNTIME_ADDRESS, RUNTIME_SIZE);
    clear_traps(game);
    return game;
}

static void forget_patch(struct offline_game *game) {
    pause_planner_destroy(game->planner);
    patch_destroy(game->patch);
    list_deinit(&game->diagnostics, diagnostic_destroy);
    game->planner = NULL;
    game->pause_plan = NULL;
    game->patch = NULL;
}

void offline_destroy(struct offline_game *game) {
    forget_patch(game);
    model_destroy(game->model);
    list_for_each (file, &game->files) {
        list_deinit(&file->texts, free);
        list_deinit(&file->flags, free);
        free(file->path);
    }
    list_for_each (region, &game->regions)
        free(region->bytes);
    list_clear(&game->files);
    list_clear(&game->regions);
    buffer_deinit(&game->codes);
    folder_remove(game->folder);
    free(game->folder);
    free(game);
}

static struct offline_file *find_file(const struct offline_game *game, const char *name) {
    list_for_each (file, &game->files)
        if (string_equal(path_name(file->path), name))
            return file;
    return NULL;
}

static struct offline_file *get_file(const struct offline_game *game, const char *name) {
    struct offline_file *file = find_file(game, name);
    assert_non_null(file);
    return file;
}

static char **latest_text(const struct offline_file *file) {
    return &file->texts.items[file->texts.count - 1];
}

void offline_write(struct offline_game *game, const char *name, const char *text) {
    assert_null(game->model);
    struct offline_file *file =
        list_push(&game->files, (struct offline_file){.path = string_format("%s/%s", game->folder, name)});
    list_push(&file->texts, string_copy(text));
    list_push(&file->texts, string_copy(text));
    assert_true(file_write(file->path, text, strlen(text)));
}

void offline_add_flag(struct offline_game *game, const char *name, const char *flag) {
    list_push(&get_file(game, name)->flags, string_copy(flag));
}

/* Empties `arguments`. */
static void run(const struct offline_game *game, struct string_list *arguments) {
    struct process_result result;
    if (!process_run(&(struct process_options){.arguments = arguments->items, .directory = game->folder}, &result))
        fail_msg("%s failed: %s", arguments->items[0], buffer_string(&result.errors));
    process_result_deinit(&result);
    list_deinit(arguments, free);
}

enum object_kind {
    OBJECT_BUILD,
    OBJECT_BASELINE,
    OBJECT_GENERATION
};

/* Returns the object's path, which the caller frees. */
static char *compile(const struct offline_game *game, const struct offline_file *file, enum object_kind kind) {
    const struct toolchain gcc = {.version = 9}; /* the flags are the same for all later versions */
    struct string_list arguments = {0};
    char *object = string_format("%s.o", file->path);
    arguments_add(&arguments, "gcc", "-c", "-g", file->path, "-o", object, NULL);
    arguments_add_all(&arguments, arch.entry_room_flags);
    for (size_t i = 0; i < file->flags.count; i++)
        arguments_add(&arguments, file->flags.items[i], NULL);
    if (kind == OBJECT_BASELINE)
        toolchain_add_baseline(gcc, &arguments);
    if (kind == OBJECT_GENERATION)
        toolchain_add_generation(gcc, &(struct command){.flags = file->flags}, &arguments);
    run(game, &arguments);
    return object;
}

static struct buffer compile_to_memory(const struct offline_game *game, const struct offline_file *file,
                                       enum object_kind kind) {
    struct buffer contents = {0};
    char *path = compile(game, file, kind);
    assert_true(file_read(path, OBJECT_SIZE_LIMIT, &contents));
    free(path);
    return contents;
}

/* The executable is linked without libraries or start files, which takes a fraction of the time. */
static void build_once(struct offline_game *game) {
    if (game->model)
        return;
    struct string_list arguments = {0};
    char *path = string_format("%s/game", game->folder);
    arguments_add(&arguments, "ld", "-pie", "-e", "0", "--defsym=__dso_handle=_DYNAMIC",
                  "--unresolved-symbols=ignore-all", "-o", path, NULL);
    list_for_each (file, &game->files)
        if (!string_ends_with(file->path, ".h"))
            list_push(&arguments, compile(game, file, OBJECT_BUILD));
    run(game, &arguments);

    game->model = model_create();
    struct program *program = game->model->program;
    struct image *image = load(game, path);
    image->initial = true;
    image->tls_offset = TLS_OFFSET;
    program_add_image(program, image);
    for (size_t i = 0; i < program->units.count; i++) {
        struct live_unit *unit = program->units.items[i];
        unit->source = (struct unit *)game; /* the planners only ask whether a unit has a source */
        get_file(game, path_name(unit->file))->unit = unit;
    }
    free(path);
}

/* ---- Edits ---- */

void offline_touch(struct offline_game *game, const char *name) {
    build_once(game);
    get_file(game, name)->is_in_edit = true;
}

void offline_edit(struct offline_game *game, const char *name, const char *old, const char *fresh) {
    offline_touch(game, name);
    forget_patch(game);
    struct offline_file *file = get_file(game, name);
    char *text = *latest_text(file), *at = strstr(text, old);
    assert_non_null(at);
    char *edited = *latest_text(file) = string_format("%.*s%s%s", (int)(at - text), text, fresh, at + strlen(old));
    free(text);
    assert_true(file_write(file->path, edited, strlen(edited)));
    list_for_each (other, &game->files)
        other->is_in_edit |= strstr(*latest_text(other), name) != NULL;
}

static const char *read_text(void *game, const char *path, unsigned generation) {
    const struct offline_file *file = find_file(game, path_name(path));
    return file && generation < file->texts.count ? file->texts.items[generation] : NULL;
}

static const struct answer *find_no_lambdas(void *game, const struct live_unit *unit, const char *file,
                                            unsigned generation) {
    (void)game, (void)unit, (void)file, (void)generation;
    return NULL;
}

struct patch_request *offline_request(struct offline_game *game) {
    struct patch_request *request = &game->request;
    if (request->objects.count)
        return request;
    build_once(game);
    *request =
        (struct patch_request){.model = game->model, .texts = {read_text, game, find_no_lambdas}, .tls_room = TLS_ROOM};
    list_for_each (file, &game->files)
        if (file->is_in_edit && file->unit)
            list_push(&request->objects,
                      (struct patch_object){.unit = file->unit,
                                            .path = file->path,
                                            .contents = compile_to_memory(game, file, OBJECT_GENERATION)});
    return request;
}

struct patch *offline_plan(struct offline_game *game) {
    forget_patch(game);
    return game->patch = patch_plan(offline_request(game), &game->diagnostics);
}

struct match *offline_match(struct offline_game *game, const char *name) {
    list_for_each (unit, &game->patch->plan->units)
        list_for_each (match, &(*unit)->matches)
            if (string_equal((*match)->fresh->name, name))
                return *match;
    fail_msg("The edit defines no `%s`.", name);
    abort();
}

const char *offline_codes(struct offline_game *game) {
    buffer_deinit(&game->codes);
    list_for_each (diagnostic, game->pause_plan ? &game->pause_plan->diagnostics : &game->diagnostics)
        buffer_format(&game->codes, "%s%s", game->codes.size ? " " : "",
                      diagnostic_describe((*diagnostic)->kind)->code);
    return buffer_string(&game->codes);
}

struct identity *offline_identity(struct offline_game *game, const char *name) {
    build_once(game);
    struct program *program = game->model->program;
    list_for_each (unit, &program->units)
        list_for_each (definition, &program_version(program, *unit)->definitions)
            if (string_equal((*definition)->name, name))
                return (*definition)->identity;
    fail_msg("The game has no `%s`.", name);
    abort();
}

int *offline_ints(struct offline_game *game, const char *name) {
    const struct identity *variable = offline_identity(game, name);
    uint64_t base = variable->current->kind == DEFINITION_THREAD_LOCAL ? THREAD_POINTER : 0;
    return offline_bytes(game, base + variable->address, variable->current->size);
}

/* ---- Pauses ---- */

static void check_link(void *user, struct process_result *result) {
    (void)user;
    if (!process_succeeded(result))
        fail_msg("%s", linker_explain(result));
}

static bool owns_file(void *game, const char *path) {
    return find_file(game, path_name(path));
}

static const struct facts *find_no_facts(void *game, const struct definition *function, bool with_destructors) {
    (void)game, (void)function, (void)with_destructors;
    return NULL;
}

static enum comparison compare_nothing(void *game, const struct definition *live, const struct definition *fresh) {
    (void)game, (void)live, (void)fresh;
    return COMPARISON_AWAITED;
}

static struct new_continuation find_no_continuation(void *game, const struct definition *fresh) {
    (void)game, (void)fresh;
    return (struct new_continuation){0};
}

static void load_generation(struct offline_game *game) {
    struct patch *patch = game->patch && !game->patch->plan->applied ? game->patch : offline_plan(game);
    if (patch->verdict != VERDICT_READY)
        fail_msg("The edit is not ready: %s", offline_codes(game));
    char *path = string_format("%s/generation-%u.so", game->folder, patch->plan->generation);
    uv_loop_t loop;
    uv_loop_init(&loop);
    assert_non_null(linker_start(&loop, path, &patch->binding.objects, &(struct string_list){0}, 0, PRIORITY_NORMAL,
                                 check_link, NULL));
    uv_run(&loop, UV_RUN_DEFAULT);
    uv_loop_close(&loop);
    assert_true(plan_locate(patch->plan, load(game, path)));
    free(path);
    struct call_sources sources = {.user = game,
                                   .owns = owns_file,
                                   .facts = find_no_facts,
                                   .compare_surroundings = compare_nothing,
                                   .continuation = find_no_continuation};
    game->planner = pause_planner_create(game->model, patch->plan->generation, patch_location(patch), sources);
}

uint64_t offline_return_slot(const struct offline_game *game, size_t frame) {
    return game->paused.frames[frame].return_slot;
}

/* Each call is in the middle of its function's newest code. */
static struct frame make_frame(struct offline_game *game, const char *name, size_t index) {
    const struct definition *function = offline_identity(game, name)->current;
    uint64_t pc = function->address + function->size / 2, cfa = STACK_ADDRESS + (index + 1) * FRAME_SIZE;
    struct frame frame = {.pc = pc, .site = pc - 1, .cfa = cfa, .return_slot = cfa - 8, .image = function->image};
    frame.registers[WIRE_SP] = cfa - FRAME_SIZE;
    frame.known = 1U << WIRE_SP;
    return frame;
}

struct pause_plan *offline_pause(struct offline_game *game, struct offline_pause pause) {
    if (!game->planner || game->patch->plan->applied)
        load_generation(game);
    struct paused_game *paused = &game->paused;
    *paused =
        (struct paused_game){.hello = {.resume_state = RUNTIME_ADDRESS, .tls_room = TLS_ROOM},
                             .pause = {.place = pause.is_interrupted ? WIRE_STOP_ANYWHERE : WIRE_STOP_POLL,
                                       .thread_count = 1,
                                       .stuck_thread = pause.stuck_thread,
                                       .coroutines_unseen = pause.coroutines_unseen},
                             .thread = {.id = 1, .interrupted = pause.is_interrupted, .thread_pointer = THREAD_POINTER},
                             .stack = {.thread = &paused->thread, .frames = paused->frames, .complete = true},
                             .snapshot = {.hello = &paused->hello,
                                          .pause = &paused->pause,
                                          .threads = &paused->thread,
                                          .stacks = &paused->stack,
                                          .stack_count = !pause.stuck_thread,
                                          .at_safe_point = !pause.is_interrupted,
                                          .has_safe_point = true,
                                          .memory = &game->memory,
                                          .now = pause.now}};
    for (size_t i = 0; pause.stack[i]; i++)
        paused->frames[paused->stack.count++] = make_frame(game, pause.stack[i], i);
    paused->frames[paused->stack.count++] = (struct frame){.pc = LIBC_CODE, .site = LIBC_CODE - 1};
    paused->frames[0].interrupted = pause.is_interrupted;
    if (pause.calls_have_returned)
        clear_traps(game);
    game->pause_plan = pause_planner_examine(game->planner, game->patch, &paused->snapshot);
    apply_writes(game, &game->pause_plan->at_once);
    return game->pause_plan;
}

struct pause_planner *offline_pause_planner(struct offline_game *game) {
    return game->planner;
}

void offline_add_baselines(struct offline_game *game) {
    assert_int_equal(game->pause_plan->verdict, VERDICT_NEEDS);
    assert_int_equal(game->pause_plan->need, PAUSE_NEEDS_BASELINES);
    list_for_each (unit, &game->pause_plan->baselines) {
        struct buffer object = compile_to_memory(game, get_file(game, path_name((*unit)->unit->file)), OBJECT_BASELINE);
        plan_add_baseline(game->patch->plan, *unit, &object);
    }
}

const struct commit *offline_commit(struct offline_game *game) {
    assert_int_equal(game->pause_plan->verdict, VERDICT_READY);
    assert_true(pause_planner_complete_commit(game->planner));
    apply_writes(game, &game->pause_plan->commit);
    bool migrates = game->patch->migration;
    struct timeline_step *step = timeline_step_create(game->patch->plan, migrates, &(struct string_list){0});
    plan_adopt(game->patch->plan);
    timeline_add(&game->model->timeline, step, migrates, 0);
    list_for_each (file, &game->files) {
        list_push(&file->texts, string_copy(*latest_text(file)));
        file->is_in_edit = false;
    }
    return &game->pause_plan->commit;
}

const struct commit *offline_reload(struct offline_game *game) {
    offline_pause(game, (struct offline_pause){0});
    return offline_commit(game);
}
