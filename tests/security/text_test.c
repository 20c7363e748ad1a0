/* Names and text that a shell or lldb would act on stay text. Each command in them would make a file named `ran`. */
#include "support/rig.h"

#include <string.h>

#define SHELL_TEXT "`touch ran` $(touch ran); 'a' \"b\" \\c\ntouch ran"
#define SOURCE "./-" SHELL_TEXT " #.c"

static const char source[] = "#include \"-step $(touch ran).h\"\n"
                             "#include <stdio.h>\n"
                             "static int count;\n"
                             "static void advance(void) {\n"
                             "    count += STEP;\n"
                             "}\n"
                             "void frame(void) {\n"
                             "    advance();\n"
                             "    printf(\"old %d\", count);\n"
                             "}\n";

static void start(struct rig *rig) {
    rig_name_folder(rig, "-" SHELL_TEXT);
    rig_write(rig, "-step $(touch ran).h", "#define STEP 1\n");
    rig_start_with(rig, SOURCE, source);
    expect_frame(rig, "old 1");
}

static void expect_nothing_ran(struct rig *rig) {
    assert_string_equal(rig_shell(rig, 0, "find .. -name ran"), "");
}

GAME_TEST(files_with_shell_text_in_their_names_reload_and_are_reported_as_they_are, GCC | CLANG) {
    start(rig);
    expect_edit(rig, "-step $(touch ran).h", "1", "10", "reloaded");
    expect_edit(rig, SOURCE, "\"old %d\", count", "\"new %d\", oops", "failed");
    expect_diagnostic(rig, .file = SOURCE, .at = "oops", .code = "compile-error");
    expect_applied(rig, SOURCE, "oops", "count", "new 11");
    expect_applied(rig, "-step $(touch ran).h", "10", "100", "new 111");
    rig_write(rig, "-`touch ran`.c", "#include <stdio.h>\nvoid snippet(void *c) { puts(\"$(touch ran)\"); }\n");
    expect_contains(rig, rig_graft(rig, 0, "eval -- '-`touch ran`.c'"), "$(touch ran)");
    expect_nothing_ran(rig);
}

/* lldb would evaluate what is between backticks, and so reset the count. */
GAME_TEST(names_and_conditions_stay_text_in_lldbs_commands, EACH_LLDB) {
    start(rig);
    expect_edit(rig, SOURCE, "old", "new", "reloaded");
    rig_break(rig, SOURCE, "    advance();",
              "'condition': 'sizeof \\u0022`count = 0` \\\\\\u0022 -x\\u0022 == 17\\n&& count'");
    run_to_stop(rig, SOURCE, "    advance();");
    resume_to(rig, "stepIn", SOURCE, "count += STEP");
    rig_request(rig, "setFunctionBreakpoints", "'breakpoints': [{'name': '-`count = 0`\\nshell touch ran'}]");
    rig_clear_breakpoints(rig, SOURCE);
    rig_resume(rig, "continue");
    expect_line(rig, "new 2");
    expect_nothing_ran(rig);
}

GAME_TEST(a_databases_command_and_a_users_flags_are_not_expanded, GCC) {
    rig_write(rig, "game.c",
              "#include <stdio.h>\n#define TEXT(x) #x\n#define SHOW(x) TEXT(x)\n"
              "void frame(void) { printf(\"old %s %s\", SHOW(ONE), SHOW(TWO)); }\n");
    rig_build(rig);
    rig_write(rig, "build/compile_commands.json",
              rig_format(rig,
                         "[{\"directory\": \"%s\", \"file\": \"game.c\", "
                         "\"command\": \"gcc -g -DONE=\\\"$(touch ran)\\\" -c game.c ; touch ran\"}]",
                         rig->folder));
    rig->run_options = "--extra-flag '-DTWO=$(touch ran);$HOME'";
    rig_start(rig);
    expect_applied(rig, "game.c", "old", "new", "new $(touch ran) $(touch ran);$HOME");
    expect_nothing_ran(rig);
}
