#include "build/commands/record.h"

#include "base/file.h"
#include "base/json.h"
#include "base/list.h"
#include "base/memory.h"
#include "build/commands/database.h"

#include <dirent.h>
#include <stdlib.h>

cJSON *record_read(const char *record_folder, const char *name) {
    char *path = string_format("%s/%s", record_folder, name);
    struct buffer text = {0};
    cJSON *json = file_read(path, DATABASE_SIZE_LIMIT, &text) ? cJSON_Parse(buffer_string(&text)) : NULL;
    buffer_deinit(&text);
    free(path);
    return json;
}

void record_list_directories(const char *record_folder, struct string_list *directories) {
    cJSON *commands = record_read(record_folder, RECORD_COMMANDS);
    const cJSON *entry;
    cJSON_ArrayForEach(entry, commands) {
        const char *directory = json_string(entry, "directory");
        if (directory)
            strings_add(directories, directory);
    }
    cJSON_Delete(commands);
}

bool record_spans(const cJSON *times, int64_t modified) {
    /* A file's time may equal the start or the end exactly, which rounding must not upset. */
    double seconds = (double)modified / 1e9 + 1e-5;
    const cJSON *span;
    cJSON_ArrayForEach(span, times) {
        if (seconds > cJSON_GetNumberValue(cJSON_GetArrayItem(span, 0)) &&
            seconds < cJSON_GetNumberValue(cJSON_GetArrayItem(span, 1)))
            return true;
    }
    return false;
}

static char *commands_in(const char *folder) {
    char *path = path_resolve(folder, RECORD_FOLDER "/" RECORD_COMMANDS);
    if (stamp_of(path).inode)
        return path;
    free(path);
    return NULL;
}

char *record_find_above(const char *directory) {
    char *folder = path_resolve(NULL, directory), *found;
    while (!(found = commands_in(folder)) && folder[0] == '/' && folder[1]) {
        char *parent = path_directory(folder);
        free(folder);
        folder = parent;
    }
    free(folder);
    return found;
}

/* Builds often copy the program to where its assets are, so it is known by its name and size. One that is newer than
 * the record was linked by a later build, without Graft. */
static bool has_built(const char *commands, const char *program) {
    struct stamp stamp = stamp_of(program);
    char *record_folder = path_directory(commands);
    cJSON *programs = record_read(record_folder, RECORD_PROGRAMS), *size;
    bool listed = false;
    cJSON_ArrayForEach(size, programs) {
        listed |= size->string && string_equal(path_name(size->string), path_name(program)) &&
                  size->valuedouble == (double)stamp.size;
    }
    cJSON_Delete(programs);
    free(record_folder);
    return listed && stamp.modified <= stamp_of(commands).modified;
}

static void add_found(struct string_list *found, char *commands) {
    if (commands)
        list_push(found, commands);
}

static void add_those_inside(struct string_list *found, const char *folder) {
    DIR *listing = opendir(folder);
    for (const struct dirent *item; listing && (item = readdir(listing));) {
        if (item->d_name[0] == '.' || item->d_type == DT_REG)
            continue;
        char *inner = string_format("%s/%s", folder, item->d_name);
        add_found(found, commands_in(inner));
        free(inner);
    }
    if (listing)
        closedir(listing);
}

char *record_find(const char *folder, const char *program, bool *built_program) {
    struct string_list found = {0};
    if (program)
        add_found(&found, record_find_above(program));
    add_found(&found, record_find_above(folder));
    add_those_inside(&found, folder);
    size_t best = 0;
    while (best < found.count && !(program && has_built(found.items[best], program)))
        best++;
    *built_program = best < found.count;
    char *commands = found.count ? string_copy(found.items[*built_program ? best : 0]) : NULL;
    list_deinit(&found, free);
    return commands;
}
