/* What `graft build` adds to a clean build: its flags, the question that each compiler asks, and the record. The units
 * are the generated ones, which compile quickly, so a cost for each command shows. */
#include "benchmark/benchmark.h"
#include "benchmark/generator.h"

#include <sys/resource.h>

enum {
    UNITS = 50
};

/* Of all the processes that have ended and been waited for, down to the compilers. */
static double children_cpu_ms(void) {
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    return (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1e3 +
           (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e3;
}

static void time_build(struct rig *rig, const char *command, struct samples *wall, struct samples *cpu) {
    rig_shell(rig, 0, "ninja -C build -t clean >/dev/null; rm -rf .graft");
    double start = now_ms(), cpu_start = children_cpu_ms();
    rig_shell(rig, 0, "%s >/dev/null", command);
    samples_add(wall, now_ms() - start);
    samples_add(cpu, children_cpu_ms() - cpu_start);
}

GAME_TEST(clean_build, GCC) {
    static const char plain[] = "ninja -C build", intercepted[] = "\"$GRAFT\" build -- ninja -C build";
    rig_write(rig, "main.c", "int main(void) {}\n");
    generator_write(rig, UNITS, "main.c");
    rig_shell(rig, 0, "cmake -B build -G Ninja -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_STANDARD_LIBRARIES=-lm && %s",
              intercepted);
    struct figure wall = {"A clean build under `graft build`", "ms", "Ninja alone", .target = 1.03};
    struct figure cpu = {"A clean build under `graft build`, processor time", "ms", "Ninja alone", .target = 1.03};
    /* They take turns at going first, so a machine that speeds up or slows down favours neither. */
    for (int run = 0; run < RUNS; run++) {
        if (run % 2)
            time_build(rig, plain, &wall.baseline, &cpu.baseline);
        time_build(rig, intercepted, &wall.measured, &cpu.measured);
        if (run % 2 == 0)
            time_build(rig, plain, &wall.baseline, &cpu.baseline);
    }
    figure_report(&wall);
    figure_report(&cpu);
}
