/* Variables keep their values and addresses through reloads, and never take each other's. */
#include "reload/game.h"

GAME_TEST(globals_and_statics_keep_their_values, GCC | CLANG | RUN | DAP) {
    start_with(rig, "int global = 10;\n"
                    "static int in_file = 20, zeroed;\n"
                    "void frame(void) {\n"
                    "    static int local = 30;\n"
                    "    printf(\"one %d %d %d %d\", ++global, ++in_file, ++local, ++zeroed);\n"
                    "}\n");
    expect_frame(rig, "one 11 21 31 1");
    reload_with(rig, "one", "two");
    expect_frame(rig, "two 12 22 32 2");
    reload_with(rig, "two", "three");
    expect_frame(rig, "three 13 23 33 3");
    rig_quit(rig);
}

GAME_TEST(variables_keep_their_addresses, GCC | CLANG) {
    start_with(rig, "static struct { char tag; int cells[4]; } board;\n"
                    "static const char title[] = \"title\";\n"
                    "static int *cell, *end;\n"
                    "static const char *seen;\n"
                    "void frame(void) {\n"
                    "    if (!cell) cell = &board.cells[2], end = board.cells + 4, seen = title;\n"
                    "    board.cells[2] += 5;\n"
                    "    printf(\"old %d %d %d\", *cell, end == board.cells + 4, seen == title);\n"
                    "}\n");
    expect_frame(rig, "old 5 1 1");
    reload_with(rig, "old", "new");
    expect_frame(rig, "new 10 1 1");
}

GAME_TEST(an_unedited_unit_shares_the_variable, GCC | CLANG) {
    rig_write(rig, "other.c", "extern int score;\nint bonus = 1;\nint doubled(void) { return score *= 2; }\n");
    start_with(rig, "int score, doubled(void);\n"
                    "extern int bonus;\n"
                    "void frame(void) { score += bonus++; printf(\"old %d\", doubled()); }\n");
    expect_frame(rig, "old 2");
    reload_with(rig, "old", "new");
    expect_frame(rig, "new 8");
}

GAME_TEST(added_variables_start_at_their_initializers_and_then_live_on, GCC | CLANG) {
    start_with(rig, "void frame(void) { printf(\"none\"); }\n");
    reload_with(
        rig, "void frame(void) { printf(\"none\"); }",
        "int global = 5;\n"
        "static long zeroed[1000];\n"
        "void frame(void) { static int local = 7; printf(\"old %d %ld %d\", ++global, ++zeroed[999], ++local); }\n");
    expect_frame(rig, "old 6 1 8");
    reload_with(rig, "old", "new");
    expect_frame(rig, "new 7 2 9");
}

GAME_TEST(a_removed_static_comes_back_as_the_same_variable, GCC | CLANG) {
    start_with(rig, "static int *kept;\n"
                    "static int lives = 3;\n"
                    "void frame(void) { if (!kept) kept = &lives; lives--; printf(\"%d\", *kept); }\n");
    expect_frame(rig, "2");
    const char *original = rig_read(rig, "game.c");
    rig_edit(rig, "game.c", "static int lives = 3;", "");
    reload_with(rig, "if (!kept) kept = &lives; lives--;", "");
    expect_frame(rig, "2");
    rig_set_text(rig, "game.c", original);
    expect_save(rig, "reloaded");
    expect_frame(rig, "1");
}

GAME_TEST(local_statics_of_one_name_stay_with_their_functions, GCC | CLANG) {
    start_with(rig, "static int n = 500;\n"
                    "/* first */\n"
                    "int red(void) { static int n = 10; return ++n; }\n"
                    "int blue(void) { static int n = 20; return ++n; }\n"
                    "/* last */\n"
                    "void frame(void) { printf(\"%d %d %d\", red(), blue(), ++n); }\n");
    expect_frame(rig, "11 21 501");
    rig_edit(rig, "game.c", "int red(void) { static int n = 10; return ++n; }\n", "");
    rig_edit(rig, "game.c", "/* first */", "int green(void) { static int n = 30; return ++n; }");
    rig_edit(rig, "game.c", "/* last */", "int red(void) { static int n = 10; return ++n; }");
    reload_with(rig, "\"%d %d %d\", red()", "\"%d %d %d %d\", green(), red()");
    expect_frame(rig, "31 12 22 502");
}

GAME_TEST(twins_in_one_function_go_by_their_order, GCC | CLANG) {
    start_with(rig, "void frame(void) {\n"
                    "    { static int n; printf(\"old %d\", n += 1); }\n"
                    "    { static int n; printf(\" %d\", n += 10); }\n"
                    "    /* more */\n"
                    "}\n");
    expect_frame(rig, "old 1 10");
    reload_with(rig, "old", "new");
    expect_frame(rig, "new 2 20");
    reload_with(rig, "/* more */", "{ static int n; printf(\" %d\", n += 100); }");
    expect_frame(rig, "new 3 30 100");
}

GAME_TEST(statics_in_files_of_one_name_stay_apart, GCC | CLANG) {
    const char *unit = "static int n;\nstatic int step(void) { return n += %d; }\nint %s(void) { return step(); }\n";
    rig_write(rig, "left/ai.c", rig_format(rig, unit, 1, "left"));
    rig_write(rig, "right/ai.c", rig_format(rig, unit, 10, "right"));
    start_with(rig, "int left(void), right(void);\n"
                    "void frame(void) { printf(\"%d %d\", left(), right()); }\n");
    expect_frame(rig, "1 10");
    rig_edit(rig, "right/ai.c", "10", "100");
    expect_save(rig, "reloaded");
    expect_frame(rig, "2 110");
    rig_edit(rig, "left/ai.c", "+= 1", "+= 3");
    rig_edit(rig, "right/ai.c", "100", "1000");
    expect_save(rig, "reloaded");
    expect_frame(rig, "5 1110");
}

GAME_TEST(each_unit_keeps_its_copy_of_a_header_s_static, GCC | CLANG) {
    rig_write(rig, "tick.h", "static inline int tick(void) { static int n; return n += 1; }\n");
    rig_write(rig, "other.c", "#include \"tick.h\"\nint twice(void) { tick(); return tick(); }\n");
    start_with(rig, "#include \"tick.h\"\n"
                    "int twice(void);\n"
                    "void frame(void) { printf(\"%d %d\", tick(), twice()); }\n");
    expect_frame(rig, "1 2");
    rig_edit(rig, "tick.h", "+= 1", "+= 10");
    expect_save(rig, "reloaded");
    expect_frame(rig, "11 22");
}

GAME_TEST(a_new_static_does_not_take_a_global_of_its_name, GCC | CLANG) {
    rig_write(rig, "other.c",
              "int level = 40;\nint get(void) { return 1; }\nint peek(void) { return level + get(); }\n");
    start_with(rig, "int peek(void);\n"
                    "void frame(void) { printf(\"%d\", peek()); }\n");
    reload_with(rig, "void frame(void) { printf(\"%d\", peek()); }",
                "static int level;\n"
                "static int get(void) { return level += 7; }\n"
                "void frame(void) { int own = get(); printf(\"%d %d\", peek(), own); }\n");
    expect_frame(rig, "41 7");
}

GAME_TEST(a_global_that_moves_to_another_file_keeps_its_value, GCC | CLANG) {
    rig_write(rig, "other.c", "extern int score;\nint peek(void) { return score; }\n");
    start_with(rig, "int score = 1;\n"
                    "int peek(void);\n"
                    "void frame(void) { score++; printf(\"%d\", peek()); }\n");
    expect_frame(rig, "2");
    rig_edit(rig, "other.c", "extern int score;", "int score = 1;");
    reload_with(rig, "int score = 1;", "extern int score;");
    expect_frame(rig, "3");
}

GAME_TEST(a_static_that_is_made_global_keeps_its_value, GCC | CLANG) {
    start_with(rig, "static int score;\n"
                    "void frame(void) { printf(\"%d\", ++score); }\n");
    expect_frame(rig, "1");
    reload_with(rig, "static int score", "int score");
    expect_frame(rig, "2");
    reload_with(rig, "int score", "static int score");
    expect_frame(rig, "3");
}

GAME_TEST(common_symbols_are_shared, GCC | CLANG) {
    rig->flags = "-fcommon";
    rig_write(rig, "other.c", "int shared;\nint peek(void) { return shared; }\n");
    start_with(rig, "int shared, peek(void);\n"
                    "void frame(void) { shared++; printf(\"old %d\", peek()); }\n");
    expect_frame(rig, "old 1");
    reload_with(rig, "old", "new");
    expect_frame(rig, "new 2");
}

GAME_TEST(the_c_library_s_variables_are_the_live_ones, GCC | CLANG) {
    start_with(rig, "#include <errno.h>\n"
                    "#include <unistd.h>\n"
                    "void frame(void) { close(-1); fprintf(stdout, \"old %d %d\", errno == EBADF, ++optind); }\n");
    expect_frame(rig, "old 1 2");
    reload_with(rig, "old", "new");
    expect_frame(rig, "new 1 3");
}

GAME_TEST(constructors_and_destructors_run_once, GCC | CLANG) {
    start_with(rig, "static int starts;\n"
                    "__attribute__((constructor)) static void start(void) { starts++; }\n"
                    "__attribute__((destructor)) static void stop(void) { printf(\"old end %d\\n\", starts--); }\n"
                    "void frame(void) { printf(\"old %d\", starts); }\n");
    reload_with(rig, "old", "new");
    expect_frame(rig, "new 1");
    rig_quit(rig);
    expect_line(rig, "new end 1");
}

GAME_TEST(a_variable_that_changes_its_type_keeps_its_value, GCC | CLANG) {
    start_with(rig, "static int speed = 1;\n"
                    "void frame(void) { printf(\"%g\", (double)(speed *= 3)); }\n");
    expect_frame(rig, "3");
    reload_with(rig, "int speed", "float speed");
    expect_frame(rig, "9");
    reload_with(rig, "float speed", "long speed");
    expect_frame(rig, "27");
}

GAME_TEST(a_name_passes_between_a_function_and_a_variable, GCC | CLANG) {
    start_with(rig, "int speed(void) { return 1; }\n"
                    "void frame(void) { printf(\"%d\", speed()); }\n");
    rig_edit(rig, "game.c", "int speed(void) { return 1; }", "int speed = 5;");
    reload_with(rig, "speed()", "speed++");
    expect_frame(rig, "5");
    rig_edit(rig, "game.c", "int speed = 5;", "int speed(void) { return 2; }");
    reload_with(rig, "speed++", "speed()");
    expect_frame(rig, "2");
}

GAME_TEST(a_twin_that_comes_first_is_warned_of, GCC | CLANG) {
    start_with(rig, "void frame(void) {\n"
                    "    /* more */\n"
                    "    { static int n; printf(\"%d\", ++n); }\n"
                    "}\n");
    reload_with(rig, "/* more */", "{ static int n; n += 10; }");
    expect_diagnostic(rig, .code = "twin-statics", .file = "game.c");
}

GAME_TEST(variables_get_the_alignment_they_ask_for, GCC | CLANG) {
    start_with(rig, "static char padding[3] = {1}, lanes[64] = {1};\n"
                    "void frame(void) { printf(\"%d\", lanes[0]++ + --padding[0]); }\n");
    expect_frame(rig, "1");
    rig_edit(rig, "game.c", "lanes[64] =", "lanes[64] __attribute__((aligned(512))) =");
    reload_with(rig, "printf(\"%d\", lanes[0]++ + --padding[0]);",
                "static _Alignas(16384) char page[8];\n"
                "volatile size_t places[] = {(size_t)lanes, (size_t)page};\n"
                "printf(\"%d %zu %zu\", lanes[0] + padding[0], places[0] % 512, places[1] % 16384);\n");
    expect_frame(rig, "2 0 0");
}

GAME_TEST(thread_locals_keep_each_thread_s_value, GCC | CLANG) {
    start_with(rig, "#include <pthread.h>\n"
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
    reload_with(rig, "++n", "(++n + ++added)");
    expect_frame(rig, "113 112");
    expect_frame(rig, "115 112");
}
