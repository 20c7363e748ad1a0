/* Every function of the game is built with room for a jump at its entry: see struct entry_room. The room is looked for
 * in the image's file, since in the game a debugger's breakpoint or an earlier redirection may cover it. */
#include "patch/code/redirect.h"

static bool find_room(struct image *image, uint64_t entry, struct entry_room *room) {
    return arch_find_entry_room(image_memory(image), entry, room);
}

bool redirect_has_room(struct image *image, uint64_t entry) {
    struct entry_room room;
    return find_room(image, entry, &room);
}

static bool redirect(struct commit *commit, struct image *image, uint64_t entry, uint64_t target) {
    struct entry_room room;
    if (!find_room(image, entry, &room))
        return false;
    commit_write_code(commit, arch_room_far_jump(&room, target));
    commit_write_code(commit, arch_room_short_jump(&room));
    return true;
}

bool redirect_is_possible(const struct identity *function) {
    return redirect_has_room(function->home, function->address);
}

bool redirect_is_under(struct image *image, uint64_t entry, uint64_t address) {
    struct entry_room room;
    return find_room(image, entry, &room) && arch_room_is_in_use(&room, address);
}

bool redirect_function(struct commit *commit, const struct identity *function, uint64_t target) {
    if (!function->hook)
        return redirect(commit, function->home, function->address, target);
    commit_write(commit, function->hook, &target, sizeof target);
    return true;
}

void redirect_copy(struct commit *commit, const struct definition *copy, uint64_t target) {
    redirect(commit, copy->image, copy->address, target);
}

uint64_t redirect_slot(const struct identity *function) {
    struct entry_room room;
    if (function->hook)
        return function->hook;
    return find_room(function->home, function->address, &room) ? room.slot : 0;
}

uint64_t redirect_call_before(const struct definition *copy, uint64_t callee, struct machine_code *code) {
    struct entry_room room;
    if (!find_room(copy->image, copy->address, &room))
        return 0;
    *code = arch_room_call(&room, callee);
    return code->size ? room.far_jump : 0;
}

uint64_t redirect_body(const struct identity *function) {
    const struct definition *current = function->current;
    struct entry_room room;
    return find_room(current->image, current->address, &room) ? room.body : current->address;
}
