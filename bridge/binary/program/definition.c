#include "binary/program/definition.h"

#include "base/memory.h"
#include "binary/dwarf/die.h"
#include "binary/dwarf/location.h"
#include "binary/program/program.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

struct definition *definition_create(struct version *version, struct image *image, const struct symbol *symbol) {
    struct definition *definition = memory_alloc(sizeof *definition);
    bool is_function = symbol->type == STT_FUNC || symbol->type == STT_GNU_IFUNC;
    definition->kind = is_function               ? DEFINITION_FUNCTION
                       : symbol->type == STT_TLS ? DEFINITION_THREAD_LOCAL
                                                 : DEFINITION_VARIABLE;
    definition->key = string_copy(symbol->name);
    definition->name = symbol->name;
    definition->external = symbol->external;
    definition->size = symbol->size;
    definition->version = version;
    definition->symbol = symbol;
    if (!image_object_contents(image)) {
        definition->image = image;
        definition->address = image_symbol_address(image, symbol);
        definition->initial =
            symbol->type == STT_TLS ? image_tls_template(image, symbol->address) : definition->address;
    }
    return definition;
}

void definition_destroy(struct definition *definition) {
    free(definition->key);
    free(definition);
}

bool definition_is_shared(const struct definition *definition) {
    unsigned char binding = definition->symbol->binding;
    /* Once the linker has made a hidden symbol local, only its mangled name hints that it may be shared. */
    return definition->external && (binding == STB_WEAK || binding == STB_GNU_UNIQUE ||
                                    (binding == STB_LOCAL && string_starts_with(definition->key, "_Z")));
}

/* gcc records its flags. clang marks optimized functions as having all their calls described. */
bool definition_is_optimized(struct definition *definition) {
    const char *flags = die_string(&definition->version->die, DW_AT_producer);
    if (!flags || !string_starts_with(flags, "GNU "))
        return dwarf_hasattr(&definition->die, DW_AT_call_all_calls) ||
               dwarf_hasattr(&definition->die, DW_AT_GNU_all_call_sites);
    bool optimized = false;
    for (; (flags = strstr(flags, " -O")); flags++)
        optimized = flags[strlen(" -O")] != '0';
    return optimized;
}

struct location definition_location(const struct definition *definition) {
    struct location location = definition->has_die
                                   ? location_of_die(definition->version->image->sources, (Dwarf_Die *)&definition->die)
                                   : (struct location){0};
    if (!location.file)
        location =
            (struct location){.file = definition->version ? definition->version->unit->file : definition->image->path};
    return location;
}
