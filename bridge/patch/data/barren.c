#include "patch/data/barren.h"

#include "base/memory.h"
#include "wire/migration.h"

enum {
    THREAD_RECORD_SIZE = 0x900 /* glibc's */
};

static void add(struct wire_range_list *ranges, uint64_t start, uint64_t size) {
    struct wire_range range = {start, start + size, WIRE_RANGE_NO_OBJECTS};
    list_push(ranges, range);
}

static bool starts_with_any(const char *text, const char *const *prefixes) {
    while (*prefixes && !string_starts_with(text, *prefixes))
        prefixes++;
    return *prefixes != NULL;
}

/* Any other installed library may be the game's own engine, with objects of the game's types among its data. */
static bool is_foreign(const struct image *image) {
    static const char *const folders[] = {"/lib/", "/lib64/", "/usr/lib/", "/usr/lib64/", NULL};
    static const char *const names[] = {"ld-linux",    "libc.so",      "libm.so", "libdl.so",   "libpthread.so",
                                        "libgcc_s.so", "libstdc++.so", "libc++",  "libasan.so", "libubsan.so",
                                        "libtsan.so",  "libclang_rt",  "libSDL",  "libglfw",    "libraylib",
                                        "libGL.so",    "libX11",       NULL};
    return image->is_runtime || (starts_with_any(image->path, folders) && starts_with_any(image->name, names));
}

static void add_whole(struct wire_range_list *ranges, struct image *image, const struct stack *stacks,
                      size_t stack_count) {
    add(ranges, image->start, image->end - image->start);
    GElf_Phdr segment;
    for (int i = 0; image->tls_offset && gelf_getphdr(image->elf, i, &segment); i++)
        for (size_t j = 0; segment.p_type == PT_TLS && j < stack_count && stacks[j].thread->id; j++)
            add(ranges, stacks[j].thread->thread_pointer + (uint64_t)image->tls_offset, segment.p_memsz);
}

static void add_all_but_data(struct wire_range_list *ranges, struct image *image) {
    GElf_Shdr header;
    const Elf_Scn *table = image_section(image, ".got"), *lazy_table = image_section(image, ".got.plt");
    for (Elf_Scn *section = NULL; (section = elf_nextscn(image->elf, section)) && gelf_getshdr(section, &header);) {
        bool is_data = header.sh_type == SHT_NOBITS ||
                       (header.sh_type == SHT_PROGBITS && section != table && section != lazy_table);
        if (header.sh_flags & SHF_ALLOC && (!is_data || header.sh_flags & SHF_EXECINSTR))
            add(ranges, image->bias + header.sh_addr, header.sh_size);
    }
}

void barren_locate(struct program *program, const struct stack *stacks, size_t stack_count,
                   struct wire_range_list *ranges) {
    for (size_t i = 0; i < stack_count && stacks[i].thread->id; i++)
        add(ranges, stacks[i].thread->thread_pointer, THREAD_RECORD_SIZE);
    for (size_t i = 0; i < program->images.count; i++) {
        struct image *image = program->images.items[i];
        if (is_foreign(image))
            add_whole(ranges, image, stacks, stack_count);
        else
            add_all_but_data(ranges, image);
    }
}
