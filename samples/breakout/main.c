/* Breakout, all in main(). It plays itself until you press the left or right arrow.
 * Edit it while it runs, and save: the ball, the bricks and the score stay as they are. */
#include <SDL.h>
#include <stdbool.h>
#include <stdio.h>

#define WIDTH 640
#define HEIGHT 480
#define COLUMNS 10
#define ROWS 6

struct brick {
    SDL_Rect box;
    SDL_Color color;
    bool broken; /* Try: add `int hits;`, and break a brick only at its second hit. */
};

int main(void) {
    SDL_Init(SDL_INIT_VIDEO);
    SDL_Window *window = SDL_CreateWindow("Breakout", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, WIDTH, HEIGHT, 0);
    SDL_Renderer *renderer = SDL_CreateRenderer(window, -1, 0);
    if (!renderer) {
        fprintf(stderr, "Can't open a window: %s\n", SDL_GetError());
        return 1;
    }

    struct brick bricks[ROWS * COLUMNS];
    for (int row = 0; row < ROWS; row++) {
        for (int column = 0; column < COLUMNS; column++) {
            SDL_Rect box = {12 + column * 62, 70 + row * 24, 58, 20};
            SDL_Color color = {250 - row * 36, 80 + row * 26, 110 + row * 24, 255};
            bricks[row * COLUMNS + column] = (struct brick){.box = box, .color = color};
        }
    }
    SDL_Rect paddle = {.x = 275, .y = 440, .w = 90, .h = 12}; /* Try: a wider paddle. */
    float x = 320, y = 300, dx = 0.6f, dy = -1;
    float speed = 5; /* Try: 9. */
    int score = 0;
    bool autopilot = true, running = true;

    while (running) {
        SDL_Event event;
        while (SDL_PollEvent(&event))
            if (event.type == SDL_QUIT)
                running = false;

        /* The paddle follows the arrow keys, or the ball. */
        const Uint8 *keys = SDL_GetKeyboardState(NULL);
        int steering = keys[SDL_SCANCODE_RIGHT] - keys[SDL_SCANCODE_LEFT];
        autopilot = autopilot && steering == 0;
        float aim = x - paddle.w * 0.5f + 25 * SDL_sinf(SDL_GetTicks() / 700.0f);
        paddle.x += autopilot ? (aim - paddle.x) / 3 : steering * 8;
        paddle.x = SDL_clamp(paddle.x, 0, WIDTH - paddle.w);

        /* The ball bounces off the walls and the paddle. A miss costs five points. */
        x += dx * speed;
        y += dy * speed;
        SDL_Rect ball = {x - 5, y - 5, 10, 10};
        if ((x < 5 && dx < 0) || (x > WIDTH - 5 && dx > 0))
            dx = -dx;
        if (y < 5)
            dy = 1;
        if (SDL_HasIntersection(&ball, &paddle)) {
            dx = (x - paddle.x) / paddle.w * 2 - 1;
            dy = -1;
        }
        if (y > HEIGHT) {
            y = 240;
            score = SDL_max(score - 5, 0);
        }

        /* It breaks one brick at a time. When none is left, they all come back. */
        int standing = 0;
        for (int i = ROWS * COLUMNS - 1; i >= 0; i--) {
            standing += !bricks[i].broken;
            if (!bricks[i].broken && SDL_HasIntersection(&ball, &bricks[i].box)) {
                bricks[i].broken = true;
                dy = -dy; /* Try: remove this line, and the ball ploughs through. */
                score += 1;
                break;
            }
        }
        if (standing == 0 && y > 240)
            for (int i = 0; i < ROWS * COLUMNS; i++)
                bricks[i].broken = false;

        SDL_SetRenderDrawColor(renderer, 18, 20, 38, 255); /* Try: another background. */
        SDL_RenderClear(renderer);
        for (int i = 0; i < ROWS * COLUMNS; i++) {
            SDL_SetRenderDrawColor(renderer, bricks[i].color.r, bricks[i].color.g, bricks[i].color.b, 255);
            if (!bricks[i].broken)
                SDL_RenderFillRect(renderer, &bricks[i].box);
        }
        SDL_SetRenderDrawColor(renderer, 240, 240, 250, 255);
        SDL_RenderFillRect(renderer, &paddle);
        SDL_RenderFillRect(renderer, &ball);

        /* Each digit of the score is five rows of three squares: an octal digit for each row. */
        const int font[] = {075557, 026227, 071747, 071717, 055711, 074717, 074757, 071111, 075757, 075717};
        for (int place = 0, rest = score; place < 4; place++, rest /= 10)
            for (int bit = 0; bit < 15; bit++)
                if ((font[rest % 10] >> bit) & 1)
                    SDL_RenderFillRect(renderer, &(SDL_Rect){96 - place * 24 - bit % 3 * 6, 44 - bit / 3 * 6, 6, 6});

        SDL_RenderPresent(renderer);
        SDL_Delay(16);
    }

    SDL_DestroyRenderer(renderer);
    SDL_DestroyWindow(window);
    SDL_Quit();
    return 0;
}
