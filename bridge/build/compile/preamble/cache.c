#include "build/compile/preamble/cache.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/system.h"
#include "build/compile/stamp.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MANIFEST_LIMIT = 64 << 20
};

static const char manifest_name[] = "manifest";

/* The start of a manifest, which the published notes follow. `seal` hashes the stamps of the entry's files, and
 * `checksum` their contents. */
struct manifest_head {
    uint64_t seal, checksum;
};

char *cache_prepare(const char *parent) {
    char *cache = path_resolve(parent, "preambles");
    folder_make(cache);
    struct stat status;
    if (stat(cache, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() && !(status.st_mode & 077))
        return cache;
    free(cache);
    return NULL;
}

/* Returns the folder's descriptor, or -1. It never waits. */
static int lock_folder(const char *folder, int kind) {
    int lock = open(folder, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    struct stat status;
    /* Whoever had the lock until now may have removed the folder. */
    if (lock >= 0 && (flock(lock, kind | LOCK_NB) != 0 || fstat(lock, &status) != 0 || !status.st_nlink)) {
        close(lock);
        return -1;
    }
    return lock;
}

static bool remove_unless_held(const char *folder) {
    int lock = lock_folder(folder, LOCK_EX);
    if (lock < 0)
        return unlink(folder) == 0; /* it may be no folder at all */
    folder_remove(folder);
    close(lock);
    return true;
}

/* Fletcher's sums, which keep up with reading the file. */
static uint64_t file_checksum(int folder, const char *name) {
    uint64_t words[8192], sums[3] = {0};
    int descriptor = openat(folder, name, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    for (ssize_t size; (size = read(descriptor, words, sizeof words)) > 0; sums[2] += (uint64_t)size) {
        memset((char *)words + size, 0, -(size_t)size % sizeof *words);
        for (size_t i = 0; i * sizeof *words < (size_t)size; i++)
            sums[1] += sums[0] += words[i];
    }
    close(descriptor);
    return memory_hash(0, sums, sizeof sums);
}

/* Changes with any write to the file. */
static uint64_t file_seal(int folder, const char *name) {
    struct stat status = {0};
    fstatat(folder, name, &status, 0);
    int64_t parts[] = {stamp_time(status.st_mtim), stamp_time(status.st_ctim), (int64_t)status.st_ino, status.st_size};
    return memory_hash(0, parts, sizeof parts);
}

static uint64_t sum_files(const struct cache_entry *entry, const struct buffer *notes,
                          uint64_t (*of_file)(int folder, const char *name)) {
    uint64_t sum = memory_hash(0, notes->bytes, notes->size);
    DIR *listing = opendir(entry->folder);
    for (const struct dirent *item; listing && (item = readdir(listing));)
        if (item->d_name[0] != '.' && !string_equal(item->d_name, manifest_name))
            sum += memory_hash(of_file(entry->lock, item->d_name), item->d_name, strlen(item->d_name));
    if (listing)
        closedir(listing);
    return sum;
}

/* Files that nobody has written to need not be read through, unless the machine has gone down since: it may have stored
 * their times, but not all of their contents. */
static uint64_t entry_seal(const struct cache_entry *entry, const struct buffer *notes) {
    struct buffer boot = {0};
    system_boot_id(&boot);
    uint64_t seal = memory_hash(sum_files(entry, notes, file_seal), boot.bytes, boot.size);
    buffer_deinit(&boot);
    return seal;
}

static char *entry_folder(const char *cache, uint64_t name) {
    return string_format("%s/%016" PRIx64, cache, name);
}

/* Takes over `folder`. */
static bool hold(struct cache_entry *entry, char *folder) {
    int lock = lock_folder(folder, LOCK_SH);
    *entry = (struct cache_entry){lock >= 0 ? folder : NULL, lock};
    if (lock < 0)
        free(folder);
    return lock >= 0;
}

bool cache_open(struct cache_entry *entry, const char *cache, uint64_t name, struct buffer *notes) {
    if (!hold(entry, entry_folder(cache, name)))
        return false;
    char *path = string_format("%s/%s", entry->folder, manifest_name);
    struct buffer manifest = {0};
    struct manifest_head head;
    bool whole = file_read(path, MANIFEST_LIMIT, &manifest) && manifest.size > sizeof head;
    if (whole) {
        memcpy(&head, manifest.bytes, sizeof head);
        buffer_consume(&manifest, sizeof head);
        whole =
            head.seal == entry_seal(entry, &manifest) || head.checksum == sum_files(entry, &manifest, file_checksum);
    }
    if (whole) {
        buffer_append(notes, manifest.bytes, manifest.size);
        futimens(entry->lock, NULL);
    } else {
        cache_close(entry);
    }
    buffer_deinit(&manifest);
    free(path);
    return whole;
}

bool cache_create(struct cache_entry *entry, const char *cache, uint64_t name) {
    char *folder = entry_folder(cache, name);
    remove_unless_held(folder);
    if (mkdir(folder, 0700) == 0)
        return hold(entry, folder);
    free(folder);
    return false;
}

struct stored {
    char *folder;
    int64_t used_at, size;
};
DEFINE_LIST(stored_list, struct stored);

static struct stored measure(const char *cache, const char *name) {
    struct stored stored = {.folder = string_format("%s/%s", cache, name)};
    struct stat status;
    if (lstat(stored.folder, &status) == 0)
        stored.used_at = stamp_time(status.st_mtim);
    DIR *listing = opendir(stored.folder);
    for (const struct dirent *item; listing && (item = readdir(listing));)
        if (fstatat(dirfd(listing), item->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 && S_ISREG(status.st_mode))
            stored.size += status.st_size;
    if (listing)
        closedir(listing);
    return stored;
}

static int compare_newest_first(const struct stored *a, const struct stored *b) {
    int64_t first = a->used_at, second = b->used_at;
    return (first < second) - (first > second);
}

static void make_room(const char *cache) {
    struct stored_list all = {0};
    DIR *listing = opendir(cache);
    for (const struct dirent *item; listing && (item = readdir(listing));) {
        if (item->d_name[0] == '.')
            continue;
        struct stored stored = measure(cache, item->d_name);
        list_push(&all, stored);
    }
    if (listing)
        closedir(listing);
    struct stored *entries = all.items;
    size_t count = all.count, kept = 0;
    int64_t size = 0;
    list_sort(&all, compare_newest_first);
    for (size_t i = 0; i < count; i++) {
        bool fits = kept < CACHE_ENTRY_LIMIT && size + entries[i].size <= CACHE_SIZE_LIMIT;
        if (fits || !remove_unless_held(entries[i].folder)) {
            kept++;
            size += entries[i].size;
        }
        free(entries[i].folder);
    }
    list_clear(&all);
}

bool cache_publish(const struct cache_entry *entry, const struct buffer *notes) {
    struct manifest_head head = {entry_seal(entry, notes), sum_files(entry, notes, file_checksum)};
    struct buffer manifest = {0};
    buffer_append(&manifest, &head, sizeof head);
    buffer_append(&manifest, notes->bytes, notes->size);
    char *path = string_format("%s/%s", entry->folder, manifest_name), *cache = path_directory(entry->folder);
    bool written = file_write(path, manifest.bytes, manifest.size);
    if (!written)
        cache_withdraw(entry);
    make_room(cache);
    free(cache);
    free(path);
    buffer_deinit(&manifest);
    return written;
}

void cache_withdraw(const struct cache_entry *entry) {
    if (entry->folder)
        unlinkat(entry->lock, manifest_name, 0);
}

void cache_close(struct cache_entry *entry) {
    if (!entry->folder)
        return;
    if (faccessat(entry->lock, manifest_name, F_OK, 0) != 0 && flock(entry->lock, LOCK_EX | LOCK_NB) == 0)
        folder_remove(entry->folder);
    close(entry->lock);
    free(entry->folder);
    *entry = (struct cache_entry){0};
}
