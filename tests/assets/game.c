#include "assets/game.h"

void asset_game_write(struct rig *rig, const char *setup) {
    rig_write(rig, "game.c",
              rig_format(rig,
                         "#include <graft.h>\n#include <stdio.h>\n#include <string.h>\n#include <unistd.h>\n"
                         "#define WATCH(path) graft_watch(path, load, &shelf)\n"
                         "static struct shelf { int count; char loads[2000]; } shelf;\n"
                         "static void load(const char *name, void *user) {\n"
                         "    struct shelf *self = user;\n"
                         "    char text[99] = \"\";\n"
                         "    FILE *file = fopen(name, \"r\");\n"
                         "    if (fscanf(file, \"%%98s\", text) != 1) strcpy(text, \"(empty)\");\n"
                         "    fclose(file);\n"
                         "    if (!strcmp(text, \"bad\")) graft_asset_error(name, 2, \"no good\\n\");\n"
                         "    if (!strcmp(text, \"blame\")) graft_asset_error(\"other.txt\", 0, \"at fault\");\n"
                         "    if (!strcmp(text, \"crash\")) *(volatile int *)0 = 1;\n"
                         "    sprintf(self->loads + strlen(self->loads), \"%%s=%%s@v1 \", name, text);\n"
                         "}\n"
                         "void frame(void) {\n"
                         "    if (!shelf.count++) { %s }\n"
                         "    printf(\"%%s\", shelf.loads[0] ? shelf.loads : \"none\");\n"
                         "    shelf.loads[0] = 0; /* shown */\n"
                         "}\n",
                         setup));
}

void asset_game_start(struct rig *rig, const char *setup) {
    asset_game_write(rig, setup);
    rig_start(rig);
    expect_frame(rig, "none");
    /* The bridge reads the game's messages in order, so it has scanned the watches by the time that this is answered.
     */
    rig_graft(rig, 0, "eval -e ';'");
    expect_event(rig, "evaluated");
}

void expect_loads(struct rig *rig, const char *loads) {
    expect_event(rig, "assets");
    expect_frame(rig, loads);
}

void expect_load_of(struct rig *rig, const char *name, const char *text) {
    rig_write(rig, name, text);
    expect_loads(rig, rig_format(rig, "%s=%s@v1", name, text));
}
