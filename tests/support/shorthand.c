/* Sequences of the rig's basic steps that many tests share. This file uses only what rig.h offers to every test. */
#include "support/rig.h"

#include <string.h>

void rig_wrap_graft(struct rig *rig, const char *name, const char *prefix) {
    rig_write(rig, name, rig_format(rig, "#!/bin/sh\n%s exec '%s' \"$@\"\n", prefix, rig->graft));
    rig->graft = rig_path(rig, name);
}

void rig_start_with(struct rig *rig, const char *name, const char *text) {
    rig_write(rig, name, text);
    rig_start(rig);
}

void rig_start_c(struct rig *rig, const char *text) {
    rig_start_with(rig, "game.c", rig_format(rig, "#include <stdio.h>\n%s", text));
}

void rig_start_cpp(struct rig *rig, const char *text) {
    rig_start_with(rig, "game.cpp", rig_format(rig, "#include <stdio.h>\nextern \"C\" void frame();\n%s", text));
}

void rig_start_main(struct rig *rig, const char *text) {
    rig_start_with(rig, "main.c", rig_format(rig, "#include <graft.h>\n#include \"frames.h\"\n%s", text));
}

const char *rig_run_frame(struct rig *rig) {
    rig_begin_frame(rig);
    return rig_take_line(rig);
}

const cJSON *expect_save(struct rig *rig, const char *kind) {
    rig_save(rig);
    return expect_event(rig, kind);
}

bool is_save_applied(struct rig *rig) {
    return string_equal(pick_text(expect_save(rig, "reloaded|refused"), "event"), "reloaded");
}

const cJSON *expect_edit(struct rig *rig, const char *name, const char *old, const char *replacement,
                         const char *kind) {
    rig_edit(rig, name, old, replacement);
    return expect_save(rig, kind);
}

void expect_applied(struct rig *rig, const char *name, const char *old, const char *replacement, const char *frame) {
    expect_edit(rig, name, old, replacement, "reloaded");
    expect_frame(rig, frame);
}

const cJSON *run_to_stop(struct rig *rig, const char *name, const char *at) {
    rig_begin_frame(rig);
    return expect_stop(rig, name, at);
}

const cJSON *resume_to(struct rig *rig, const char *command, const char *name, const char *at) {
    rig_resume(rig, command);
    return expect_stop(rig, name, at);
}

const cJSON *rig_pause(struct rig *rig) {
    rig_request(rig, "pause", "'threadId': %d", rig_game_pid(rig));
    return expect_stop(rig, NULL, NULL);
}

void expect_console(struct rig *rig, const char *text) {
    while (!strstr(pick_text(expect_dap_event(rig, "output"), "output"), text))
        continue;
}
