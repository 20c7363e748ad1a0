#include "game/stack_room.h"

#include "base/file.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

enum {
    SMALL_FRAME = 4096,
    MAPS_LIMIT = 64 << 20,
    KERNEL_GAP = 1 << 20, /* that Linux keeps free below a stack that grows */
    USUAL_STACK = 8 << 20
};

struct mapping {
    uint64_t floor; /* the end of the mapping below */
    uint64_t start, end;
    bool grows;
};

static struct mapping find_mapping(pid_t pid, uint64_t address) {
    struct mapping mapping = {0};
    struct buffer text = {0};
    char *path = string_format("/proc/%d/maps", (int)pid), *rest = NULL;
    file_read(path, MAPS_LIMIT, &text);
    char *lines = buffer_release(&text);
    for (char *line = strtok_r(lines, "\n", &rest); line && mapping.end <= address;
         line = strtok_r(NULL, "\n", &rest)) {
        mapping = (struct mapping){.floor = mapping.end, .start = strtoull(line, &line, 16)};
        mapping.end = strtoull(line + 1, &line, 16);
        mapping.grows = !strchr(line, '/') && strstr(line, "[stack]");
    }
    free(lines);
    free(path);
    return mapping;
}

bool stack_room_make(void *game, uint64_t address, uint64_t size) {
    if (size < SMALL_FRAME)
        return true;
    pid_t pid = game_hello(game)->pid;
    struct mapping stack = find_mapping(pid, address);
    struct rlimit limit;
    if (!stack.grows || prlimit(pid, RLIMIT_STACK, NULL, &limit) != 0)
        return address > stack.start && address < stack.end && address - stack.start > 2 * size;
    uint64_t used = stack.end - address, wanted = used + size + USUAL_STACK;
    uint64_t most =
        stack.end - stack.floor - KERNEL_GAP < limit.rlim_max ? stack.end - stack.floor - KERNEL_GAP : limit.rlim_max;
    struct rlimit raised = {wanted < most ? wanted : most, limit.rlim_max};
    if (size > USUAL_STACK / 64 && raised.rlim_cur > limit.rlim_cur && prlimit(pid, RLIMIT_STACK, &raised, NULL) == 0)
        limit = raised;
    return limit.rlim_cur > used + size + (size < KERNEL_GAP ? size : KERNEL_GAP);
}
