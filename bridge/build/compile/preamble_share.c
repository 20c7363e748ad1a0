/* An edit to a header has many units compiled at once, and most of each compile goes into the same leading includes,
 * the edited header often among them. So those are precompiled first, in the foreground. Nothing waits for that: the
 * other processors begin with plain compiles, and the units that are still queued when it is ready get the preamble. */
#include "base/file.h"
#include "base/memory.h"
#include "build/compile/job.h"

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
    for (size_t i = 0; i < outline_cut_count(outline); i++) {
        const struct cut *cut = outline_cut(outline, i);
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
    for (size_t i = 0; i < outline_cut_count(outline); i++) {
        const struct cut *cut = outline_cut(outline, i);
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): the map holds counts */
        map_put(users, cut->key, (users_of(users, cut) + 1));
    }
}

void compiler_share(struct compiler *compiler, const struct command_list *commands) {
    /* It costs more than a compile, and helps none of those that start beside it. */
    size_t needed = compiler->foreground.width + 3;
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
            const struct preamble *known = preamble_look_up(compiler, commands->items[i], cut->key, false);
            if (!known || known->build) {
                /* A preamble is not trusted with a header that was saved within the tick in which it began. */
                if (!waited)
                    stamp_await_tick();
                waited = true;
                preamble_build(compiler, (struct compile_request){.command = commands->items[i]}, &outlines[i], cut);
            }
        }
        outline_deinit(&outlines[i]);
    }
    set_clear(&chosen);
    map_clear(&users);
    free(outlines);
}
