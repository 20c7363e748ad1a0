/* The bridge's side of build/preload/overlay.c: sets a compile up to see unsaved texts and to leave a trace, and turns
 * that trace into a footprint. Both lie in the folder STEM.overlay. */
#include "build/preload/overlay.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/system.h"
#include "build/compile/job.h"
#include "build/compile/messages.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    TRACE_LIMIT = 64 << 20
};

const char *overlay_text(const struct overlay *overlay, const char *path) {
    for (size_t i = 0; overlay && i < overlay->count; i++)
        if (string_equal(overlay->files[i].path, path))
            return overlay->files[i].text;
    return NULL;
}

/* LD_PRELOAD has no way to quote a space or a colon, so the library goes by a link. */
static bool link_library(const char *folder) {
    char *library = path_in_installation("lib/libgraft-overlay.so"), *link = string_format("%s/library.so", folder);
    bool linked = !strpbrk(link, " :") && access(library, R_OK) == 0 && symlink(library, link) == 0;
    free(link);
    free(library);
    return linked;
}

/* Takes over `path`. */
static bool write_text(char *path, const char *text) {
    bool written = file_write(path, text, strlen(text));
    free(path);
    return written;
}

void overlay_begin(struct compile *compile) {
    const struct overlay *overlay = compile->request.overlay;
    char *folder = compile->overlay_folder = string_format("%s.overlay", compile->stem);
    bool good = mkdir(folder, 0700) == 0 && link_library(folder) &&
                write_text(string_format("%s/%s", folder, OVERLAY_TRACE), "");
    for (size_t i = 0; good && overlay && i < overlay->count; i++)
        good = write_text(string_format("%s/%zu", folder, i), overlay->files[i].text);
    if (!good)
        overlay_end(compile);
}

void overlay_end(struct compile *compile) {
    if (compile->overlay_folder)
        folder_remove(compile->overlay_folder);
    free(compile->overlay_folder);
    compile->overlay_folder = NULL;
}

void overlay_add_variables(const struct compile *compile, const char *preload, struct string_list *variables) {
    const struct overlay *overlay = compile->request.overlay;
    const char *folder = compile->overlay_folder;
    if (!folder)
        return;
    list_push(variables, string_format("LD_PRELOAD=%s/library.so%s%s", folder, *preload ? ":" : "", preload));
    list_push(variables, string_format("%s=%s", OVERLAY_FOLDER_VARIABLE, folder));
    for (size_t i = 0; overlay && i < overlay->count; i++)
        list_push(variables, string_format("%s%zu=%s", OVERLAY_FILE_VARIABLE, i, overlay->files[i].path));
}

static bool is_transient(const struct compiler *compiler, const char *path) {
    return compiler_owns(compiler, path) || system_is_virtual(path);
}

static bool is_dependency(const struct compile *compile, const char *path) {
    const struct string_list *listed = &compile->result.dependencies;
    for (size_t i = 0; i < listed->count; i++)
        if (string_equal(path_name(listed->items[i]), path_name(path)))
            return true;
    return string_equal(path_name(compile->request.command->source), path_name(path));
}

static enum footprint_kind kind_of(const struct compiler *compiler, char record, const char *path) {
    if (record != OVERLAY_ABSENT)
        return FOOTPRINT_FILE;
    return path_is_system(compiler->folder, path) ? FOOTPRINT_ABSENT_IN_SYSTEM : FOOTPRINT_ABSENT;
}

bool overlay_read_trace(const struct compile *compile, const char *input, struct footprint *footprint) {
    const struct compiler *compiler = compile->compiler;
    char *file = compile->overlay_folder ? string_format("%s/%s", compile->overlay_folder, OVERLAY_TRACE) : NULL;
    struct buffer trace = {0};
    struct string_set added = {0};
    bool is_whole = file && file_read(file, TRACE_LIMIT, &trace), has_input = false;
    for (size_t at = 0; at + 1 < trace.size; at += strlen(trace.bytes + at) + 1) {
        char kind = trace.bytes[at], *path = trace.bytes + at + 1;
        has_input |=
            (kind == OVERLAY_OPENED || kind == OVERLAY_REPLACED) && string_equal(path_name(path), path_name(input));
        /* Unsaved text is accounted for by way of the dependencies, which lack what the assembler reads. */
        is_whole &= kind != OVERLAY_REPLACED || is_dependency(compile, path);
        if (kind == OVERLAY_REPLACED || set_contains(&added, path) || is_transient(compiler, path))
            continue;
        set_add(&added, path);
        footprint_add(footprint, kind_of(compiler, kind, path), path);
        is_whole &= kind != OVERLAY_OPENED || access(path, F_OK) == 0;
    }
    set_clear(&added);
    buffer_deinit(&trace);
    free(file);
    return is_whole && has_input;
}
