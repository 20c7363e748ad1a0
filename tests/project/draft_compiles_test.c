/* A save takes the object of a draft only if a compile of the saved files would give the same. */
#include "harness.h"

#include "base/buffer.h"

#include <stdlib.h>
#include <string.h>

static const char unit[] = "#include \"a.h\"\nint value(void) { return SPEED + %d; }\n";

static void start(struct harness *harness, struct rig *rig, const char *flags) {
    harness_init(harness, rig);
    rig_write(rig, "include/a.h", "#pragma once\n#define SPEED 10\n");
    rig_write(rig, "src/a.c", rig_format(rig, unit, 0));
    rig_write(rig, "src/b.c", "#include \"a.h\"\nint b(void) { return SPEED; }\n");
    harness_start(harness, "src/a.c src/b.c", rig_format(rig, "-I../first -I../include %s", flags));
}

static void draft(struct harness *harness, const char *name, const char *text) {
    harness_await_next_tick();
    assert_true(project_draft(harness->project, name, text));
    harness_rest(harness);
}

/* Takes and applies the next round. */
static void expect_result(struct harness *harness, const char *round, const char *value, bool drafted) {
    expect_round(harness, round);
    assert_int_equal(harness_object(harness, "a.c")->drafted, drafted);
    assert_string_equal(harness_value(harness, "a.c"), value);
    harness_apply(harness);
}

static void save_unit(struct harness *harness, int number) {
    harness_save(harness, "src/a.c", rig_format(harness->rig, unit, number));
}

static void draft_unit(struct harness *harness, int number) {
    draft(harness, "src/a.c", rig_format(harness->rig, unit, number));
}

GAME_TEST(a_save_of_the_same_text_runs_no_compiler, GCC | CLANG | RUN | DAP) {
    struct harness harness;
    start(&harness, rig, "");
    draft_unit(&harness, 1);
    assert_int_equal(harness.rounds, 0);
    rig_write(rig, "tools/commands", "");
    save_unit(&harness, 1);
    expect_result(&harness, "[a.c]*", "11", true);
    assert_int_equal(harness_commands(&harness, "-MD"), 0);
    draft_unit(&harness, 2);
    save_unit(&harness, 3);
    expect_result(&harness, "[a.c]*", "13", false);
    draft_unit(&harness, 4);
    draft(&harness, "src/a.c", NULL);
    save_unit(&harness, 4);
    expect_result(&harness, "[a.c]*", "14", false);
    harness_deinit(&harness);
}

GAME_TEST(drafts_of_several_files_serve_for_all_or_for_one, GCC | CLANG | DAP) {
    struct harness harness;
    start(&harness, rig, "");
    draft(&harness, "include/a.h", "#define SPEED 20\n");
    draft_unit(&harness, 1);
    harness_save(&harness, "include/a.h", "#define SPEED 20\n");
    save_unit(&harness, 1);
    expect_result(&harness, "[a.c b.c]*", "21", true);
    assert_true(harness_object(&harness, "b.c")->drafted);

    draft(&harness, "include/a.h", "#define SPEED 30\n");
    draft_unit(&harness, 2);
    save_unit(&harness, 2);
    expect_result(&harness, "[a.c]*", "22", true);
    harness_save(&harness, "include/a.h", "#define SPEED 30\n");
    expect_result(&harness, "[a.c b.c]*", "32", true);
    harness_deinit(&harness);
}

/* In the editor's mode, none of these changes is a save by itself. */
GAME_TEST(a_change_to_anything_else_that_it_was_made_from_outdates_it, GCC | CLANG | DAP) {
    struct harness harness;
    start(&harness, rig, "");
    draft_unit(&harness, 1);
    rig_write(rig, "include/a.h", "#define SPEED 20\n");
    save_unit(&harness, 1);
    expect_result(&harness, "[a.c b.c]*", "21", false);

    draft_unit(&harness, 2);
    rig_write(rig, "first/a.h", "#define SPEED (30 + MORE)\n#ifndef MORE\n#define MORE 0\n#endif\n");
    save_unit(&harness, 2);
    expect_result(&harness, "[a.c]*", "32", false);

    draft_unit(&harness, 3);
    harness_list(&harness, "src/a.c src/b.c", "-I../first -I../include -DMORE=100");
    save_unit(&harness, 3);
    expect_round(&harness, "[a.c]*");
    assert_string_equal(harness_value(&harness, "a.c"), "133");
    harness_apply(&harness);

    draft_unit(&harness, 4);
    rig_write(rig, "src/a.h", "#define SPEED 40\n");
    save_unit(&harness, 4);
    expect_result(&harness, "[a.c]*", "44", false);
    harness_deinit(&harness);
}

GAME_TEST(a_file_that_the_assembler_reads_counts_too, GCC | CLANG | DAP) {
    static const char text[] = "__asm__(\".pushsection .rodata; level: .incbin \\\"../level.bin\\\"; .popsection\");\n"
                               "extern const char level[];\nint value(void) { return level[0]; }\n";
    struct harness harness;
    rig_write(rig, "level.bin", "A");
    start(&harness, rig, "");
    draft(&harness, "src/a.c", text);
    rig_write(rig, "level.bin", "B");
    harness_save(&harness, "src/a.c", text);
    expect_result(&harness, "[a.c]*", "66", false);
    harness_deinit(&harness);
}

GAME_TEST(names_and_pragma_once_are_those_of_the_saved_files, GCC | CLANG | DAP) {
    static const char header[] = "#pragma once\n#define SPEED 1\nstatic const char header[] = __FILE__;\n";
    static const char text[] =
        "#include <string.h>\n#define NAME \"../include/a.h\"\n#include NAME\n#include \"a.h\"\n"
        "int value(void) {\n"
        "    return strcmp(__FILE__, \"../src/a.c\") || !strstr(header, \"include/a.h\") ? 0 : 5;\n}\n";
    struct harness harness;
    start(&harness, rig, "-g");
    draft(&harness, "include/a.h", header);
    draft(&harness, "src/a.c", text);
    harness_save(&harness, "include/a.h", header);
    harness_save(&harness, "src/a.c", text);
    expect_result(&harness, "[a.c b.c]*", "5", true);
    assert_null(strstr(rig_shell(rig, 0, "readelf -wil '%s'", harness_object(&harness, "a.c")->path), ".scratch"));
    harness_deinit(&harness);
}

GAME_TEST(messages_come_at_the_save_and_point_into_its_text, GCC | CLANG | DAP) {
    static const char warns[] = "\n\n/* \xC3\xA9 */ int value(void) { int idle; return 1; }\n";
    struct harness harness;
    start(&harness, rig, "-Wall");
    draft(&harness, "src/a.c", warns);
    harness_save(&harness, "src/a.c", warns);
    expect_result(&harness, "[a.c]*", "1", true);
    assert_string_equal(harness_places(&harness, &harness_object(&harness, "a.c")->diagnostics),
                        "compile-warning src/a.c:3:31-3:35\n");
    draft(&harness, "src/a.c", "int a = oops;\n");
    assert_int_equal(harness.rounds, harness.rounds_taken);
    assert_int_equal(harness.notices.count, 0);
    harness_save(&harness, "src/a.c", "int a = oops;\n");
    expect_round(&harness, "[a.c!]*");
    assert_string_equal(harness_places(&harness, &harness_object(&harness, "a.c")->diagnostics),
                        "compile-error src/a.c:1:9-1:13\n");
    harness_deinit(&harness);
}

GAME_TEST(the_file_keeps_its_byte_order_mark_and_line_ends, DAP) {
    struct harness harness;
    start(&harness, rig, "");
    harness_save(&harness, "src/a.c", "\xEF\xBB\xBFint value(void) {\r\n    return 1;\r\n}\r\n");
    expect_result(&harness, "[a.c]*", "1", false);
    draft(&harness, "src/a.c", "int value(void) {\n    return 2;\n}\n");
    harness_save(&harness, "src/a.c", "\xEF\xBB\xBFint value(void) {\r\n    return 2;\r\n}\r\n");
    expect_result(&harness, "[a.c]*", "2", true);
    harness_deinit(&harness);
}

GAME_TEST(a_save_does_not_wait_for_its_draft, DAP) {
    struct harness harness;
    start(&harness, rig, "");
    rig_write(rig, "tools/hold", "../src/a.c");
    assert_true(project_draft(harness.project, "src/a.c", "int value(void) { return 7; }\n"));
    harness_await_held(&harness);
    rig_write(rig, "tools/hold", "no other command");
    harness_save(&harness, "src/a.c", "int value(void) { return 7; }\n");
    expect_result(&harness, "[a.c]*", "7", false);
    harness_rest(&harness);
    harness_deinit(&harness);
}

GAME_TEST(a_compiler_that_passes_the_overlay_by_gets_no_drafts_taken, DAP) {
    struct harness harness;
    rig_write(rig, "tools/bare", "#!/bin/sh\nunset LD_PRELOAD\nexec gcc \"$@\"\n");
    rig->cc = rig_path(rig, "tools/bare");
    start(&harness, rig, "");
    draft(&harness, "include/a.h", "#define SPEED 20\n");
    harness_save(&harness, "include/a.h", "#define SPEED 20\n");
    expect_result(&harness, "[a.c b.c]*", "20", false);
    harness_deinit(&harness);
}

GAME_TEST(a_flood_costs_one_compile_and_leaves_no_files, DAP) {
    struct harness harness;
    start(&harness, rig, "");
    harness_await_next_tick();
    rig_write(rig, "tools/commands", "");
    for (int i = 1; i <= 1000; i++)
        assert_true(project_draft(harness.project, "src/a.c", rig_format(rig, "int value(void) { return %d; }\n", i)));
    harness_rest(&harness);
    assert_int_equal(harness_commands(&harness, "-MD"), 1);
    for (int i = 1; i <= 1000; i++)
        harness_save(&harness, "src/a.c", rig_format(rig, "int value(void) { return %d; }\n", i));
    expect_result(&harness, "[a.c]*", "1000", true);
    draft(&harness, "src/b.c", "int b;\n");
    draft(&harness, "src/b.c", NULL);
    assert_string_equal(rig_shell(rig, 0, "ls .scratch/compile | wc -l"), "1\n");
    harness_deinit(&harness);
}

GAME_TEST(their_size_and_number_are_limited, DAP) {
    struct harness harness;
    start(&harness, rig, "");
    struct buffer huge = {0};
    memset(buffer_append(&huge, NULL, DRAFT_SIZE_LIMIT + 1), ' ', DRAFT_SIZE_LIMIT + 1);
    assert_false(project_draft(harness.project, "src/a.c", huge.bytes));
    buffer_deinit(&huge);
    for (int i = 0; i < 20; i++) {
        rig_write(rig, rig_format(rig, "notes/%d.h", i), "old\n");
        assert_true(project_draft(harness.project, rig_format(rig, "notes/%d.h", i), "new\n"));
    }
    struct string_list files = {0};
    project_drafted_files(harness.project, &files);
    assert_int_equal(files.count, 16);
    assert_string_equal(files.items[0], rig_path(rig, "notes/4.h"));
    list_clear(&files);
    harness_deinit(&harness);
}
