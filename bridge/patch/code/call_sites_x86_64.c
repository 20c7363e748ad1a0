/* A direct call ends with a distance of 32 bits, which doesn't reach a shared library. So the calls are pointed at a
 * far jump nearby, the relay. Relays go where the image's code ends, in the unused rest of its last page. */
#include "patch/code/call_sites.h"

#include "binary/arch/instruction.h"
#include "patch/code/redirect.h"

#include <string.h>

enum {
    PAGE_BYTES = 4096,
    DISTANCE_SIZE = sizeof(int32_t)
};

/* Much quicker than decoding, and right about nearly every function. */
static bool may_call(const unsigned char *code, uint64_t start, uint64_t size, uint64_t callee) {
    for (uint64_t end = DISTANCE_SIZE; end <= size; end++) {
        int32_t distance;
        memcpy(&distance, code + end - DISTANCE_SIZE, DISTANCE_SIZE);
        if (start + end + (uint64_t)(int64_t)distance == callee)
            return true;
    }
    return false;
}

/* A jump counts too, as the optimizer makes one of a call at a function's end. */
static void find_in_function(const unsigned char *code, uint64_t start, uint64_t size, uint64_t callee,
                             struct number_list *sites) {
    struct instruction instruction;
    for (uint64_t at = 0; at < size && instruction_decode(&instruction, code + at, size - at, start + at);) {
        at += instruction.size;
        if (instruction.target == callee && instruction.size > DISTANCE_SIZE)
            list_push(sites, (uint64_t){start + at});
    }
}

void call_sites_find(struct image *image, uint64_t callee, struct number_list *sites) {
    size_t count;
    const struct symbol *symbols = image_symbols(image, &count);
    for (const struct symbol *symbol = symbols; symbol < symbols + count; symbol++) {
        uint64_t start = image->bias + symbol->address;
        bool is_the_games = symbol->type == STT_FUNC && redirect_has_room(image, start);
        const unsigned char *code = is_the_games ? image_bytes(image, start, symbol->size) : NULL;
        if (code && may_call(code, start, symbol->size, callee))
            find_in_function(code, start, symbol->size, callee, sites);
    }
}

uint64_t call_sites_find_relay(struct image *image, size_t index) {
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(image->elf, i, &segment); i++) {
        if (segment.p_type != PT_LOAD || !(segment.p_flags & PF_X))
            continue;
        uint64_t end = image->bias + segment.p_vaddr + segment.p_memsz, spare = -end % PAGE_BYTES;
        return (index + 1) * INSTRUCTION_FAR_JUMP_SIZE <= spare ? end + index * INSTRUCTION_FAR_JUMP_SIZE : 0;
    }
    return 0;
}

void call_sites_write_relay(struct commit *commit, uint64_t relay, uint64_t target) {
    unsigned char jump[INSTRUCTION_FAR_JUMP_SIZE];
    instruction_write_far_jump(jump, target);
    commit_write(commit, relay, jump, sizeof jump);
}

void call_sites_point_at(struct commit *commit, const struct number_list *sites, uint64_t callee) {
    const uint64_t *ends = sites->items;
    for (size_t i = 0; i < sites->count; i++)
        commit_write(commit, ends[i] - DISTANCE_SIZE, &(int32_t){(int32_t)(callee - ends[i])}, DISTANCE_SIZE);
}
