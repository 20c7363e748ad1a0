#include "features/debugger/detours.h"

#include "patch/code/redirect.h"

#include <string.h>

struct detour {
    uint64_t slot, before, during; /* the redirection's word, and its two values */
    struct machine_code filling;   /* what was in the room */
};

/* After an undo, the room holds the jump that the copy got when it was replaced. */
static bool is_room_free(struct pages *memory, const struct definition *code, struct detour *detour) {
    struct machine_code *filling = &detour->filling;
    const void *built = image_bytes(code->image, filling->address, filling->size);
    return built && pages_read(memory, filling->address, filling->bytes, filling->size) &&
           memcmp(built, filling->bytes, filling->size) == 0;
}

bool detours_add(struct detours *detours, struct pages *memory, const struct identity *function, uint64_t landing) {
    const struct definition *code = function->current;
    struct machine_code call = {0};
    struct detour detour = {.slot = redirect_slot(function), .during = redirect_call_before(code, landing, &call)};
    detour.filling = call;
    /* A function that is being skipped after a crash leads elsewhere. */
    if (!detour.during || !pages_read(memory, detour.slot, &detour.before, sizeof detour.before) ||
        detour.before < code->address || detour.before > redirect_body(function) ||
        !is_room_free(memory, code, &detour))
        return false;
    pages_write(memory, call.address, call.bytes, call.size);
    pages_write(memory, detour.slot, &detour.during, sizeof detour.during);
    list_push(&detours->made, detour);
    return true;
}

/* A thread that has just jumped into the room finds no-ops there. */
void detours_remove(struct detours *detours, struct pages *memory) {
    const struct detour *made = detours->made.items;
    for (size_t i = 0; i < detours->made.count; i++) {
        uint64_t target;
        if (!pages_read(memory, made[i].slot, &target, sizeof target) || target != made[i].during)
            continue;
        pages_write(memory, made[i].slot, &made[i].before, sizeof made[i].before);
        pages_write(memory, made[i].filling.address, made[i].filling.bytes, made[i].filling.size);
    }
    detours_deinit(detours);
}

void detours_deinit(struct detours *detours) {
    list_clear(&detours->made);
}
