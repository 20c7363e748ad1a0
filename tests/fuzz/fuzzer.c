/* libFuzzer's way in. GRAFT_FUZZ_TARGET names the target. */
#include "base/memory.h"
#include "base/text.h"
#include "fuzz/targets.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

static const struct fuzz_target *choose_target(void) {
    text_use_utf8();
    signal(SIGPIPE, SIG_IGN);
    for (const struct fuzz_target *target = fuzz_targets; target->name; target++)
        if (string_equal(target->name, getenv("GRAFT_FUZZ_TARGET")))
            return target;
    fputs("GRAFT_FUZZ_TARGET names no target of tests/fuzz/targets.c.\n", stderr);
    exit(2);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) { // NOLINT(readability-identifier-naming): libFuzzer's
    static const struct fuzz_target *target;
    if (!target)
        target = choose_target();
    target->run((const char *)bytes, size);
    return 0;
}
