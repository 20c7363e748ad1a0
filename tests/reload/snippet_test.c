#include "support/rig.h"

static void start(struct rig *rig) {
    rig_write(rig, "game.h",
              "enum mood { CALM, ANGRY };\n"
              "struct boss { const char *name; float at[2]; enum mood mood; unsigned armor : 3; };\n"
              "extern int enemies;\nextern void (*each_frame)(void);\nvoid spawn(int count);\n");
    rig_write(rig, "game.c",
              "#include <graft.h>\n#include <stdio.h>\n#include \"game.h\"\n"
              "int enemies;\nvoid (*each_frame)(void);\n"
              "static struct boss boss = {\"Ada\", {1.5f, 2}, ANGRY, 5};\n"
              "void spawn(int count) { enemies += count; }\n"
              "void frame(void) {\n"
              "    graft_set_context(&boss);\n"
              "    if (enemies == 77) graft_run_snippet(\"wave.snippet.c\");\n"
              "    if (each_frame) each_frame();\n"
              "    printf(\"%d %s\", enemies, boss.name);\n"
              "}\n");
    rig_start(rig);
    expect_frame(rig, "0 Ada");
}

static const char *run(struct rig *rig, int status, const char *options, const char *body) {
    rig_write(rig, "wave.snippet.c", rig_format(rig, "#include <stdio.h>\n%s\n", body));
    const char *output = rig_graft(rig, status, "eval %s wave.snippet.c", options);
    expect_event(rig, "evaluated");
    return output;
}

GAME_TEST(a_snippet_runs_once_and_its_output_comes_back, GCC | CLANG | RUN | DAP) {
    start(rig);
    const char *wave = "#include \"game.h\"\nvoid snippet(void *context) { static int runs; spawn(5);\n"
                       "printf(\"%s, run %d\", ((struct boss *)context)->name, ++runs); }";
    assert_string_equal(run(rig, 0, "", wave), "Ada, run 1\n");
    assert_string_equal(run(rig, 0, "", wave), "Ada, run 1\n");
    expect_frame(rig, "10 Ada");
}

GAME_TEST(what_it_leaves_behind_stays_valid, GCC | CLANG | RUN) {
    start(rig);
    run(rig, 0, "--scope game.c",
        "static void tick(void) { spawn(1); }\nvoid snippet(void *context) { each_frame = tick; boss.name = \"Bob\"; "
        "}");
    expect_frame(rig, "1 Bob");
    rig_edit(rig, "game.c", "+= count", "+= 10 * count");
    rig_edit(rig, "game.h", "const char *name;", "long id; const char *name;");
    rig_edit(rig, "game.c", "{\"Ada\"", "{0, \"Ada\"");
    expect_save(rig, "reloaded");
    expect_frame(rig, "11 Bob");
}

GAME_TEST(its_errors_are_on_its_own_lines, GCC | CLANG | RUN) {
    start(rig);
    run(rig, 1, "", "void snippet(void *context) {\n oops;\n}");
    expect_diagnostic(rig, .file = "wave.snippet.c", .at = "oops", .severity = "error");
    run(rig, 1, "", "extern int boss;\nvoid snippet(void *context) {\n boss = 1;\n}");
    expect_diagnostic(rig, .code = "snippet-undefined", .file = "wave.snippet.c", .at = "boss = 1");
    run(rig, 1, "", "int helper(void) { return 1; }");
    expect_diagnostic(rig, .code = "snippet-entry");
    expect_frame(rig, "0 Ada");
}

GAME_TEST(its_crash_harms_nothing, GCC | CLANG | RUN) {
    start(rig);
    rig_write(rig, "crash.snippet.c", "void snippet(void *context) {\n *(volatile int *)0 = 1;\n}\n");
    expect_contains(rig, rig_graft(rig, 1, "eval crash.snippet.c"), "crash.snippet.c:2");
    rig_graft(rig, 1, "eval crash.snippet.c");
    expect_frame(rig, "0 Ada");
}

GAME_TEST(it_is_not_compiled_against_an_edit_that_has_not_gone_in, GCC | RUN) {
    start(rig);
    rig_edit(rig, "game.h", "const char *name;", "long id; const char *name;");
    rig_edit(rig, "game.c", "enemies += count", "oops");
    expect_save(rig, "failed");
    run(rig, 1, "", "#include \"game.h\"\nvoid snippet(void *context) { ((struct boss *)context)->name = 0; }");
    expect_diagnostic(rig, .code = "snippet-stale", .message = "game.h");
}

GAME_TEST(the_game_can_ask_for_one, GCC | RUN) {
    start(rig);
    run(rig, 0, "", "#include \"game.h\"\nvoid snippet(void *context) { spawn(77); }");
    expect_frame(rig, "77 Ada");
    expect_event(rig, "evaluated");
    expect_frame(rig, "154 Ada");
}

GAME_TEST(expressions_print_by_their_type, GCC | CLANG | RUN) {
    start(rig);
    assert_string_equal(rig_graft(rig, 0, "eval -e boss"),
                        "{.name = \"Ada\", .at = {1.5, 2}, .mood = ANGRY, .armor = 5}\n");
    assert_string_equal(rig_graft(rig, 0, "eval -e boss.at"), "{1.5, 2}\n");
    assert_string_equal(rig_graft(rig, 0, "eval -e 'spawn(3)'"), "");
    assert_string_equal(rig_graft(rig, 0, "eval -e 'enemies -= 10'"), "-7\n");
    assert_string_equal(rig_graft(rig, 0, "eval -e 'for (int i = 0; i < 2; i++) printf(\"%%d\", i);'"), "01\n");
    expect_contains(rig, rig_graft(rig, 1, "eval -e nobody"), "nobody");
    expect_frame(rig, "-7 Ada");
}

GAME_TEST(the_debug_console_works_while_the_game_runs, GCC | DAP) {
    start(rig);
    const cJSON *answer = rig_request(rig, "evaluate", "'expression': 'enemies += 4', 'context': 'repl'");
    assert_string_equal(pick_text(answer, "result"), "4");
    expect_frame(rig, "4 Ada");
}

GAME_TEST(a_cpp_snippet_sees_a_cpp_game, GCC | CLANG | RUN) {
    rig_write(rig, "game.cpp",
              "#include <cstdio>\nnamespace { struct Ship { int hull = 3; } ship; }\n"
              "extern \"C\" void frame() { std::printf(\"%d\", ship.hull); }\n");
    rig_start(rig);
    rig_write(rig, "fix.snippet.cpp", "void snippet(void *) { ship.hull += 4; }\n");
    rig_graft(rig, 0, "eval --scope game.cpp fix.snippet.cpp");
    rig_write(rig, "bad.snippet.cpp", "int hull = ship.hull;\nvoid snippet(void *) { ship.hull = hull; }\n");
    expect_contains(rig, rig_graft(rig, 1, "eval --scope game.cpp bad.snippet.cpp"), "snippet-global");
    assert_string_equal(rig_graft(rig, 0, "eval -e ship"), "{.hull = 7}\n");
    expect_frame(rig, "7");
}
