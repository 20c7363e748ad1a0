#include "source/helper.h"

#include "base/file.h"
#include "base/memory.h"
#include "source/libclang.h"
#include "source/message.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

typedef void serve_function(const struct helper_setup *setup);

/* Null, with a sentence in `problem`, if a part is missing. The caller frees both strings. */
static serve_function *load(char **resources, char **problem) {
    char *path = path_in_installation("lib/libgraft-source.so");
    void *library = NULL;
    if (access(path, F_OK) != 0)
        *problem = string_copy("This Graft was built without libclang's header. Install it with `sudo apt install "
                               "libclang-19-dev` (Fedora: `sudo dnf install clang-devel`), and build Graft again.");
    else if ((*resources = libclang_load(problem)) && !(library = dlopen(path, RTLD_NOW)))
        *problem = string_format("Graft's front end can't be loaded: %s. Install Graft again.", dlerror());
    free(path);
    return library ? (serve_function *)dlsym(library, "graft_source_serve") : NULL;
}

/* Answers the first request with the reason why there is no front end. */
static void refuse(const struct helper_setup *setup, char *problem) {
    struct buffer request = {0}, reply = {0};
    reply_encode(&(struct answer){.problem = problem, .is_missing = true}, &reply);
    if (message_read(setup->requests, &request))
        message_write(setup->answers, &reply);
    buffer_deinit(&request);
    buffer_deinit(&reply);
}

/* Moves the replies off stdout, where libclang may print. A crash is to end the process at once, and leave no core
 * file in the game's build folder. */
static void prepare_process(struct helper_setup *setup) {
    setup->requests = STDIN_FILENO;
    setup->answers = dup(STDOUT_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    setenv("LIBCLANG_DISABLE_CRASH_RECOVERY", "1", 1);
    mkdir(setup->folder, 0700);
    setenv("TMPDIR", setup->folder, 1);
}

int helper_main(const char *folder) {
    struct helper_setup setup = {.folder = folder};
    char *resources = NULL, *problem = NULL;
    if (folder)
        prepare_process(&setup);
    serve_function *serve = load(&resources, &problem);
    setup.resources = resources;
    if (folder && serve)
        serve(&setup);
    else if (folder)
        refuse(&setup, problem);
    else if (problem)
        puts(problem);
    free(resources);
    free(problem);
    return serve ? EXIT_SUCCESS : EXIT_FAILURE;
}
