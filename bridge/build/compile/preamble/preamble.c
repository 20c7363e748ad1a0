#include "build/compile/preamble/preamble.h"

#include "base/file.h"
#include "base/memory.h"
#include "build/compile/toolchain.h"

#include <stdlib.h>
#include <string.h>

struct preamble *preamble_create(struct preamble_set *set, struct command *command, uint64_t key, bool for_baseline) {
    struct preamble *preamble = memory_alloc(sizeof *preamble);
    *preamble = (struct preamble){
        .references = 1, .key = key, .for_baseline = for_baseline, .command = command_retain(command), .set = set};
    return preamble;
}

void preamble_remove_files(struct preamble *preamble) {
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
    compile_cancel(self->compile);
    preamble_remove_files(self);
    command_release(self->command);
    list_deinit(&self->dependencies, free);
    list_deinit(&self->warnings, diagnostic_destroy);
    footprint_deinit(&self->footprint);
    free(self->header);
    free(self);
}

static uint64_t hash_text(uint64_t hash, const char *text) {
    return memory_hash(hash, text, text ? strlen(text) : 0);
}

/* A preamble in the cache is named by all that decides its contents but is no file: its key, Graft's version and flags,
 * the program that the compiler's name leads to, and the variables that compilers read. The files, the compiler's own
 * among them, are in its footprint, which is stored with it. */
static uint64_t entry_name(const struct preamble *preamble, const char *cache) {
    static const char *const variables[] = {"CPATH",           "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH",
                                            "GCC_EXEC_PREFIX", "COMPILER_PATH",  "CCC_OVERRIDE_OPTIONS"};
    char *program = command_program(preamble->command);
    uint64_t hash = hash_text(hash_text(preamble->key + preamble->for_baseline, program), GRAFT_VERSION);
    free(program);
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++)
        hash = hash_text(hash, getenv(variables[i]));
    struct string_list flags = {0};
    toolchain_add_generation((struct toolchain){0}, preamble->command, &flags);
    for (size_t i = 0; i < flags.count; i++)
        hash = hash_text(hash, flags.items[i]);
    list_deinit(&flags, free);
    /* A precompiled header holds the paths of its own files. */
    return hash_text(hash, cache);
}

bool preamble_reserve(struct preamble *preamble, const char *cache) {
    return cache && cache_create(&preamble->entry, cache, entry_name(preamble, cache));
}

/* The notes are the dependencies, each with its NUL, then an empty one, then the footprint. */
void preamble_store(const struct preamble *preamble) {
    struct buffer notes = {0};
    for (size_t i = 0; i < preamble->dependencies.count; i++)
        buffer_append(&notes, preamble->dependencies.items[i], strlen(preamble->dependencies.items[i]) + 1);
    buffer_append(&notes, "", 1);
    buffer_append(&notes, preamble->footprint.records.bytes, preamble->footprint.records.size);
    cache_publish(&preamble->entry, &notes);
    buffer_deinit(&notes);
}

bool preamble_load(struct preamble *preamble, const char *cache) {
    struct buffer *notes = &preamble->footprint.records;
    if (!cache || !cache_open(&preamble->entry, cache, entry_name(preamble, cache), notes))
        return false;
    size_t at = 0;
    for (; at < notes->size && notes->bytes[at]; at += strlen(notes->bytes + at) + 1)
        list_push(&preamble->dependencies, string_copy(notes->bytes + at));
    if (at >= notes->size)
        return false;
    buffer_consume(notes, at + 1);
    if (footprint_holds(&preamble->footprint, true))
        return true;
    cache_withdraw(&preamble->entry);
    return false;
}
