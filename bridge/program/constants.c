#include "program/constants.h"

#include "base/buffer.h"
#include "base/memory.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

bool constant_may_have_storage(Dwarf_Die *variable) {
    return dwarf_hasattr(variable, DW_AT_specification) && dwarf_hasattr_integrate(variable, DW_AT_const_value);
}

/* Appends the namespaces and classes around a declaration, as the Itanium ABI spells them. */
static void mangle_scopes(Dwarf_Die *declaration, struct buffer *text) {
    Dwarf_Die *scopes = NULL;
    /* The first is the declaration itself, and the last its unit. */
    for (int i = dwarf_getscopes_die(declaration, &scopes) - 2; i > 0; i--) {
        const char *name = dwarf_diename(&scopes[i]);
        name = name ? name : "_GLOBAL__N_1";
        buffer_format(text, "%zu%s", strlen(name), name);
    }
    free(scopes);
}

bool constant_is_stored_in(Dwarf_Die *variable, const struct symbol *symbol) {
    const char *name = dwarf_diename(variable);
    Dwarf_Attribute attribute;
    Dwarf_Die declaration;
    if (!strstr(symbol->name, name) ||
        !dwarf_formref_die(dwarf_attr(variable, DW_AT_specification, &attribute), &declaration))
        return false;
    struct buffer text = {0};
    buffer_format(&text, "_ZN");
    mangle_scopes(&declaration, &text);
    if (string_starts_with(symbol->name, buffer_string(&text)) && symbol->name[text.size] == 'L') /* internal linkage */
        buffer_format(&text, "L");
    buffer_format(&text, "%zu%sE", strlen(name), name);
    bool same = string_equal(symbol->name, buffer_string(&text));
    buffer_deinit(&text);
    return same;
}
