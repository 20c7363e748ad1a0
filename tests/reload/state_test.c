/* Variables keep their values and addresses through reloads, and never take each other's. */
#include "support/rig.h"

GAME_TEST(globals_and_statics_keep_their_values, GCC | CLANG | RUN | DAP) {
    rig_start_c(rig, "int global = 10;\n"
                     "static int in_file = 20, zeroed;\n"
                     "void frame(void) {\n"
                     "    static int local = 30;\n"
                     "    printf(\"one %d %d %d %d\", ++global, ++in_file, ++local, ++zeroed);\n"
                     "}\n");
    expect_frame(rig, "one 11 21 31 1");
    expect_applied(rig, "game.c", "one", "two", "two 12 22 32 2");
    expect_applied(rig, "game.c", "two", "three", "three 13 23 33 3");
    rig_quit(rig);
}

GAME_TEST(variables_keep_their_addresses, GCC | CLANG) {
    rig_start_c(rig, "static struct { char tag; int cells[4]; } board;\n"
                     "static const char title[] = \"title\";\n"
                     "static int *cell, *end;\n"
                     "static const char *seen;\n"
                     "void frame(void) {\n"
                     "    if (!cell) cell = &board.cells[2], end = board.cells + 4, seen = title;\n"
                     "    board.cells[2] += 5;\n"
                     "    printf(\"old %d %d %d\", *cell, end == board.cells + 4, seen == title);\n"
                     "}\n");
    expect_frame(rig, "old 5 1 1");
    expect_applied(rig, "game.c", "old", "new", "new 10 1 1");
}

GAME_TEST(an_unedited_unit_shares_the_variable, GCC | CLANG) {
    rig_write(rig, "other.c", "extern int score;\nint bonus = 1;\nint doubled(void) { return score *= 2; }\n");
    rig_start_c(rig, "int score, doubled(void);\n"
                     "extern int bonus;\n"
                     "void frame(void) { score += bonus++; printf(\"old %d\", doubled()); }\n");
    expect_frame(rig, "old 2");
    expect_applied(rig, "game.c", "old", "new", "new 8");
}

GAME_TEST(added_variables_start_at_their_initializers_and_then_live_on, GCC | CLANG) {
    rig_start_c(rig, "void frame(void) { printf(\"none\"); }\n");
    expect_applied(
        rig, "game.c", "void frame(void) { printf(\"none\"); }",
        "int global = 5;\n"
        "static long zeroed[1000];\n"
        "void frame(void) { static int local = 7; printf(\"old %d %ld %d\", ++global, ++zeroed[999], ++local); }\n",
        "old 6 1 8");
    expect_applied(rig, "game.c", "old", "new", "new 7 2 9");
}

GAME_TEST(a_removed_static_comes_back_as_the_same_variable, GCC | CLANG) {
    rig_start_c(rig, "static int *kept;\n"
                     "static int lives = 3;\n"
                     "void frame(void) { if (!kept) kept = &lives; lives--; printf(\"%d\", *kept); }\n");
    expect_frame(rig, "2");
    const char *original = rig_read(rig, "game.c");
    rig_edit(rig, "game.c", "static int lives = 3;", "");
    expect_applied(rig, "game.c", "if (!kept) kept = &lives; lives--;", "", "2");
    rig_set_text(rig, "game.c", original);
    expect_save(rig, "reloaded");
    expect_frame(rig, "1");
}

GAME_TEST(local_statics_of_one_name_stay_with_their_functions, GCC | CLANG) {
    rig_start_c(rig, "static int n = 500;\n"
                     "/* first */\n"
                     "int red(void) { static int n = 10; return ++n; }\n"
                     "int blue(void) { static int n = 20; return ++n; }\n"
                     "/* last */\n"
                     "void frame(void) { printf(\"%d %d %d\", red(), blue(), ++n); }\n");
    expect_frame(rig, "11 21 501");
    rig_edit(rig, "game.c", "int red(void) { static int n = 10; return ++n; }\n", "");
    rig_edit(rig, "game.c", "/* first */", "int green(void) { static int n = 30; return ++n; }");
    rig_edit(rig, "game.c", "/* last */", "int red(void) { static int n = 10; return ++n; }");
    expect_applied(rig, "game.c", "\"%d %d %d\", red()", "\"%d %d %d %d\", green(), red()", "31 12 22 502");
}

GAME_TEST(statics_of_one_name_in_one_function_go_by_their_order, GCC | CLANG) {
    rig_start_c(rig, "void frame(void) {\n"
                     "    { static int n; printf(\"old %d\", n += 1); }\n"
                     "    { static int n; printf(\" %d\", n += 10); }\n"
                     "    /* more */\n"
                     "}\n");
    expect_frame(rig, "old 1 10");
    expect_applied(rig, "game.c", "old", "new", "new 2 20");
    expect_applied(rig, "game.c", "/* more */", "{ static int n; printf(\" %d\", n += 100); }", "new 3 30 100");
}

GAME_TEST(statics_in_files_of_one_name_stay_apart, GCC | CLANG) {
    const char *unit = "static int n;\nstatic int step(void) { return n += %d; }\nint %s(void) { return step(); }\n";
    rig_write(rig, "left/ai.c", rig_format(rig, unit, 1, "left"));
    rig_write(rig, "right/ai.c", rig_format(rig, unit, 10, "right"));
    rig_start_c(rig, "int left(void), right(void);\n"
                     "void frame(void) { printf(\"%d %d\", left(), right()); }\n");
    expect_frame(rig, "1 10");
    expect_applied(rig, "right/ai.c", "10", "100", "2 110");
    rig_edit(rig, "left/ai.c", "+= 1", "+= 3");
    expect_applied(rig, "right/ai.c", "100", "1000", "5 1110");
}

GAME_TEST(each_unit_keeps_its_copy_of_a_header_s_static, GCC | CLANG) {
    rig_write(rig, "tick.h", "static inline int tick(void) { static int n; return n += 1; }\n");
    rig_write(rig, "other.c", "#include \"tick.h\"\nint twice(void) { tick(); return tick(); }\n");
    rig_start_c(rig, "#include \"tick.h\"\n"
                     "int twice(void);\n"
                     "void frame(void) { printf(\"%d %d\", tick(), twice()); }\n");
    expect_frame(rig, "1 2");
    expect_applied(rig, "tick.h", "+= 1", "+= 10", "11 22");
}

GAME_TEST(a_new_static_does_not_take_a_global_of_its_name, GCC | CLANG) {
    rig_write(rig, "other.c",
              "int level = 40;\nint get(void) { return 1; }\nint peek(void) { return level + get(); }\n");
    rig_start_c(rig, "int peek(void);\n"
                     "void frame(void) { printf(\"%d\", peek()); }\n");
    expect_applied(rig, "game.c", "void frame(void) { printf(\"%d\", peek()); }",
                   "static int level;\n"
                   "static int get(void) { return level += 7; }\n"
                   "void frame(void) { int own = get(); printf(\"%d %d\", peek(), own); }\n",
                   "41 7");
}

GAME_TEST(a_global_that_moves_to_another_file_keeps_its_value, GCC | CLANG) {
    rig_write(rig, "other.c", "extern int score;\nint peek(void) { return score; }\n");
    rig_start_c(rig, "int score = 1;\n"
                     "int peek(void);\n"
                     "void frame(void) { score++; printf(\"%d\", peek()); }\n");
    expect_frame(rig, "2");
    rig_edit(rig, "other.c", "extern int score;", "int score = 1;");
    expect_applied(rig, "game.c", "int score = 1;", "extern int score;", "3");
}

GAME_TEST(a_static_that_is_made_global_keeps_its_value, GCC | CLANG) {
    rig_start_c(rig, "static int score;\n"
                     "void frame(void) { printf(\"%d\", ++score); }\n");
    expect_frame(rig, "1");
    expect_applied(rig, "game.c", "static int score", "int score", "2");
    expect_applied(rig, "game.c", "int score", "static int score", "3");
}

GAME_TEST(common_symbols_are_shared, GCC | CLANG) {
    rig->flags = "-fcommon";
    rig_write(rig, "other.c", "int shared;\nint peek(void) { return shared; }\n");
    rig_start_c(rig, "int shared, peek(void);\n"
                     "void frame(void) { shared++; printf(\"old %d\", peek()); }\n");
    expect_frame(rig, "old 1");
    expect_applied(rig, "game.c", "old", "new", "new 2");
}

GAME_TEST(the_c_library_s_variables_are_the_live_ones, GCC | CLANG) {
    rig_start_c(rig, "#include <errno.h>\n"
                     "#include <unistd.h>\n"
                     "void frame(void) { close(-1); fprintf(stdout, \"old %d %d\", errno == EBADF, ++optind); }\n");
    expect_frame(rig, "old 1 2");
    expect_applied(rig, "game.c", "old", "new", "new 1 3");
}

GAME_TEST(constructors_and_destructors_run_once, GCC | CLANG) {
    rig_start_c(rig, "static int starts;\n"
                     "__attribute__((constructor)) static void start(void) { starts++; }\n"
                     "__attribute__((destructor)) static void stop(void) { printf(\"old end %d\\n\", starts--); }\n"
                     "void frame(void) { printf(\"old %d\", starts); }\n");
    expect_applied(rig, "game.c", "old", "new", "new 1");
    rig_quit(rig);
    expect_line(rig, "new end 1");
}

GAME_TEST(a_variable_that_changes_its_type_keeps_its_value, GCC | CLANG) {
    rig_start_c(rig, "static int speed = 1;\n"
                     "void frame(void) { printf(\"%g\", (double)(speed *= 3)); }\n");
    expect_frame(rig, "3");
    expect_applied(rig, "game.c", "int speed", "float speed", "9");
    expect_applied(rig, "game.c", "float speed", "long speed", "27");
}

GAME_TEST(a_name_passes_between_a_function_and_a_variable, GCC | CLANG) {
    rig_start_c(rig, "int speed(void) { return 1; }\n"
                     "void frame(void) { printf(\"%d\", speed()); }\n");
    rig_edit(rig, "game.c", "int speed(void) { return 1; }", "int speed = 5;");
    expect_applied(rig, "game.c", "speed()", "speed++", "5");
    rig_edit(rig, "game.c", "int speed = 5;", "int speed(void) { return 2; }");
    expect_applied(rig, "game.c", "speed++", "speed()", "2");
}

GAME_TEST(a_new_static_ahead_of_one_of_the_same_name_is_warned_of, GCC | CLANG) {
    rig_start_c(rig, "void frame(void) {\n"
                     "    /* more */\n"
                     "    { static int n; printf(\"%d\", ++n); }\n"
                     "}\n");
    expect_edit(rig, "game.c", "/* more */", "{ static int n; n += 10; }", "reloaded");
    expect_diagnostic(rig, .code = "twin-statics", .file = "game.c");
}

GAME_TEST(variables_get_the_alignment_they_ask_for, GCC | CLANG) {
    rig_start_c(rig, "static char padding[3] = {1}, lanes[64] = {1};\n"
                     "void frame(void) { printf(\"%d\", lanes[0]++ + --padding[0]); }\n");
    expect_frame(rig, "1");
    rig_edit(rig, "game.c", "lanes[64] =", "lanes[64] __attribute__((aligned(512))) =");
    expect_applied(rig, "game.c", "printf(\"%d\", lanes[0]++ + --padding[0]);",
                   "static _Alignas(16384) char page[8];\n"
                   "volatile size_t places[] = {(size_t)lanes, (size_t)page};\n"
                   "printf(\"%d %zu %zu\", lanes[0] + padding[0], places[0] % 512, places[1] % 16384);\n",
                   "2 0 0");
}

GAME_TEST(thread_locals_keep_each_thread_s_value, GCC | CLANG) {
    rig_start_c(rig, "#include <pthread.h>\n"
                     "static _Thread_local long n = 10 /* more */;\n"
                     "static void *count(void *unused) { return (void *)++n; }\n"
                     "void frame(void) {\n"
                     "    pthread_t thread;\n"
                     "    void *other;\n"
                     "    pthread_create(&thread, 0, count, 0), pthread_join(thread, &other);\n"
                     "    printf(\"%ld %ld\", (long)count(0), (long)other);\n"
                     "}\n");
    expect_frame(rig, "11 11");
    rig_edit(rig, "game.c", "/* more */", ", added = 100");
    expect_applied(rig, "game.c", "++n", "(++n + ++added)", "113 112");
    expect_frame(rig, "115 112");
}
