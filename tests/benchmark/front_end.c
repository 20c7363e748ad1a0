/* What the front end's process holds at rest, while it is made to read one heavy unit after another. */
#include "benchmark/reload.h"
#include "benchmark/usage.h"

#include "base/buffer.h"
#include "source/helper.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    UNITS = 24,
    REST_MS = 1000 /* the helper shrinks when it has had no question for 300 ms */
};

static const char unit_text[] = "#include <SDL.h>\n"
                                "#include <map>\n"
                                "#include <string>\n"
                                "#include <vector>\n"
                                "static std::map<std::string, std::vector<SDL_Point>> paths;\n"
                                "extern \"C\" int level%d() {\n"
                                "    auto length = [](const char *name) { return int(paths[name].size()); };\n"
                                "    auto bonus = [](int) { return 0; };\n"
                                "    return bonus(length(\"exit\"));\n"
                                "}\n";

static void write_game(struct rig *rig) {
    struct buffer sum = {0};
    buffer_format(&sum, "int version(void) {\n    int sum = 0;\n");
    for (int i = 0; i < UNITS; i++) {
        rig_write(rig, rig_format(rig, "level%d.cpp", i), rig_format(rig, unit_text, i));
        buffer_format(&sum, "    int level%d(void);\n    sum += level%d();\n", i, i);
    }
    buffer_format(&sum, "    return sum;\n}\n");
    saves_write_game(rig, "game.c", sum.bytes);
    buffer_deinit(&sum);
}

/* 0 while there is none. */
static pid_t find_helper(struct rig *rig) {
    const char *script = "for child in $(cat /proc/%d/task/*/children); do\n"
                         "    if grep -qsxz " HELPER_COMMAND " /proc/$child/cmdline; then echo $child; fi\n"
                         "done";
    return (pid_t)strtol(rig_shell(rig, 0, script, rig->graft_pid), NULL, 10);
}

/* For the lambda, the front end reads the unit's sources. For the global, it reads the preprocessed text. */
static void edit_unit(struct rig *rig, int index) {
    const char *file = rig_format(rig, "level%d.cpp", index);
    rig_edit(rig, file, "[](int) { return 0; }", "[](int) { return int(prize.size()); }");
    rig_edit(rig, file, "extern ", "static std::string prize = \"*\";\nextern ");
    saves_time(rig);
    rig_await_prepared(rig);
}

GAME_TEST(front_end_memory, GCC) {
    struct figure figure = {rig_format(rig, "The front end's memory at rest, %d C++ units", UNITS), "MB", .limit = 250};
    double most = 0;
    write_game(rig);
    rig_start(rig);
    rig_game_pid(rig);
    for (int i = 0; i < UNITS; i++) {
        edit_unit(rig, i);
        usleep(REST_MS * 1000);
        pid_t helper = find_helper(rig);
        double resident = helper ? usage_kb(rig, helper, "VmRSS") * 1024 / 1e6 : 0;
        most = resident > most ? resident : most;
    }
    assert_true(most > 0);
    samples_add(&figure.measured, most);
    figure_report(&figure);
}
