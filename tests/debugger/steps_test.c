/* Steps pass through redirected calls and guards, and never show Graft's own code. */
#include "client.h"

static void write_game(struct rig *rig, const char *call) {
    rig_write(rig, "game.c",
              rig_format(rig,
                         "#include <graft.h>\n"
                         "#include <stdio.h>\n"
                         "#include <stdlib.h>\n"
                         "void hit(void *health);\n"
                         "static void (*action)(void *) = hit;\n"
                         "void frame(void) {\n"
                         "    int health = 10;\n"
                         "    %s /* call */\n"
                         "    printf(\"%%d\", health);\n"
                         "}\n",
                         call));
    rig_write(rig, "hit.c", "void hit(void *health) {\n    *(int *)health -= 1;\n} /* end */\n");
    rig_break(rig, "game.c", "/* call */", NULL);
}

static void reload_twice_and_stop(struct rig *rig) {
    expect_edit(rig, "hit.c", "-= 1", "-= 2", "reloaded");
    expect_edit(rig, "hit.c", "    *(int *)health -= 2;", "    int damage = 3;\n    *(int *)health -= damage;",
                "reloaded");
    run_to_stop(rig, "game.c", "/* call */");
}

GAME_TEST(step_into_follows_a_pointer_to_the_newest_code, GCC | CLANG | EACH_LLDB) {
    write_game(rig, "action(&health);");
    rig_start(rig);
    reload_twice_and_stop(rig);
    const cJSON *stop = resume_to(rig, "stepIn", "hit.c", "int damage");
    assert_string_equal(pick_text(stop, "reason"), "step");
    assert_null(pick(stop, "hitBreakpointIds"));
    resume_to(rig, "next", "hit.c", "-= damage");
    finish_frame(rig, "7");
    assert_int_equal(count_events(rig, "breakpoint"), 0);
}

GAME_TEST(step_over_and_out_pass_a_redirected_call, EACH_LLDB) {
    write_game(rig, "hit(&health), hit(&health);");
    rig_start(rig);
    reload_twice_and_stop(rig);
    resume_to(rig, "stepIn", "hit.c", "int damage");
    resume_to(rig, "stepOut", "game.c", "/* call */");
    resume_to(rig, "next", "game.c", "printf");
    finish_frame(rig, "4");
}

GAME_TEST(steps_pass_through_a_guard, GCC | CLANG | EACH_LLDB) {
    write_game(rig, "graft_guard(hit, &health);");
    rig_start(rig);
    run_to_stop(rig, "game.c", "/* call */");
    resume_to(rig, "stepIn", "hit.c", "-= 1");
    assert_null(pick(rig_stack(rig), "1.source"));
    resume_to(rig, "stepOut", NULL, NULL);
    assert_string_equal(pick_text(rig_stack(rig), "0.name"), "frame");
    finish_frame(rig, "9");

    reload_twice_and_stop(rig);
    resume_to(rig, "stepIn", "hit.c", "int damage");
    resume_to(rig, "next", "hit.c", "-= damage");
    resume_to(rig, "next", "hit.c", "/* end */");
    resume_to(rig, "next", NULL, NULL);
    assert_string_equal(pick_text(rig_stack(rig), "0.name"), "frame");
    finish_frame(rig, "7");
}

GAME_TEST(step_into_never_enters_the_runtime, EACH_LLDB) {
    write_game(rig, "free(malloc(8)), graft_poll();");
    rig_start(rig);
    run_to_stop(rig, "game.c", "/* call */");
    resume_to(rig, "stepIn", "game.c", "printf");
    finish_frame(rig, "10");
}

GAME_TEST(an_instruction_step_passes_the_redirection, EACH_LLDB) {
    write_game(rig, "hit(&health);");
    rig_start(rig);
    reload_twice_and_stop(rig);
    /* An lldb-dap that can't step by instruction steps by line. */
    do {
        rig_request(rig, "stepIn", "'threadId': %d, 'granularity': 'instruction'", rig->thread);
        expect_stop(rig, NULL, NULL);
    } while (string_equal(pick_text(rig_stack(rig), "0.name"), "frame"));
    assert_string_equal(pick_text(rig_stack(rig), "0.name"), "hit");
}

GAME_TEST(logpoints_neither_end_a_step_nor_carry_it_on, EACH_LLDB) {
    write_game(rig, "hit(&health);");
    rig_start(rig);
    rig_break(rig, "hit.c", "*(int *)health", "'logMessage': 'inside'");
    rig_break(rig, "game.c", "printf", "'logMessage': 'after'");
    reload_twice_and_stop(rig);
    assert_string_equal(pick_text(resume_to(rig, "next", "game.c", "printf"), "reason"), "step");
    expect_console(rig, "inside");
    expect_console(rig, "after");
    finish_frame(rig, "7");
}

GAME_TEST(a_breakpoint_ends_a_step_for_good, EACH_LLDB) {
    write_game(rig, "hit(&health);");
    rig_start(rig);
    rig_break(rig, "hit.c", "*(int *)health", NULL);
    reload_twice_and_stop(rig);
    resume_to(rig, "next", "hit.c", "-= damage");
    finish_frame(rig, "7");
}

GAME_TEST(step_into_steps_over_a_function_that_is_skipped, EACH_LLDB) {
    write_game(rig, "hit(NULL);");
    rig_start(rig);
    run_to_stop(rig, "game.c", "/* call */");
    resume_to(rig, "continue", "hit.c", "-= 1");
    finish_frame(rig, "10");
    run_to_stop(rig, "game.c", "/* call */");
    resume_to(rig, "stepIn", "game.c", "printf");
    finish_frame(rig, "10");
}

GAME_TEST(step_into_passes_over_the_standard_library_in_new_code, GCC | CLANG | EACH_LLDB) {
    rig_write(rig, "game.cpp",
              "#include <array>\n"
              "#include <cstdio>\n"
              "namespace dice {\n"
              "static int twice(int value) {\n"
              "    return value * 2;\n"
              "}\n"
              "}\n"
              "static std::array<int, 1> rolls = {4};\n"
              "extern \"C\" void frame() {\n"
              "    printf(\"%d\", dice::twice(rolls[0]));\n"
              "}\n");
    rig_break(rig, "game.cpp", "printf", NULL);
    rig_start(rig);
    expect_edit(rig, "game.cpp", "* 2", "* 3", "reloaded");
    run_to_stop(rig, "game.cpp", "printf");
    resume_to(rig, "stepIn", "game.cpp", "* 3");
    finish_frame(rig, "12");
}

GAME_TEST(a_step_over_the_main_loop_does_not_hold_saves, DAP) {
    rig_write(rig, "main.c",
              "#include <graft.h>\n"
              "#include \"frames.h\"\n"
              "static void frame(void) { printf(\"old\"); }\n"
              "static void play(void) { while (next_frame()) frame(); }\n"
              "int main(void) {\n"
              "    play();\n"
              "}\n");
    rig_break(rig, "main.c", "play();", NULL);
    rig_start(rig);
    expect_stop(rig, "main.c", "play();");
    rig_resume(rig, "next");
    expect_applied(rig, "main.c", "old", "new", "new");
}

/* With this many reloaded functions, a step doesn't give each a breakpoint. */
static void add_many_functions(struct rig *rig) {
    const char *text = rig_read(rig, "hit.c");
    for (int i = 0; i < 150; i++)
        text = rig_format(rig, "%sint other%d(void) { return %d; }\n", text, i, i);
    rig_write(rig, "hit.c", text);
}

GAME_TEST(step_into_finds_one_of_many_reloaded_functions, GCC | CLANG | EACH_LLDB) {
    write_game(rig, "int other7(void); action(&health), graft_guard(hit, &health), health += other7();");
    add_many_functions(rig);
    rig_start(rig);
    reload_twice_and_stop(rig);
    for (int call = 0; call < 2; call++) {
        assert_string_equal(pick_text(resume_to(rig, "stepIn", "hit.c", "int damage"), "reason"), "step");
        resume_to(rig, "stepOut", "game.c", "/* call */");
    }
    resume_to(rig, "stepIn", "hit.c", "other7");
    assert_string_equal(pick_text(rig_stack(rig), "1.name"), "frame");
    finish_frame(rig, "11");

    rig_clear_breakpoints(rig, "game.c");
    expect_applied(rig, "hit.c", "damage = 3", "damage = 4", "9");
    rig_request(rig, "graft/undo", NULL);
    expect_event(rig, "reloaded");
    rig_break(rig, "game.c", "/* call */", NULL);
    run_to_stop(rig, "game.c", "/* call */");
    resume_to(rig, "stepIn", NULL, NULL);
    expect_contains(rig, pick_text(rig_stack(rig), "0.name"), "hit");
    finish_frame(rig, "11");
}

GAME_TEST(step_into_finds_one_of_many_optimized_functions, GCC | CLANG | EACH_LLDB) {
    rig->flags = "-fcf-protection";
    write_game(rig, "hit(&health);");
    add_many_functions(rig);
    rig_library(rig, "libhit.so", "hit.c", "-O2");
    rig_start(rig);
    expect_edit(rig, "hit.c", "-= 1", "-= 2", "reloaded");
    run_to_stop(rig, "game.c", "/* call */");
    resume_to(rig, "stepIn", NULL, NULL);
    assert_string_equal(pick_text(rig_stack(rig), "0.name"), "hit");
    finish_frame(rig, "8");
}
