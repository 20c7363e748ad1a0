/* What a commit's writes do to the game's memory: functions are redirected, and edited initializers are merged. */
#include "unit/offline_game.h"

#include "patch/code/redirect.h"

#include <string.h>

static uint64_t read_pointer(struct offline_game *game, uint64_t address) {
    uint64_t pointer;
    memcpy(&pointer, offline_bytes(game, address, sizeof pointer), sizeof pointer);
    return pointer;
}

static const char *read_string(struct offline_game *game, const char *variable) {
    return offline_bytes(game, read_pointer(game, offline_identity(game, variable)->address), 1);
}

/* ---- Functions ---- */

PLANNER_TEST(a_function_keeps_its_address_and_leads_to_its_newest_code) {
    offline_write(game, "game.c", "int update(void) { return 1; }");
    const struct identity *update = offline_identity(game, "update");
    uint64_t address = update->address;
    for (unsigned generation = 1; generation <= 2; generation++) {
        offline_edit(game, "game.c", "return ", "return 1 + ");
        offline_reload(game);
        assert_int_equal(update->address, address);
        assert_int_equal(update->current->image->generation, generation);
        assert_int_equal(read_pointer(game, redirect_slot(update)), update->current->address);
    }
}

PLANNER_TEST(a_constructor_function_is_called_only_when_it_is_new) {
    offline_write(game, "game.c", "__attribute__((constructor)) void first(void) {}");
    offline_edit(game, "game.c", "{}", "{} __attribute__((constructor)) void second(void) {}");
    const struct number_list *calls = &offline_reload(game)->calls;
    assert_int_equal(calls->count, 1);
    assert_int_equal(calls->items[0], offline_identity(game, "second")->address);
}

PLANNER_TEST(a_live_cpp_global_is_not_constructed_again) {
    offline_write(game, "game.cpp", "int roll() { return 4; }\nint first = roll();\n");
    *offline_ints(game, "first") = 4;
    offline_edit(game, "game.cpp", "4", "5");
    assert_int_equal(offline_reload(game)->calls.count, 0);
    assert_int_equal(*offline_ints(game, "first"), 4);
}

/* ---- Initializers ---- */

PLANNER_TEST(an_unchanged_variable_is_not_written) {
    offline_write(game, "game.c", "int speed = 5; const char *title = \"Pong\"; int *chosen = &speed;");
    offline_touch(game, "game.c");
    assert_int_equal(offline_reload(game)->writes.size, 0);
}

PLANNER_TEST(only_the_edited_field_takes_its_new_value) {
    offline_write(game, "game.c", "struct { int health, speed; } player = {100, 5};");
    int *player = offline_ints(game, "player");
    player[0] = 42, player[1] = 6;
    offline_edit(game, "game.c", "5", "7");
    offline_reload(game);
    assert_memory_equal(player, ((int[]){42, 7}), 2 * sizeof(int));
}

PLANNER_TEST(only_the_edited_element_takes_its_new_value) {
    offline_write(game, "game.c", "int waves[3] = {1, 2, 4};");
    int *waves = offline_ints(game, "waves");
    waves[0] = waves[1] = waves[2] = 9;
    offline_edit(game, "game.c", "2", "0");
    offline_reload(game);
    assert_memory_equal(waves, ((int[]){9, 0, 9}), 3 * sizeof(int));
}

PLANNER_TEST(an_edited_bit_field_leaves_its_neighbour_s_bits) {
    offline_write(game, "game.c", "struct { unsigned low : 4, high : 4; } flags = {1, 2};");
    *offline_ints(game, "flags") = 0x2f;
    offline_edit(game, "game.c", "2}", "3}");
    offline_reload(game);
    assert_int_equal(*offline_ints(game, "flags"), 0x3f);
}

PLANNER_TEST(a_pointer_takes_an_edited_string) {
    offline_write(game, "game.c", "const char *title = \"Pong\", *author = \"Al\";");
    const char *author = read_string(game, "author");
    offline_edit(game, "game.c", "Pong", "Pong II");
    offline_reload(game);
    assert_string_equal(read_string(game, "title"), "Pong II");
    assert_ptr_equal(read_string(game, "author"), author);
}

PLANNER_TEST(an_edited_function_pointer_gets_the_canonical_address) {
    offline_write(game, "game.c", "void walk(void) {} void run(void) {} void (*move)(void) = walk;");
    uint64_t run = offline_identity(game, "run")->address;
    offline_edit(game, "game.c", "= walk", "= run");
    offline_reload(game);
    assert_int_equal(read_pointer(game, offline_identity(game, "move")->address), run);
}

PLANNER_TEST(an_initializer_is_compared_with_that_of_the_latest_generation) {
    offline_write(game, "game.c", "int speed = 5;");
    offline_edit(game, "game.c", "5", "7");
    offline_reload(game);
    *offline_ints(game, "speed") = 42;
    offline_touch(game, "game.c");
    offline_reload(game);
    assert_int_equal(*offline_ints(game, "speed"), 42);
    offline_edit(game, "game.c", "7", "5");
    offline_reload(game);
    assert_int_equal(*offline_ints(game, "speed"), 5);
}

PLANNER_TEST(a_new_thread_local_gets_its_value_in_a_running_thread) {
    offline_write(game, "game.c", "int lives;");
    offline_edit(game, "game.c", ";", "; _Thread_local int depth = 3;");
    offline_reload(game);
    assert_int_equal(*offline_ints(game, "depth"), 3);
}
