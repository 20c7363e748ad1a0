/* The window, the keys and the frame. */
#include "game.h"

#include <SDL.h>
#include <errno.h>
#include <graft.h>
#include <string.h>

/* Try these. */
static const float heart_rate = 64; /* beats a minute */
static const float game_speed = 1;  /* 0.2 is slow motion, and 0 stands still */
static const int viruses_per_click = 5;

enum {
    FRAMES_PER_SECOND = 60,
    FRAMES_PER_REPORT = 15
};

struct game game;

static void unload_plugin(void) {
    world_set_kind(&game.world, VIRUS, NULL);
    checkpoint_take(); /* the last one points into the plugin */
    canvas_forget(game.canvas);
    SDL_UnloadObject(game.plugin);
    game.plugin = NULL;
}

/* The plugin lies beside the executable. SDL_LoadObject is dlopen. */
static void load_plugin(void) {
    char path[4096], *folder = SDL_GetBasePath();
    snprintf(path, sizeof path, "%svirus.so", folder ? folder : "./");
    SDL_free(folder);
    game.plugin = SDL_LoadObject(path);
    const struct cell_kind *kind = game.plugin ? SDL_LoadFunction(game.plugin, "virus_kind") : NULL;
    if (!kind)
        fprintf(stderr, "pulse: going on without viruses: %s\n", SDL_GetError());
    world_set_kind(&game.world, VIRUS, kind);
    checkpoint_take();
}

/* Any function that paints a sprite may have changed. */
static void repaint(void *unused) {
    (void)unused;
    canvas_repaint(game.canvas);
    game.wants_screenshot = true;
}

static bool open_window(void) {
    if (SDL_Init(SDL_INIT_VIDEO) != 0)
        return false;
    SDL_SetHint(SDL_HINT_MOUSE_FOCUS_CLICKTHROUGH, "1"); /* a click counts, also when coming from the editor */
    game.window = SDL_CreateWindow("Pulse", SDL_WINDOWPOS_UNDEFINED, SDL_WINDOWPOS_UNDEFINED, SCREEN_WIDTH,
                                   SCREEN_HEIGHT, SDL_WINDOW_RESIZABLE);
    game.canvas = game.window ? canvas_create(game.window) : NULL;
    return game.canvas != NULL;
}

static int fail(const char *subject, const char *reason) {
    fprintf(stderr, "pulse: %s: %s\n", subject, reason);
    return 1;
}

int game_init(int argc, char **argv) {
    if (!options_parse(&game.options, argc, argv))
        return 2;
    const char *report = game.options.report;
    if (report && !(game.report = strcmp(report, "-") == 0 ? stdout : fopen(report, "a")))
        return fail(report, strerror(errno));
    if (!open_window())
        return fail("can't open a window (with no display, set SDL_VIDEODRIVER=dummy)", SDL_GetError());
    if (!world_init(&game.world, game.canvas) || !checkpoint_init())
        return fail("can't make the world", strerror(ENOMEM));
    world_set_kind(&game.world, RED_CELL, &red_cell);
    world_set_kind(&game.world, WHITE_CELL, &white_cell);
    load_plugin();
    game.wants_screenshot = true;
    graft_after_reload(repaint, NULL);
    graft_set_context(&game.world); /* for snippets */
    return 0;
}

void game_deinit(void) {
    if (game.plugin)
        unload_plugin();
    checkpoint_deinit();
    world_deinit(&game.world);
    canvas_destroy(game.canvas);
    if (game.window)
        SDL_DestroyWindow(game.window);
    SDL_Quit();
    if (game.report && game.report != stdout)
        fclose(game.report);
}

/* The snippet is compiled afresh each time, so edit it between two waves. */
static void ask_for_wave(void) {
    hud_announce(graft_run_snippet(PULSE_FOLDER "/wave.snippet.c") ? "a wave is coming" : "a wave needs graft");
}

static void press(SDL_Keycode key) {
    if (key == SDLK_ESCAPE)
        game.over = true;
    else if (key == SDLK_SPACE)
        game.paused = !game.paused;
    else if (key == SDLK_w)
        ask_for_wave();
    else if (key == SDLK_r)
        checkpoint_restore();
    else if (key == SDLK_v && game.plugin)
        unload_plugin();
    else if (key == SDLK_v)
        load_plugin();
}

static void infect(float x, float y) {
    struct world *world = &game.world;
    for (int i = 0; i < viruses_per_click; i++)
        world_spawn(world, VIRUS, x + world_random(world, -12, 12), y + world_random(world, -12, 12));
}

static void handle_input(void) {
    for (SDL_Event event; SDL_PollEvent(&event);) {
        if (event.type == SDL_QUIT)
            game.over = true;
        else if (event.type == SDL_KEYDOWN && !event.key.repeat)
            press(event.key.keysym.sym);
        else if (event.type == SDL_MOUSEBUTTONDOWN && event.button.button == SDL_BUTTON_LEFT)
            inspector_select(world_cell_at(&game.world, event.button.x, event.button.y));
        else if (event.type == SDL_MOUSEBUTTONDOWN)
            infect(event.button.x, event.button.y);
    }
}

static void update(void) {
    if (game.paused || game_speed <= 0)
        return;
    checkpoint_update(); /* before the step, which may crash */
    world_update(&game.world, heart_rate, game_speed / FRAMES_PER_SECOND);
    game.paused = ++game.steps == game.options.pause_at;
}

static void save_screenshot(void) {
    game.wants_screenshot = false;
    if (!canvas_save(game.canvas, game.options.screenshot))
        fail("can't save the screenshot", SDL_GetError());
    else if (game.report)
        fprintf(game.report, "screenshot=%s\n", game.options.screenshot);
}

static void wait_for_next_frame(void) {
    Uint64 now = SDL_GetPerformanceCounter(), second = SDL_GetPerformanceFrequency();
    if (game.next_frame > now)
        SDL_Delay((Uint32)((game.next_frame - now) * 1000 / second));
    game.next_frame = SDL_max(game.next_frame, now) + second / FRAMES_PER_SECOND;
}

bool game_frame(void) {
    game.over = ++game.frame == game.options.frames;
    handle_input();
    update();

    bool screenshot = game.options.screenshot && (game.wants_screenshot || game.over);
    canvas_begin(game.canvas, screenshot);
    world_draw(&game.world);
    inspector_draw();
    hud_draw(heart_rate);
    if (screenshot)
        save_screenshot();
    canvas_present(game.canvas);

    if (game.report && (game.frame % FRAMES_PER_REPORT == 0 || game.over))
        report_write(heart_rate);
    wait_for_next_frame();
    return !game.over;
}
