#include "reload/game.h"

void start_with(struct rig *rig, const char *text) {
    rig_write(rig, "game.c", rig_format(rig, "#include <stdio.h>\n%s", text));
    rig_start(rig);
}

void reload_with(struct rig *rig, const char *old, const char *replacement) {
    rig_edit(rig, "game.c", old, replacement);
    expect_save(rig, "reloaded");
}
