/* Migrating many objects, against allocating and copying them; and malloc() under Graft, against libc's own. */
#include "benchmark/benchmark.h"

/* Each frame checks the objects, and times the baseline. SHAPE is 0 for one array and 1 for a list. */
static const char *const migrating_game =
    "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n#include <time.h>\n"
    "void *__libc_malloc(size_t), __libc_free(void *);\n"
    "static double now(void) {\n"
    "    struct timespec t;\n"
    "    clock_gettime(CLOCK_MONOTONIC, &t);\n"
    "    return t.tv_sec * 1e3 + t.tv_nsec / 1e6;\n"
    "}\n"
    "struct body { struct body *next; float at[3], speed[3]; /**/ int id, flags; double mass, age, charge; };\n"
    "static struct body *first;\n"
    "static void create(void) {\n"
    "    struct body *all = SHAPE ? NULL : calloc(COUNT, sizeof *all);\n"
    "    for (int i = COUNT; i-- > 0;) {\n"
    "        struct body *body = SHAPE ? malloc(sizeof *body) : &all[i];\n"
    "        *body = (struct body){.next = first, .id = i};\n"
    "        first = body;\n"
    "    }\n"
    "}\n"
    "static double time_copying(void) {\n"
    "    double start = now();\n"
    "    void *copy = NULL;\n"
    "    for (struct body *body = first; body; body = SHAPE ? body->next : NULL) {\n"
    "        size_t size = sizeof *body * (SHAPE ? 1 : COUNT);\n"
    "        void **block = memcpy(__libc_malloc(size), body, size);\n"
    "        *block = copy, copy = block;\n"
    "    }\n"
    "    double time = now() - start;\n"
    "    for (void *next; copy; copy = next) next = *(void **)copy, __libc_free(copy);\n"
    "    return time;\n"
    "}\n"
    "void frame(void) {\n"
    "    if (!first) create();\n"
    "    int count = 0;\n"
    "    for (struct body *body = first; body && body->id == count; body = body->next) count++;\n"
    "    printf(\"%f %d\", time_copying(), count);\n"
    "}\n";

static void measure_migration(struct rig *rig, const char *name, int count, bool linked) {
    rig->flags = rig_format(rig, "-O2 -DCOUNT=%d -DSHAPE=%d", count, linked);
    rig_write(rig, "game.c", migrating_game);
    rig_start(rig);
    struct figure figure = {.name = name, .unit = "ms", .baseline_name = "allocate and copy", .target = 4};
    double numbers[2];
    rig_begin_frame(rig);
    take_numbers(rig, numbers, 2);
    for (int run = 0; run < RUNS; run++) {
        rig_edit(rig, "game.c", "/**/", "double added;");
        samples_add(&figure.measured, pick_number(expect_save(rig, "reloaded"), "pauseMs"));
        rig_begin_frame(rig);
        take_numbers(rig, numbers, 2);
        assert_int_equal((int)numbers[1], count);
        samples_add(&figure.baseline, numbers[0]);
        rig_edit(rig, "game.c", "double added;", "/**/");
        expect_save(rig, "reloaded");
    }
    figure_report(&figure);
}

GAME_TEST(migration_of_a_small_array, GCC) {
    measure_migration(rig, "migrate 100,000 in an array", 100000, false);
}

GAME_TEST(migration_of_a_large_array, GCC) {
    measure_migration(rig, "migrate 1,000,000 in an array", 1000000, false);
}

GAME_TEST(migration_of_a_short_list, GCC) {
    measure_migration(rig, "migrate 100,000 linked", 100000, true);
}

GAME_TEST(migration_of_a_long_list, GCC) {
    measure_migration(rig, "migrate 1,000,000 linked", 1000000, true);
}

GAME_TEST(allocation_tracking, GCC) {
    rig->flags = "-O2 -fno-builtin";
    rig_write(rig, "game.c",
              "#include <stdio.h>\n#include <stdlib.h>\n#include <time.h>\n"
              "void *__libc_malloc(size_t), __libc_free(void *);\n"
              "enum { PAIRS = 2000000 };\n"
              "static double now(void) { struct timespec t; clock_gettime(CLOCK_MONOTONIC, &t); return t.tv_sec * 1e9 "
              "+ t.tv_nsec; }\n"
              "void frame(void) {\n"
              "    double start = now();\n"
              "    for (int i = 0; i < PAIRS; i++) free(malloc(64));\n"
              "    double middle = now();\n"
              "    for (int i = 0; i < PAIRS; i++) __libc_free(__libc_malloc(64));\n"
              "    printf(\"%f %f\", (middle - start) / PAIRS, (now() - middle) / PAIRS);\n"
              "}\n");
    rig_start(rig);
    struct figure figure = {.name = "malloc() and free()", .unit = "ns", .baseline_name = "untracked", .target = 1.5};
    figure_add_frames(rig, &figure);
    figure_report(&figure);
}
