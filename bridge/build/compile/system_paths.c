#include "build/compile/system_paths.h"

#include "base/memory.h"

#include <string.h>

bool path_is_system(const char *project_folder, const char *path) {
    static const char *const roots[] = {"/usr/include/",   "/usr/lib/",   "/usr/lib64/", "/usr/local/include/",
                                        "/usr/local/lib/", "/usr/share/", "/lib/",       "/nix/store/",
                                        "/gnu/store/",     "/opt/rh/",    "/dev/"};
    for (size_t i = 0; i < sizeof roots / sizeof *roots; i++)
        if (string_starts_with(path, roots[i]))
            return !string_starts_with(project_folder, roots[i]) || !string_starts_with(path, project_folder);
    if (project_folder[1] && string_starts_with(path, project_folder))
        return false;
    /* The headers of a compiler that is installed anywhere else. */
    return strstr(path, "/lib/gcc/") || strstr(path, "/lib/clang/") || strstr(path, "/include/c++/") ||
           strstr(path, "/sysroot/usr/include/");
}
