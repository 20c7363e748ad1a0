#include "fuzz/targets.h"

#include "base/memory.h"

const struct fuzz_target fuzz_targets[] = {
    {"command", fuzz_command},
    {"response-file", fuzz_response_file},
    {"dependencies", fuzz_dependencies},
    {"ninja-log", fuzz_ninja_log},
    {"database", fuzz_database},
    {"compiler-output", fuzz_compiler_output},
    {"framing", fuzz_framing},
    {"game-messages", fuzz_game_messages},
    {"requests", fuzz_requests},
    {"object", fuzz_object},
    {0},
};

char *fuzz_confine(const char *bytes, size_t size) {
    char *copy = memory_copy(bytes, size);
    for (size_t i = 0; i < size; i++)
        if (copy[i] == '/')
            copy[i] = '_';
    return copy;
}
