/* -fpatchable-function-entry=16,14 leaves 14 NOPs before a function and two at its entry. They become:
 *
 *     entry - 14   the target, 8 bytes
 *     entry - 6    jmp *-14(%rip)
 *     entry        jmp entry - 6
 *
 * With -fcf-protection an endbr64 stands at the entry, and the short jump follows it. clang's -fsanitize=undefined
 * puts eight bytes that describe the function's type just before the entry, and the 14 NOPs before those. The room is
 * looked for in the file, since in the game a debugger's breakpoint or an earlier redirection may cover it. */
#include "binary/arch/instruction.h"
#include "patch/code/redirect.h"

#include <string.h>

enum {
    BEFORE = REDIRECT_ROOM,
    LONG_JUMP_SIZE = 6,
    SHORT_JUMP_SIZE = 2,
    ENDBR_SIZE = 4,
    TYPE_TAG_SIZE = 8,
    NOP = 0x90
};

static int type_tag_size(struct image *image, uint64_t entry) {
    const unsigned char *tag = image_bytes(image, entry - TYPE_TAG_SIZE, TYPE_TAG_SIZE);
    return tag && memcmp(tag, "\xfe\xca\x05\xc1", 4) == 0 ? TYPE_TAG_SIZE : 0;
}

/* The distance from the entry to the two NOPs, or -1 if there is no room. */
static int find_room(struct image *image, uint64_t entry) {
    size_t lead = BEFORE + (size_t)type_tag_size(image, entry);
    const unsigned char *before = image_bytes(image, entry - lead, lead + SHORT_JUMP_SIZE);
    if (!before)
        return -1;
    for (int i = 0; i < BEFORE; i++)
        if (before[i] != NOP)
            return -1;
    int skip = (int)instruction_landing_size(image_bytes(image, entry, ENDBR_SIZE + SHORT_JUMP_SIZE));
    return instruction_is_entry_room(before + lead + skip) ? skip : -1;
}

bool redirect_has_room(struct image *image, uint64_t entry) {
    return find_room(image, entry) >= 0;
}

static bool redirect(struct commit *commit, struct image *image, uint64_t entry, uint64_t target) {
    int skip = find_room(image, entry);
    if (skip < 0)
        return false;
    unsigned char before[BEFORE + SHORT_JUMP_SIZE] = {[8] = 0xff, 0x25, 0xf2, 0xff, 0xff, 0xff};
    unsigned char *jump = before + BEFORE;
    memcpy(before, &target, sizeof target);
    jump[0] = 0xeb;
    int tag = type_tag_size(image, entry);
    jump[1] = (unsigned char)-(LONG_JUMP_SIZE + tag + skip + SHORT_JUMP_SIZE);
    commit_write(commit, entry - (uint64_t)tag - BEFORE, before, BEFORE);
    commit_write(commit, entry + (uint64_t)skip, jump, SHORT_JUMP_SIZE);
    return true;
}

bool redirect_is_possible(const struct identity *function) {
    return find_room(function->home, function->address) >= 0;
}

bool redirect_is_under(struct image *image, uint64_t entry, uint64_t address) {
    /* Without the endbr64 the jump's second byte is F8, a harmless clc. */
    return address == entry + ENDBR_SIZE + 1 && find_room(image, entry) == ENDBR_SIZE;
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
    return function->hook ? function->hook
                          : function->address - (uint64_t)type_tag_size(function->home, function->address) - BEFORE;
}

/* A redirection's first 14 bytes, with `call` in place of `jmp`. */
uint64_t redirect_call_before(const struct definition *copy, uint64_t callee, unsigned char code[REDIRECT_ROOM]) {
    static const unsigned char call[LONG_JUMP_SIZE] = {0xff, 0x15, 0xf2, 0xff, 0xff, 0xff};
    memcpy(code, &callee, sizeof callee);
    memcpy(code + sizeof callee, call, sizeof call);
    bool has_room = find_room(copy->image, copy->address) >= 0 && !type_tag_size(copy->image, copy->address);
    return has_room ? copy->address - LONG_JUMP_SIZE : 0;
}

uint64_t redirect_body(const struct identity *function) {
    const struct definition *current = function->current;
    int skip = find_room(current->image, current->address);
    return current->address + (skip < 0 ? 0 : (uint64_t)skip + SHORT_JUMP_SIZE);
}
