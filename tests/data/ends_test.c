/* One address is both the end of an array and the start of what follows it. Each game's first frame shows that the
 * linker has put the two side by side. */
#include "game.h"

GAME_TEST(a_literal_is_not_the_end_of_the_constant_before_it, GCC | CLANG) {
    start_game(rig,
               "const char title[] = \"abc\";\n"
               "static const char *mode, *title_end; static const void *user;\n"
               "static void start(void) { user = mode = \"easy\", title_end = title + sizeof title; }\n"
               "static void show(void) {\n"
               "    printf(\"%d %.4s %d %td\", mode == title_end, mode, user == mode, title_end - title);\n"
               "}",
               "1 easy 1 4");
    expect_applied(rig, "game.c", "abc", "abcdefghij", "0 easy 1 4");
}

GAME_TEST(a_compound_literal_is_not_the_end_of_the_table_before_it, GCC | CLANG) {
    start_game(rig,
               "int costs[] = {1, 2};\n"
               "int *gains = (int[]){7, 8};\n"
               "static int *kept;\n"
               "static void start(void) { kept = gains; }\n"
               "static void show(void) { printf(\"%d %d\", (uintptr_t)kept == (uintptr_t)costs + 8, *kept); }",
               "1 7");
    expect_applied(rig, "game.c", "{1, 2}", "{1, 2, 3}", "0 7");
}

GAME_TEST(a_cursor_stays_at_the_end_of_a_table_that_a_literal_follows, GCC | CLANG) {
    start_game(rig,
               "const unsigned char script[] = {1, 2, 3};\n"
               "static const unsigned char *next; static const char *mode;\n"
               "static void start(void) { mode = \"easy\", next = script + 3; }\n"
               "static void show(void) { printf(\"%d %td\", (const void *)mode == next, next - script); }",
               "1 3");
    expect_applied(rig, "game.c", "{1, 2, 3}", "{1, 2, 3, 4}", "0 3");
}

GAME_TEST(a_wide_literal_is_not_the_end_of_the_text_before_it, GCC | CLANG) {
    start_game(rig,
               "const wchar_t title[] = L\"abc\";\n"
               "static const wchar_t *mode;\n"
               "static void start(void) { mode = L\"easy\"; }\n"
               "static void show(void) { printf(\"%d %.4ls\", (uintptr_t)mode == (uintptr_t)title + 16, mode); }",
               "1 easy");
    expect_applied(rig, "game.c", "abc", "abcdefghij", "0 easy");
}

GAME_TEST(a_variable_without_debug_info_is_not_the_end_of_the_table_before_it, GCC) {
    rig->flags = "-fno-toplevel-reorder";
    start_game(rig,
               "int costs[] = {1, 2};\n"
               "__asm__(\".pushsection .data; .globl gain; .size gain, 4; gain: .int 7; .popsection\");\n"
               "extern int gain; static int *kept;\n"
               "static void start(void) { kept = &gain; }\n"
               "static void show(void) { printf(\"%d %d\", (uintptr_t)kept == (uintptr_t)costs + 8, *kept); }",
               "1 7");
    expect_applied(rig, "game.c", "{1, 2}", "{1, 2, 3}", "0 7");
}

GAME_TEST(a_name_that_merely_contains_end_or_cap_does_not_mean_the_end, GCC | CLANG) {
    start_game(rig,
               "int left[4] = {1}, right[4] = {5};\n"
               "static int *defender, *captain, *best_friend, *endpos, *buflimit;\n"
               "static void start(void) { defender = captain = best_friend = right, endpos = buflimit = left + 4; }\n"
               "static void show(void) {\n"
               "    printf(\"%d %d%d%d %td%td\", endpos == defender, *defender, *captain, *best_friend, endpos - "
               "left, buflimit - left);\n"
               "}",
               "1 555 44");
    expect_applied(rig, "game.c", "left[4]", "left[8]", "0 555 44");
}

GAME_TEST(a_field_can_not_come_between_an_array_s_end_and_the_next_member, GCC | CLANG) {
    start_game(rig,
               "static struct {\n int stack[2];\n int score; int from; int to;\n} vm;\n"
               "static int *stack_end, *score, *range_end;\n"
               "static void start(void) { stack_end = vm.stack + 2, score = &vm.score, range_end = &vm.to; }\n"
               "static void show(void) {\n"
               "    printf(\"%td %d %d\", stack_end - vm.stack, score == &vm.score, range_end == &vm.to);\n"
               "}",
               "2 1 1");
    expect_applied(rig, "game.c", "int from;", "int from; int step;", "2 1 1");
    expect_refusal(rig, "int score;", "int lives; int score;", "layout-pointed-at", "stack_end may mean", "2 1 1");
}

GAME_TEST(bytes_that_may_be_either_are_refused, GCC | CLANG) {
    start_game(rig,
               "unsigned char buffer[16] = {1};\n"
               "struct { int score; } save = {77};\n"
               "static unsigned char *view;\n"
               "static void start(void) { view = (unsigned char *)&save; }\n"
               "static void show(void) { printf(\"%d %d\", (uintptr_t)view == (uintptr_t)buffer + 16, *view); }",
               "1 77");
    expect_refusal(rig, "buffer[16]", "buffer[64]", "layout-pointed-at", "view may mean the end of an array", "1 77");
}
