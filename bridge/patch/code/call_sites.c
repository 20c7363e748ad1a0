/* A direct call reaches across its own image, but not as far as a shared library. So the calls are pointed at a
 * far jump nearby, the relay. Relays go where the image's code ends, in the unused rest of its last page. */
#include "patch/code/call_sites.h"

#include "binary/elf/code.h"
#include "patch/code/redirect.h"

#include <string.h>

enum {
    PAGE_BYTES = 4096
};

/* A jump counts too, as the optimizer makes one of a call at a function's end. */
static void find_in_function(struct image *image, uint64_t start, uint64_t callee, struct number_list *sites) {
    struct code code;
    code_init(&code, image, start);
    for (const struct instruction *call = code.instructions; call < code.instructions + code.count; call++)
        if (call->target == callee && arch_can_retarget(call))
            list_push(sites, call->address + call->size);
    code_deinit(&code);
}

void call_sites_find(struct image *image, uint64_t callee, struct number_list *sites) {
    size_t count;
    const struct symbol *symbols = image_symbols(image, &count);
    for (const struct symbol *symbol = symbols; symbol < symbols + count; symbol++) {
        uint64_t start = image->bias + symbol->address;
        bool is_game_code = symbol->type == STT_FUNC && redirect_has_room(image, start);
        const unsigned char *code = is_game_code ? image_bytes(image, start, symbol->size) : NULL;
        if (code && arch_may_call(code, symbol->size, start, callee))
            find_in_function(image, start, callee, sites);
    }
}

uint64_t call_sites_find_relay(struct image *image, size_t index) {
    size_t relay_size = arch_far_jump(0, 0).size;
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(image->elf, i, &segment); i++) {
        if (segment.p_type != PT_LOAD || !(segment.p_flags & PF_X))
            continue;
        uint64_t end = image->bias + segment.p_vaddr + segment.p_memsz, spare = -end % PAGE_BYTES;
        return (index + 1) * relay_size <= spare ? end + index * relay_size : 0;
    }
    return 0;
}

void call_sites_write_relay(struct commit *commit, uint64_t relay, uint64_t target) {
    commit_write_code(commit, arch_far_jump(relay, target));
}

bool call_sites_relay_leads_to(const struct target_memory *memory, uint64_t relay, uint64_t target) {
    struct machine_code jump = arch_far_jump(relay, target), live;
    return target_read(memory, relay, live.bytes, jump.size) && memcmp(live.bytes, jump.bytes, jump.size) == 0;
}

void call_sites_point_at(struct commit *commit, const struct number_list *sites, uint64_t callee) {
    for (size_t i = 0; i < sites->count; i++)
        commit_write_code(commit, arch_retarget(sites->items[i], callee));
}
