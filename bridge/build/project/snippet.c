/* For a snippet in a unit's scope, it is the unit that is compiled, with the snippet appended as its sequel. So the
 * preamble that makes the unit's saves quick serves its snippets too. */
#include "build/project/snippet.h"
#include "base/file.h"
#include "base/memory.h"
#include "build/compile/toolchain.h"
#include "build/units/unit_set.h"

#include <stdlib.h>
#include <unistd.h>

struct snippet_compile {
    struct unit_set *units;
    struct command *command;
    struct compile *compile;
    char *sequel;
    struct string_list flags;
    snippet_compiled *done;
    void *user;
};

static void snippet_compile_destroy(struct snippet_compile *self) {
    command_release(self->command);
    list_deinit(&self->flags, free);
    free(self->sequel);
    free(self);
}

static void on_compiled(void *user, struct compile_result *result) {
    struct snippet_compile *self = user;
    struct buffer object = {0}, text = {0};
    struct string_list inputs = {0};
    if (result->text)
        buffer_format(&object, "%s", result->text);
    else if (result->succeeded)
        file_read(result->object, SIZE_MAX, &object);
    for (size_t i = 0; i < result->dependencies.count; i++)
        list_push(&inputs, path_resolve(self->command->directory, result->dependencies.items[i]));
    list_push(&inputs, string_copy(self->command->file));
    if (file_read(self->command->file, SOURCE_SIZE_LIMIT, &text))
        compiler_prepare(self->units->compiler, self->command, buffer_string(&text), PREAMBLE_WHOLE);
    turn_request(self->units->turn, 0); /* in which the project notices that it is preparing */
    self->done(self->user, &object, &inputs, &result->diagnostics);
    list_deinit(&inputs, free);
    buffer_deinit(&object);
    buffer_deinit(&text);
    snippet_compile_destroy(self);
}

struct command *snippet_command(const struct snippet_request *request) {
    const struct unit *unit = request->unit;
    struct command *command = command_borrow(unit->command, request->in_scope ? unit->file : request->file);
    if (command_optimizes(command))
        arguments_add(&command->flags, "-O0", "-U_FORTIFY_SOURCE", NULL);
    if (request->preprocesses || request->rewritten)
        arguments_add(&command->flags, "-w", "-Wno-narrowing", "-fno-access-control", NULL);
    if (!request->in_scope) {
        arguments_add(&command->flags, "-iquote", NULL);
        list_push(&command->flags, path_directory(unit->file));
    }
    return command;
}

static void add_flags(const struct snippet_request *request, enum language language, struct string_list *flags) {
    arguments_add(flags, "-Wno-error", "-Wno-unused", "-Wno-unused-parameter", "-Wno-missing-declarations", NULL);
    if (language == LANGUAGE_C)
        arguments_add(flags, "-Wno-missing-prototypes", "-Werror=implicit-function-declaration", NULL);
    else if (request->sees_private)
        arguments_add(flags, "-fno-access-control", NULL);
    if (request->in_scope) {
        arguments_add(flags, "-iquote", NULL);
        list_push(flags, path_directory(request->unit->file));
    }
}

struct snippet_compile *snippet_compile_start(const struct snippet_request *request, snippet_compiled *done,
                                              void *user) {
    struct snippet_compile *self = memory_alloc(sizeof *self);
    *self = (struct snippet_compile){.units = request->unit->set,
                                     .command = snippet_command(request),
                                     .sequel = request->in_scope ? string_copy(request->file) : NULL,
                                     .done = done,
                                     .user = user};
    add_flags(request, self->command->language, &self->flags);
    struct compile_request compile = {.command = self->command,
                                      .goal = request->preprocesses ? COMPILE_PREPROCESS
                                              : request->rewritten  ? COMPILE_REWRITTEN
                                                                    : COMPILE_GENERATION,
                                      .flags = (const char *const *)self->flags.items,
                                      .sequel = self->sequel,
                                      .text = request->rewritten};
    self->compile = compile_start(self->units->compiler, &compile, on_compiled, self);
    return self;
}

void snippet_compile_cancel(struct snippet_compile *compile) {
    if (!compile)
        return;
    compile_cancel(compile->compile);
    snippet_compile_destroy(compile);
}
