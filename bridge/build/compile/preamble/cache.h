/* The folder in which preambles outlast a run. Each has an entry: a folder with its files and a manifest.
 *
 * Several Grafts may share the cache. Whoever uses an entry holds a shared lock on its folder, and only one that nobody
 * holds is removed. The manifest is written last and has a checksum of the rest, so an entry that is unfinished or
 * damaged is never taken. Whatever fails here, the preamble just goes into the scratch folder instead. */
#pragma once

#include "base/buffer.h"

#include <stdbool.h>
#include <stdint.h>

enum {
    CACHE_ENTRY_LIMIT = 64,
    CACHE_SIZE_LIMIT = 1 << 30,
};

struct cache_entry {
    char *folder; /* null if none is held */
    int lock;
};

/* Makes `parent`/preambles if need be, and returns its resolved path; or null, unless it is private to the user. */
char *cache_prepare(const char *parent);

/* Holds the entry of this name, if it is whole, and appends what was published with it. */
bool cache_open(struct cache_entry *entry, const char *cache, uint64_t name, struct buffer *notes);
/* Holds a new and empty entry. Fails if another of this name is held. */
bool cache_create(struct cache_entry *entry, const char *cache, uint64_t name);
/* Makes the files in its folder available, and removes the least recently used entries that are past the limits. */
bool cache_publish(const struct cache_entry *entry, const struct buffer *notes);
/* Keeps others from opening the entry. */
void cache_withdraw(const struct cache_entry *entry);
/* Lets go of the entry. One that is not published is removed, unless somebody else holds it. */
void cache_close(struct cache_entry *entry);
