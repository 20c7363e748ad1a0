#include "project/rewritten.h"

#include "compile/toolchain.h"
#include "project/state.h"

struct compile *project_compile_rewritten(struct project *project, struct unit *unit, bool optimized,
                                          compile_rewriter *rewrite, compile_callback *done, void *user) {
    struct command *command = command_borrow(((struct member *)unit)->command, unit->file);
    arguments_add(&command->flags, "-w", "-Wno-narrowing", "-fno-access-control", NULL);
    if (!optimized)
        arguments_add(&command->flags, "-O0", "-fno-omit-frame-pointer", NULL);
    struct compile_request request = {.command = command, .goal = COMPILE_REWRITTEN, .rewrite = rewrite};
    struct compile *compile = compile_start(project->compiler, &request, done, user);
    command_release(command);
    return compile;
}
