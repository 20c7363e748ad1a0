#include "front/dap/peers/lldb_search.h"

#include "base/file.h"
#include "base/memory.h"

#include <dirent.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Higher for a better name, and 0 for another program. */
static long rank(const char *name) {
    static const char stem[] = "lldb-dap-";
    if (string_equal(name, "lldb-dap"))
        return LONG_MAX;
    if (!string_starts_with(name, stem))
        return 0;
    char *end;
    long version = strtol(name + sizeof stem - 1, &end, 10);
    return *end ? 0 : version;
}

static void search_folder(const char *folder, char **best) {
    DIR *entries = opendir(folder);
    if (!entries)
        return;
    for (struct dirent *entry; (entry = readdir(entries));) {
        if (rank(entry->d_name) <= (*best ? rank(path_name(*best)) : 0))
            continue;
        char *path = string_format("%s/%s", folder, entry->d_name);
        bool runs = access(path, X_OK) == 0;
        free(runs ? *best : path);
        if (runs)
            *best = path;
    }
    closedir(entries);
}

char *dap_find_lldb_dap(void) {
    char *folders = string_copy(getenv("PATH")), *best = NULL;
    for (char *rest = folders, *folder; (folder = strsep(&rest, ":"));)
        if (*folder == '/')
            search_folder(folder, &best);
    free(folders);
    return best;
}
