/* The folder of objects and generations can't be written. The user hears why, and the same save works afterwards. */
#include "faults/scene.h"

#include <errno.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static void preload_disk(struct rig *rig) {
    rig_shell(rig, 0, "gcc -D_GNU_SOURCE -DSWITCH=\"\\\"$ROOT/fault\\\"\" -shared -fPIC -o disk.so '%s' -ldl",
              GRAFT_SOURCE_FOLDER "/tests/faults/game/disk.c");
    rig_wrap_graft(rig, "tools/preload", rig_format(rig, "LD_PRELOAD='%s/disk.so'", rig->folder));
}

static void set_fault(struct rig *rig, int error, const char *part) {
    assert_return_code(symlink(rig_format(rig, "%d%s", error, part), rig_path(rig, "fault")), errno);
}

static void expect_no_room(struct rig *rig, int error) {
    scene_edit(rig);
    expect_save(rig, "failed");
    expect_only(rig, "folder-unwritable", strerror(error));
}

static void expect_same_save_to_work(struct rig *rig, int version) {
    expect_version(rig, version - 1, 2 * version);
    rig_set_text(rig, "game.c", rig_read(rig, "game.c"));
    expect_save(rig, "reloaded");
    expect_version(rig, version, 2 * version + 1);
}

GAME_TEST(the_folder_is_full_or_read_only_for_each_file_in_turn, GCC | CLANG) {
    static const struct {
        int error;
        const char *part;
    } faults[] = {{ENOSPC, "/"}, {EROFS, "/"}, {ENOSPC, ".o"}, {ENOSPC, "/generation-"}, {EROFS, "/generation-"}};
    scene_write(rig);
    preload_disk(rig);
    rig_start(rig);
    expect_version(rig, 0, 1);
    for (int i = 0; i < (int)(sizeof faults / sizeof *faults); i++) {
        set_fault(rig, faults[i].error, faults[i].part);
        expect_no_room(rig, faults[i].error);
        unlink(rig_path(rig, "fault"));
        expect_same_save_to_work(rig, i + 1);
    }
    expect_clean_end(rig);
}

GAME_TEST(the_folder_fills_up_while_ld_runs, GCC) {
    scene_write(rig);
    preload_disk(rig);
    rig_start(rig);
    expect_version(rig, 0, 1);
    scene_edit(rig);
    scene_save_until(rig, "link");
    set_fault(rig, ENOSPC, "/");
    scene_release(rig);
    expect_event(rig, "failed");
    expect_only(rig, "folder-unwritable", strerror(ENOSPC));
    unlink(rig_path(rig, "fault"));
    expect_same_save_to_work(rig, 1);
}

GAME_TEST(the_folder_is_full_from_the_start, GCC) {
    preload_disk(rig);
    set_fault(rig, ENOSPC, "/");
    const char *said = rig_graft(rig, 1, "run -- true");
    expect_contains(rig, said, strerror(ENOSPC));
    expect_contains(rig, said, "/tmp is writable and has room");
}

/* The events' file stays below the limit. */
GAME_TEST(a_limit_on_the_size_of_files_does_not_kill_the_bridge, GCC) {
    scene_start(rig);
    struct rlimit before;
    rig_edit(rig, "game.c", "void frame", "char ballast[1 << 20] = {1};\nvoid frame");
    scene_edit(rig);
    pid_t compiler = scene_save_until(rig, "compile");
    assert_return_code(prlimit(compiler, RLIMIT_FSIZE, NULL, &before), errno);
    assert_return_code(prlimit(rig->graft_pid, RLIMIT_FSIZE, &(struct rlimit){1 << 19, before.rlim_max}, NULL), errno);
    scene_release(rig);
    expect_event(rig, "failed");
    expect_only(rig, "folder-unwritable", strerror(EFBIG));
    assert_return_code(prlimit(rig->graft_pid, RLIMIT_FSIZE, &before, NULL), errno);
    expect_same_save_to_work(rig, 1);
}
