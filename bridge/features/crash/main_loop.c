/* Loops are found in the machine code. Without optimization a loop's instructions lie together, from the target of a
 * backward jump up to that jump. */
#include "features/crash/main_loop.h"

#include "binary/dwarf/location.h"
#include "binary/elf/code.h"
#include "binary/program/program.h"
#include "features/crash/safe_point_path.h"

#include <string.h>

/* Makes `loop`, which may be empty, the next larger loop around the frame's site. Returns false if there is none. */
static bool widen(const struct code *code, struct main_loop *loop) {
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
        *loop = (struct main_loop){loop->frame, start, end, 0};
    return end != 0;
}

static bool can_be_resumed(const struct crash_context *crash, const struct frame *frame) {
    const struct live_unit *unit = program_unit_at(crash->program, frame->site);
    struct definition *function = unit && unit->source ? program_function_at(crash->program, frame->site) : NULL;
    const char *file = function && function->has_die ? location_of_address(frame->image, function->address).file : NULL;
    return file && frame->cfa && crash->hooks->owns(crash->hooks->user, file) && !definition_is_optimized(function);
}

bool main_loop_find(const struct crash_context *crash, size_t start, size_t end, struct main_loop *loop) {
    bool is_main_thread = crash_is_on_main_thread(crash), calls_pointer = false;
    *loop = (struct main_loop){0};
    for (size_t i = start; i < end && !loop->safe_point_site; i++) {
        struct main_loop found = {&crash->stack.frames[i], 0, 0, 0};
        struct code code = {0};
        if (can_be_resumed(crash, found.frame))
            code_init(&code, found.frame->image, found.frame->site);
        while (!found.safe_point_site && widen(&code, &found)) {
            found.safe_point_site = safe_point_path_find_site(crash, &code, found.start, found.end, &calls_pointer);
            *loop = found;
        }
        code_deinit(&code);
    }
    return loop->frame && (loop->safe_point_site || calls_pointer || !is_main_thread);
}

static bool find_functions(const struct crash_context *crash, const char *const names[3], uint64_t addresses[3]) {
    struct resolution found;
    for (int i = 0; i < 3; i++) {
        if (!program_resolve(crash->program, crash->program->images.items[0], names[i], &found))
            return false;
        addresses[i] = found.address;
    }
    return true;
}

/* The functions with which a parked game keeps its window responding. raylib comes first, as it is built on one of
 * the others. */
static struct wire_window find_window(const struct crash_context *crash) {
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
            find_functions(crash, libraries[i].names, window.functions) ? libraries[i].library : WIRE_WINDOW_NONE;
    return window;
}

void main_loop_describe(const struct crash_context *crash, const struct main_loop *loop, struct wire_verdict *verdict) {
    const struct version *version = program_version_at(crash->program, loop->frame->site);
    verdict->known = loop->frame->known;
    memcpy(verdict->registers, loop->frame->registers, sizeof verdict->registers);
    verdict->registers[WIRE_PC] = loop->frame->site + 1;
    verdict->loop_start = loop->start;
    verdict->loop_end = loop->end;
    verdict->has_destructors = version_is_cpp(version);
    verdict->leads_to_safe_point = loop->safe_point_site != 0;
    if (loop->safe_point_site || crash_is_on_main_thread(crash))
        verdict->window = find_window(crash);
}
