#include "build/intercept/interceptor.h"

#include "base/file.h"
#include "base/memory.h"
#include "build/compile/game_flags.h"
#include "build/compile/stamp.h"
#include "build/compile/system_paths.h"
#include "build/compile/tools.h"
#include "build/compile/words.h"
#include "build/intercept/invocation.h"
#include "build/intercept/strip.h"
#include "build/preload/build.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The executables of gcc's and clang's drivers, whatever links lead to them. */
static const char *const drivers[] = {"cc",
                                      "c++",
                                      "*-cc",
                                      "*-c++",
                                      "*gcc",
                                      "*g++",
                                      "*gcc-[0-9]*",
                                      "*g++-[0-9]*",
                                      "*c++-[0-9]*",
                                      "*clang++",
                                      "*clang",
                                      "*clang-[0-9]*",
                                      "*clang++-[0-9]*",
                                      NULL};

struct known_compiler {
    char *path;
    bool is_usable;
    struct toolchain toolchain;
};

static void known_compiler_destroy(struct known_compiler *compiler) {
    free(compiler->path);
    free(compiler);
}

bool interceptor_init(struct interceptor *interceptor, char **error) {
    *interceptor = (struct interceptor){.folder = path_resolve(NULL, "."), .prefix = game_flags_plain_prefix()};
    if (!interceptor->prefix)
        interceptor->prefix = path_in_installation(".");
    if (recorder_init(&interceptor->recorder, interceptor->folder))
        return true;
    *error = string_format("Can't keep the compile commands in %s: %s. Run the build from a folder that you can write "
                           "to.",
                           interceptor->recorder.folder, strerror(errno));
    return false;
}

void interceptor_deinit(struct interceptor *interceptor) {
    unpatchable_objects_deinit(&interceptor->unpatchable);
    recorder_deinit(&interceptor->recorder);
    list_deinit(&interceptor->warnings, free);
    map_deinit(&interceptor->compilers, known_compiler_destroy);
    free(interceptor->prefix);
    free(interceptor->folder);
}

/* ---- Which compiler it is ---- */

/* Links stay as they are, since clang++ and clang are one file that goes by its name. */
static char *make_absolute(const char *directory, const char *path) {
    return path[0] == '/' ? string_copy(path) : string_format("%s/%s", directory, path);
}

static bool is_compiler_itself(const char *path) {
    char *resolved = path_resolve(NULL, path);
    bool itself = stamp_of(path).inode && access(path, X_OK) == 0 && !command_is_launcher(path_name(resolved));
    free(resolved);
    return itself;
}

/* As a launcher does, this passes over the links that lead back to a launcher, such as /usr/lib/ccache/gcc. */
static char *search_compiler(const struct tool_call *call, const char *name) {
    const char *search_path = "/usr/bin:/bin";
    for (size_t i = 0; i < call->variables.count; i++)
        if (string_starts_with(call->variables.items[i], "PATH="))
            search_path = call->variables.items[i] + strlen("PATH=");
    char *folders = string_copy(search_path), *rest = folders, *path = NULL;
    if (strchr(name, '/'))
        path = make_absolute(call->directory, name);
    for (char *folder; !(path && is_compiler_itself(path));) {
        free(path);
        path = NULL;
        if (!(folder = strsep(&rest, ":")))
            break;
        char *spelled = string_format("%s/%s", folder[0] ? folder : ".", path_name(name));
        path = make_absolute(call->directory, spelled);
        free(spelled);
    }
    free(folders);
    return path;
}

/* The path of the compiler that the call runs, or null. `position` is that of its name among the arguments. */
static char *find_compiler(const struct tool_call *call, size_t *position) {
    *position = 0;
    if (word_matches(path_name(call->executable), drivers))
        return make_absolute(call->directory, call->started_as);
    if (!command_is_launcher(path_name(call->executable)))
        return NULL;
    char *const *word = call->arguments;
    while (*word && (command_is_launcher(path_name(*word)) || (strchr(*word, '=') && **word != '-')))
        word++;
    *position = (size_t)(word - call->arguments);
    return *word && **word != '-' ? search_compiler(call, *word) : NULL;
}

static const struct known_compiler *identify(struct interceptor *interceptor, const char *path) {
    struct known_compiler *compiler = map_get(&interceptor->compilers, path);
    if (compiler)
        return compiler;
    compiler = memory_alloc(sizeof *compiler);
    compiler->path = string_copy(path);
    char *error = NULL;
    compiler->is_usable = compiler_examine(path, &compiler->toolchain, &error);
    if (error)
        list_push(&interceptor->warnings, string_format("%s What it compiled won't reload.", error));
    free(error);
    map_put(&interceptor->compilers, compiler->path, compiler);
    return compiler;
}

/* ---- Recording ---- */

static void add_variables(const struct tool_call *call, struct string_list *arguments) {
    for (size_t i = 0; i < call->variables.count; i++) {
        if (string_starts_with(call->variables.items[i], "PATH="))
            continue;
        if (!arguments->count)
            arguments_add(arguments, "env", NULL);
        arguments_add(arguments, call->variables.items[i], NULL);
    }
}

static void note_compile(struct interceptor *interceptor, const struct tool_call *call,
                         const struct known_compiler *compiler, const struct invocation *invocation,
                         const char *source) {
    struct string_list arguments = {0};
    add_variables(call, &arguments);
    arguments_add(&arguments, compiler->path, NULL);
    invocation_isolate(invocation, source, interceptor->prefix, compiler->toolchain, &arguments);
    char *file = path_resolve(call->directory, source), *output = invocation_output(invocation, source);
    recorder_add_compile(&interceptor->recorder, call->directory, file, output, &arguments);
    unpatchable_objects_trust(&interceptor->unpatchable, output);
    interceptor->compiles++;
    free(output);
    free(file);
    list_deinit(&arguments, free);
}

static void examine_input(struct interceptor *interceptor, const char *directory, const char *spelled) {
    char *path = path_resolve(directory, spelled);
    if (!path_is_system(interceptor->folder, path))
        unpatchable_objects_examine(&interceptor->unpatchable, path);
    free(path);
}

/* As in -Wl,--whole-archive,libengine.a. */
static void examine_linker_inputs(struct interceptor *interceptor, const char *directory, const char *option) {
    char *parts = string_copy(option);
    for (char *rest = parts, *part; (part = strsep(&rest, ","));)
        if (word_matches(part, (const char *const[]){"[!-]*.[ao]", NULL}))
            examine_input(interceptor, directory, part);
    free(parts);
}

/* The inputs are looked at now, since a script may delete them after the link. */
static void note_link(struct interceptor *interceptor, const struct invocation *invocation) {
    for (size_t i = 0; i < invocation->objects.count; i++)
        examine_input(interceptor, invocation->directory, invocation->objects.items[i]);
    for (size_t i = 0; i < invocation->words.count; i++)
        if (string_starts_with(invocation->words.items[i], "-Wl,"))
            examine_linker_inputs(interceptor, invocation->directory, invocation->words.items[i]);
    for (size_t i = 0; i < invocation->library_folders.count; i++) {
        for (size_t n = 0; n < invocation->libraries.count; n++) {
            const char *folder = invocation->library_folders.items[i], *name = invocation->libraries.items[n];
            char *archive =
                name[0] == ':' ? string_format("%s/%s", folder, name + 1) : string_format("%s/lib%s.a", folder, name);
            examine_input(interceptor, invocation->directory, archive);
            free(archive);
        }
    }
    char *output = invocation_output(invocation, NULL);
    recorder_add_link(&interceptor->recorder, output);
    interceptor->links++;
    free(output);
}

static void answer_compiler(struct interceptor *interceptor, const struct tool_call *call, const char *path,
                            char *const *arguments, struct string_list *answer) {
    struct invocation invocation;
    const struct known_compiler *compiler =
        invocation_init(&invocation, call->directory, arguments) ? identify(interceptor, path) : NULL;
    if (compiler && compiler->is_usable) {
        invocation_rewrite(&invocation, interceptor->prefix, compiler->toolchain, answer);
        for (size_t i = 0; invocation.compiles && i < invocation.sources.count; i++)
            note_compile(interceptor, call, compiler, &invocation, invocation.sources.items[i]);
        if (invocation.links)
            note_link(interceptor, &invocation);
    } else {
        for (; *arguments; arguments++)
            arguments_add(answer, *arguments, NULL);
    }
    invocation_deinit(&invocation);
}

void interceptor_answer(struct interceptor *interceptor, const struct tool_call *call, struct string_list *answer) {
    size_t position;
    char *compiler = strip_answer(call->arguments, answer) ? NULL : find_compiler(call, &position);
    if (!compiler)
        return;
    /* A Rust program has taken its arguments before main(), so it has to start again. */
    arguments_add(answer, string_equal(path_name(call->executable), "sccache") ? BUILD_EXECUTE : BUILD_CONTINUE, NULL);
    for (size_t i = 0; i <= position; i++)
        arguments_add(answer, call->arguments[i], NULL);
    answer_compiler(interceptor, call, compiler, call->arguments + position + 1, answer);
    free(compiler);
}
