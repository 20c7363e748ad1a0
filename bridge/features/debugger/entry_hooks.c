#include "features/debugger/entry_hooks.h"

#include "patch/code/redirect.h"

#include <string.h>

struct entry_hook {
    uint64_t slot, before, during; /* the redirection's word, and its two values */
    struct machine_code original;  /* what was in the room */
};

/* Whether the room still has the bytes that it was linked with. After an undo it has not: it holds the jump that was
 * written when this code was replaced. */
static bool is_room_free(struct pages *memory, const struct definition *code, struct entry_hook *hook) {
    struct machine_code *original = &hook->original;
    const void *built = image_bytes(code->image, original->address, original->size);
    return built && pages_read(memory, original->address, original->bytes, original->size) &&
           memcmp(built, original->bytes, original->size) == 0;
}

bool entry_hooks_add(struct entry_hooks *hooks, struct pages *memory, const struct identity *function,
                     uint64_t landing) {
    const struct definition *code = function->current;
    struct machine_code call = {0};
    struct entry_hook hook = {.slot = redirect_slot(function), .during = redirect_call_before(code, landing, &call)};
    hook.original = call;
    /* A function that is being skipped after a crash leads elsewhere. */
    if (!hook.during || !pages_read(memory, hook.slot, &hook.before, sizeof hook.before) ||
        hook.before < code->address || hook.before > redirect_body(function) || !is_room_free(memory, code, &hook))
        return false;
    pages_write(memory, call.address, call.bytes, call.size);
    pages_write(memory, hook.slot, &hook.during, sizeof hook.during);
    list_push(&hooks->made, hook);
    return true;
}

/* This is safe for a thread that has just jumped into the room: it finds no-ops there, which lead into the function. */
void entry_hooks_remove(struct entry_hooks *hooks, struct pages *memory) {
    const struct entry_hook *made = hooks->made.items;
    for (size_t i = 0; i < hooks->made.count; i++) {
        uint64_t target;
        if (!pages_read(memory, made[i].slot, &target, sizeof target) || target != made[i].during)
            continue;
        pages_write(memory, made[i].slot, &made[i].before, sizeof made[i].before);
        pages_write(memory, made[i].original.address, made[i].original.bytes, made[i].original.size);
    }
    entry_hooks_deinit(hooks);
}

void entry_hooks_deinit(struct entry_hooks *hooks) {
    list_clear(&hooks->made);
}
