/* Build flags change where a function's entry is and what the compiler makes of statics. An edit is right or refused.
 */
#include "support/rig.h"

static void expect_reloads_with(struct rig *rig, const char *flags) {
    rig->flags = flags;
    rig_write(rig, "other.c",
              "int tiny(void) { return 100; }\n"
              "__attribute__((cold)) int rare(void) { return 100 + 1; }\n"
              "int (*address_of_tiny(void))(void) { return tiny; }\n");
    rig_start_c(
        rig, "int tiny(void), rare(void), (*address_of_tiny(void))(void);\n"
             "int global;\n"
             "static int (*kept)(void);\n"
             "void frame(void) {\n"
             "    static int local;\n"
             "    if (!kept) kept = tiny;\n"
             "    printf(\"%d %d %d %d %d %d\", 100, kept(), rare(), kept == address_of_tiny(), ++global, ++local);\n"
             "}\n");
    expect_frame(rig, "100 100 101 1 1 1");
    expect_applied(rig, "other.c", "100", "200", "100 200 201 1 2 2");
    rig_edit(rig, "other.c", "200", "300");
    expect_applied(rig, "game.c", "100", "300", "300 300 301 1 3 3");
    rig_quit(rig);
}

GAME_TEST(control_flow_protection, GCC | CLANG | RUN | DAP) {
    expect_reloads_with(rig, "-fcf-protection=full");
}

GAME_TEST(optimized_for_size, GCC | CLANG) {
    expect_reloads_with(rig, "-Os");
}

GAME_TEST(optimized_for_size_with_control_flow_protection, GCC | CLANG) {
    expect_reloads_with(rig, "-Os -fcf-protection=full");
}

GAME_TEST(optimized_for_speed, GCC | CLANG | RUN | DAP) {
    expect_reloads_with(rig, "-O2");
}

GAME_TEST(not_position_independent, GCC | CLANG | RUN | DAP) {
    expect_reloads_with(rig, "-fno-pie -no-pie");
}

GAME_TEST(hardened, GCC | CLANG) {
    expect_reloads_with(rig, "-O1 -D_FORTIFY_SOURCE=2 -fstack-protector-all -fno-plt -Wl,-z,now,-z,relro");
}

GAME_TEST(unused_sections_collected, GCC | CLANG) {
    expect_reloads_with(rig, "-ffunction-sections -fdata-sections -fvisibility=hidden -Wl,--gc-sections");
}

/* Saves, and checks the next frame against whichever outcome came. */
static void expect_right_or_refused(struct rig *rig, const char *right, const char *as_before) {
    bool applied = is_save_applied(rig);
    expect_frame(rig, applied ? right : as_before);
}

GAME_TEST(inlined_functions_and_lookup_tables_follow_an_edit, GCC | CLANG) {
    rig->flags = "-O2";
    rig_start_c(rig, "int turn;\n"
                     "static int bonus(void) { return 100; }\n"
                     "static int score(int kind) {\n"
                     "    switch (kind) { case 0: return 7; case 1: return 100; case 2: return 9; case 3: return 4; "
                     "case 4: return 31; }\n"
                     "    return 0;\n"
                     "}\n"
                     "void frame(void) { printf(\"%d %d\", score(turn++), bonus()); }\n");
    expect_frame(rig, "7 100");
    expect_applied(rig, "game.c", "100", "200", "200 200");
}

GAME_TEST(a_static_that_was_narrowed_to_a_flag_is_not_misread, GCC | CLANG) {
    rig->flags = rig->compiler == CLANG ? "-O2 -fno-keep-persistent-storage-variables" : "-O2";
    rig_start_c(rig, "static int mode = 5;\n"
                     "void frame(void) { printf(\"old %d\", mode); mode = 1000; }\n");
    expect_frame(rig, "old 5");
    rig_edit(rig, "game.c", "old", "new");
    rig_edit(rig, "game.c", "mode = 1000", "mode += 7");
    expect_right_or_refused(rig, "new 1000", "old 1000");
}

GAME_TEST(a_narrowed_static_keeps_its_meaning, GCC | CLANG) {
    rig->flags = rig->compiler == CLANG ? "-O2 -fno-keep-persistent-storage-variables" : "-O2";
    rig_start_c(rig, "static int mode = 5;\n"
                     "void frame(void) { printf(\"%d\", mode); mode = 1000; }\n");
    expect_frame(rig, "5");
    rig_edit(rig, "game.c", "mode = 1000", "mode = 2000");
    expect_right_or_refused(rig, "1000", "1000");
}

GAME_TEST(a_static_that_was_split_into_fields_is_not_misread, GCC | CLANG) {
    rig->flags = rig->compiler == CLANG ? "-O2 -fno-keep-persistent-storage-variables" : "-O2";
    rig_start_c(rig, "static struct { int x, y; } hero;\n"
                     "void frame(void) { printf(\"old %d %d\", hero.x += 1, hero.y += 10); }\n");
    expect_frame(rig, "old 1 10");
    rig_edit(rig, "game.c", "old", "new");
    expect_right_or_refused(rig, "new 2 20", "old 2 20");
    rig_edit(rig, "game.c", "void frame", "void *escape(void) { return &hero; }\nvoid frame");
    expect_edit(rig, "game.c", "new", "old", "reloaded|refused");
    expect_contains(rig, rig_run_frame(rig), " 3 30");
}

GAME_TEST(a_static_that_was_never_written_can_be_written_now, GCC | CLANG) {
    rig->flags = "-O2";
    rig_start_c(rig, "static int table[4] = {1, 2, 3, 4};\n"
                     "int turn;\n"
                     "void frame(void) { printf(\"%d\", table[turn++ % 4]); }\n");
    expect_frame(rig, "1");
    rig_edit(rig, "game.c", "table[turn++ % 4]", "table[turn++ % 4] += 10");
    expect_right_or_refused(rig, "12", "2");
}

GAME_TEST(a_local_function_s_changed_convention_does_not_reach_its_old_caller, GCC | CLANG) {
    rig->flags = "-O2";
    rig_start_main(rig, "int seed = 1;\n"
                        "__attribute__((noinline)) static int mix(int spare, int value) { return value * 2; }\n"
                        "int main(void) { while (next_frame()) printf(\"%d\", mix(seed + 99, seed)); }\n");
    expect_frame(rig, "2");
    rig_edit(rig, "main.c", "value * 2", "value * 2 + spare");
    bool applied = is_save_applied(rig);
    const char *line = rig_run_frame(rig);
    if (string_equal(line, "2"))
        expect_diagnostic(rig, .message = "main");
    else
        assert_true(applied && string_equal(line, "102"));
}

/* gcc lets a caller keep values in the registers that it knows its callee leaves alone. */
GAME_TEST(a_running_caller_s_registers_survive_a_hungrier_callee, GCC | CLANG) {
    rig->flags = "-O2";
    rig_start_main(rig, "volatile int a = 1, b = 20, c = 300;\n"
                        "__attribute__((noinline)) int bonus(void) { return a; }\n"
                        "int main(void) {\n"
                        "    while (next_frame()) {\n"
                        "        int x = a, y = b, z = c;\n"
                        "        int extra = bonus();\n"
                        "        printf(\"%d %d %d %d\", x, y, z, extra);\n"
                        "    }\n"
                        "}\n");
    expect_frame(rig, "1 20 300 1");
    rig_edit(rig, "main.c", "return a;", "char text[40]; return snprintf(text, 40, \"%d %d %d\", c, c, c);");
    expect_right_or_refused(rig, "1 20 300 11", "1 20 300 1");
}

GAME_TEST(a_unit_built_without_the_flags_is_refused_with_the_remedy, GCC | CLANG) {
    rig_library(rig, "libplain.a", "plain.c", "-fpatchable-function-entry=0");
    rig_write(rig, "plain.c", "int plain(void) { return 1; }\nint neighbour(void) { return 5; }\n");
    rig_start_c(rig,
                "int plain(void), neighbour(void);\nvoid frame(void) { printf(\"%d %d\", plain(), neighbour()); }\n");
    expect_edit(rig, "plain.c", "return 1", "return 2", "refused");
    expect_diagnostic(rig, .severity = "error", .message = "graft build");
    expect_frame(rig, "1 5");
}

GAME_TEST(functions_that_were_identical_can_part, GCC | CLANG) {
    rig->flags = "-O2";
    rig_write(rig, "other.c",
              "int n;\n"
              "static int left(void) { return n * n * 7 + n / 3 + 1; /* left */ }\n"
              "static int right(void) { return n * n * 7 + n / 3 + 1; }\n"
              "int (*const sides[])(void) = {left, right};\n");
    rig_start_c(
        rig, "extern int (*const sides[])(void);\nvoid frame(void) { printf(\"%d %d\", sides[0](), sides[1]()); }\n");
    rig_edit(rig, "other.c", "1; /* left", "2; /* left");
    expect_right_or_refused(rig, "2 1", "1 1");
}

GAME_TEST(an_edit_to_what_a_running_function_has_inlined_warns, GCC | CLANG) {
    rig->flags = "-O2";
    rig_start_main(rig, "static int speed(void) { return 1; }\n"
                        "int main(void) { while (next_frame()) printf(\"%d\", speed()); }\n");
    expect_frame(rig, "1");
    expect_edit(rig, "main.c", "return 1", "return 2", "reloaded");
    expect_diagnostic(rig, .code = "running-function", .message = "main");
}

GAME_TEST(a_unit_built_for_link_time_optimization_is_refused, GCC | CLANG | RUN) {
    rig->flags = "-O2 -flto";
    rig_write(rig, "speed.c", "int base;\nint speed(int from) { return from + 1; }\n");
    rig_start_c(rig, "int speed(int from);\nextern int base;\n"
                     "void frame(void) { printf(\"%d\", speed(base++)); }\n");
    expect_edit(rig, "speed.c", "+ 1", "+ 2", "refused");
    expect_diagnostic(rig, .code = "link-time-optimized");
    expect_frame(rig, "1");
}

GAME_TEST(a_function_in_assembly_may_stay_but_not_change, GCC | CLANG | RUN) {
    rig_start_c(rig, "__asm__(\".text; .globl level; level: mov $1, %eax; ret\");\n"
                     "int level(void);\nvoid frame(void) { printf(\"old %d\", level()); }\n");
    expect_applied(rig, "game.c", "old", "new", "new 1");
    expect_edit(rig, "game.c", "$1", "$2", "refused");
    expect_diagnostic(rig, .code = "assembly-function", .message = "level");
}

/* With gcc, the first literal has the address of `level_end`. */
GAME_TEST(data_in_assembly_may_stay_but_not_change, GCC | CLANG | RUN) {
    static const char *const changes[] = {"xyz", "ab", "abcd", ""};
    rig_write(rig, "level.txt", "abc");
    rig_start_c(rig, "__asm__(\".pushsection .rodata; .globl level, level_end\\n\"\n"
                     "        \"level: .incbin \\\"level.txt\\\"; level_end: .popsection\");\n"
                     "extern const char level[], level_end[];\n"
                     "void frame(void) { printf(\"old %.*s\", (int)(level_end - level), level); }\n");
    expect_applied(rig, "game.c", "old", "new", "new abc");
    for (size_t i = 0; i < sizeof changes / sizeof *changes; i++) {
        rig_write(rig, "level.txt", changes[i]);
        expect_edit(rig, "game.c", "new", "new+", "refused");
        expect_diagnostic(rig, .code = "assembly-data", .message = "level");
        expect_frame(rig, "new abc");
    }
    rig_write(rig, "level.txt", "abc");
    expect_applied(rig, "game.c", "new++++", "last", "last abc");
}

GAME_TEST(an_alias_follows_its_function_and_can_not_part_from_it, GCC | CLANG | RUN) {
    rig_start_c(rig, "int speed(void) { return 1; }\n"
                     "int pace(void) __attribute__((alias(\"speed\")));\n"
                     "void frame(void) { printf(\"%d %d\", speed(), pace()); }\n");
    expect_applied(rig, "game.c", "return 1", "return 2", "2 2");
    expect_edit(rig, "game.c", "__attribute__((alias(\"speed\")));", "{ return 3; }", "refused");
    expect_diagnostic(rig, .code = "folded-function", .message = "alias");
    expect_frame(rig, "2 2");
}

GAME_TEST(with_grafts_flags_optimized_statics_stay_whole, GCC | CLANG | RUN) {
    rig->flags = "-O2";
    rig_start_c(rig, "static struct { int x, y; } at;\nstatic int level;\n"
                     "void frame(void) { printf(\"old %d %d %d\", at.x++, at.y += 2, level); level = 7; }\n");
    expect_frame(rig, "old 0 2 0");
    expect_applied(rig, "game.c", "old", "new", "new 1 4 7");
}
