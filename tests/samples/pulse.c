#include "pulse.h"

#include <string.h>

void pulse_start(struct rig *rig, const char *options) {
    rig_write(rig, "build.sh",
              "#!/bin/sh\n"
              "tar -C '" GRAFT_SOURCE_FOLDER "/samples/pulse' --exclude=./build -c . | tar -x &&\n"
              "cmake -S . -B build -DCMAKE_C_FLAGS=-Werror -DCMAKE_PREFIX_PATH='" GRAFT_BUILD_FOLDER "' &&\n"
              "cmake --build build -j2");
    rig_write(rig, "status", "");
    rig_write(rig, "start",
              rig_format(rig, "#!/bin/sh\nSDL_VIDEODRIVER=dummy exec build/pulse --report status %s\n", options));
    rig->program = "./start";
    rig_start(rig);
    pulse_run(rig, "SDL_SetWindowSize(game.window, 96, 54);"); /* which takes far less time to draw */
}

const char *pulse_field(struct rig *rig, const char *name) {
    const char *line = rig_shell(rig, 0, "tail -n 0 -f status | sed -n '2{s/^/ /p;q}'");
    const char *key = rig_format(rig, " %s=", name);
    expect_contains(rig, line, key);
    const char *value = strstr(line, key) + strlen(key);
    return rig_format(rig, "%.*s", (int)strcspn(value, " \n"), value);
}

const char *pulse_run(struct rig *rig, const char *statements) {
    rig_graft(rig, 0, "eval --scope game.c -e '%s'", statements);
    return pick_text(expect_event(rig, "evaluated"), "output");
}
