#include "reload/folders.h"

#include "base/file.h"
#include "base/memory.h"
#include "wire/folder.h"

#include <stdlib.h>
#include <string.h>

char *folders_make_own(char **error) {
    *error = NULL;
    char parent[WIRE_FOLDER_SIZE];
    if (!wire_folder(parent)) {
        *error = string_format("%s is not a private folder of yours. Remove it, or run `chmod 700` on it.", parent);
        return NULL;
    }
    char *folder = string_format("%s/session-%d", parent, getpid());
    /* LD_PRELOAD has no way to quote a space or a colon, so the runtime goes by a link. */
    char *runtime = path_in_installation("lib/libgraft.so"), *link = string_format("%s/libgraft.so", folder);
    folder_remove(folder);
    if (access(runtime, R_OK) < 0)
        *error = string_format("Graft's runtime %s can't be read: %s. Install Graft again.", runtime, strerror(errno));
    else if (mkdir(folder, 0700) < 0 || symlink(runtime, link) < 0)
        *error =
            string_format("%s can't be made: %s. Check that /tmp is writable and has room.", folder, strerror(errno));
    free(link);
    free(runtime);
    if (*error) {
        free(folder);
        return NULL;
    }
    return folder;
}

/* The XDG Base Directory Specification has a relative path ignored. */
char *folders_find_cache(void) {
    const char *base = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (base && base[0] == '/')
        return string_format("%s/graft", base);
    return home && home[0] == '/' ? string_format("%s/.cache/graft", home) : NULL;
}
