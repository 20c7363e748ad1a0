#include "game.h"

void start_game(struct rig *rig, const char *source, const char *expected) {
    rig_start_with(rig, "game.c",
                   rig_format(rig,
                              "#include <graft.h>\n#include <stddef.h>\n#include <stdint.h>\n#include <stdio.h>\n"
                              "#include <stdlib.h>\n#include <string.h>\n%s\n"
                              "void frame(void) { static int started; if (!started++) start(); show(); }\n",
                              source));
    expect_frame(rig, expected);
}

void expect_refusal(struct rig *rig, const char *old, const char *replacement, const char *code, const char *words,
                    const char *expected) {
    expect_edit(rig, "game.c", old, replacement, "refused");
    expect_diagnostic(rig, .code = code, .file = "game.c", .at = replacement, .message = words);
    expect_frame(rig, expected);
}
