/* An edited initializer takes effect field by field; whatever it leaves alone keeps its live value. */
#include "support/rig.h"

GAME_TEST(only_the_edited_fields_change, GCC | CLANG | RUN | DAP) {
    rig_start_c(
        rig,
        "static struct { int health; struct { float x, y; } at; short ammo[3]; } hero = {100, {1.5f, 2}, {7, 8, 9}};\n"
        "void frame(void) {\n"
        "    printf(\"%d %g %g %d %d\", hero.health--, hero.at.x++, hero.at.y++, hero.ammo[0]--, hero.ammo[1]--);\n"
        "}\n");
    expect_frame(rig, "100 1.5 2 7 8");
    expect_applied(rig, "game.c", "{1.5f, 2}, {7, 8, 9}", "{1.5f, 50}, {7, 80, 9}", "99 2.5 50 6 80");
    expect_applied(rig, "game.c", "{100,", "{500,", "500 3.5 51 5 79");
    expect_applied(rig, "game.c", "{1.5f, 50}", "{1.5f, 2}", "499 4.5 2 4 78");
}

GAME_TEST(a_field_changes_whole_when_one_of_its_bytes_does, GCC | CLANG) {
    rig_start_c(rig, "long score = 1;\n"
                     "void frame(void) { printf(\"%ld\", score); score += 0x10000; }\n");
    expect_frame(rig, "1");
    expect_applied(rig, "game.c", "score = 1", "score = 2", "2");
}

GAME_TEST(initializers_come_and_go, GCC | CLANG) {
    rig_start_c(rig, "static int gained[2];\n"
                     "void frame(void) {\n"
                     "    static int lost = 5;\n"
                     "    printf(\"%d %d %d\", gained[0]++, gained[1]++, lost++);\n"
                     "}\n");
    expect_frame(rig, "0 0 5");
    rig_edit(rig, "game.c", "gained[2]", "gained[2] = {0, 40}");
    expect_applied(rig, "game.c", "lost = 5", "lost", "1 40 0");
}

GAME_TEST(bit_fields_change_one_by_one, GCC | CLANG) {
    rig_start_c(rig,
                "static struct { unsigned a : 3, b : 7; int c : 4; } bits = {1, 20, -2};\n"
                "void frame(void) { printf(\"%d %d %d\", bits.a, bits.b, bits.c); bits.a++, bits.b++, bits.c--; }\n");
    expect_frame(rig, "1 20 -2");
    expect_applied(rig, "game.c", "20", "100", "2 100 -3");
    expect_applied(rig, "game.c", "-2}", "5}", "3 101 5");
}

GAME_TEST(constants_change_for_unedited_units_too, GCC | CLANG | RUN | DAP) {
    rig_write(rig, "tuning.c",
              "const double gravity = 9.5;\nconst char title[8] = \"old\";\nconst char *const names[] = {\"ant\", "
              "\"bee\"};\n");
    rig_start_c(rig, "extern const double gravity;\n"
                     "extern const char title[], *const names[];\n"
                     "void frame(void) { printf(\"%g %s %s %s\", gravity, title, names[0], names[1]); }\n");
    rig_edit(rig, "tuning.c", "9.5", "1.25");
    rig_edit(rig, "tuning.c", "old", "newer");
    expect_applied(rig, "tuning.c", "bee", "beetle", "1.25 newer ant beetle");
}

GAME_TEST(strings_compare_by_their_text, GCC | CLANG) {
    rig_start_c(rig, "/* more */\n"
                     "static const char *kept = \"idle\", *edited = \"walk\";\n"
                     "void frame(void) { printf(\"%s %s\", kept, edited); kept = edited = \"live\"; }\n");
    expect_frame(rig, "idle walk");
    rig_edit(rig, "game.c", "/* more */", "const char *shifts_the_others = \"padding\";");
    expect_applied(rig, "game.c", "walk", "walking", "live walking");
}

GAME_TEST(a_text_in_an_array_changes_as_one_value, GCC | CLANG) {
    rig_start_c(rig, "#include <string.h>\n"
                     "static char name[16] = \"player one\";\n"
                     "void frame(void) { printf(\"%s\", name); strcpy(name, \"Ada\"); }\n");
    expect_frame(rig, "player one");
    expect_applied(rig, "game.c", "player one", "player two", "player two");
}

GAME_TEST(pointers_compare_by_what_they_name, GCC | CLANG) {
    rig_write(rig, "other.c", "int outside = 7;\n");
    rig_start_c(
        rig, "extern int outside;\n"
             "static int cells[] = {10, 11, 12}, live = 99;\n"
             "static int *same = &cells[1], *same_outside = &outside, *shifted = &cells[0], *cleared = &live, *set;\n"
             "void frame(void) {\n"
             "    printf(\"%d %d %d %d %d\", *same, *same_outside, *shifted, !cleared, set ? *set : 0);\n"
             "    same = same_outside = shifted = &live, cells[2]++, outside++;\n"
             "}\n");
    expect_frame(rig, "11 7 10 0 0");
    expect_applied(rig, "game.c", "&cells[0], *cleared = &live, *set;", "&cells[2], *cleared = 0, *set = &outside;",
                   "99 99 13 1 8");
}

GAME_TEST(an_edit_inside_a_compound_literal_takes_effect, GCC | CLANG) {
    rig_start_c(rig, "static const struct { const int *waves; } level = {(const int[]){1, 2, 3}};\n"
                     "static const char *const *names = (const char *const[]){\"ant\", \"bee\"};\n"
                     "static int *counters = (int[]){0, 0};\n"
                     "void frame(void) { printf(\"%d %s %d\", level.waves[2], names[1], ++counters[1]); }\n");
    expect_frame(rig, "3 bee 1");
    rig_edit(rig, "game.c", "bee", "fly");
    expect_applied(rig, "game.c", "2, 3}", "2, 30}", "30 fly 2");
}

GAME_TEST(a_union_changes_as_one_value, GCC | CLANG) {
    rig_start_c(rig, "static union { char small; double large; } value = {.large = 1.5};\n"
                     "void frame(void) { printf(\"%.17g\", value.large); value.large = 0.1; }\n");
    expect_frame(rig, "1.5");
    expect_applied(rig, "game.c", "1.5", "2.5", "2.5");
}

GAME_TEST(an_added_variable_s_initializer_can_be_edited_next, GCC | CLANG) {
    rig_start_c(rig, "void frame(void) {}\n");
    expect_applied(
        rig, "game.c", "void frame(void) {}",
        "static int speeds[] = {1, 10};\n"
        "static const int limit[] = {5};\n"
        "void frame(void) { printf(\"%d %d %d\", speeds[0]++, speeds[1]++, *(const volatile int *)limit); }\n",
        "1 10 5");
    rig_edit(rig, "game.c", "{5}", "{6}");
    expect_applied(rig, "game.c", "10}", "20}", "2 20 6");
}

GAME_TEST(a_constant_that_is_made_mutable_can_be_written, GCC | CLANG) {
    rig_start_c(rig, "const int speeds[] = {1, 2};\n"
                     "void frame(void) { printf(\"%d\", speeds[1]); }\n");
    rig_edit(rig, "game.c", "const int", "int");
    expect_applied(rig, "game.c", "speeds[1]", "++speeds[1]", "3");
    expect_frame(rig, "4");
}

GAME_TEST(an_initializer_in_a_failed_edit_waits_with_it, GCC) {
    rig_start_c(rig, "int speed = 1;\n"
                     "void frame(void) { printf(\"%d\", speed++); /* more */ }\n");
    rig_edit(rig, "game.c", "speed = 1", "speed = 50");
    expect_edit(rig, "game.c", "/* more */", "void nowhere(void); nowhere();", "failed");
    expect_frame(rig, "1");
    expect_applied(rig, "game.c", " nowhere();", "", "50");
}

GAME_TEST(a_library_s_initializers_reach_the_executable_s_copies, GCC | CLANG) {
    rig_library(rig, "libtuning.so", "tuning.c", NULL);
    rig_write(rig, "tuning.c",
              "int speeds[2] = {1, 10};\n"
              "const char *const title = \"old\";\n"
              "int peek(void) { return speeds[1]; }\n");
    rig_start_c(rig,
                "extern int speeds[2], peek(void);\n"
                "extern const char *const title;\n"
                "void frame(void) { speeds[1]++; printf(\"%d %d %d %s\", speeds[0]++, speeds[1], peek(), title); }\n");
    expect_frame(rig, "1 11 11 old");
    rig_edit(rig, "tuning.c", "10", "50");
    expect_applied(rig, "tuning.c", "old", "new", "2 51 51 new");
}

static void expect_only_the_edit_shows(struct rig *rig) {
    rig_start_c(rig, "static int one(void) { return 1; }\n"
                     "static int two(void) { return 2; }\n"
                     "struct { int (*act)(void); const char *name; int speed; } hero = {one, \"idle\", 5};\n"
                     "void frame(void) { printf(\"%d %s %d\", hero.act(), hero.name, hero.speed); hero.act = two, "
                     "hero.name = \"live\"; }\n");
    expect_frame(rig, "1 idle 5");
    expect_applied(rig, "game.c", "5}", "6}", "2 live 6");
}

GAME_TEST(unedited_pointers_keep_their_values_in_a_fixed_executable, GCC | CLANG) {
    rig->flags = "-fno-pie -no-pie";
    expect_only_the_edit_shows(rig);
}

GAME_TEST(unedited_pointers_keep_their_values_with_packed_relocations, GCC) {
    rig->libs = "-Wl,-z,pack-relative-relocs";
    expect_only_the_edit_shows(rig);
}

GAME_TEST(unedited_pointers_keep_their_values_with_lld, CLANG) {
    rig->linker = "lld";
    expect_only_the_edit_shows(rig);
}

GAME_TEST(unedited_pointers_keep_their_values_when_optimized, GCC | CLANG) {
    rig->flags = "-O2";
    expect_only_the_edit_shows(rig);
}

GAME_TEST(rows_that_point_at_each_other_are_relinked, GCC | CLANG) {
    rig_start_c(rig, "static const struct state { const char *name; const struct state *next; } states[] = {\n"
                     "    {\"idle\", &states[1]}, {\"walk\", &states[0]}, {\"jump\", &states[0]}};\n"
                     "static const struct state *now = states;\n"
                     "void frame(void) { now = now->next; printf(\"%s\", now->name); }\n");
    expect_frame(rig, "walk");
    expect_applied(rig, "game.c", "\"walk\", &states[0]", "\"walk\", &states[2]", "jump");
}

GAME_TEST(a_macro_changes_each_unit_s_copy_of_a_header_s_variable, GCC | CLANG) {
    rig_write(rig, "tuning.h", "#define START 1\nstatic int levels[2] = {START, 50};\n");
    rig_write(rig, "other.c",
              "#include \"tuning.h\"\nint other(void) { return levels[0] * 1000 + (levels[1] += 10); }\n");
    rig_start_c(rig, "#include \"tuning.h\"\nint other(void);\nvoid frame(void) { printf(\"%d %d %d\", levels[0], "
                     "++levels[1], other()); }\n");
    expect_frame(rig, "1 51 1060");
    expect_applied(rig, "tuning.h", "START 1", "START 2", "2 52 2070");
}

GAME_TEST(a_flexible_array_s_initializer_changes_and_grows, GCC | CLANG) {
    rig_start_c(rig, "static struct { int count; int cells[]; } path = {2, {10, 20}};\n"
                     "void frame(void) { for (int i = 0; i < path.count; i++) printf(\"%d \", path.cells[i]++); }\n");
    expect_frame(rig, "10 20");
    expect_applied(rig, "game.c", "20}", "70}", "11 70");
    expect_applied(rig, "game.c", "{2, {10, 70}", "{3, {10, 70, 90}", "12 71 90");
}

GAME_TEST(a_literal_loses_its_tail, GCC | CLANG | RUN) {
    rig_start_c(rig, "#include <wchar.h>\n"
                     "static const wchar_t *title = L\"hello\";\n"
                     "static const char *items = \"one\\0two\\0\";\n"
                     "void frame(void) { printf(\"%ls %d\", title, items[4]); }\n");
    expect_frame(rig, "hello 116");
    rig_edit(rig, "game.c", "hello", "hell");
    expect_applied(rig, "game.c", "\\0two", "", "hell 0");
}
