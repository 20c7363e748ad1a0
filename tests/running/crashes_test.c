/* Crashes in the function that holds the loop. */
#include "game.h"

#include <signal.h>

static void start(struct rig *rig) {
    start_c_loop(rig, "int main(void) {\n"
                      "    int count = 0, *target = &count;\n"
                      "    while (is_open()) {\n"
                      "        if (!is_due())\n            continue;\n"
                      "        if (++count == 2)\n"
                      "            target = NULL;\n"
                      "        int seen = *target;\n"
                      "        printf(\"%d %d\", count, seen);\n"
                      "    }\n"
                      "}\n");
    expect_frame(rig, "1 1");
    rig_begin_frame(rig);
}

static void expect_the_fix_to_go_in(struct rig *rig) {
    edit_main(rig, "= *target", "= target ? *target : -1");
    expect_reload_without_warning(rig);
    expect_line(rig, "");
    expect_frame(rig, "3 -1");
}

GAME_TEST(the_game_waits_for_the_fix_with_its_state, GCC | CLANG) {
    start(rig);
    expect_contains(rig, pick_text(expect_event(rig, "crashed"), "message"), "waits for the fix");
    expect_diagnostic(rig, .file = "main.c", .at = "int seen");
    expect_the_fix_to_go_in(rig);

    edit_main(rig, "target ? *target : -1", "*target + 1");
    expect_reload_without_warning(rig);
    rig_begin_frame(rig);
    expect_crash(rig, .file = "main.c", .at = "int seen");
    expect_undo_or_redo(rig, "undo");
    expect_line(rig, "");
    expect_frame(rig, "5 -1");
    rig_quit(rig);
}

GAME_TEST(the_debugger_stops_first, GCC | CLANG | DAP) {
    start(rig);
    expect_stop(rig, "main.c", "int seen");
    expect_watch(rig, "count", "2");
    rig_resume(rig, "continue");
    expect_event(rig, "crashed");
    expect_the_fix_to_go_in(rig);
    rig_quit(rig);
}

GAME_TEST(a_retry_goes_on_with_the_next_pass, GCC | CLANG) {
    start_c_loop(rig, "int main(void) {\n"
                      "    for (int count = 0; is_open(); count += is_due())\n"
                      "        if (is_due())\n"
                      "            printf(\"%d\", 6 / (count - 1));\n"
                      "}\n");
    expect_frame(rig, "-6");
    rig_begin_frame(rig);
    expect_event(rig, "crashed");
    rig_graft(rig, 0, "retry");
    expect_event(rig, "reloaded");
    expect_line(rig, "");
    expect_frame(rig, "6");
    rig_quit(rig);
}

/* SDL turns SIGINT into the event that a window's close button gives. */
GAME_TEST(the_window_can_be_closed_meanwhile, GCC) {
    rig->libs = "-lSDL2";
    start_c_loop(rig, "#include <SDL2/SDL.h>\n"
                      "int main(void) {\n"
                      "    int *nothing = NULL;\n"
                      "    SDL_Init(SDL_INIT_EVENTS);\n"
                      "    while (is_open())\n"
                      "        if (is_due())\n"
                      "            *nothing = 1;\n"
                      "}\n");
    rig_begin_frame(rig);
    expect_event(rig, "crashed");
    kill(rig_game_pid(rig), SIGINT);
    expect_game_end(rig, 0);
}
