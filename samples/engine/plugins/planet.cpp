/* Planets that circle the middle of the screen. */
#include "engine.h"

#include <cmath>

class Planet : public Moving, public Visible {
  public:
    explicit Planet(int index) : orbit(40 + 28 * float(index)), angle(2.4f * float(index)) {
        color = {Uint8(255 - 20 * index), Uint8(120 + 15 * index), Uint8(60 + 25 * index), 255};
    }

    void update(float seconds) override {
        angle += seconds * 80 / orbit;
        x = screen_width / 2.0f + 1.5f * orbit * std::cos(angle);
        y = screen_height / 2.0f + orbit * std::sin(angle);
    }

    void draw(SDL_Renderer *renderer) const override {
        const int radius = 12;
        for (int row = -radius; row <= radius; row++) {
            int half = int(std::sqrt(radius * radius - row * row));
            SDL_RenderDrawLine(renderer, int(x) - half, int(y) + row, int(x) + half, int(y) + row);
        }
    }

  private:
    float orbit, angle;
};

static const bool added = add_components<Planet>("planets", 7);
