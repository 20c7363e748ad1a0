#include "build/compile/compile_run.h"

#include "base/memory.h"
#include "build/compile/overlay_folder.h"
#include "build/compile/standby.h"
#include "report/diagnostic.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    QUOTE_LIMIT = 500 /* bytes of what a failed compiler printed */
};

static enum process_priority priority_of(const struct compile_request *request) {
    if (!request->background)
        return PRIORITY_NORMAL;
    return request->overlay ? PRIORITY_IDLE : PRIORITY_LOW;
}

static struct process *start(struct compile *compile, const struct string_list *arguments, process_callback *done) {
    const struct command *command = compile->request.command;
    struct string_list environment = {0};
    workspace_add_environment(&compile->services->workspace, command, &environment);
    if (compile->overlay_folder)
        overlay_folder_set_variables(compile->overlay_folder, compile->request.overlay, &environment);
    struct process_options options = {.arguments = arguments->items,
                                      .directory = command->directory,
                                      .environment = environment.items,
                                      .timeout_ms = compile->services->workspace.timeout_ms,
                                      .priority = priority_of(&compile->request)};
    struct process *process = process_start(compile->services->workspace.loop, &options, done, compile);
    list_deinit(&environment, free);
    return process;
}

void compile_run(struct compile *compile, struct string_list *arguments, process_callback *done) {
    assert(!compile->process);
    bool is_plain = compile->toolchain.is_clang && !compile->request.background && !compile->overlay_folder;
    compile->process = is_plain ? standby_take(compile->services->standby, compile->request.command, arguments) : NULL;
    if (compile->process)
        process_hand_over(compile->process, done, compile);
    else
        compile->process = start(compile, arguments, done);
    list_deinit(arguments, free);
}

void compile_run_blame_compiler(struct compile *compile, const struct process_result *run) {
    const struct command *command = compile->request.command;
    struct diagnostic_list *diagnostics = &compile->result.diagnostics;
    struct location top = {.file = command->file};
    const char *printed = buffer_string(&run->errors);
    list_deinit(diagnostics, diagnostic_destroy);
    compile->result.compiler_failed = true;
    if (process_write_error(run))
        diagnostic_add(diagnostics, DIAGNOSTIC_FOLDER_UNWRITABLE, top, "The compiler can't write to %s: %s.",
                       compile->services->workspace.scratch, strerror(process_write_error(run)));
    else if (run->error == UV_ETIMEDOUT)
        diagnostic_add(diagnostics, DIAGNOSTIC_COMPILER_FAILED, top, "%s did not finish in %g s, and was stopped.",
                       command->compiler, compile->services->workspace.timeout_ms / 1000.0);
    else if (run->error && access(command->directory, X_OK) != 0)
        diagnostic_add(diagnostics, DIAGNOSTIC_COMPILER_FAILED, top,
                       "The build folder %s is gone; configure the build again.", command->directory);
    else if (run->error)
        diagnostic_add(diagnostics, DIAGNOSTIC_COMPILER_MISSING, top, "The compiler %s can't be started: %s.",
                       command->compiler, uv_strerror(run->error));
    else if (run->signal)
        diagnostic_add(diagnostics, DIAGNOSTIC_COMPILER_FAILED, top, "%s was ended by signal %d (%s).",
                       command->compiler, run->signal, strsignal(run->signal));
    else
        diagnostic_add(diagnostics, DIAGNOSTIC_COMPILER_FAILED, top, "%s failed with status %d%s%.*s.",
                       command->compiler, run->status, *printed ? ": " : "", (int)strnlen(printed, QUOTE_LIMIT),
                       printed);
}
