/* From the request for a snippet to its outcome, against a save of the unit in whose scope it runs. */
#include "benchmark/reload.h"

static double time_request(struct rig *rig, const char *fields) {
    double start = now_ms();
    rig_request(rig, "graft/eval", fields);
    assert_true(cJSON_IsTrue(pick(expect_event(rig, "evaluated"), "ran")));
    return now_ms() - start;
}

GAME_TEST(snippet, GCC | CLANG | DAP) {
    saves_write_c_game(rig);
    rig_write(rig, "wave.snippet.c", "#include <SDL.h>\nvoid snippet(void *context) { SDL_GetTicks(); }\n");
    saves_warm_up(rig);
    const char *compiler = rig->compiler == GCC ? "gcc" : "clang";
    const char *requests[] = {rig_format(rig, "'file': '%s'", rig_path(rig, "wave.snippet.c")),
                              "'text': 'sprites[0].hits++'"};
    struct figure figures[] = {
        {rig_format(rig, "A snippet, %s, lldb attached", compiler), "ms", "save", .target = 1.25},
        {rig_format(rig, "An expression, %s, lldb attached", compiler), "ms", "save", .target = 1.25},
    };
    time_request(rig, requests[0]);
    rig_await_prepared(rig);
    for (int run = 0; run < RUNS; run++) {
        saves_edit(rig);
        double save_ms = saves_time(rig).ms;
        rig_await_prepared(rig);
        saves_rest(rig);
        for (int i = 0; i < 2; i++) {
            samples_add(&figures[i].baseline, save_ms);
            samples_add(&figures[i].measured, time_request(rig, requests[i]));
            saves_rest(rig);
        }
    }
    for (int i = 0; i < 2; i++)
        figure_report(&figures[i]);
}
