/* Drops that fall, and start again at the top. */
#include "engine.h"

class Drop : public Moving, public Visible {
  public:
    explicit Drop(int index) : speed(float(150 + index * 37 % 130)) {
        x = float(index * 197 % screen_width);
        y = float(index * index * 31 % screen_height);
        color = {70, 110, 190, 255};
    }

    void update(float seconds) override {
        y = y > screen_height ? 0 : y + seconds * speed;
    }

    void draw(SDL_Renderer *renderer) const override {
        SDL_RenderDrawLine(renderer, int(x), int(y), int(x), int(y - speed / 20));
    }

  private:
    float speed;
};

static const bool added = add_components<Drop>("drops", 200);
