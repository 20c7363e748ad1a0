/* From a save to the new code running, for C++ that uses the standard containers. */
#include "benchmark/reload.h"

#include "base/buffer.h"

enum {
    FUNCTIONS = 16 /* of 12 lines, which makes the unit 200 */
};

static const char unit_head[] = "#include <SDL.h>\n"
                                "#include <map>\n"
                                "#include <string>\n"
                                "#include <vector>\n"
                                "struct Sprite { SDL_FRect box; float dx, dy; std::string name; };\n"
                                "static std::vector<Sprite> sprites;\n"
                                "static std::map<std::string, int> hits;\n"
                                "extern \"C\" int version() { return 0 /* version */; }\n";

static const char unit_function[] =
    "void update_wave_%d(SDL_Renderer *renderer, float seconds) {\n"
    "    static int frames;\n"
    "    if (sprites.size() < 64) sprites.push_back({{0, 0, 8, 8}, 1, 1, \"sprite \" + std::to_string(frames)});\n"
    "    for (Sprite &sprite : sprites) {\n"
    "        sprite.box.x += sprite.dx * seconds + SDL_sinf(++frames * 0.%d1f);\n"
    "        sprite.box.y += sprite.dy * seconds;\n"
    "        if (sprite.box.x < 0 || sprite.box.x > 640) sprite.dx = -sprite.dx, hits[sprite.name]++;\n"
    "        SDL_SetRenderDrawColor(renderer, hits[sprite.name] & 255, 80, 160, SDL_ALPHA_OPAQUE);\n"
    "        SDL_RenderFillRectF(renderer, &sprite.box);\n"
    "    }\n"
    "}\n\n";

GAME_TEST(cpp_unit, GCC | CLANG) {
    struct buffer unit = {0};
    buffer_format(&unit, "%s", unit_head);
    for (int i = 0; i < FUNCTIONS; i++)
        buffer_format(&unit, unit_function, i, i);
    saves_write_game(rig, "game.cpp", unit.bytes);
    buffer_deinit(&unit);
    saves_measure(rig, "Save to new code in C++", 0.5);
}
