#include "project.h"

#include <string.h>

/* Both C++ units define twice(), which g++ 12 fails to link without help. */
void write_sources(struct rig *rig) {
    rig_write(rig, "engine/engine.h",
              "inline int twice(int n) { return 2 * n; }\n"
              "int speed();\n");
    rig_write(rig, "engine/engine.cpp",
              "#include \"engine.h\"\n"
              "int speed() { return twice(5); }\n");
    rig_write(rig, "engine/CMakeLists.txt", "add_library(engine STATIC engine.cpp)\n");
    rig_write(rig, "game.cpp",
              "#include \"engine/engine.h\"\n"
              "#include <stdio.h>\n"
              "static int frames;\n"
              "extern \"C\" void frame() { printf(\"old %d %d\", twice(++frames), speed()); }\n");
}

void install_graft(struct rig *rig) {
    rig_shell(rig, 0, "cmake --install '" GRAFT_BUILD_FOLDER "' --prefix \"$ROOT/staged\"; mv staged tools");
    rig->graft = rig_path(rig, "tools/bin/graft");
}

void expect_reloads(struct rig *rig) {
    rig_start(rig);
    expect_frame(rig, "old 2 10");
    expect_edit(rig, "game.cpp", "old", "new", "reloaded");
    expect_applied(rig, "engine/engine.cpp", "5", "6", "new 4 12");
    rig_quit(rig);
}

void expect_plain_program(struct rig *rig, const char *program) {
    const char *contents = rig_shell(rig, 0, "readelf --wide --syms --dynamic --sections %s", program);
    expect_contains(rig, contents, " frame\n");
    assert_null(strstr(contents, "graft"));
    assert_null(strstr(contents, "patchable"));
}
