/* Custom allocators, with and without GRAFT_BLOCK. */
#include "game.h"

/* An arena with two enemies, a name between them, and an unchanged struct that points at one. */
static void start_arena_game(struct rig *rig, const char *memory, bool declared) {
    start_game(
        rig,
        rig_format(rig,
                   "#include <sys/mman.h>\n"
                   "struct enemy {\n    int hp;\n    struct enemy *foe;\n};\n"
                   "struct quest { struct enemy *goal; };\n"
                   "static _Alignas(16) char buffer[4096];\n"
                   "static struct { char *base, *next; } arena;\n"
                   "static void *push(size_t size) { arena.next += size; return arena.next - size; }\n"
                   "#define NEW(Type) %s\n"
                   "static struct enemy *first; static struct quest *quest; static char *name;\n"
                   "static void start(void) {\n"
                   "    arena.base = arena.next = %s;\n"
                   "    first = NEW(struct enemy);\n"
                   "    name = strcpy(push(8), \"cave\");\n"
                   "    quest = push(sizeof *quest);\n"
                   "    quest->goal = first->foe = NEW(struct enemy);\n"
                   "    first->hp = 1, first->foe->hp = 2, first->foe->foe = first;\n"
                   "}\n"
                   "static void show(void) {\n"
                   "    printf(\"%%d %%d %%d %%s %%td\", first->hp, quest->goal->hp, first->foe->foe == first, name,\n"
                   "           arena.next - arena.base);\n"
                   "}",
                   declared ? "GRAFT_BLOCK(Type, push(sizeof(Type)), 1)" : "push(sizeof(Type))", memory),
        "1 2 1 cave 48");
}

static void check_undeclared(struct rig *rig, const char *memory, const char *words) {
    start_arena_game(rig, memory, false);
    expect_refusal(rig, "int hp;", "long armor; int hp;", "layout-untyped", words, "1 2 1 cave 48");
}

static void check_declared(struct rig *rig, const char *memory) {
    start_arena_game(rig, memory, true);
    expect_applied(rig, "game.c", "int hp;", "long armor; int hp;", "1 2 1 cave 48");
    expect_applied(rig, "game.c", "long armor;", "long armor, speed[5];", "1 2 1 cave 48");
    expect_applied(rig, "game.c", "printf(",
                   "printf(\"%d \", graft_forget_block(first) == arena.base); return; printf(", "1");
}

#define MAPPED "mmap(0, 1L << 32, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)"

GAME_TEST(a_static_arena_is_refused, GCC | CLANG) {
    check_undeclared(rig, "buffer", "the variable buffer");
}

GAME_TEST(a_heap_arena_is_refused, GCC | CLANG) {
    check_undeclared(rig, "calloc(1, 4096)", "4096 bytes that start() allocated");
}

GAME_TEST(a_mapped_arena_is_refused, GCC) {
    check_undeclared(rig, MAPPED, "neither a variable nor a block");
}

GAME_TEST(declared_blocks_migrate_out_of_a_static_arena, GCC | CLANG) {
    check_declared(rig, "buffer");
}

GAME_TEST(declared_blocks_migrate_out_of_a_heap_arena, GCC | CLANG) {
    check_declared(rig, "calloc(1, 4096)");
}

GAME_TEST(declared_blocks_migrate_out_of_a_mapped_arena, GCC) {
    check_declared(rig, MAPPED);
}

GAME_TEST(a_declared_block_from_malloc_needs_no_typed_pointer, GCC | CLANG) {
    start_game(rig,
               "struct enemy { int hp; };\n"
               "static void *items; static size_t count = 3;\n"
               "static void start(void) {\n"
               "    items = GRAFT_BLOCK(struct enemy, calloc(count, sizeof(struct enemy)), count);\n"
               "    ((struct enemy *)items)[2].hp = 6;\n"
               "}\n"
               "static void show(void) {\n"
               "    items = realloc(items, ++count * sizeof(struct enemy));\n"
               "    printf(\"%d\", ((struct enemy *)items)[2].hp);\n"
               "}",
               "6");
    expect_applied(rig, "game.c", "int hp;", "long armor; int hp;", "6");
    expect_applied(rig, "game.c", "long armor;", "long armor, speed;", "6");
}

GAME_TEST(a_declaration_keeps_its_type_when_another_is_put_before_it, GCC | CLANG) {
    start_game(rig,
               "struct enemy { int hp; }; struct shot { float x; };\n"
               "static void *items;\n"
               "static void start(void) {\n"
               "    items = GRAFT_BLOCK(struct enemy, calloc(1, sizeof(struct enemy)), 1);\n"
               "    ((struct enemy *)items)->hp = 6;\n"
               "}\n"
               "static void show(void) { printf(\"%d\", ((struct enemy *)items)->hp); }",
               "6");
    expect_applied(rig, "game.c", "    items = ", "    GRAFT_BLOCK(struct shot, NULL, 1);\n    items = ", "6");
    expect_applied(rig, "game.c", "int hp;", "long armor; int hp;", "6");
}

GAME_TEST(a_forgotten_block_is_left_alone, GCC) {
    start_game(rig,
               "struct enemy { int hp, mana; };\n"
               "static _Alignas(16) char arena[64];\n"
               "static void start(void) {\n"
               "    GRAFT_BLOCK(struct enemy, arena + 16, 2);\n"
               "    graft_forget_blocks(arena, sizeof arena);\n"
               "    strcpy(arena + 16, \"12345678\");\n"
               "}\n"
               "static void show(void) { printf(\"%s\", arena + 16); }",
               "12345678");
    expect_applied(rig, "game.c", "int hp, mana;", "int mana, hp;", "12345678");
}

GAME_TEST(an_untyped_block_is_not_taken_for_a_type_without_a_name, GCC | CLANG | RUN) {
    rig_start_c(rig, "#include <stdlib.h>\n"
                     "static struct { int left, top, right, bottom; } clip;\n"
                     "static void *script;\n"
                     "static void *allocate(size_t size) { return calloc(1, size); }\n"
                     "void frame(void) { script = script ? script : allocate(16); printf(\"%d\", ++clip.top); }\n");
    expect_frame(rig, "1");
    expect_applied(rig, "game.c", "int left,", "long changes; int left,", "2");
}

/* No pointer to the state outlives the function that casts the memory. */
static void start_cast_game(struct rig *rig, const char *memory) {
    start_game(rig,
               rig_format(rig,
                          "#include <sys/mman.h>\n"
                          "struct state { int level, score, lives; };\n"
                          "static _Alignas(16) char buffer[4096];\n"
                          "static void *storage;\n"
                          "static void start(void) { storage = %s; }\n"
                          "static void show(void) { struct state *state = storage; printf(\"%%d\", ++state->score); }",
                          memory),
               "1");
}

static void check_cast(struct rig *rig, const char *memory, const char *words) {
    start_cast_game(rig, memory);
    expect_refusal(rig, "int level,", "long seed; int level,", "layout-untyped", words, "2");
}

GAME_TEST(a_type_that_is_only_cast_from_a_variable_is_refused, GCC | CLANG) {
    check_cast(rig, "buffer", "the variable buffer");
}

GAME_TEST(a_type_that_is_only_cast_from_a_block_is_refused, GCC) {
    check_cast(rig, "calloc(1, 4096)", "4096 bytes that start() allocated");
}

GAME_TEST(a_type_that_is_only_cast_from_a_mapping_is_refused, GCC) {
    check_cast(rig, MAPPED, "only casts lead to");
}

GAME_TEST(a_mapping_that_is_aligned_like_a_heap_is_not_taken_for_one, GCC) {
    check_cast(rig, "mmap((void *)(1L << 40), 1 << 20, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)",
               "only casts lead to");
}

GAME_TEST(raw_memory_does_not_hold_back_types_that_live_elsewhere, GCC | CLANG) {
    start_game(rig,
               "struct hit { int x; }; struct shot { int x; };\n"
               "static unsigned char tiles[64]; static struct shot *shots;\n"
               "static void start(void) { tiles[9] = 1; }\n"
               "static void show(void) {\n"
               "    struct hit hit = {.x = 2}, *nearest = &hit;\n"
               "    struct shot *first = shots;\n"
               "    printf(\"%d\", first ? first->x : nearest->x + tiles[9]);\n"
               "}",
               "3");
    expect_applied(rig, "game.c", "hit { int x;", "hit { int y, x;", "3");
    expect_applied(rig, "game.c", "shot { int x;", "shot { int y, x;", "3");
}

/* The block behind the integer is first seen when the object in shared memory is walked, late in the migration. */
GAME_TEST(an_integer_in_shared_memory_may_be_the_only_way_to_a_block, GCC) {
    start_game(rig,
               "#include <sys/mman.h>\n"
               "struct shot { int x; char name[3000]; };\n"
               "static struct shot *shots[8];\n"
               "static struct board { struct shot *first; long samples; } *board;\n"
               "static void start(void) {\n"
               "    board = mmap(0, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);\n"
               "    board->samples = (long)calloc(1, 2999) + 64;\n"
               "    for (int i = 0; i < 8; i++) (shots[i] = calloc(1, sizeof **shots))->x = i + 1;\n"
               "    board->first = shots[0];\n"
               "}\n"
               "static void show(void) { struct shot *first = board->first; printf(\"%d\", first->x); }",
               "1");
    expect_applied(rig, "game.c", "shot { int x;", "shot { long y; int x;", "1");
}
