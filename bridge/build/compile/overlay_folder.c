#include "build/compile/overlay_folder.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/system.h"
#include "build/compile/system_paths.h"
#include "build/preload/overlay.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    TRACE_LIMIT = 64 << 20
};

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

char *overlay_folder_create(const char *stem, const struct overlay *overlay) {
    char *folder = string_format("%s.overlay", stem);
    bool good = mkdir(folder, 0700) == 0 && link_library(folder) &&
                write_text(string_format("%s/%s", folder, OVERLAY_TRACE), "");
    for (size_t i = 0; good && overlay && i < overlay->count; i++)
        good = write_text(string_format("%s/%zu", folder, i), overlay->files[i].text);
    if (good)
        return folder;
    overlay_folder_destroy(folder);
    return NULL;
}

void overlay_folder_destroy(char *folder) {
    if (folder)
        folder_remove(folder);
    free(folder);
}

void overlay_folder_set_variables(const char *folder, const struct overlay *overlay, struct string_list *environment) {
    static const char name[] = "LD_PRELOAD=";
    const char *others = "";
    for (size_t i = 0; i < environment->count; i++)
        if (string_starts_with(environment->items[i], name))
            others = environment->items[i] + strlen(name);
    environment_set(environment, string_format("%s%s/library.so%s%s", name, folder, *others ? ":" : "", others));
    environment_set(environment, string_format("%s=%s", OVERLAY_FOLDER_VARIABLE, folder));
    for (size_t i = 0; overlay && i < overlay->count; i++)
        environment_set(environment, string_format("%s%zu=%s", OVERLAY_FILE_VARIABLE, i, overlay->files[i].path));
}

static bool is_transient(const struct workspace *workspace, const char *path) {
    return workspace_is_named_in(workspace, path) || system_is_virtual(path);
}

static bool is_dependency(const struct command *command, const struct string_list *listed, const char *path) {
    for (size_t i = 0; i < listed->count; i++)
        if (string_equal(path_name(listed->items[i]), path_name(path)))
            return true;
    return string_equal(path_name(command->source), path_name(path));
}

static enum footprint_kind kind_of(const struct workspace *workspace, char record, const char *path) {
    if (record != OVERLAY_ABSENT)
        return FOOTPRINT_FILE;
    return path_is_system(workspace->folder, path) ? FOOTPRINT_ABSENT_IN_SYSTEM : FOOTPRINT_ABSENT;
}

bool overlay_folder_read_trace(const char *folder, const struct workspace *workspace, const struct command *command,
                               const char *input, struct compile_result *result) {
    char *file = string_format("%s/%s", folder, OVERLAY_TRACE);
    struct buffer trace = {0};
    struct string_set added = {0};
    bool is_whole = file_read(file, TRACE_LIMIT, &trace), has_input = false;
    for (size_t at = 0; at + 1 < trace.size; at += strlen(trace.bytes + at) + 1) {
        char kind = trace.bytes[at], *path = trace.bytes + at + 1;
        has_input |=
            (kind == OVERLAY_OPENED || kind == OVERLAY_REPLACED) && string_equal(path_name(path), path_name(input));
        /* An unsaved text is later compared only if it is among the dependencies, and those lack the files that the
         * assembler reads. */
        is_whole &= kind != OVERLAY_REPLACED || is_dependency(command, &result->dependencies, path);
        if (kind == OVERLAY_REPLACED || set_contains(&added, path) || is_transient(workspace, path))
            continue;
        set_add(&added, path);
        footprint_add(&result->footprint, kind_of(workspace, kind, path), path);
        is_whole &= kind != OVERLAY_OPENED || access(path, F_OK) == 0;
    }
    set_clear(&added);
    buffer_deinit(&trace);
    free(file);
    return is_whole && has_input;
}
