/* Tells the bridge which images are loaded, and loads generations.
 *
 * dlopen() is wrapped so that a plugin gets its pending edits before the game can call it. The dynamic linker looks up
 * a name without a slash along the caller's own run path, and finds the caller by its return address. Such a call has
 * to go straight to the real dlopen(), so its plugin is reported at the next safe point instead. */
#include "core/images.h"

#include "core/callbacks.h"
#include "core/channel.h"
#include "core/safe_point.h"
#include "system/libc_functions.h"
#include "system/library.h"
#include "system/memory.h"
#include "system/wait.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    REPORT_ROOM = 64 << 20, /* address space; only what is used takes memory */
    TIMEOUT_MS = 20000
};

struct report {
    struct wire_images head;
    char *bytes;
    size_t size;
};

typedef void *dlopen_function(const char *, int);

static pthread_mutex_t reporting = PTHREAD_MUTEX_INITIALIZER;
static uint64_t reported_changes;
static uint32_t reported_serial;
static _Atomic uint32_t answered_serial;
static uint32_t initial_count;
static _Atomic uint32_t own_changes; /* the loads and unloads that the bridge has asked for */
static void *last_generation;
/* The runtime is preloaded through a symbolic link in its first bridge's folder. The link is gone when a later bridge
 * attaches, so the list gives the real path. */
static const char *own_link;
static char own_path[PATH_MAX];

static dlopen_function *next_dlopen(void) {
    return libc_function(LIBC_DLOPEN);
}

static int count_image(struct dl_phdr_info *info, size_t size, void *count) {
    (void)info, (void)size;
    ++*(uint32_t *)count;
    return 0;
}

void images_init(void) {
    dl_iterate_phdr(count_image, &initial_count);
    Dl_info self;
    if (dladdr((void *)images_init, &self) && realpath(self.dli_fname, own_path))
        own_link = self.dli_fname;
}

static int read_changes(struct dl_phdr_info *info, size_t size, void *changes) {
    (void)size;
    *(uint64_t *)changes = info->dlpi_adds + info->dlpi_subs;
    return 1;
}

static int add_image(struct dl_phdr_info *info, size_t size, void *user) {
    (void)size;
    struct report *report = user;
    if (report->head.count >= initial_count && !info->dlpi_name[0]) /* a hidden generation */
        return 0;
    const char *path = own_link && strcmp(info->dlpi_name, own_link) == 0 ? own_path : info->dlpi_name;
    size_t length = strlen(path) + 1;
    struct wire_image image = {
        .bias = info->dlpi_addr, .initial = report->head.count < initial_count, .path_size = wire_padded(length)};
    if (image.initial && info->dlpi_tls_data)
        image.tls_offset = (char *)info->dlpi_tls_data - (char *)__builtin_thread_pointer();
    if (report->size + sizeof image + image.path_size > REPORT_ROOM)
        return 1;
    memcpy(report->bytes + report->size, &image, sizeof image);
    memcpy(report->bytes + report->size + sizeof image, path, length);
    report->size += sizeof image + image.path_size;
    report->head.count++;
    return 0;
}

static void send_report(void) {
    struct report report = {.head.serial = reported_serial + 1};
    report.bytes = memory_reserve(REPORT_ROOM);
    if (!report.bytes)
        return;
    dl_iterate_phdr(add_image, &report);
    reported_serial++;
    channel_send(WIRE_IMAGES, (struct iovec[]){{&report.head, sizeof report.head}, {report.bytes, report.size}}, 2);
    munmap(report.bytes, REPORT_ROOM);
}

uint32_t images_report(bool always) {
    if (!channel_is_connected())
        return 0;
    pthread_mutex_lock(&reporting);
    uint64_t changes = 0;
    dl_iterate_phdr(read_changes, &changes);
    if (always)
        answered_serial = reported_serial;
    /* The bridge's own loads and unloads are no news to it. */
    if (always || changes - own_changes != reported_changes)
        send_report();
    reported_changes = changes - own_changes;
    uint32_t serial = reported_serial;
    pthread_mutex_unlock(&reporting);
    return serial;
}

void images_await(uint32_t serial) {
    for (uint32_t answered; (answered = answered_serial) < serial && channel_is_connected();)
        if (!wait_while(&answered_serial, answered, TIMEOUT_MS))
            return;
}

void images_proceed(uint32_t serial) {
    answered_serial = serial;
    wake_all(&answered_serial);
}

void *images_load_own(uint32_t kind, const char *path, uint64_t *bias) {
    void *handle = next_dlopen()(path, RTLD_NOW | RTLD_LOCAL);
    struct link_map *map = NULL;
    struct wire_loaded loaded = {.loaded = handle && dlinfo(handle, RTLD_DI_LINKMAP, &map) == 0};
    const char *error = loaded.loaded ? "" : dlerror();
    if (loaded.loaded) {
        *bias = loaded.bias = map->l_addr;
        own_changes++;
    }
    images_report(false); /* the image may have brought libraries along */
    channel_send(kind, (struct iovec[]){{&loaded, sizeof loaded}, {(void *)error, strlen(error) + 1}}, 2);
    return handle;
}

void images_load_generation(const char *path) {
    uint64_t bias;
    last_generation = images_load_own(WIRE_LOADED, path, &bias);
}

static int next_dlclose(void *handle) {
    return ((int (*)(void *))libc_function(LIBC_DLCLOSE))(handle);
}

void images_unload_generation(void) {
    if (last_generation && next_dlclose(last_generation) == 0)
        own_changes++;
    last_generation = NULL;
    images_report(false);
}

struct renaming {
    const struct wire_set_visibility *request;
    bool hiding;
};

/* A debugger ignores an image with an empty name, so this changes the name's first byte. The string is the dynamic
 * linker's own copy. A generation's path is absolute, so the byte to restore is a slash. */
static int rename_image(struct dl_phdr_info *info, size_t size, void *user) {
    (void)size;
    const struct renaming *renaming = user;
    const struct wire_visibility *entries = (const struct wire_visibility *)(renaming->request + 1);
    for (uint64_t i = 0; i < renaming->request->count; i++)
        if (entries[i].bias == info->dlpi_addr && entries[i].hidden == renaming->hiding)
            *(char *)info->dlpi_name = renaming->hiding ? '\0' : '/';
    return 0;
}

/* A debugger looks for new names only after a load, and for missing ones only after an unload. Loading and unloading an
 * empty library makes it do both. */
void images_set_visibility(const struct wire_set_visibility *request) {
    const char *empty_library = (const char *)((const struct wire_visibility *)(request + 1) + request->count);
    dl_iterate_phdr(rename_image, &(struct renaming){request, false});
    void *handle = next_dlopen()(empty_library, RTLD_NOW | RTLD_LOCAL);
    if (!handle)
        return;
    dl_iterate_phdr(rename_image, &(struct renaming){request, true});
    next_dlclose(handle);
    own_changes += 2;
}

static _Thread_local int loader_depth;

static void *open_and_report(const char *path, int mode) {
    loader_depth++;
    void *handle = next_dlopen()(path, mode);
    /* Inside a constructor that an outer dlopen() runs, the dynamic linker is locked, so the service thread could load
     * no generation. */
    if (--loader_depth == 0 && handle)
        images_await(images_report(false));
    return handle;
}

/* The dlopen() in entries_x86_64.S jumps to the function that this returns. */
dlopen_function *images_route_dlopen(const char *path);
dlopen_function *images_route_dlopen(const char *path) {
    if (channel_is_connected() && path && strchr(path, '/') && !strchr(path, '$'))
        return open_and_report;
    safe_point_note_images();
    return next_dlopen();
}

RUNTIME_EXPORT int dlclose(void *handle) {
    int result = next_dlclose(handle);
    callbacks_drop_unloaded();
    images_report(false);
    return result;
}
