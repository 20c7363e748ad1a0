/* An edited initializer takes effect field by field; whatever it leaves alone keeps its live value. */
#include "reload/game.h"

GAME_TEST(only_the_edited_fields_change, GCC | CLANG | RUN | DAP) {
    start_with(
        rig,
        "static struct { int health; struct { float x, y; } at; short ammo[3]; } hero = {100, {1.5f, 2}, {7, 8, 9}};\n"
        "void frame(void) {\n"
        "    printf(\"%d %g %g %d %d\", hero.health--, hero.at.x++, hero.at.y++, hero.ammo[0]--, hero.ammo[1]--);\n"
        "}\n");
    expect_frame(rig, "100 1.5 2 7 8");
    reload_with(rig, "{1.5f, 2}, {7, 8, 9}", "{1.5f, 50}, {7, 80, 9}");
    expect_frame(rig, "99 2.5 50 6 80");
    reload_with(rig, "{100,", "{500,");
    expect_frame(rig, "500 3.5 51 5 79");
    reload_with(rig, "{1.5f, 50}", "{1.5f, 2}");
    expect_frame(rig, "499 4.5 2 4 78");
}

GAME_TEST(a_field_changes_whole_when_one_of_its_bytes_does, GCC | CLANG) {
    start_with(rig, "long score = 1;\n"
                    "void frame(void) { printf(\"%ld\", score); score += 0x10000; }\n");
    expect_frame(rig, "1");
    reload_with(rig, "score = 1", "score = 2");
    expect_frame(rig, "2");
}

GAME_TEST(initializers_come_and_go, GCC | CLANG) {
    start_with(rig, "static int gained[2];\n"
                    "void frame(void) {\n"
                    "    static int lost = 5;\n"
                    "    printf(\"%d %d %d\", gained[0]++, gained[1]++, lost++);\n"
                    "}\n");
    expect_frame(rig, "0 0 5");
    rig_edit(rig, "game.c", "gained[2]", "gained[2] = {0, 40}");
    reload_with(rig, "lost = 5", "lost");
    expect_frame(rig, "1 40 0");
}

GAME_TEST(bit_fields_change_one_by_one, GCC | CLANG) {
    start_with(rig,
               "static struct { unsigned a : 3, b : 7; int c : 4; } bits = {1, 20, -2};\n"
               "void frame(void) { printf(\"%d %d %d\", bits.a, bits.b, bits.c); bits.a++, bits.b++, bits.c--; }\n");
    expect_frame(rig, "1 20 -2");
    reload_with(rig, "20", "100");
    expect_frame(rig, "2 100 -3");
    reload_with(rig, "-2}", "5}");
    expect_frame(rig, "3 101 5");
}

GAME_TEST(constants_change_for_unedited_units_too, GCC | CLANG | RUN | DAP) {
    rig_write(rig, "tuning.c",
              "const double gravity = 9.5;\nconst char title[8] = \"old\";\nconst char *const names[] = {\"ant\", "
              "\"bee\"};\n");
    start_with(rig, "extern const double gravity;\n"
                    "extern const char title[], *const names[];\n"
                    "void frame(void) { printf(\"%g %s %s %s\", gravity, title, names[0], names[1]); }\n");
    rig_edit(rig, "tuning.c", "9.5", "1.25");
    rig_edit(rig, "tuning.c", "old", "newer");
    rig_edit(rig, "tuning.c", "bee", "beetle");
    expect_save(rig, "reloaded");
    expect_frame(rig, "1.25 newer ant beetle");
}

GAME_TEST(strings_compare_by_their_text, GCC | CLANG) {
    start_with(rig, "/* more */\n"
                    "static const char *kept = \"idle\", *edited = \"walk\";\n"
                    "void frame(void) { printf(\"%s %s\", kept, edited); kept = edited = \"live\"; }\n");
    expect_frame(rig, "idle walk");
    rig_edit(rig, "game.c", "/* more */", "const char *shifts_the_others = \"padding\";");
    reload_with(rig, "walk", "walking");
    expect_frame(rig, "live walking");
}

GAME_TEST(a_text_in_an_array_changes_as_one_value, GCC | CLANG) {
    start_with(rig, "#include <string.h>\n"
                    "static char name[16] = \"player one\";\n"
                    "void frame(void) { printf(\"%s\", name); strcpy(name, \"Ada\"); }\n");
    expect_frame(rig, "player one");
    reload_with(rig, "player one", "player two");
    expect_frame(rig, "player two");
}

GAME_TEST(pointers_compare_by_what_they_name, GCC | CLANG) {
    rig_write(rig, "other.c", "int outside = 7;\n");
    start_with(rig,
               "extern int outside;\n"
               "static int cells[] = {10, 11, 12}, live = 99;\n"
               "static int *same = &cells[1], *same_outside = &outside, *shifted = &cells[0], *cleared = &live, *set;\n"
               "void frame(void) {\n"
               "    printf(\"%d %d %d %d %d\", *same, *same_outside, *shifted, !cleared, set ? *set : 0);\n"
               "    same = same_outside = shifted = &live, cells[2]++, outside++;\n"
               "}\n");
    expect_frame(rig, "11 7 10 0 0");
    reload_with(rig, "&cells[0], *cleared = &live, *set;", "&cells[2], *cleared = 0, *set = &outside;");
    expect_frame(rig, "99 99 13 1 8");
}

GAME_TEST(an_edit_inside_a_compound_literal_takes_effect, GCC | CLANG) {
    start_with(rig, "static const struct { const int *waves; } level = {(const int[]){1, 2, 3}};\n"
                    "static const char *const *names = (const char *const[]){\"ant\", \"bee\"};\n"
                    "static int *counters = (int[]){0, 0};\n"
                    "void frame(void) { printf(\"%d %s %d\", level.waves[2], names[1], ++counters[1]); }\n");
    expect_frame(rig, "3 bee 1");
    rig_edit(rig, "game.c", "bee", "fly");
    reload_with(rig, "2, 3}", "2, 30}");
    expect_frame(rig, "30 fly 2");
}

GAME_TEST(a_union_changes_as_one_value, GCC | CLANG) {
    start_with(rig, "static union { char small; double large; } value = {.large = 1.5};\n"
                    "void frame(void) { printf(\"%.17g\", value.large); value.large = 0.1; }\n");
    expect_frame(rig, "1.5");
    reload_with(rig, "1.5", "2.5");
    expect_frame(rig, "2.5");
}

GAME_TEST(an_added_variable_s_initializer_can_be_edited_next, GCC | CLANG) {
    start_with(rig, "void frame(void) {}\n");
    reload_with(rig, "void frame(void) {}",
                "static int speeds[] = {1, 10};\n"
                "static const int limit[] = {5};\n"
                "void frame(void) { printf(\"%d %d %d\", speeds[0]++, speeds[1]++, *(const volatile int *)limit); }\n");
    expect_frame(rig, "1 10 5");
    rig_edit(rig, "game.c", "{5}", "{6}");
    reload_with(rig, "10}", "20}");
    expect_frame(rig, "2 20 6");
}

GAME_TEST(a_constant_that_is_made_mutable_can_be_written, GCC | CLANG) {
    start_with(rig, "const int speeds[] = {1, 2};\n"
                    "void frame(void) { printf(\"%d\", speeds[1]); }\n");
    rig_edit(rig, "game.c", "const int", "int");
    reload_with(rig, "speeds[1]", "++speeds[1]");
    expect_frame(rig, "3");
    expect_frame(rig, "4");
}

GAME_TEST(an_initializer_in_a_failed_edit_waits_with_it, GCC) {
    start_with(rig, "int speed = 1;\n"
                    "void frame(void) { printf(\"%d\", speed++); /* more */ }\n");
    rig_edit(rig, "game.c", "speed = 1", "speed = 50");
    rig_edit(rig, "game.c", "/* more */", "void nowhere(void); nowhere();");
    expect_save(rig, "failed");
    expect_frame(rig, "1");
    reload_with(rig, " nowhere();", "");
    expect_frame(rig, "50");
}

GAME_TEST(a_library_s_initializers_reach_the_executable_s_copies, GCC | CLANG) {
    rig_library(rig, "libtuning.so", "tuning.c", NULL);
    rig_write(rig, "tuning.c",
              "int speeds[2] = {1, 10};\n"
              "const char *const title = \"old\";\n"
              "int peek(void) { return speeds[1]; }\n");
    start_with(rig,
               "extern int speeds[2], peek(void);\n"
               "extern const char *const title;\n"
               "void frame(void) { speeds[1]++; printf(\"%d %d %d %s\", speeds[0]++, speeds[1], peek(), title); }\n");
    expect_frame(rig, "1 11 11 old");
    rig_edit(rig, "tuning.c", "10", "50");
    rig_edit(rig, "tuning.c", "old", "new");
    expect_save(rig, "reloaded");
    expect_frame(rig, "2 51 51 new");
}

static void expect_only_the_edit_shows(struct rig *rig) {
    start_with(rig, "static int one(void) { return 1; }\n"
                    "static int two(void) { return 2; }\n"
                    "struct { int (*act)(void); const char *name; int speed; } hero = {one, \"idle\", 5};\n"
                    "void frame(void) { printf(\"%d %s %d\", hero.act(), hero.name, hero.speed); hero.act = two, "
                    "hero.name = \"live\"; }\n");
    expect_frame(rig, "1 idle 5");
    reload_with(rig, "5}", "6}");
    expect_frame(rig, "2 live 6");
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
    start_with(rig, "static const struct state { const char *name; const struct state *next; } states[] = {\n"
                    "    {\"idle\", &states[1]}, {\"walk\", &states[0]}, {\"jump\", &states[0]}};\n"
                    "static const struct state *now = states;\n"
                    "void frame(void) { now = now->next; printf(\"%s\", now->name); }\n");
    expect_frame(rig, "walk");
    reload_with(rig, "\"walk\", &states[0]", "\"walk\", &states[2]");
    expect_frame(rig, "jump");
}

GAME_TEST(a_macro_changes_each_unit_s_copy_of_a_header_s_variable, GCC | CLANG) {
    rig_write(rig, "tuning.h", "#define START 1\nstatic int levels[2] = {START, 50};\n");
    rig_write(rig, "other.c",
              "#include \"tuning.h\"\nint other(void) { return levels[0] * 1000 + (levels[1] += 10); }\n");
    start_with(rig, "#include \"tuning.h\"\nint other(void);\nvoid frame(void) { printf(\"%d %d %d\", levels[0], "
                    "++levels[1], other()); }\n");
    expect_frame(rig, "1 51 1060");
    rig_edit(rig, "tuning.h", "START 1", "START 2");
    expect_save(rig, "reloaded");
    expect_frame(rig, "2 52 2070");
}

GAME_TEST(a_flexible_array_s_initializer_changes_and_grows, GCC | CLANG) {
    start_with(rig, "static struct { int count; int cells[]; } path = {2, {10, 20}};\n"
                    "void frame(void) { for (int i = 0; i < path.count; i++) printf(\"%d \", path.cells[i]++); }\n");
    expect_frame(rig, "10 20");
    reload_with(rig, "20}", "70}");
    expect_frame(rig, "11 70");
    reload_with(rig, "{2, {10, 70}", "{3, {10, 70, 90}");
    expect_frame(rig, "12 71 90");
}

GAME_TEST(a_literal_loses_its_tail, GCC | CLANG | RUN) {
    rig_write(rig, "game.c",
              "#include <stdio.h>\n#include <wchar.h>\n"
              "static const wchar_t *title = L\"hello\";\n"
              "static const char *items = \"one\\0two\\0\";\n"
              "void frame(void) { printf(\"%ls %d\", title, items[4]); }\n");
    rig_start(rig);
    expect_frame(rig, "hello 116");
    rig_edit(rig, "game.c", "hello", "hell");
    rig_edit(rig, "game.c", "\\0two", "");
    expect_save(rig, "reloaded");
    expect_frame(rig, "hell 0");
}
