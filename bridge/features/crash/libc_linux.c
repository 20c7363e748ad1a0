#include "features/crash/libc.h"

#include "base/memory.h"

#include <string.h>

enum {
    MESSAGE_LIMIT = 2048 /* glibc maps a whole page for its abort message */
};

/* Functions that hold a lock or leave state half changed. stdio is not among them, because the runtime releases the
 * locks of streams. */
static const struct {
    const char *symbols; /* for symbol_is_listed() */
    const char *reason;
} unsafe_functions[] = {
    {" malloc free cfree calloc realloc reallocarray memalign aligned_alloc posix_memalign valloc pvalloc ",
     "it is inside the allocator, so the heap may be damaged or locked"},
    {" dlopen dlmopen dlclose dlsym dlvsym dladdr dl_iterate_phdr ", "it is inside the loader, which holds a lock"},
    {" exit quick_exit ", "the game is already exiting"},
    {" fork setenv unsetenv putenv setlocale newlocale tzset mktime timelocal syslog vsyslog getaddrinfo ",
     "it is inside a function of the C library that holds a lock"},
};

bool frame_is_in_libc(const struct frame *frame) {
    return frame->image &&
           (string_starts_with(frame->image->name, "libc.so") || string_starts_with(frame->image->name, "libc-2."));
}

bool symbol_is_listed(const char *names, const char *symbol) {
    if (string_starts_with(symbol, "__libc_"))
        symbol += strlen("__libc_");
    symbol += strspn(symbol, "_");
    size_t length = strlen(symbol);
    for (const char *at = names; length && (at = strstr(at + 1, symbol));)
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

const char *libc_why_unsafe(const char *symbol) {
    for (size_t i = 0; i < sizeof unsafe_functions / sizeof *unsafe_functions; i++)
        if (symbol_is_listed(unsafe_functions[i].symbols, symbol))
            return unsafe_functions[i].reason;
    return NULL;
}

/* Before libc aborts, it leaves what it has printed at __abort_msg, after a 32-bit size. Null if there is nothing. */
static char *read_abort_message(const struct crash_context *crash) {
    struct image *libc = crash->stack.frames[0].image;
    const struct symbol *symbol = libc ? image_global(libc, "__abort_msg") : NULL;
    uint64_t address = 0;
    char text[MESSAGE_LIMIT + 1] = {0};
    if (!symbol || !game_read(crash->game, symbol->address + libc->bias, &address, sizeof address) || !address ||
        !game_read(crash->game, address + sizeof(uint32_t), text, MESSAGE_LIMIT))
        return NULL;
    const char *assertion = strstr(text, "Assertion `");
    const char *start = assertion ? assertion : text;
    size_t length = strcspn(start, "\n");
    return memory_copy(start, length - (length && start[length - 1] == '.'));
}

/* If the game called abort() itself, the message that libc holds is that of an earlier crash. */
static bool libc_has_aborted(const struct crash_context *crash) {
    const struct frame *frames = crash->stack.frames;
    for (size_t i = 0; i + 1 < crash->stack.count && frame_is_in_libc(&frames[i]); i++)
        if (string_equal(frame_symbol(&frames[i]), "abort"))
            return frame_is_in_libc(&frames[i + 1]);
    return false;
}

char *libc_abort_message(const struct crash_context *crash) {
    return libc_has_aborted(crash) ? read_abort_message(crash) : NULL;
}
