/* Pointers of every kind follow their objects, stale ones do no harm, and a block of uncertain type is refused. */
#include "game.h"

#define ENEMY "struct enemy {\n    int hp;\n    int mana;\n    long id;\n};\n"

static void expect_growth(struct rig *rig, const char *expected) {
    expect_applied(rig, "game.c", "int hp;", "double armor[3]; int hp;", expected);
}

static void expect_growth_refused(struct rig *rig, const char *code, const char *words, const char *expected) {
    expect_refusal(rig, "int hp;", "double armor[3]; int hp;", code, words, expected);
}

GAME_TEST(untyped_copies_of_a_pointer_follow, GCC | CLANG) {
    start_game(rig,
               ENEMY "static struct enemy *boss; static void *user, **table; static uintptr_t handle, tagged;\n"
                     "static union { long number; struct enemy *enemy; } value; static char *raw;\n"
                     "static void reloaded(void *argument) { ((struct enemy *)argument)->hp++; }\n"
                     "static void start(void) {\n"
                     "    user = value.enemy = boss = calloc(1, sizeof *boss);\n"
                     "    handle = (uintptr_t)boss, tagged = handle | 1;\n"
                     "    (table = calloc(5, sizeof *table))[3] = boss;\n"
                     "    memcpy((raw = calloc(1, 100)) + 16, &boss, sizeof boss);\n"
                     "    graft_after_reload(reloaded, boss);\n"
                     "}\n"
                     "static void show(void) {\n"
                     "    printf(\"%d%d%d%d%d%d %d\", user == boss, value.enemy == boss, handle == (uintptr_t)boss,\n"
                     "           tagged == handle + 1, table[3] == boss, !memcmp(raw + 16, &boss, 8), boss->hp);\n"
                     "}",
               "111111 0");
    expect_growth(rig, "111111 1");
}

GAME_TEST(the_type_of_a_pointer_tells_a_struct_from_its_first_field, GCC | CLANG) {
    start_game(rig,
               ENEMY "static struct enemy *all, *end, left[2], right[2], *left_end; static int *hp;\n"
                     "static void start(void) {\n"
                     "    all = calloc(3, sizeof *all), end = all + 3, hp = &all->hp, left_end = left + 2;\n"
                     "}\n"
                     "static void show(void) {\n"
                     "    printf(\"%td %d %td %d\", end - all, hp == &all->hp, left_end - left, right->hp);\n"
                     "}",
               "3 1 2 0");
    expect_growth(rig, "3 1 2 0");
}

GAME_TEST(stale_pointers_are_ignored, GCC | CLANG) {
    start_game(rig,
               ENEMY
               "struct shot { float x, y, dx, dy; };\n"
               "static struct enemy *live, *freed, *reused, *wild, *returned, **spare; static struct shot *shot;\n"
               "static struct shot *fire(void) { struct shot *s = malloc(sizeof *s); s->x = 2; return s; }\n"
               "static void visit(void) { struct enemy local, *volatile p = &local; returned = p; }\n"
               "static void start(void) {\n"
               "    (live = malloc(sizeof *live))->hp = 4;\n"
               "    free(reused = malloc(sizeof *live)); shot = fire();\n"
               "    free(freed = calloc(9, sizeof *live)); wild = (void *)0x1234567; visit();\n"
               "    spare = memset(malloc(80), 0x5a, 80); spare[1] = (void *)&shot;\n"
               "}\n"
               "static void show(void) { printf(\"%d %g %d\", live->hp, shot->x, (void *)reused == shot); }",
               "4 2 1");
    expect_growth(rig, "4 2 1");
}

GAME_TEST(leaked_blocks_and_buffers_are_no_obstacle, GCC | CLANG) {
    start_game(rig,
               ENEMY "static struct enemy *boss; static char *name; static int *scores; static FILE *file;\n"
                     "static void start(void) {\n"
                     "    for (int i = 0; i < 50; i++) (boss = malloc(sizeof *boss))->hp = i;\n"
                     "    name = strcpy(malloc(16), \"ogre\"), scores = calloc(8, 4), file = tmpfile();\n"
                     "}\n"
                     "static void show(void) { printf(\"%d %s %d\", boss->hp, name, fputs(name, file) > 0); }",
               "49 ogre 1");
    expect_growth(rig, "49 ogre 1");
}

GAME_TEST(an_aligned_block_stays_aligned, GCC) {
    start_game(rig,
               ENEMY "static struct enemy *all;\n"
                     "static void start(void) { (all = aligned_alloc(256, 32 * sizeof *all))[31].hp = 6; }\n"
                     "static void show(void) { printf(\"%d %d\", all[31].hp, (int)((uintptr_t)all % 256)); }",
               "6 0");
    expect_growth(rig, "6 0");
}

GAME_TEST(constants_that_point_at_a_moved_variable_follow, GCC | CLANG) {
    rig_write(rig, "enemy.h", ENEMY "extern struct enemy boss; extern int *const boss_mana;\n");
    rig_write(rig, "table.c", "#include \"enemy.h\"\nstruct enemy boss; int *const boss_mana = &boss.mana;\n");
    start_game(rig,
               "#include \"enemy.h\"\n"
               "static void start(void) { boss.mana = 3; }\n"
               "static void show(void) { printf(\"%d %d\", *boss_mana, boss_mana == &boss.mana); }",
               "3 1");
    expect_applied(rig, "enemy.h", "int hp;", "long armor; int hp;", "3 1");
}

GAME_TEST(a_pointer_to_a_removed_field_is_refused, GCC | CLANG) {
    start_game(rig,
               ENEMY "static struct enemy boss; static int *gauge;\n"
                     "static void start(void) { gauge = (int *)&boss + 1, *gauge = 3; }\n"
                     "static void show(void) { printf(\"%d\", *gauge); }",
               "3");
    expect_refusal(rig, "int mana;", "float mana;", "layout-pointed-at", "the variable gauge", "3");
    expect_edit(rig, "game.c", "float mana;", "", "refused");
    expect_diagnostic(rig, .code = "layout-pointed-at", .message = "enemy.mana is removed");
    expect_frame(rig, "3");
}

GAME_TEST(a_block_behind_void_is_refused_with_its_site, GCC | CLANG) {
    start_game(rig,
               ENEMY "static void *user;\n"
                     "static void start(void) { user = calloc(1, sizeof(struct enemy)); }\n"
                     "static void show(void) { printf(\"%d\", ++((struct enemy *)user)->hp); }",
               "1");
    expect_growth_refused(rig, "layout-untyped", "16 bytes that start() allocated", "2");
    expect_note(rig, pick(rig->event, "diagnostics.0"), .file = "game.c", .at = "calloc");
}

GAME_TEST(so_is_one_whose_struct_has_only_a_typedef_for_a_name, GCC | CLANG) {
    start_game(rig,
               "typedef struct { int hp; } Enemy;\nstatic void *user;\n"
               "static void start(void) { user = calloc(1, sizeof(Enemy)); }\n"
               "static void show(void) { printf(\"%d\", ++((Enemy *)user)->hp); }",
               "1");
    expect_refusal(rig, "int hp;", "int id, hp;", "layout-untyped", "may be a Enemy", "2");
}

/* As with SDL3's main callbacks. The library also has a block of that size of its own. */
static void start_with_user_data(struct rig *rig, const char *library, const char *allocator, const char *storage) {
    rig_write(rig, "window.c",
              "#include <stdlib.h>\nvoid *user_data, *own;\n"
              "void *window_calloc(size_t size) { return calloc(1, size); }\n"
              "void window_keep(void *data) { user_data = data, own = window_calloc(16); }\n"
              "void *window_data(void) { return user_data; }\n");
    rig_library(rig, library, "window.c", "-g0");
    start_game(rig,
               rig_format(rig,
                          ENEMY "#define ZEROED(size) calloc(1, size)\n"
                                "void *window_calloc(size_t), window_keep(void *), *window_data(void);\n"
                                "static void start(void) { window_keep(%s(sizeof(struct enemy))); }\n"
                                "static void show(void) {\n"
                                "    %s struct enemy *enemy;\n"
                                "    enemy = window_data(), printf(\"%%d\", ++enemy->hp);\n"
                                "}",
                          allocator, storage),
               "1");
}

GAME_TEST(a_block_that_only_a_library_holds_is_refused, GCC) {
    start_with_user_data(rig, "libwindow.so", "ZEROED", "");
    expect_growth_refused(rig, "layout-untyped", "16 bytes that start() allocated", "2");
}

GAME_TEST(as_is_one_from_a_shared_librarys_allocator, GCC | CLANG) {
    start_with_user_data(rig, "libwindow.so", "window_calloc", "");
    expect_growth_refused(rig, "layout-untyped", "no pointer of that type leads to it", "2");
}

GAME_TEST(as_is_one_from_a_static_librarys_allocator, GCC | CLANG) {
    start_with_user_data(rig, "libwindow.a", "window_calloc", "");
    expect_growth_refused(rig, "layout-untyped", "no pointer of that type leads to it", "2");
}

GAME_TEST(a_librarys_user_data_follows_if_the_game_has_a_typed_pointer_too, GCC) {
    start_with_user_data(rig, "libwindow.so", "window_calloc", "static");
    expect_growth(rig, "2");
}

#define DERIVED                                                                                                        \
    "struct base { struct base *next; };\n"                                                                            \
    "struct enemy {\n    struct base base;\n    int hp;\n};\n"                                                         \
    "static struct base *list;\n"                                                                                      \
    "static void show(void) { printf(\"%d\", ((struct enemy *)list)->hp); }\n"

GAME_TEST(a_first_member_leads_to_its_struct_if_the_site_says_so, GCC | CLANG) {
    start_game(
        rig, DERIVED "static void start(void) { struct enemy *e = calloc(1, sizeof *e); e->hp = 5; list = &e->base; }",
        "5");
    expect_growth(rig, "5");
}

GAME_TEST(a_first_member_alone_is_refused, GCC | CLANG) {
    start_game(rig,
               DERIVED "static struct base *spawn(size_t size) { return calloc(1, size); }\n"
                       "static void start(void) { ((struct enemy *)(list = spawn(sizeof(struct enemy))))->hp = 5; }",
               "5");
    expect_growth_refused(rig, "layout-untyped", "spawn()", "5");
}

GAME_TEST(an_intrusive_list_leads_to_its_structs, GCC | CLANG) {
    start_game(rig,
               "struct link { struct link *next; };\n"
               "struct enemy {\n    int hp;\n    struct link link;\n};\n"
               "static struct link head;\n"
               "static void add(int hp) { struct enemy *e = malloc(sizeof *e); e->hp = hp; e->link = head; head.next = "
               "&e->link; }\n"
               "static void start(void) { add(1); add(2); }\n"
               "static void show(void) {\n"
               "    for (struct link *l = head.next; l; l = l->next)\n"
               "        printf(\"%d\", ((struct enemy *)((char *)l - offsetof(struct enemy, link)))->hp);\n"
               "}",
               "21");
    expect_growth(rig, "21");
}

GAME_TEST(an_array_with_a_hidden_header_is_refused, GCC) {
    start_game(
        rig,
        ENEMY
        "static struct enemy *all;\n"
        "static void start(void) { all = (void *)((long *)calloc(1, 16 + 3 * sizeof *all) + 2); all[2].hp = 8; }\n"
        "static void show(void) { printf(\"%d\", all[2].hp); }",
        "8");
    expect_growth_refused(rig, "layout-untyped", "64 bytes", "8");
}

GAME_TEST(a_generic_container_is_refused, GCC | CLANG) {
    start_game(
        rig,
        ENEMY
        "static struct { void *items; size_t stride, count; } list; static struct enemy *first;\n"
        "static void start(void) {\n"
        "    list.stride = sizeof *first, list.count = 3, first = list.items = calloc(3, list.stride);\n"
        "    first[2].hp = 8;\n"
        "}\n"
        "static void show(void) { printf(\"%d\", ((struct enemy *)((char *)list.items + 2 * list.stride))->hp); }",
        "8");
    expect_growth_refused(rig, "layout-untyped", "generic container", "8");
}

GAME_TEST(migration_works_under_address_sanitizer, GCC | CLANG) {
    rig->flags = "-fsanitize=address";
    start_game(rig,
               ENEMY "static struct enemy boss, *all, *freed; static int *mana;\n"
                     "static void start(void) {\n"
                     "    all = calloc(3, sizeof *all), mana = &all[2].mana, *mana = boss.hp = 4;\n"
                     "    free(freed = malloc(sizeof *freed));\n"
                     "}\n"
                     "static void show(void) { printf(\"%d %d %d\", all[2].mana, mana == &all[2].mana, boss.hp); }",
               "4 1 4");
    expect_growth(rig, "4 1 4");
    rig_quit(rig);
}

GAME_TEST(migration_works_without_pie, GCC | CLANG) {
    rig->flags = "-fno-pie -no-pie -Wno-unused-command-line-argument";
    start_game(rig,
               ENEMY "static struct enemy boss, *grunt; static void *user;\n"
                     "static void start(void) { user = &boss, boss.hp = 2, (grunt = malloc(sizeof *grunt))->hp = 4; }\n"
                     "static void show(void) { printf(\"%d %d\", ((struct enemy *)user)->hp, grunt->hp); }",
               "2 4");
    expect_growth(rig, "2 4");
}

GAME_TEST(structs_migrate_in_a_vector_and_in_a_list, GCC | CLANG) {
    rig_start_with(
        rig, "game.cpp",
        "#include <cstdio>\n#include <list>\n#include <string>\n#include <vector>\n"
        "struct Spark { int life; };\n"
        "struct Coin { int worth; };\n"
        "struct Hero { std::string name; };\n"
        "static std::vector<Spark> sparks; static std::list<Coin> coins; static Hero *hero;\n"
        "extern \"C\" void frame() {\n"
        "    if (!hero) hero = new Hero{\"ann\"}, sparks.resize(3), sparks[2].life = 7, coins.resize(1), "
        "coins.back().worth = 2;\n"
        "    std::printf(\"%zu %d %s %d\", sparks.size(), sparks[2].life, hero->name.c_str(), coins.back().worth);\n"
        "}\n");
    expect_frame(rig, "3 7 ann 2");
    expect_applied(rig, "game.cpp", "int life;", "double x, y; int life;", "3 7 ann 2");
    expect_edit(rig, "game.cpp", "std::string name;", "std::string name; int level;", "reloaded");
    expect_applied(rig, "game.cpp", "int worth;", "short shine, worth;", "3 7 ann 2");
}

GAME_TEST(an_object_behind_a_byte_pointer_is_refused, GCC) {
    start_game(rig,
               ENEMY "static unsigned char *blob;\n"
                     "static void start(void) { blob = calloc(1, sizeof(struct enemy)); }\n"
                     "static void show(void) { printf(\"%d\", ++((struct enemy *)blob)->hp); }",
               "1");
    expect_growth_refused(rig, "layout-untyped", "16 bytes", "2");
}

static void start_with_library(struct rig *rig, const char *stride) {
    rig_write(rig, "list.h", "struct list { void *items; int stride; }; void list_grow(struct list *list);\n");
    rig_write(rig, "list.c",
              "#include <stdlib.h>\n#include \"list.h\"\n"
              "void list_grow(struct list *list) { list->items = calloc(16, list->stride); }\n");
    start_game(
        rig,
        rig_format(rig,
                   "#include \"list.h\"\n" ENEMY "static struct list *list; static struct enemy boss;\n"
                   "static void start(void) { (list = calloc(3, sizeof *list))[1].stride = %s; list_grow(list + 1); }\n"
                   "static void show(void) { printf(\"%%d\", ++boss.hp); }",
                   stride),
        "1");
}

GAME_TEST(a_container_of_something_else_is_no_obstacle, GCC | CLANG) {
    start_with_library(rig, "4");
    expect_growth(rig, "2");
}

GAME_TEST(a_container_with_the_types_stride_is_refused, GCC | CLANG) {
    start_with_library(rig, "sizeof(struct enemy)");
    expect_growth_refused(rig, "layout-untyped", "list_grow()", "2");
}

GAME_TEST(what_a_library_in_cxx_allocates_is_no_object_of_a_game_in_c, GCC) {
    rig_write(rig, "driver.cpp", "char *buffer = new char[12]();\nextern \"C\" int draw() { return *buffer; }\n");
    rig_library(rig, "libdriver.so", "driver.cpp", "-g0");
    start_game(rig,
               "struct mob { int x, y, hp; };\nstatic struct mob *mob;\nint draw(void);\n"
               "static void start(void) { mob = calloc(1, sizeof *mob), mob->hp = 5; }\n"
               "static void show(void) { printf(\"%d\", mob->hp + draw()); }",
               "5");
    expect_applied(rig, "game.c", "int x,", "int id, x,", "5");
}
