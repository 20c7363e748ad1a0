/* The pause planner's verdicts, for hand-made snapshots of a paused game. */
#include "unit/offline_game.h"

#include "patch/code/running_code.h"

enum {
    PATIENCE_MS = 2000
};

#define PAUSE(...) offline_pause(game, (struct offline_pause){__VA_ARGS__})

#define assert_needs(plan, expected)                                                                                   \
    do {                                                                                                               \
        const struct pause_plan *plan_ = (plan);                                                                       \
        assert_int_equal(plan_->verdict, VERDICT_NEEDS);                                                               \
        assert_int_equal(plan_->need, expected);                                                                       \
    } while (0)

/* main() calls update(), which calls draw(). Each is in a unit of its own. */
static void write_game(struct offline_game *game) {
    offline_write(game, "main.c", "int update(void); int main(void) { for (;;) update(); }");
    offline_write(game, "update.c",
                  "int draw(void); static int scores[2];\n"
                  "int update(void) { return draw() + scores[0]; } int lives(void) { return 3; }");
    offline_write(game, "draw.c", "int draw(void) { return 1; }");
}

PLANNER_TEST(an_edit_of_a_function_that_is_not_running_is_ready) {
    write_game(game);
    offline_edit(game, "draw.c", "1", "2");
    assert_int_equal(PAUSE(.stack = {"update", "main"})->verdict, VERDICT_READY);
    assert_string_equal(offline_codes(game), "");
    assert_true(offline_commit(game)->writes.size > 0);
}

PLANNER_TEST(a_stuck_thread_is_waited_for_and_then_refuses_the_edit) {
    write_game(game);
    offline_edit(game, "draw.c", "1", "2");
    assert_needs(PAUSE(.stuck_thread = 7, .now = 500), PAUSE_NEEDS_ANOTHER);
    assert_needs(PAUSE(.stuck_thread = 7, .now = 500 + PATIENCE_MS - 1), PAUSE_NEEDS_ANOTHER);
    assert_int_equal(PAUSE(.stuck_thread = 7, .now = 500 + PATIENCE_MS)->verdict, VERDICT_REFUSED);
    assert_string_equal(offline_codes(game), "thread-stuck");
}

PLANNER_TEST(a_thread_that_stops_late_lets_the_edit_in) {
    write_game(game);
    offline_edit(game, "draw.c", "1", "2");
    assert_needs(PAUSE(.stuck_thread = 7), PAUSE_NEEDS_ANOTHER);
    assert_int_equal(PAUSE(.now = PATIENCE_MS)->verdict, VERDICT_READY);
}

PLANNER_TEST(time_in_a_debugger_does_not_count_as_waiting) {
    write_game(game);
    offline_edit(game, "draw.c", "1", "2");
    assert_needs(PAUSE(.stuck_thread = 7), PAUSE_NEEDS_ANOTHER);
    pause_planner_renew_patience(offline_pause_planner(game));
    assert_needs(PAUSE(.stuck_thread = 7, .now = PATIENCE_MS), PAUSE_NEEDS_ANOTHER);
}

PLANNER_TEST(unseen_coroutines_refuse_only_an_edit_that_old_code_could_get_wrong) {
    write_game(game);
    offline_edit(game, "draw.c", "1", "2");
    assert_int_equal(PAUSE(.coroutines_unseen = true)->verdict, VERDICT_READY);
    offline_edit(game, "update.c", "[2]", "[3]");
    assert_int_equal(PAUSE(.coroutines_unseen = true)->verdict, VERDICT_REFUSED);
    assert_string_equal(offline_codes(game), "too-many-coroutines");
}

PLANNER_TEST(a_running_function_of_an_edited_unit_needs_a_baseline_once) {
    write_game(game);
    offline_edit(game, "update.c", "3", "4");
    assert_needs(PAUSE(.stack = {"update", "main"}), PAUSE_NEEDS_BASELINES);
    offline_add_baselines(game);
    assert_int_equal(PAUSE(.stack = {"update", "main"})->verdict, VERDICT_READY);
    uint64_t built = offline_identity(game, "update")->address;
    offline_commit(game);
    offline_edit(game, "update.c", "4", "5");
    assert_int_equal(plan_compare_code(offline_plan(game)->plan, built), CODE_SAME);
}

/* Leaves the planner waiting to see whether the call of update() returns by itself. */
static void probe_edited_call(struct offline_game *game) {
    write_game(game);
    offline_edit(game, "update.c", "draw() +", "draw() -");
    PAUSE(.stack = {"update", "main"});
    offline_add_baselines(game);
    assert_needs(PAUSE(.stack = {"update", "main"}), PAUSE_NEEDS_PROBES);
}

PLANNER_TEST(an_edited_call_that_returns_is_left_to_finish) {
    probe_edited_call(game);
    assert_int_equal(PAUSE(.stack = {"update", "main"}, .calls_have_returned = true)->verdict, VERDICT_READY);
    assert_string_equal(offline_codes(game), "");
}

PLANNER_TEST(an_edited_call_that_stays_for_several_pauses_needs_the_front_end) {
    probe_edited_call(game);
    assert_needs(PAUSE(.stack = {"update", "main"}, .now = 1000), PAUSE_NEEDS_PROBES);
    assert_needs(PAUSE(.stack = {"update", "main"}, .now = 1001), PAUSE_NEEDS_PROBES);
    assert_needs(PAUSE(.stack = {"update", "main"}, .now = 1002), PAUSE_NEEDS_ANSWER);
}

PLANNER_TEST(an_edited_main_needs_the_front_end_without_a_probe) {
    write_game(game);
    offline_edit(game, "main.c", "update(); }", "update(), update(); }");
    PAUSE(.stack = {"update", "main"});
    offline_add_baselines(game);
    assert_needs(PAUSE(.stack = {"update", "main"}), PAUSE_NEEDS_ANSWER);
}

/* ---- A call in the way: update() has the address of an array that moves ---- */

#define IN_DRAW .stack = {"draw", "update", "main"}

static void move_scores(struct offline_game *game) {
    write_game(game);
    offline_edit(game, "update.c", "[2]", "[3]");
    PAUSE(IN_DRAW);
    offline_add_baselines(game);
}

PLANNER_TEST(a_call_in_the_way_is_waited_for_at_its_return) {
    move_scores(game);
    const struct pause_plan *plan = PAUSE(IN_DRAW);
    assert_needs(plan, PAUSE_NEEDS_RETURN);
    assert_int_equal(plan->return_slot, offline_return_slot(game, 1));
    assert_int_equal(PAUSE(.stack = {"main"})->verdict, VERDICT_READY);
}

PLANNER_TEST(a_call_that_stays_in_the_way_refuses_the_edit) {
    move_scores(game);
    assert_needs(PAUSE(IN_DRAW), PAUSE_NEEDS_RETURN);
    assert_int_equal(PAUSE(IN_DRAW, .now = PATIENCE_MS)->verdict, VERDICT_REFUSED);
    assert_string_equal(offline_codes(game), "frame-in-the-way");
}

PLANNER_TEST(a_call_in_the_way_away_from_the_safe_point_needs_another_pause) {
    move_scores(game);
    assert_needs(PAUSE(IN_DRAW, .is_interrupted = true), PAUSE_NEEDS_ANOTHER);
}
