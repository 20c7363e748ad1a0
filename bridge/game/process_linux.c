/* process.h for a game on the bridge's own machine, where Linux tells most of this in /proc. */
#include "game/process.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/system.h"
#include "wire/folder.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    TEXT_LIMIT = 1 << 16
};

bool game_has_ended(int pid) {
    return system_has_ended(pid);
}

bool game_signal_thread(int pid, int thread, int signal) {
    return tgkill(pid, thread, signal) == 0;
}

/* The number that follows `label` in the process's status, or `otherwise`. */
static uint64_t read_status(int pid, const char *label, int base, uint64_t otherwise) {
    char *path = string_format("/proc/%d/status", pid);
    struct buffer text = {0};
    const char *found = file_read(path, TEXT_LIMIT, &text) ? strstr(buffer_string(&text), label) : NULL;
    uint64_t number = found ? strtoull(found + strlen(label), NULL, base) : otherwise;
    buffer_deinit(&text);
    free(path);
    return number;
}

bool game_catches_signal(int pid, int signal) {
    return read_status(pid, "\nSigCgt:", 16, UINT64_MAX) >> (signal - 1) & 1;
}

int game_tracer(int pid) {
    return (int)read_status(pid, "\nTracerPid:", 10, 0);
}

bool game_thread_is_named(int pid, int thread, const char *name) {
    char *path = string_format("/proc/%d/task/%d/comm", pid, thread), *line = string_format("%s\n", name);
    struct buffer text = {0};
    bool same = file_read(path, TEXT_LIMIT, &text) && string_equal(buffer_string(&text), line);
    buffer_deinit(&text);
    free(line);
    free(path);
    return same;
}

char *game_file_path(int pid, const char *name) {
    if (!name[0])
        return string_format("/proc/%d/exe", pid);
    return name[0] == '/' ? string_copy(name) : string_format("/proc/%d/cwd/%s", pid, name);
}

void game_remove_socket(int pid) {
    char folder[WIRE_FOLDER_SIZE];
    if (!wire_folder(folder))
        return;
    char *path = string_format("%s/game-%d", folder, pid);
    unlink(path);
    free(path);
}
