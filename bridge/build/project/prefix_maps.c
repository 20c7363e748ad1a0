/* A build may give its folders other names in the debug info, as reproducible builds do with -ffile-prefix-map. The
 * database says which, so that the names can be turned back. */
#include "base/memory.h"
#include "build/compile/words.h"
#include "build/project/state.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

static void add_word(const struct database_entry *entry, const char *word, struct string_list *maps) {
    const char *value = string_starts_with(word, "-f") ? strchr(word, '=') : NULL;
    char *map = NULL;
    if (value && fnmatch("-f@(file|debug)-prefix-map=*=*", word, FNM_EXTMATCH) == 0)
        map = string_copy(value + 1);
    else if (value && fnmatch("-f@(file|debug)-compilation-dir=*", word, FNM_EXTMATCH) == 0)
        map = string_format("%s%s", entry->directory, value);
    if (map && !list_contains_string(maps, map))
        list_push(maps, map);
    else
        free(map);
}

void database_prefix_maps(const struct database *database, struct string_list *maps) {
    for (size_t i = 0; i < database->entries.count; i++) {
        const struct database_entry *entry = database->entries.items[i];
        struct string_list split = {0};
        if (entry->line && (strstr(entry->line, "-prefix-map=") || strstr(entry->line, "-compilation-dir=")))
            words_split(entry->line, QUOTING_SHELL, &split);
        const struct string_list *words = entry->line ? &split : &entry->arguments;
        for (size_t j = 0; j < words->count; j++)
            add_word(entry, words->items[j], maps);
        list_deinit(&split, free);
    }
}

void project_prefix_maps(const struct project *project, struct string_list *maps) {
    for (size_t i = 0; i < project->databases.count; i++)
        database_prefix_maps(project->databases.items[i], maps);
}
