#include "build/compile/preamble/sharing.h"

#include "base/file.h"
#include "base/memory.h"

#include <stdlib.h>

enum {
    SHARED_LIMIT = 8,
    PLENTY = 8, /* with this many users, a longer preamble is better than a shorter one with more */
};

static size_t users_of(const struct number_by_number *users, const struct cut *cut) {
    return map_get(users, cut->key);
}

/* Each cut has at most the users of the one before it. */
static const struct cut *choose_cut(const struct number_by_number *users, const struct outline *outline,
                                    size_t needed) {
    const struct cut *best = NULL;
    for (size_t i = 0; i < outline->cuts.count; i++) {
        const struct cut *cut = &outline->cuts.items[i];
        size_t count = users_of(users, cut);
        if (count >= needed && (!best || count >= PLENTY || count == users_of(users, best)))
            best = cut;
    }
    return best;
}

static void read_outline(struct outline *outline, const struct command *command, struct number_by_number *users) {
    struct buffer text = {0};
    if (file_read(command->file, SOURCE_SIZE_LIMIT, &text))
        outline_init(outline, command, buffer_string(&text));
    buffer_deinit(&text);
    for (size_t i = 0; i < outline->cuts.count; i++) {
        const struct cut *cut = &outline->cuts.items[i];
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): the map holds counts */
        map_put(users, cut->key, (users_of(users, cut) + 1));
    }
}

void sharing_build_preambles(struct preamble_set *set, const struct command_list *commands, size_t width) {
    /* A preamble costs more than a compile, and helps none of the compiles that start beside it. */
    size_t needed = width + 3;
    if (commands->count < needed)
        return;
    struct outline *outlines = memory_alloc(commands->count * sizeof *outlines);
    struct number_by_number users = {0};
    struct number_set chosen = {0};
    for (size_t i = 0; i < commands->count; i++)
        read_outline(&outlines[i], commands->items[i], &users);
    bool waited = false;
    for (size_t i = 0; i < commands->count; i++) {
        const struct cut *cut = chosen.count < SHARED_LIMIT ? choose_cut(&users, &outlines[i], needed) : NULL;
        if (cut && !set_contains(&chosen, cut->key)) {
            set_add(&chosen, cut->key);
            const struct preamble *known = preamble_set_look_up(set, commands->items[i], cut->key, false);
            if (!known || known->compile) {
                /* A preamble is not trusted with a header that was saved within the tick in which it began. */
                if (!waited)
                    stamp_await_tick();
                waited = true;
                preamble_set_build(set, (struct compile_request){.command = commands->items[i]}, &outlines[i], cut);
            }
        }
        outline_deinit(&outlines[i]);
    }
    set_clear(&chosen);
    map_clear(&users);
    free(outlines);
}
