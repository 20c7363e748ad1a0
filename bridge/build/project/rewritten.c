#include "build/project/rewritten.h"

#include "build/compile/toolchain.h"
#include "build/units/unit_set.h"

static struct compile *start(struct unit *unit, bool optimized, struct compile_request request, compile_callback *done,
                             void *user) {
    request.command = command_borrow(unit->command, unit->file);
    arguments_add(&request.command->flags, "-w", "-Wno-narrowing", "-fno-access-control", NULL);
    if (!optimized)
        arguments_add(&request.command->flags, "-O0", "-fno-omit-frame-pointer", NULL);
    struct compile *compile = compile_start(unit->set->compiler, &request, done, user);
    command_release(request.command);
    return compile;
}

struct compile *unit_preprocess(struct unit *unit, bool optimized, const struct overlay *overlay,
                                compile_callback *done, void *user) {
    struct compile_request request = {.goal = COMPILE_PREPROCESS, .overlay = overlay};
    return start(unit, optimized, request, done, user);
}

struct compile *unit_compile_text(struct unit *unit, bool optimized, const char *text, compile_callback *done,
                                  void *user) {
    return start(unit, optimized, (struct compile_request){.goal = COMPILE_REWRITTEN, .text = text}, done, user);
}

struct compile *unit_compile_overlaid(struct unit *unit, const struct overlay *overlay, bool background,
                                      compile_callback *done, void *user) {
    static const char *const flags[] = {"-w", "-Wno-narrowing", NULL};
    struct compile_request request = {.command = unit_generation_command(unit),
                                      .goal = COMPILE_GENERATION,
                                      .background = background,
                                      .flags = flags,
                                      .overlay = overlay,
                                      .needs_no_footprint = true};
    struct compile *compile = compile_start(unit->set->compiler, &request, done, user);
    command_release(request.command);
    return compile;
}
