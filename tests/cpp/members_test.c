/* Live objects of C++ classes gain and lose members. */
#include "support/rig.h"

static void grow_in_containers(struct rig *rig) {
    rig_start_cpp(
        rig, "#include <array>\n#include <memory>\n#include <string>\n#include <vector>\n"
             "struct Named { virtual ~Named() {} std::string name = \"n\"; };\n"
             "struct Body { virtual ~Body() {} /* body */ int mass = 1; };\n"
             "class Rock : public Named, public Body { /* rock */ public: int size = 2; };\n"
             "struct World { std::vector<Rock> many; std::array<Rock, 2> two; std::shared_ptr<Body> shared; };\n"
             "std::shared_ptr<World> world;\nstd::unique_ptr<Body> alone;\nRock fixed;\n"
             "void show(Body &body) {\n"
             "    Rock &rock = dynamic_cast<Rock &>(body);\n"
             "    printf(\"%s%d%d\", (rock.name += \"+\").c_str(), body.mass++, rock.size); /* show */ printf(\" \");\n"
             "}\n"
             "void frame() {\n"
             "    if (!world) {\n"
             "        world = std::make_shared<World>(), alone.reset(new Rock);\n"
             "        world->many.reserve(5), world->many.resize(2), world->shared = std::make_shared<Rock>();\n"
             "    }\n"
             "    show(world->many.back()), show(world->two[1]), show(*world->shared), show(*alone), show(fixed);\n"
             "    printf(\"%zu\", world->many.capacity());\n"
             "}\n");
    expect_frame(rig, "n+12 n+12 n+12 n+12 n+12 5");
    rig_edit(rig, "game.cpp", "/* body */", "std::vector<int> marks{7, 8}; float spin = 0.5;");
    rig_edit(rig, "game.cpp", "/* rock */", "std::string title = name + \"!\"; friend void show(Body &);");
    expect_applied(rig, "game.cpp", "/* show */", "printf(\"%d%s%g\", body.marks[1], rock.title.c_str(), body.spin);",
                   "n++228n+!0.5 n++228n+!0.5 n++228n+!0.5 n++228n+!0.5 n++228n+!0.5 5");
    rig_quit(rig);
}

GAME_TEST(new_members_are_constructed_wherever_the_objects_are, GCC | CLANG) {
    grow_in_containers(rig);
}

GAME_TEST(new_members_are_constructed_in_optimized_code, GCC | CLANG) {
    rig->flags = "-O2";
    grow_in_containers(rig);
}

GAME_TEST(a_removed_member_is_destroyed_once, GCC | CLANG) {
    rig_start_cpp(
        rig, "#include <vector>\n"
             "int alive;\n"
             "struct Token { Token() { alive++; } Token(const Token &) { alive++; }\n"
             "               ~Token() { if (--alive < 0 || self != this) puts(\"wrong\"); } Token *self = this; };\n"
             "struct Box { Token token; int value = 5; };\n"
             "std::vector<Box> boxes;\nBox fixed, row[2];\n"
             "void frame() {\n"
             "    if (boxes.empty()) boxes.reserve(8), boxes.resize(3);\n"
             "    printf(\"%d %d %d\", alive, boxes[2].value++, fixed.value++);\n"
             "}\n");
    expect_frame(rig, "6 5 5");
    expect_applied(rig, "game.cpp", "Token token;", "", "0 6 6");
    expect_applied(rig, "game.cpp", "int value = 5;", "int value = 5; Token pair[2];", "12 7 7");
    rig_quit(rig);
}

GAME_TEST(virtual_bases_and_tail_padding_migrate, GCC | CLANG) {
    rig_start_cpp(rig, "struct Root { virtual ~Root() {} /* root */ int id = 1; };\n"
                       "struct Left : virtual Root { int left = 2; };\n"
                       "struct Right : virtual Root { int right = 3; /* right */ };\n"
                       "struct Both : Left, Right { int both = 4; };\n"
                       "Root *root; int *inner;\n"
                       "void frame() {\n"
                       "    if (!root) { Both *made = new Both; root = made, inner = &made->both; }\n"
                       "    Both &it = dynamic_cast<Both &>(*root);\n"
                       "    printf(\"%d %d %d %d\", root->id++, it.left++, it.right++, (*inner)++); /* show */\n"
                       "}\n");
    expect_frame(rig, "1 2 3 4");
    rig_edit(rig, "game.cpp", "/* root */", "long age = 70;");
    rig_edit(rig, "game.cpp", "/* right */", "int bits : 4 ; char mark{'x'};");
    expect_applied(rig, "game.cpp", "/* show */", "printf(\" %ld %c %d\", it.age, it.mark, it.both);",
                   "2 3 4 5 70 x 6");
}

GAME_TEST(a_base_that_another_unit_describes_migrates, GCC | CLANG) {
    rig_write(rig, "base.h", "struct Base { Base(); virtual ~Base(); /* more */ int id; };\n");
    rig_write(rig, "base.cpp", "#include \"base.h\"\nBase::Base() : id(1) {}\nBase::~Base() {}\n");
    rig_start_cpp(rig,
                  "#include \"base.h\"\nstruct Leaf : Base { int own = 2; };\nBase *made = new Leaf;\nLeaf fixed;\n"
                  "void frame() { printf(\"%d %d %d\", made->id++, ((Leaf *)made)->own++, fixed.id++); /* show */ }\n");
    expect_frame(rig, "1 2 1");
    rig_edit(rig, "base.h", "/* more */", "long age = 9;");
    expect_applied(rig, "game.cpp", "/* show */", "printf(\" %ld %ld\", made->age, fixed.age);", "2 3 2 9 9");
}

static void expect_refusal_in(struct rig *rig, const char *header, const char *container, const char *filling) {
    rig_start_cpp(rig,
                  rig_format(rig,
                             "#include <vector>\n#include <%s>\nstruct Item { int value = 3; /* more */ };\n%s items;\n"
                             "void frame() { if (items.empty()) %s; printf(\"%%zu\", items.size()); }\n",
                             header, container, filling));
    expect_frame(rig, "1");
    expect_edit(rig, "game.cpp", "/* more */", "long more[3];", "refused");
    expect_diagnostic(rig, .message = "Item.more is added");
    expect_frame(rig, "1");
}

GAME_TEST(a_deque_refuses, GCC | CLANG) {
    expect_refusal_in(rig, "deque", "std::deque<Item>", "items.resize(1)");
}

GAME_TEST(a_set_of_addresses_refuses, GCC | CLANG) {
    expect_refusal_in(rig, "unordered_set", "std::unordered_set<Item *>", "items.insert(new Item)");
}

GAME_TEST(local_statics_are_constructed_once_as_their_class_gains_and_loses_code, GCC | CLANG) {
    rig_start_cpp(rig, "struct Loud { Loud() { printf(\"+\"); } ~Loud() { printf(\"-\"); } char byte; };\n"
                       "struct Counter { /* more */ int value = 3; };\n"
                       "int late() { static Counter counter; return counter.value; }\n"
                       "int never() { static Counter counter; return counter.value; }\n"
                       "void frame() { static Counter counter; printf(\"%d\", ++counter.value); /* late */ }\n");
    expect_frame(rig, "4");
    expect_applied(rig, "game.cpp", "/* more */", "Loud loud;", "+++5");
    expect_applied(rig, "game.cpp", "Loud loud;", "", "---6");
    rig_quit(rig);
}

GAME_TEST(variables_that_moved_are_destroyed_at_the_end, GCC | CLANG) {
    rig_start_cpp(rig, "struct Item { ~Item() { printf(\"~%d\\n\", value); } /* more */ int value = 1; };\n"
                       "Item one, row[2];\n"
                       "Item &unborn() { static Item item; return item; }\n"
                       "void frame() { printf(\"%d\", one.value += 1), row[0].value += 10, row[1].value += 20; }\n");
    expect_frame(rig, "2");
    expect_edit(rig, "game.cpp", "/* more */", "long age = 1; /* more */", "reloaded");
    expect_applied(rig, "game.cpp", "/* more */", "long size = 2;", "3");
    rig_quit(rig);
    expect_line(rig, "~41");
    expect_line(rig, "~21");
    expect_line(rig, "~3");
}

GAME_TEST(classes_that_share_an_interface_migrate, GCC | CLANG) {
    rig_start_cpp(rig, "struct Face { virtual int face() = 0; };\n"
                       "struct Left : virtual Face { /* more */ int left = 1; virtual int one() { return left++; } };\n"
                       "struct Right : virtual Face { int right = 2; virtual int two() { return right++; } };\n"
                       "struct Both : Left, Right { int face() override { return 10 * one() + two(); } };\n"
                       "Right *right = new Both;\nFace *face = right;\n"
                       "void frame() { printf(\"%d %d\", face->face(), dynamic_cast<Right *>(face) == right); }\n");
    expect_frame(rig, "12 1");
    expect_applied(rig, "game.cpp", "/* more */", "long age = 4; virtual int older() { return age++; }", "23 1");
}

GAME_TEST(a_class_with_a_stream_leads_to_its_objects_and_migrates, GCC | CLANG) {
    rig_start_cpp(rig, "#include <sstream>\n#include <vector>\n"
                       "struct Item { /* more */ int value = 3; };\n"
                       "struct Bag { std::ostringstream log; std::vector<Item> items{2}; } bag;\n"
                       "void frame() { bag.log << ++bag.items[1].value; printf(\"%s\", bag.log.str().c_str()); }\n");
    expect_frame(rig, "4");
    expect_applied(rig, "game.cpp", "/* more */", "long age = 1;", "45");
    expect_applied(rig, "game.cpp", "struct Bag {", "struct Bag { long first = 1;", "456");
    rig_quit(rig);
}

GAME_TEST(an_array_from_new_migrates_unless_delete_would_misread_it, GCC | CLANG) {
    rig_start_cpp(rig, "#include <memory>\n#include <string>\n"
                       "struct Plain { /* plain */ int value = 1; };\n"
                       "struct Named { /* named */ std::string name = \"n\"; };\n"
                       "auto plain = std::make_unique<Plain[]>(4);\nauto named = std::make_unique<Named[]>(3);\n"
                       "void frame() { printf(\"%d %s\", plain[3].value++, (named[2].name += \"+\").c_str()); }\n");
    expect_frame(rig, "1 n+");
    expect_applied(rig, "game.cpp", "/* named */", "long more = 2;", "2 n++");
    expect_edit(rig, "game.cpp", "/* plain */", "std::string name;", "refused");
    expect_diagnostic(rig, .code = "layout-of-class", .message = "new[]");
    rig_quit(rig);
}

GAME_TEST(members_that_cannot_be_constructed_refuse, GCC | CLANG) {
    rig_start_cpp(rig, "struct Fussy { Fussy(int) {} };\n"
                       "struct Item { int value; /* more */ Item() : value(3) /* init */ {} } item;\n"
                       "void frame() { printf(\"%d\", ++item.value); }\n");
    expect_frame(rig, "4");
    rig_edit(rig, "game.cpp", "/* more */", "Fussy more;");
    expect_edit(rig, "game.cpp", "/* init */", ", more(value)", "refused");
    expect_diagnostic(rig, .code = "layout-of-class", .message = "without arguments");
    expect_edit(rig, "game.cpp", "Fussy more;", "int &more;", "refused");
    expect_diagnostic(rig, .code = "layout-of-class", .message = "Item.more");
    expect_frame(rig, "5");
}

GAME_TEST(other_threads_wait_for_new_members_and_globals, GCC | CLANG) {
    rig->flags = "-pthread";
    rig_start_cpp(rig, "#include <atomic>\n#include <thread>\n#include <unistd.h>\n"
                       "int slowly() { usleep(20000); return 1; }\n"
                       "struct Mixer { int voices = 1; } *mixer = new Mixer;\n"
                       "std::atomic<int> rounds, silent;\n"
                       "void mix() { silent += !mixer->voices; }\n"
                       "void work() { for (;; rounds++) mix(), usleep(100); }\n"
                       "void frame() {\n"
                       "    if (!rounds) std::thread(work).detach();\n"
                       "    for (int before = rounds; rounds < before + 2;) std::this_thread::yield();\n"
                       "    printf(\"%d\", silent.load());\n"
                       "}\n");
    expect_frame(rig, "0");
    rig_edit(rig, "game.cpp", "int voices = 1;", "int voices = 1, gain = slowly();");
    expect_applied(rig, "game.cpp", "void mix() { silent += !mixer->voices;",
                   "int volume = slowly();\nvoid mix() { silent += !mixer->gain || !volume;", "0");
}

GAME_TEST(a_new_member_s_initializer_may_wait_for_another_thread, GCC) {
    rig->flags = "-pthread";
    rig_start_cpp(rig,
                  "#include <atomic>\n#include <thread>\n#include <unistd.h>\n"
                  "std::atomic<int> rounds;\n"
                  "void work() { for (;; rounds++) usleep(100); }\n"
                  "int await() { for (int before = rounds; rounds < before + 2;) usleep(100); return 7; }\n"
                  "struct Level { int size = 1; } *level = new Level;\n"
                  "void frame() { if (!rounds) std::thread(work).detach(), await(); printf(\"%d\", level->size); }\n");
    expect_frame(rig, "1");
    rig_edit(rig, "game.cpp", "int size = 1;", "int size = 1, loaded = await();");
    expect_applied(rig, "game.cpp", "level->size", "level->loaded", "7");
}

GAME_TEST(a_new_member_may_point_to_a_method, GCC | CLANG) {
    rig_start_cpp(rig, "struct Boss { int flee() { return health; } /* more */ int health = 9; } *boss = new Boss;\n"
                       "void frame() { printf(\"%d\", 0); }\n");
    rig_edit(rig, "game.cpp", "/* more */", "int (Boss::*state)() = &Boss::flee;");
    expect_applied(rig, "game.cpp", "\", 0)", "\", (boss->*boss->state)())", "9");
}

GAME_TEST(a_new_anonymous_union_gets_its_initializer, GCC | CLANG) {
    rig_start_cpp(rig, "struct Body { /* more */ int mass = 1; } *body = new Body;\n"
                       "void frame() { printf(\"%d\", body->mass); }\n");
    rig_edit(rig, "game.cpp", "/* more */", "union { float weight; int id = 7; };");
    expect_applied(rig, "game.cpp", "body->mass", "body->id", "7");
}

GAME_TEST(a_member_that_is_zero_becomes_only_a_class_that_zeros_make, GCC | CLANG) {
    rig_start_cpp(rig, "#include <map>\n#include <memory>\n"
                       "struct Ship { int *gun = nullptr; int keys = 0; } *ship = new Ship;\n"
                       "void frame() { printf(\"%d\", !ship->gun); }\n");
    expect_edit(rig, "game.cpp", "int *gun", "std::unique_ptr<int> gun", "reloaded");
    expect_edit(rig, "game.cpp", "int keys = 0;", "std::map<int, int> keys;", "refused");
    expect_diagnostic(rig, .code = "layout-of-class", .message = "Ship.keys");
    expect_frame(rig, "1");
}

GAME_TEST(a_member_that_only_a_constructor_sets_is_told_of, GCC | CLANG) {
    rig_start_cpp(rig, "#include <memory>\n"
                       "struct Ship { Ship() : hull(3) {} int hull; } *ship = new Ship;\n"
                       "void frame() { printf(\"%d\", ship->hull); }\n");
    expect_frame(rig, "3");
    expect_edit(rig, "game.cpp", "hull(3) {} int hull;", "hull(3), speed(2) {} int hull, speed;", "reloaded");
    expect_diagnostic(rig, .code = "member-unset", .message = "Ship.speed is zero");
    expect_edit(rig, "game.cpp", "speed(2) {}", "speed(2) { gun.reset(new int); } std::unique_ptr<int> gun;",
                "reloaded");
    expect_diagnostic(rig, .code = "member-unset", .message = "Ship.gun is null");
}
