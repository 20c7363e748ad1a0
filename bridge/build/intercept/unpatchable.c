#include "build/intercept/unpatchable.h"

#include "base/file.h"
#include "base/memory.h"
#include "binary/arch/arch.h"
#include "build/commands/database.h"
#include "report/diagnostic.h"

#include <ar.h>
#include <fcntl.h>
#include <fts.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    FILES_SEARCHED = 200000 /* for sources, in case the folder is a whole home */
};

/* An object that has code but no patchable entries. */
struct suspect {
    char *name;
    char *source; /* without its folder */
};

static void suspect_destroy(struct suspect *suspect) {
    free(suspect->name);
    free(suspect->source);
    free(suspect);
}

void unpatchable_objects_deinit(struct unpatchable_objects *objects) {
    map_deinit(&objects->seen, free);
    list_deinit(&objects->suspects, suspect_destroy);
}

void unpatchable_objects_trust(struct unpatchable_objects *objects, const char *path) {
    if (!map_get(&objects->seen, path)) {
        char *copy = string_copy(path);
        map_put(&objects->seen, copy, copy);
    }
}

/* The symbol table of an object for this system that has code without patchable entries; else null. */
static Elf_Scn *symbols_if_unpatchable(Elf *elf) {
    GElf_Ehdr file;
    size_t names;
    if (!gelf_getehdr(elf, &file) || file.e_type != ET_REL || file.e_machine != arch.elf_machine ||
        elf_getshdrstrndx(elf, &names) != 0)
        return NULL;
    Elf_Scn *symbols = NULL;
    bool has_code = false;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);) {
        if (string_equal(elf_strptr(elf, names, header.sh_name), "__patchable_function_entries"))
            return NULL;
        has_code |= header.sh_flags & SHF_EXECINSTR && header.sh_size;
        symbols = header.sh_type == SHT_SYMTAB ? section : symbols;
    }
    return has_code ? symbols : NULL;
}

static const char *source_name(Elf *elf, Elf_Scn *symbols) {
    GElf_Shdr header;
    GElf_Sym symbol;
    Elf_Data *data = gelf_getshdr(symbols, &header) ? elf_getdata(symbols, NULL) : NULL;
    for (int i = 0; data && gelf_getsym(data, i, &symbol); i++)
        if (GELF_ST_TYPE(symbol.st_info) == STT_FILE)
            return elf_strptr(elf, header.sh_link, symbol.st_name);
    return NULL;
}

/* `member` is null unless the object is in an archive. */
static void examine_object(struct unpatchable_objects *objects, Elf *elf, const char *path, const char *member) {
    Elf_Scn *symbols = symbols_if_unpatchable(elf);
    const char *source = symbols ? source_name(elf, symbols) : NULL;
    if (!source || language_of(source) == LANGUAGE_OTHER)
        return;
    struct suspect suspect = {member ? string_format("%s(%s)", path, member) : string_copy(path),
                              string_copy(path_name(source))};
    list_push(&objects->suspects, memory_copy(&suspect, sizeof suspect));
}

static void examine_archive(struct unpatchable_objects *objects, int descriptor, Elf *archive, const char *path) {
    Elf_Cmd next = ELF_C_READ;
    for (Elf *member; (member = elf_begin(descriptor, next, archive)); elf_end(member)) {
        const Elf_Arhdr *header = elf_getarhdr(member);
        if (header)
            examine_object(objects, member, path, header->ar_name);
        next = elf_next(member);
    }
}

/* A thin archive, which Meson makes and libelf can't read, only names its members. Each has a header and no contents,
 * and the member called // holds the names, each followed by a slash and a line break. */
static void examine_thin_archive(struct unpatchable_objects *objects, const char *bytes, size_t size,
                                 const char *path) {
    char *folder = path_directory(path);
    for (size_t at = SARMAG, length; at + sizeof(struct ar_hdr) <= size; at += length + length % 2) {
        const struct ar_hdr *header = (const struct ar_hdr *)(bytes + at);
        char digits[sizeof header->ar_size + 1] = "";
        length = strtoul(memcpy(digits, header->ar_size, sizeof header->ar_size), NULL, 10);
        at += sizeof *header;
        if (length > size - at)
            break;
        if (memcmp(header->ar_name, "// ", 3) != 0)
            continue;
        for (const char *name = bytes + at, *end; (end = memmem(name, bytes + at + length - name, "/\n", 2));
             name = end + 2) {
            char *spelled = string_format("%.*s", (int)(end - name), name), *member = path_resolve(folder, spelled);
            unpatchable_objects_examine(objects, member);
            free(member);
            free(spelled);
        }
        break;
    }
    free(folder);
}

static void examine_unknown(struct unpatchable_objects *objects, Elf *file, const char *path) {
    size_t size = 0;
    const char *bytes = elf_rawfile(file, &size);
    if (bytes && size >= SARMAG && memcmp(bytes, "!<thin>\n", SARMAG) == 0)
        examine_thin_archive(objects, bytes, size, path);
}

void unpatchable_objects_examine(struct unpatchable_objects *objects, const char *path) {
    int descriptor = map_get(&objects->seen, path) || !stamp_of(path).inode ? -1 : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return;
    unpatchable_objects_trust(objects, path);
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ, NULL);
    if (elf_kind(elf) == ELF_K_AR)
        examine_archive(objects, descriptor, elf, path);
    else if (elf_kind(elf) == ELF_K_ELF)
        examine_object(objects, elf, path, NULL);
    else if (elf)
        examine_unknown(objects, elf, path);
    elf_end(elf);
    close(descriptor);
}

void unpatchable_objects_examine_database(struct unpatchable_objects *objects, const char *path) {
    struct diagnostic_list problems = {0};
    struct database *database = database_create(path, &problems);
    for (size_t i = 0; database && i < database->entries.count; i++) {
        struct command *command =
            database_command(database, database->entries.items[i], &(struct string_list){0}, &problems);
        if (command)
            unpatchable_objects_examine(objects, command->output);
        command_release(command);
    }
    database_destroy(database);
    list_deinit(&problems, diagnostic_destroy);
}

/* Fills `found` with the names of the source files in the folder and below it, which it owns. */
static void find_sources(const char *folder, struct string_map *found) {
    FTS *walk = fts_open((char *[]){(char *)folder, NULL}, FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT, NULL);
    FTSENT *item;
    for (int count = 0; walk && count < FILES_SEARCHED && (item = fts_read(walk)); count++) {
        if (item->fts_level && item->fts_name[0] == '.') {
            fts_set(walk, item, FTS_SKIP);
        } else if (language_of(item->fts_name) != LANGUAGE_OTHER && !map_get(found, item->fts_name)) {
            char *name = string_copy(item->fts_name);
            map_put(found, name, name);
        }
    }
    if (walk)
        fts_close(walk);
}

void unpatchable_objects_list(const struct unpatchable_objects *objects, const char *folder,
                              struct string_list *names) {
    struct string_map sources = {0};
    if (objects->suspects.count)
        find_sources(folder, &sources);
    for (size_t i = 0; i < objects->suspects.count; i++) {
        const struct suspect *suspect = objects->suspects.items[i];
        if (map_get(&sources, suspect->source))
            list_push(names, suspect->name);
    }
    map_deinit(&sources, free);
}
