/* One run of the compiler for a compile: its environment and priority, and what to say if it fails by no fault of the
 * text. */
#include "base/memory.h"
#include "build/compile/job.h"
#include "report/diagnostic.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    QUOTE_LIMIT = 500 /* bytes of what a failed compiler printed */
};

/* `variable` is NAME=VALUE, and is taken over. */
static void set_variable(struct string_list *environment, char *variable) {
    size_t name = strcspn(variable, "=") + 1;
    for (size_t i = 0; i < environment->count; i++) {
        if (strncmp(environment->items[i], variable, name) == 0) {
            free(environment->items[i]);
            environment->items[i] = variable;
            return;
        }
    }
    list_push(environment, variable);
}

static void add_overlay(const struct compile *compile, struct string_list *environment) {
    static const char name[] = "LD_PRELOAD=";
    const char *preload = "";
    for (size_t i = 0; i < environment->count; i++)
        if (string_starts_with(environment->items[i], name))
            preload = environment->items[i] + strlen(name);
    struct string_list variables = {0};
    overlay_add_variables(compile, preload, &variables);
    for (size_t i = 0; i < variables.count; i++)
        set_variable(environment, variables.items[i]);
    list_clear(&variables);
}

static enum process_priority priority_of(const struct compile_request *request) {
    if (!request->background)
        return PRIORITY_NORMAL;
    return request->overlay ? PRIORITY_IDLE : PRIORITY_LOW;
}

void job_add_environment(const struct compiler *compiler, const struct command *command,
                         struct string_list *environment) {
    for (char **variable = environ; variable && *variable; variable++)
        list_push(environment, string_copy(*variable));
    for (size_t i = 0; i < command->environment.count; i++)
        set_variable(environment, string_copy(command->environment.items[i]));
    set_variable(environment, string_copy("LC_ALL=C"));
    set_variable(environment, string_copy("CCACHE_DISABLE=1")); /* it may pose as the compiler */
    set_variable(environment, string_format("PWD=%s", command->directory));
    set_variable(environment, string_format("TMPDIR=%s", compiler->scratch));
}

static struct process *start(struct compile *compile, const struct string_list *arguments, process_callback *done) {
    const struct command *command = compile->request.command;
    struct string_list environment = {0};
    job_add_environment(compile->compiler, command, &environment);
    add_overlay(compile, &environment);
    struct process_options options = {.arguments = arguments->items,
                                      .directory = command->directory,
                                      .environment = environment.items,
                                      .timeout_ms = compile->compiler->timeout_ms,
                                      .priority = priority_of(&compile->request)};
    struct process *process = process_start(compile->compiler->loop, &options, done, compile);
    list_deinit(&environment, free);
    return process;
}

void job_run(struct compile *compile, struct string_list *arguments, process_callback *done) {
    bool is_plain = compile->toolchain.is_clang && !compile->request.background && !compile->overlay_folder;
    compile->process = is_plain ? standby_take(compile->compiler->standby, compile->request.command, arguments) : NULL;
    if (compile->process)
        process_hand_over(compile->process, done, compile);
    else
        compile->process = start(compile, arguments, done);
    list_deinit(arguments, free);
}

void job_blame_compiler(struct compile *compile, const struct process_result *run) {
    const struct command *command = compile->request.command;
    struct diagnostic_list *diagnostics = &compile->result.diagnostics;
    struct location top = {.file = command->file};
    const char *printed = buffer_string(&run->errors);
    list_deinit(diagnostics, diagnostic_destroy);
    compile->result.compiler_failed = true;
    if (process_write_error(run))
        diagnostic_add(diagnostics, DIAGNOSTIC_FOLDER_UNWRITABLE, top, "The compiler can't write to %s: %s.",
                       compile->compiler->scratch, strerror(process_write_error(run)));
    else if (run->error == UV_ETIMEDOUT)
        diagnostic_add(diagnostics, DIAGNOSTIC_COMPILER_FAILED, top, "%s did not finish in %g s, and was stopped.",
                       command->compiler, compile->compiler->timeout_ms / 1000.0);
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
