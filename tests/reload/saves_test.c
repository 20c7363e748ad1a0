/* What counts as a save, which units it reaches, and that the newest text wins. */
#include "support/rig.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static const char counter[] = "static int n;\n"
                              "void frame(void) { printf(\"old %d\", ++n); }\n";

GAME_TEST(a_header_reaches_all_its_users_from_the_first_save, GCC | CLANG | RUN | DAP) {
    rig_write(rig, "deep/tuning.h", "#define SPEED 1\n");
    rig_write(rig, "all.h", "#include \"deep/tuning.h\"\n");
    rig_write(rig, "early.c", "#include \"all.h\"\nint early(void) { return SPEED * 10; }\n");
    rig_write(rig, "late.c", "int late(void);\n#include \"deep/tuning.h\"\nint late(void) { return SPEED * 100; }\n");
    rig_start_c(rig, "#include \"all.h\"\n"
                     "int early(void), late(void);\n"
                     "void frame(void) { printf(\"%d\", SPEED + early() + late()); }\n");
    expect_applied(rig, "deep/tuning.h", "1", "2", "222");
    expect_applied(rig, "deep/tuning.h", "2", "3", "333");
}

GAME_TEST(a_header_edit_after_a_unit_edit_is_not_hidden_by_the_preamble, GCC | CLANG) {
    rig_write(rig, "tuning.h", "#define SPEED 1\n");
    rig_start_c(rig, "#include \"tuning.h\"\n"
                     "void frame(void) { printf(\"0: %d\", SPEED); }\n");
    for (int i = 1; i < 4; i++) {
        expect_applied(rig, "game.c", rig_format(rig, "%d:", i - 1), rig_format(rig, "%d:", i),
                       rig_format(rig, "%d: %d", i, i));
        rig_set_text(rig, "tuning.h", rig_format(rig, "#define SPEED %d\n", i + 1));
        expect_save(rig, "reloaded");
        expect_frame(rig, rig_format(rig, "%d: %d", i, i + 1));
    }
}

GAME_TEST(a_header_that_an_edit_adds_is_watched_too, GCC | CLANG) {
    rig_start_c(rig, counter);
    rig_write(rig, "new/step.h", "#define STEP 10\n");
    rig_edit(rig, "game.c", "static int n;", "#include \"new/step.h\"\nstatic int n;");
    expect_applied(rig, "game.c", "++n", "n += STEP", "old 10");
    expect_applied(rig, "new/step.h", "10", "100", "old 110");
}

GAME_TEST(an_edit_among_the_leading_directives_applies, GCC | CLANG) {
    rig_start_c(rig, "#define SPEED 1\n"
                     "#include <string.h>\n"
                     "void frame(void) { printf(\"old %d %d %s\", SPEED, __LINE__, __FILE__); }\n");
    expect_applied(rig, "game.c", "old", "new", "new 1 4 game.c");
    expect_applied(rig, "game.c", "SPEED 1", "SPEED 2\n", "new 2 5 game.c");
}

GAME_TEST(an_included_source_file_counts_as_a_header, GCC | CLANG) {
    rig_write(rig, "levels.inc", "1, 2\n");
    rig_start_c(rig, "void frame(void) {\n"
                     "    int levels[] = {\n"
                     "#include \"levels.inc\"\n"
                     "    };\n"
                     "    printf(\"%d\", levels[1]);\n"
                     "}\n");
    expect_applied(rig, "levels.inc", "2", "7", "7");
}

GAME_TEST(files_saved_together_apply_together, GCC | CLANG | RUN | DAP) {
    rig_write(rig, "other.c", "int other(void) { return 1; }\n");
    rig_start_c(rig, "int other(void);\n"
                     "void frame(void) { printf(\"%d %d\", 1, other()); }\n");
    rig_edit(rig, "other.c", "1", "2");
    expect_edit(rig, "game.c", ", 1,", ", 2,", "reloaded");
    assert_int_equal(cJSON_GetArraySize(pick(rig->event, "files")), 2);
    assert_true(pick_number(rig->event, "generation") == 1);
    expect_frame(rig, "2 2");
    rig_quit(rig);
}

GAME_TEST(every_save_by_rename_reloads, GCC) {
    rig_start_c(rig, counter);
    rig_edit(rig, "game.c", "old", "new");
    rig_save_by_rename(rig);
    expect_event(rig, "reloaded");
    rig_edit(rig, "game.c", "new", "newer");
    rig_save_by_rename(rig);
    expect_event(rig, "reloaded");
    expect_frame(rig, "newer 1");
}

/* The first part compiles by itself. The other file's reload proves that Graft has had the time to see it. */
GAME_TEST(half_a_save_is_never_applied, GCC) {
    rig_write(rig, "other.c", "int other(void) { return 1; }\n");
    rig_start_c(rig, counter);
    FILE *file = fopen(rig_path(rig, "game.c"), "we");
    assert_non_null(file);
    fputs("#include <stdio.h>\nvoid frame(void) { printf(\"new\"); }\n", file);
    fflush(file);
    expect_applied(rig, "other.c", "1", "2", "old 1");
    fputs("int the_rest;\n", file);
    fclose(file);
    expect_event(rig, "reloaded");
    expect_frame(rig, "new");
}

GAME_TEST(saving_the_running_text_changes_nothing, GCC | RUN | DAP) {
    rig_start_c(rig, counter);
    expect_edit(rig, "game.c", "old", "old", "unchanged");
    expect_edit(rig, "game.c", "old", "new", "reloaded");
    assert_true(pick_number(rig->event, "generation") == 1);
    expect_edit(rig, "game.c", "new", "new", "unchanged");
    expect_applied(rig, "game.c", "new", "old", "old 1");
}

GAME_TEST(a_file_that_is_no_part_of_the_game_is_ignored, GCC | RUN | DAP) {
    rig_start_c(rig, counter);
    rig_set_text(rig, "notes.txt", "not C");
    rig_save(rig);
    rig_edit(rig, "game.c", "old", "new");
    rig_save(rig);
    while (string_equal(pick_text(expect_event(rig, "reloaded|unchanged"), "event"), "unchanged"))
        continue;
    assert_true(pick_number(rig->event, "generation") == 1);
    assert_int_equal(cJSON_GetArraySize(pick(rig->event, "files")), 1);
}

/* The assembler hangs on a FIFO that nobody writes. */
GAME_TEST(a_newer_save_cancels_a_compile_that_never_ends, GCC | CLANG | RUN | DAP) {
    rig_start_c(rig, counter);
    assert_return_code(mkfifo(rig_path(rig, "endless"), 0600), 0);
    rig_edit(rig, "game.c", "static int n;", "static int n; __asm__(\".include \\\"endless\\\"\");");
    rig_save(rig);
    rig_shell(rig, 0, "exec 3>endless; mkfifo hold; cat hold >/dev/null 2>&1 &");
    rig_edit(rig, "game.c", "__asm__(\".include \\\"endless\\\"\");", "");
    expect_applied(rig, "game.c", "old", "new", "new 1");
}

GAME_TEST(the_last_of_many_quick_saves_wins, GCC | RUN | DAP) {
    rig_start_c(rig, "void frame(void) { printf(\"%d\", 100); }\n");
    for (int i = 100; i < 120; i++) {
        rig_edit(rig, "game.c", rig_format(rig, "%d", i), rig_format(rig, "%d", i + 1));
        rig_save(rig);
    }
    do {
        expect_event(rig, "reloaded|unchanged");
        rig_begin_frame(rig);
    } while (!string_equal(rig_take_line(rig), "120"));
    rig_graft(rig, 0, "reload");
    expect_frame(rig, "120");
}

GAME_TEST(a_deleted_file_leaves_the_game_running_and_may_come_back, GCC) {
    rig_start_c(rig, counter);
    rig_edit(rig, "game.c", "old", "new");
    assert_return_code(unlink(rig_path(rig, "game.c")), 0);
    expect_frame(rig, "old 1");
    rig_save(rig);
    while (string_equal(pick_text(expect_event(rig, "reloaded|failed"), "event"), "failed"))
        continue;
    expect_frame(rig, "new 2");
}

GAME_TEST(reloading_everything_changes_nothing, GCC | CLANG) {
    rig_start_c(rig, counter);
    expect_frame(rig, "old 1");
    rig_graft(rig, 0, "reload --all");
    expect_event(rig, "reloaded");
    expect_no_diagnostic(rig, .severity = "warning");
    expect_frame(rig, "old 2");
    rig_quit(rig);
}

GAME_TEST(crlf_and_a_byte_order_mark_change_nothing, GCC | CLANG | RUN | DAP) {
    rig_start_with(rig, "game.c",
                   "\xef\xbb\xbf#include <stdio.h>\r\n"
                   "#define STEP \\\r\n"
                   "    2 /* caf\xe9 */\r\n"
                   "static int n;\r\n"
                   "void frame(void) { printf(\"old %d %d\", n += STEP, __LINE__); }\r\n");
    expect_frame(rig, "old 2 5");
    expect_applied(rig, "game.c", "old", "new", "new 4 5");
    expect_edit(rig, "game.c", "n += STEP", "oops", "failed");
    assert_true(pick_number(expect_diagnostic(rig, .file = "game.c", .at = "oops"), "column") == 40);
}

GAME_TEST(spaces_and_accents_in_paths_change_nothing, GCC | CLANG | RUN | DAP) {
    rig_name_folder(rig, "mon jeu (été) #1");
    rig_write(rig, "règles du jeu/vitesse max.h", "#define SPEED 1\n");
    rig_write(rig, "règles du jeu/héros 1.c",
              "#include \"vitesse max.h\"\nint hero(void) { static int x; return x += SPEED; }\n");
    rig_start_c(rig, "int hero(void);\nvoid frame(void) { printf(\"%d\", hero()); }\n");
    expect_frame(rig, "1");
    expect_applied(rig, "règles du jeu/vitesse max.h", "1", "10", "11");
    expect_edit(rig, "règles du jeu/héros 1.c", "SPEED", "oops", "failed");
    expect_diagnostic(rig, .file = "règles du jeu/héros 1.c", .at = "oops");
}

GAME_TEST(a_game_that_changes_its_folder_still_reloads, GCC) {
    rig_start_c(rig, "#include <unistd.h>\n"
                     "void frame(void) { printf(\"old %d\", chdir(\"/\")); }\n");
    expect_frame(rig, "old 0");
    expect_applied(rig, "game.c", "old", "new", "new 0");
}

GAME_TEST(the_game_may_end_in_the_middle_of_a_reload, GCC | RUN | DAP) {
    rig_start_c(rig, counter);
    rig_edit(rig, "game.c", "static int n;", "static int n; __asm__(\".include \\\"endless\\\"\");");
    assert_return_code(mkfifo(rig_path(rig, "endless"), 0600), 0);
    expect_save(rig, "compiling");
    rig_quit(rig);
}
