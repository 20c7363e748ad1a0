/* Writes types as source for lldb's expressions, in their newest layout.
 *
 * lldb can't be told which module's type a name means. But an expression may begin with declarations of its own, and
 * they hide all others. So each type that has changed is declared there, and each that leads to one; the rest go by
 * their names. */
#pragma once

#include "base/buffer.h"
#include "binary/types/reader.h"
#include "features/debugger/type_history.h"

DEFINE_LIST(declared_type_list, struct declared_type *);
DEFINE_MAP(declared_type_by_number, uint64_t, struct declared_type *);

/* The declarations for one expression. Fill in `program` and `history`, and zero the rest. */
struct declarations {
    struct program *program;
    const struct type_history *history;
    struct types types; /* callers read their types from here, too */
    struct declared_type_by_number entries;
    struct declared_type_list order;
    struct string_list unfinished; /* the names of the types that are being written */
    struct buffer forward, text;
};

void declarations_deinit(struct declarations *declarations);

/* Whether the type, or one that it holds or points at, is no longer what the game's objects look like. */
bool declarations_is_stale(struct declarations *declarations, struct type *type);
/* Whether the type, or one that it holds or points at, has ever changed. */
bool declarations_has_changed(struct declarations *declarations, struct type *type);
/* Returns the source that declares `name` with this type, which the caller frees. `name` may be a declarator such as
 * "*", or empty. The types that the source needs are added to `forward` and `text`; both must come before it in the
 * expression, in that order. */
char *declarations_spell(struct declarations *declarations, struct type *type, const char *name);
