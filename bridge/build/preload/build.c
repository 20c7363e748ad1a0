/* libgraft-build.so is preloaded into every process of a build that `graft build` runs. It does two things there.
 *
 * In a program that may be a compiler or `strip`, it asks `graft build` which arguments main() is to get. That happens
 * inside the tool, so it doesn't matter how the build found it, and no second process has to start.
 *
 * In all other programs, it puts itself back into the environment of their children, which a build may have cleared.
 * The exec functions may run after vfork(), so they allocate only on the stack. */
#include "build/preload/build.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define PRELOAD "LD_PRELOAD="
#define EXPORT(function, name)                                                                                         \
    extern __typeof__(function) name##_export __asm__(#name) __attribute__((alias(#function)))

enum {
    EXIT_NOT_FOUND = 127
};

typedef int main_function(int count, char **arguments, char **environment);
typedef int start_function(main_function *main, int count, char **arguments, void *init, void *fini, void *loader_fini,
                           void *stack_end);
typedef int exec_function(const char *path, char *const arguments[], char *const environment[]);
typedef int spawn_function(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,
                           const posix_spawnattr_t *attributes, char *const arguments[], char *const environment[]);

static struct {
    const char *path; /* of this library; null once it has left the environment */
    main_function *main;
    exec_function *execve, *execvpe;
    spawn_function *spawn, *spawnp;
} self;

/* Another library's constructor may start a program before this one has run. */
__attribute__((constructor)) static void find_functions(void) {
    if (self.execve)
        return;
    Dl_info library;
    self.path = dladdr(&self, &library) ? library.dli_fname : NULL;
    self.execvpe = (exec_function *)dlsym(RTLD_NEXT, "execvpe");
    self.spawn = (spawn_function *)dlsym(RTLD_NEXT, "posix_spawn");
    self.spawnp = (spawn_function *)dlsym(RTLD_NEXT, "posix_spawnp");
    self.execve = (exec_function *)dlsym(RTLD_NEXT, "execve");
}

/* ---- Staying in the environment ---- */

/* A call that starts a program. Either `exec` or `spawn` is set. */
struct start {
    exec_function *const *exec;
    spawn_function *const *spawn;
    const char *path;
    char *const *arguments;
    pid_t *pid;
    const posix_spawn_file_actions_t *actions;
    const posix_spawnattr_t *attributes;
};

static int start_as_is(const struct start *start, char *const environment[]) {
    if (start->exec)
        return (*start->exec)(start->path, start->arguments, environment);
    return (*start->spawn)(start->pid, start->path, start->actions, start->attributes, start->arguments, environment);
}

static bool is_preload(const char *variable) {
    return strncmp(variable, PRELOAD, strlen(PRELOAD)) == 0;
}

static int start_preloaded(struct start start, char *const environment[]) {
    find_functions();
    const char *others = "";
    size_t count = 0;
    for (; environment && environment[count]; count++)
        if (is_preload(environment[count]))
            others = environment[count] + strlen(PRELOAD);
    if (!self.path || strstr(others, BUILD_LIBRARY))
        return start_as_is(&start, environment);
    char preload[sizeof PRELOAD + strlen(others) + 1 + strlen(self.path)], *amended[count + 2];
    stpcpy(stpcpy(stpcpy(stpcpy(preload, PRELOAD), others), others[0] ? ":" : ""), self.path);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (!is_preload(environment[i]))
            amended[kept++] = environment[i];
    amended[kept++] = preload;
    amended[kept] = NULL;
    return start_as_is(&start, amended);
}

static int exec_path(const char *path, char *const arguments[], char *const environment[]) {
    return start_preloaded((struct start){.exec = &self.execve, .path = path, .arguments = arguments}, environment);
}

static int exec_name(const char *name, char *const arguments[], char *const environment[]) {
    return start_preloaded((struct start){.exec = &self.execvpe, .path = name, .arguments = arguments}, environment);
}

static int exec_path_inheriting(const char *path, char *const arguments[]) {
    return exec_path(path, arguments, environ);
}

static int exec_name_inheriting(const char *name, char *const arguments[]) {
    return exec_name(name, arguments, environ);
}

/* For execl() and its kin, whose arguments end with a null, after which execle() has the environment. */
static int exec_listed(exec_function *exec, const char *path, const char *first, va_list rest, bool has_environment) {
    va_list counted;
    va_copy(counted, rest);
    size_t count = 0;
    for (const char *argument = first; argument; argument = va_arg(counted, const char *))
        count++;
    va_end(counted);
    char *arguments[count + 1];
    arguments[0] = (char *)first;
    for (size_t i = 1; i <= count; i++)
        arguments[i] = va_arg(rest, char *);
    return exec(path, arguments, has_environment ? va_arg(rest, char **) : environ);
}

#define EXPORT_LISTED(name, exec, has_environment)                                                                     \
    static int name##_hook(const char *path, const char *first, ...) {                                                 \
        va_list rest;                                                                                                  \
        va_start(rest, first);                                                                                         \
        int result = exec_listed(exec, path, first, rest, has_environment);                                            \
        va_end(rest);                                                                                                  \
        return result;                                                                                                 \
    }                                                                                                                  \
    EXPORT(name##_hook, name)

static int spawn_path(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,
                      const posix_spawnattr_t *attributes, char *const arguments[], char *const environment[]) {
    return start_preloaded((struct start){NULL, &self.spawn, path, arguments, pid, actions, attributes}, environment);
}

static int spawn_name(pid_t *pid, const char *name, const posix_spawn_file_actions_t *actions,
                      const posix_spawnattr_t *attributes, char *const arguments[], char *const environment[]) {
    return start_preloaded((struct start){NULL, &self.spawnp, name, arguments, pid, actions, attributes}, environment);
}

/* system() and popen() start their shell by a way inside libc, with the program's own environment. */
static void return_to_environment(void) {
    find_functions();
    const char *others = getenv("LD_PRELOAD");
    char *preload;
    if (!self.path || (others && strstr(others, BUILD_LIBRARY)) ||
        asprintf(&preload, "%s%s%s", others ? others : "", others ? ":" : "", self.path) < 0)
        return;
    setenv("LD_PRELOAD", preload, true);
    free(preload);
}

static int run_shell(const char *line) {
    return_to_environment();
    return ((int (*)(const char *))dlsym(RTLD_NEXT, "system"))(line);
}

static FILE *open_shell(const char *line, const char *mode) {
    return_to_environment();
    return ((FILE * (*)(const char *, const char *)) dlsym(RTLD_NEXT, "popen"))(line, mode);
}

EXPORT(run_shell, system);
EXPORT(open_shell, popen);
EXPORT(exec_path, execve);
EXPORT(exec_name, execvpe);
EXPORT(exec_path_inheriting, execv);
EXPORT(exec_name_inheriting, execvp);
EXPORT_LISTED(execl, exec_path, false);
EXPORT_LISTED(execle, exec_path, true);
EXPORT_LISTED(execlp, exec_name, false);
EXPORT(spawn_path, posix_spawn);
EXPORT(spawn_name, posix_spawnp);

/* What a compiler starts in turn (cc1, as, ld, or the compiler behind ccache) has the flags already. */
static void leave_environment(void) {
    const char *preload = getenv("LD_PRELOAD");
    char *libraries = strdup(preload ? preload : ""), *kept = calloc(strlen(preload ? preload : "") + 1, 1);
    char *end = kept;
    for (char *rest = libraries, *library; kept && (library = strsep(&rest, ": "));)
        if (library[0] && !strstr(library, BUILD_LIBRARY))
            end = stpcpy(stpcpy(end, end == kept ? "" : ":"), library);
    if (end == kept)
        unsetenv("LD_PRELOAD");
    else
        setenv("LD_PRELOAD", kept, true);
    self.path = NULL;
    free(kept);
    free(libraries);
}

/* ---- Asking for the arguments ---- */

/* A rough test that spares most programs the question. `graft build` knows the exact names of the tools. */
static bool may_be_tool(const char *executable) {
    static const char *const parts[] = {"cc", "++", "clang", "cache", "strip", "objcopy"};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        if (strstr(strrchr(executable, '/'), parts[i]))
            return true;
    return false;
}

/* -1 if `graft build` has ended, as it has for a daemon that the build left behind. */
static int connect_to_graft(void) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%.*s%s", (int)(strlen(self.path) - strlen(BUILD_LIBRARY)),
             self.path, BUILD_SOCKET);
    int peer = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (peer < 0 || TEMP_FAILURE_RETRY(connect(peer, (struct sockaddr *)&address, sizeof address)) == 0)
        return peer;
    close(peer);
    return -1;
}

static void put(FILE *stream, const char *string) {
    fwrite(string, 1, strlen(string) + 1, stream);
}

static void send_question(int peer, const char *executable, char **arguments) {
    static const char *const names[] = {BUILD_VARIABLES};
    char folder[PATH_MAX], *question = NULL;
    size_t size = 0;
    FILE *stream = getcwd(folder, sizeof folder) ? open_memstream(&question, &size) : NULL;
    if (!stream)
        return;
    put(stream, folder);
    put(stream, executable);
    put(stream, (const char *)getauxval(AT_EXECFN)); // NOLINT(performance-no-int-to-ptr): it is an address
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (getenv(names[i]))
            fprintf(stream, "%s=%s%c", names[i], getenv(names[i]), '\0');
    put(stream, "");
    for (; *arguments; arguments++)
        put(stream, *arguments);
    fclose(stream);
    ssize_t sent = 0;
    for (size_t done = 0; done < size && sent >= 0; done += (size_t)sent)
        sent = TEMP_FAILURE_RETRY(send(peer, question + done, size - done, MSG_NOSIGNAL));
    free(question);
}

/* Takes over `peer`. Returns the number of strings in *answer, which ends with a null and is never freed. */
static int read_answer(int peer, char ***answer) {
    FILE *stream = fdopen(peer, "r");
    int count = 0;
    char *string = NULL;
    for (size_t capacity = 0; stream && getdelim(&string, &capacity, '\0', stream) > 0; string = NULL) {
        char **longer = reallocarray(*answer, (size_t)count + 2, sizeof *longer);
        if (!longer)
            abort();
        longer[count++] = string;
        longer[count] = NULL;
        *answer = longer;
    }
    free(string);
    if (stream)
        fclose(stream);
    return count;
}

static int ask_then_run(int count, char **arguments, char **environment) {
    static char **answer;
    char executable[PATH_MAX] = "";
    bool asks = readlink("/proc/self/exe", executable, sizeof executable - 1) > 0 && may_be_tool(executable);
    int peer = asks && self.path ? connect_to_graft() : -1;
    if (peer < 0)
        return self.main(count, arguments, environment);
    send_question(peer, executable, arguments);
    shutdown(peer, SHUT_WR);
    int length = read_answer(peer, &answer);
    if (length < 2)
        return self.main(count, arguments, environment);
    leave_environment();
    if (strcmp(answer[0], BUILD_CONTINUE) == 0)
        return self.main(length - 1, answer + 1, environ);
    self.execvpe(answer[1], answer + 1, environ);
    perror(answer[1]);
    return EXIT_NOT_FOUND;
}

/* A program's startup code hands its main() to this function of glibc. */
static int start_main(main_function *main, int count, char **arguments, void *init, void *fini, void *loader_fini,
                      void *stack_end) {
    self.main = main;
    start_function *next = (start_function *)dlsym(RTLD_NEXT, "__libc_start_main");
    return next(ask_then_run, count, arguments, init, fini, loader_fini, stack_end);
}

/* A tool that the build has compiled with AddressSanitizer would refuse to start behind a preloaded library. */
static const char *sanitizer_options(void) {
    return "verify_asan_link_order=0";
}

EXPORT(start_main, __libc_start_main);
EXPORT(sanitizer_options, __asan_default_options);
