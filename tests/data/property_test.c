/* Random types, object graphs and edits, against the model in model.h. After each edit the game must either agree with
 * the model, or have been refused and be the same byte for byte.
 *
 * GRAFT_PROPERTY_ROUNDS sets the number of edits for each compiler, and GRAFT_PROPERTY_SEED the first world. */
#include "model.h"
#include "support/rig.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    EDITS_PER_WORLD = 10
};

struct tally {
    int rounds, refused;
    int ordinary, ordinary_refused;
};

static int setting(const char *name, int otherwise) {
    const char *text = getenv(name);
    return text ? (int)strtol(text, NULL, 10) : otherwise;
}

static bool set_game(struct rig *rig, const struct world *world, bool is_new, bool last) {
    struct buffer source = {0};
    bool dangles = world_write_game(world, is_new, last, &source);
    rig_set_text(rig, "game.c", source.bytes);
    buffer_deinit(&source);
    return dangles;
}

static const char *check_frame(struct rig *rig, const struct world *world) {
    const char *line = rig_run_frame(rig);
    if (strncmp(line, "ok ", 3) != 0)
        rig_fail(rig, "the world of seed %d differs from its model: %s", world->serial, line);
    return line;
}

static void play_world(struct rig *rig, int serial, struct tally *tally) {
    static struct world world, edited;
    uint64_t seed = (uint64_t)serial * 0x9e3779b97f4a7c15U;
    world_generate(&world, serial, &seed);
    set_game(rig, &world, true, false);
    expect_save(rig, "reloaded");
    const char *bytes = check_frame(rig, &world);
    for (int i = 0; i < EDITS_PER_WORLD; i++) {
        edited = world;
        world_edit(&edited, &seed);
        bool must_refuse = set_game(rig, &edited, false, false), ordinary = world_is_ordinary(&edited);
        const cJSON *event = expect_save(rig, must_refuse ? "refused" : "reloaded|refused");
        tally->rounds++;
        tally->ordinary += ordinary;
        if (string_equal(pick_text(event, "event"), "reloaded")) {
            world = edited;
            bytes = check_frame(rig, &world);
            continue;
        }
        expect_diagnostic(rig, .severity = "error", .file = "game.c");
        expect_frame(rig, bytes);
        tally->refused++;
        tally->ordinary_refused += ordinary;
        if (ordinary)
            print_message("seed %d: %s\n", serial, pick_text(event, "diagnostics.0.message"));
    }
    set_game(rig, &world, false, true);
    expect_save(rig, "reloaded");
    expect_frame(rig, bytes);
}

GAME_TEST(a_migration_is_right_or_changes_nothing, GCC | CLANG) {
    int rounds = setting("GRAFT_PROPERTY_ROUNDS", 40);
    int serial = setting("GRAFT_PROPERTY_SEED", 1) + (rig->compiler == CLANG ? rounds / EDITS_PER_WORLD : 0);
    struct tally tally = {0};
    rig_start_with(rig, "game.c", "void frame(void) {}\n");
    while (tally.rounds < rounds)
        play_world(rig, serial++, &tally);
    rig_quit(rig);
    print_message(
        "%d rounds, %.1f%% refused; of the %d with no dangling or stale pointer and no unreachable block, %d\n",
        tally.rounds, 100.0 * tally.refused / tally.rounds, tally.ordinary, tally.ordinary_refused);
    assert_true(tally.ordinary_refused * 20 <= tally.ordinary);
}
