/* A game that is built but never run, for testing the planners without a process.
 *
 * gcc compiles and links the test's sources, and the executable is opened as the program's image. Edits are compiled
 * with the flags of a real reload. The game's memory is a copy of its images, to which a commit's writes can be
 * applied.
 *
 *     PLANNER_TEST(an_edited_initializer_is_written) {
 *         offline_write(game, "game.c", "int speed = 5;");
 *         offline_edit(game, "game.c", "5", "7");
 *         offline_reload(game);
 *         assert_int_equal(*offline_ints(game, "speed"), 7);
 *     }
 *
 * Every function fails the test if it can't do its job. The game owns all that they return. */
#pragma once

#include "patch/pause_planner.h"
#include "support/test.h"

struct offline_game;

struct offline_game *offline_create(void);
void offline_destroy(struct offline_game *game);

#define PLANNER_TEST(name)                                                                                             \
    static void name##_body(struct offline_game *game);                                                                \
    TEST(name) {                                                                                                       \
        struct offline_game *game = offline_create();                                                                  \
        name##_body(game);                                                                                             \
        offline_destroy(game);                                                                                         \
    }                                                                                                                  \
    static void name##_body(struct offline_game *game)

/* ---- The build. It happens at the first call of any function in the later sections, and needs no main(). ---- */

/* Adds a .c, .cpp or .h file. */
void offline_write(struct offline_game *game, const char *name, const char *text);
/* Adds a flag to the build's command for one unit. It comes after Graft's flags, so it can override them. */
void offline_add_flag(struct offline_game *game, const char *name, const char *flag);

/* ---- Edits, and patch_plan() ---- */

/* Replaces the first `old` in a file. The file's unit, or each unit that names the header, becomes part of the edit. */
void offline_edit(struct offline_game *game, const char *name, const char *old, const char *fresh);
/* Makes a unit part of the edit as it is. */
void offline_touch(struct offline_game *game, const char *name);
/* Compiles the edit's units. A test may change the request before it calls offline_plan(). */
struct patch_request *offline_request(struct offline_game *game);
/* Destroys the previous patch and its diagnostics. The front end never has an answer. */
struct patch *offline_plan(struct offline_game *game);

/* The latest patch's match for a function or variable, by its name in the source. */
struct match *offline_match(struct offline_game *game, const char *name);
/* The codes of the latest patch's diagnostics, or of the latest pause's if there was one, with spaces between. */
const char *offline_codes(struct offline_game *game);

#define assert_ready(game, codes) assert_plan(game, VERDICT_READY, codes)
#define assert_refused(game, codes) assert_plan(game, VERDICT_REFUSED, codes)
/* Plans the edit, and checks the verdict and offline_codes(). */
#define assert_plan(game, expected_verdict, codes)                                                                     \
    do {                                                                                                               \
        enum verdict verdict_ = offline_plan(game)->verdict;                                                           \
        assert_string_equal(offline_codes(game), codes);                                                               \
        assert_int_equal(verdict_, expected_verdict);                                                                  \
    } while (0)

/* ---- Pauses, and the pause planner ---- */

/* What the next pause shows. At first that is one thread at the safe point, with no frames, at a time of 0. */
struct offline_pause {
    const char *stack[8];     /* the functions that the thread is in, innermost first; then nulls */
    bool is_interrupted;      /* it was stopped by a signal, rather than at the safe point */
    bool calls_have_returned; /* each call that had a probe has returned since, and been made again */
    int stuck_thread;
    bool coroutines_unseen;
    uint64_t now;
};

/* Gives the pause planner a snapshot, and makes the writes that it wants at once. The first pause of an edit plans it,
 * links it and loads it. */
struct pause_plan *offline_pause(struct offline_game *game, struct offline_pause pause);
struct pause_planner *offline_pause_planner(struct offline_game *game);
/* Compiles the baseline objects that the latest pause has asked for. */
void offline_add_baselines(struct offline_game *game);
/* Where the return address of a frame of the latest pause is stored. */
uint64_t offline_return_slot(const struct offline_game *game, size_t frame);
/* After a pause that is ready: completes its commit, makes its writes, and adopts the generation. Neither a migration
 * nor the commit's calls are run. */
const struct commit *offline_commit(struct offline_game *game);
/* A pause with no frames, and its commit. */
const struct commit *offline_reload(struct offline_game *game);

/* ---- The game's memory ---- */

/* The live function or variable with this name in the source. */
struct identity *offline_identity(struct offline_game *game, const char *name);
/* The bytes at an address in the game, which the test may change. */
void *offline_bytes(struct offline_game *game, uint64_t address, size_t size);
/* The bytes of a live variable, for one that is made of ints. */
int *offline_ints(struct offline_game *game, const char *name);
