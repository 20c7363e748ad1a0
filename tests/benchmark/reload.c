/* From a save to the new code running, against one plain compile of the saved file. The clock starts before the file is
 * written, and the game itself stops it, when a call first gives the new result. */
#include "benchmark/reload.h"

#include "base/buffer.h"
#include "base/process.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    FUNCTIONS = 16, /* of 12 lines, which makes the unit 200 */
    WARM_UP_RUNS = 3,
    REST_MS = 150
};

static const char main_loop[] =
    "#include <graft.h>\n"
    "#include <time.h>\n"
    "#include \"frames.h\"\n"
    "int version(void);\n"
    "static double now_ms(void) {\n"
    "    struct timespec now;\n"
    "    clock_gettime(CLOCK_MONOTONIC, &now);\n"
    "    return now.tv_sec * 1e3 + now.tv_nsec / 1e6;\n"
    "}\n"
    "int main(void) {\n"
    "    for (int seen = version(); frame_request() != FRAME_QUIT;) {\n"
    "        double before = now_ms();\n"
    "        graft_poll();\n"
    "        int current = version();\n"
    "        double after = now_ms();\n"
    "        if (current != seen) printf(\"%d %.3f %.4f\\n\", seen = current, after, after - before);\n"
    "    }\n"
    "}\n";

static const char unit_head[] = "#include <SDL.h>\n"
                                "\n"
                                "typedef struct { SDL_FRect box; float dx, dy; int hits; } Sprite;\n"
                                "static Sprite sprites[64];\n"
                                "\n"
                                "int version(void) {\n"
                                "    return 0 /* version */;\n"
                                "}\n";

static const char unit_function[] =
    "void update_wave_%d(SDL_Renderer *renderer, float seconds) {\n"
    "    static int frames;\n"
    "    for (size_t i = 0; i < SDL_arraysize(sprites); i++) {\n"
    "        Sprite *sprite = &sprites[i];\n"
    "        sprite->box.x += sprite->dx * seconds + SDL_sinf(++frames * 0.%d1f);\n"
    "        sprite->box.y += sprite->dy * seconds;\n"
    "        if (sprite->box.x < 0 || sprite->box.x > 640) sprite->dx = -sprite->dx, sprite->hits++;\n"
    "        SDL_SetRenderDrawColor(renderer, sprite->hits & 255, 80, 160, SDL_ALPHA_OPAQUE);\n"
    "        SDL_RenderFillRectF(renderer, &sprite->box);\n"
    "    }\n"
    "}\n";

void saves_write_unit(struct rig *rig, const char *file, const char *text) {
    rig_write(rig, file, text);
    rig->flags = rig_shell(rig, 0, "printf %%s \"$(pkg-config --cflags sdl2)\"");
    rig->libs = rig_shell(rig, 0, "printf %%s \"$(pkg-config --libs sdl2)\"");
}

void saves_write_game(struct rig *rig, const char *file, const char *text) {
    saves_write_unit(rig, file, text);
    rig_write(rig, "main.c", main_loop);
}

void saves_write_c_game(struct rig *rig) {
    struct buffer unit = {0};
    buffer_format(&unit, "%s", unit_head);
    for (int i = 0; i < FUNCTIONS; i++)
        buffer_format(&unit, unit_function, i, i);
    saves_write_game(rig, "game.c", unit.bytes);
    buffer_deinit(&unit);
}

/* The edited unit is the database's first. */
double saves_time_compile(struct rig *rig) {
    cJSON *database = cJSON_Parse(rig_read(rig, rig->database));
    struct string_list command = {0};
    const cJSON *argument;
    cJSON_ArrayForEach(argument, pick(database, "0.arguments")) {
        list_push(&command, argument->valuestring);
    }
    struct process_result result;
    double start = now_ms();
    assert_true(process_run(&(struct process_options){.arguments = command.items, .directory = rig->folder}, &result));
    double elapsed = now_ms() - start;
    process_result_deinit(&result);
    list_clear(&command);
    cJSON_Delete(database);
    return elapsed;
}

const char *saves_unit(struct rig *rig) {
    if (access(rig_path(rig, "game.c"), F_OK) == 0)
        return "game.c";
    return access(rig_path(rig, "game.cpp"), F_OK) == 0 ? "game.cpp" : "main.c";
}

const char *saves_edit(struct rig *rig) {
    const char *file = saves_unit(rig);
    const char *number = strstr(rig_read(rig, file), " /* version");
    while (number[-1] != ' ')
        number--;
    long version = strtol(number, NULL, 10);
    rig_edit(rig, file, rig_format(rig, " %ld /* version", version), rig_format(rig, " %ld /* version", version + 1));
    return file;
}

struct timed_save saves_time(struct rig *rig) {
    double start = now_ms(), seen[3];
    rig_save(rig);
    expect_event(rig, "reloaded");
    take_numbers(rig, seen, 3);
    return (struct timed_save){seen[1] - start, seen[2]};
}

const char *saves_row_name(struct rig *rig, const char *what) {
    return rig_format(rig, "%s, %s%s", what, rig->compiler == GCC ? "gcc" : "clang",
                      rig->driver == DAP ? ", lldb attached" : "");
}

void saves_warm_up(struct rig *rig) {
    rig_start(rig);
    rig_game_pid(rig);
    for (int run = 0; run < WARM_UP_RUNS; run++) {
        saves_edit(rig);
        saves_time(rig);
        rig_await_prepared(rig);
    }
}

void saves_rest(const struct rig *rig) {
    if (rig->compiler == CLANG)
        usleep(REST_MS * 1000);
}

void saves_add_edited(struct rig *rig, struct saves *saves) {
    struct timed_save timed = saves_time(rig);
    saves->events[saves->ms.count] = rig->event;
    samples_add(&saves->ms, timed.ms);
    samples_add(&saves->pause_ms, timed.pause_ms);
    saves_rest(rig);
}

void saves_add(struct rig *rig, struct saves *saves) {
    saves_edit(rig);
    saves_add_edited(rig, saves);
}

void saves_report(const struct saves *saves, struct figure figure) {
    figure.unit = "ms";
    figure.measured = saves->ms;
    figure_report(&figure);
    stages_report(figure.name, saves->events);
}

void saves_measure(struct rig *rig, const char *what, double target) {
    struct figure figure = {saves_row_name(rig, what), .baseline_name = "compile", .target = target};
    struct saves saves = {0};
    saves_warm_up(rig);
    for (int run = 0; run < RUNS; run++) {
        samples_add(&figure.baseline, saves_time_compile(rig));
        saves_add(rig, &saves);
    }
    saves_report(&saves, figure);
}

/* Two games, one of them under lldb, share the plain compiles. */
GAME_TEST(plain_save, GCC | CLANG) {
    struct rig *rigs[] = {rig, rig_beside(rig, DAP)};
    struct saves saves[2] = {0};
    struct figure figure = {.baseline_name = "compile", .target = 0.25};
    for (int i = 0; i < 2; i++) {
        saves_write_c_game(rigs[i]);
        saves_warm_up(rigs[i]);
    }
    for (int run = 0; run < RUNS; run++) {
        samples_add(&figure.baseline, saves_time_compile(rig));
        for (int i = 0; i < 2; i++)
            saves_add(rigs[i], &saves[i]);
    }
    for (int i = 0; i < 2; i++) {
        figure.name = saves_row_name(rigs[i], "Save to new code");
        saves_report(&saves[i], figure);
    }
    figure_report(&(struct figure){saves_row_name(rig, "The game thread's pause"), "ms", .limit = PAUSE_LIMIT_MS,
                                   .measured = saves[0].pause_ms});
    rig_dismiss(rigs[1]);
}
