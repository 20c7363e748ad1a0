#include "scenery.h"

#include <cstdio>
#include <sstream>

void Palette::parse(const std::vector<Line> &lines) {
    std::map<char, SDL_Color> parsed;
    for (const Line &line : lines) {
        std::istringstream words(line.text);
        std::string letter, digits;
        words >> letter >> digits;
        if (letter.size() != 1 || digits.size() != 6 ||
            digits.find_first_not_of("0123456789abcdefABCDEF") != digits.npos)
            throw AssetError(line, "A colour is a letter and six hex digits, such as `w ffd27f`.");
        unsigned long rgb = std::stoul(digits, nullptr, 16);
        parsed[letter[0]] = {Uint8(rgb >> 16), Uint8(rgb >> 8), Uint8(rgb), 255};
    }
    colors = std::move(parsed);
}

void Sprite::parse(const std::vector<Line> &lines) {
    if (lines.empty())
        throw AssetError(Line{}, "A sprite begins with the name of its palette.");
    const Palette &palette = use<Palette>(lines[0], lines[0].text);
    std::vector<Tile> parsed;
    for (int y = 0; y + 1 < int(lines.size()); y++) {
        const Line &row = lines[size_t(y) + 1];
        for (int x = 0; x < int(row.text.size()); x++) {
            char letter = row.text[size_t(x)];
            auto color = palette.colors.find(letter);
            if (color != palette.colors.end())
                parsed.push_back({{x, y, 1, 1}, color->second});
            else if (letter != '.')
                throw AssetError(row, lines[0].text + " has no colour `" + letter + "`.");
        }
    }
    pixels = std::move(parsed);
}

void Level::parse(const std::vector<Line> &lines) {
    const int size_limit = 100;
    std::vector<Tile> parsed;
    for (const Line &line : lines) {
        std::istringstream words(line.text);
        std::string name;
        short x, y, size;
        if (!(words >> name >> x >> y >> size) || size < 1 || size > size_limit)
            throw AssetError(line, "A line is a sprite, its x and y, and the size of its pixels, from 1 to 100.");
        for (const Tile &pixel : use<Sprite>(line, name).pixels)
            parsed.push_back({{x + pixel.box.x * size, y + pixel.box.y * size, size, size}, pixel.color});
    }
    tiles = std::move(parsed);
}

void Level::draw(SDL_Renderer *renderer) const {
    for (const Tile &tile : tiles) {
        SDL_SetRenderDrawColor(renderer, tile.color.r, tile.color.g, tile.color.b, 255);
        SDL_RenderFillRect(renderer, &tile.box);
    }
}

std::string Level::describe() const {
    SDL_Color last = tiles.empty() ? SDL_Color{} : tiles.back().color;
    char text[64];
    std::snprintf(text, sizeof text, "tiles=%zu color=%02x%02x%02x", tiles.size(), last.r, last.g, last.b);
    return text;
}
