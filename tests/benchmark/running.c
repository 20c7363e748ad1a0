/* From a save to the new code running, when the edit is in the loop of main(), which never returns. The unit has the
 * header and the length of the plain save's, but its statements are all in that loop, and its variables are locals. */
#include "benchmark/draft.h"

#include "base/buffer.h"

enum {
    WAVES = 16 /* of 11 lines, which makes the unit 200 */
};

/* The game ends if a reload has cost it its count of the frames. */
static const char stopwatch[] =
    "#include <graft.h>\n"
    "#include <stdlib.h>\n"
    "#include <time.h>\n"
    "#include \"frames.h\"\n"
    "static double frame_start;\n"
    "static double now_ms(void) {\n"
    "    struct timespec now;\n"
    "    clock_gettime(CLOCK_MONOTONIC, &now);\n"
    "    return now.tv_sec * 1e3 + now.tv_nsec / 1e6;\n"
    "}\n"
    "int begin_frame(void) {\n"
    "    if (frame_request() == FRAME_QUIT) return 0;\n"
    "    frame_start = now_ms();\n"
    "    graft_poll();\n"
    "    return 1;\n"
    "}\n"
    "void show(int version, long frame) {\n"
    "    static int seen;\n"
    "    static long frames;\n"
    "    double now = now_ms();\n"
    "    if (frame != ++frames) abort();\n"
    "    if (version != seen) printf(\"%d %.3f %.4f\\n\", seen = version, now, now - frame_start);\n"
    "}\n";

static const char unit_head[] = "#include <SDL.h>\n"
                                "\n"
                                "typedef struct { SDL_FRect box; float dx, dy; int hits; } Sprite;\n"
                                "int begin_frame(void);\n"
                                "void show(int version, long frame);\n"
                                "\n"
                                "int main(void) {\n"
                                "    SDL_Surface *screen = SDL_CreateRGBSurface(0, 640, 480, 32, 0, 0, 0, 0);\n"
                                "    SDL_Renderer *renderer = SDL_CreateSoftwareRenderer(screen);\n"
                                "    Sprite sprites[64] = {{{0, 0, 8, 8}, 60, 0, 0}};\n"
                                "    size_t count = 1;\n"
                                "    float seconds = 0.001f;\n"
                                "    long frame = 0;\n"
                                "\n"
                                "    while (begin_frame()) {\n"
                                "        show( 0 /* version */, ++frame);\n"
                                "\n";

static const char unit_wave[] =
    "        int steps_%d = frame %% 1000;\n"
    "        for (size_t i = 0; i < count; i++) {\n"
    "            Sprite *sprite = &sprites[i];\n"
    "            sprite->box.x += sprite->dx * seconds + SDL_sinf(++steps_%d * 0.%d1f);\n"
    "            sprite->box.y += sprite->dy * seconds;\n"
    "            if (sprite->box.x < 0 || sprite->box.x > 640) sprite->dx = -sprite->dx, sprite->hits++;\n"
    "            SDL_SetRenderDrawColor(renderer, sprite->hits & 255, 80, 160, SDL_ALPHA_OPAQUE);\n"
    "            SDL_RenderFillRectF(renderer, &sprite->box);\n"
    "        }\n"
    "        SDL_RenderFlush(renderer);\n"
    "\n";

static const char unit_tail[] = "    }\n"
                                "\n"
                                "    SDL_DestroyRenderer(renderer);\n"
                                "    SDL_FreeSurface(screen);\n"
                                "    SDL_Quit();\n"
                                "    return 0;\n"
                                "}\n";

static void write_game(struct rig *rig) {
    struct buffer unit = {0};
    buffer_format(&unit, "%s", unit_head);
    for (int i = 0; i < WAVES; i++)
        buffer_format(&unit, unit_wave, i, i, i);
    buffer_format(&unit, "%s", unit_tail);
    saves_write_unit(rig, "main.c", unit.bytes);
    rig_write(rig, "stopwatch.c", stopwatch);
    buffer_deinit(&unit);
}

GAME_TEST(in_main_saved, GCC | CLANG) {
    write_game(rig);
    saves_measure(rig, "An edit in `main`'s loop", 0.35);
}

GAME_TEST(in_main_drafted, GCC | CLANG | DAP) {
    write_game(rig);
    drafts_measure(rig, "An edit in `main`'s loop, draft ready", 0.08);
}

GAME_TEST(in_main_first, GCC | CLANG) {
    write_game(rig);
    first_saves_measure(rig, saves_row_name(rig, "The first edit in `main`'s loop"), 0, 0);
}
