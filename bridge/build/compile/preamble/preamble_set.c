#include "build/compile/preamble/preamble_set.h"

#include "base/file.h"
#include "base/memory.h"
#include "build/compile/compile.h"
#include "build/compile/preamble/pragmas.h"
#include "build/compile/system_paths.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    COUNT_LIMIT = 16,
    SIZE_LIMIT = 768 << 20,
    SPARE_COUNT_LIMIT = 4, /* past this, only files that are themselves edited get a preamble */
};

/* Ends every preamble. It fails to compile if packing is in force, which may come from a macro or a system header. */
static const char packing_check[] =
    "struct graft_unpacked { long double field; };\n"
    "typedef char graft_is_unpacked[__alignof__(struct graft_unpacked) == __alignof__(long double) ? 1 : -1];\n";

DEFINE_LIST(preamble_list, struct preamble *);

struct preamble_set {
    struct compiler *compiler;
    struct workspace *workspace;
    struct preamble_list all; /* the least recently used first */
    bool cache_has_failed;    /* so new preambles go into the scratch folder */
    void (*prepared)(void *user);
    void *user;
};

struct preamble_set *preamble_set_create(struct compiler *compiler, struct workspace *workspace,
                                         void (*prepared)(void *user), void *user) {
    struct preamble_set *set = memory_alloc(sizeof *set);
    *set = (struct preamble_set){.compiler = compiler, .workspace = workspace, .prepared = prepared, .user = user};
    return set;
}

void preamble_set_destroy(struct preamble_set *set) {
    list_deinit(&set->all, preamble_release);
    free(set);
}

static void forget(struct preamble *preamble) {
    if (list_remove(&preamble->set->all, preamble))
        preamble_release(preamble);
}

void preamble_set_reject(struct preamble *preamble) {
    cache_withdraw(&preamble->entry);
    forget(preamble);
}

static void choose_folder(struct preamble *preamble) {
    preamble->folder =
        preamble->entry.folder ? string_copy(preamble->entry.folder) : workspace_new_path(preamble->set->workspace);
    preamble->header = string_format("%s/graft-preamble.h", preamble->folder);
}

/* Releasing a preamble may start another compile, which looks through the set; so all leave the set first. */
static void forget_all(struct preamble_set *set, struct preamble_list *preambles) {
    for (size_t i = 0; i < preambles->count; i++)
        list_remove(&set->all, preambles->items[i]);
    list_deinit(preambles, preamble_release);
}

/* Keeps the most recently used that fit the limits, and at least one. */
static void make_room(struct preamble_set *set) {
    int64_t size = 0;
    struct preamble_list excess = {0};
    for (size_t i = set->all.count, seen = 0; i-- > 0; seen++) {
        struct preamble *preamble = set->all.items[i];
        size += preamble->size;
        if (seen && (seen >= COUNT_LIMIT || size > SIZE_LIMIT))
            list_push(&excess, preamble);
    }
    forget_all(set, &excess);
}

static int64_t precompiled_size(const struct preamble *preamble, bool is_clang) {
    char *path = toolchain_precompiled_path((struct toolchain){.is_clang = is_clang}, preamble->header);
    int64_t size = stamp_of(path).size;
    free(path);
    return size;
}

static struct preamble *find_known(const struct preamble_set *set, uint64_t key, bool for_baseline) {
    for (size_t i = 0; i < set->all.count; i++) {
        struct preamble *preamble = set->all.items[i];
        /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): list_remove() has taken out any that is freed */
        if (preamble->key == key && preamble->for_baseline == for_baseline)
            return preamble;
    }
    return NULL;
}

/* Marks what it finds as the most recently used. */
struct preamble *preamble_set_look_up(struct preamble_set *set, struct command *command, uint64_t key,
                                      bool for_baseline) {
    struct preamble *preamble = find_known(set, key, for_baseline);
    if (preamble && !footprint_holds(&preamble->footprint, false)) {
        preamble_set_reject(preamble);
        return NULL;
    }
    if (preamble) {
        list_remove(&set->all, preamble);
        list_push(&set->all, preamble);
        return preamble;
    }
    preamble = preamble_create(set, command, key, for_baseline);
    if (!preamble_load(preamble, set->workspace->cache)) {
        preamble_release(preamble);
        return NULL;
    }
    choose_folder(preamble);
    preamble->usable = preamble->traced = true;
    list_push(&set->all, preamble);
    make_room(set);
    return preamble;
}

static bool holds_unsaved_file(const struct preamble *preamble, const struct overlay *overlay) {
    for (size_t i = 0; overlay && i < overlay->count; i++)
        if (footprint_has_file(&preamble->footprint, overlay->files[i].path))
            return true;
    return false;
}

struct preamble *preamble_set_find(struct preamble_set *set, const struct compile_request *request,
                                   const struct outline *outline, size_t *offset) {
    for (size_t i = outline->cuts.count; i-- > 0;) {
        const struct cut *cut = &outline->cuts.items[i];
        struct preamble *preamble =
            preamble_set_look_up(set, request->command, cut->key, request->goal == COMPILE_BASELINE);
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
        if (!path_is_system(preamble->set->workspace->folder, spelled) &&
            pragmas_last_beyond(preamble->command, spelled))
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
    struct preamble_set *set = preamble->set;
    /* The cache may be full, or out of the compiler's reach. */
    bool blames_cache = preamble->entry.folder && result->compiler_failed;
    set->cache_has_failed |= blames_cache;
    preamble->compile = NULL;
    list_take(&preamble->dependencies, &result->dependencies);
    list_take(&preamble->warnings, &result->diagnostics);
    if (blames_cache || !take_footprint(preamble, result)) {
        forget(preamble);
    } else {
        preamble->usable = result->succeeded && !changes_meaning(preamble);
        if (!preamble->usable)
            preamble_remove_files(preamble);
        else if (preamble->entry.folder && preamble->traced && !preamble->warnings.count)
            preamble_store(preamble);
        preamble->size = precompiled_size(preamble, false) + precompiled_size(preamble, true);
        make_room(set);
    }
    if (set->prepared)
        set->prepared(set->user);
}

void preamble_set_build(struct preamble_set *set, struct compile_request request, const struct outline *outline,
                        const struct cut *cut) {
    if (strchr(set->workspace->scratch, '='))
        return;
    struct preamble *former = find_known(set, cut->key, request.for_baseline);
    if (former)
        forget(former);
    struct preamble *preamble = preamble_create(set, request.command, cut->key, request.for_baseline);
    bool is_cached = !set->cache_has_failed && preamble_reserve(preamble, set->workspace->cache);
    choose_folder(preamble);
    struct buffer text = {0};
    buffer_append(&text, outline->text.bytes, cut->offset);
    buffer_append(&text, packing_check, strlen(packing_check));
    bool written =
        (is_cached || mkdir(preamble->folder, 0700) == 0) && file_write(preamble->header, text.bytes, text.size);
    buffer_deinit(&text);
    if (!written) {
        preamble_release(preamble);
        set->cache_has_failed |= is_cached;
        if (is_cached)
            preamble_set_build(set, request, outline, cut);
        return;
    }
    request.goal = COMPILE_PREAMBLE;
    request.header = preamble->header;
    list_push(&set->all, preamble);
    preamble->compile = compile_start(set->compiler, &request, on_built, preamble);
    make_room(set);
}

/* A draft's directives change as they are typed, and only the preamble of the last ones is worth finishing. */
static void drop_unfinished(struct preamble_set *set, const struct compile_request *request) {
    struct preamble_list unfinished = {0};
    for (size_t i = set->all.count; i-- > 0;) {
        struct preamble *preamble = set->all.items[i];
        if (preamble->compile && preamble->compile->request.background && preamble->command == request->command &&
            preamble->for_baseline == request->for_baseline)
            list_push(&unfinished, preamble);
    }
    forget_all(set, &unfinished);
}

void preamble_set_prepare(struct preamble_set *set, struct command *command, const char *text,
                          enum preamble_extent extent) {
    if (extent == PREAMBLE_LIBRARIES && set->all.count >= SPARE_COUNT_LIMIT)
        return;
    struct compile_request request = {
        .command = command, .background = true, .for_baseline = extent == PREAMBLE_BASELINE};
    struct outline outline;
    outline_init(&outline, command, text);
    /* Where the longest can't be used, the next call tries a shorter one. */
    for (size_t i = outline.cuts.count; i-- > 0;) {
        const struct cut *cut = &outline.cuts.items[i];
        if (extent == PREAMBLE_LIBRARIES && !cut->only_angles)
            continue;
        const struct preamble *known = preamble_set_look_up(set, command, cut->key, request.for_baseline);
        if (!known && extent != PREAMBLE_LIBRARIES)
            drop_unfinished(set, &request);
        if (!known)
            preamble_set_build(set, request, &outline, cut);
        if (!known || known->compile || known->usable)
            break;
    }
    outline_deinit(&outline);
}

bool preamble_set_is_building(const struct preamble_set *set) {
    for (size_t i = 0; i < set->all.count; i++)
        if (set->all.items[i]->compile)
            return true;
    return false;
}
