#include "binary/elf/image.h"

#include "base/file.h"
#include "base/memory.h"
#include "binary/arch/arch.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static void measure(struct image *image) {
    size_t count = 0;
    elf_getphdrnum(image->elf, &count);
    for (size_t i = 0; i < count; i++) {
        GElf_Phdr segment;
        if (!gelf_getphdr(image->elf, (int)i, &segment))
            continue;
        if (segment.p_type == PT_TLS) {
            image->tls_image = segment.p_vaddr;
            image->tls_image_size = segment.p_filesz;
        }
        if (segment.p_type != PT_LOAD)
            continue;
        if (!image->end)
            image->start = image->bias + segment.p_vaddr;
        image->end = image->bias + segment.p_vaddr + segment.p_memsz;
    }
}

static struct image *wrap(Elf *elf, const char *path, uint64_t bias, const char **error) {
    Elf64_Ehdr *header = elf ? elf64_getehdr(elf) : NULL;
    if (!header || header->e_machine != arch.elf_machine) {
        *error = arch.wrong_machine;
        elf_end(elf);
        return NULL;
    }
    struct image *image = memory_alloc(sizeof *image);
    image->path = string_copy(path);
    image->name = path_name(image->path);
    image->elf = elf;
    image->dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    image->bias = bias;
    measure(image);
    return image;
}

/* libelf doesn't tell, but it maps whatever can be mapped. */
static bool is_mapped(int descriptor) {
    void *page = mmap(NULL, 1, PROT_READ, MAP_PRIVATE, descriptor, 0);
    return page != MAP_FAILED && munmap(page, 1) == 0;
}

struct image *image_create(const char *source, const char *path, uint64_t bias, const char **error) {
    int descriptor = open(source, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) {
        *error = strerror(errno);
        return NULL;
    }
    elf_version(EV_CURRENT);
    struct image *image = wrap(elf_begin(descriptor, ELF_C_READ_MMAP, NULL), path, bias, error);
    struct stat status;
    if (image && fstat(descriptor, &status) == 0)
        image->built = status.st_mtim;
    /* The mapping keeps the file, whatever becomes of its name. Where libelf has none, it reads a copy. */
    if (image) {
        image->is_mapped = is_mapped(descriptor);
        elf_cntl(image->elf, ELF_C_FDREAD);
    }
    close(descriptor);
    return image;
}

struct image *image_create_from_memory(const char *path, void *contents, size_t size, const char **error) {
    elf_version(EV_CURRENT);
    struct image *image = wrap(elf_memory(contents, size), path, 0, error);
    if (image)
        image->contents = contents;
    else
        free(contents);
    return image;
}

void image_destroy(struct image *self) {
    if (!self)
        return;
    if (self->frames)
        dwarf_cfi_end(self->frames);
    dwarf_end(self->dwarf);
    elf_end(self->elf);
    map_clear(&self->globals);
    map_clear(&self->first_in_file);
    list_clear(&self->file_names);
    list_deinit(&self->imports, free);
    free(self->symbols);
    free(self->ranges);
    free(self->slots);
    free(self->contents);
    free(self->path);
    free(self);
}

void image_release_pages(struct image *image) {
    size_t size = 0;
    char *file = image->is_mapped ? elf_rawfile(image->elf, &size) : NULL;
    if (file)
        madvise(file, size, MADV_DONTNEED);
}

struct timespec image_build_time(const struct image *image) {
    return image->built;
}

Elf_Scn *image_section(struct image *image, const char *name) {
    size_t names = 0;
    elf_getshdrstrndx(image->elf, &names);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(image->elf, section));) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) && string_equal(elf_strptr(image->elf, names, header.sh_name), name))
            return section;
    }
    return NULL;
}

struct string_list image_dynamic_strings(struct image *image, int64_t tag) {
    struct string_list strings = {0};
    Elf_Scn *section = image_section(image, ".dynamic");
    Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
    GElf_Shdr header;
    GElf_Dyn entry;
    for (int i = 0; data && gelf_getshdr(section, &header) && gelf_getdyn(data, i, &entry); i++) {
        char *string = entry.d_tag == tag ? elf_strptr(image->elf, header.sh_link, entry.d_un.d_val) : NULL;
        if (string)
            list_push(&strings, string);
    }
    return strings;
}

Elf_Scn *image_section_at(struct image *image, uint64_t address, GElf_Shdr *header) {
    for (Elf_Scn *section = NULL; (section = elf_nextscn(image->elf, section));) {
        if (!gelf_getshdr(section, header) || !(header->sh_flags & SHF_ALLOC))
            continue;
        /* .tbss takes no room in a linked image, and overlaps what follows it. */
        bool overlaps = (header->sh_flags & SHF_TLS) && header->sh_type == SHT_NOBITS;
        if (!overlaps && address - image->bias - header->sh_addr < header->sh_size)
            return section;
    }
    return NULL;
}

uint64_t image_tls_template(const struct image *image, uint64_t offset) {
    return offset < image->tls_image_size ? image->bias + image->tls_image + offset : 0;
}

bool image_is_writable(struct image *image, uint64_t address) {
    size_t count = 0;
    elf_getphdrnum(image->elf, &count);
    for (size_t i = 0; i < count; i++) {
        GElf_Phdr segment;
        if (gelf_getphdr(image->elf, (int)i, &segment) && address - image->bias - segment.p_vaddr < segment.p_memsz &&
            (segment.p_type == PT_GNU_RELRO || (segment.p_type == PT_LOAD && !(segment.p_flags & PF_W))))
            return false;
    }
    return true;
}

const void *image_bytes(struct image *image, uint64_t address, size_t size) {
    GElf_Shdr header;
    size_t file_size = 0;
    const char *file = elf_rawfile(image->elf, &file_size);
    if (!file || !image_section_at(image, address, &header) || header.sh_type == SHT_NOBITS)
        return NULL;
    uint64_t offset = address - image->bias - header.sh_addr;
    bool inside = size <= header.sh_size - offset && header.sh_offset <= file_size &&
                  header.sh_size <= file_size - header.sh_offset;
    return inside ? file + header.sh_offset + offset : NULL;
}

static bool read_file(void *image, uint64_t address, void *bytes, size_t size) {
    const void *found = image_bytes(image, address, size);
    if (found)
        memcpy(bytes, found, size);
    return found;
}

const struct target_memory *image_memory(struct image *image) {
    image->memory = (struct target_memory){image, read_file};
    return &image->memory;
}

Dwarf_CFI *image_frames(struct image *image) {
    if (!image->frames)
        image->frames = dwarf_getcfi_elf(image->elf);
    return image->frames;
}
