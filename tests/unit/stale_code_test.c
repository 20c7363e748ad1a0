/* Which code that stays in the game would be wrong after an edit. */
#include "patch/data/stale_code.h"
#include "unit/migration_plan.h"

#include "base/memory.h"

/* Whether the runtime is told to look for pointers to the function. */
static bool is_stale(const struct migration_plan *plan, const char *function) {
    uint64_t address = offline_identity(plan->game, function)->address;
    const struct wire_vptr *rows =
        (const struct wire_vptr *)((const char *)plan->header + plan->header->tables[WIRE_VPTRS].offset);
    for (size_t i = 0; i < plan->header->tables[WIRE_VPTRS].count; i++)
        if (rows[i].old_value == address && rows[i].offset == WIRE_OLD_CODE)
            return true;
    return false;
}

/* The runtime's answer when the variable `hook` holds the address of the function `hit`. */
static void expect_hit_in_the_way(const struct migration_plan *plan, const char *message) {
    assert_true(is_stale(plan, "hit"));
    struct wire_migration_report report = {.refusal = WIRE_REFUSED_OLD_CODE,
                                           .value = (int64_t)offline_identity(plan->game, "hit")->address};
    expect_refusal(plan, report, "hook", "layout-pointed-at", message);
}

/* Whether a call that is under way in the function would be stale. If so, the error must start with `message`. */
static bool runs_stale(struct offline_game *game, const struct plan *plan, const char *function, const char *message) {
    struct diagnostic_list errors = {0};
    bool stale = stale_code_runs_at(plan, offline_identity(game, function)->address, &errors);
    assert_int_equal(errors.count, stale);
    if (stale && !string_starts_with(errors.items[0]->message, message))
        fail_msg("The error is: %s", errors.items[0]->message);
    list_deinit(&errors, diagnostic_destroy);
    return stale;
}

/* ---- Calls that are under way ---- */

PLANNER_TEST(an_edit_inside_a_body_makes_nothing_stale) {
    offline_write(game, "game.c", "int speed(void) { return 1; } int play(void) { return speed(); }");
    offline_edit(game, "game.c", "1", "2");
    assert_false(stale_code_is_possible(offline_plan(game)->plan));
}

PLANNER_TEST(a_call_is_stale_if_it_names_a_variable_that_moves) {
    offline_write(game, "game.c",
                  "int cells[2], turn; int play(void) { return cells[1]; } int idle(void) { return turn; }");
    offline_edit(game, "game.c", "[2]", "[9]");
    const struct plan *plan = offline_plan(game)->plan;
    assert_true(stale_code_is_possible(plan));
    assert_true(runs_stale(game, plan, "play", "`cells` has to move, but `play` doesn't return"));
    assert_false(runs_stale(game, plan, "idle", ""));
}

PLANNER_TEST(a_call_is_stale_if_it_calls_a_function_the_old_way) {
    offline_write(game, "game.c",
                  "int speed(int a) { return a; } int play(void) { return speed(1); } int idle(void) { return 0; }");
    offline_edit(game, "game.c", "int a", "double a");
    const struct plan *plan = offline_plan(game)->plan;
    assert_true(
        runs_stale(game, plan, "play", "The parameters or result of `speed` change, but `play` doesn't return"));
    assert_false(runs_stale(game, plan, "idle", ""));
}

/* ---- Removed functions ---- */

#define HIT "int hit(void) { return damage(); }"

PLANNER_TEST(a_removed_function_is_not_stale_by_itself) {
    offline_write(game, "game.c", "int (*hook)(void); int damage(void) { return 1; } " HIT);
    offline_edit(game, "game.c", HIT, "int miss(void) { return 0; }");
    assert_null(offline_plan(game)->migration);
}

PLANNER_TEST(a_removed_function_is_stale_if_its_unit_knows_a_layout_that_changes) {
    offline_write(game, "game.c",
                  "int (*hook)(void); struct enemy { int hp; } *boss; int damage(void) { return boss->hp; } " HIT);
    offline_edit(game, "game.c", HIT, "");
    offline_edit(game, "game.c", "int hp", "int armor, hp");
    struct migration_plan plan = plan_migration(game);
    assert_false(is_stale(&plan, "damage"));
    expect_hit_in_the_way(&plan, "enemy.armor is added, but the variable hook holds a pointer to hit(), which has been "
                                 "removed or renamed and keeps its old code.");
}

PLANNER_TEST(a_removed_function_is_stale_if_it_names_a_variable_that_moves) {
    offline_write(game, "game.c", "int (*hook)(void), cells[2]; int hit(void) { return cells[1]; }");
    offline_edit(game, "game.c", "cells[2]; int hit(void) { return cells[1]; }", "cells[9];");
    struct migration_plan plan = plan_migration(game);
    expect_hit_in_the_way(&plan, "cells changes from int[2] to int[9], but the variable hook holds a pointer to hit()");
}

PLANNER_TEST(a_removed_function_is_stale_if_it_calls_a_function_the_old_way) {
    offline_write(game, "game.c", "int (*hook)(void); int damage(void) { return 1; } " HIT);
    offline_edit(game, "game.c", HIT, "");
    offline_edit(game, "game.c", "int damage", "double damage");
    struct migration_plan plan = plan_migration(game);
    expect_hit_in_the_way(
        &plan, "The parameters or result of `damage` change, but the variable hook holds a pointer to hit()");
}

PLANNER_TEST(a_removed_function_that_no_pointer_fits_needs_no_search) {
    offline_write(game, "game.c", "int damage(void) { return 1; } " HIT);
    offline_edit(game, "game.c", HIT, "");
    offline_edit(game, "game.c", "int damage", "double damage");
    assert_null(offline_plan(game)->migration);
}

PLANNER_TEST(a_cpp_function_whose_parameters_change_is_stale_under_its_old_symbol) {
    offline_write(game, "game.cpp", "typedef int amount; int (*hook)(amount); int hit(amount a) { return a; }");
    offline_edit(game, "game.cpp", "int amount", "double amount");
    struct migration_plan plan = plan_migration(game);
    expect_hit_in_the_way(&plan, "The parameters or result of `hit` change, but the variable hook holds a pointer to "
                                 "hit(), which has the old parameters");
}
