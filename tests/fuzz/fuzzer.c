/* libFuzzer's way in. GRAFT_FUZZ_TARGET names the target. */
#include "base/memory.h"
#include "base/text.h"
#include "fuzz/targets.h"

#include <elf.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    WINDOW = 8
};

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t room);

static const struct fuzz_target *choose_target(void) {
    text_use_utf8();
    signal(SIGPIPE, SIG_IGN);
    for (const struct fuzz_target *target = fuzz_targets; target->name; target++)
        if (string_equal(target->name, getenv("GRAFT_FUZZ_TARGET")))
            return target;
    fputs("GRAFT_FUZZ_TARGET names no target of tests/fuzz/targets.c.\n", stderr);
    exit(2);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    static const struct fuzz_target *target;
    if (!target)
        target = choose_target();
    target->run((const char *)bytes, size);
    return 0;
}

/* An object whose bytes have shifted is refused at once, so it is changed in place, a few bytes at a time. */
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed) {
    if (size <= sizeof(Elf64_Ehdr) || memcmp(bytes, ELFMAG, SELFMAG) != 0)
        return LLVMFuzzerMutate(bytes, size, room);
    for (int changes = 1 + rand_r(&seed) % 4; changes > 0; changes--) {
        size_t width = 1 + (size_t)rand_r(&seed) % WINDOW;
        LLVMFuzzerMutate(bytes + SELFMAG + (size_t)rand_r(&seed) % (size - SELFMAG - width), width, width);
    }
    return size;
}
