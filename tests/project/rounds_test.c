/* Which units a save makes pending, and how they are grouped. */
#include "harness.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void start(struct harness *harness, struct rig *rig) {
    harness_init(harness, rig);
    rig_write(rig, "include/inner.h", "#define SPEED 1\n");
    rig_write(rig, "outer.h", "#include \"inner.h\"\n");
    rig_write(rig, "a.c", "#include \"outer.h\"\nint value(void) { return SPEED; }\n");
    rig_write(rig, "b.c", "#include \"outer.h\"\nint b = SPEED;\n");
    rig_write(rig, "c.c", "int c;\n");
    harness_list(harness, "a.c b.c c.c", "-I../include");
}

static void start_scanned(struct harness *harness, struct rig *rig) {
    start(harness, rig);
    harness_open(harness, "a.c b.c c.c");
    harness_rest(harness);
}

GAME_TEST(a_header_reaches_all_its_users, GCC | CLANG | RUN | DAP) {
    struct harness harness;
    start_scanned(&harness, rig);
    harness_save(&harness, "include/inner.h", "#define SPEED 7\n");
    expect_round(&harness, "[a.c b.c]*");
    assert_string_equal(harness_value(&harness, "a.c"), "7");
    harness_apply(&harness);
    assert_false(unit_is_pending(harness.units.items[0]));
    assert_string_equal(project_text(harness.project, rig_path(rig, "include/inner.h"), 0), "#define SPEED 1\n");
    assert_string_equal(project_text(harness.project, rig_path(rig, "include/inner.h"), 1), "#define SPEED 7\n");
    harness_deinit(&harness);
}

GAME_TEST(a_header_saved_before_the_scan_waits_for_it, RUN | DAP) {
    struct harness harness;
    start(&harness, rig);
    rig_write(rig, "tools/hold", "../b.c -M ");
    harness_open(&harness, "a.c b.c c.c");
    harness_save(&harness, "include/inner.h", "#define SPEED 7\n");
    while (!harness_commands(&harness, "a.c -MD"))
        harness_turn(&harness);
    harness_await_held(&harness);
    harness_release(&harness);
    expect_round(&harness, "[a.c b.c]*");
    harness_deinit(&harness);
}

GAME_TEST(a_source_does_not_wait_for_the_scan, RUN | DAP) {
    struct harness harness;
    start(&harness, rig);
    rig_write(rig, "tools/hold", " -M ");
    harness_open(&harness, "a.c b.c c.c");
    harness_save(&harness, "c.c", "int c = 2;\n");
    expect_round(&harness, "[c.c]*");
    harness_deinit(&harness);
}

GAME_TEST(files_saved_together_are_one_edit_while_the_first_round_waits_for_the_scan, RUN | DAP) {
    struct harness harness;
    start(&harness, rig);
    rig_write(rig, "tools/hold", " -M ");
    harness_open(&harness, "a.c b.c c.c");
    project_reload(harness.project, false);
    harness_await_held(&harness);
    harness_save(&harness, "b.c", "int b = oops;\n");
    harness_save(&harness, "c.c", "int c = 2;\n");
    harness_release(&harness);
    expect_round(&harness, "[b.c! c.c]*");
    harness_deinit(&harness);
}

GAME_TEST(files_saved_together_stay_together_until_they_compile, RUN | DAP) {
    struct harness harness;
    start_scanned(&harness, rig);
    harness_save(&harness, "b.c", "int b = oops;\n");
    harness_save(&harness, "c.c", "int c = 2;\n");
    expect_round(&harness, "[b.c! c.c]*");
    uint64_t serial = harness_object(&harness, "c.c")->serial;
    harness_save(&harness, "a.c", "int a;\n");
    expect_round(&harness, "[a.c]* [b.c! c.c]");
    harness_apply(&harness);
    harness_save(&harness, "b.c", "int b = 2;\n");
    expect_round(&harness, "[b.c c.c]*");
    assert_int_equal(harness_object(&harness, "c.c")->serial, serial);
    harness_deinit(&harness);
}

GAME_TEST(taking_an_edit_back_ends_it_and_frees_its_companions, RUN | DAP) {
    struct harness harness;
    start_scanned(&harness, rig);
    harness_save(&harness, "b.c", "int b = 2;\n");
    harness_save(&harness, "c.c", "oops\n");
    expect_round(&harness, "[b.c c.c!]*");
    harness_save(&harness, "c.c", "int c;\n");
    expect_round(&harness, "[b.c]*");
    harness_apply(&harness);
    harness_save(&harness, "c.c", "int c;\n");
    expect_round(&harness, "");
    harness_deinit(&harness);
}

GAME_TEST(a_unit_that_starts_to_use_a_pending_header_joins_its_edit, RUN) {
    struct harness harness;
    start_scanned(&harness, rig);
    harness_save(&harness, "include/inner.h", "#define PACE 2\n");
    expect_round(&harness, "[a.c! b.c!]*");
    harness_save(&harness, "c.c", "#include \"outer.h\"\nint c = PACE;\n");
    expect_round(&harness, "[a.c! b.c! c.c]*");
    harness_deinit(&harness);
}

GAME_TEST(a_newer_save_cancels_the_compile, RUN | DAP) {
    struct harness harness;
    start_scanned(&harness, rig);
    rig_write(rig, "tools/hold", "-MD");
    harness_save(&harness, "a.c", "int value(void) { return 2; }\n");
    harness_await_held(&harness);
    harness_save(&harness, "a.c", "int value(void) { return 3; }\n");
    harness_await_held(&harness); /* the second began, though the first never ended */
    harness_release(&harness);
    expect_round(&harness, "[a.c]*");
    assert_string_equal(harness_value(&harness, "a.c"), "3");
    harness_deinit(&harness);
}

GAME_TEST(half_a_save_is_never_taken, RUN) {
    struct harness harness;
    start_scanned(&harness, rig);
    int header = open(rig_path(rig, "include/inner.h"), O_WRONLY | O_TRUNC | O_CLOEXEC);
    assert_int_equal(dprintf(header, "#define SPEED 4"), 15);
    harness_save(&harness, "a.c", "#include \"outer.h\"\nint value(void) { return -SPEED; }\n");
    for (int i = 0; i < 20; i++)
        harness_turn(&harness);
    assert_int_equal(harness_commands(&harness, "-MD"), 0);
    assert_int_equal(dprintf(header, "2\n"), 2);
    close(header);
    expect_round(&harness, "[a.c b.c]*");
    assert_string_equal(harness_value(&harness, "a.c"), "-42");
    harness_deinit(&harness);
}

GAME_TEST(a_file_that_is_closed_after_its_save_was_reported_is_not_saved_again, DAP) {
    struct harness harness;
    start_scanned(&harness, rig);
    int file = open(rig_path(rig, "b.c"), O_WRONLY | O_TRUNC | O_CLOEXEC);
    assert_int_equal(dprintf(file, "int b = 2;\n"), 11);
    struct string_list saved = {0};
    list_push(&saved, (char *)rig_path(rig, "b.c"));
    project_saved(harness.project, &saved);
    list_clear(&saved);
    expect_round(&harness, "[b.c]*");
    harness_apply(&harness);
    close(file);
    harness_save(&harness, "c.c", "int c = 1;\n");
    expect_round(&harness, "[c.c]*");
    assert_int_equal(harness.round->saved.count, 1);
    harness_deinit(&harness);
}

GAME_TEST(without_watching_a_change_on_disk_joins_the_next_save, DAP) {
    struct harness harness;
    start_scanned(&harness, rig);
    rig_write(rig, "b.c", "int b = 2;\n");
    harness_rest(&harness);
    assert_false(unit_is_pending(harness.units.items[1]));
    harness_save(&harness, "notes.txt", "not the project's\n");
    harness_rest(&harness);
    assert_false(unit_is_pending(harness.units.items[1]));
    harness_save(&harness, "c.c", "int c = 2;\n");
    expect_round(&harness, "[b.c c.c]*");
    harness_deinit(&harness);
}

GAME_TEST(a_missing_header_is_found_when_it_is_created, GCC | CLANG | RUN | DAP) {
    struct harness harness;
    start_scanned(&harness, rig);
    harness_save(&harness, "a.c", "#include \"later.h\"\nint value(void) { return LATER; }\n");
    expect_round(&harness, "[a.c!]*");
    harness_save(&harness, "include/later.h", "#define LATER oops\n");
    expect_round(&harness, "[a.c!]*");
    harness_save(&harness, "include/later.h", "#define LATER 5\n");
    expect_round(&harness, "[a.c]*");
    assert_string_equal(harness_value(&harness, "a.c"), "5");
    harness_deinit(&harness);
}

GAME_TEST(a_folder_that_is_replaced_is_still_watched, RUN) {
    struct harness harness;
    start_scanned(&harness, rig);
    rig_shell(rig, 0, "rm -r include && mkdir include && echo '#define SPEED 2' > include/inner.h");
    expect_round(&harness, "[a.c b.c]*");
    harness_apply(&harness);
    harness_save(&harness, "include/inner.h", "#define SPEED 3\n");
    expect_round(&harness, "[a.c b.c]*");
    assert_string_equal(harness_value(&harness, "a.c"), "3");
    harness_deinit(&harness);
}

GAME_TEST(an_edit_taken_back_on_its_way_in_is_undone, RUN) {
    struct harness harness;
    start_scanned(&harness, rig);
    harness_save(&harness, "c.c", "int c = 2;\n");
    expect_round(&harness, "[c.c]*");
    struct object_file *late = object_file_retain(harness_object(&harness, "c.c"));
    harness_save(&harness, "c.c", "int c;\n");
    expect_round(&harness, "");
    project_applied(harness.project, late, 1);
    object_file_release(late);
    expect_round(&harness, "[c.c]*");
    harness_deinit(&harness);
}

GAME_TEST(sources_newer_than_the_game_are_noticed_and_reload_on_request, RUN) {
    struct harness harness;
    start(&harness, rig);
    harness_mark_built(&harness);
    rig_write(rig, "include/inner.h", "#define SPEED 2\n");
    harness_open(&harness, "a.c b.c c.c");
    while (project_is_scanning(harness.project))
        harness_turn(&harness);
    assert_string_equal(harness_places(&harness, &harness.notices), "source-newer include/inner.h:1:1-0:0\n");
    assert_int_equal(harness.rounds, 0);
    assert_null(project_text(harness.project, rig_path(rig, "include/inner.h"), 0));
    project_reload(harness.project, false);
    expect_round(&harness, "[a.c b.c]*");
    harness_apply(&harness);
    project_reload(harness.project, true);
    expect_round(&harness, "[a.c b.c c.c]*");
    assert_false(unit_is_pending(harness.units.items[2]));
    harness_deinit(&harness);
}

GAME_TEST(a_unit_that_is_loaded_again_is_pending_again, RUN | DAP) {
    struct harness harness;
    start_scanned(&harness, rig);
    harness_save(&harness, "include/inner.h", "#define SPEED 2\n");
    expect_round(&harness, "[a.c b.c]*");
    harness_apply(&harness);
    project_release(harness.project, harness.units.items[0]);
    assert_false(unit_is_pending(harness.units.items[0]));
    assert_ptr_equal(harness_claim(&harness, "a.c", "build/game"), harness.units.items[0]);
    assert_true(unit_is_pending(harness.units.items[0]));
    expect_round(&harness, "[a.c]*");
    harness_deinit(&harness);
}

GAME_TEST(a_removed_file_does_not_hold_its_headers_edit_back, RUN | DAP) {
    struct harness harness;
    start_scanned(&harness, rig);
    rig_shell(rig, 0, "rm b.c");
    harness_save(&harness, "include/inner.h", "#define SPEED 2\n");
    expect_round(&harness, "[a.c]*");
    harness_apply(&harness);
    harness_save(&harness, "b.c", "#include \"outer.h\"\nint b = SPEED;\n");
    expect_round(&harness, "[b.c]*");
    harness_deinit(&harness);
}

GAME_TEST(a_storm_of_saves_ends_in_one_round_with_the_last_text, RUN) {
    struct harness harness;
    start_scanned(&harness, rig);
    rig_write(rig, "tools/hold", "-MD");
    for (int i = 1; i <= 100; i++) {
        harness_save(&harness, "a.c", rig_format(rig, "int value(void) { return %d; }\n", i));
        harness_turn(&harness);
    }
    harness_release(&harness);
    expect_round(&harness, "[a.c]*");
    assert_string_equal(harness_value(&harness, "a.c"), "100");
    harness_deinit(&harness);
}
