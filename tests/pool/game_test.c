/* Pools in real games: under each language, through a change of their type, and through a crash. */
#include "support/rig.h"

#include <string.h>

static const char header[] = "#include <graft_pool.h>\n"
                             "struct enemy { int id; int health; struct graft_handle ally; struct enemy *leader; };\n"
                             "GRAFT_POOL(enemy_pool, struct enemy);\n";

/* Enemies 1, 3 and 4 remain of four. Each has 3 as its ally and 4 as its leader, and `gone` is 2's handle. */
static const char game[] = "#include \"enemy.h\"\n"
                           "#include <stdio.h>\n"
                           "static struct enemy_pool *pool;\n"
                           "static struct graft_handle gone;\n"
                           "static void show(void *object) {\n"
                           "    struct enemy *enemy = (struct enemy *)object;\n"
                           "    int ally = enemy_pool_get(pool, enemy->ally)->id, leader = enemy->leader->id;\n"
                           "    printf(\"%d:%d:%d:%d \", enemy->id, ++enemy->health, ally, leader);\n"
                           "}\n"
                           "static void start(void) {\n"
                           "    pool = (struct enemy_pool *)malloc(sizeof *pool);\n"
                           "    enemy_pool_init(pool, 5);\n"
                           "    for (int id = 1; id <= 4; id++)\n"
                           "        enemy_pool_add(pool)->id = id;\n"
                           "    for (struct enemy *e = enemy_pool_next(pool, NULL); e; e = enemy_pool_next(pool, e))\n"
                           "        e->ally = enemy_pool_handle(pool, &pool->items[2]), e->leader = &pool->items[3];\n"
                           "    gone = enemy_pool_handle(pool, &pool->items[1]);\n"
                           "    enemy_pool_remove(pool, &pool->items[1]);\n"
                           "}\n"
                           "#ifdef __cplusplus\n"
                           "extern \"C\"\n"
                           "#endif\n"
                           "void frame(void) {\n"
                           "    if (!pool)\n"
                           "        start();\n"
                           "    unsigned skipped = enemy_pool_each_guarded(pool, show);\n"
                           "    printf(\"skipped %u gone %d\", skipped, !enemy_pool_get(pool, gone));\n"
                           "    /* more */\n"
                           "}\n";

static void write_game(struct rig *rig, const char *name) {
    rig_write(rig, "enemy.h", header);
    rig_write(rig, name, game);
}

GAME_TEST(the_header_is_strict_c99_and_cpp11, GCC | CLANG) {
    write_game(rig, "game.c");
    rig_shell(rig, 0,
              "for mode in -UGRAFT_DISABLED -DGRAFT_DISABLED; do\n"
              "    set -- $mode -I'%s/include' -Wall -Wextra -Wshadow -Wconversion -pedantic -Werror -O2 -c game.c\n"
              "    $CC -std=c99 \"$@\" && $CXX -std=c++11 -x c++ \"$@\" || exit\n"
              "done",
              GRAFT_BUILD_FOLDER);
}

GAME_TEST(a_type_that_calloc_cannot_make_does_not_compile, GCC | CLANG) {
    rig_write(rig, "owner.cpp", "#include <graft_pool.h>\nstruct owner { ~owner(); };\nGRAFT_POOL(owners, owner);\n");
    expect_contains(rig, rig_shell(rig, 1, "$CXX $FLAGS -c owner.cpp"), "must be trivially copyable");
    rig_write(rig, "wide.c",
              "#include <graft_pool.h>\nstruct wide { _Alignas(64) int x; };\nGRAFT_POOL(p, struct wide);\n");
    expect_contains(rig, rig_shell(rig, 1, "$CC $FLAGS -c wide.c"), "aligned_to_at_most_16");
}

GAME_TEST(a_release_build_needs_no_runtime, GCC | CLANG) {
    rig->without_graft_flags = rig->without_graft_libs = true;
    rig->flags = "-DGRAFT_DISABLED -I'" GRAFT_BUILD_FOLDER "/include'";
    write_game(rig, "game.c");
    rig_start_alone(rig);
    expect_frame(rig, "1:1:3:4 3:1:3:4 4:1:3:4 skipped 0 gone 1");
    rig_quit(rig);
    const char *contents = rig_shell(rig, 0, "readelf --wide --syms --dynamic build/game");
    expect_contains(rig, contents, "frame");
    assert_null(strcasestr(contents, "graft"));
}

static void change_the_type(struct rig *rig, const char *name) {
    write_game(rig, name);
    rig_start(rig);
    expect_frame(rig, "1:1:3:4 3:1:3:4 4:1:3:4 skipped 0 gone 1");

    expect_applied(rig, "enemy.h", "int id;", "double armor[3]; int id;", "1:2:3:4 3:2:3:4 4:2:3:4 skipped 0 gone 1");

    expect_applied(rig, "enemy.h", "double armor[3]; int id; int health;", "short health; short id;",
                   "1:3:3:4 3:3:3:4 4:3:3:4 skipped 0 gone 1");

    expect_applied(rig, name, "/* more */",
                   "struct enemy *added;\n"
                   "while ((added = enemy_pool_add(pool))) printf(\" +%d\", (int)(added - pool->items));\n"
                   "enemy_pool_deinit(pool); free(pool); pool = NULL;",
                   "1:4:3:4 3:4:3:4 4:4:3:4 skipped 0 gone 1 +1 +4");
    expect_frame(rig, "1:1:3:4 3:1:3:4 4:1:3:4 skipped 0 gone 1 +1 +4");
    rig_quit(rig);
}

GAME_TEST(objects_handles_and_free_slots_follow_a_new_layout, GCC | CLANG) {
    change_the_type(rig, "game.c");
}

GAME_TEST(objects_handles_and_free_slots_follow_in_cpp, GCC | CLANG) {
    change_the_type(rig, "game.cpp");
}

GAME_TEST(a_crash_skips_one_object_until_it_is_fixed, GCC | CLANG) {
    write_game(rig, "game.c");
    rig_start(rig);
    expect_frame(rig, "1:1:3:4 3:1:3:4 4:1:3:4 skipped 0 gone 1");

    expect_applied(rig, "game.c", "enemy->ally)->id", "enemy->id == 3 ? gone : enemy->ally)->id",
                   "1:2:3:4 4:2:3:4 skipped 1 gone 1");
    expect_crash(rig, .file = "game.c", .at = "? gone");
    expect_frame(rig, "1:3:3:4 4:3:3:4 skipped 1 gone 1");

    expect_applied(rig, "game.c", "enemy->id == 3 ? gone : ", "", "1:4:3:4 3:2:3:4 4:4:3:4 skipped 0 gone 1");
}
