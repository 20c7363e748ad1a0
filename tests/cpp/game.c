#include "cpp/game.h"

void start_with(struct rig *rig, const char *text) {
    rig_write(rig, "game.cpp", rig_format(rig, "#include <stdio.h>\nextern \"C\" void frame();\n%s", text));
    rig_start(rig);
}

void reload_with(struct rig *rig, const char *old, const char *replacement) {
    rig_edit(rig, "game.cpp", old, replacement);
    expect_save(rig, "reloaded");
}
