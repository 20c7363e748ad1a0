#include "snippet/console.h"

#include "base/memory.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

bool console_is_statement(const char *text) {
    size_t end = strlen(text);
    while (end && isspace((unsigned char)text[end - 1]))
        end--;
    return end && text[end - 1] == ';';
}

char *console_source(const char *text, bool as_expression, bool is_cxx) {
    static const char opening[] = "#include <math.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n"
                                  "void snippet(void *context) {\n";
    if (!as_expression)
        return string_format("%s%s\n;}\n", opening, text);
    return string_format("%s%s graft_value = (\n%s\n);\n"
                         "static __typeof__(\n%s\n) *" CONSOLE_SHAPE " __attribute__((used));\n"
                         "static char " CONSOLE_BYTES "[sizeof graft_value] __attribute__((used, aligned(64)));\n"
                         "memcpy(" CONSOLE_BYTES ", (const void *)&graft_value, sizeof graft_value);\n}\n",
                         opening, is_cxx ? "auto &&" : "__auto_type", text, text);
}

static bool is_name_part(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

static bool mentions(const char *text, const char *name) {
    size_t length = strlen(name);
    for (const char *at = text; length && (at = strstr(at, name)); at++)
        if ((at == text || !is_name_part(at[-1])) && !is_name_part(at[length]))
            return true;
    return false;
}

/* A static can be seen from its own unit alone, so it counts for more. */
static unsigned score(const struct version *version, const char *text) {
    unsigned points = 0;
    for (size_t i = 0; i < version->definitions.count; i++) {
        const struct definition *definition = version->definitions.items[i];
        if (definition->has_die && !strchr(definition->key, '/') && mentions(text, definition->name))
            points += definition->external ? 2 : 8;
        points += string_equal(definition->key, "main");
    }
    return points;
}

struct live_unit *console_find_scope(struct program *program, const char *text) {
    struct live_unit *best = NULL;
    unsigned best_points = 0;
    for (size_t i = 0; i < program->units.count; i++) {
        struct live_unit *unit = program->units.items[i];
        const struct version *version = unit->source ? program_version(program, unit) : NULL;
        unsigned points = version ? score(version, text) + 1 : 0;
        if (points > best_points) {
            best = unit;
            best_points = points;
        }
    }
    return best;
}
