/* Unoptimized code has a loop's instructions together, from the target of a jump backwards up to that jump. */
#include "features/crash/loop.h"

#include "binary/dwarf/location.h"
#include "binary/elf/code.h"
#include "binary/program/program.h"
#include "features/crash/way.h"

#include <string.h>

/* The next larger loop around the frame's site, after `loop`, which may be empty. */
static bool widen(const struct code *code, struct loop *loop) {
    uint64_t site = loop->frame->site, start = 0, end = 0;
    for (const struct instruction *jump = code->instructions; jump < code->instructions + code->count; jump++) {
        uint64_t after = jump->address + jump->size;
        bool is_around = jump->flow != FLOW_CALL && jump->target >= code->start && jump->target <= site && after > site;
        bool is_wider = !loop->end || (jump->target <= loop->start && after >= loop->end &&
                                       after - jump->target > loop->end - loop->start);
        if (is_around && is_wider && (!end || after - jump->target < end - start)) {
            start = jump->target;
            end = after;
        }
    }
    if (end)
        *loop = (struct loop){loop->frame, start, end, 0};
    return end != 0;
}

static bool can_be_resumed(const struct scene *scene, const struct frame *frame) {
    const struct live_unit *unit = program_unit_at(scene->program, frame->site);
    struct definition *function = unit && unit->source ? program_function_at(scene->program, frame->site) : NULL;
    const char *file = function && function->has_die ? location_of_address(frame->image, function->address).file : NULL;
    return file && frame->cfa && scene->hooks->owns(scene->hooks->user, file) && !definition_is_optimized(function);
}

bool loop_find(const struct scene *scene, size_t start, size_t end, struct loop *loop) {
    bool is_main_thread = scene->crash.thread.id == game_hello(scene->game)->pid, may_lead = false;
    *loop = (struct loop){0};
    for (size_t i = start; i < end && !loop->way; i++) {
        struct loop found = {&scene->stack.frames[i], 0, 0, 0};
        struct code code = {0};
        if (can_be_resumed(scene, found.frame))
            code_init(&code, found.frame->image, found.frame->site);
        while (!found.way && widen(&code, &found)) {
            found.way = way_find_in(scene, &code, found.start, found.end, &may_lead);
            *loop = found;
        }
        code_deinit(&code);
    }
    return loop->frame && (loop->way || may_lead || !is_main_thread);
}

static bool find_functions(const struct scene *scene, const char *const names[3], uint64_t addresses[3]) {
    struct resolution found;
    for (int i = 0; i < 3; i++) {
        if (!program_resolve(scene->program, scene->program->images.items[0], names[i], &found))
            return false;
        addresses[i] = found.address;
    }
    return true;
}

/* raylib comes first, as it is built on one of the others. */
static struct wire_window find_window(const struct scene *scene) {
    static const struct {
        enum wire_window_library library;
        const char *names[3];
    } libraries[] = {
        {WIRE_WINDOW_RAYLIB, {"PollInputEvents", "WindowShouldClose", "IsWindowReady"}},
        {WIRE_WINDOW_SDL, {"SDL_PumpEvents", "SDL_HasEvent", "SDL_FlushEvent"}},
        {WIRE_WINDOW_GLFW, {"glfwPollEvents", "glfwWindowShouldClose", "glfwGetCurrentContext"}},
    };
    struct wire_window window = {0};
    for (size_t i = 0; i < sizeof libraries / sizeof *libraries && !window.library; i++)
        window.library =
            find_functions(scene, libraries[i].names, window.functions) ? libraries[i].library : WIRE_WINDOW_NONE;
    return window;
}

void loop_describe(const struct scene *scene, const struct loop *loop, struct wire_verdict *verdict) {
    const struct version *version = program_version_at(scene->program, loop->frame->site);
    verdict->known = loop->frame->known;
    memcpy(verdict->registers, loop->frame->registers, sizeof verdict->registers);
    verdict->registers[WIRE_PC] = loop->frame->site + 1;
    verdict->loop_start = loop->start;
    verdict->loop_end = loop->end;
    verdict->has_destructors = version_is_cpp(version);
    verdict->leads_to_safe_point = loop->way != 0;
    if (loop->way || scene->crash.thread.id == game_hello(scene->game)->pid)
        verdict->window = find_window(scene);
}
