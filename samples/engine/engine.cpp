/* The window, the plugins and the frame. */
#include "engine.h"
#include "scenery.h"

#include <cstdio>

/* Try these. */
static const SDL_Color sky = {12, 16, 40, 255};
static const float time_scale = 1;

static SDL_Window *window;
static SDL_Renderer *renderer;
static std::vector<std::unique_ptr<Batch>> batches;
static std::shared_ptr<Level> level;
static bool reports;
static long frame;

void engine_add(std::unique_ptr<Batch> batch) {
    batches.push_back(std::move(batch));
}

/* A plugin adds its batches as it is loaded. */
static void load_plugin(const char *name) {
    char *folder = SDL_GetBasePath();
    std::string path = std::string(folder ? folder : "./") + name + ".so";
    SDL_free(folder);
    if (!SDL_LoadObject(path.c_str()))
        std::fprintf(stderr, "engine: going on without %s: %s\n", name, SDL_GetError());
}

int engine_init(int argc, char **argv) {
    reports = argc == 2 && std::string(argv[1]) == "--report";
    if (argc > 1 && !reports) {
        std::fprintf(stderr, "Usage: engine [--report]\n");
        return 2;
    }
    if (SDL_Init(SDL_INIT_VIDEO) != 0 ||
        SDL_CreateWindowAndRenderer(screen_width, screen_height, 0, &window, &renderer) != 0) {
        std::fprintf(stderr, "engine: no window: %s\n", SDL_GetError());
        return 1;
    }
    SDL_SetWindowTitle(window, "Engine");
    Asset::watch_folder();
    level = Asset::get<Level>("village.level");
    load_plugin("rain");
    load_plugin("planet");
    return 0;
}

static void report() {
    std::string line = "frame=" + std::to_string(frame);
    for (const auto &batch : batches)
        line += " " + batch->describe();
    line += " assets=" + std::to_string(Asset::count()) + " " + level->describe();
    std::fprintf(stderr, "%s\n", line.c_str());
}

bool engine_frame() {
    const Uint32 frame_ms = 16;
    for (SDL_Event event; SDL_PollEvent(&event);)
        if (event.type == SDL_QUIT || (event.type == SDL_KEYDOWN && event.key.keysym.sym == SDLK_ESCAPE))
            return false;
    for (const auto &batch : batches)
        batch->update(time_scale * frame_ms / 1000);
    SDL_SetRenderDrawColor(renderer, sky.r, sky.g, sky.b, 255);
    SDL_RenderClear(renderer);
    for (const auto &batch : batches)
        batch->draw(renderer);
    level->draw(renderer);
    SDL_RenderPresent(renderer);
    if (++frame % 15 == 0 && reports)
        report();
    SDL_Delay(frame_ms);
    return true;
}

void engine_deinit() {
    batches.clear();
    level.reset();
    if (renderer)
        SDL_DestroyRenderer(renderer);
    if (window)
        SDL_DestroyWindow(window);
    SDL_Quit();
}
