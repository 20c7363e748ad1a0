/* Live objects dispatch rightly after virtual functions come, go or change places. */
#include "support/rig.h"

static void reshape_a_diamond(struct rig *rig) {
    rig_start_cpp(rig, "struct Root { virtual ~Root() {} /* root */ virtual int kind() { return 1; } int id = 3; };\n"
                       "struct Left : virtual Root { /* left */ virtual int left() { return 2; } };\n"
                       "struct Right : virtual Root { virtual int right() { return 4; } };\n"
                       "struct Both : Left, Right { int right() override { return 40 + id; } };\n"
                       "Both fixed;\n"
                       "Right *one = &fixed, *other;\n"
                       "void frame() {\n"
                       "    Right *made = new Both;\n"
                       "    other = other ? other : made;\n"
                       "    Right *all[] = {one, other, made};\n"
                       "    for (Right *each : all)\n"
                       "        printf(\"%d%d%d \", each->kind(), dynamic_cast<Left *>(each)->left(), each->right());\n"
                       "}\n");
    expect_frame(rig, "1243 1243 1243");
    expect_applied(rig, "game.cpp", "/* left */", "virtual int early() { return 9; }", "1243 1243 1243");
    expect_applied(rig, "game.cpp", "/* root */", "virtual int first() { return 8; }", "1243 1243 1243");
    /* The same size, with other address points. */
    rig_edit(rig, "game.cpp", "virtual int early() { return 9; }", "");
    expect_applied(rig, "game.cpp", "virtual int right()", "virtual int late() { return 7; } virtual int right()",
                   "1243 1243 1243");
}

GAME_TEST(virtuals_come_and_go_under_virtual_inheritance, GCC | CLANG) {
    reshape_a_diamond(rig);
}

GAME_TEST(virtuals_come_and_go_in_optimized_code, GCC | CLANG) {
    rig->flags = "-O2";
    reshape_a_diamond(rig);
}

GAME_TEST(objects_in_raw_memory_follow_their_vtable_without_rtti, GCC | CLANG) {
    rig->flags = "-fno-rtti";
    rig_start_cpp(
        rig, "#include <new>\n#include <sys/mman.h>\n"
             "namespace { struct A { /* more */ virtual int a() { return 1; } };\n"
             "struct B { virtual int b() { return 2; } };\n"
             "struct C : A, B { int b() override { return 3; } }; }\n"
             "alignas(8) char arena[64];\nlong hidden;\n"
             "void frame() {\n"
             "    if (!hidden)\n"
             "        new (arena + 8) C, hidden = ~(long)new (mmap(0, 4096, 3, MAP_PRIVATE | MAP_ANON, -1, 0)) C;\n"
             "    C *all[] = {(C *)(arena + 8), (C *)~hidden};\n"
             "    for (C *each : all)\n"
             "        printf(\"%d%d \", each->a(), ((B *)each)->b());\n"
             "}\n");
    expect_frame(rig, "13 13");
    expect_applied(rig, "game.cpp", "/* more */", "virtual int z() { return 9; }", "13 13");
}

static const char pet[] = "struct Pet { virtual int legs() { return 4; } virtual int eyes() { return 2; } };\n"
                          "Pet *pet = new Pet;\n";

static void swap_virtuals(struct rig *rig, const char *file) {
    rig_edit(rig, file, "virtual int legs() { return 4; } virtual int eyes() { return 2; }",
             "virtual int eyes() { return 2; } virtual int legs() { return 4; }");
}

GAME_TEST(a_frame_that_would_call_the_wrong_slot_refuses, GCC | CLANG) {
    rig_start_with(rig, "main.cpp",
                   rig_format(rig,
                              "#include <stdio.h>\n#include <graft.h>\n#include \"frames.h\"\n%s"
                              "int main(int argc, char **) {\n"
                              "    char keeps_the_old_code[argc];\n"
                              "    while (next_frame()) printf(\"%%d\", pet->legs());\n"
                              "}\n",
                              pet));
    expect_frame(rig, "4");
    swap_virtuals(rig, "main.cpp");
    expect_save(rig, "refused");
    expect_diagnostic(rig, .code = "layout-in-frame", .message = "virtual functions of Pet");
    expect_frame(rig, "4");
}

GAME_TEST(a_pointer_to_a_virtual_function_holds_its_slot, GCC | CLANG) {
    rig_start_cpp(rig, rig_format(rig,
                                  "%sint (Pet::*ask)();\n"
                                  "void frame() { ask = ask ? nullptr : &Pet::legs; printf(\"%%d\", pet->legs()); }\n",
                                  pet));
    expect_frame(rig, "4");
    swap_virtuals(rig, "game.cpp");
    expect_save(rig, "refused");
    expect_diagnostic(rig, .code = "layout-pointed-at", .message = "ask");
    expect_frame(rig, "4");
    expect_applied(rig, "game.cpp", "return 4", "return 6", "6");
}

GAME_TEST(an_object_that_would_be_left_without_a_vtable_refuses, GCC | CLANG) {
    rig_start_cpp(rig, "struct Pet { /* more */ virtual int legs() { return 4; } };\n"
                       "struct Bird : Pet { int legs() override { return 2; } };\n"
                       "Pet *pet, spare;\n"
                       "void frame() { pet = pet ? pet : new Bird; printf(\"%d\", pet->legs()); }\n");
    expect_frame(rig, "2");
    rig_edit(rig, "game.cpp", "new Bird", "&spare");
    expect_edit(rig, "game.cpp", "/* more */", "virtual int eyes() { return 1; }", "refused");
    expect_diagnostic(rig, .code = "layout-of-class", .message = "Bird");
    expect_frame(rig, "2");
}
