#include "front/control/discovery.h"

#include "base/file.h"
#include "base/list.h"
#include "base/memory.h"
#include "base/system.h"
#include "wire/folder.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* The file `identity` holds the game's process id, a space, and the project's folder. */
struct found_session {
    int bridge_pid, game_pid;
    char *folder;
};
DEFINE_LIST(found_session_list, struct found_session *);

static void found_session_destroy(struct found_session *found) {
    free(found->folder);
    free(found);
}

void discovery_announce(const char *session_folder, const char *project_folder, int game_pid) {
    char *folder = path_resolve(NULL, project_folder ? project_folder : ".");
    char *text = string_format("%d %s", game_pid, folder);
    char *temporary = path_resolve(session_folder, "identity.new"), *path = path_resolve(session_folder, "identity");
    if (file_write(temporary, text, strlen(text)))
        rename(temporary, path);
    free(path);
    free(temporary);
    free(text);
    free(folder);
}

struct sockaddr_un discovery_address(const char *session_folder) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s/control", session_folder);
    return address;
}

static int connect_in(const char *folder) {
    struct sockaddr_un address = discovery_address(folder);
    int descriptor = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (descriptor < 0 || wire_connect(descriptor, &address))
        return descriptor;
    int reason = errno;
    close(descriptor);
    errno = reason;
    return -1;
}

int discovery_connect(int bridge_pid) {
    char root[WIRE_FOLDER_SIZE], folder[2 * WIRE_FOLDER_SIZE];
    if (!wire_folder(root)) {
        errno = EACCES;
        return -1;
    }
    snprintf(folder, sizeof folder, "%s/session-%d", root, bridge_pid);
    return connect_in(folder);
}

/* Whether somebody listens, from the result of a connect. Closes the descriptor. */
static bool is_answered(int descriptor) {
    if (descriptor < 0)
        return errno == EAGAIN;
    close(descriptor);
    return true;
}

static bool bridge_listens(int pid) {
    return is_answered(discovery_connect(pid));
}

bool discovery_game_listens(int pid) {
    char root[WIRE_FOLDER_SIZE];
    if (!wire_folder(root) || system_has_ended(pid))
        return false;
    char *path = string_format("%s/game-%d", root, pid);
    bool found = access(path, F_OK) == 0;
    free(path);
    return found;
}

/* The number in a name such as session-12, or 0. */
static int pid_in_name(const char *name, const char *prefix) {
    if (!string_starts_with(name, prefix))
        return 0;
    char *end;
    long pid = strtol(name + strlen(prefix), &end, 10);
    return *end || pid <= 0 || pid > INT_MAX ? 0 : (int)pid;
}

static void read_identity(const char *session_folder, int bridge_pid, struct found_session_list *sessions) {
    char *path = string_format("%s/identity", session_folder);
    struct buffer text = {0};
    if (file_read(path, 2 * (size_t)PATH_MAX, &text)) {
        char *rest;
        struct found_session found = {bridge_pid, (int)strtol(buffer_string(&text), &rest, 10), NULL};
        if (*rest == ' ') {
            found.folder = string_copy(rest + 1);
            list_push(sessions, memory_copy(&found, sizeof found));
        }
    }
    buffer_deinit(&text);
    free(path);
}

/* Removes one entry of the folder if its owner has ended, or else lists it. A bridge in a container that shares /tmp
 * has no process here, but its socket still answers. */
static void visit(const char *root, const char *name, struct found_session_list *sessions) {
    char *path = string_format("%s/%s", root, name);
    int game = pid_in_name(name, "game-"), bridge = pid_in_name(name, "session-");
    int owner = bridge + pid_in_name(name, "build-") + pid_in_name(name, "generations-");
    if (game && system_has_ended(game))
        unlink(path);
    else if (owner && system_has_ended(owner) && !is_answered(connect_in(path)))
        folder_remove(path);
    else if (bridge && sessions)
        read_identity(path, bridge, sessions);
    free(path);
}

/* Sweeps, and lists the sessions that are left unless `sessions` is null. */
static void scan(struct found_session_list *sessions) {
    char root[WIRE_FOLDER_SIZE];
    DIR *folder = wire_folder(root) ? opendir(root) : NULL;
    if (!folder)
        return;
    for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder))
        visit(root, entry->d_name, sessions);
    closedir(folder);
}

void discovery_sweep(void) {
    scan(NULL);
}

int discovery_find_by_pid(int pid, char **error) {
    struct found_session_list sessions = {0};
    scan(&sessions);
    int bridge = 0;
    for (size_t i = 0; i < sessions.count && !bridge; i++) {
        const struct found_session *session = sessions.items[i];
        if ((session->bridge_pid == pid || session->game_pid == pid) && bridge_listens(session->bridge_pid))
            bridge = session->bridge_pid;
    }
    list_deinit(&sessions, found_session_destroy);
    if (!bridge)
        *error = string_format("Process %d is not a game that runs under Graft. Start it with `graft run`.", pid);
    return bridge;
}

static bool folder_contains(const char *folder, const char *path) {
    size_t size = strlen(folder);
    return string_starts_with(path, folder) && (size == 1 || !path[size] || path[size] == '/');
}

/* Those of `sessions` whose folder is the nearest to hold `path`. */
static struct found_session_list nearest_sessions(const struct found_session_list *sessions, const char *path) {
    struct found_session_list nearest = {0};
    size_t longest = 0;
    for (size_t i = 0; i < sessions->count; i++) {
        struct found_session *session = sessions->items[i];
        size_t size = strlen(session->folder);
        if (size < longest || !folder_contains(session->folder, path) || !bridge_listens(session->bridge_pid))
            continue;
        if (size > longest)
            list_clear(&nearest);
        longest = size;
        list_push(&nearest, session);
    }
    return nearest;
}

static char *describe_choice(const struct found_session_list *sessions) {
    struct buffer text = {0};
    buffer_format(&text, "%zu games run under Graft in %s. Choose one with", sessions->count,
                  sessions->items[0]->folder);
    for (size_t i = 0; i < sessions->count; i++) {
        const struct found_session *session = sessions->items[i];
        buffer_format(&text, "%s --pid %d", i ? " or" : "",
                      session->game_pid ? session->game_pid : session->bridge_pid);
    }
    buffer_format(&text, ".");
    return buffer_release(&text);
}

int discovery_find_by_folder(const char *folder, char **error) {
    char *path = path_resolve(NULL, folder ? folder : ".");
    struct found_session_list sessions = {0};
    scan(&sessions);
    struct found_session_list nearest = nearest_sessions(&sessions, path);
    int bridge = 0;
    if (nearest.count == 1)
        bridge = nearest.items[0]->bridge_pid;
    else if (nearest.count)
        *error = describe_choice(&nearest);
    else
        *error = string_format("No game runs under Graft in %s or a folder above it. Start one with `graft run`, or "
                               "name one with --pid.",
                               path);
    list_clear(&nearest);
    list_deinit(&sessions, found_session_destroy);
    free(path);
    return bridge;
}
