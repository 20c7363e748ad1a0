/* What each kind of edit does to the values. */
#include "game.h"

#include <string.h>

static void expect_summary(struct rig *rig, const char *summary) {
    assert_string_equal(pick_text(rig->event, "message"), summary);
}

GAME_TEST(the_summary_says_what_happened, GCC | CLANG) {
    start_game(rig,
               "typedef struct { long id; double x, y; } Enemy;\n"
               "static Enemy *enemies;\n"
               "static void start(void) { enemies = calloc(1204, sizeof *enemies); enemies[1203].y = 7; }\n"
               "static void show(void) { printf(\"%g\", enemies[1203].y); }",
               "7");
    expect_applied(rig, "game.c", "long id;", "int armor; long id;", "7");
    expect_summary(rig, "Enemy 24 → 32 bytes: added armor; 1,204 objects moved");
}

GAME_TEST(a_renamed_field_keeps_its_value_and_is_reported, GCC | CLANG) {
    start_game(rig,
               "static struct hero { int level; int hp; } hero;\n"
               "static void start(void) { hero.level = 2; hero.hp = 80; }\n"
               "static void show(void) { printf(\"%d %d\", hero.level, hero.hp); }",
               "2 80");
    expect_applied(rig, "game.c", "hp", "health", "2 80");
    expect_diagnostic(rig, .code = "field-renamed", .message = "hero.health");
    expect_summary(rig, "hero: renamed hp to health");
    rig_edit(rig, "game.c", "health", "life");
    expect_applied(rig, "game.c", "int level;", "long id; int level;", "2 80");
}

GAME_TEST(a_renamed_struct_is_still_followed, GCC | CLANG) {
    start_game(rig,
               "struct enemy { int hp; };\n"
               "static struct enemy *boss;\n"
               "static void start(void) { boss = malloc(sizeof *boss); boss->hp = 9; }\n"
               "static void show(void) { printf(\"%d\", boss->hp); }",
               "9");
    expect_applied(rig, "game.c", "struct enemy", "struct foe", "9");
    expect_applied(rig, "game.c", "int hp;", "long id; int hp;", "9");
}

GAME_TEST(a_type_with_no_objects_just_reloads, GCC) {
    start_game(rig,
               "union value { int whole; struct { float x; } real; };\n"
               "static void start(void) {}\n"
               "static void show(void) { union value value = {3}; printf(\"%d %zu\", value.whole, sizeof value); }",
               "3 4");
    expect_applied(rig, "game.c", "float x;", "double w, x;", "3 16");
}

GAME_TEST(variables_may_be_retyped_and_resized, GCC | CLANG) {
    start_game(
        rig,
        "static int speed, grid[2][2], *corner, *heights; static char name[8];\n"
        "static void start(void) {\n"
        "    speed = 5; grid[1][1] = 4; corner = &grid[1][1]; strcpy(name, \"warlock\");\n"
        "    heights = calloc(3, sizeof *heights); heights[2] = 6;\n"
        "}\n"
        "static void show(void) {\n"
        "    printf(\"%g %d %d %s %g\", speed / 2 + 0.0, grid[1][1], corner == &grid[1][1], name, 0.0 + heights[2]);\n"
        "}",
        "2 4 1 warlock 6");
    expect_applied(rig, "game.c", "int speed, grid[2][2]", "float speed; static int grid[3][5]", "2.5 4 1 warlock 6");
    expect_applied(rig, "game.c", ", *heights;", "; static double *heights;", "2.5 4 1 warlock 6");
    rig_edit(rig, "game.c", "strcpy(name, \"warlock\");", "");
    expect_applied(rig, "game.c", "name[8]", "name[4]", "2.5 4 1 war 6");
}

GAME_TEST(a_field_that_fits_in_padding_starts_at_zero, GCC | CLANG) {
    start_game(rig,
               "struct tile { char kind; int height; };\n"
               "static struct tile *tile; static uintptr_t hidden;\n"
               "static void start(void) { tile = memset(malloc(8), 1, 8); hidden = ~(uintptr_t)tile; }\n"
               "static void show(void) { printf(\"%d %d\", tile->kind, hidden == ~(uintptr_t)tile); }",
               "1 1");
    rig_edit(rig, "game.c", "tile->kind,", "tile->lit,");
    expect_applied(rig, "game.c", "char kind;", "char kind, lit;", "0 1");
}

GAME_TEST(flags_follow_their_names, GCC | CLANG) {
    start_game(rig,
               "enum trait { FLIES = 1, SWIMS = 2, DIGS = 4 };\n"
               "enum side { LEFT = -1, RIGHT = 1 };\n"
               "static struct { enum trait traits : 5; enum side side; } duck;\n"
               "static void start(void) { duck.traits = FLIES | SWIMS; duck.side = LEFT; }\n"
               "static void show(void) { printf(\"%d %d\", duck.traits, duck.side); }",
               "3 -1");
    rig_edit(rig, "game.c", "LEFT = -1", "LEFT = -200");
    expect_applied(rig, "game.c", "SWIMS = 2, DIGS = 4", "DIGS = 2, SWIMS = 8", "9 -200");
}

GAME_TEST(a_removed_enumerator_in_use_is_refused, GCC) {
    start_game(rig,
               "enum mood { IDLE, CHASE, FLEE, HIDE };\n"
               "static enum mood mood;\n"
               "static void start(void) { mood = 2; }\n"
               "static void show(void) { printf(\"%d\", mood); }",
               "2");
    expect_applied(rig, "game.c", "CHASE, ", "", "1");
    expect_refusal(rig, "FLEE, HIDE", "HIDE", "layout-unconvertible", "FLEE", "1");
}

GAME_TEST(a_value_with_no_conversion_is_refused, GCC | CLANG) {
    start_game(rig,
               "struct item {\n"
               "    int weight;\n"
               "    char name[8];\n"
               "};\n"
               "static struct item sword;\n"
               "static void start(void) { memcpy(&sword.name, \"sword\", 6); }\n"
               "static void show(void) { printf(\"%s\", sword.name); }",
               "sword");
    expect_refusal(rig, "char name[8];", "char *name;", "layout-unconvertible", "the variable sword", "sword");
}

GAME_TEST(new_fields_take_initializers_and_defaults, GCC | CLANG) {
    start_game(rig,
               "struct vec { int x; };\n"
               "struct enemy { int hp; struct vec at; };\n"
               "static struct enemy boss = {.hp = 1}, guard, *grunt;\n"
               "static void start(void) { grunt = calloc(1, sizeof *grunt); boss.hp = 50; }\n"
               "static void print(struct enemy *e) { printf(\"%d;\", e->hp); }\n"
               "static void show(void) { print(&boss); print(&guard); print(grunt); }",
               "50;0;0;");
    rig_edit(rig, "game.c", "int x; };", "int x, w; };\nGRAFT_DEFAULTS(struct vec, {.x = 3, .w = 2});");
    rig_edit(
        rig, "game.c", "at; };",
        "at, aim; int armor; unsigned mad : 1; };\nGRAFT_DEFAULTS(struct enemy, {.hp = 99, .armor = 5, .mad = 1});");
    rig_edit(rig, "game.c", "{.hp = 1}", "{.hp = 1, .armor = 8}");
    expect_applied(rig, "game.c", "\"%d;\", e->hp",
                   "\"%d %d %d %d%d %d;\", e->hp, e->armor, e->mad, e->at.x, e->at.w, e->aim.x",
                   "50 8 1 02 3;0 5 1 02 3;0 5 1 02 3;");
}

static const char *const turret = "struct turret { int degrees; struct turret *mate; };\n"
                                  "static struct turret *turret;\n"
                                  "static void start(void) {\n"
                                  "    turret = malloc(sizeof *turret);\n"
                                  "    *turret = (struct turret){90, calloc(1, sizeof *turret)};\n"
                                  "    *(int *)turret->mate = 180;\n"
                                  "}\n"
                                  "static void show(void) { printf(\"%d\", turret->degrees); }";

GAME_TEST(a_callback_converts_what_names_cannot, GCC | CLANG) {
    start_game(rig, turret, "90");
    rig_edit(rig, "game.c", "int degrees; struct turret *mate; };",
             "double turns; struct turret *links[2]; };\n"
             "GRAFT_CONVERT(struct turret, it, old) {\n"
             "    double degrees;\n"
             "    if (graft_old_number(old, \"degrees\", &degrees)) it->turns = degrees / 360;\n"
             "    if (graft_old_field(old, \"mate\", NULL)) it->links[1] = graft_old_pointer(old, \"mate\");\n"
             "}");
    rig_edit(rig, "game.c", "{90, calloc(1, sizeof *turret)};\n    *(int *)turret->mate = 180;", "{0};");
    expect_applied(rig, "game.c", "\"%d\", turret->degrees", "\"%g %g\", turret->turns, turret->links[1]->turns",
                   "0.25 0.5");
    expect_applied(rig, "game.c", "double turns;", "long id; double turns;", "0.25 0.5");
}

GAME_TEST(a_crash_in_a_callback_changes_nothing, GCC) {
    start_game(rig, turret, "90");
    rig_edit(rig, "game.c", "*mate; };",
             "*mate; int ammo; };\nGRAFT_CONVERT(struct turret, it, old) { it->ammo = *(volatile int *)8; }");
    rig_save(rig);
    while (!string_equal(pick_text(expect_event(rig, "refused|crashed"), "event"), "refused"))
        continue;
    expect_diagnostic(rig, .code = "migration-failed", .message = "callback");
    expect_frame(rig, "90");
}

GAME_TEST(a_union_may_gain_members_but_not_shift_one, GCC | CLANG) {
    start_game(rig,
               "struct move {\n"
               "    int dx;\n"
               "};\n"
               "static struct event { int kind; union { int key; struct move move; }; } event;\n"
               "static void start(void) { event.move.dx = 4; }\n"
               "static void show(void) { printf(\"%d\", event.move.dx); }",
               "4");
    expect_applied(rig, "game.c", "int key;", "int key; char text[40];", "4");
    expect_applied(rig, "game.c", "int kind;", "long time; int kind;", "4");
    expect_refusal(rig, "int dx;", "int dy, dx;", "layout-unconvertible", "union", "4");
}

GAME_TEST(one_tag_may_mean_two_types, GCC | CLANG) {
    rig_write(rig, "other.c",
              "#include <stdlib.h>\n"
              "struct node { int a, b; };\n"
              "static struct node *node;\n"
              "int other(void) { if (!node) (node = malloc(sizeof *node))->b = 5; return node->b; }\n");
    start_game(rig,
               "struct node { int a, b; };\n"
               "static struct node *node; int other(void);\n"
               "static void start(void) { (node = malloc(sizeof *node))->b = 3; }\n"
               "static void show(void) { printf(\"%d %d\", node->b, other()); }",
               "3 5");
    expect_applied(rig, "game.c", "int a, b;", "long c; int a, b;", "3 5");
}

GAME_TEST(the_debugger_shows_the_new_layout, GCC | CLANG | DAP) {
    start_game(rig,
               "struct enemy { int hp; };\n"
               "static struct enemy boss, *grunt;\n"
               "static void start(void) { boss.hp = 7; (grunt = malloc(sizeof *grunt))->hp = 3; }\n"
               "static void show(void) {\n"
               "    printf(\"%d %d\", boss.hp, grunt->hp);\n"
               "}",
               "7 3");
    expect_applied(rig, "game.c", "int hp; };", "long armor; int hp; }; GRAFT_DEFAULTS(struct enemy, {.armor = 5});",
                   "7 3");
    rig_break(rig, "game.c", "printf(", NULL);
    run_to_stop(rig, "game.c", "printf(");
    expect_watch(rig, "boss.armor + boss.hp", "12");
    expect_watch(rig, "grunt->armor + grunt->hp", "8");
}

/* clang pads atomic structs to a power of two, and gcc doesn't. */
GAME_TEST(atomic_structs_of_odd_sizes_never_get_a_wrong_stride, GCC | CLANG) {
    rig_start_c(rig, "#include <stdlib.h>\n"
                     "typedef struct { char r, g, b; } color;\n"
                     "static struct { /* image */ _Atomic color fixed[4]; } image;\n"
                     "static struct { /* brush */ _Atomic color *heap; } brush;\n"
                     "static color *at(_Atomic color *row, int i) { return (color *)&row[i]; }\n"
                     "void frame(void) {\n"
                     "    if (!brush.heap) brush.heap = calloc(3, sizeof *brush.heap);\n"
                     "    printf(\"%d %d\", ++at(image.fixed, 3)->b, at(brush.heap, 2)->g += 10);\n"
                     "}\n");
    expect_frame(rig, "1 10");
    const char *edits[][2] = {
        {"/* brush */", "long size;"}, {"/* image */", "long width;"}, {"char r,", "char z, a, r,"}};
    for (int i = 0; i < 3; i++) {
        bool is_refused = i && strstr(rig->cc, "clang");
        expect_edit(rig, "game.c", edits[i][0], edits[i][1], is_refused ? "refused" : "reloaded");
        if (is_refused) {
            expect_diagnostic(rig, .message = "_Atomic");
            rig_edit(rig, "game.c", edits[i][1], edits[i][0]);
        }
        expect_frame(rig, rig_format(rig, "%d %d", i + 2, 10 * (i + 2)));
    }
}
