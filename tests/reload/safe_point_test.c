/* A reload happens at graft_poll(), between the game's callbacks, and takes along the calls that are still running. */
#include "support/rig.h"

static const char callbacks[] =
    "#include <graft.h>\n"
    "#include <string.h>\n"
    "static char trace[200];\n"
    "static void note(void *name) { strcat(strcat(trace, name), \"old \"); }\n"
    "static char a[] = \"a:\", b[] = \"b:\", c[] = \"c:\";\n"
    "__attribute__((constructor)) static void add_callbacks(void) {\n"
    "    graft_after_reload(note, c), graft_before_reload(note, a), graft_before_reload(note, b);\n"
    "    graft_before_reload(note, a);\n"
    "}\n"
    "void frame(void) { printf(\"%s\", trace); trace[0] = 0; /* more */ }\n";

GAME_TEST(callbacks_run_old_code_before_and_new_code_after, GCC | CLANG | RUN | DAP) {
    rig_start_c(rig, callbacks);
    expect_frame(rig, "");
    expect_applied(rig, "game.c", "old ", "new ", "a:old b:old c:new");
    expect_applied(rig, "game.c", "new ", "newer ", "a:new b:new c:newer");
}

GAME_TEST(a_failed_edit_runs_no_callback, GCC) {
    rig_start_c(rig, callbacks);
    expect_edit(rig, "game.c", "/* more */", "void nowhere(void); nowhere();", "failed");
    expect_frame(rig, "");
}

GAME_TEST(new_code_can_remove_a_callback_that_old_code_added, GCC) {
    rig_start_c(rig, callbacks);
    expect_applied(rig, "game.c", "/* more */", "graft_remove_callback(note, a);", "a:old b:old c:old");
    expect_applied(rig, "game.c", "old ", "new ", "b:old c:new");
}

GAME_TEST(a_callback_may_reach_the_safe_point_itself, GCC) {
    rig_start_c(rig, "#include <graft.h>\n"
                     "static int calls, applied;\n"
                     "static void pump(void *unused) { calls++; applied += graft_poll() != 0; }\n"
                     "void frame(void) { graft_before_reload(pump, 0), graft_after_reload(pump, 0); printf(\"old %d "
                     "%d\", calls, applied); }\n");
    expect_frame(rig, "old 0 0");
    expect_applied(rig, "game.c", "old", "new", "new 2 0");
}

GAME_TEST(poll_is_nonzero_once_for_each_reload_and_keeps_errno, GCC | RUN | DAP) {
    rig_write(rig, "main.c",
              "#include <errno.h>\n"
              "#include <graft.h>\n"
              "#include \"frames.h\"\n"
              "int version(void);\n"
              "int main(void) {\n"
              "    int reloads = 0, faults = 0;\n"
              "    for (enum frame_request request; (request = frame_request()) != FRAME_QUIT;) {\n"
              "        int before = version();\n"
              "        errno = EDOM;\n"
              "        int applied = graft_poll() != 0;\n"
              "        faults += errno != EDOM || applied != (version() != before);\n"
              "        reloads += applied;\n"
              "        if (request == FRAME_RUN) printf(\"%d %d\", reloads, faults);\n"
              "    }\n"
              "}\n");
    rig_start_c(rig, "int version(void) { return 1; }\n");
    expect_frame(rig, "0 0");
    expect_edit(rig, "game.c", "return 1", "return 2", "reloaded");
    expect_applied(rig, "game.c", "return 2", "return 3", "2 0");
}

GAME_TEST(an_edit_waits_for_the_end_of_the_frame, GCC) {
    rig_start_c(rig, "#include <unistd.h>\n"
                     "static int value(void) { return 1; }\n"
                     "void frame(void) {\n"
                     "    printf(\"%d\\n\", value()), fflush(stdout);\n"
                     "    while (access(\"go\", F_OK)) usleep(1000);\n"
                     "    printf(\"%d\", value());\n"
                     "}\n");
    expect_frame(rig, "1");
    expect_edit(rig, "game.c", "return 1", "return 2", "queued|notice");
    rig_write(rig, "go", "");
    expect_line(rig, "1");
    expect_event(rig, "reloaded");
    expect_frame(rig, "2");
}

static const char loop_in_main[] = "#include <graft.h>\n"
                                   "#include \"frames.h\"\n"
                                   "/* more */\n"
                                   "static int frames;\n"
                                   "static const char *word(void) { return \"one\"; }\n"
                                   "int main(void) {\n"
                                   "    while (next_frame()) printf(\"old %s %d\", word(), ++frames);\n"
                                   "}\n";

GAME_TEST(an_edit_to_a_running_function_goes_in_with_the_rest, GCC | CLANG | RUN | DAP) {
    rig_start_with(rig, "main.c", loop_in_main);
    expect_frame(rig, "old one 1");
    rig_edit(rig, "main.c", "old", "new");
    expect_edit(rig, "main.c", "one", "two", "reloaded");
    expect_no_diagnostic(rig, .severity = "warning");
    expect_frame(rig, "new two 2");
}

GAME_TEST(an_edit_beside_a_running_function_does_not_warn, GCC | CLANG) {
    rig_start_with(rig, "main.c", loop_in_main);
    expect_frame(rig, "old one 1");
    rig_edit(rig, "main.c", "/* more */", "const char *added(void) {\n    return \"more text\";\n}");
    expect_edit(rig, "main.c", "one", "two", "reloaded");
    expect_no_diagnostic(rig, .severity = "warning");
    expect_frame(rig, "old two 2");
}

GAME_TEST(a_macro_changes_a_running_function, GCC | CLANG) {
    rig_write(rig, "tuning.h", "#define STEP 1\n");
    rig_start_main(rig, "#include \"tuning.h\"\n"
                        "int main(void) { for (int n = 0; next_frame();) printf(\"%d\", n += STEP); }\n");
    expect_frame(rig, "1");
    expect_applied(rig, "tuning.h", "1", "5", "6");
}

GAME_TEST(an_edit_to_a_function_that_runs_on_another_thread_goes_in, GCC | CLANG) {
    rig_start_c(rig, "#include <pthread.h>\n"
                     "#include <unistd.h>\n"
                     "static _Atomic int seen;\n"
                     "static void *mix_audio(void *unused) { for (;; usleep(1000)) seen = 100; }\n"
                     "void frame(void) {\n"
                     "    if (!seen) pthread_create(&(pthread_t){0}, 0, mix_audio, 0);\n"
                     "    for (seen = 0; !seen;) usleep(1000);\n"
                     "    printf(\"%d\", seen);\n"
                     "}\n");
    expect_frame(rig, "100");
    expect_edit(rig, "game.c", "seen = 100", "seen = 200", "reloaded");
    expect_no_diagnostic(rig, .severity = "warning");
    expect_frame(rig, "200");
}

static const char damage_header[] = "int damage(int base);\n";
static const char damage_unit[] = "#include \"damage.h\"\nint damage(int base) { return base * 2; }\n";

static void add_a_parameter(struct rig *rig, const char *caller) {
    rig_edit(rig, "damage.h", "int base", "const int *bonus, int base");
    rig_edit(rig, "damage.c", "int base", "const int *bonus, int base");
    rig_edit(rig, "damage.c", "base * 2", "base * 2 + *bonus");
    rig_edit(rig, caller, "damage(5)", "damage(&(int){100}, 5)");
}

GAME_TEST(a_signature_changes_together_with_its_callers, GCC | CLANG) {
    rig_write(rig, "damage.h", damage_header);
    rig_write(rig, "damage.c", damage_unit);
    rig_start_c(rig, "#include \"damage.h\"\n"
                     "void frame(void) { printf(\"%d\", damage(5)); }\n");
    expect_frame(rig, "10");
    add_a_parameter(rig, "game.c");
    expect_save(rig, "reloaded");
    expect_frame(rig, "110");
}

GAME_TEST(a_signature_change_is_refused_while_an_old_caller_runs, GCC | CLANG | RUN | DAP) {
    const char *main_unit = "#include <graft.h>\n"
                            "#include \"damage.h\"\n"
                            "#include \"frames.h\"\n"
                            "int main(int argc, char **argv) {\n"
                            "    char keeps_the_old_code[argc];\n"
                            "    while (next_frame()) printf(\"%d\", damage(5));\n"
                            "}\n";
    rig_write(rig, "damage.h", damage_header);
    rig_write(rig, "damage.c", damage_unit);
    rig_start_with(rig, "main.c", main_unit);
    expect_frame(rig, "10");
    add_a_parameter(rig, "main.c");
    expect_save(rig, "refused");
    expect_diagnostic(rig, .severity = "error", .message = "damage");
    expect_diagnostic(rig, .severity = "error", .message = "main");
    expect_frame(rig, "10");

    rig_set_text(rig, "damage.h", damage_header);
    rig_set_text(rig, "damage.c", damage_unit);
    rig_set_text(rig, "main.c", main_unit);
    expect_applied(rig, "damage.c", "* 2", "* 3", "15");
}

GAME_TEST(a_changed_return_type_takes_its_running_caller_along, GCC | CLANG) {
    rig_start_main(rig, "static int speed(void) { return 3; }\n"
                        "int main(void) { while (next_frame()) printf(\"%g\", (double)speed()); }\n");
    expect_frame(rig, "3");
    expect_applied(rig, "main.c", "int speed(void) { return 3; }", "float speed(void) { return 4.5f; }", "4.5");
}

GAME_TEST(a_signature_may_change_if_the_running_function_does_not_call_it, GCC | CLANG) {
    rig_start_main(rig, "static int damage(int base) { return base * 2; }\n"
                        "static void draw(void) { printf(\"%d\", damage(5)); }\n"
                        "int main(void) { while (next_frame()) draw(); }\n");
    expect_frame(rig, "10");
    rig_edit(rig, "main.c", "(int base) { return base * 2; }", "(double scale, int base) { return base * scale; }");
    expect_applied(rig, "main.c", "damage(5)", "damage(3, 5)", "15");
}

GAME_TEST(a_signature_change_is_refused_if_an_unedited_unit_declares_the_old_one, GCC | CLANG) {
    rig_write(rig, "damage.c", "int damage(int base) { return base * 2; }\n");
    rig_start_c(rig, "int damage(int base);\n"
                     "void frame(void) { printf(\"%d\", damage(5)); }\n");
    rig_set_text(rig, "damage.c", "int damage(const int *base) { return *base * 3; }\n");
    expect_save(rig, "refused");
    expect_diagnostic(rig, .severity = "error", .message = "damage");
    expect_frame(rig, "10");
    rig_edit(rig, "game.c", "int base", "const int *base");
    expect_applied(rig, "game.c", "damage(5)", "damage(&(int){5})", "15");
}
