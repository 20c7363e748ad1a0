/* The front end's latest answers, each under the encoded request that it answers. A zeroed cache is empty. */
#pragma once

#include "base/list.h"
#include "source/answer.h"

DEFINE_LIST(cache_entry_list, struct cache_entry *);

struct answer_cache {
    struct cache_entry_list entries; /* the least recently used first */
    size_t bytes;
};

/* Null if there is none. It lasts until the next answer_cache_add(). */
struct answer *answer_cache_find(struct answer_cache *cache, const struct buffer *request);
/* Retains the answer. */
void answer_cache_add(struct answer_cache *cache, const struct buffer *request, struct answer *answer);
void answer_cache_deinit(struct answer_cache *cache);
