/* Files and paths, in a rig's temporary folder. */
#include "base/file.h"
#include "support/rig.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static void expect_path(char *actual, const char *expected) {
    assert_string_equal(actual, expected);
    free(actual);
}

GAME_TEST(a_written_file_is_private_and_reads_back_whole, 0) {
    const char *path = rig_path(rig, "data");
    assert_true(file_write(path, "a longer text", 13));
    assert_true(file_write(path, "a\0b", 3));
    struct stat status;
    assert_return_code(stat(path, &status), errno);
    assert_int_equal(status.st_mode & 0777, 0600);
    struct buffer contents = {0};
    assert_true(file_read(path, 3, &contents));
    assert_int_equal(contents.size, 3);
    assert_memory_equal(contents.bytes, "a\0b", 4);
    buffer_deinit(&contents);
}

GAME_TEST(a_failed_read_says_why, 0) {
    struct buffer contents = {0};
    rig_write(rig, "long", "four");
    assert_false(file_read(rig_path(rig, "long"), 3, &contents));
    assert_int_equal(errno, EFBIG);
    assert_false(file_read(rig_path(rig, "absent"), 3, &contents));
    assert_int_equal(errno, ENOENT);
    assert_false(file_read(rig->folder, 3, &contents));
    assert_int_equal(errno, EISDIR);
    buffer_deinit(&contents);
}

GAME_TEST(reading_a_fifo_does_not_block, 0) {
    struct buffer contents = {0};
    assert_return_code(mkfifo(rig_path(rig, "fifo"), 0600), errno);
    file_read(rig_path(rig, "fifo"), 100, &contents);
    assert_int_equal(contents.size, 0);
}

GAME_TEST(removing_a_folder_spares_what_its_links_name, 0) {
    rig_write(rig, "kept/file", "kept");
    rig_write(rig, "doomed/deep/file", "");
    assert_return_code(symlink("../kept", rig_path(rig, "doomed/link")), errno);
    folder_remove(rig_path(rig, "doomed"));
    assert_int_equal(access(rig_path(rig, "doomed"), F_OK), -1);
    assert_string_equal(rig_read(rig, "kept/file"), "kept");
}

GAME_TEST(a_path_resolves_as_far_as_it_exists, 0) {
    rig_write(rig, "real/src/game.c", "");
    assert_return_code(symlink("real/src", rig_path(rig, "link")), errno);
    expect_path(path_resolve(rig->folder, "./link/game.c"), rig_path(rig, "real/src/game.c"));
    expect_path(path_resolve(rig->folder, "link/../new.c"), rig_path(rig, "real/new.c"));
    expect_path(path_resolve(rig->folder, "link/new/deep.c"), rig_path(rig, "real/src/new/deep.c"));
    expect_path(path_resolve("/elsewhere", rig_path(rig, "link")), rig_path(rig, "real/src"));
    expect_path(path_resolve(NULL, "/no-such-file"), "/no-such-file");
}

TEST(a_missing_relative_path_is_in_the_current_folder) {
    char *current = path_resolve(NULL, ".");
    char *expected = string_format("%s/no-such-folder/x", string_equal(current, "/") ? "" : current);
    expect_path(path_resolve(NULL, "no-such-folder/x"), expected);
    free(expected);
    free(current);
}

TEST(a_path_splits_into_folder_and_name) {
    expect_path(path_directory("/a/b.c"), "/a");
    expect_path(path_directory("/b.c"), "/");
    expect_path(path_directory("b.c"), ".");
    assert_string_equal(path_name("/a/b.c"), "b.c");
    assert_string_equal(path_name("b.c"), "b.c");
}

TEST(the_installation_is_above_the_executable) {
    char *expected = path_resolve(GRAFT_BUILD_FOLDER, "include/graft.h");
    expect_path(path_in_installation("include/graft.h"), expected);
    free(expected);
}
