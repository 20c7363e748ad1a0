/* Live objects that point at a table of functions follow its edits, and so do units that were not edited. */
#include "support/rig.h"

static void write_kinds(struct rig *rig, const char *qualifier) {
    rig_write(rig, "kind.h",
              rig_format(rig,
                         "#define TABLE %s\n"
                         "struct kind { const char *name; int (*act)(void); int spawned; };\n"
                         "extern TABLE struct kind kinds[];\n"
                         "extern const int kind_count;\n",
                         qualifier));
    rig_write(rig, "kinds.c",
              "#include \"kind.h\"\n"
              "static int walk(void) { return 1; }\n"
              "static int fly(void) { return 2; }\n"
              "/* more */\n"
              "TABLE struct kind kinds[] = {{\"ant\", walk, 0}, {\"bee\", fly, 0}};\n"
              "const int kind_count = sizeof kinds / sizeof *kinds;\n");
}

static const char lister[] =
    "#include <stdlib.h>\n"
    "#include \"kind.h\"\n"
    "static struct cell { TABLE struct kind *kind; } *cell;\n"
    "void frame(void) {\n"
    "    if (!cell) cell = malloc(sizeof *cell), cell->kind = &kinds[1];\n"
    "    for (int i = 0; i < kind_count; i++) printf(\"%s=%d \", kinds[i].name, kinds[i].act());\n"
    "    printf(\"cell=%d row=%d\", cell->kind->act(), (int)(cell->kind - kinds));\n"
    "}\n";

static void start_with_kinds(struct rig *rig, const char *qualifier) {
    write_kinds(rig, qualifier);
    rig_start_c(rig, lister);
    expect_frame(rig, "ant=1 bee=2 cell=2 row=1");
}

static void expect_slots_swap(struct rig *rig) {
    start_with_kinds(rig, "const");
    rig_edit(rig, "kinds.c", "/* more */", "static int sting(void) { return 30; }");
    expect_applied(rig, "kinds.c", "fly, 0", "sting, 0", "ant=1 bee=30 cell=30 row=1");
    expect_applied(rig, "kinds.c", "return 30", "return 40", "ant=1 bee=40 cell=40 row=1");
    expect_applied(rig, "kinds.c", "sting, 0", "walk, 0", "ant=1 bee=1 cell=1 row=1");
}

GAME_TEST(a_slot_is_swapped, GCC | CLANG | RUN | DAP) {
    expect_slots_swap(rig);
}

GAME_TEST(a_slot_is_swapped_in_a_shared_library, GCC | CLANG) {
    rig_library(rig, "libkinds.so", "kinds.c", NULL);
    expect_slots_swap(rig);
}

static void expect_table_grows(struct rig *rig, const char *qualifier) {
    start_with_kinds(rig, qualifier);
    expect_applied(rig, "kinds.c", "0}};", "0}, {\"cow\", walk, 0}};", "ant=1 bee=2 cow=1 cell=2 row=1");
    expect_applied(rig, "kinds.c", "\"bee\", fly", "\"bee\", walk", "ant=1 bee=1 cow=1 cell=1 row=1");
    expect_applied(rig, "kinds.c", "0}};", "0}, {\"doe\", fly, 0}};", "ant=1 bee=1 cow=1 doe=2 cell=1 row=1");
    rig_quit(rig);
}

GAME_TEST(a_constant_table_grows, GCC | CLANG | RUN | DAP) {
    expect_table_grows(rig, "const");
}

GAME_TEST(a_mutable_table_grows, GCC | CLANG) {
    expect_table_grows(rig, "");
}

GAME_TEST(a_table_grows_in_a_shared_library, GCC | CLANG) {
    rig_library(rig, "libkinds.so", "kinds.c", NULL);
    expect_table_grows(rig, "const");
}

GAME_TEST(a_table_grows_in_an_optimized_game, GCC | CLANG) {
    rig->flags = "-O2";
    expect_table_grows(rig, "const");
}

GAME_TEST(a_table_shrinks_and_grows_back_with_another_row, GCC | CLANG) {
    write_kinds(rig, "const");
    rig_edit(rig, "kinds.c", "0}};", "0}, {\"cow\", walk, 0}};");
    rig_save(rig);
    rig_start_c(rig, lister);
    expect_frame(rig, "ant=1 bee=2 cow=1 cell=2 row=1");
    expect_applied(rig, "kinds.c", ", {\"cow\", walk, 0}", "", "ant=1 bee=2 cell=2 row=1");
    expect_applied(rig, "kinds.c", "0}};", "0}, {\"doe\", fly, 0}};", "ant=1 bee=2 doe=2 cell=2 row=1");
}

GAME_TEST(a_grown_table_keeps_its_live_values, GCC | CLANG) {
    write_kinds(rig, "");
    rig_start_c(rig, "#include \"kind.h\"\n"
                     "static int *counter = &kinds[1].spawned;\n"
                     "void frame(void) {\n"
                     "    ++*counter;\n"
                     "    kinds[0].name = \"renamed\";\n"
                     "    for (int i = 0; i < kind_count; i++) printf(\"%s=%d \", kinds[i].name, kinds[i].spawned);\n"
                     "}\n");
    expect_frame(rig, "renamed=0 bee=1");
    expect_applied(rig, "kinds.c", "0}};", "0}, {\"cow\", walk, 9}};", "renamed=0 bee=2 cow=9");
    expect_applied(rig, "game.c", "++*counter", "*counter += 10", "renamed=0 bee=12 cow=9");
}

GAME_TEST(a_growing_array_does_not_spill_into_its_neighbours, GCC | CLANG) {
    rig_start_c(rig, "static int before = 1, scores[2] = {5, 6}, after = 2;\n"
                     "void frame(void) {\n"
                     "    for (size_t i = 0; i < sizeof scores / sizeof *scores; i++) printf(\"%d \", scores[i]++);\n"
                     "    printf(\"%d %d\", before++, after++);\n"
                     "}\n");
    expect_frame(rig, "5 6 1 2");
    expect_applied(rig, "game.c", "scores[2]", "scores[5]", "6 7 0 0 0 2 3");
    expect_frame(rig, "7 8 1 1 1 3 4");
}

GAME_TEST(a_text_grows_for_an_unedited_unit, GCC | CLANG) {
    rig_write(rig, "text.c", "const char title[] = \"short\";\nconst char next[] = \"next\";\n");
    rig_start_c(rig, "extern const char title[], next[];\nvoid frame(void) { printf(\"%s, %s\", title, next); }\n");
    expect_applied(rig, "text.c", "short", "a much longer title than before", "a much longer title than before, next");
}

GAME_TEST(a_table_that_a_running_function_reads_grows_or_is_refused, GCC | CLANG) {
    write_kinds(rig, "const");
    rig_start_main(rig, "#include \"kind.h\"\n"
                        "int main(void) { while (next_frame()) printf(\"%s\", kinds[kind_count - 1].name); }\n");
    expect_frame(rig, "bee");
    rig_edit(rig, "kinds.c", "0}};", "0}, {\"cow\", walk, 0}};");
    bool applied = is_save_applied(rig);
    expect_frame(rig, applied ? "cow" : "bee");
}

GAME_TEST(the_table_s_type_gains_a_slot, GCC | CLANG | RUN | DAP) {
    start_with_kinds(rig, "const");
    rig_edit(rig, "kind.h", "int (*act)", "int (*rest)(void); int (*act)");
    rig_edit(rig, "kinds.c", "walk, 0", "fly, walk, 0");
    rig_edit(rig, "kinds.c", "\"bee\", fly", "\"bee\", walk, fly");
    expect_applied(rig, "game.c", "cell->kind->act()", "cell->kind->act() * 10 + cell->kind->rest()",
                   "ant=1 bee=2 cell=21 row=1");
}

GAME_TEST(a_constant_pointer_in_another_unit_follows_a_table_that_grows, GCC | CLANG) {
    write_kinds(rig, "const");
    rig_write(rig, "level.c", "#include \"kind.h\"\nconst struct kind *const bosses[] = {&kinds[1]};\n");
    rig_start_c(rig, "#include \"kind.h\"\n"
                     "extern const struct kind *const bosses[];\n"
                     "void frame(void) { printf(\"%d %d\", bosses[0]->act(), bosses[0] == &kinds[1]); }\n");
    expect_edit(rig, "kinds.c", "0}};", "0}, {\"cow\", walk, 0}};", "reloaded");
    expect_applied(rig, "kinds.c", "\"bee\", fly", "\"bee\", walk", "1 1");
}

GAME_TEST(an_untyped_pointer_to_a_table_that_grows_does_not_go_stale, GCC | CLANG) {
    rig_start_c(rig,
                "static int scores[] = {1, 2};\n"
                "static void *user;\n"
                "void frame(void) { if (!user) user = &scores[1]; *(int *)user += 10; printf(\"%d\", scores[1]); }\n");
    expect_frame(rig, "12");
    expect_edit(rig, "game.c", "2}", "2, 3}", "reloaded|refused");
    expect_frame(rig, "22");
}
