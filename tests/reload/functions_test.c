/* Functions are edited, added and removed, and every way to one leads to its newest code. */
#include "support/rig.h"

GAME_TEST(stored_pointers_run_new_code_and_still_compare_equal, GCC | CLANG | RUN | DAP) {
    rig_write(rig, "other.c", "int shared(void);\nint (*from_other(void))(void) { return shared; }\n");
    rig_start_c(rig, "static int hidden(void) { return 100; }\n"
                     "int shared(void) { return 100 + 1; }\n"
                     "int (*from_other(void))(void);\n"
                     "static int (*kept)(void);\n"
                     "void frame(void) {\n"
                     "    if (!kept) kept = hidden;\n"
                     "    printf(\"%d %d %d %d\", kept(), kept == hidden, from_other()(), from_other() == shared);\n"
                     "}\n");
    expect_frame(rig, "100 1 101 1");
    expect_applied(rig, "game.c", "100", "200", "200 1 201 1");
    expect_applied(rig, "game.c", "200", "300", "300 1 301 1");
}

GAME_TEST(a_pointer_to_an_added_function_follows_later_edits, GCC | CLANG) {
    rig_start_c(rig, "void frame(void) {}\n");
    expect_applied(rig, "game.c", "void frame(void) {}",
                   "static int added(void) { return 100; }\n"
                   "static int (*kept)(void);\n"
                   "void frame(void) { if (!kept) kept = added; printf(\"%d %d\", kept(), kept == added); }\n",
                   "100 1");
    expect_applied(rig, "game.c", "100", "200", "200 1");
    expect_applied(rig, "game.c", "200", "300", "300 1");
}

GAME_TEST(another_unit_can_call_an_added_function_later, GCC | CLANG) {
    rig_write(rig, "other.c", "int filler; /* more */\n");
    rig_start_c(rig, "int added(void);\n"
                     "void frame(void) { printf(\"%d\", 0); }\n");
    expect_edit(rig, "other.c", "/* more */", "int added(void) { return 1; }", "reloaded");
    expect_applied(rig, "game.c", ", 0", ", added()", "1");
    expect_applied(rig, "other.c", "return 1", "return 2", "2");
}

GAME_TEST(a_removed_function_still_serves_its_pointers_and_can_come_back, GCC | CLANG) {
    const char *first = "static int spell(void) { return 1; }\nint (*pick(void))(void) { return spell; }\n";
    rig_write(rig, "spells.c", first);
    rig_start_c(rig, "int (*pick(void))(void);\n"
                     "static int (*kept)(void);\n"
                     "void frame(void) { if (!kept) kept = pick(); printf(\"%d %d\", kept(), kept == pick()); }\n");
    expect_frame(rig, "1 1");
    rig_set_text(rig, "spells.c", "int (*pick(void))(void) { return 0; }\n");
    expect_save(rig, "reloaded");
    expect_frame(rig, "1 0");
    rig_set_text(rig, "spells.c", first);
    expect_applied(rig, "spells.c", "return 1", "return 2", "2 1");
}

GAME_TEST(a_function_moves_to_another_file_and_its_old_file_reloads_again, GCC | CLANG) {
    rig_write(rig, "from.c", "int a = 1;\nint value(void) { return 1; }\n");
    rig_write(rig, "to.c", "int b; /* more */\n");
    rig_start_c(rig, "int value(void);\n"
                     "void frame(void) { printf(\"%d\", value()); }\n");
    rig_edit(rig, "from.c", "int value(void) { return 1; }", "");
    expect_applied(rig, "to.c", "/* more */", "int value(void) { return 2; }", "2");
    expect_applied(rig, "from.c", "a = 1", "a = 2", "2");
}

GAME_TEST(a_weak_default_does_not_replace_its_override, GCC | CLANG) {
    rig_write(rig, "other.c", "int hook(void) { return 1; }\nint limit = 1;\n");
    rig_start_c(rig, "__attribute__((weak)) int hook(void) { return 100; }\n"
                     "__attribute__((weak)) int limit = 100;\n"
                     "__attribute__((weak)) int absent(void);\n"
                     "void frame(void) { printf(\"old %d %d %d\", hook(), limit, absent ? absent() : -1); }\n");
    rig_edit(rig, "game.c", "100", "200");
    expect_applied(rig, "game.c", "old", "new", "new 1 1 -1");
}

GAME_TEST(an_alias_follows_its_function, GCC | CLANG) {
    rig_write(rig, "other.c",
              "int real(void) { return 1; }\n"
              "int nickname(void) __attribute__((alias(\"real\")));\n");
    rig_start_c(rig, "int real(void), nickname(void);\n"
                     "void frame(void) { printf(\"old %d %d\", real(), nickname()); }\n");
    rig_edit(rig, "other.c", "return 1", "return 2");
    expect_applied(rig, "game.c", "old", "new", "new 2 2");
}

GAME_TEST(redirection_passes_every_kind_of_argument, GCC | CLANG) {
    rig_start_c(rig, "#include <stdarg.h>\n"
                     "struct big { long a, b, c; };\n"
                     "static struct big sum(int count, ...) {\n"
                     "    va_list values;\n"
                     "    va_start(values, count);\n"
                     "    struct big total = {0, 100, 0};\n"
                     "    while (count--) total.a += va_arg(values, int), total.c += va_arg(values, double);\n"
                     "    va_end(values);\n"
                     "    return total;\n"
                     "}\n"
                     "void frame(void) {\n"
                     "    struct big total = sum(6, 1, 10., 2, 20., 3, 30., 4, 40., 5, 50., 6, 60.);\n"
                     "    printf(\"%ld %ld %ld\", total.a, total.b, total.c);\n"
                     "}\n");
    expect_applied(rig, "game.c", "100", "200", "21 200 210");
}

GAME_TEST(what_the_compiler_makes_is_new_in_each_generation, GCC | CLANG) {
    rig_start_c(rig, "static const char *kept;\n"
                     "void frame(void) {\n"
                     "    int steps[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 100};\n"
                     "    char text[] = \"a long local text that is copied: old\";\n"
                     "    volatile double scale = 100.5;\n"
                     "    if (!kept) kept = \"old\";\n"
                     "    printf(\"%d %s %g %s %s %s\", steps[9], text + 34, scale, __func__, \"old\", kept);\n"
                     "}\n");
    expect_frame(rig, "100 old 100.5 frame old old");
    rig_edit(rig, "game.c", "100", "200");
    expect_applied(rig, "game.c", "old", "new", "200 new 200.5 frame new old");
}

GAME_TEST(jump_tables_lead_into_the_new_code, GCC | CLANG) {
    rig_start_c(rig, "static int turn;\n"
                     "void frame(void) {\n"
                     "    switch (turn++) {\n"
                     "    case 0: printf(\"old a\"); break;\n"
                     "    case 1: printf(\"old b\"); break;\n"
                     "    case 2: printf(\"old c\"); break;\n"
                     "    case 3: printf(\"old d\"); break;\n"
                     "    case 4: printf(\"old e\"); break;\n"
                     "    }\n"
                     "}\n");
    expect_frame(rig, "old a");
    expect_applied(rig, "game.c", "old", "a new", "a new b");
}

GAME_TEST(a_static_table_of_labels_leads_into_the_new_code, GCC | CLANG) {
    rig_start_c(rig, "static int turn;\n"
                     "void frame(void) {\n"
                     "    static void *const labels[] = {&&even, &&odd};\n"
                     "    goto *labels[turn++ % 2];\n"
                     "even: printf(\"old even\"); return;\n"
                     "odd: printf(\"old odd\");\n"
                     "}\n");
    expect_frame(rig, "old even");
    expect_applied(rig, "game.c", "old", "new", "new odd");
    expect_applied(rig, "game.c", "even: ", "even: printf(\"very \"); ", "very new even");
}

GAME_TEST(new_code_can_call_what_the_game_never_used, GCC | CLANG) {
    rig_start_c(rig, "#include <stdlib.h>\n"
                     "#include <string.h>\n"
                     "void goodbye(void) { puts(\"goodbye\"); }\n"
                     "void frame(void) { /* more */ }\n");
    expect_applied(rig, "game.c", "/* more */",
                   "volatile __int128 big = 84, two = 2;\n"
                   "char *text = strdup(\"four\");\n"
                   "printf(\"%d %zu %d\", atexit(goodbye), strlen(text), (int)(big / two));\n",
                   "0 4 42");
    rig_quit(rig);
    expect_line(rig, "goodbye");
}

GAME_TEST(a_pointer_to_a_library_function_still_compares_equal, GCC | CLANG) {
    rig_start_c(rig, "#include <stdlib.h>\n"
                     "#include <string.h>\n"
                     "static void *kept[2];\n"
                     "void frame(void) {\n"
                     "    if (!kept[0]) kept[0] = (void *)free, kept[1] = (void *)strcmp;\n"
                     "    printf(\"old %d %d\", kept[0] == (void *)free, kept[1] == (void *)strcmp);\n"
                     "}\n");
    expect_frame(rig, "old 1 1");
    expect_applied(rig, "game.c", "old", "new", "new 1 1");
}

GAME_TEST(a_suspended_coroutine_resumes_and_calls_new_code, GCC | CLANG) {
    rig_start_c(rig, "#include <ucontext.h>\n"
                     "static ucontext_t game, script;\n"
                     "static char stack[1 << 16];\n"
                     "static int reward(void) { return 100; }\n"
                     "static void play(void) { for (int total = 0;;) printf(\"%d\", total += reward()), "
                     "swapcontext(&script, &game); }\n"
                     "void frame(void) {\n"
                     "    if (!script.uc_stack.ss_sp) {\n"
                     "        getcontext(&script);\n"
                     "        script.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};\n"
                     "        makecontext(&script, play, 0);\n"
                     "    }\n"
                     "    swapcontext(&game, &script);\n"
                     "}\n");
    expect_applied(rig, "game.c", "100", "200", "200");
    expect_applied(rig, "game.c", "200", "5", "205");
}

GAME_TEST(reloads_are_numbered_and_say_what_they_took, RUN | DAP) {
    rig_start_c(rig, "static int sum;\n"
                     "void frame(void) { printf(\"%d\", sum += 0); }\n");
    for (int i = 1; i <= 12; i++) {
        expect_edit(rig, "game.c", rig_format(rig, "+= %d", i - 1), rig_format(rig, "+= %d", i), "reloaded");
        assert_true(pick_number(rig->event, "generation") == i);
        assert_string_equal(pick_text(rig->event, "files.0"), rig_path(rig, "game.c"));
        assert_true(pick_number(rig->event, "ms") >= pick_number(rig->event, "stages.compile"));
        expect_no_diagnostic(rig, .code = NULL);
        expect_frame(rig, rig_format(rig, "%d", i * (i + 1) / 2));
    }
}

GAME_TEST(new_code_gets_the_library_s_current_versions, GCC | CLANG) {
    rig_start_c(rig, "#include <math.h>\n#include <stdlib.h>\nvoid frame(void) { /* more */ }\n");
    expect_applied(rig, "game.c", "/* more */",
                   "volatile double two = 2; printf(\"%s %g\", realpath(\"/.\", NULL), pow(two, 3));", "/ 8");
}

GAME_TEST(the_game_s_own_version_of_a_library_function_wins, GCC | CLANG) {
    rig_write(rig, "other.c", "int rand(void) { return 4; }\n");
    rig_start_c(rig, "#include <stdlib.h>\nvoid frame(void) { printf(\"%d\", 0); }\n");
    expect_applied(rig, "game.c", ", 0", ", rand()", "4");
}

GAME_TEST(a_function_that_gains_an_override_gives_way_to_it, GCC | CLANG) {
    rig_write(rig, "engine.c",
              "__attribute__((weak)) int hook(void) { return 1; }\nint tick(void) { return hook(); }\n");
    rig_start_c(rig, "int tick(void); /* more */\nvoid frame(void) { printf(\"%d\", tick()); }\n");
    expect_applied(rig, "game.c", "/* more */", "int hook(void) { return 2; }", "2");
    expect_applied(rig, "engine.c", "return 1", "return 3", "2");
}

GAME_TEST(an_inline_function_with_one_external_definition_reloads, GCC | CLANG) {
    rig_write(rig, "math.h", "inline int twice(int x) { return x * 2; }\n");
    rig_write(rig, "math.c", "#include \"math.h\"\nextern int twice(int x);\n");
    rig_start_c(rig, "#include \"math.h\"\nvoid frame(void) { printf(\"%d\", twice(5)); }\n");
    expect_applied(rig, "math.h", "* 2", "* 3", "15");
}

GAME_TEST(a_function_that_is_made_static_keeps_its_pointers, GCC | CLANG) {
    rig_start_c(rig, "int spell(void) { return 1; }\n"
                     "void frame(void) { static int (*kept)(void); if (!kept) kept = spell; printf(\"%d %d\", kept(), "
                     "kept == spell); }\n");
    expect_frame(rig, "1 1");
    expect_applied(rig, "game.c", "int spell(void) { return 1", "static int spell(void) { return 2", "2 1");
}
