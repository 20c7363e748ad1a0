/* A snippet is a file of code that `graft eval` runs once inside the game. */
#include "support/rig.h"

#include <string.h>

static void start(struct rig *rig) {
    rig_write(rig, "game.h",
              "enum mood { CALM, ANGRY };\n"
              "struct boss { const char *name; float at[2]; enum mood mood; unsigned armor : 3; };\n"
              "extern int enemies;\nextern void (*each_frame)(void);\nvoid spawn(int count);\n");
    rig_start_c(rig, "#include <graft.h>\n#include \"game.h\"\n"
                     "int enemies;\nvoid (*each_frame)(void);\n"
                     "static struct boss boss = {\"Ada\", {1.5f, 2}, ANGRY, 5};\n"
                     "void spawn(int count) { enemies += count; }\n"
                     "void frame(void) {\n"
                     "    graft_set_context(&boss);\n"
                     "    if (enemies == 77) graft_run_snippet(\"wave.snippet.c\");\n"
                     "    if (each_frame) each_frame();\n"
                     "    printf(\"%d %s\", enemies, boss.name);\n"
                     "}\n");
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

GAME_TEST(what_a_snippet_leaves_behind_stays_valid, GCC | CLANG | RUN) {
    start(rig);
    run(rig, 0, "--scope game.c",
        "static void tick(void) { spawn(1); }\nvoid snippet(void *context) { each_frame = tick; boss.name = \"Bob\"; "
        "}");
    expect_frame(rig, "1 Bob");
    rig_edit(rig, "game.c", "+= count", "+= 10 * count");
    rig_edit(rig, "game.h", "const char *name;", "long id; const char *name;");
    expect_applied(rig, "game.c", "{\"Ada\"", "{0, \"Ada\"", "11 Bob");
}

GAME_TEST(a_callback_that_knows_a_layout_keeps_it_from_changing, GCC | CLANG | RUN) {
    start(rig);
    run(rig, 0, "--scope game.c",
        "static void calm(void) { boss.mood = CALM; }\nstatic void tick(void) { calm(); }\n"
        "void snippet(void *context) { each_frame = tick; }");
    rig_edit(rig, "game.h", "const char *name;", "long id; const char *name;");
    expect_edit(rig, "game.c", "{\"Ada\"", "{0, \"Ada\"", "refused");
    expect_diagnostic(rig, .severity = "error", .message = "snippet's callback");
    expect_frame(rig, "0 Ada");
    rig_write(rig, "out.snippet.c",
              "extern void (*each_frame)(void);\nvoid snippet(void *context) { each_frame = 0; }\n");
    rig_graft(rig, 0, "eval out.snippet.c");
    expect_event(rig, "evaluated");
    rig_graft(rig, 0, "reload");
    expect_frame(rig, "0 Ada");
}

GAME_TEST(a_crash_in_the_games_code_is_shown_on_the_snippets_line, GCC | RUN) {
    rig_write(rig, "hurt.c", "void hurt(int *health) { --*health; }\n");
    start(rig);
    rig_write(rig, "../far.c", "void hurt(int *);\nvoid snippet(void *context) {\n hurt(0);\n}\n");
    rig_graft(rig, 1, "eval ../far.c");
    expect_event(rig, "crashed");
    expect_event(rig, "evaluated");
    const cJSON *crash = expect_diagnostic(rig, .code = "crash", .file = "../far.c", .at = "hurt(0)",
                                           .message = "in hurt(). The snippet ended");
    expect_note(rig, crash, .file = "hurt.c");
}

GAME_TEST(a_snippet_s_errors_are_on_its_own_lines, GCC | CLANG | RUN) {
    start(rig);
    run(rig, 1, "", "void snippet(void *context) {\n oops;\n}");
    expect_diagnostic(rig, .file = "wave.snippet.c", .at = "oops", .severity = "error");
    run(rig, 1, "", "extern int boss;\nvoid snippet(void *context) {\n boss = 1;\n}");
    expect_diagnostic(rig, .code = "snippet-undefined", .file = "wave.snippet.c", .at = "boss = 1");
    run(rig, 1, "", "int enemies = 9;\nvoid snippet(void *context) { enemies++; }");
    expect_diagnostic(rig, .code = "snippet-clash", .file = "wave.snippet.c", .at = "= 9");
    run(rig, 1, "", "int helper(void) { return 1; }");
    expect_diagnostic(rig, .code = "snippet-entry");
    expect_frame(rig, "0 Ada");
}

GAME_TEST(a_snippet_s_crash_harms_nothing, GCC | CLANG | RUN) {
    start(rig);
    rig_write(rig, "crash.snippet.c", "void snippet(void *context) {\n *(volatile int *)0 = 1;\n}\n");
    expect_contains(rig, rig_graft(rig, 1, "eval crash.snippet.c"), "crash.snippet.c:2");
    expect_contains(rig, rig_graft(rig, 1, "eval crash.snippet.c"), "crash.snippet.c:2");
    expect_frame(rig, "0 Ada");
    rig_write(rig, "crash.snippet.c", "void snippet(void *context) {}\n");
    rig_graft(rig, 0, "eval crash.snippet.c");
    assert_null(strstr(rig_graft(rig, 0, "status"), "null pointer"));
}

GAME_TEST(an_endless_snippet_is_stopped, GCC | RUN | DAP) {
    start(rig);
    run(rig, 1, "--timeout 1", "void snippet(void *context) {\n for (;;) continue;\n}");
    expect_diagnostic(rig, .code = "snippet-timeout", .file = "wave.snippet.c");
    run(rig, 1, "--timeout 1", "#include <unistd.h>\nvoid snippet(void *context) { for (;;) sleep(1); }");
    expect_diagnostic(rig, .code = "snippet-timeout");
    expect_frame(rig, "0 Ada");
}

GAME_TEST(a_snippet_in_a_scope_has_its_own_lines_with_a_preamble_too, GCC | CLANG | DAP) {
    start(rig);
    run(rig, 0, "--scope game.c", "void snippet(void *context) {}");
    rig_await_prepared(rig);
    run(rig, 1, "--scope game.c", "void snippet(void *context) {\n boss.oops++;\n}");
    expect_diagnostic(rig, .file = "wave.snippet.c", .at = "oops", .severity = "error");
    expect_no_diagnostic(rig, .file = "game.c", .severity = "error");
    assert_string_equal(run(rig, 0, "--scope game.c", "void snippet(void *context) { puts(boss.name); }"), "Ada\n");
    expect_edit(rig, "game.c", "enemies += count", "oops", "failed");
    run(rig, 1, "--scope game.c", "void snippet(void *context) {}");
    expect_diagnostic(rig, .code = "snippet-stale", .message = "game.c");
}

GAME_TEST(a_snippet_is_not_compiled_against_an_edit_that_has_not_gone_in, GCC | RUN) {
    start(rig);
    rig_edit(rig, "game.h", "const char *name;", "long id; const char *name;");
    expect_edit(rig, "game.c", "enemies += count", "oops", "failed");
    run(rig, 1, "", "#include \"game.h\"\nvoid snippet(void *context) { ((struct boss *)context)->name = 0; }");
    expect_diagnostic(rig, .code = "snippet-stale", .message = "game.h");
}

GAME_TEST(the_game_can_ask_for_a_snippet, GCC | RUN) {
    start(rig);
    run(rig, 0, "", "#include \"game.h\"\nvoid snippet(void *context) { spawn(77); }");
    expect_frame(rig, "77 Ada");
    expect_event(rig, "evaluated");
    expect_frame(rig, "154 Ada");
}

GAME_TEST(the_debugger_stops_in_a_snippet_at_a_breakpoint_and_at_a_crash, GCC | DAP) {
    start(rig);
    rig_write(rig, "wave.snippet.c",
              "void snippet(void *context) {\n int seven = 7;\n enemies = seven;\n *(volatile int *)0 = 1;\n}\n");
    rig_break(rig, "wave.snippet.c", "enemies =", NULL);
    rig_request(rig, "graft/eval", "'file': '%s', 'scope': '%s'", rig_path(rig, "wave.snippet.c"),
                rig_path(rig, "game.c"));
    expect_stop(rig, "wave.snippet.c", "enemies =");
    expect_watch(rig, "seven", "7");
    resume_to(rig, "continue", "wave.snippet.c", "volatile");
    rig_resume(rig, "continue");
    expect_event(rig, "crashed");
    assert_false(cJSON_IsTrue(pick(expect_event(rig, "evaluated"), "ran")));
    expect_frame(rig, "7 Ada");
}

GAME_TEST(the_debug_console_works_while_the_game_runs, GCC | DAP) {
    start(rig);
    const cJSON *answer = rig_request(rig, "evaluate", "'expression': 'enemies += 4', 'context': 'repl'");
    assert_string_equal(pick_text(answer, "result"), "4");
    expect_frame(rig, "4 Ada");
}

GAME_TEST(a_cpp_snippets_globals_are_constructed_and_the_scopes_are_not, GCC | CLANG | RUN) {
    rig_start_with(rig, "game.cpp",
                   "#include <cstdio>\nint made;\nnamespace { struct Ship { int hull = 3 + made++; } ship; }\n"
                   "extern \"C\" void frame() { std::printf(\"%d %d\", ship.hull, made); }\n");
    rig_write(rig, "fix.snippet.cpp", "void snippet(void *) { ship.hull += 4; }\n");
    rig_graft(rig, 0, "eval --scope game.cpp fix.snippet.cpp");
    expect_frame(rig, "7 1");
    rig_write(rig, "fix.snippet.cpp",
              "static Ship other;\nint hull = ship.hull;\nvoid snippet(void *) { ship.hull = hull + other.hull; }\n");
    rig_graft(rig, 0, "eval --scope game.cpp fix.snippet.cpp");
    expect_frame(rig, "11 2");
    rig_write(rig, "own.snippet.cpp",
              "extern int made;\nstatic int before = made;\nvoid snippet(void *) { made = 10 * before; }\n");
    rig_graft(rig, 0, "eval own.snippet.cpp");
    rig_graft(rig, 0, "eval own.snippet.cpp");
    expect_frame(rig, "11 200");
}

GAME_TEST(a_cpp_snippet_can_use_its_library_in_a_c_game, GCC | CLANG | RUN) {
    start(rig);
    rig_write(rig, "say.snippet.cpp",
              "#include <string>\nextern \"C\" int puts(const char *);\nstd::string word(20, 'a');\n"
              "void snippet(void *) { puts(word.c_str() + 17); }\n");
    assert_string_equal(rig_graft(rig, 0, "eval say.snippet.cpp"), "aaa\n");
    expect_contains(rig, rig_graft(rig, 1, "eval --scope game.c say.snippet.cpp"), "game.c is C");
}

GAME_TEST(a_snippet_s_exception_does_not_reach_a_handler_around_the_safe_point, GCC | CLANG | RUN) {
    rig_start_with(rig, "main.cpp",
                   "#include <graft.h>\n#include \"frames.h\"\n"
                   "int main() {\n    try {\n        while (frame_request() != FRAME_QUIT) graft_poll();\n"
                   "    } catch (int) {\n        return 3;\n    }\n}\n");
    expect_contains(rig, rig_graft(rig, 1, "eval -e 'throw 1;'"), "Uncaught exception int in snippet()");
    assert_string_equal(rig_graft(rig, 0, "eval -e 1+1"), "2\n");
}

GAME_TEST(a_snippet_is_told_of_a_static_that_the_optimizer_has_dropped, GCC | RUN | DAP) {
    rig->flags = "-O2";
    rig_start_c(rig,
                "static int speed = 2;\nstatic int distance;\n"
                "static int move(void) { return distance += speed; }\nvoid frame(void) { printf(\"%d\", move()); }\n");
    assert_string_equal(
        run(rig, 0, "--scope game.c", "static int far = 40;\nvoid snippet(void *c) { distance = far; }"), "");
    run(rig, 0, "--scope game.c", "void snippet(void *context) { move(); }");
    expect_diagnostic(rig, .code = "snippet-copy", .file = "game.c", .at = "speed = 2");
    expect_frame(rig, "44");
}

GAME_TEST(a_snippet_is_refused_a_static_that_the_optimizer_has_narrowed, CLANG | RUN) {
    rig->flags = "-O2 -fno-keep-persistent-storage-variables";
    rig_start_c(rig, "static int mode;\nint frames;\n"
                     "void frame(void) { printf(\"%d\", mode); mode = 5; frames++; }\n");
    expect_frame(rig, "0");
    expect_contains(rig, rig_graft(rig, 1, "eval -e mode"), "[optimized-variable]");
    assert_string_equal(rig_graft(rig, 0, "eval -e frames"), "1\n");
}

GAME_TEST(a_callback_keeps_the_function_that_it_calls_from_changing_its_parameters, GCC | CLANG | RUN) {
    start(rig);
    run(rig, 0, "--scope game.c", "static void tick(void) { spawn(1); }\nvoid snippet(void *c) { each_frame = tick; }");
    rig_edit(rig, "game.h", "int count", "int *count");
    expect_edit(rig, "game.c", "int count) { enemies += count", "int *count) { enemies += *count", "refused");
    expect_diagnostic(rig, .file = "game.c", .at = "void spawn", .message = "snippet's callback");
    expect_frame(rig, "1 Ada");
    rig_write(rig, "out.snippet.c", "extern void (*each_frame)(void);\nvoid snippet(void *c) { each_frame = 0; }\n");
    rig_graft(rig, 0, "eval out.snippet.c");
    rig_graft(rig, 0, "reload");
    assert_string_equal(rig_graft(rig, 0, "eval -e 'spawn(&enemies), enemies'"), "2\n");
}

GAME_TEST(an_object_of_a_snippet_s_class_keeps_the_virtuals_of_the_base_in_place, GCC | CLANG | RUN) {
    rig_start_with(rig, "game.cpp",
                   "#include <cstdio>\nstruct Ship { virtual int id() { return 1; } };\nShip *ship = new Ship;\n"
                   "extern \"C\" void frame() { std::printf(\"%d\", ship->id()); }\n");
    rig_write(rig, "own.snippet.cpp",
              "struct Own : Ship { int id() override { return 2; } };\nvoid snippet(void *) { ship = new Own; }\n");
    rig_graft(rig, 0, "eval --scope game.cpp own.snippet.cpp");
    expect_event(rig, "evaluated");
    expect_edit(rig, "game.cpp", "virtual int id", "virtual int first() { return 7; } virtual int id", "refused");
    expect_frame(rig, "2");
}
