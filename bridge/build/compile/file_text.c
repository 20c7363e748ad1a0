#include "build/compile/file_text.h"

#include "base/memory.h"

#include <string.h>

uint64_t file_texts_hash(const struct file_text_list *texts) {
    uint64_t hash = 0;
    for (size_t i = 0; i < texts->count; i++) {
        hash = memory_hash(hash, texts->items[i].path, strlen(texts->items[i].path));
        hash = memory_hash(hash, texts->items[i].text, strlen(texts->items[i].text));
    }
    return hash;
}
