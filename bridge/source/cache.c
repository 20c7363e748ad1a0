#include "source/cache.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

enum {
    ENTRY_LIMIT = 64,
    BYTE_LIMIT = 24 << 20
};

/* Stands for a request, which is too large to keep since it holds whole source files. */
struct digest {
    uint64_t size, hashes[2];
};

struct cache_entry {
    struct digest digest;
    struct answer *answer;
};

static struct digest digest_of(const struct buffer *request) {
    uint64_t first = memory_hash(0, request->bytes, request->size);
    return (struct digest){request->size, {first, memory_hash(first, request->bytes, request->size)}};
}

static void entry_destroy(struct cache_entry *self) {
    answer_release(self->answer);
    free(self);
}

struct answer *answer_cache_find(struct answer_cache *cache, const struct buffer *request) {
    struct digest digest = digest_of(request);
    for (size_t i = cache->entries.count; i-- > 0;) {
        struct cache_entry *entry = cache->entries.items[i];
        if (memcmp(&entry->digest, &digest, sizeof digest) == 0) {
            list_remove(&cache->entries, entry);
            list_push(&cache->entries, entry);
            return entry->answer;
        }
    }
    return NULL;
}

void answer_cache_add(struct answer_cache *cache, const struct buffer *request, struct answer *answer) {
    while (cache->entries.count >= ENTRY_LIMIT || cache->bytes > BYTE_LIMIT) {
        struct cache_entry *oldest = cache->entries.items[0];
        cache->bytes -= answer_size(oldest->answer);
        list_remove(&cache->entries, oldest);
        entry_destroy(oldest);
    }
    struct cache_entry *entry = memory_alloc(sizeof *entry);
    *entry = (struct cache_entry){digest_of(request), answer_retain(answer)};
    cache->bytes += answer_size(entry->answer);
    list_push(&cache->entries, entry);
}

void answer_cache_deinit(struct answer_cache *cache) {
    list_deinit(&cache->entries, entry_destroy);
    cache->bytes = 0;
}
