#include "canvas.h"

#include <SDL.h>
#include <graft.h>
#include <math.h>
#include <stdlib.h>

enum {
    MAX_SPRITES = 64,
    MAX_POSES = 128,
    REPAINT_MS_PER_FRAME = 12
};

struct pose {
    SDL_Texture *texture;
    bool fresh;
};

/* The poses of one sprite. */
struct sheet {
    struct canvas *canvas;
    const struct sprite *sprite;
    struct pose poses[MAX_POSES];
    int wanted; /* the pose for paint_pose */
};

struct canvas {
    SDL_Renderer *renderer;
    SDL_Surface *easel, *blended; /* as painted, and as enlarged */
    struct sheet sheets[MAX_SPRITES];
    Sint64 repaint_ms; /* left in this frame */
};

static SDL_Surface *create_surface(int width, int height) {
    return SDL_CreateRGBSurfaceWithFormat(0, width, height, 32, SDL_PIXELFORMAT_ARGB8888);
}

struct canvas *canvas_create(SDL_Window *window) {
    struct canvas *canvas = calloc(1, sizeof *canvas);
    if (!canvas) {
        SDL_OutOfMemory();
        return NULL;
    }
    SDL_SetHint(SDL_HINT_RENDER_SCALE_QUALITY, "linear");
    canvas->renderer = SDL_CreateRenderer(window, -1, 0);
    canvas->easel = create_surface(SCREEN_WIDTH, SCREEN_HEIGHT);
    canvas->blended = create_surface(SCREEN_WIDTH, SCREEN_HEIGHT);
    if (!canvas->renderer || !canvas->easel || !canvas->blended) {
        canvas_destroy(canvas);
        return NULL;
    }
    SDL_RenderSetLogicalSize(canvas->renderer, SCREEN_WIDTH, SCREEN_HEIGHT);
    return canvas;
}

void canvas_destroy(struct canvas *canvas) {
    if (!canvas)
        return;
    SDL_FreeSurface(canvas->easel);
    SDL_FreeSurface(canvas->blended);
    if (canvas->renderer)
        SDL_DestroyRenderer(canvas->renderer); /* and its textures */
    free(canvas);
}

static Uint32 pack(struct color color) {
    return (Uint32)(clamp(color.a, 0, 1) * 255 + 0.5f) << 24 | (Uint32)(clamp(color.r, 0, 1) * 255) << 16 |
           (Uint32)(clamp(color.g, 0, 1) * 255) << 8 | (Uint32)(clamp(color.b, 0, 1) * 255);
}

static int count_poses(const struct sprite *sprite) {
    return (int)clamp(sprite->poses, 1, MAX_POSES);
}

static void paint_pose(void *object) {
    struct sheet *sheet = object;
    struct canvas *canvas = sheet->canvas;
    const struct sprite *sprite = sheet->sprite;
    int blur = SDL_max(sprite->blur, 1);
    float phase = (float)sheet->wanted / count_poses(sprite);
    SDL_Rect full = {0, 0, (int)clamp(sprite->width, 1, SCREEN_WIDTH), (int)clamp(sprite->height, 1, SCREEN_HEIGHT)};
    SDL_Rect small = {0, 0, SDL_max(full.w / blur, 1), SDL_max(full.h / blur, 1)};

    SDL_Surface *picture = canvas->easel;
    for (int y = 0; y < small.h; y++) {
        Uint32 *row = (Uint32 *)picture->pixels + y * picture->pitch / 4;
        for (int x = 0; x < small.w; x++)
            row[x] = pack(sprite->paint((2 * x + 1.0f) / small.w - 1, (2 * y + 1.0f) / small.h - 1, phase));
    }
    if (blur > 1) {
        picture = canvas->blended;
        SDL_SoftStretchLinear(canvas->easel, &small, picture, &full);
    }

    struct pose *pose = &sheet->poses[sheet->wanted];
    if (pose->texture)
        SDL_DestroyTexture(pose->texture);
    pose->texture =
        SDL_CreateTexture(canvas->renderer, SDL_PIXELFORMAT_ARGB8888, SDL_TEXTUREACCESS_STREAMING, full.w, full.h);
    SDL_UpdateTexture(pose->texture, NULL, picture->pixels, picture->pitch);
    SDL_SetTextureBlendMode(pose->texture, SDL_BLENDMODE_BLEND);
}

static struct sheet *find_sheet(struct canvas *canvas, const struct sprite *sprite) {
    for (struct sheet *sheet = canvas->sheets; sheet < canvas->sheets + MAX_SPRITES; sheet++) {
        if (!sheet->sprite)
            *sheet = (struct sheet){.canvas = canvas, .sprite = sprite};
        if (sheet->sprite == sprite)
            return sheet;
    }
    return NULL;
}

static SDL_Texture *find_texture(struct canvas *canvas, const struct sprite *sprite, float phase) {
    struct sheet *sheet = find_sheet(canvas, sprite);
    if (!sheet)
        return NULL;
    int poses = count_poses(sprite);
    sheet->wanted = (int)clamp((phase - floorf(phase)) * poses, 0, poses - 1);
    struct pose *pose = &sheet->poses[sheet->wanted];
    if (!pose->fresh && (!pose->texture || canvas->repaint_ms > 0)) {
        Uint64 start = SDL_GetTicks64();
        graft_guard(paint_pose, sheet); /* a paint function that crashes leaves the old picture */
        pose->fresh = true;
        canvas->repaint_ms -= (Sint64)(SDL_GetTicks64() - start);
    }
    return pose->texture;
}

void canvas_begin(struct canvas *canvas, bool exact) {
    canvas->repaint_ms = exact ? INT64_MAX : REPAINT_MS_PER_FRAME;
    SDL_SetRenderDrawColor(canvas->renderer, 0, 0, 0, 255);
    SDL_RenderClear(canvas->renderer);
}

void canvas_draw(struct canvas *canvas, const struct sprite *sprite, float phase, float x, float y, float scale,
                 float opacity) {
    SDL_Texture *texture = find_texture(canvas, sprite, phase);
    float width = sprite->width * scale, height = sprite->height * scale;
    if (!texture || width < 1 || height < 1)
        return;
    SDL_SetTextureAlphaMod(texture, (Uint8)(clamp(opacity, 0, 1) * 255));
    SDL_RenderCopyF(canvas->renderer, texture, NULL, &(SDL_FRect){x - width / 2, y - height / 2, width, height});
}

void canvas_draw_columns(struct canvas *canvas, const struct sprite *sprite, float phase, int column, int width,
                         float x, float y) {
    SDL_RenderCopyF(canvas->renderer, find_texture(canvas, sprite, phase),
                    &(SDL_Rect){column, 0, width, sprite->height}, &(SDL_FRect){x, y, width, sprite->height});
}

void canvas_fill(struct canvas *canvas, float x, float y, float width, float height, struct color color) {
    SDL_Rect box = {(int)x, (int)y, (int)width, (int)height};
    int corner = SDL_min(7, SDL_min(box.w, box.h) / 2);
    Uint32 packed = pack(color);
    SDL_SetRenderDrawBlendMode(canvas->renderer, SDL_BLENDMODE_BLEND);
    SDL_SetRenderDrawColor(canvas->renderer, packed >> 16 & 255, packed >> 8 & 255, packed & 255, packed >> 24);
    for (int row = 0; row < corner; row++) {
        int inset = corner - (int)lroundf(sqrtf((row + 0.5f) * (2 * corner - row - 0.5f)));
        SDL_Rect edges[] = {{box.x + inset, box.y + row, box.w - 2 * inset, 1},
                            {box.x + inset, box.y + box.h - 1 - row, box.w - 2 * inset, 1}};
        SDL_RenderFillRects(canvas->renderer, edges, 2);
    }
    SDL_RenderFillRect(canvas->renderer, &(SDL_Rect){box.x, box.y + corner, box.w, box.h - 2 * corner});
}

bool canvas_save(struct canvas *canvas, const char *path) {
    int width = 0, height = 0;
    SDL_GetRendererOutputSize(canvas->renderer, &width, &height);
    SDL_Surface *picture = SDL_CreateRGBSurfaceWithFormat(0, width, height, 24, SDL_PIXELFORMAT_BGR24);
    bool saved =
        picture &&
        SDL_RenderReadPixels(canvas->renderer, NULL, SDL_PIXELFORMAT_BGR24, picture->pixels, picture->pitch) == 0 &&
        SDL_SaveBMP(picture, path) == 0;
    SDL_FreeSurface(picture);
    return saved;
}

void canvas_present(struct canvas *canvas) {
    SDL_RenderPresent(canvas->renderer);
}

void canvas_repaint(struct canvas *canvas) {
    for (int i = 0; i < MAX_SPRITES; i++)
        for (int pose = 0; pose < MAX_POSES; pose++)
            canvas->sheets[i].poses[pose].fresh = false;
}

void canvas_forget(struct canvas *canvas) {
    for (struct sheet *sheet = canvas->sheets; sheet < canvas->sheets + MAX_SPRITES; sheet++) {
        for (int pose = 0; pose < MAX_POSES; pose++)
            if (sheet->poses[pose].texture)
                SDL_DestroyTexture(sheet->poses[pose].texture);
        *sheet = (struct sheet){0};
    }
}
