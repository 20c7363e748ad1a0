/* The sample's frames under Graft, against those of a build that holds nothing of Graft. Both games run the same steps
 * of the same world, a few at a time and in turns, with SDL's software renderer and no wait between frames. */
#include "benchmark/benchmark.h"

enum {
    TURNS = 30 /* of one frame each, in a run */
};

static const char main_loop[] = "#include \"game.h\"\n"
                                "#include <SDL.h>\n"
                                "#include <graft.h>\n"
                                "#include \"frames.h\"\n"
                                "void SDL_Delay(Uint32 ms) { (void)ms; }\n"
                                "int main(int argc, char **argv) {\n"
                                "    setenv(\"SDL_VIDEODRIVER\", \"dummy\", 1);\n"
                                "    if (game_init(argc, argv)) return 1;\n"
                                "    for (enum frame_request request; (request = frame_request()) != FRAME_QUIT;) {\n"
                                "        if (request != FRAME_RUN) continue;\n"
                                "        Uint64 start = SDL_GetPerformanceCounter();\n"
                                "        game_frame();\n"
                                "        graft_poll();\n"
                                "        Uint64 ticks = SDL_GetPerformanceCounter() - start;\n"
                                "        printf(\"%f\", ticks * 1e3 / SDL_GetPerformanceFrequency());\n"
                                "    }\n"
                                "}\n";

/* Both are unoptimized. Only a Debug build gets Graft's flags and its runtime. */
static void write_pulse(struct rig *rig, const char *build_type) {
    rig_shell(rig, 0, "cp -r '%s/samples/pulse/.' .", GRAFT_SOURCE_FOLDER);
    rig_write(rig, "main.c", main_loop);
    rig_write(rig, "build.sh",
              rig_format(rig,
                         "cmake -S . -B build -G Ninja -DCMAKE_C_COMPILER=\"$CC\" -DCMAKE_BUILD_TYPE=%s "
                         "-DCMAKE_PREFIX_PATH='%s'\nninja -C build\n",
                         build_type, GRAFT_BUILD_FOLDER));
    rig->program = "build/pulse";
}

static double time_frame(struct rig *rig) {
    double ms;
    rig_begin_frame(rig);
    take_numbers(rig, &ms, 1);
    return ms;
}

GAME_TEST(pulse_frame, GCC) {
    struct rig *alone = rig_beside(rig, RUN);
    write_pulse(rig, "Debug");
    write_pulse(alone, "None");
    rig_start(rig);
    rig_start_alone(alone);
    rig_await_prepared(rig);
    struct figure figure = {"`pulse`'s frame under Graft", "ms", "without", .target = 1.02};
    struct rig *rigs[] = {rig, alone};
    for (int run = -1; run < RUNS; run++) {
        double sums[2] = {0, 0};
        for (int turn = 0; turn < 2 * TURNS; turn++) {
            int which = (turn + turn / 2) % 2; /* each goes first as often */
            sums[which] += time_frame(rigs[which]);
        }
        if (run >= 0) {
            samples_add(&figure.measured, sums[0] / TURNS);
            samples_add(&figure.baseline, sums[1] / TURNS);
        }
    }
    figure_report(&figure);
    rig_dismiss(alone);
}
