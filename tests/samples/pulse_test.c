/* What pulse does with graft.h: a click opens a behaviour, a key asks for a snippet, a crash restores a checkpoint. */
#include "pulse.h"

#include <string.h>

/* The game takes the input at the start of its next frame. */
static void send_input(struct rig *rig, const char *event) {
    pulse_run(rig, rig_format(rig, "SDL_PushEvent(&(SDL_Event){%s});", event));
}

static void expect_click_opens_behaviour(struct rig *rig) {
    const char *hunter = pulse_field(rig, "hunter"), *behaviour = strrchr(hunter, ',') + 1;
    send_input(rig, rig_format(rig, ".button = {SDL_MOUSEBUTTONDOWN, .button = SDL_BUTTON_LEFT, .x = %.*s}",
                               (int)(behaviour - hunter), hunter));
    const cJSON *event = expect_event(rig, "open");
    assert_string_equal(pick_text(event, "function"), behaviour);
    expect_contains(rig, pick_text(event, "file"), "/white_cell.c");
    assert_int_equal(pick_number(event, "line"), rig_line(rig, "white_cell.c", rig_format(rig, " %s(", behaviour)));
    assert_string_equal(pulse_field(rig, "selected"), rig_format(rig, "white,%s", behaviour));
}

static void expect_key_spawns_wave(struct rig *rig) {
    assert_string_equal(pulse_field(rig, "virus"), "7");
    send_input(rig, ".key = {SDL_KEYDOWN, .keysym.sym = SDLK_w}");
    expect_contains(rig, pick_text(expect_event(rig, "evaluated"), "output"), "A wave of 24 makes 31 viruses");
}

static void expect_crash_restores(struct rig *rig, const char *places) {
    assert_string_not_equal(pulse_field(rig, "places"), places);
    expect_edit(rig, "hud.c", "    struct canvas *canvas = world->canvas;", "    struct canvas *canvas = *(void **)8;",
                "reloaded");
    expect_event(rig, "crashed");
    assert_string_equal(pulse_field(rig, "restores"), "1");
    assert_string_equal(pulse_field(rig, "virus"), "7");
    assert_string_equal(pulse_field(rig, "places"), places);
}

GAME_TEST(a_click_a_key_and_a_checkpoint_from_before_a_change_of_layout, CLANG) {
    pulse_start(rig, "--pause-at 5");
    const char *places = pulse_field(rig, "places");
    pulse_run(rig, "checkpoint_take();");
    expect_key_spawns_wave(rig);

    rig_edit(rig, "engine/world.h", "    enum species species;\n", "    double armor;\n    enum species species;\n");
    rig_edit(rig, "engine/world.h", "    struct vessel vessel;\n", "    double oxygen;\n    struct vessel vessel;\n");
    rig_edit(rig, "engine/behaviour.h", "    behaviour *doing;", "    long mood;\n    behaviour *doing;");
    rig_edit(rig, "white_cell.c", "#include <math.h>\n", "#include <math.h>\n\n/* moves each behaviour down */\n");
    expect_contains(rig, pick_text(expect_save(rig, "reloaded"), "message"), "added armor");
    expect_crash_restores(rig, places);
    expect_click_opens_behaviour(rig);
}
