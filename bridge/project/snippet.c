/* Compiles a file that is no unit with the flags of one. In a unit's scope, that unit is included ahead of it. */
#include "base/file.h"
#include "base/memory.h"
#include "project/state.h"

#include <stdlib.h>
#include <unistd.h>

struct snippet_compile {
    struct project *project;
    struct command *command;
    struct compile *compile;
    snippet_compiled *done;
    void *user;
};

struct unit *project_nearest_unit(const struct project *project, const char *file) {
    bool beside = false;
    struct member *member = loose_find_neighbour(project, file, &beside);
    return member ? &member->unit : NULL;
}

struct unit *project_unit_holding(const struct project *project, const char *file) {
    struct list holders = {0};
    members_holding(project, file, &holders);
    struct unit *unit = holders.count ? holders.items[0] : NULL;
    list_deinit(&holders, NULL);
    return unit;
}

bool project_is_cxx(const struct unit *unit) {
    return ((const struct member *)unit)->command->language == LANGUAGE_CXX;
}

static void snippet_compile_destroy(struct snippet_compile *self) {
    command_release(self->command);
    free(self);
}

static void on_compiled(void *user, struct compile_result *result) {
    struct snippet_compile *self = user;
    struct buffer object = {0}, text = {0};
    struct list inputs = {0};
    if (result->succeeded)
        file_read(result->object, SIZE_MAX, &object);
    for (size_t i = 0; i < result->dependencies.count; i++)
        list_push(&inputs, path_resolve(self->command->directory, result->dependencies.items[i]));
    if (result->succeeded && file_read(self->command->file, SOURCE_SIZE_LIMIT, &text))
        compiler_prepare(self->project->compiler, self->command, buffer_string(&text), PREAMBLE_WHOLE);
    self->done(self->user, &object, &inputs, &result->diagnostics);
    list_deinit(&inputs, free);
    buffer_deinit(&object);
    buffer_deinit(&text);
    snippet_compile_destroy(self);
}

struct snippet_compile *project_compile_snippet(struct project *project, const char *file, struct unit *unit,
                                                bool in_scope, snippet_compiled *done, void *user) {
    static const char *const flags[] = {"-O0",         "-U_FORTIFY_SOURCE",     "-Wno-error",
                                        "-Wno-unused", "-Wno-unused-parameter", "-Wno-missing-declarations"};
    struct snippet_compile *self = memory_alloc(sizeof *self);
    *self = (struct snippet_compile){project, command_borrow(((struct member *)unit)->command, file), NULL, done, user};
    for (size_t i = 0; i < sizeof flags / sizeof *flags; i++)
        list_push(&self->command->flags, string_copy(flags[i]));
    if (self->command->language == LANGUAGE_C) {
        list_push(&self->command->flags, string_copy("-Wno-missing-prototypes"));
        list_push(&self->command->flags, string_copy("-Werror=implicit-function-declaration"));
    }
    list_push(&self->command->flags, string_copy("-iquote"));
    list_push(&self->command->flags, path_directory(unit->file));
    if (in_scope)
        list_push(&self->command->includes, string_copy(unit->file));
    struct compile_request request = {.command = self->command, .goal = COMPILE_GENERATION};
    self->compile = compile_start(project->compiler, &request, on_compiled, self);
    return self;
}

void project_cancel_snippet(struct snippet_compile *compile) {
    if (!compile)
        return;
    compile_cancel(compile->compile);
    snippet_compile_destroy(compile);
}
