/* A save takes the object of a draft only if a compile of the saved files would give the same. */
#include "desk.h"

#include "base/buffer.h"

#include <stdlib.h>
#include <string.h>

static const char unit[] = "#include \"a.h\"\nint value(void) { return SPEED + %d; }\n";

static void start(struct desk *desk, struct rig *rig, const char *flags) {
    desk_init(desk, rig);
    rig_write(rig, "include/a.h", "#pragma once\n#define SPEED 10\n");
    rig_write(rig, "src/a.c", rig_format(rig, unit, 0));
    rig_write(rig, "src/b.c", "#include \"a.h\"\nint b(void) { return SPEED; }\n");
    desk_start(desk, "src/a.c src/b.c", rig_format(rig, "-I../first -I../include %s", flags));
}

static void draft(struct desk *desk, const char *name, const char *text) {
    desk_await_next_tick();
    assert_true(project_draft(desk->project, name, text));
    desk_rest(desk);
}

/* Takes and applies the next round. */
static void expect_result(struct desk *desk, const char *round, const char *value, bool drafted) {
    expect_round(desk, round);
    assert_int_equal(desk_object(desk, "a.c")->drafted, drafted);
    assert_string_equal(desk_value(desk, "a.c"), value);
    desk_apply(desk);
}

static void save_unit(struct desk *desk, int number) {
    desk_save(desk, "src/a.c", rig_format(desk->rig, unit, number));
}

static void draft_unit(struct desk *desk, int number) {
    draft(desk, "src/a.c", rig_format(desk->rig, unit, number));
}

GAME_TEST(a_save_of_the_same_text_runs_no_compiler, GCC | CLANG | RUN | DAP) {
    struct desk desk;
    start(&desk, rig, "");
    draft_unit(&desk, 1);
    assert_int_equal(desk.rounds, 0);
    rig_write(rig, "tools/commands", "");
    save_unit(&desk, 1);
    expect_result(&desk, "[a.c]*", "11", true);
    assert_int_equal(desk_commands(&desk, "-MD"), 0);
    draft_unit(&desk, 2);
    save_unit(&desk, 3);
    expect_result(&desk, "[a.c]*", "13", false);
    draft_unit(&desk, 4);
    draft(&desk, "src/a.c", NULL);
    save_unit(&desk, 4);
    expect_result(&desk, "[a.c]*", "14", false);
    desk_deinit(&desk);
}

GAME_TEST(drafts_of_several_files_serve_for_all_or_for_one, GCC | CLANG | DAP) {
    struct desk desk;
    start(&desk, rig, "");
    draft(&desk, "include/a.h", "#define SPEED 20\n");
    draft_unit(&desk, 1);
    desk_save(&desk, "include/a.h", "#define SPEED 20\n");
    save_unit(&desk, 1);
    expect_result(&desk, "[a.c b.c]*", "21", true);
    assert_true(desk_object(&desk, "b.c")->drafted);

    draft(&desk, "include/a.h", "#define SPEED 30\n");
    draft_unit(&desk, 2);
    save_unit(&desk, 2);
    expect_result(&desk, "[a.c]*", "22", true);
    desk_save(&desk, "include/a.h", "#define SPEED 30\n");
    expect_result(&desk, "[a.c b.c]*", "32", true);
    desk_deinit(&desk);
}

/* In the editor's mode, none of these changes is a save by itself. */
GAME_TEST(a_change_to_anything_else_that_it_was_made_from_outdates_it, GCC | CLANG | DAP) {
    struct desk desk;
    start(&desk, rig, "");
    draft_unit(&desk, 1);
    rig_write(rig, "include/a.h", "#define SPEED 20\n");
    save_unit(&desk, 1);
    expect_result(&desk, "[a.c b.c]*", "21", false);

    draft_unit(&desk, 2);
    rig_write(rig, "first/a.h", "#define SPEED (30 + MORE)\n#ifndef MORE\n#define MORE 0\n#endif\n");
    save_unit(&desk, 2);
    expect_result(&desk, "[a.c]*", "32", false);

    draft_unit(&desk, 3);
    desk_list(&desk, "src/a.c src/b.c", "-I../first -I../include -DMORE=100");
    save_unit(&desk, 3);
    expect_round(&desk, "[a.c]*");
    assert_string_equal(desk_value(&desk, "a.c"), "133");
    desk_apply(&desk);

    draft_unit(&desk, 4);
    rig_write(rig, "src/a.h", "#define SPEED 40\n");
    save_unit(&desk, 4);
    expect_result(&desk, "[a.c]*", "44", false);
    desk_deinit(&desk);
}

GAME_TEST(a_file_that_the_assembler_reads_counts_too, GCC | CLANG | DAP) {
    static const char text[] = "__asm__(\".pushsection .rodata; level: .incbin \\\"../level.bin\\\"; .popsection\");\n"
                               "extern const char level[];\nint value(void) { return level[0]; }\n";
    struct desk desk;
    rig_write(rig, "level.bin", "A");
    start(&desk, rig, "");
    draft(&desk, "src/a.c", text);
    rig_write(rig, "level.bin", "B");
    desk_save(&desk, "src/a.c", text);
    expect_result(&desk, "[a.c]*", "66", false);
    desk_deinit(&desk);
}

GAME_TEST(names_and_pragma_once_are_those_of_the_saved_files, GCC | CLANG | DAP) {
    static const char header[] = "#pragma once\n#define SPEED 1\nstatic const char header[] = __FILE__;\n";
    static const char text[] =
        "#include <string.h>\n#define NAME \"../include/a.h\"\n#include NAME\n#include \"a.h\"\n"
        "int value(void) {\n"
        "    return strcmp(__FILE__, \"../src/a.c\") || !strstr(header, \"include/a.h\") ? 0 : 5;\n}\n";
    struct desk desk;
    start(&desk, rig, "-g");
    draft(&desk, "include/a.h", header);
    draft(&desk, "src/a.c", text);
    desk_save(&desk, "include/a.h", header);
    desk_save(&desk, "src/a.c", text);
    expect_result(&desk, "[a.c b.c]*", "5", true);
    assert_null(strstr(rig_shell(rig, 0, "readelf -wil '%s'", desk_object(&desk, "a.c")->path), ".scratch"));
    desk_deinit(&desk);
}

GAME_TEST(messages_come_at_the_save_and_point_into_its_text, GCC | CLANG | DAP) {
    static const char warns[] = "\n\n/* \xC3\xA9 */ int value(void) { int idle; return 1; }\n";
    struct desk desk;
    start(&desk, rig, "-Wall");
    draft(&desk, "src/a.c", warns);
    desk_save(&desk, "src/a.c", warns);
    expect_result(&desk, "[a.c]*", "1", true);
    assert_string_equal(desk_places(&desk, &desk_object(&desk, "a.c")->diagnostics),
                        "compile-warning src/a.c:3:31-3:35\n");
    draft(&desk, "src/a.c", "int a = oops;\n");
    assert_int_equal(desk.rounds, desk.rounds_taken);
    assert_int_equal(desk.notices.count, 0);
    desk_save(&desk, "src/a.c", "int a = oops;\n");
    expect_round(&desk, "[a.c!]*");
    assert_string_equal(desk_places(&desk, &desk_object(&desk, "a.c")->diagnostics),
                        "compile-error src/a.c:1:9-1:13\n");
    desk_deinit(&desk);
}

GAME_TEST(the_file_keeps_its_byte_order_mark_and_line_ends, DAP) {
    struct desk desk;
    start(&desk, rig, "");
    desk_save(&desk, "src/a.c", "\xEF\xBB\xBFint value(void) {\r\n    return 1;\r\n}\r\n");
    expect_result(&desk, "[a.c]*", "1", false);
    draft(&desk, "src/a.c", "int value(void) {\n    return 2;\n}\n");
    desk_save(&desk, "src/a.c", "\xEF\xBB\xBFint value(void) {\r\n    return 2;\r\n}\r\n");
    expect_result(&desk, "[a.c]*", "2", true);
    desk_deinit(&desk);
}

GAME_TEST(a_save_does_not_wait_for_its_draft, DAP) {
    struct desk desk;
    start(&desk, rig, "");
    rig_write(rig, "tools/hold", "../src/a.c");
    assert_true(project_draft(desk.project, "src/a.c", "int value(void) { return 7; }\n"));
    desk_await_held(&desk);
    rig_write(rig, "tools/hold", "no other command");
    desk_save(&desk, "src/a.c", "int value(void) { return 7; }\n");
    expect_result(&desk, "[a.c]*", "7", false);
    desk_rest(&desk);
    desk_deinit(&desk);
}

GAME_TEST(a_compiler_that_passes_the_overlay_by_gets_no_drafts_taken, DAP) {
    struct desk desk;
    rig_write(rig, "tools/bare", "#!/bin/sh\nunset LD_PRELOAD\nexec gcc \"$@\"\n");
    rig->cc = rig_path(rig, "tools/bare");
    start(&desk, rig, "");
    draft(&desk, "include/a.h", "#define SPEED 20\n");
    desk_save(&desk, "include/a.h", "#define SPEED 20\n");
    expect_result(&desk, "[a.c b.c]*", "20", false);
    desk_deinit(&desk);
}

GAME_TEST(a_flood_costs_one_compile_and_leaves_no_files, DAP) {
    struct desk desk;
    start(&desk, rig, "");
    desk_await_next_tick();
    rig_write(rig, "tools/commands", "");
    for (int i = 1; i <= 1000; i++)
        assert_true(project_draft(desk.project, "src/a.c", rig_format(rig, "int value(void) { return %d; }\n", i)));
    desk_rest(&desk);
    assert_int_equal(desk_commands(&desk, "-MD"), 1);
    for (int i = 1; i <= 1000; i++)
        desk_save(&desk, "src/a.c", rig_format(rig, "int value(void) { return %d; }\n", i));
    expect_result(&desk, "[a.c]*", "1000", true);
    draft(&desk, "src/b.c", "int b;\n");
    draft(&desk, "src/b.c", NULL);
    assert_string_equal(rig_shell(rig, 0, "ls .scratch/compile | wc -l"), "1\n");
    desk_deinit(&desk);
}

GAME_TEST(their_size_and_number_are_limited, DAP) {
    struct desk desk;
    start(&desk, rig, "");
    struct buffer huge = {0};
    memset(buffer_append(&huge, NULL, DRAFT_SIZE_LIMIT + 1), ' ', DRAFT_SIZE_LIMIT + 1);
    assert_false(project_draft(desk.project, "src/a.c", huge.bytes));
    buffer_deinit(&huge);
    for (int i = 0; i < 20; i++) {
        rig_write(rig, rig_format(rig, "notes/%d.h", i), "old\n");
        assert_true(project_draft(desk.project, rig_format(rig, "notes/%d.h", i), "new\n"));
    }
    struct string_list files = {0};
    project_drafted_files(desk.project, &files);
    assert_int_equal(files.count, 16);
    assert_string_equal(files.items[0], rig_path(rig, "notes/4.h"));
    list_clear(&files);
    desk_deinit(&desk);
}
