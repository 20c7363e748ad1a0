/* One compile, as a chain of runs of the compiler. Most compiles need only step 2:
 *
 * 1. Ask the compiler which it is, once for each compiler.
 * 2. Compile: a copy of the body against a precompiled preamble if one is ready, else the file itself.
 * 3. If the preamble may be to blame for a message, compile the file itself after all.
 * 4. If the optimizer warned, Graft's flags may be to blame: take the messages of a run with the build's own. If that
 *    run has no error though the first had, compile once more with warnings off.
 * 5. If g++ found errors, run it for its plain text, which alone says where a template was used. */
#include "build/compile/compile.h"

#include "base/file.h"
#include "base/memory.h"
#include "build/compile/compile_run.h"
#include "build/compile/depfile.h"
#include "build/compile/messages.h"
#include "build/compile/messages_place.h"
#include "build/compile/overlay_folder.h"
#include "build/compile/preamble/pragmas.h"
#include "build/compile/preamble/preamble_set.h"
#include "build/compile/stamp.h"
#include "build/compile/standby.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char *copy_path(const struct compile *compile) {
    return string_format("%s/%s", compile->stem, path_name(compile->request.command->source));
}

static char *input_path(const struct compile *compile) {
    const struct compile_request *request = &compile->request;
    if (compile->preamble)
        return copy_path(compile);
    if (request->sequel)
        return string_copy(request->sequel);
    return string_copy(request->goal == COMPILE_PREAMBLE ? request->header : request->command->source);
}

/* Appends all the arguments but those that say what the run is to make. */
static void add_common(const struct compile *compile, enum compile_goal goal, bool structured,
                       struct string_list *arguments) {
    const struct command *command = compile->request.command;
    toolchain_add_command(command, arguments);
    for (const char *const *flag = compile->request.flags; flag && *flag; flag++)
        arguments_add(arguments, *flag, NULL);
    toolchain_add_messages(compile->toolchain, structured, arguments);
    if (goal == COMPILE_BASELINE || compile->request.for_baseline)
        toolchain_add_baseline(compile->toolchain, arguments);
    else if (goal != COMPILE_DEPENDENCIES)
        toolchain_add_generation(compile->toolchain, command, arguments);
    if (compile->preamble)
        toolchain_add_preamble(compile->toolchain, compile->preamble->header, arguments);
    else
        toolchain_add_includes(compile->toolchain, command, arguments);
    if (compile->preamble || goal == COMPILE_PREAMBLE)
        outline_name_flags(command, compile->stem, arguments);
    if (compile->request.sequel && !compile->preamble)
        arguments_add(arguments, "-include", command->file, NULL);
    char *input = input_path(compile);
    toolchain_add_input(command, input, goal == COMPILE_PREAMBLE, arguments);
    free(input);
}

static void on_compiled(void *user, struct process_result *run);

/* Whether the run needs an overlay folder that it doesn't have. With a preamble, the unit's own text is compiled from a
 * copy, so an overlay of that file alone needs none. That matters because a clang on standby can't be given one. */
static bool lacks_overlay(const struct compile *compile) {
    const struct overlay *overlay = compile->request.overlay;
    return overlay && compile->request.needs_no_footprint && !compile->overlay_folder &&
           !(compile->preamble && overlay->count == 1 && overlay_text(overlay, compile->request.command->file));
}

static void run_compiler(struct compile *compile) {
    struct string_list arguments = {0};
    if (lacks_overlay(compile))
        compile->overlay_folder = overlay_folder_create(compile->stem, compile->request.overlay);
    add_common(compile, compile->request.goal, true, &arguments);
    if (compile->muted)
        arguments_add(&arguments, "-w", NULL);
    if (compile->request.goal == COMPILE_DEPENDENCIES) {
        arguments_add(&arguments, "-M", "-MG", "-w", NULL);
    } else {
        arguments_add(&arguments, "-MD", "-c", "-o", NULL);
        list_push(&arguments, compile->request.goal == COMPILE_PREAMBLE
                                  ? toolchain_precompiled_path(compile->toolchain, compile->request.header)
                                  : string_copy(compile->result.object));
    }
    arguments_add(&arguments, "-MT", "unit", "-MF", NULL);
    list_push(&arguments, string_format("%s.d", compile->stem));
    compile_run(compile, &arguments, on_compiled);
}

static void read_dependencies(struct compile *compile) {
    struct string_list listed = {0};
    char *depfile = string_format("%s.d", compile->stem);
    depfile_read(depfile, &listed);
    unlink(depfile);
    free(depfile);
    /* gcc leaves out what is in the preamble. */
    const struct preamble *preamble = compile->preamble;
    for (size_t i = 0; preamble && i < preamble->dependencies.count; i++)
        list_push(&listed, string_copy(preamble->dependencies.items[i]));
    list_deinit(&compile->result.dependencies, free);
    for (size_t i = 0; i < listed.count; i++)
        if (!workspace_is_named_in(&compile->services->workspace, listed.items[i]))
            list_push(&compile->result.dependencies, string_copy(listed.items[i]));
    list_deinit(&listed, free);
}

static void place_messages(const struct compile *compile, struct diagnostic_list *messages) {
    struct message_origin origin = {.command = compile->request.command,
                                    .folder = compile->services->workspace.folder,
                                    .scratch = compile->services->workspace.scratch,
                                    .cache = compile->services->workspace.cache,
                                    .overlay = compile->request.overlay,
                                    .counts_cells = toolchain_uses_sarif(compile->toolchain),
                                    .counts_mark = compile->toolchain.is_clang && !compile->preamble};
    messages_place(messages, &origin);
}

static void leave_preamble(struct compile *compile) {
    if (!compile->preamble)
        return;
    char *copy = copy_path(compile);
    unlink(copy);
    rmdir(compile->stem);
    free(copy);
    preamble_release(compile->preamble);
    compile->preamble = NULL;
}

static void read_footprint(struct compile *compile) {
    struct compile_result *result = &compile->result;
    char *input = input_path(compile);
    result->traced = overlay_folder_read_trace(compile->overlay_folder, &compile->services->workspace,
                                               compile->request.command, input, result);
    free(input);
    if (compile->preamble) {
        footprint_merge(&result->footprint, &compile->preamble->footprint);
        result->traced &= compile->preamble->traced;
    }
}

static void conclude(struct compile *compile) {
    struct compile_result *result = &compile->result;
    if (compile->overlay_folder)
        read_footprint(compile);
    place_messages(compile, &result->diagnostics);
    if (compile->preamble) {
        struct diagnostic_list all = {0};
        diagnostics_merge(&all, &compile->preamble->warnings);
        diagnostics_merge(&all, &result->diagnostics);
        list_deinit(&result->diagnostics, diagnostic_destroy);
        result->diagnostics = all;
    }
    compile->services->finish(compile);
}

static void on_plain_messages(void *user, struct process_result *run) {
    struct compile *compile = user;
    struct diagnostic_list plain = {0};
    compile->process = NULL;
    messages_read(buffer_string(&run->errors), &plain);
    messages_add_context(&compile->result.diagnostics, &plain);
    list_deinit(&plain, diagnostic_destroy);
    conclude(compile);
}

static void read_plain_messages(struct compile *compile) {
    struct string_list arguments = {0};
    add_common(compile, COMPILE_GENERATION, false, &arguments);
    arguments_add(&arguments, "-fsyntax-only", NULL);
    compile_run(compile, &arguments, on_plain_messages);
}

static const struct diagnostic *find_error(const struct diagnostic_list *messages, bool placed) {
    for (size_t i = 0; i < messages->count; i++) {
        const struct diagnostic *message = messages->items[i];
        const char *file = message->location.file;
        if (message->severity == SEVERITY_ERROR && (!placed || (file && file[0] != '<' && file[0] != '{')))
            return message;
    }
    return NULL;
}

static bool preamble_is_suspect(const struct compile *compile) {
    const struct diagnostic_list *messages = &compile->result.diagnostics;
    if (!compile->result.succeeded && !find_error(messages, true))
        return true;
    for (size_t i = 0; i < messages->count; i++)
        if (workspace_is_named_in(&compile->services->workspace, messages->items[i]->message))
            return true;
    return !compile->toolchain.is_clang && pragmas_may_explain(&compile->request, messages);
}

/* An error with no line is the driver's: a bad flag, a full disk, or a compiler proper that was killed. */
static void blame_driver(struct compile *compile, const struct process_result *run) {
    const struct diagnostic *error = find_error(&compile->result.diagnostics, false);
    struct process_result told = {.status = run->status};
    const char *printed = error ? error->message : buffer_string(&run->errors);
    if (string_starts_with(printed, "[]\n")) /* gcc's JSON for no messages */
        printed += 3;
    buffer_append(&told.errors, printed, strcspn(printed, "\n"));
    compile_run_blame_compiler(compile, &told);
    process_result_deinit(&told);
}

static void on_checked_as_built(void *user, struct process_result *run) {
    struct compile *compile = user;
    struct compile_result *result = &compile->result;
    struct diagnostic_list messages = {0};
    compile->process = NULL;
    messages_read(buffer_string(&run->errors), &messages);
    bool accepted = process_succeeded(run);
    if (accepted || find_error(&messages, true)) {
        list_deinit(&result->diagnostics, diagnostic_destroy);
        list_take(&result->diagnostics, &messages);
        compile->muted = accepted && !result->succeeded;
        result->succeeded &= accepted;
    }
    list_deinit(&messages, diagnostic_destroy);
    if (compile->muted)
        run_compiler(compile);
    else
        conclude(compile);
}

static void check_as_built(struct compile *compile) {
    struct string_list arguments = {0};
    leave_preamble(compile);
    add_common(compile, COMPILE_BASELINE, true, &arguments);
    arguments_add(&arguments, "-S", "-o", "-", NULL);
    compile_run(compile, &arguments, on_checked_as_built);
}

static void on_compiled(void *user, struct process_result *run) {
    struct compile *compile = user;
    struct compile_result *result = &compile->result;
    const struct command *command = compile->request.command;
    bool generates = compile->request.goal == COMPILE_GENERATION && !compile->muted;
    compile->process = NULL;
    result->succeeded = process_succeeded(run);
    read_dependencies(compile);
    if (run->error || run->signal || process_write_error(run)) {
        if (compile->preamble && run->signal)
            preamble_set_reject(compile->preamble);
        compile_run_blame_compiler(compile, run);
        compile->services->finish(compile);
        return;
    }
    messages_read(buffer_string(&run->errors), &result->diagnostics);
    if (compile->preamble && preamble_is_suspect(compile)) {
        if (!result->succeeded && !find_error(&result->diagnostics, true))
            preamble_set_reject(compile->preamble);
        list_deinit(&result->diagnostics, diagnostic_destroy);
        leave_preamble(compile);
        run_compiler(compile);
    } else if (!result->succeeded && !find_error(&result->diagnostics, true)) {
        blame_driver(compile, run);
        compile->services->finish(compile);
    } else if (generates && command_optimizes(command) && messages_have_optimizer_warning(&result->diagnostics)) {
        check_as_built(compile);
    } else if (generates && !result->succeeded && !compile->request.overlay && !compile->toolchain.is_clang &&
               command->language == LANGUAGE_CXX) {
        read_plain_messages(compile);
    } else {
        conclude(compile);
    }
}

/* Writes the body to STEM/NAME, under the original's base name. */
static void take_preamble(struct compile *compile) {
    const struct command *command = compile->request.command;
    struct buffer text = {0}, body = {0};
    struct outline outline = {0};
    size_t offset = 0;
    const char *unsaved = overlay_text(compile->request.overlay, command->file);
    if (unsaved)
        outline_init(&outline, command, unsaved);
    else if (file_read(command->file, SOURCE_SIZE_LIMIT, &text) && strlen(buffer_string(&text)) == text.size)
        outline_init(&outline, command, buffer_string(&text));
    compile->preamble = preamble_set_find(compile->services->preambles, &compile->request, &outline, &offset);
    if (compile->preamble) {
        char *copy = copy_path(compile);
        footprint_merge(&compile->result.footprint, &outline.absent);
        outline_body(&outline, command, offset, &body);
        if (compile->request.sequel)
            buffer_format(&body, "\n\n#include \"%s\"\n", compile->request.sequel);
        if (mkdir(compile->stem, 0700) != 0 || !file_write(copy, body.bytes, body.size))
            leave_preamble(compile);
        free(copy);
    }
    outline_deinit(&outline);
    buffer_deinit(&body);
    buffer_deinit(&text);
}

static void on_rewritten_compiled(void *user, struct process_result *run) {
    struct compile *compile = user;
    char *path = string_format("%s.ii", compile->stem);
    compile->process = NULL;
    unlink(path);
    free(path);
    compile->result.succeeded = process_succeeded(run);
    if (!compile->result.succeeded)
        compile_run_blame_compiler(compile, run);
    compile->services->finish(compile);
}

static void compile_text(struct compile *compile, const char *text) {
    const struct command *command = compile->request.command;
    char *path = string_format("%s.ii", compile->stem);
    struct string_list arguments = {0};
    /* The compiler tells of a file that could not be written. */
    if (!file_write(path, text, strlen(text)))
        unlink(path);
    compile->result.object = string_format("%s.o", compile->stem);
    toolchain_add_command(command, &arguments);
    toolchain_add_messages(compile->toolchain, false, &arguments);
    toolchain_add_generation(compile->toolchain, command, &arguments);
    arguments_add(&arguments, "-x", command->language == LANGUAGE_C ? "cpp-output" : "c++-cpp-output", path, "-c", "-o",
                  compile->result.object, NULL);
    compile_run(compile, &arguments, on_rewritten_compiled);
    free(path);
}

static void on_preprocessed(void *user, struct process_result *run) {
    struct compile *compile = user;
    compile->process = NULL;
    compile->result.succeeded = process_succeeded(run) && (!compile->request.overlay || compile->overlay_folder);
    if (compile->result.succeeded)
        compile->result.text = buffer_release(&run->output);
    else
        compile_run_blame_compiler(compile, run);
    compile->services->finish(compile);
}

static void preprocess(struct compile *compile) {
    struct string_list arguments = {0};
    if (compile->request.overlay)
        compile->overlay_folder = overlay_folder_create(compile->stem, compile->request.overlay);
    add_common(compile, COMPILE_PREPROCESS, false, &arguments);
    arguments_add(&arguments, "-E", NULL);
    compile_run(compile, &arguments, on_preprocessed);
}

static void begin_compiling(struct compile *compile) {
    if (compile->request.goal == COMPILE_REWRITTEN) {
        compile_text(compile, compile->request.text);
        return;
    }
    if (compile->request.goal == COMPILE_PREPROCESS) {
        preprocess(compile);
        return;
    }
    enum compile_goal goal = compile->request.goal;
    compile->result.started = stamp_now();
    if ((compile->request.overlay && !compile->request.needs_no_footprint) || goal == COMPILE_PREAMBLE)
        compile->overlay_folder = overlay_folder_create(compile->stem, compile->request.overlay);
    if (goal == COMPILE_GENERATION || goal == COMPILE_BASELINE) {
        compile->result.object = string_format("%s.o", compile->stem);
        take_preamble(compile);
    }
    run_compiler(compile);
}

static uint64_t toolchain_key(const struct command *command) {
    bool relative = command->compiler[0] != '/' && strchr(command->compiler, '/');
    uint64_t seed = relative ? memory_hash(0, command->directory, strlen(command->directory)) : 0;
    return memory_hash(seed, command->compiler, strlen(command->compiler));
}

static void on_identified(void *user, struct process_result *run) {
    struct compile *compile = user;
    struct toolchain_by_number *known = &compile->services->toolchains;
    uint64_t key = toolchain_key(compile->request.command);
    compile->process = NULL;
    if (!process_succeeded(run)) {
        compile_run_blame_compiler(compile, run);
        compile->services->finish(compile);
        return;
    }
    compile->toolchain = toolchain_identify(buffer_string(&run->output));
    free(map_get(known, key));
    map_put(known, key, memory_copy(&compile->toolchain, sizeof compile->toolchain));
    if (compile->request.goal == COMPILE_IDENTITY)
        compile->services->finish(compile);
    else
        begin_compiling(compile);
}

/* A save right after the start takes over the question that was asked ahead of it. */
static struct compile *take_over_probe(struct compile *compile, const struct compile_list *running) {
    for (size_t i = 0; i < running->count; i++) {
        struct compile *probe = running->items[i];
        if (probe->request.goal == COMPILE_IDENTITY && probe->process &&
            toolchain_key(probe->request.command) == toolchain_key(compile->request.command)) {
            compile->process = probe->process;
            probe->process = NULL;
            process_hand_over(compile->process, on_identified, compile);
            return probe;
        }
    }
    return NULL;
}

struct compile *compile_begin(struct compile *compile, const struct compile_list *running) {
    struct compile_services *services = compile->services;
    const struct toolchain *known = map_get(&services->toolchains, toolchain_key(compile->request.command));
    assert(!compile->stem);
    compile->stem = workspace_new_path(&services->workspace);
    if (compile->request.goal == COMPILE_IDENTITY) {
        standby_expect(services->standby, compile->request.command);
    } else if (known) {
        compile->toolchain = *known;
        begin_compiling(compile);
        return NULL;
    } else {
        struct compile *probe = take_over_probe(compile, running);
        if (probe)
            return probe;
    }
    struct string_list arguments = {0};
    toolchain_probe_arguments(compile->request.command, &arguments);
    compile_run(compile, &arguments, on_identified);
    return NULL;
}

void compile_end(struct compile *compile) {
    if (compile->process) {
        process_cancel(compile->process);
        char *depfile = string_format("%s.d", compile->stem);
        unlink(depfile);
        free(depfile);
    }
    leave_preamble(compile);
    overlay_folder_destroy(compile->overlay_folder);
    free(compile->stem);
}
