#include "patch/code/cpp/guards.h"

#include "base/memory.h"
#include "patch/code/match_index.h"

#include <stdlib.h>
#include <string.h>

struct match *match_guarded_by(const struct match *guard) {
    if (!string_starts_with(guard->fresh->key, "_ZGV"))
        return NULL;
    const char *rest = guard->fresh->key + strlen("_ZGV");
    char *name = string_format("_Z%s", rest);
    struct match *match = match_index_by_key(guard->unit->index, name);
    free(name);
    /* Outside namespaces, a variable's own name is not mangled. */
    return match ? match : match_index_by_key(guard->unit->index, rest + strspn(rest, "0123456789"));
}

struct match *match_guard_of(const struct match *variable) {
    const char *key = variable->fresh->key;
    char *name =
        string_starts_with(key, "_Z") ? string_format("_ZGV%s", key + 2) : string_format("_ZGV%zu%s", strlen(key), key);
    struct match *match = match_index_by_key(variable->unit->index, name);
    free(name);
    return match;
}
