/* Which units a save makes pending, and how they are grouped. */
#include "desk.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void start(struct desk *desk, struct rig *rig) {
    desk_init(desk, rig);
    rig_write(rig, "include/inner.h", "#define SPEED 1\n");
    rig_write(rig, "outer.h", "#include \"inner.h\"\n");
    rig_write(rig, "a.c", "#include \"outer.h\"\nint value(void) { return SPEED; }\n");
    rig_write(rig, "b.c", "#include \"outer.h\"\nint b = SPEED;\n");
    rig_write(rig, "c.c", "int c;\n");
    desk_list(desk, "a.c b.c c.c", "-I../include");
}

static void start_scanned(struct desk *desk, struct rig *rig) {
    start(desk, rig);
    desk_open(desk, "a.c b.c c.c");
    desk_rest(desk);
}

GAME_TEST(a_header_reaches_all_its_users, GCC | CLANG | RUN | DAP) {
    struct desk desk;
    start_scanned(&desk, rig);
    desk_save(&desk, "include/inner.h", "#define SPEED 7\n");
    expect_round(&desk, "[a.c b.c]*");
    assert_string_equal(desk_value(&desk, "a.c"), "7");
    desk_apply(&desk);
    assert_false(unit_is_pending(desk.units.items[0]));
    assert_string_equal(project_text(desk.project, rig_path(rig, "include/inner.h"), 0), "#define SPEED 1\n");
    assert_string_equal(project_text(desk.project, rig_path(rig, "include/inner.h"), 1), "#define SPEED 7\n");
    desk_deinit(&desk);
}

GAME_TEST(a_header_saved_before_the_scan_waits_for_it, RUN | DAP) {
    struct desk desk;
    start(&desk, rig);
    rig_write(rig, "tools/hold", "../b.c -M ");
    desk_open(&desk, "a.c b.c c.c");
    desk_save(&desk, "include/inner.h", "#define SPEED 7\n");
    while (!desk_commands(&desk, "a.c -MD"))
        desk_turn(&desk);
    desk_await_held(&desk);
    desk_release(&desk);
    expect_round(&desk, "[a.c b.c]*");
    desk_deinit(&desk);
}

GAME_TEST(a_source_does_not_wait_for_the_scan, RUN | DAP) {
    struct desk desk;
    start(&desk, rig);
    rig_write(rig, "tools/hold", " -M ");
    desk_open(&desk, "a.c b.c c.c");
    desk_save(&desk, "c.c", "int c = 2;\n");
    expect_round(&desk, "[c.c]*");
    desk_deinit(&desk);
}

GAME_TEST(files_saved_together_stay_together_until_they_compile, RUN | DAP) {
    struct desk desk;
    start_scanned(&desk, rig);
    desk_save(&desk, "b.c", "int b = oops;\n");
    desk_save(&desk, "c.c", "int c = 2;\n");
    expect_round(&desk, "[b.c! c.c]*");
    uint64_t serial = desk_object(&desk, "c.c")->serial;
    desk_save(&desk, "a.c", "int a;\n");
    expect_round(&desk, "[a.c]* [b.c! c.c]");
    desk_apply(&desk);
    desk_save(&desk, "b.c", "int b = 2;\n");
    expect_round(&desk, "[b.c c.c]*");
    assert_int_equal(desk_object(&desk, "c.c")->serial, serial);
    desk_deinit(&desk);
}

GAME_TEST(taking_an_edit_back_ends_it_and_frees_its_companions, RUN | DAP) {
    struct desk desk;
    start_scanned(&desk, rig);
    desk_save(&desk, "b.c", "int b = 2;\n");
    desk_save(&desk, "c.c", "oops\n");
    expect_round(&desk, "[b.c c.c!]*");
    desk_save(&desk, "c.c", "int c;\n");
    expect_round(&desk, "[b.c]*");
    desk_apply(&desk);
    desk_save(&desk, "c.c", "int c;\n");
    expect_round(&desk, "");
    desk_deinit(&desk);
}

GAME_TEST(a_unit_that_starts_to_use_a_pending_header_joins_its_edit, RUN) {
    struct desk desk;
    start_scanned(&desk, rig);
    desk_save(&desk, "include/inner.h", "#define PACE 2\n");
    expect_round(&desk, "[a.c! b.c!]*");
    desk_save(&desk, "c.c", "#include \"outer.h\"\nint c = PACE;\n");
    expect_round(&desk, "[a.c! b.c! c.c]*");
    desk_deinit(&desk);
}

GAME_TEST(a_newer_save_cancels_the_compile, RUN | DAP) {
    struct desk desk;
    start_scanned(&desk, rig);
    rig_write(rig, "tools/hold", "-MD");
    desk_save(&desk, "a.c", "int value(void) { return 2; }\n");
    desk_await_held(&desk);
    desk_save(&desk, "a.c", "int value(void) { return 3; }\n");
    desk_await_held(&desk); /* the second began, though the first never ended */
    desk_release(&desk);
    expect_round(&desk, "[a.c]*");
    assert_string_equal(desk_value(&desk, "a.c"), "3");
    desk_deinit(&desk);
}

GAME_TEST(half_a_save_is_never_taken, RUN) {
    struct desk desk;
    start_scanned(&desk, rig);
    int header = open(rig_path(rig, "include/inner.h"), O_WRONLY | O_TRUNC | O_CLOEXEC);
    assert_int_equal(dprintf(header, "#define SPEED 4"), 15);
    desk_save(&desk, "a.c", "#include \"outer.h\"\nint value(void) { return -SPEED; }\n");
    for (int i = 0; i < 20; i++)
        desk_turn(&desk);
    assert_int_equal(desk_commands(&desk, "-MD"), 0);
    assert_int_equal(dprintf(header, "2\n"), 2);
    close(header);
    expect_round(&desk, "[a.c b.c]*");
    assert_string_equal(desk_value(&desk, "a.c"), "-42");
    desk_deinit(&desk);
}

GAME_TEST(a_file_that_is_closed_after_its_save_was_reported_is_not_saved_again, DAP) {
    struct desk desk;
    start_scanned(&desk, rig);
    int file = open(rig_path(rig, "b.c"), O_WRONLY | O_TRUNC | O_CLOEXEC);
    assert_int_equal(dprintf(file, "int b = 2;\n"), 11);
    struct string_list saved = {0};
    list_push(&saved, (char *)rig_path(rig, "b.c"));
    project_saved(desk.project, &saved);
    list_clear(&saved);
    expect_round(&desk, "[b.c]*");
    desk_apply(&desk);
    close(file);
    desk_save(&desk, "c.c", "int c = 1;\n");
    expect_round(&desk, "[c.c]*");
    assert_int_equal(desk.round->saved.count, 1);
    desk_deinit(&desk);
}

GAME_TEST(without_watching_a_change_on_disk_joins_the_next_save, DAP) {
    struct desk desk;
    start_scanned(&desk, rig);
    rig_write(rig, "b.c", "int b = 2;\n");
    desk_rest(&desk);
    assert_false(unit_is_pending(desk.units.items[1]));
    desk_save(&desk, "notes.txt", "not the project's\n");
    desk_rest(&desk);
    assert_false(unit_is_pending(desk.units.items[1]));
    desk_save(&desk, "c.c", "int c = 2;\n");
    expect_round(&desk, "[b.c c.c]*");
    desk_deinit(&desk);
}

GAME_TEST(a_missing_header_is_found_when_it_is_created, GCC | CLANG | RUN | DAP) {
    struct desk desk;
    start_scanned(&desk, rig);
    desk_save(&desk, "a.c", "#include \"later.h\"\nint value(void) { return LATER; }\n");
    expect_round(&desk, "[a.c!]*");
    desk_save(&desk, "include/later.h", "#define LATER oops\n");
    expect_round(&desk, "[a.c!]*");
    desk_save(&desk, "include/later.h", "#define LATER 5\n");
    expect_round(&desk, "[a.c]*");
    assert_string_equal(desk_value(&desk, "a.c"), "5");
    desk_deinit(&desk);
}

GAME_TEST(a_folder_that_is_replaced_is_still_watched, RUN) {
    struct desk desk;
    start_scanned(&desk, rig);
    rig_shell(rig, 0, "rm -r include && mkdir include && echo '#define SPEED 2' > include/inner.h");
    expect_round(&desk, "[a.c b.c]*");
    desk_apply(&desk);
    desk_save(&desk, "include/inner.h", "#define SPEED 3\n");
    expect_round(&desk, "[a.c b.c]*");
    assert_string_equal(desk_value(&desk, "a.c"), "3");
    desk_deinit(&desk);
}

GAME_TEST(an_edit_taken_back_on_its_way_in_is_undone, RUN) {
    struct desk desk;
    start_scanned(&desk, rig);
    desk_save(&desk, "c.c", "int c = 2;\n");
    expect_round(&desk, "[c.c]*");
    struct object_file *late = object_file_retain(desk_object(&desk, "c.c"));
    desk_save(&desk, "c.c", "int c;\n");
    expect_round(&desk, "");
    project_applied(desk.project, late, 1);
    object_file_release(late);
    expect_round(&desk, "[c.c]*");
    desk_deinit(&desk);
}

GAME_TEST(sources_newer_than_the_game_are_noticed_and_reload_on_request, RUN) {
    struct desk desk;
    start(&desk, rig);
    desk_mark_built(&desk);
    rig_write(rig, "include/inner.h", "#define SPEED 2\n");
    desk_open(&desk, "a.c b.c c.c");
    while (project_is_scanning(desk.project))
        desk_turn(&desk);
    assert_string_equal(desk_places(&desk, &desk.notices), "source-newer include/inner.h:1:1-0:0\n");
    assert_int_equal(desk.rounds, 0);
    assert_null(project_text(desk.project, rig_path(rig, "include/inner.h"), 0));
    project_reload(desk.project, false);
    expect_round(&desk, "[a.c b.c]*");
    desk_apply(&desk);
    project_reload(desk.project, true);
    expect_round(&desk, "[a.c b.c c.c]*");
    assert_false(unit_is_pending(desk.units.items[2]));
    desk_deinit(&desk);
}

GAME_TEST(a_unit_that_is_loaded_again_is_pending_again, RUN | DAP) {
    struct desk desk;
    start_scanned(&desk, rig);
    desk_save(&desk, "include/inner.h", "#define SPEED 2\n");
    expect_round(&desk, "[a.c b.c]*");
    desk_apply(&desk);
    project_release(desk.project, desk.units.items[0]);
    assert_false(unit_is_pending(desk.units.items[0]));
    assert_ptr_equal(desk_claim(&desk, "a.c", "build/game"), desk.units.items[0]);
    assert_true(unit_is_pending(desk.units.items[0]));
    expect_round(&desk, "[a.c]*");
    desk_deinit(&desk);
}

GAME_TEST(a_removed_file_does_not_hold_its_headers_edit_back, RUN | DAP) {
    struct desk desk;
    start_scanned(&desk, rig);
    rig_shell(rig, 0, "rm b.c");
    desk_save(&desk, "include/inner.h", "#define SPEED 2\n");
    expect_round(&desk, "[a.c]*");
    desk_apply(&desk);
    desk_save(&desk, "b.c", "#include \"outer.h\"\nint b = SPEED;\n");
    expect_round(&desk, "[b.c]*");
    desk_deinit(&desk);
}

GAME_TEST(a_storm_of_saves_ends_in_one_round_with_the_last_text, RUN) {
    struct desk desk;
    start_scanned(&desk, rig);
    rig_write(rig, "tools/hold", "-MD");
    for (int i = 1; i <= 100; i++) {
        desk_save(&desk, "a.c", rig_format(rig, "int value(void) { return %d; }\n", i));
        desk_turn(&desk);
    }
    desk_release(&desk);
    expect_round(&desk, "[a.c]*");
    assert_string_equal(desk_value(&desk, "a.c"), "100");
    desk_deinit(&desk);
}
