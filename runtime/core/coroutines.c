/* Keeps a table of the suspended coroutines, so that a pause can show the bridge their stacks.
 *
 * The wrapper of swapcontext() adds the context that it saves. It and the wrapper of setcontext() remove the context
 * that they resume. Both then jump to the real function and leave no frame behind, because a game may copy a
 * coroutine's stack or resume it twice. So nothing reports that a coroutine was dropped, or was resumed by the end of
 * another. An entry therefore counts only while its memory still looks like a suspended coroutine.
 *
 * The table is a lock-free hash table, keyed by the context's address, with a bounded linear probe. */
#include "core/coroutines.h"

#include "heap/allocator.h"
#include "system/libc_functions.h"
#include "system/library.h"
#include "system/machine.h"
#include "system/memory.h"

#include <dlfcn.h>
#include <link.h>
#include <stdatomic.h>
#include <sys/mman.h>

enum {
    SLOT_BITS = 14,
    SLOT_COUNT = 1 << SLOT_BITS,
    PROBE_LIMIT = 32
};

struct stacks {
    uint64_t block; /* the coroutine's own stack, if that is a block from malloc() */
    stack_t linked; /* the stack that it switched to, if that coroutine's uc_link leads back here */
};

struct table {
    ucontext_t *_Atomic contexts[SLOT_COUNT + PROBE_LIMIT];
    struct stacks stacks[SLOT_COUNT + PROBE_LIMIT];
};

struct function {
    void *start;
    size_t size;
};

static struct table *_Atomic table;
static atomic_bool has_overflowed;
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

static uint64_t stack_pointer_of(ucontext_t *context) {
    return (uint64_t)*context_register(context, WIRE_SP);
}

static bool stack_holds(stack_t stack, uint64_t address) {
    return address - (uint64_t)stack.ss_sp < stack.ss_size;
}

/* A suspended call still has its return address on top of its stack. */
static bool looks_suspended(size_t slot) {
    ucontext_t *context = table->contexts[slot];
    uint64_t block = table->stacks[slot].block;
    if (!context || (block && !allocator_has_block(block)) || !memory_can_read((uint64_t)context, sizeof *context))
        return false;
    const greg_t *top = (const greg_t *)return_slot_below(stack_pointer_of(context));
    return memory_can_read((uint64_t)top, sizeof *top) && *top == *context_register(context, WIRE_PC);
}

/* ---- At a switch. entries_x86_64.S calls each coroutines_route_*(), and jumps to the function that it returns.
 * ---- */

static size_t first_slot(const ucontext_t *context) {
    return (uint64_t)context * UINT64_C(0x9e3779b97f4a7c15) >> (64 - SLOT_BITS);
}

static void remove_context(const ucontext_t *context) {
    for (size_t slot = first_slot(context), end = slot + PROBE_LIMIT; table && slot < end; slot++)
        if (table->contexts[slot] == context)
            table->contexts[slot] = NULL;
}

/* The first round of the probe looks for an empty slot. The second also takes one whose entry is stale. */
static void insert_context(ucontext_t *context, struct stacks stacks) {
    for (size_t tries = 0; tries < (size_t)2 * PROBE_LIMIT; tries++) {
        size_t slot = first_slot(context) + tries % PROBE_LIMIT;
        ucontext_t *other = table->contexts[slot];
        bool is_free = !other || (tries >= PROBE_LIMIT && !looks_suspended(slot));
        if (is_free && atomic_compare_exchange_strong(&table->contexts[slot], &other, context)) {
            table->stacks[slot] = stacks;
            return;
        }
    }
    has_overflowed = true;
}

static bool make_table(void) {
    struct table *created = table ? NULL : memory_reserve(sizeof *created), *none = NULL;
    if (created && !atomic_compare_exchange_strong(&table, &none, created))
        munmap(created, sizeof *created);
    return table != NULL;
}

/* Records the stack as allocated by makecontext(). As the game's own block it would be of unknown type, and a migration
 * would have to suspect it of holding objects of a changed type. */
void *coroutines_route_make(const ucontext_t *context) {
    if (!real_make.start)
        find_real_functions();
    allocator_set_site((uint64_t)context->uc_stack.ss_sp, context->uc_stack.ss_size, (uint64_t)real_make.start + 1);
    return real_make.start;
}

void *coroutines_route_set(const ucontext_t *to) {
    if (!real_set.start)
        find_real_functions();
    remove_context(to);
    return real_set.start;
}

void *coroutines_route_swap(ucontext_t *from, const ucontext_t *to) {
    if (!real_swap.start)
        find_real_functions();
    if (!make_table()) {
        has_overflowed = true;
        return real_swap.start;
    }
    struct stacks stacks = {.linked = to->uc_link == from ? to->uc_stack : (stack_t){0}};
    if (stack_holds(from->uc_stack, (uint64_t)&stacks) && allocator_has_block((uint64_t)from->uc_stack.ss_sp))
        stacks.block = (uint64_t)from->uc_stack.ss_sp;
    remove_context(from);
    insert_context(from, stacks);
    remove_context(to);
    return real_swap.start;
}

/* ---- In a pause ---- */

bool coroutines_may_be_switching(uint64_t pc) {
    return table && (pc - (uint64_t)real_swap.start < real_swap.size || pc - (uint64_t)real_set.start < real_set.size ||
                     library_contains(pc));
}

static bool is_in_use(stack_t stack, const struct wire_thread *users, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (stack_holds(stack, users[i].registers[WIRE_SP]))
            return true;
    return false;
}

/* The table's slot is reported as the place of a saved register, so that a migration updates it if the context
 * moves. */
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

/* A coroutine that ends resumes its uc_link without a call of a wrapper. If no thread or coroutine is on its stack any
 * more, that has happened. */
static void drop_resumed(struct coroutines *found, const struct wire_thread *threads, size_t thread_count) {
    for (size_t i = found->count; i-- > 0;) {
        size_t slot = slot_of(&found->all[i]);
        stack_t linked = table->stacks[slot].linked;
        if (linked.ss_size && !is_in_use(linked, threads, thread_count) &&
            !is_in_use(linked, found->all, found->count)) {
            table->contexts[slot] = NULL;
            found->all[i] = found->all[--found->count];
        }
    }
}

void coroutines_init(struct coroutines *found, const struct wire_thread *threads, size_t thread_count) {
    *found = (struct coroutines){.all = table ? memory_reserve(WIRE_COROUTINE_LIMIT * sizeof *found->all) : NULL};
    found->some_unseen = has_overflowed || (table && !found->all);
    for (size_t slot = 0; found->all && slot < SLOT_COUNT + PROBE_LIMIT; slot++) {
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
    for (size_t slot = 0; table && slot < SLOT_COUNT + PROBE_LIMIT; slot++) {
        ucontext_t *context = table->contexts[slot];
        if (context && slot - first_slot(context) >= PROBE_LIMIT) {
            table->contexts[slot] = NULL;
            insert_context(context, table->stacks[slot]);
        }
    }
}
