/* A component is a class that derives from Moving and Visible. A plugin adds a batch of each of its components, and the
 * engine makes one virtual call a frame to update a batch, and one to draw it. */
#pragma once

#include <SDL.h>
#include <memory>
#include <string>
#include <utility>
#include <vector>

constexpr int screen_width = 800, screen_height = 500;

struct Moving {
    virtual ~Moving() = default;
    virtual void update(float seconds) = 0;

    float x = 0, y = 0;
};

struct Visible {
    virtual ~Visible() = default;
    virtual void draw(SDL_Renderer *renderer) const = 0;

    SDL_Color color = {255, 255, 255, 255};
};

struct Batch {
    virtual ~Batch() = default;
    virtual void update(float seconds) = 0;
    virtual void draw(SDL_Renderer *renderer) const = 0;
    virtual std::string describe() const = 0;
};

template <class Component> class BatchOf : public Batch {
  public:
    BatchOf(std::string title, int count) : name(std::move(title)) {
        for (int i = 0; i < count; i++)
            components.emplace_back(i);
    }

    void update(float seconds) override {
        for (Moving &component : components)
            component.update(seconds);
    }

    void draw(SDL_Renderer *renderer) const override {
        for (const Visible &component : components) {
            SDL_SetRenderDrawColor(renderer, component.color.r, component.color.g, component.color.b, 255);
            component.draw(renderer);
        }
    }

    std::string describe() const override {
        return name + "=" + std::to_string(components.size()) + "x" + std::to_string(sizeof(Component));
    }

  private:
    std::string name;
    std::vector<Component> components;
};

void engine_add(std::unique_ptr<Batch> batch);

/* For a global's initializer. Each component is constructed from its index. */
template <class Component> bool add_components(const char *name, int count) {
    engine_add(std::make_unique<BatchOf<Component>>(name, count));
    return true;
}

/* Returns the exit status, which is 0 if the game can go on. */
int engine_init(int argc, char **argv);
/* False once the game is to end. */
bool engine_frame();
void engine_deinit();
