#include "front/cli/foreground.h"

#include "base/system.h"

#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void on_signal(uv_poll_t *watch, int status, int events) {
    (void)status, (void)events;
    struct foreground *foreground = watch->data;
    for (struct system_signal signal; system_take_signal(foreground->signals, &signal);) {
        bool from_keyboard = signal.from_kernel && signal.number != SIGHUP;
        foreground->interrupted |= signal.number != SIGUSR1 && signal.number != SIGUSR2;
        if (foreground->pid && !from_keyboard && signal.sender != foreground->pid)
            kill(foreground->pid, signal.number);
    }
}

static void on_child_changed(uv_signal_t *watch, int number) {
    (void)number;
    struct foreground *foreground = watch->data;
    int status;
    if (!foreground->pid || waitpid(foreground->pid, &status, WNOHANG) != foreground->pid)
        return;
    foreground->pid = 0;
    foreground->ended(foreground->user, WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status));
}

void foreground_init(struct foreground *foreground, uv_loop_t *loop, foreground_callback *ended, void *user) {
    static const int forwarded[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    *foreground = (struct foreground){.ended = ended, .user = user};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < sizeof forwarded / sizeof *forwarded; i++)
        sigaddset(&set, forwarded[i]);
    sigprocmask(SIG_BLOCK, &set, &foreground->caller_mask);
    foreground->signals = system_open_signals(&set);
    uv_poll_init(loop, &foreground->signal_watch, foreground->signals);
    uv_signal_init(loop, &foreground->child_watch);
    foreground->signal_watch.data = foreground->child_watch.data = foreground;
    uv_poll_start(&foreground->signal_watch, UV_READABLE, on_signal);
    uv_signal_start(&foreground->child_watch, on_child_changed, SIGCHLD);
}

void foreground_deinit(struct foreground *foreground) {
    uv_close((uv_handle_t *)&foreground->signal_watch, NULL);
    uv_close((uv_handle_t *)&foreground->child_watch, NULL);
    close(foreground->signals);
}

static bool sets_variable(const struct string_list *variables, const char *variable) {
    size_t size = strcspn(variable, "=") + 1;
    for (size_t i = 0; i < variables->count; i++)
        if (strncmp(variables->items[i], variable, size) == 0)
            return true;
    return false;
}

int foreground_start(struct foreground *foreground, const char *program, char **arguments,
                     const struct string_list *variables, const char *directory) {
    struct string_list environment = {0};
    for (size_t i = 0; i < variables->count; i++)
        list_push(&environment, variables->items[i]);
    for (char **variable = environ; *variable; variable++)
        if (!sets_variable(variables, *variable))
            list_push(&environment, *variable);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (directory)
        posix_spawn_file_actions_addchdir_np(&actions, directory);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &foreground->caller_mask);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    char **all = environment.count ? environment.items : (char *[]){NULL};
    int error = posix_spawn(&foreground->pid, program, &actions, &attributes, arguments, all);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    list_clear(&environment);
    return error;
}
