#include "patch/data/pointer_hints.h"

#include "base/memory.h"
#include "wire/migration.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static bool is_one_of(const char *word, const char *const *words) {
    for (; *words; words++)
        if (strcasecmp(word, *words) == 0)
            return true;
    return false;
}

/* `bufend` and `endpos` do, but neither `defender` nor `friend`. */
static bool word_means_end(const char *word) {
    static const char *const stems[] = {"end", "finish", "limit", "cap"};
    static const char *const others[] = {"append",   "backend",  "bend",      "blend",  "defend",  "endgame",
                                         "ending",   "endless",  "endurance", "extend", "fiend",   "friend",
                                         "frontend", "handicap", "legend",    "send",   "suspend", NULL};
    size_t length = strlen(word);
    bool has_stem = strcasecmp(word, "capacity") == 0;
    for (size_t i = 0; i < sizeof stems / sizeof *stems; i++) {
        size_t size = strlen(stems[i]);
        has_stem |= length >= size && (strcasecmp(word + length - size, stems[i]) == 0 ||
                                       (!string_equal(stems[i], "cap") && strncasecmp(word, stems[i], size) == 0));
    }
    return has_stem && !is_one_of(word, others);
}

/* Words are runs of letters, and a capital after a small letter begins one. */
static bool name_means_end(const char *name) {
    bool found = false;
    while (*name && !found) {
        size_t length = 0;
        while (isalpha((unsigned char)name[length]) &&
               !(length && isupper((unsigned char)name[length]) && islower((unsigned char)name[length - 1])))
            length++;
        char *word = memory_copy(name, length);
        found = word_means_end(word);
        free(word);
        name += length ? length : 1;
    }
    return found;
}

unsigned pointer_hints(const char *name, const struct type *holder) {
    static const char *const strides[] = {"stride", "elem", "item_size", "itemsize"};
    unsigned hints = string_equal(name, "_M_finish") ? WIRE_HINT_VECTOR_END : 0;
    if (name && name_means_end(name))
        hints |= WIRE_HINT_END;
    for (size_t i = 0; holder && i < holder->member_count; i++) {
        const struct member *member = &holder->members[i];
        for (size_t j = 0; member->name && member->type->kind == TYPE_SCALAR && j < sizeof strides / sizeof *strides;
             j++)
            if (strcasestr(member->name, strides[j]))
                hints |= WIRE_HINT_STORAGE;
    }
    return hints;
}
