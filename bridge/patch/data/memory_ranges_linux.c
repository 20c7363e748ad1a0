#include "patch/data/memory_ranges.h"

#include "base/memory.h"
#include "wire/migration.h"

/* glibc keeps a thread's control block at its thread pointer. */
enum {
    THREAD_BLOCK_SIZE = 0x900,
    THREAD_BLOCK_POINTERS_SIZE = 0x700, /* the part that holds the thread's argument and the values of its keys */
};

static void add(struct wire_range_list *ranges, uint64_t start, uint64_t end, enum wire_range_kind kind) {
    list_push(ranges, (struct wire_range){start, end, kind});
}

static void add_without_objects(struct wire_range_list *ranges, uint64_t start, uint64_t size) {
    add(ranges, start, start + size, WIRE_RANGE_NO_OBJECTS);
}

static bool starts_with_any(const char *text, const char *const *prefixes) {
    while (*prefixes && !string_starts_with(text, *prefixes))
        prefixes++;
    return *prefixes != NULL;
}

/* Whether an image is known to hold no objects of the game's. Any other installed library may be the game's own
 * engine. */
static bool is_foreign(const struct image *image) {
    static const char *const folders[] = {"/lib/", "/lib64/", "/usr/lib/", "/usr/lib64/", NULL};
    static const char *const names[] = {"ld-linux",    "libc.so",      "libm.so", "libdl.so",   "libpthread.so",
                                        "libgcc_s.so", "libstdc++.so", "libc++",  "libasan.so", "libubsan.so",
                                        "libtsan.so",  "libclang_rt",  "libSDL",  "libglfw",    "libraylib",
                                        "libGL.so",    "libX11",       NULL};
    return image->is_runtime || (starts_with_any(image->path, folders) && starts_with_any(image->name, names));
}

/* With its thread-locals. */
static void add_whole(struct wire_range_list *ranges, struct image *image, const struct stack *stacks,
                      size_t stack_count) {
    add_without_objects(ranges, image->start, image->end - image->start);
    GElf_Phdr segment;
    for (int i = 0; image->tls_offset && gelf_getphdr(image->elf, i, &segment); i++)
        for (size_t j = 0; segment.p_type == PT_TLS && j < stack_count && stacks[j].thread->id; j++)
            add_without_objects(ranges, stacks[j].thread->thread_pointer + (uint64_t)image->tls_offset,
                                segment.p_memsz);
}

static void add_all_but_data(struct wire_range_list *ranges, struct image *image) {
    GElf_Shdr header;
    const Elf_Scn *table = image_section(image, ".got"), *lazy_table = image_section(image, ".got.plt");
    for (Elf_Scn *section = NULL; (section = elf_nextscn(image->elf, section)) && gelf_getshdr(section, &header);) {
        bool is_data = header.sh_type == SHT_NOBITS ||
                       (header.sh_type == SHT_PROGBITS && section != table && section != lazy_table);
        if (header.sh_flags & SHF_ALLOC && (!is_data || header.sh_flags & SHF_EXECINSTR))
            add_without_objects(ranges, image->bias + header.sh_addr, header.sh_size);
    }
}

static void add_thread(struct wire_range_list *ranges, const struct stack *stack) {
    const struct wire_thread *thread = stack->thread;
    for (size_t i = 0; i < WIRE_REGISTER_COUNT; i++)
        if (thread->saved_at[i] && i != WIRE_PC && i != WIRE_SP)
            add(ranges, thread->saved_at[i], thread->saved_at[i] + sizeof(uint64_t), WIRE_RANGE_UNTYPED);
    uint64_t top = thread->registers[WIRE_SP] - (thread->interrupted ? WIRE_RED_ZONE : 0);
    if (!thread->id) { /* a suspended coroutine's stack is known only as far as its frames go */
        add(ranges, top, stack->frames[stack->count - 1].registers[WIRE_SP], WIRE_RANGE_UNTYPED);
        return;
    }
    add(ranges, top, thread->thread_pointer > top ? thread->thread_pointer : UINT64_MAX, WIRE_RANGE_STACK);
    add(ranges, thread->thread_pointer, thread->thread_pointer + THREAD_BLOCK_POINTERS_SIZE, WIRE_RANGE_UNTYPED);
}

/* An allocator's own pointers lead to the edges of blocks and must not be rewritten, so its variables are left out.
 * libc's get a kind of their own, because libc also remembers which of the game's variables to destroy at exit. */
static void add_writable_segments(struct wire_range_list *ranges, struct image *image) {
    static const char *const allocators[] = {"libc.so",     "libc-",       "ld-linux",    "libasan", "libclang_rt",
                                             "libjemalloc", "libtcmalloc", "libmimalloc", NULL};
    bool is_allocator = starts_with_any(image->name, allocators);
    GElf_Phdr segment;
    for (int i = 0; !image->generation && gelf_getphdr(image->elf, i, &segment); i++) {
        uint64_t start = image->bias + segment.p_vaddr;
        if (segment.p_type == PT_LOAD && segment.p_flags & PF_W &&
            (!is_allocator || string_starts_with(image->name, "libc.")))
            add(ranges, start, start + segment.p_memsz, is_allocator ? WIRE_RANGE_LIBC : WIRE_RANGE_UNTYPED);
    }
}

void memory_ranges_find(struct program *program, const struct stack *stacks, size_t stack_count,
                        struct wire_range_list *ranges) {
    for (size_t i = 0; i < stack_count; i++)
        add_thread(ranges, &stacks[i]);
    for (size_t i = 0; i < program->images.count; i++)
        add_writable_segments(ranges, program->images.items[i]);
    for (size_t i = 0; i < stack_count && stacks[i].thread->id; i++)
        add_without_objects(ranges, stacks[i].thread->thread_pointer, THREAD_BLOCK_SIZE);
    for (size_t i = 0; i < program->images.count; i++) {
        if (is_foreign(program->images.items[i]))
            add_whole(ranges, program->images.items[i], stacks, stack_count);
        else
            add_all_but_data(ranges, program->images.items[i]);
    }
}
