/* Writes types as source for lldb's expressions, in their newest layout.
 *
 * lldb can't be told which module's type a name means. But an expression may begin with declarations of its own, and
 * they hide all others. So each type that has changed is declared there, and each that leads to one; the rest go by
 * their names. */
#pragma once

#include "base/buffer.h"
#include "binary/types/reader.h"
#include "features/debugger/history.h"

DEFINE_LIST(declared_type_list, struct declared_type *);
DEFINE_MAP(declared_type_by_number, uint64_t, struct declared_type *);

/* Fill the first two and zero the rest. */
struct declarations {
    struct program *program;
    const struct history *history;
    struct types types; /* that callers read theirs from, too */
    struct declared_type_by_number entries;
    struct declared_type_list order;
    struct string_list unfinished; /* the names of the types that are being written */
    struct buffer forward, text;
};

void declarations_deinit(struct declarations *declarations);

/* Whether the type, or one that it holds or points at, is no longer what the game's objects look like. */
bool declarations_is_stale(struct declarations *declarations, struct type *type);
/* Whether it, or one of those, has ever changed. */
bool declarations_has_changed(struct declarations *declarations, struct type *type);
/* How to write a declaration of `name`, which may be "" or such as "*", with that type. What that needs is added to
 * `forward` and `text`, which must come first in that order. The caller frees the result. */
char *declarations_spell(struct declarations *declarations, struct type *type, const char *name);
