/* Gathers the figures, and prints them as Markdown tables. */
#include "benchmark/benchmark.h"

#include "base/buffer.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static struct buffer figure_rows, stage_rows;

double now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

void samples_add(struct samples *samples, double value) {
    assert_true(samples->count < RUNS);
    samples->values[samples->count++] = value;
}

static int compare_values(const void *first, const void *second) {
    double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

double samples_percentile(const struct samples *samples, unsigned percent) {
    struct samples sorted = *samples;
    qsort(sorted.values, sorted.count, sizeof *sorted.values, compare_values);
    size_t rank = (sorted.count * percent + 99) / 100;
    return sorted.values[rank ? rank - 1 : 0];
}

void take_numbers(struct rig *rig, double *numbers, size_t count) {
    const char *line = rig_take_line(rig), *rest = line;
    for (size_t i = 0; i < count; i++) {
        char *end;
        numbers[i] = strtod(rest, &end);
        if (end == rest)
            rig_fail(rig, "expected %zu numbers, but the game printed \"%s\"", count, line);
        rest = end;
    }
}

void figure_add_frames(struct rig *rig, struct figure *figure) {
    for (int run = -1; run < RUNS; run++) {
        double pair[2];
        rig_begin_frame(rig);
        take_numbers(rig, pair, 2);
        if (run >= 0) {
            samples_add(&figure->measured, pair[0]);
            samples_add(&figure->baseline, pair[1]);
        }
    }
}

static void add_value(double value, const char *unit) {
    buffer_format(&figure_rows, " %.*f%s%s", value >= 100 ? 0 : value >= 10 ? 1 : 2, value, *unit ? " " : "", unit);
}

static const char *verdict(double value, double most) {
    return value <= most ? "met" : "**missed**";
}

void figure_report(const struct figure *figure) {
    size_t start = figure_rows.size;
    double median = samples_percentile(&figure->measured, 50), baseline = samples_percentile(&figure->baseline, 50);
    buffer_format(&figure_rows, "| %s |", figure->name);
    add_value(median, figure->unit);
    buffer_format(&figure_rows, " |");
    add_value(samples_percentile(&figure->measured, 95), figure->unit);
    buffer_format(&figure_rows, " |");
    if (figure->baseline_name) {
        add_value(baseline, figure->unit);
        buffer_format(&figure_rows, " (%s) | %.*f |", figure->baseline_name, median < baseline / 10 ? 3 : 2,
                      median / baseline);
    } else {
        buffer_format(&figure_rows, " | |");
    }
    if (figure->target)
        buffer_format(&figure_rows, " %g, %s", figure->target, verdict(median, figure->target * baseline));
    else if (figure->limit)
        buffer_format(&figure_rows, " %.3g %s, %s", figure->limit, figure->unit, verdict(median, figure->limit));
    else if (figure->must_be_zero)
        buffer_format(&figure_rows, " 0, %s", verdict(samples_percentile(&figure->measured, 100), 0));
    buffer_format(&figure_rows, " |\n");
    printf("%s", figure_rows.bytes + start);
    fflush(stdout);
}

void stages_report(const char *name, const cJSON *const events[RUNS]) {
    const char *stages[] = {"detect", "compile", "bind", "link", "load", "apply"};
    buffer_format(&stage_rows, "| %s |", name);
    for (size_t i = 0; i < sizeof stages / sizeof *stages; i++) {
        struct samples samples = {0};
        for (int run = 0; run < RUNS; run++)
            samples_add(&samples, pick_number(pick(events[run], "stages"), stages[i]));
        buffer_format(&stage_rows, " %.1f |", samples_percentile(&samples, 50));
    }
    buffer_format(&stage_rows, "\n");
}

int main(int count, char **arguments) {
    setenv("GRAFT_TEST_WAIT_S", "1800", false); /* for the clean build of 2,000 units */
    int status = test_run(count - 1, arguments + 1);
    if (figure_rows.size)
        printf("\n| What | Median | p95 | Baseline | Ratio | Target |\n| --- | --- | --- | --- | --- | --- |\n%s",
               figure_rows.bytes);
    if (stage_rows.size)
        printf("\n| Median ms | detect | compile | bind | link | load | apply |\n| --- | --- | --- | --- | --- | --- | "
               "--- |\n%s",
               stage_rows.bytes);
    buffer_deinit(&figure_rows);
    buffer_deinit(&stage_rows);
    return status;
}
