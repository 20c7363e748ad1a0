#include "build/intercept/rebuild_advice.h"

#include "base/file.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

/* `graft run --build` hands its command to a shell. */
const char *rebuild_advice(char **arguments) {
    bool is_shell = string_equal(path_name(arguments[0]), "sh") && string_equal(arguments[1], "-c") && arguments[2];
    char *name = is_shell ? memory_copy(arguments[2], strcspn(arguments[2], " ")) : string_copy(arguments[0]);
    static const char *const advice[][2] = {
        {"make", "Run the same command once with make's option -B."},
        {"gmake", "Run the same command once with make's option -B."},
        {"ninja", "Run ninja with `-t clean`, then the same command again."},
        {"cmake", "Run the same command once with `--clean-first` after `cmake --build FOLDER`."},
        {"meson", "Run `meson compile --clean` on the build's folder, then the same command again."},
    };
    const char *found = "Clean the build, then run the same command again.";
    for (size_t i = 0; i < sizeof advice / sizeof *advice; i++)
        if (string_equal(path_name(name), advice[i][0]))
            found = advice[i][1];
    free(name);
    return found;
}
