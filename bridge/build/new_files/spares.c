#include "build/new_files/spares.h"

#include "base/file.h"
#include "base/memory.h"
#include "build/commands/build_output.h"
#include "build/new_files/definitions.h"
#include "build/new_files/neighbours.h"

#include <stdlib.h>

struct search {
    const struct unit *user;
    const char *symbol;
    char *identifier; /* the symbol as the source spells it */
    const char *best; /* the path of the best file so far, or null */
    size_t best_score;
};

static bool text_offers(const struct search *search, const char *path) {
    struct buffer text = {0};
    bool offers = file_read(path, SOURCE_SIZE_LIMIT, &text) && text_defines(buffer_string(&text), search->identifier) &&
                  !text_defines(buffer_string(&text), "main");
    buffer_deinit(&text);
    return offers;
}

/* The build's object tells what the file defines, unless there is none or the text is newer. A file that the build has
 * compiled outranks one that it only lists, and that outranks any nearness to the user. */
static void consider(struct search *search, const char *path, const char *object) {
    enum {
        LISTED = 1 << 16,
        BUILT = 1 << 17
    };
    struct stamp built = stamp_of(object);
    bool current = built.inode && built.modified >= stamp_of(path).modified;
    size_t score = (current ? BUILT : 0) + (object ? LISTED : 0) + path_count_shared_folders(path, search->user->file);
    if (score <= search->best_score)
        return;
    if (current ? build_object_defines(object, search->symbol) && !build_object_defines(object, "main")
                : text_offers(search, path)) {
        search->best = path;
        search->best_score = score;
    }
}

static void consider_listed(struct search *search, const struct database *database) {
    const struct unit_set *units = search->user->set;
    for (size_t i = 0; i < database->entries.count; i++) {
        const struct database_entry *entry = database->entries.items[i];
        if (language_of(entry->file) == LANGUAGE_OTHER || unit_set_holds(units, entry->file, NULL))
            continue;
        struct command *command = command_set_parse(units->commands, database, entry);
        if (command)
            consider(search, entry->file, command->output);
        command_release(command);
    }
}

/* With --gc-sections the linker drops single functions and variables from a unit that it keeps. */
static struct unit *find_stripped(const struct unit *user, const char *symbol) {
    const char *image = (user->neighbour ? user->neighbour : user)->image;
    for (size_t i = 0; i < user->set->all.count; i++) {
        struct unit *unit = user->set->all.items[i];
        const char *object = unit->command->output;
        if (unit->role == UNIT_CLAIMED && string_equal(unit->image, image) && object &&
            build_object_defines(object, symbol))
            return unit;
    }
    return NULL;
}

static struct unit *add_spare(struct unit *user, const char *path) {
    struct unit *unit = neighbour_add_unit(user, path);
    if (!unit)
        return NULL;
    /* A file that the database lacks is compiled like those beside it, wherever it is called from. */
    bool beside = false;
    struct unit *nearest = neighbour_find_nearest(user->set, path, &beside);
    if (beside && !unit->command->output)
        unit_replace_command(unit, command_borrow(nearest->command, path));
    folders_note_unlisted(user->set->files->folders, path, false);
    return unit;
}

bool spares_find(const char *symbol, struct unit *user, struct unit_list *found) {
    const struct unit_set *units = user->set;
    struct search search = {.user = user, .symbol = symbol, .identifier = symbol_identifier(symbol)};
    const struct database_list *databases = command_set_databases(units->commands);
    for (size_t i = 0; i < databases->count; i++)
        consider_listed(&search, databases->items[i]);
    size_t cursor = 0;
    for (const struct unlisted_file *file; (file = folders_next_unlisted(units->files->folders, &cursor));)
        if (!unit_set_holds(units, file->path, NULL))
            consider(&search, file->path, NULL);
    free(search.identifier);
    struct unit *unit = search.best ? add_spare(user, search.best) : find_stripped(user, symbol);
    if (unit)
        list_push_unique(found, unit);
    return unit != NULL;
}
