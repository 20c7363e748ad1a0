#include "binary/program/version.h"

#include "base/memory.h"
#include "binary/dwarf/die.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

struct version *version_create(struct live_unit *unit, struct image *image, const Dwarf_Die *die, unsigned generation) {
    struct version *version = memory_alloc(sizeof *version);
    *version = (struct version){.unit = unit, .image = image, .die = *die, .generation = generation};
    return version;
}

void version_destroy(struct version *self) {
    if (!self)
        return;
    list_deinit(&self->definitions, definition_destroy);
    if (image_object_contents(self->image))
        image_destroy(self->image);
    image_destroy(self->unexpanded);
    free(self);
}

struct definition *version_find(const struct version *version, const char *key, bool external) {
    for (size_t i = 0; i < version->definitions.count; i++) {
        struct definition *definition = version->definitions.items[i];
        if (definition->external == external && string_equal(definition->key, key))
            return definition;
    }
    return NULL;
}

bool version_is_cpp(const struct version *version) {
    const char *producer = die_string((Dwarf_Die *)&version->die, DW_AT_producer);
    int language = dwarf_srclang((Dwarf_Die *)&version->die);
    return language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_11 ||
           language == DW_LANG_C_plus_plus_14 || (producer && strstr(producer, "C++"));
}

/* gcc records its flags. With only lines, clang describes nothing but inlined functions, and gives them no file. */
bool version_has_only_lines(struct version *version) {
    const char *producer = version->die.addr ? die_string(&version->die, DW_AT_producer) : NULL;
    if (!producer)
        return false;
    if (string_starts_with(producer, "GNU ")) {
        bool least = false;
        for (const char *flag = producer; (flag = strstr(flag, " -g")); flag++) {
            const char *level = flag + strlen(string_starts_with(flag, " -ggdb") ? " -ggdb" : " -g");
            bool sets_level = !*level || strchr(" 0123", *level) || string_starts_with(level, "dwarf");
            least = sets_level ? *level == '1' : least;
        }
        return least;
    }
    Dwarf_Die die;
    for (int end = dwarf_child(&version->die, &die); !end; end = dwarf_siblingof(&die, &die))
        if (dwarf_tag(&die) != DW_TAG_subprogram || dwarf_hasattr_integrate(&die, DW_AT_decl_file))
            return false;
    return dwarf_hasattr(&version->die, DW_AT_low_pc);
}

/* With -fdebug-types-section, gcc gives the .dwo file a section for each type, of which libdw reads only the first. */
bool version_lacks_split_file(struct version *version) {
    if (!version->die.addr)
        return false;
    const char *producer = die_string(&version->die, DW_AT_producer);
    return dwarf_tag(&version->die) == DW_TAG_skeleton_unit ||
           (producer && strstr(producer, " -gsplit-dwarf") && strstr(producer, " -fdebug-types-section"));
}
