/* The compiler, the linker or the game's loader fails. The user gets one message, and the same save then works. */
#include "faults/scene.h"

#include <signal.h>

static void expect_recovery(struct rig *rig, int version) {
    expect_version(rig, 0, 2);
    rig_set_text(rig, "game.c", rig_read(rig, "game.c"));
    expect_save(rig, "reloaded");
    expect_version(rig, version, 3);
    expect_clean_end(rig);
}

static void expect_failure(struct rig *rig, const char *code, const char *message) {
    expect_event(rig, "failed");
    expect_only(rig, code, message);
}

/* The compiler's child lives on, and keeps the compiler's output open. */
GAME_TEST(the_compiler_is_killed, RUN | DAP) {
    scene_start(rig);
    scene_edit(rig);
    kill(scene_save_until(rig, "compile"), SIGKILL);
    expect_failure(rig, "compiler-failed", "signal 9");
    expect_recovery(rig, 1);
}

GAME_TEST(the_linker_is_killed, GCC) {
    scene_start(rig);
    scene_edit(rig);
    kill(scene_save_until(rig, "link"), SIGKILL);
    expect_failure(rig, "link-failed", "Killed");
    expect_recovery(rig, 1);
}

GAME_TEST(the_next_save_ends_a_tool_that_hangs, GCC) {
    scene_start(rig);
    scene_edit(rig);
    pid_t compiler = scene_save_until(rig, "compile");
    scene_edit(rig);
    scene_save_until(rig, "link");
    expect_end(rig, compiler);
    scene_edit(rig);
    expect_recovery(rig, 3);
}

static void save_with_broken_tool(struct rig *rig, const char *tool, const char *script, const char *code,
                                  const char *message) {
    const char *working = rig_read(rig, tool);
    rig_write(rig, tool, script);
    scene_edit(rig);
    rig_save(rig);
    expect_failure(rig, code, message);
    rig_write(rig, tool, working);
}

GAME_TEST(the_compiler_is_missing, GCC) {
    scene_start(rig);
    rig_shell(rig, 0, "mv tools/cc tools/away");
    scene_edit(rig);
    rig_save(rig);
    expect_failure(rig, "compiler-missing", "tools/cc");
    rig_shell(rig, 0, "mv tools/away tools/cc");
    expect_recovery(rig, 1);
}

GAME_TEST(the_compiler_succeeds_with_half_an_object, GCC) {
    scene_start(rig);
    save_with_broken_tool(rig, "tools/cc",
                          "#!/bin/sh\ngcc \"$@\" || exit\n"
                          "for word; do case $word in *.o) truncate --size 999 \"$word\" ;; esac; done\n",
                          "bad-object", "cut off");
    expect_recovery(rig, 1);
}

GAME_TEST(the_linker_succeeds_with_half_a_generation, GCC) {
    scene_start(rig);
    save_with_broken_tool(rig, "tools/ld",
                          "#!/bin/sh\nPATH=${PATH#*:} ld \"$@\" || exit\n"
                          "for word; do case $word in --output=*) truncate --size 999 \"${word#*=}\" ;; esac; done\n",
                          "link-failed", "cut off");
    expect_recovery(rig, 1);
}

GAME_TEST(the_game_has_no_descriptor_left_for_dlopen, RUN | DAP) {
    scene_write(rig);
    rig_edit(rig, "game.c", "#include <stdio.h>", "#include <stdio.h>\n#include <sys/resource.h>");
    rig_edit(rig, "game.c", "/* mischief */",
             "struct rlimit limit;\n"
             "getrlimit(RLIMIT_NOFILE, &limit);\n"
             "limit.rlim_cur = world->frames ? limit.rlim_max : 3;\n"
             "setrlimit(RLIMIT_NOFILE, &limit);");
    rig_save(rig);
    rig_start(rig);
    expect_version(rig, 0, 1);
    scene_edit(rig);
    rig_save(rig);
    expect_failure(rig, "load-failed", "Too many open files");
    expect_recovery(rig, 1);
}
