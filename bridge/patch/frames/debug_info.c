/* The compiler describes a continuation's own variables: in C those that only a fresh call uses, in C++ references, and
 * in both the glue around them. Here each local gets its slot for a location, and the glue goes. So debuggers and
 * migrations find the live value under its own name and type.
 *
 * No DIE may move, since others refer to it by its offset. But nothing refers to a variable, so a run of them can be
 * written anew within its own bytes. The glue makes room for the longer locations, and a DIE that means nothing takes
 * what is left. gcc puts types among the variables, so a variable may have to move to the run that its glue is in. */
#include "patch/frames/debug_info.h"

#include "base/memory.h"
#include "binary/elf/units.h"
#include "patch/code/object.h"
#include "patch/frames/continuation.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

enum {
    FILLER_CODE = 0x3fff, /* of its abbreviation: two bytes */
    FILLER_HEAD_SIZE = 4, /* the code, and the length of the filler's one attribute */
    DEPTH_LIMIT = 512
};

struct patcher {
    struct object *object;
    const struct object_section *info;
    unsigned char *file; /* the object's contents, which are changed */
    struct number_by_number *numbers;
    bool has_failed;
};

/* A variable's DIE. */
struct entry {
    Dwarf_Die die;
    uint64_t start, end; /* in the section */
    const char *name;
    unsigned run;              /* the variables of a run have no other DIE between them */
    long slot;                 /* -1 if its location stays */
    struct entry *replacement; /* a variable of another run that takes the place of this glue */
    bool is_dropped, is_alias, has_moved;
};
DEFINE_LIST(entry_list, struct entry);

struct function {
    Dwarf_Block slots;               /* the location of the table */
    struct number_set shown_by_slot; /* the parameters that have been given theirs */
};

static bool is_variable(Dwarf_Die *die) {
    return (dwarf_tag(die) == DW_TAG_variable || dwarf_tag(die) == DW_TAG_formal_parameter) && !dwarf_haschildren(die);
}

static void append_uleb(struct buffer *bytes, uint64_t number) {
    do
        buffer_append(bytes, &(unsigned char){(number & 0x7f) | (number > 0x7f ? 0x80 : 0)}, 1);
    while (number >>= 7);
}

static uint64_t offset_of(const struct entry *entry, const void *inside) {
    return entry->start + (uint64_t)((const unsigned char *)inside - (const unsigned char *)entry->die.addr);
}

static unsigned char *bytes_at(const struct patcher *patcher, uint64_t offset) {
    return patcher->file + patcher->info->header->sh_offset + offset;
}

static bool type_of(Dwarf_Die *die, Dwarf_Die *type) {
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr(die, DW_AT_type, &attribute), type);
}

static bool is_glue(const char *name) {
    return name && string_starts_with(name, GLUE_PREFIX);
}

/* Gives a reference that stands for a local the local's own type, without the glue's typedefs. `written` is the DIE's
 * new form, in which the location has grown by `growth` bytes. */
static void restore_type(struct entry *entry, const unsigned char *location, size_t growth, char *written) {
    Dwarf_Attribute attribute;
    Dwarf_Die type;
    if (!dwarf_attr(&entry->die, DW_AT_type, &attribute) || attribute.form != DW_FORM_ref4 ||
        !type_of(&entry->die, &type))
        return;
    if (dwarf_tag(&type) == DW_TAG_const_type) /* gcc's references */
        type_of(&type, &type);
    if (dwarf_tag(&type) != DW_TAG_reference_type || !type_of(&type, &type))
        return;
    while (dwarf_tag(&type) == DW_TAG_typedef && is_glue(dwarf_diename(&type)) && type_of(&type, &type))
        continue;
    uint32_t offset = (uint32_t)dwarf_cuoffset(&type);
    size_t place = offset_of(entry, attribute.valp) - entry->start + (attribute.valp > location ? growth : 0);
    memcpy(written + place, &offset, sizeof offset);
}

/* Moves the relocations of the bytes from `start` to `end` along with those bytes, or with `cancels` turns them off. */
static void move_relocations(const struct patcher *patcher, uint64_t start, uint64_t end, uint64_t to, bool cancels) {
    size_t count;
    const Elf64_Rela *const *found = object_relocations((struct object_section *)patcher->info, start, end, &count);
    uint64_t table = patcher->object->sections[patcher->info->relocation_section].header->sh_offset;
    for (size_t i = 0; i < count; i++) {
        Elf64_Rela changed = *found[i];
        changed.r_offset += to - start;
        changed.r_info = cancels ? ELF64_R_INFO(0, arch_relocation_type(RELOCATION_NONE)) : changed.r_info;
        memcpy(patcher->file + table + (size_t)(found[i] - patcher->info->relocations) * sizeof changed, &changed,
               sizeof changed);
    }
}

static void keep_bytes(const struct patcher *patcher, uint64_t start, uint64_t end, uint64_t run_start,
                       struct buffer *run) {
    move_relocations(patcher, start, end, run_start + run->size, false);
    buffer_append(run, (const char *)object_bytes(patcher->object, patcher->info) + start, end - start);
}

static bool find_location(Dwarf_Die *die, Dwarf_Attribute *attribute, Dwarf_Block *block) {
    return dwarf_attr(die, DW_AT_location, attribute) && attribute->form == DW_FORM_exprloc &&
           dwarf_formblock(attribute, block) == 0;
}

static void write_variable(const struct patcher *patcher, const struct function *function, struct entry *entry,
                           uint64_t run_start, struct buffer *run) {
    Dwarf_Attribute attribute;
    Dwarf_Block old;
    if (entry->slot < 0 || !find_location(&entry->die, &attribute, &old)) {
        keep_bytes(patcher, entry->start, entry->end, run_start, run);
        return;
    }
    struct buffer location = {0};
    size_t start = run->size;
    buffer_append(&location, function->slots.data, function->slots.length);
    buffer_append(&location, &(unsigned char){DW_OP_plus_uconst}, 1);
    append_uleb(&location, (uint64_t)entry->slot * sizeof(uint64_t));
    buffer_append(&location, &(unsigned char){DW_OP_deref}, 1);
    keep_bytes(patcher, entry->start, offset_of(entry, attribute.valp), run_start, run);
    append_uleb(run, location.size);
    buffer_append(run, location.bytes, location.size);
    keep_bytes(patcher, offset_of(entry, old.data + old.length), entry->end, run_start, run);
    if (entry->is_alias)
        restore_type(entry, old.data, run->size - start - (entry->end - entry->start), run->bytes + start);
    buffer_deinit(&location);
}

/* Glue named PREFIX SLOT_NAME is about the nearest earlier variable called NAME. Returns that variable, or null. */
static struct entry *claim(struct entry *entries, size_t glue, const char *prefix, long *slot) {
    char *name;
    if (!string_starts_with(entries[glue].name, prefix))
        return NULL;
    *slot = strtol(entries[glue].name + strlen(prefix), &name, 10);
    for (size_t i = glue; i-- > 0;)
        if (string_equal(entries[i].name, name + 1))
            return &entries[i];
    return NULL;
}

static void resolve_glue(struct function *function, struct entry *entries, size_t glue) {
    struct entry *entry;
    long slot;
    entries[glue].is_dropped = true;
    if ((entry = claim(entries, glue, GLUE_VARIABLE, &slot))) {
        entry->slot = slot;
        set_add(&function->shown_by_slot, (uint64_t)slot + 1);
    } else if ((entry = claim(entries, glue, GLUE_REFERENCE, &slot))) {
        entry->slot = slot;
        entry->is_alias = true;
    } else if ((entry = claim(entries, glue, GLUE_PARAMETER, &slot))) {
        entry->is_dropped = set_contains(&function->shown_by_slot, (uint64_t)slot + 1);
    }
    if (entry && !entry->is_dropped && entry->run != entries[glue].run) {
        entry->has_moved = true;
        entries[glue].replacement = entry;
    }
}

/* Returns the entry after the run. */
static struct entry *rewrite_run(struct patcher *patcher, const struct function *function, struct entry *first,
                                 const struct entry *end) {
    struct buffer run = {0};
    struct entry *entry = first;
    bool has_changed = false;
    for (; entry < end && entry->run == first->run; entry++) {
        has_changed |= entry->is_dropped || entry->has_moved;
        if (entry->is_dropped)
            move_relocations(patcher, entry->start, entry->end, entry->start, true);
        if (entry->replacement || !(entry->is_dropped || entry->has_moved))
            write_variable(patcher, function, entry->replacement ? entry->replacement : entry, first->start, &run);
    }
    uint64_t size = entry[-1].end - first->start, filling = size - run.size - FILLER_HEAD_SIZE;
    if (has_changed && filling > UINT16_MAX) {
        patcher->has_failed = true;
    } else if (has_changed) {
        append_uleb(&run, FILLER_CODE);
        buffer_append(&run, &(uint16_t){(uint16_t)filling}, sizeof(uint16_t));
        memset(bytes_at(patcher, first->start), DW_OP_nop, size);
        memcpy(bytes_at(patcher, first->start), run.bytes, run.size);
    }
    buffer_deinit(&run);
    return entry;
}

/* A DIE without children ends where its sibling begins, or the null that ends the list. */
static uint64_t end_of(Dwarf_Die *die) {
    Dwarf_Die next;
    dwarf_siblingof(die, &next);
    return dwarf_dieoffset(die) + (uint64_t)((unsigned char *)next.addr - (unsigned char *)die->addr);
}

static void patch_scope(struct patcher *patcher, struct function *function, Dwarf_Die *scope, unsigned depth) {
    struct entry_list found = {0};
    Dwarf_Die die;
    unsigned run = 0;
    for (int end = dwarf_child(scope, &die); !end; end = dwarf_siblingof(&die, &die)) {
        struct entry entry = {die, dwarf_dieoffset(&die), .name = dwarf_diename(&die), .run = run, .slot = -1};
        if (is_variable(&die)) {
            entry.end = end_of(&die);
            list_push(&found, entry);
        } else {
            run++;
        }
    }
    struct entry *entries = found.items;
    size_t count = found.count;
    for (size_t i = 0; i < count; i++)
        if (is_glue(entries[i].name))
            resolve_glue(function, entries, i);
    for (struct entry *entry = entries; count && entry < entries + count;)
        entry = rewrite_run(patcher, function, entry, entries + count);
    list_clear(&found);
    for (int end = depth > DEPTH_LIMIT || dwarf_child(scope, &die); !end; end = dwarf_siblingof(&die, &die))
        if (dwarf_tag(&die) == DW_TAG_lexical_block)
            patch_scope(patcher, function, &die, depth + 1);
}

/* Finds the glue whose name has this prefix, in the function's outermost blocks. */
static bool find_glue(Dwarf_Die *scope, const char *prefix, Dwarf_Die *found, unsigned depth) {
    Dwarf_Die die;
    for (int end = dwarf_child(scope, &die); !end; end = dwarf_siblingof(&die, &die)) {
        if (is_variable(&die) && is_glue(dwarf_diename(&die)) && string_starts_with(dwarf_diename(&die), prefix)) {
            *found = die;
            return true;
        }
        if (depth < 2 && dwarf_tag(&die) == DW_TAG_lexical_block && find_glue(&die, prefix, found, depth + 1))
            return true;
    }
    return false;
}

static void patch_function(struct patcher *patcher, Dwarf_Die *die) {
    struct function function = {0};
    Dwarf_Attribute attribute;
    Dwarf_Die table, number;
    if (!dwarf_hasattr(die, DW_AT_frame_base) || !find_glue(die, GLUE_SLOTS, &table, 0) ||
        !find_location(&table, &attribute, &function.slots) || !find_glue(die, GLUE_FUNCTION, &number, 0))
        return;
    uintptr_t index = strtoul(dwarf_diename(&number) + strlen(GLUE_FUNCTION), NULL, 10);
    map_put(patcher->numbers, dwarf_dieoffset(die), (index + 1));
    patch_scope(patcher, &function, die, 0);
    set_clear(&function.shown_by_slot);
}

static void patch_functions(struct patcher *patcher, Dwarf_Die *parent, unsigned depth) {
    Dwarf_Die die;
    for (int end = depth > DEPTH_LIMIT || dwarf_child(parent, &die); !end; end = dwarf_siblingof(&die, &die)) {
        if (dwarf_tag(&die) == DW_TAG_subprogram)
            patch_function(patcher, &die);
        patch_functions(patcher, &die, depth + 1);
    }
}

static const struct object_section *find_section(const struct object *object, const char *name) {
    for (size_t i = 0; i < object->section_count; i++)
        if (string_equal(object->sections[i].name, name))
            return &object->sections[i];
    return NULL;
}

/* The table of abbreviations gains the filler's, and so moves to the end of the file. */
static void add_filler(const struct object *object, const struct object_section *abbreviations, struct buffer *file) {
    static const unsigned char filler[] = {
        DW_TAG_dwarf_procedure, DW_CHILDREN_no, DW_AT_location, DW_FORM_block2, 0, 0, 0};
    Elf64_Ehdr head;
    Elf64_Shdr header;
    memcpy(&head, file->bytes, sizeof head);
    size_t place = head.e_shoff + (size_t)(abbreviations - object->sections) * sizeof header;
    memcpy(&header, file->bytes + place, sizeof header);
    header.sh_offset = file->size;
    buffer_append(file, object_bytes(object, abbreviations), header.sh_size - 1);
    append_uleb(file, FILLER_CODE);
    buffer_append(file, filler, sizeof filler);
    header.sh_size = file->size - header.sh_offset;
    memcpy(file->bytes + place, &header, sizeof header);
}

bool debug_info_restore_locals(const char *path, struct buffer *contents, struct number_by_number *numbers) {
    struct buffer copy = {0};
    const char *error;
    buffer_append(&copy, contents->bytes, contents->size);
    struct object *object = object_create(path, &copy, &error);
    if (!object)
        return false;
    struct patcher patcher = {object, find_section(object, ".debug_info"), (unsigned char *)contents->bytes, numbers,
                              false};
    const struct object_section *abbreviations = find_section(object, ".debug_abbrev");
    Dwarf_Die unit;
    if (patcher.info && abbreviations && image_next_unit(object->image, &(Dwarf_CU *){NULL}, &unit)) {
        patch_functions(&patcher, &unit, 0);
        add_filler(object, abbreviations, contents);
    }
    struct image *image = object->image;
    object_destroy(object);
    image_destroy(image);
    return !patcher.has_failed;
}
