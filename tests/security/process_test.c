/* What Graft does to the game's process and leaves on the disk gives nobody more rights than they had. */
#include "support/rig.h"
#include "wire/folder.h"

#include <string.h>

static const char game[] = "#include <stdio.h>\n"
                           "static const int step = 1;\n"
                           "static struct world { int frames; } world;\n"
                           "void frame(void) { printf(\"%d\", world.frames += *(volatile const int *)&step); }\n";

static void reload_code_constant_and_layout(struct rig *rig) {
    rig_start_with(rig, "game.c", game);
    expect_frame(rig, "1");
    expect_edit(rig, "game.c", "step = 1", "step = 10", "reloaded");
    expect_applied(rig, "game.c", "int frames;", "long added; int frames;", "11");
}

GAME_TEST(no_page_is_left_writable_and_executable, GCC | CLANG) {
    reload_code_constant_and_layout(rig);
    rig_write(rig, "try.c", "void snippet(void *context) { (void)context; }\n");
    rig_graft(rig, 0, "eval try.c");
    const char *maps = rig_shell(rig, 0, "cat /proc/%d/maps", rig_game_pid(rig));
    expect_contains(rig, maps, "/generation-");
    assert_null(strstr(maps, "wxp "));
    assert_null(strstr(maps, "wxs "));
}

GAME_TEST(generations_and_caches_are_private_whatever_the_umask, GCC | CLANG) {
    char folder[WIRE_FOLDER_SIZE];
    assert_true(wire_folder(folder));
    rig_wrap_graft(
        rig, "careless",
        rig_format(rig, "umask 0\nTMPDIR='%s/temporary' XDG_CACHE_HOME='%s/cache'", rig->folder, rig->folder));
    rig_shell(rig, 0, "mkdir temporary cache");
    reload_code_constant_and_layout(rig);
    rig_await_prepared(rig);
    const char *session = rig_format(rig, "%s/session-%d", folder, rig->graft_pid);
    const char *generations = rig_format(rig, "%s/generations-%d", folder, rig_game_pid(rig));
    assert_string_equal(rig_shell(rig, 0, "stat -c %%a %s %s %s", folder, session, generations), "700\n700\n700\n");
    assert_string_equal(rig_shell(rig, 0, "grep -o '/.*/generation-' /proc/%d/maps | sort -u", rig_game_pid(rig)),
                        rig_format(rig, "%s/generation-\n", generations));
    assert_string_equal(rig_shell(rig, 0, "find temporary cache -mindepth 1 -maxdepth 1 -printf '%%p %%m'"),
                        "cache/graft 700");
}

/* The kernel marks a program as set-uid whenever it starts with another effective user or group than the real one.
 * Only root can bring that about; for anyone else the game says so in the kernel's place. */
static const char privileged[] =
    "#include <dirent.h>\n"
    "#include <graft.h>\n"
    "#include <stdio.h>\n"
    "#include <stdlib.h>\n"
    "#include <sys/auxv.h>\n"
    "#include <unistd.h>\n"
    "unsigned long __getauxval(unsigned long);\n"
    "unsigned long getauxval(unsigned long type) {\n"
    "    return type == AT_SECURE && getenv(\"PRETEND\") ? 1 : __getauxval(type);\n"
    "}\n"
    "static void run(void *ran) { *(int *)ran = 1; }\n"
    "int main(void) {\n"
    "    char socket[64];\n"
    "    int threads = -2, ran = 0;\n"
    "    for (DIR *tasks = opendir(\"/proc/self/task\"); readdir(tasks);) threads++;\n"
    "    snprintf(socket, sizeof socket, \"/tmp/graft-%d/game-%d\", geteuid(), getpid());\n"
    "    graft_guard(run, &ran);\n"
    "    printf(\"threads %d, socket %d, ran %d\\n\", threads, access(socket, F_OK) == 0, ran + graft_poll());\n"
    "}\n";

GAME_TEST(the_runtime_stays_off_in_a_set_uid_program, GCC) {
    rig_write(rig, "main.c", privileged);
    rig_build(rig);
    expect_contains(rig, rig_graft(rig, 0, "run -- build/game"), "threads 2, socket 1, ran 1");
    const char *said = rig_graft(rig, 0, "run --events events -- %s build/game",
                                 geteuid() == 0 ? "setpriv --egid 65534 --keep-groups" : "env PRETEND=1");
    expect_contains(rig, said, "threads 1, socket 0, ran 1");
    assert_null(strstr(rig_read(rig, "events"), "ready"));
}
