/* Three kinds of asset, each made from the one before: palettes, sprites and levels. The files in assets/ explain their
 * formats. */
#pragma once

#include "assets.h"

#include <SDL.h>
#include <map>

struct Tile {
    SDL_Rect box;
    SDL_Color color;
};

class Palette : public Asset {
  public:
    std::map<char, SDL_Color> colors;

  private:
    void parse(const std::vector<Line> &lines) override;
};

class Sprite : public Asset {
  public:
    std::vector<Tile> pixels;

  private:
    void parse(const std::vector<Line> &lines) override;
};

class Level : public Asset {
  public:
    void draw(SDL_Renderer *renderer) const;
    /* The number of tiles and the last one's colour. */
    std::string describe() const;

  private:
    void parse(const std::vector<Line> &lines) override;

    std::vector<Tile> tiles;
};
