#include "features/doctor/age_check.h"

#include "base/file.h"
#include "base/memory.h"
#include "build/compile/stamp.h"
#include "features/doctor/findings.h"

#include <stdlib.h>
#include <string.h>

struct age_check {
    int64_t built; /* nanoseconds since the epoch */
    struct string_list *newer;
};

static void add_if_newer(struct age_check *check, const char *file) {
    if (stamp_of(file).modified > check->built)
        strings_add(check->newer, file);
}

/* One newer header is enough to call for a build, so the scan stops at the first unit that has one. */
static bool on_scanned(void *user, size_t index, const struct string_list *files) {
    (void)index;
    struct age_check *check = user;
    for (size_t i = 0; files && i < files->count; i++)
        add_if_newer(check, files->items[i]);
    return !check->newer->count;
}

/* Shortens `folder` to its nearest parent that holds `path`. The root becomes "". */
static void widen_to_hold(char *folder, const char *path) {
    for (char *slash; (slash = strrchr(folder, '/')); *slash = '\0')
        if (string_starts_with(path, folder) && (path[strlen(folder)] == '/' || !path[strlen(folder)]))
            return;
}

/* Where the project's headers are taken to be: in the nearest folder that holds all sources and the folder that they
 * were compiled in. If that is the root, the current folder is searched in its place. */
static char *find_project_root(const struct command_list *commands) {
    char *folder = path_resolve(NULL, commands->items[0]->directory);
    for (size_t i = 0; i < commands->count; i++)
        widen_to_hold(folder, commands->items[i]->file);
    if (*folder)
        return folder;
    free(folder);
    return path_resolve(NULL, ".");
}

void doctor_find_newer_files(const struct image *image, const struct const_string_list *sources,
                             const struct command_list *commands, const struct database *database,
                             struct string_list *newer) {
    struct timespec built = image_build_time(image);
    struct age_check check = {(int64_t)built.tv_sec * 1000000000 + built.tv_nsec, newer};
    for (size_t i = 0; i < sources->count; i++)
        add_if_newer(&check, sources->items[i]);
    if (newer->count || !commands->count)
        return;
    /* The debug info won't do in place of the compiler: it doesn't name a header that holds only macros. */
    char *root = find_project_root(commands);
    if (header_scan_newest(database, root, 0) > check.built)
        header_scan_run(commands, on_scanned, &check);
    free(root);
}

/* The remedy of this diagnostic is worded for a game that runs, so it is cut off the message. */
void doctor_report_newer_files(struct diagnostic_list *findings, const struct string_list *newer) {
    struct diagnostic *finding = doctor_report_files(findings, DIAGNOSTIC_SOURCE_NEWER, newer,
                                                     "changed after the program was built. Build it again.");
    if (finding)
        finding->message[strlen(finding->message) - strlen(diagnostic_describe(finding->kind)->remedy) - 1] = '\0';
}
