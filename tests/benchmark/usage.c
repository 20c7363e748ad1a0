#include "benchmark/usage.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    IDLE_MS = 250 /* the runtime's thread wakes this often */
};

double usage_kb(struct rig *rig, pid_t pid, const char *field) {
    const char *status = rig_read(rig, rig_format(rig, "/proc/%d/status", pid));
    expect_contains(rig, status, field);
    return strtod(strstr(status, field) + strlen(field) + 1, NULL);
}

double usage_descriptors(struct rig *rig, pid_t pid) {
    glob_t found;
    assert_int_equal(glob(rig_format(rig, "/proc/%d/fd/*", pid), GLOB_NOSORT, NULL, &found), 0);
    double count = (double)found.gl_pathc;
    globfree(&found);
    return count;
}

/* Of the threads of that name, or of all. */
static double processor_ms(struct rig *rig, pid_t pid, const char *name) {
    glob_t threads;
    double ns = 0;
    assert_int_equal(glob(rig_format(rig, "/proc/%d/task/*", pid), GLOB_NOSORT, NULL, &threads), 0);
    for (size_t i = 0; i < threads.gl_pathc; i++)
        if (!name || string_equal(rig_read(rig, rig_format(rig, "%s/comm", threads.gl_pathv[i])), name))
            ns += strtod(rig_read(rig, rig_format(rig, "%s/schedstat", threads.gl_pathv[i])), NULL);
    globfree(&threads);
    assert_true(ns > 0);
    return ns / 1e6;
}

static double graft_processor_ms(struct rig *rig) {
    return processor_ms(rig, rig->graft_pid, NULL) + processor_ms(rig, rig_game_pid(rig), "graft\n");
}

void usage_report_idle(struct rig *rig, const char *name) {
    struct figure figure = {name, "%", .limit = 0.5};
    rig_await_prepared(rig);
    for (int run = 0; run < RUNS; run++) {
        double start = now_ms(), before = graft_processor_ms(rig);
        usleep(IDLE_MS * 1000);
        samples_add(&figure.measured, 100 * (graft_processor_ms(rig) - before) / (now_ms() - start));
    }
    figure_report(&figure);
}
