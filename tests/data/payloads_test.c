/* A block that holds a header and its payload is never converted as an array of headers, nor room for a struct as
 * plain bytes. */
#include "game.h"

static void start_allocating(struct rig *rig, const char *body) {
    start_game(rig,
               rig_format(rig,
                          "typedef struct text {\n    int length;\n    int hash;\n} Text;\n"
                          "static struct { Text *name; } hero; static Text *title;\n"
                          "void *xmalloc(size_t size) { return malloc(size); }\n"
                          "static void start(void) {\n    %s;\n"
                          "    title->length = 5, strcpy((char *)(title + 1), \"hello\");\n"
                          "}\n"
                          "static void show(void) { printf(\"%%d %%s\", title->length, (char *)(title + 1)); }",
                          body),
               "5 hello");
}

static void expect_payload_refused(struct rig *rig, const char *body) {
    start_allocating(rig, body);
    expect_refusal(rig, "int hash;", "int hash, uses;", "layout-with-payload", "flexible array member", "5 hello");
}

GAME_TEST(a_header_is_known_by_a_global_that_points_at_it, GCC | CLANG) {
    expect_payload_refused(rig, "title = malloc(sizeof *title + 16)");
}

GAME_TEST(a_header_is_known_by_a_local_through_a_wrapper, GCC | CLANG) {
    expect_payload_refused(rig, "Text *made; size_t size = 16 + sizeof(made[0]); title = made = xmalloc(size)");
}

GAME_TEST(a_header_is_known_by_a_member, GCC | CLANG) {
    expect_payload_refused(rig, "title = hero.name = calloc(1, sizeof *hero.name + 8)");
}

GAME_TEST(a_header_is_known_by_its_type_s_name, GCC | CLANG) {
    expect_payload_refused(rig, "title = malloc(sizeof(Text) + 2 * sizeof(int))");
}

GAME_TEST(a_header_is_known_in_a_block_of_an_odd_size, GCC | CLANG) {
    expect_payload_refused(rig, "title = malloc(sizeof(struct text) + 6)");
}

GAME_TEST(an_array_with_other_sums_nearby_migrates, GCC | CLANG) {
    start_game(rig,
               "struct enemy {\n    int hp;\n    int mana;\n};\n"
               "static struct enemy *all; static size_t used;\n"
               "size_t footprint(void) { return sizeof(struct enemy) + sizeof all; }\n"
               "void *other(void) { long *all = malloc(sizeof *all + 1); return all; }\n"
               "void *grow(int n) { return realloc(all, n * sizeof *all + sizeof *all); }\n"
               "static void start(void) {\n"
               "    int count = 2;\n"
               "    used = count * sizeof *all + count * sizeof(long);\n"
               "    all = malloc((count + 1) * sizeof *all + 0), all[2].mana = 7;\n"
               "    used += sizeof(struct enemy), used = used + sizeof(struct enemy *) + sizeof all;\n"
               "}\n"
               "static void show(void) { printf(\"%d\", all[2].mana); }",
               "7");
    expect_applied(rig, "game.c", "int hp;", "long id; int hp;", "7");
}

GAME_TEST(an_array_may_have_another_behind_it, GCC | CLANG) {
    expect_payload_refused(rig, "int count = 1; title = malloc(count * sizeof *title + sizeof(int) * 4)");
}

GAME_TEST(bytes_that_grow_with_a_struct_may_hold_one, GCC | CLANG) {
    start_game(rig,
               "struct state {\n    int hp;\n    int gold;\n};\n"
               "static struct state now; static unsigned char saved[2 * sizeof now];\n"
               "static void start(void) { now.gold = 9, memcpy(saved, &now, sizeof now); }\n"
               "static void show(void) { memcpy(&now, saved, sizeof now), printf(\"%d\", now.gold); }",
               "9");
    expect_edit(rig, "game.c", "int hp;", "int xp, hp;", "refused");
    expect_diagnostic(rig, .code = "layout-untyped", .message = "saved has bytes that may be a state");
    expect_frame(rig, "9");
}

GAME_TEST(bytes_that_share_a_bound_with_a_struct_grow, GCC | CLANG) {
    start_game(rig,
               "#define WIDTH 4\nstruct row { int heights[WIDTH]; } row; static unsigned char seen[WIDTH][16];\n"
               "static unsigned char tiles[WIDTH * 8];\n"
               "static void start(void) { row.heights[3] = 1, seen[3][3] = 2, tiles[3] = 3; }\n"
               "static void show(void) { printf(\"%d%d%d\", row.heights[3], seen[3][3], tiles[3]); }",
               "123");
    expect_applied(rig, "game.c", "WIDTH 4", "WIDTH 8", "123");
}
