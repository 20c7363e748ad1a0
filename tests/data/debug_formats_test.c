/* The build may write its debug info in any of several forms, while a generation's is always plain DWARF 4. */
#include "support/rig.h"

static void expect_class_migrates_with(struct rig *rig, const char *flags) {
    rig->flags = flags;
    rig_write(rig, "unit.h",
              "enum class Side : signed char { left = -2 };\n"
              "namespace army {\n"
              "struct Base { virtual int rank() { return 1; } int level = 3; };\n"
              "struct Unit : Base {\n"
              "    /* more */ Side side = Side::left;\n"
              "    struct __attribute__((packed)) Kit { char tag; /* bits */ unsigned ammo : 30; int heat : 9; } kit;\n"
              "    Unit *next;\n"
              "    int rank() override;\n"
              "};\n"
              "}\n");
    rig_write(rig, "unit.cpp",
              "#include \"unit.h\"\n"
              "int army::Unit::rank() { static thread_local int promotions = 1; return level + promotions++; }\n");
    rig_start_with(
        rig, "game.cpp",
        "#include \"unit.h\"\n#include <stdio.h>\n"
        "army::Unit leader, *unit;\n"
        "void report() noexcept {\n"
        "    printf(\"%d %d %u %d\", unit->rank(), (int)unit->side, unit->kit.ammo, unit->kit.heat);\n"
        "}\n"
        "extern \"C\" void frame() {\n"
        "    if (!unit) unit = new army::Unit, unit->kit = {.ammo = 123456789, .heat = -100}, unit->next = &leader;\n"
        "    try { throw 1; } catch (int) { report(); }\n"
        "    printf(\" %d\", unit->next == &leader);\n"
        "}\n");
    expect_frame(rig, "4 -2 123456789 -100 1");
    rig_edit(rig, "unit.h", "/* more */", "double place[3];");
    expect_applied(rig, "unit.h", "/* bits */", "unsigned mode : 3;", "5 -2 123456789 -100 1");
}

GAME_TEST(classes_in_type_units, GCC | CLANG) {
    expect_class_migrates_with(rig, "-fdebug-types-section");
}

GAME_TEST(classes_in_split_files, GCC | CLANG) {
    expect_class_migrates_with(rig, "-gsplit-dwarf");
}

GAME_TEST(classes_in_dwarf_2_with_a_static_library_and_fixed_addresses, GCC | CLANG) {
    expect_class_migrates_with(rig, "-gdwarf-2 -static-libstdc++ -fno-pie -no-pie -w");
}

GAME_TEST(an_unnamed_struct_in_a_type_unit_of_dwarf_4, GCC) {
    rig->flags = "-gdwarf-4 -fdebug-types-section";
    rig_write(rig, "cell.h",
              "typedef struct { /* more */ int age; } Cell;\nstruct dish { /* again */ Cell *cell; };\n");
    rig_write(rig, "grow.c", "#include \"cell.h\"\nint grow(struct dish *dish) { return ++dish->cell->age; }\n");
    rig_start_with(rig, "game.c",
                   "#include \"cell.h\"\n#include <stdio.h>\n#include <stdlib.h>\n"
                   "int grow(struct dish *dish);\n"
                   "static struct dish *dish;\n"
                   "void frame(void) {\n"
                   "    if (!dish) dish = malloc(sizeof *dish), dish->cell = calloc(1, sizeof(Cell));\n"
                   "    printf(\"%d\", grow(dish));\n"
                   "}\n");
    expect_frame(rig, "1");
    expect_edit(rig, "grow.c", "++dish->cell->age", "dish->cell->age += 10", "reloaded");
    expect_applied(rig, "cell.h", "/* more */", "long size;", "11");
    expect_applied(rig, "cell.h", "/* again */", "long width;", "21");
}

GAME_TEST(a_build_with_only_line_tables_is_refused, GCC | CLANG) {
    rig->flags = "-g1";
    rig_start_c(rig, "void frame(void) { static int count; printf(\"old %d\", ++count); }\n");
    expect_frame(rig, "old 1");
    expect_edit(rig, "game.c", "old", "new", "refused");
    expect_diagnostic(rig, .code = "debug-info-missing", .message = "-g1");
    expect_frame(rig, "old 2");
}

/* Without unwind tables, the rules for unwinding are in .debug_frame. */
GAME_TEST(a_running_call_is_found_and_resumed_without_unwind_tables, GCC | CLANG) {
    rig->flags = "-fno-asynchronous-unwind-tables";
    rig_start_main(rig, "static struct { /* more */ int score; } state;\n"
                        "int main(void) { while (next_frame()) printf(\"%d\", ++state.score); }\n");
    expect_frame(rig, "1");
    expect_applied(rig, "main.c", "/* more */", "int lives;", "2");
}

static void expect_split_file_unreadable(struct rig *rig, const char *flags) {
    rig->flags = flags;
    rig_start_c(rig, "struct { int count; } state;\nvoid frame(void) { printf(\"old %d\", ++state.count); }\n");
    expect_edit(rig, "game.c", "old", "new", "refused");
    expect_diagnostic(rig, .code = "debug-info-missing", .message = "-fdebug-types-section");
    expect_frame(rig, "old 1");
}

GAME_TEST(type_units_in_split_files_are_refused, GCC) {
    expect_split_file_unreadable(rig, "-gsplit-dwarf -fdebug-types-section");
}

GAME_TEST(type_units_in_split_files_of_dwarf_4_are_refused, GCC) {
    expect_split_file_unreadable(rig, "-gdwarf-4 -gsplit-dwarf -fdebug-types-section");
}
