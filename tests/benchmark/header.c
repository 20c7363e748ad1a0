/* From the save of a header that 50 units include to their new code running, against Ninja's rebuild and link. Both
 * have all processors. The units are the generated ones, whose includes are light; and then the same with SDL.h. */
#include "benchmark/generator.h"
#include "benchmark/reload.h"

enum {
    SLOW_BASELINE_STEP = 7 /* with SDL.h, Ninja takes so long that it runs only after every seventh save */
};

static const char edited[] = "src/system0/system0.h";

static void measure(struct rig *rig, bool with_sdl) {
    saves_write_game(rig, "game.c", "int system0_rate(void);\nint version(void) { return system0_rate(); }\n");
    generator_write(rig, 52, "game.c main.c");
    if (with_sdl)
        rig_write(rig, "src/engine/vector.h",
                  rig_format(rig, "%s#include <SDL.h>\n", rig_read(rig, "src/engine/vector.h")));
    rig_start(rig);
    rig_game_pid(rig);
    struct figure figure = {rig_format(rig, "A header of 50 units%s, %s", with_sdl ? " with SDL.h" : "",
                                       rig->compiler == GCC ? "gcc" : "clang"),
                            .baseline_name = "Ninja", .target = 0.6};
    struct saves saves = {0};
    for (int run = 0; run < RUNS; run++) {
        rig_await_prepared(rig);
        rig_edit(rig, edited, rig_format(rig, "RATE %d", run + 1), rig_format(rig, "RATE %d", run + 2));
        samples_add(&saves.ms, saves_time(rig).ms);
        saves.events[run] = rig->event;
        if (with_sdl && run % SLOW_BASELINE_STEP)
            continue;
        rig_await_prepared(rig);
        double start = now_ms();
        rig_shell(rig, 0, "ninja -C build");
        samples_add(&figure.baseline, now_ms() - start);
    }
    saves_report(&saves, figure);
}

GAME_TEST(header, GCC) {
    measure(rig, false);
}

GAME_TEST(header_with_sdl, GCC) {
    measure(rig, true);
}
