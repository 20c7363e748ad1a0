/* Compiles a file that is no unit with the flags of one. In a unit's scope, it is that unit which is compiled, with the
 * snippet for a sequel: so the preamble that makes the unit's saves quick serves its snippets too. */
#include "build/project/snippet.h"
#include "base/file.h"
#include "base/memory.h"
#include "build/compile/toolchain.h"
#include "build/project/state.h"
#include "build/units/texts.h"

#include <stdlib.h>
#include <unistd.h>

struct snippet_compile {
    struct project *project;
    struct command *command;
    struct compile *compile;
    char *sequel;
    struct string_list flags;
    snippet_compiled *done;
    void *user;
};

struct unit *project_nearest_unit(const struct project *project, const char *file) {
    bool beside = false;
    struct member *member = loose_find_neighbour(project, file, &beside);
    return member ? &member->unit : NULL;
}

struct unit *project_unit_holding(const struct project *project, const char *file) {
    struct member_list holders = {0};
    members_holding(project, file, &holders);
    struct unit *unit = holders.count ? &holders.items[0]->unit : NULL;
    list_clear(&holders);
    return unit;
}

bool unit_is_cxx(const struct unit *unit) {
    return ((const struct member *)unit)->command->language == LANGUAGE_CXX;
}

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
        compiler_prepare(self->project->compiler, self->command, buffer_string(&text), PREAMBLE_WHOLE);
    self->project->was_preparing |= project_is_preparing(self->project); /* or its end would be no news */
    self->done(self->user, &object, &inputs, &result->diagnostics);
    list_deinit(&inputs, free);
    buffer_deinit(&object);
    buffer_deinit(&text);
    snippet_compile_destroy(self);
}

struct command *snippet_command(const struct snippet_request *request) {
    const struct unit *unit = request->unit;
    struct command *own = ((const struct member *)unit)->command;
    struct command *command = command_borrow(own, request->in_scope ? unit->file : request->file);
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
    struct project *project = ((struct member *)request->unit)->project;
    struct snippet_compile *self = memory_alloc(sizeof *self);
    *self = (struct snippet_compile){.project = project,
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
    self->compile = compile_start(project->compiler, &compile, on_compiled, self);
    return self;
}

void snippet_compile_cancel(struct snippet_compile *compile) {
    if (!compile)
        return;
    compile_cancel(compile->compile);
    snippet_compile_destroy(compile);
}
