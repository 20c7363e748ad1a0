/* The precompiled preambles of this run.
 *
 * Most of a compile goes into reading headers that did not change. So a file's leading directives are precompiled in
 * the background, and later saves compile only the rest. A preamble is known by its flags and directives, which lets
 * units share one; it is good for as long as its footprint holds. */
#include "base/file.h"
#include "base/memory.h"
#include "build/compile/job.h"
#include "build/compile/messages.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    COUNT_LIMIT = 16,
    SIZE_LIMIT = 768 << 20,
    SPARE_COUNT_LIMIT = 4, /* past this, only files that are themselves edited get one */
};

/* Ends every preamble. It fails to compile if packing is in force, which may come from a macro or a system header. */
static const char packing_check[] =
    "struct graft_unpacked { long double field; };\n"
    "typedef char graft_is_unpacked[__alignof__(struct graft_unpacked) == __alignof__(long double) ? 1 : -1];\n";

static struct preamble *preamble_create(struct compiler *compiler, struct command *command, uint64_t key,
                                        bool as_built) {
    struct preamble *preamble = memory_alloc(sizeof *preamble);
    *preamble = (struct preamble){
        .references = 1, .key = key, .as_built = as_built, .command = command_retain(command), .compiler = compiler};
    return preamble;
}

static void remove_files(struct preamble *preamble) {
    if (preamble->entry.folder)
        cache_close(&preamble->entry);
    else if (preamble->folder)
        folder_remove(preamble->folder);
    free(preamble->folder);
    preamble->folder = NULL;
}

void preamble_release(struct preamble *self) {
    if (!self || --self->references)
        return;
    compile_cancel(self->build);
    remove_files(self);
    command_release(self->command);
    list_deinit(&self->dependencies, free);
    list_deinit(&self->warnings, diagnostic_destroy);
    footprint_deinit(&self->footprint);
    free(self->header);
    free(self);
}

static void forget(struct preamble *preamble) {
    if (list_remove(&preamble->compiler->preambles, preamble))
        preamble_release(preamble);
}

void preamble_reject(struct preamble *preamble) {
    cache_withdraw(&preamble->entry);
    forget(preamble);
}

static void choose_folder(struct preamble *preamble) {
    preamble->folder =
        preamble->entry.folder ? string_copy(preamble->entry.folder) : compiler_new_path(preamble->compiler);
    preamble->header = string_format("%s/graft-preamble.h", preamble->folder);
}

/* Releasing one may start another compile, which looks through the preambles; so all leave the list first. */
static void forget_all(struct compiler *compiler, struct preamble_list *preambles) {
    for (size_t i = 0; i < preambles->count; i++)
        list_remove(&compiler->preambles, preambles->items[i]);
    list_deinit(preambles, preamble_release);
}

/* Keeps the most recently used that fit the limits, and at least one. */
static void make_room(struct compiler *compiler) {
    int64_t size = 0;
    struct preamble_list excess = {0};
    for (size_t i = compiler->preambles.count, seen = 0; i-- > 0; seen++) {
        struct preamble *preamble = compiler->preambles.items[i];
        size += preamble->size;
        if (seen && (seen >= COUNT_LIMIT || size > SIZE_LIMIT))
            list_push(&excess, preamble);
    }
    forget_all(compiler, &excess);
}

static int64_t precompiled_size(const struct preamble *preamble, bool is_clang) {
    char *path = toolchain_precompiled_path((struct toolchain){.is_clang = is_clang}, preamble->header);
    int64_t size = stamp_of(path).size;
    free(path);
    return size;
}

static struct preamble *find_known(const struct compiler *compiler, uint64_t key, bool as_built) {
    for (size_t i = 0; i < compiler->preambles.count; i++) {
        struct preamble *preamble = compiler->preambles.items[i];
        /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): list_remove() has taken out any that is freed */
        if (preamble->key == key && preamble->as_built == as_built)
            return preamble;
    }
    return NULL;
}

/* Marks what it finds as the most recently used. */
struct preamble *preamble_look_up(struct compiler *compiler, struct command *command, uint64_t key, bool as_built) {
    struct preamble *preamble = find_known(compiler, key, as_built);
    if (preamble && !footprint_holds(&preamble->footprint, false)) {
        preamble_reject(preamble);
        return NULL;
    }
    if (preamble) {
        list_remove(&compiler->preambles, preamble);
        list_push(&compiler->preambles, preamble);
        return preamble;
    }
    preamble = preamble_create(compiler, command, key, as_built);
    if (!preamble_load(preamble)) {
        preamble_release(preamble);
        return NULL;
    }
    choose_folder(preamble);
    preamble->usable = preamble->traced = true;
    list_push(&compiler->preambles, preamble);
    make_room(compiler);
    return preamble;
}

static bool holds_unsaved_file(const struct preamble *preamble, const struct overlay *overlay) {
    for (size_t i = 0; overlay && i < overlay->count; i++)
        if (footprint_has_file(&preamble->footprint, overlay->files[i].path))
            return true;
    return false;
}

struct preamble *preamble_find(struct compiler *compiler, const struct compile_request *request,
                               const struct outline *outline, size_t *offset) {
    for (size_t i = outline_cut_count(outline); i-- > 0;) {
        const struct cut *cut = outline_cut(outline, i);
        struct preamble *preamble =
            preamble_look_up(compiler, request->command, cut->key, request->goal == COMPILE_AS_BUILT);
        if (preamble && preamble->usable && !holds_unsaved_file(preamble, request->overlay)) {
            *offset = cut->offset;
            preamble->references++;
            return preamble;
        }
    }
    return NULL;
}

/* Returns whether it is known which texts the compiler has read. */
static bool take_footprint(struct preamble *preamble, struct compile_result *result) {
    preamble->traced = result->traced;
    footprint_merge(&preamble->footprint, &result->footprint);
    for (size_t i = 0; !result->traced && i < preamble->dependencies.count; i++) {
        const char *spelled = preamble->dependencies.items[i];
        char *path =
            spelled[0] == '/' ? string_copy(spelled) : string_format("%s/%s", preamble->command->directory, spelled);
        footprint_add(&preamble->footprint, FOOTPRINT_FILE, path);
        free(path);
    }
    /* Without the list of its headers, nothing would tell when to try again. */
    return !result->compiler_failed && (result->succeeded || result->traced || preamble->dependencies.count) &&
           footprint_predates(&preamble->footprint, result->started);
}

static bool changes_meaning(const struct preamble *preamble) {
    for (size_t i = 0; i < preamble->dependencies.count; i++) {
        const char *spelled = preamble->dependencies.items[i];
        if (!path_is_system(preamble->compiler->folder, spelled) && pragmas_last_beyond(preamble->command, spelled))
            return true;
    }
    /* A warning on the directives themselves would be on the wrong file for the next unit that shares them. */
    for (size_t i = 0; i < preamble->warnings.count; i++)
        if (string_equal(preamble->warnings.items[i]->location.file, preamble->command->file))
            return true;
    return false;
}

static void on_built(void *user, struct compile_result *result) {
    struct preamble *preamble = user;
    struct compiler *compiler = preamble->compiler;
    /* The cache may be full, or out of the compiler's reach. */
    bool blames_cache = preamble->entry.folder && result->compiler_failed;
    compiler->cache_has_failed |= blames_cache;
    preamble->build = NULL;
    list_take(&preamble->dependencies, &result->dependencies);
    list_take(&preamble->warnings, &result->diagnostics);
    if (blames_cache || !take_footprint(preamble, result)) {
        forget(preamble);
    } else {
        preamble->usable = result->succeeded && !changes_meaning(preamble);
        if (!preamble->usable)
            remove_files(preamble);
        else if (preamble->entry.folder && preamble->traced && !preamble->warnings.count)
            preamble_store(preamble);
        preamble->size = precompiled_size(preamble, false) + precompiled_size(preamble, true);
        make_room(compiler);
    }
    if (compiler->prepared)
        compiler->prepared(compiler->user);
}

void preamble_build(struct compiler *compiler, struct compile_request request, const struct outline *outline,
                    const struct cut *cut) {
    if (strchr(compiler->scratch, '='))
        return;
    struct preamble *former = find_known(compiler, cut->key, request.as_built);
    if (former)
        forget(former);
    struct preamble *preamble = preamble_create(compiler, request.command, cut->key, request.as_built);
    bool is_cached = preamble_reserve(preamble);
    choose_folder(preamble);
    struct buffer text = {0};
    buffer_append(&text, outline->text.bytes, cut->offset);
    buffer_append(&text, packing_check, strlen(packing_check));
    bool written =
        (is_cached || mkdir(preamble->folder, 0700) == 0) && file_write(preamble->header, text.bytes, text.size);
    buffer_deinit(&text);
    if (!written) {
        preamble_release(preamble);
        compiler->cache_has_failed |= is_cached;
        if (is_cached)
            preamble_build(compiler, request, outline, cut);
        return;
    }
    request.goal = COMPILE_PREAMBLE;
    request.header = preamble->header;
    list_push(&compiler->preambles, preamble);
    preamble->build = compile_start(compiler, &request, on_built, preamble);
    make_room(compiler);
}

/* A draft's directives change as they are typed, and only the last are worth finishing. */
static void drop_unfinished(struct compiler *compiler, const struct compile_request *request) {
    struct preamble_list unfinished = {0};
    for (size_t i = compiler->preambles.count; i-- > 0;) {
        struct preamble *preamble = compiler->preambles.items[i];
        if (preamble->build && preamble->build->request.background && preamble->command == request->command &&
            preamble->as_built == request->as_built)
            list_push(&unfinished, preamble);
    }
    forget_all(compiler, &unfinished);
}

void compiler_prepare(struct compiler *compiler, struct command *command, const char *text,
                      enum preamble_extent extent) {
    if (extent == PREAMBLE_LIBRARIES && compiler->preambles.count >= SPARE_COUNT_LIMIT)
        return;
    struct compile_request request = {.command = command, .background = true, .as_built = extent == PREAMBLE_AS_BUILT};
    struct outline outline;
    outline_init(&outline, command, text);
    /* Where the longest can't be used, the next call tries a shorter one. */
    for (size_t i = outline_cut_count(&outline); i-- > 0;) {
        const struct cut *cut = outline_cut(&outline, i);
        if (extent == PREAMBLE_LIBRARIES && !cut->only_angles)
            continue;
        const struct preamble *known = preamble_look_up(compiler, command, cut->key, request.as_built);
        if (!known && extent != PREAMBLE_LIBRARIES)
            drop_unfinished(compiler, &request);
        if (!known)
            preamble_build(compiler, request, &outline, cut);
        if (!known || known->build || known->usable)
            break;
    }
    outline_deinit(&outline);
}

bool compiler_is_preparing(const struct compiler *compiler) {
    for (size_t i = 0; i < compiler->preambles.count; i++)
        if (compiler->preambles.items[i]->build)
            return true;
    return false;
}
