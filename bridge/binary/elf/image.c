#include "binary/elf/image.h"

#include "base/file.h"
#include "base/memory.h"
#include "binary/arch/arch.h"
#include "binary/elf/slots.h"
#include "binary/elf/symbols.h"
#include "binary/elf/units.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct image_file {
    struct target_memory memory;
    struct timespec modified;
    void *contents; /* of an object */
    bool is_mapped;
    uint64_t tls_start, tls_size; /* of the thread-locals' initial values, in the file */
    Dwarf_CFI *frames;            /* null until it is asked for */
};

static bool read_file(void *image, uint64_t address, void *bytes, size_t size) {
    const void *found = image_bytes(image, address, size);
    if (found)
        memcpy(bytes, found, size);
    return found;
}

static void read_segments(struct image *image) {
    size_t count = 0;
    elf_getphdrnum(image->elf, &count);
    for (size_t i = 0; i < count; i++) {
        GElf_Phdr segment;
        if (!gelf_getphdr(image->elf, (int)i, &segment))
            continue;
        if (segment.p_type == PT_TLS) {
            image->file->tls_start = segment.p_vaddr;
            image->file->tls_size = segment.p_filesz;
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
    image->file = memory_alloc(sizeof *image->file);
    image->file->memory = (struct target_memory){image, read_file};
    read_segments(image);
    return image;
}

/* Whether libelf has mapped the file. It doesn't tell, but it maps whatever can be mapped. */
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
        image->file->modified = status.st_mtim;
    /* A mapping keeps the file, whatever becomes of its name. Without a mapping, ELF_C_FDREAD reads a copy. */
    if (image) {
        image->file->is_mapped = is_mapped(descriptor);
        elf_cntl(image->elf, ELF_C_FDREAD);
    }
    close(descriptor);
    return image;
}

struct image *image_create_from_memory(const char *path, void *contents, size_t size, const char **error) {
    elf_version(EV_CURRENT);
    struct image *image = wrap(elf_memory(contents, size), path, 0, error);
    if (image)
        image->file->contents = contents;
    else
        free(contents);
    return image;
}

void image_destroy(struct image *self) {
    if (!self)
        return;
    symbol_index_destroy(self->indexes.symbols);
    slot_index_destroy(self->indexes.slots);
    unit_index_destroy(self->indexes.units);
    dwarf_cfi_end(self->file->frames);
    dwarf_end(self->dwarf);
    elf_end(self->elf);
    free(self->file->contents);
    free(self->file);
    free(self->path);
    free(self);
}

void image_release_pages(struct image *image) {
    size_t size = 0;
    char *file = image->file->is_mapped ? elf_rawfile(image->elf, &size) : NULL;
    if (file)
        madvise(file, size, MADV_DONTNEED);
}

const void *image_object_contents(const struct image *image) {
    return image->file->contents;
}

struct timespec image_build_time(const struct image *image) {
    return image->file->modified;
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
    return offset < image->file->tls_size ? image->bias + image->file->tls_start + offset : 0;
}

uint64_t image_tls_start(const struct image *image) {
    return image->file->tls_start;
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

const struct target_memory *image_memory(struct image *image) {
    return &image->file->memory;
}

Dwarf_CFI *image_frames(struct image *image) {
    if (!image->file->frames)
        image->file->frames = dwarf_getcfi_elf(image->elf);
    return image->file->frames;
}
