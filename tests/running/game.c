#include "game.h"

#include <unistd.h>

const char *main_name(struct rig *rig) {
    return access(rig_path(rig, "main.cpp"), F_OK) == 0 ? "main.cpp" : "main.c";
}

void write_main(struct rig *rig, const char *name, const char *text) {
    rig_write(rig, "window.h",
              "#include <stdbool.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n"
              "#ifdef __cplusplus\nextern \"C\" {\n#endif\n"
              "bool is_open(void);\nbool is_due(void);\nvoid close_window(void);\n"
              "#ifdef __cplusplus\n}\n#endif\n");
    rig_write(rig, string_equal(name, "main.c") ? "window.c" : "window.cpp",
              "#include <graft.h>\n#include \"frames.h\"\n#include \"window.h\"\n"
              "static enum frame_request request;\nstatic bool is_closed;\n"
              "bool is_open(void) {\n"
              "    request = is_closed ? FRAME_QUIT : frame_request();\n"
              "    if (request == FRAME_NONE)\n        graft_poll();\n"
              "    return request != FRAME_QUIT;\n}\n"
              "bool is_due(void) { return request == FRAME_RUN; }\n"
              "void close_window(void) { is_closed = true; }\n");
    rig_write(rig, name, rig_format(rig, "#include \"window.h\"\n%s", text));
}

void expect_undo_or_redo(struct rig *rig, const char *command) {
    rig_graft(rig, 0, "%s", command);
    expect_event(rig, "reloaded");
    expect_no_diagnostic(rig, .severity = "warning");
}

void start_c_loop(struct rig *rig, const char *text) {
    write_main(rig, "main.c", text);
    rig_start(rig);
}

void start_cpp_loop(struct rig *rig, const char *text) {
    write_main(rig, "main.cpp", text);
    rig_start(rig);
}

void edit_main(struct rig *rig, const char *old, const char *replacement) {
    rig_edit(rig, main_name(rig), old, replacement);
}

void expect_reload_without_warning(struct rig *rig) {
    expect_save(rig, "reloaded");
    expect_no_diagnostic(rig, .severity = "warning");
}

void expect_main_edit(struct rig *rig, const char *old, const char *replacement, const char *frame) {
    edit_main(rig, old, replacement);
    expect_reload_without_warning(rig);
    expect_frame(rig, frame);
}

void expect_ending(struct rig *rig, const char *line, int status) {
    rig_ask_to_quit(rig);
    expect_line(rig, line);
    expect_game_end(rig, status);
}
