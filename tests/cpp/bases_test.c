/* The hierarchy of a class with live objects is edited. */
#include "support/rig.h"

GAME_TEST(a_class_gains_and_loses_bases, GCC | CLANG) {
    rig_start_cpp(rig, "#include <string>\n"
                       "struct Entity { virtual ~Entity() {} virtual int step() = 0; };\n"
                       "struct Tagged { std::string tag = \"tag\"; };\n"
                       "struct Shown { virtual int depth() = 0; int layer = 7; };\n"
                       "struct Orc : Entity { int health = 1; int step() override { return health++; } /* orc */ };\n"
                       "struct Chief : Orc { int rank = 3; };\n"
                       "Entity *orc = new Orc;\nChief chief;\nEntity *boss = &chief;\n"
                       "void show(Entity *it) {\n"
                       "    printf(\"%d\", it->step());\n"
                       "    if (auto *shown = dynamic_cast<Shown *>(it)) printf(\"-%d\", shown->depth());\n"
                       "    if (auto *tagged = dynamic_cast<Tagged *>(it)) printf(\"-%s\", tagged->tag.c_str());\n"
                       "}\n"
                       "void frame() { show(orc), printf(\" \"), show(boss), printf(\" %d\", chief.rank++); }\n");
    expect_frame(rig, "1 1 3");
    rig_edit(rig, "game.cpp", "/* orc */", "int depth() override { return layer; }");
    expect_applied(rig, "game.cpp", "Orc : Entity", "Orc : Shown, Entity, Tagged", "2-7-tag 2-7-tag 4");
    expect_applied(rig, "game.cpp", "Shown, Entity, Tagged", "Entity, Shown", "3-7 3-7 5");
    rig_quit(rig);
}

GAME_TEST(a_class_gains_its_first_virtual_function_and_loses_it_again, GCC | CLANG) {
    rig_start_cpp(rig, "struct Shape { int grow() { return side++; } int side = 2; };\n"
                       "struct Square : Shape { int grow() { return 100 + side++; } long more = 0; };\n"
                       "Shape shapes[2];\nSquare *square = new Square;\nShape *some = square;\n"
                       "void frame() { printf(\"%d %d\", (&shapes[1])->grow(), some->grow()); }\n");
    expect_frame(rig, "2 2");
    expect_applied(rig, "game.cpp", "struct Shape { int", "struct Shape { virtual int", "3 103");
    expect_applied(rig, "game.cpp", "virtual ", "", "4 4");
}

GAME_TEST(an_object_of_unknown_class_gets_no_vptr, GCC) {
    rig_start_cpp(rig, "struct Shape { int kind() { return side; } int side = 2; };\n"
                       "struct Square : Shape { int kind() { return 4; } };\n"
                       "Shape *some = new Square, spare;\n"
                       "void frame() { printf(\"%d\", some->kind()); }\n");
    expect_frame(rig, "2");
    expect_edit(rig, "game.cpp", "struct Shape { int", "struct Shape { virtual int", "refused");
    expect_diagnostic(rig, .code = "layout-of-class", .message = "Shape");
    expect_frame(rig, "2");
}

GAME_TEST(a_member_keeps_its_value_on_its_way_to_a_base_and_back, GCC | CLANG) {
    rig_write(rig, "base.cpp", "#include \"base.h\"\nBase::~Base() {}\n");
    rig_write(rig, "base.h", "#include <string>\nstruct Base { virtual ~Base(); /* base */ };\n");
    rig_start_cpp(
        rig, "#include \"base.h\"\n"
             "struct Orc : Base { int own = 5; std::string name = \"orc\"; };\n"
             "Orc *orc = new Orc;\nBase *base = orc;\n"
             "void frame() { printf(\"%s %d\", (orc->name += \"+\").c_str(), dynamic_cast<Orc *>(base)->own++); }\n");
    expect_frame(rig, "orc+ 5");
    rig_edit(rig, "base.h", "/* base */", "std::string name = \"base\";");
    expect_applied(rig, "game.cpp", "std::string name = \"orc\";", "/* orc */", "orc++ 6");
    rig_edit(rig, "base.h", "std::string name = \"base\";", "");
    expect_applied(rig, "game.cpp", "/* orc */", "std::string name;", "orc+++ 7");
    rig_quit(rig);
}
