/* The cache of precompiled preambles.
 *
 * Most of a compile goes into reading headers that did not change. So a file's leading directives are precompiled in
 * the background, and later saves compile only the rest. A preamble is known by its flags and directives, which lets
 * units share one; it is good for as long as every header in it has the same stamp. */
#include "base/file.h"
#include "base/memory.h"
#include "compile/job.h"
#include "compile/lexer.h"
#include "compile/messages.h"
#include "compile/stamp.h"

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

void preamble_release(void *preamble) {
    struct preamble *self = preamble;
    if (!self || --self->references)
        return;
    compile_cancel(self->build);
    folder_remove(self->folder);
    command_release(self->command);
    list_deinit(&self->dependencies, free);
    list_deinit(&self->warnings, diagnostic_destroy);
    buffer_deinit(&self->stamps);
    free(self->folder);
    free(self->header);
    free(self);
}

static void forget(struct preamble *preamble) {
    list_remove(&preamble->compiler->preambles, preamble);
    preamble_release(preamble);
}

static struct stamp dependency_stamp(const struct preamble *preamble, size_t index) {
    const char *spelled = preamble->dependencies.items[index];
    if (spelled[0] == '/')
        return stamp_of(spelled);
    char *path = string_format("%s/%s", preamble->command->directory, spelled);
    struct stamp stamp = stamp_of(path);
    free(path);
    return stamp;
}

static bool is_current(const struct preamble *preamble) {
    const struct stamp *stamps = (const struct stamp *)preamble->stamps.bytes;
    for (size_t i = 0; i < preamble->dependencies.count; i++)
        if (!stamp_equal(stamps[i], dependency_stamp(preamble, i)))
            return false;
    return true;
}

/* Marks what it finds as the most recently used, and drops it if it is out of date. */
static struct preamble *look_up(struct compiler *compiler, uint64_t key) {
    for (size_t i = 0; i < compiler->preambles.count; i++) {
        struct preamble *preamble = compiler->preambles.items[i];
        if (preamble->key != key)
            continue;
        if (!is_current(preamble)) {
            forget(preamble);
            return NULL;
        }
        list_remove(&compiler->preambles, preamble);
        list_push(&compiler->preambles, preamble);
        return preamble;
    }
    return NULL;
}

struct preamble *preamble_find(struct compiler *compiler, const struct outline *outline, size_t *offset) {
    for (size_t i = outline_cut_count(outline); i-- > 0;) {
        struct preamble *preamble = look_up(compiler, outline_cut(outline, i)->key);
        if (preamble && preamble->usable) {
            *offset = outline_cut(outline, i)->offset;
            preamble->references++;
            return preamble;
        }
    }
    return NULL;
}

static bool holds(struct token token, const char *text) {
    return memmem(token.start, token.length, text, strlen(text)) != NULL;
}

/* Whether a header leaves a pragma in force for the files after it. A precompiled header would lose it. */
static bool leaves_pragma(const char *text) {
    static const char *const lasting[] = {"pack", "diagnostic", "optimize", "target", "visibility", "STDC", "scalar_"};
    struct lexer lexer = lexer_start(text);
    int depth = 0, pushed_macros = 0;
    for (struct token token; (token = lexer_next(&lexer)).kind != TOKEN_END;) {
        struct lexer inside = lexer_enter(token);
        if (token.kind != TOKEN_DIRECTIVE || !token_is(lexer_next(&inside), "pragma"))
            continue;
        int step = holds(token, "push") - holds(token, "pop");
        for (size_t i = 0; !depth && !step && i < sizeof lasting / sizeof *lasting; i++)
            if (holds(token, lasting[i]))
                return true;
        *(holds(token, "_macro") ? &pushed_macros : &depth) += step;
    }
    return depth || pushed_macros;
}

static bool file_has(const struct command *command, const char *spelled, bool (*test)(const char *text)) {
    char *path = path_resolve(command->directory, spelled);
    struct buffer text = {0};
    bool found = file_read(path, SOURCE_SIZE_LIMIT, &text) && test(buffer_string(&text));
    buffer_deinit(&text);
    free(path);
    return found;
}

static bool tunes_warnings(const char *text) {
    return strstr(text, "GCC diagnostic") != NULL;
}

bool preamble_may_cause(const struct command *command, const struct list *diagnostics) {
    for (size_t i = 0; i < diagnostics->count; i++) {
        const struct diagnostic *message = diagnostics->items[i];
        const char *file = message->location.file;
        if (file && strstr(message->message, " [-W") && !string_equal(path_name(file), path_name(command->source)) &&
            file_has(command, file, tunes_warnings))
            return true;
    }
    return false;
}

/* Keeps the most recently used that fit the limits, and at least one. */
static void make_room(struct compiler *compiler) {
    int64_t size = 0;
    for (size_t i = compiler->preambles.count, seen = 0; i-- > 0; seen++) {
        struct preamble *preamble = compiler->preambles.items[i];
        size += preamble->size;
        if (seen && (seen >= COUNT_LIMIT || size > SIZE_LIMIT))
            forget(preamble);
    }
}

static int64_t precompiled_size(const struct preamble *preamble, bool is_clang) {
    char *path = toolchain_precompiled_path((struct toolchain){.is_clang = is_clang}, preamble->header);
    int64_t size = stamp_of(path).size;
    free(path);
    return size;
}

static void on_built(void *user, struct compile_result *result) {
    struct preamble *preamble = user;
    preamble->build = NULL;
    preamble->usable = result->succeeded;
    list_take(&preamble->dependencies, &result->dependencies);
    list_take(&preamble->warnings, &result->diagnostics);
    /* Without the list of its headers, nothing would tell when to try again. */
    bool trusted = !result->compiler_failed && (result->succeeded || preamble->dependencies.count);
    for (size_t i = 0; i < preamble->dependencies.count; i++) {
        const char *spelled = preamble->dependencies.items[i];
        struct stamp stamp = dependency_stamp(preamble, i);
        buffer_append(&preamble->stamps, &stamp, sizeof stamp);
        trusted &= stamp.changed < result->started || stamp.changed > stamp_now();
        if (!path_is_system(preamble->compiler->folder, spelled) && file_has(preamble->command, spelled, leaves_pragma))
            preamble->usable = false;
    }
    /* A warning on the directives themselves would be on the wrong file for the next unit that shares them. */
    for (size_t i = 0; i < preamble->warnings.count; i++)
        if (string_equal(((struct diagnostic *)preamble->warnings.items[i])->location.file, preamble->command->file))
            preamble->usable = false;
    if (!preamble->usable)
        folder_remove(preamble->folder);
    preamble->size = precompiled_size(preamble, false) + precompiled_size(preamble, true);
    if (trusted)
        make_room(preamble->compiler);
    else
        forget(preamble);
}

static void build(struct compiler *compiler, struct command *command, const struct outline *outline,
                  const struct cut *cut) {
    struct preamble *preamble = memory_alloc(sizeof *preamble);
    *preamble = (struct preamble){.references = 1,
                                  .key = cut->key,
                                  .folder = compiler_new_path(compiler),
                                  .command = command_retain(command),
                                  .compiler = compiler};
    preamble->header = string_format("%s/graft-preamble.h", preamble->folder);
    struct buffer text = {0};
    buffer_append(&text, outline->text.bytes, cut->offset);
    buffer_append(&text, packing_check, strlen(packing_check));
    bool written = mkdir(preamble->folder, 0700) == 0 && file_write(preamble->header, text.bytes, text.size);
    buffer_deinit(&text);
    if (!written) {
        preamble_release(preamble);
        return;
    }
    struct compile_request request = {command, COMPILE_PREAMBLE, .background = true, .header = preamble->header};
    list_push(&compiler->preambles, preamble);
    preamble->build = compile_start(compiler, &request, on_built, preamble);
    make_room(compiler);
}

/* A draft's directives change as they are typed, and only the last are worth finishing. */
static void drop_unfinished(struct compiler *compiler, const struct command *command) {
    for (size_t i = compiler->preambles.count; i-- > 0;) {
        struct preamble *preamble = compiler->preambles.items[i];
        if (preamble->build && preamble->command == command)
            forget(preamble);
    }
}

void compiler_prepare(struct compiler *compiler, struct command *command, const char *text,
                      enum preamble_extent extent) {
    if (strchr(compiler->scratch, '=') ||
        (extent == PREAMBLE_LIBRARIES && compiler->preambles.count >= SPARE_COUNT_LIMIT))
        return;
    struct outline outline;
    outline_init(&outline, command, text);
    /* Where the longest can't be used, the next call tries a shorter one. */
    for (size_t i = outline_cut_count(&outline); i-- > 0;) {
        const struct cut *cut = outline_cut(&outline, i);
        if (extent == PREAMBLE_LIBRARIES && !cut->only_angles)
            continue;
        const struct preamble *known = look_up(compiler, cut->key);
        if (!known && extent == PREAMBLE_WHOLE)
            drop_unfinished(compiler, command);
        if (!known)
            build(compiler, command, &outline, cut);
        if (!known || known->build || known->usable)
            break;
    }
    outline_deinit(&outline);
}

bool compiler_is_preparing(const struct compiler *compiler) {
    for (size_t i = 0; i < compiler->preambles.count; i++)
        if (((const struct preamble *)compiler->preambles.items[i])->build)
            return true;
    return false;
}
