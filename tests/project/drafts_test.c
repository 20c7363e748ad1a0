/* Drafts in a running game, as an editor sends them. */
#include "support/rig.h"

#include <string.h>

static void expect_reload(struct rig *rig, const char *draft, const char *frame) {
    assert_string_equal(pick_text(expect_save(rig, "reloaded"), "draft"), draft);
    expect_frame(rig, frame);
}

static void start(struct rig *rig) {
    rig_name_folder(rig, "my caf\xC3\xA9");
    rig_write(rig, "speed.h", "#define SPEED 1\nint other(void);\n");
    rig_write(rig, "other.c", "#include \"speed.h\"\nint other(void) { return SPEED * 100; }\n");
    rig_write(rig, "game.c",
              "#include <stdio.h>\n#include \"speed.h\"\nstatic int count;\n"
              "void frame(void) {\n    printf(\"one %d %d\", count += SPEED, other());\n}\n");
    rig_start(rig);
    expect_frame(rig, "one 1 100");
}

GAME_TEST(a_draft_does_nothing_until_its_save_and_that_only_loads, GCC | CLANG | DAP) {
    start(rig);
    rig_edit(rig, "game.c", "one", "two");
    rig_draft(rig, "game.c");
    assert_string_equal(pick_text(rig_request(rig, "graft/status", ""), "drafts.0"), rig_path(rig, "game.c"));
    expect_frame(rig, "one 2 100");
    expect_reload(rig, "linked", "two 3 100");
    assert_null(pick(rig_request(rig, "graft/status", ""), "drafts.0"));

    rig_edit(rig, "speed.h", "SPEED 1", "SPEED 2");
    rig_edit(rig, "game.c", "two", "three");
    rig_draft(rig, "game.c");
    rig_draft(rig, "speed.h");
    expect_reload(rig, "linked", "three 5 200");

    rig_break(rig, "game.c", "printf", NULL);
    rig_edit(rig, "game.c", "three", "four");
    rig_draft(rig, "game.c");
    assert_string_equal(pick_text(expect_save(rig, "reloaded"), "draft"), "linked");
    rig_begin_frame(rig);
    expect_stop(rig, "game.c", "printf");
    expect_watch(rig, "count", "5");
}

/* The draft is bound to where `scores` was, and then a save of another file moves it. */
GAME_TEST(a_draft_is_bound_to_the_game_as_it_is_at_the_save, GCC | DAP) {
    rig_write(rig, "scores.c", "int scores[1] = {1};\n");
    rig_write(rig, "game.c",
              "#include <stdio.h>\nextern int scores[];\nvoid frame(void) { printf(\"one %d\", scores[0]++); }\n");
    rig_start(rig);
    expect_frame(rig, "one 1");
    const char *saved = rig_read(rig, "game.c");
    rig_edit(rig, "game.c", "one", "two");
    const char *drafted = rig_read(rig, "game.c");
    rig_draft(rig, "game.c");
    rig_set_text(rig, "game.c", saved);
    rig_edit(rig, "scores.c", "[1]", "[500]");
    expect_reload(rig, "", "one 2");
    rig_set_text(rig, "game.c", drafted);
    expect_save(rig, "reloaded");
    assert_string_not_equal(pick_text(rig->event, "draft"), "");
    expect_frame(rig, "two 3");
    rig_edit(rig, "scores.c", "int scores", "int spare, scores");
    expect_reload(rig, "", "two 4");
}

GAME_TEST(a_draft_after_an_undo_and_one_that_is_refused, GCC | DAP) {
    start(rig);
    rig_edit(rig, "other.c", "100", "200");
    expect_reload(rig, "", "one 2 200");
    rig_edit(rig, "game.c", "one", "two");
    rig_draft(rig, "game.c");
    rig_request(rig, "graft/undo", "");
    expect_event(rig, "reloaded");
    expect_frame(rig, "one 3 100");
    expect_reload(rig, "linked", "two 4 200");

    rig_edit(rig, "game.c", "other()", "missing()");
    rig_edit(rig, "game.c", "static int count;", "static int count;\nint missing(void);");
    rig_draft(rig, "game.c");
    assert_null(pick(rig_request(rig, "graft/status", ""), "diagnostics.0"));
    expect_save(rig, "failed");
    expect_diagnostic(rig, .code = "undefined-symbol", .file = "game.c", .at = "printf");
}

GAME_TEST(a_draft_can_be_withdrawn_and_one_too_large_is_refused, GCC | DAP) {
    start(rig);
    const char *file = rig_path(rig, "game.c");
    rig_request(rig, "graft/draft", "'file': '%s', 'text': 'int a;'", file);
    rig_request(rig, "graft/draft", "'file': '%s', 'text': null", file);
    rig_request(rig, "graft/draft", "'file': '%s', 'text': 'int b;', 'breakpoints': true", file);
    const cJSON *refusal =
        rig_response(rig, rig_send(rig, "graft/draft", "'file': '%s', 'text': '%*s'", file, 5 << 20, ""));
    expect_contains(rig, pick_text(refusal, "message"), "4 MB at most");
    assert_null(pick(rig_request(rig, "graft/status", ""), "drafts.0"));
    expect_frame(rig, "one 2 100");
}

GAME_TEST(a_drafted_layout_leaves_the_data_alone_until_the_save, GCC | DAP) {
    rig_write(rig, "game.c",
              "#include <stdio.h>\nstatic struct { int score; } player = {7};\n"
              "void frame(void) { printf(\"%d %zu\", player.score++, sizeof player); }\n");
    rig_start(rig);
    rig_edit(rig, "game.c", "int score; } player = {7}", "int lives, score; } player = {3, 7}");
    rig_draft(rig, "game.c");
    expect_frame(rig, "7 4");
    expect_reload(rig, "compiled", "8 8");
}

GAME_TEST(a_new_global_of_a_draft_is_constructed_at_the_save, GCC | CLANG | DAP) {
    rig_write(rig, "game.cpp",
              "#include <stdio.h>\nstatic int made;\nstruct Thing { int id = ++made; };\nThing first;\n"
              "extern \"C\" void frame() { printf(\"%d\", first.id); }\n");
    rig_start(rig);
    rig_edit(rig, "game.cpp", "Thing first;", "Thing first;\nThing second;");
    rig_edit(rig, "game.cpp", "first.id", "second.id");
    rig_draft(rig, "game.cpp");
    expect_frame(rig, "1");
    expect_reload(rig, "compiled", "2");
    rig_edit(rig, "game.cpp", "second.id", "[](auto &thing) { return 10 * thing.id; }(second)");
    rig_draft(rig, "game.cpp");
    expect_reload(rig, "linked", "20");
}

static const char main_loop[] = "#include <graft.h>\n#include \"frames.h\"\n"
                                "static const char *word(void) { return \"one\"; }\n"
                                "int main(void) {\n"
                                "    while (next_frame())\n"
                                "        printf(\"%s\", word());\n"
                                "    return 0;\n"
                                "}\n";

/* Whether main() is edited is told by a second compile, which a draft has ready too. */
GAME_TEST(a_draft_of_the_file_with_the_main_loop_needs_no_compiler_at_the_save, GCC | CLANG | DAP) {
    rig_write(rig, "tools/cc",
              rig_format(rig, "#!/bin/sh\necho \"$*\" >> \"${0%%/*}/log\"\nexec %s \"$@\"\n", rig->cc));
    rig->cc = rig_path(rig, "tools/cc");
    rig_write(rig, "main.c", main_loop);
    rig_start(rig);
    rig_edit(rig, "main.c", "one", "two");
    rig_draft(rig, "main.c");
    rig_write(rig, "tools/log", "");
    expect_reload(rig, "linked", "two");
    expect_no_diagnostic(rig, .code = "running-function");
    rig_await_prepared(rig);
    assert_string_equal(rig_read(rig, "tools/log"), "");
    rig_edit(rig, "main.c", "return 0", "return 1");
    rig_draft(rig, "main.c");
    expect_save(rig, "reloaded"); /* this one has to learn where main() waits */
    rig_edit(rig, "main.c", "return 1", "return 2");
    rig_draft(rig, "main.c");
    rig_write(rig, "tools/log", "");
    expect_reload(rig, "linked", "two");
    expect_no_diagnostic(rig, .code = "running-function");
    rig_await_prepared(rig);
    assert_string_equal(rig_read(rig, "tools/log"), "");
}
