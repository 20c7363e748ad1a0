/* Keeps a list of the suspended coroutines, whose calls are under way just as those of threads are.
 *
 * swapcontext() puts the context that it saves on the list, and it and setcontext() take off the one that they resume.
 * Both then jump to the real function and leave no frame, as a game may copy a coroutine's stack or resume it twice. So
 * nothing tells when a coroutine is dropped, or is resumed by the end of another: an entry counts only while its
 * memory still looks the part. The list is a hash table without a lock, in which a context is near its first slot. */
#include "core/core.h"
#include "core/libc_functions.h"
#include "core/machine_x86_64.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <sys/mman.h>

enum {
    SLOT_BITS = 14,
    SLOT_COUNT = 1 << SLOT_BITS,
    NEAR = 32
};

struct facts {
    uint64_t block; /* its stack, if that is a block from malloc() */
    stack_t linked; /* the stack of the coroutine that it switched to, if the end of that one resumes it */
};

struct table {
    ucontext_t *_Atomic contexts[SLOT_COUNT + NEAR];
    struct facts facts[SLOT_COUNT + NEAR];
};

struct function {
    void *start;
    size_t size;
};

// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names
extern __attribute__((visibility("hidden"))) const char __ehdr_start[], _end[];

static struct table *_Atomic table;
static atomic_bool has_lost_one;
static struct function real_make, real_swap, real_set;

static struct function find_function(enum libc_name name) {
    void *start = libc_function(name);
    Dl_info image;
    const Elf64_Sym *symbol = NULL;
    dladdr1(start, &image, (void **)&symbol, RTLD_DL_SYMENT);
    return (struct function){start, symbol ? symbol->st_size : 0};
}

/* A game may switch in a signal handler, where dladdr1() must not be called. */
__attribute__((constructor)) static void find_real_functions(void) {
    real_make = find_function(LIBC_MAKECONTEXT);
    real_swap = find_function(LIBC_SWAPCONTEXT);
    real_set = find_function(LIBC_SETCONTEXT);
}

static void *reserve(size_t size) {
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

static uint64_t stack_pointer_of(ucontext_t *context) {
    return (uint64_t)*context_register(context, WIRE_SP);
}

static bool stack_holds(stack_t stack, uint64_t address) {
    return address - (uint64_t)stack.ss_sp < stack.ss_size;
}

/* A suspended call still has its return address on top of its stack. */
static bool looks_suspended(size_t slot) {
    ucontext_t *context = table->contexts[slot];
    uint64_t block = table->facts[slot].block;
    if (!context || (block && !allocator_has_block(block)) || !libc_can_read((uint64_t)context, sizeof *context))
        return false;
    const greg_t *top = (const greg_t *)stack_pointer_of(context) - 1;
    return libc_can_read((uint64_t)top, sizeof *top) && *top == *context_register(context, WIRE_PC);
}

/* ---- At a switch ---- */

static size_t first_slot(const ucontext_t *context) {
    return (uint64_t)context * UINT64_C(0x9e3779b97f4a7c15) >> (64 - SLOT_BITS);
}

static void take_off(const ucontext_t *context) {
    for (size_t slot = first_slot(context), end = slot + NEAR; table && slot < end; slot++)
        if (table->contexts[slot] == context)
            table->contexts[slot] = NULL;
}

static void put_on(ucontext_t *context, struct facts facts) {
    for (size_t tries = 0; tries < (size_t)2 * NEAR; tries++) {
        size_t slot = first_slot(context) + tries % NEAR;
        ucontext_t *other = table->contexts[slot];
        bool is_free = !other || (tries >= NEAR && !looks_suspended(slot));
        if (is_free && atomic_compare_exchange_strong(&table->contexts[slot], &other, context)) {
            table->facts[slot] = facts;
            return;
        }
    }
    has_lost_one = true;
}

static bool make_table(void) {
    int saved_errno = errno;
    struct table *fresh = table ? NULL : reserve(sizeof *fresh), *none = NULL;
    if (fresh && !atomic_compare_exchange_strong(&table, &none, fresh))
        munmap(fresh, sizeof *fresh);
    errno = saved_errno;
    return table != NULL;
}

/* Left as the game's own, a stack would be a block of unknown type, which might hold objects of any. */
void *coroutines_route_make(const ucontext_t *context) {
    if (!real_make.start)
        find_real_functions();
    allocator_hand_over((uint64_t)context->uc_stack.ss_sp, context->uc_stack.ss_size, (uint64_t)real_make.start + 1);
    return real_make.start;
}

void *coroutines_route_set(const ucontext_t *to) {
    if (!real_set.start)
        find_real_functions();
    take_off(to);
    return real_set.start;
}

void *coroutines_route_swap(ucontext_t *from, const ucontext_t *to) {
    if (!real_swap.start)
        find_real_functions();
    if (!make_table()) {
        has_lost_one = true;
        return real_swap.start;
    }
    struct facts facts = {.linked = to->uc_link == from ? to->uc_stack : (stack_t){0}};
    if (stack_holds(from->uc_stack, (uint64_t)&facts) && allocator_has_block((uint64_t)from->uc_stack.ss_sp))
        facts.block = (uint64_t)from->uc_stack.ss_sp;
    take_off(from);
    put_on(from, facts);
    take_off(to);
    return real_swap.start;
}

/* ---- In a pause ---- */

bool coroutines_may_be_switching(uint64_t pc) {
    return table && (pc - (uint64_t)real_swap.start < real_swap.size || pc - (uint64_t)real_set.start < real_set.size ||
                     (pc >= (uint64_t)__ehdr_start && pc < (uint64_t)_end));
}

static bool is_in_use(stack_t stack, const struct wire_thread *users, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (stack_holds(stack, users[i].registers[WIRE_SP]))
            return true;
    return false;
}

/* The slot passes for the home of a register, so that a migration keeps it pointing at the context. */
static void describe(struct wire_thread *coroutine, size_t slot) {
    ucontext_t *context = table->contexts[slot];
    *coroutine = (struct wire_thread){.saved_at[WIRE_SCRATCH] = (uint64_t)&table->contexts[slot]};
    for (int i = 0; i < WIRE_REGISTER_COUNT; i++) {
        coroutine->registers[i] = (uint64_t)*context_register(context, i);
        if (WIRE_CALLEE_SAVED >> i & 1)
            coroutine->saved_at[i] = (uint64_t)context_register(context, i);
    }
}

static size_t slot_of(const struct wire_thread *coroutine) {
    return (size_t)((ucontext_t * _Atomic *)coroutine->saved_at[WIRE_SCRATCH] - table->contexts);
}

/* If nothing is on the stack of a linked coroutine any more, it has ended, and so has resumed this one. */
static void drop_resumed(struct coroutines *found, const struct wire_thread *threads, size_t thread_count) {
    for (size_t i = found->count; i-- > 0;) {
        size_t slot = slot_of(&found->all[i]);
        stack_t linked = table->facts[slot].linked;
        if (linked.ss_size && !is_in_use(linked, threads, thread_count) &&
            !is_in_use(linked, found->all, found->count)) {
            table->contexts[slot] = NULL;
            found->all[i] = found->all[--found->count];
        }
    }
}

void coroutines_init(struct coroutines *found, const struct wire_thread *threads, size_t thread_count) {
    *found = (struct coroutines){.all = table ? reserve(WIRE_COROUTINE_LIMIT * sizeof *found->all) : NULL};
    found->some_unseen = has_lost_one || (table && !found->all);
    for (size_t slot = 0; found->all && slot < SLOT_COUNT + NEAR; slot++) {
        if (!table->contexts[slot])
            continue;
        if (!looks_suspended(slot))
            table->contexts[slot] = NULL;
        else if (found->count < WIRE_COROUTINE_LIMIT)
            describe(&found->all[found->count++], slot);
        else
            found->some_unseen = true;
    }
    if (!found->some_unseen)
        drop_resumed(found, threads, thread_count);
}

void coroutines_deinit(struct coroutines *found) {
    if (found->all)
        munmap(found->all, WIRE_COROUTINE_LIMIT * sizeof *found->all);
}

void coroutines_rehash(void) {
    for (size_t slot = 0; table && slot < SLOT_COUNT + NEAR; slot++) {
        ucontext_t *context = table->contexts[slot];
        if (context && slot - first_slot(context) >= NEAR) {
            table->contexts[slot] = NULL;
            put_on(context, table->facts[slot]);
        }
    }
}
