#include "features/crash/hazard.h"

#include "base/memory.h"

#include <string.h>

static const char in_allocator[] = "it is inside the allocator, so the heap may be damaged or locked";

/* libc's streams are missing here because the runtime gives their locks back. */
static const struct {
    const char *symbols; /* between spaces, without the prefixes that libc's aliases have */
    const char *reason;
} hazards[] = {
    {" malloc free cfree calloc realloc reallocarray memalign aligned_alloc posix_memalign valloc pvalloc ",
     in_allocator},
    {" dlopen dlmopen dlclose dlsym dlvsym dladdr dl_iterate_phdr ", "it is inside the loader, which holds a lock"},
    {" exit quick_exit ", "the game is already exiting"},
    {" fork setenv unsetenv putenv setlocale newlocale tzset mktime timelocal syslog vsyslog getaddrinfo ",
     "it is inside a function of the C library that holds a lock"},
};

static bool is_listed(const char *symbols, const char *symbol) {
    if (string_starts_with(symbol, "__libc_"))
        symbol += strlen("__libc_");
    symbol += strspn(symbol, "_");
    size_t length = strlen(symbol);
    for (const char *at = symbols; length && (at = strstr(at + 1, symbol));)
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

/* The parts of the runtime that the game runs through, and that keep no state meanwhile. */
static bool is_passage(const struct scene *scene, const struct frame *frame, const char *symbol) {
    return (frame->site >= scene->state.guard_start && frame->site < scene->state.guard_end) ||
           (frame->site >= scene->resume_code[0] && frame->site < scene->resume_code[1]) ||
           is_listed(" graft_guard skip_stubs run_set_up set_up_has_returned pthread_mutex_lock pthread_mutex_trylock "
                     "pthread_mutex_unlock "
                     "mtx_lock mtx_unlock ",
                     symbol);
}

static const char *hazard_in(const struct scene *scene, const struct frame *frame) {
    const char *symbol = frame_symbol(frame);
    if (!symbol[0])
        return NULL;
    if (scene->crash.signal == SIGABRT && (strstr(symbol, "__sanitizer") || string_starts_with(symbol, "__asan_")))
        return "a sanitizer has reported an error, and can't go on";
    for (size_t i = 0; i < sizeof hazards / sizeof *hazards; i++)
        if (is_listed(hazards[i].symbols, symbol))
            return hazards[i].reason;
    if (frame->image->is_runtime && !is_passage(scene, frame, symbol))
        return "it is inside Graft's runtime";
    return NULL;
}

struct hazard hazard_find(const struct scene *scene) {
    if (scene->crash.in_allocator)
        return (struct hazard){0, in_allocator};
    const struct frame *frames = scene->stack.frames;
    struct hazard found = {scene->stack.count, NULL};
    /* The runtime's malloc() makes a full stack overflow before the allocator is entered. */
    size_t first = 0;
    while (scene->overflowed && first < scene->stack.count && frames[first].image && frames[first].image->is_runtime)
        first++;
    for (size_t i = first; i < scene->stack.count && !found.reason; i++) {
        if (i && frames[i].interrupted)
            found = (struct hazard){i, "it is in a signal handler, which may have interrupted anything"};
        else if (!i || frames[i].site != frames[i - 1].site)
            found.reason = hazard_in(scene, &frames[i]);
        found.frame = found.reason ? i : found.frame;
    }
    return found;
}

/* A thread that waits in a system call won't move on by itself. */
bool hazard_is_mid_library(const struct scene *scene) {
    const struct frame *top = &scene->stack.frames[0];
    if (top->image && !top->image->is_runtime && !frame_is_in_libc(top) && program_unit_at(scene->program, top->site))
        return false;
    return !frame_is_at_system_call(top, game_memory(scene->game));
}
