#include "front/dap/bound_breakpoints.h"

#include "base/file.h"
#include "base/lines.h"
#include "base/memory.h"
#include "front/dap/adapter.h"
#include "front/dap/breakpoints.h"
#include "front/dap/file_texts.h"
#include "front/dap/frames.h"
#include "front/dap/hit_actions.h"
#include "front/dap/stops.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* One address of an lldb breakpoint. */
struct lldb_location {
    int number; /* within that breakpoint */
    char *file;
    int line;
    uint64_t address; /* 0 until its module is loaded */
    bool reviewed, disabled;
    int substitute; /* the id of the lldb breakpoint that stands in for it */
};
DEFINE_LIST(lldb_location_list, struct lldb_location *);

struct bound_breakpoint {
    int generation;
    char *scope; /* the options that limit it to modules */
    int line;    /* in that version's text; 0 if it has no such line */
    int id;      /* lldb's; 0 if there is none */
    bool by_base_name;
    bool is_early; /* its generation may have been loaded since its locations were read */
    struct lldb_location_list locations;
    int stops_at; /* in the document's text; 0 if nowhere */
};

/* One version of a document, while its bound breakpoints are being updated. */
struct document_version {
    struct adapter *adapter;
    const struct document *document;
    int generation;
    bool applied;
    const char *spelling; /* of the file in its debug info, if that is known */
    struct buffer scope;
    bool mapped;
    struct line_map from_document, to_document; /* from the document's text, and to it */
};

static void location_destroy(struct lldb_location *location) {
    free(location->file);
    free(location);
}

void bound_breakpoint_destroy(struct bound_breakpoint *bound) {
    list_deinit(&bound->locations, location_destroy);
    free(bound->scope);
    free(bound);
}

static void delete_in_lldb(struct adapter *adapter, struct bound_breakpoint *bound) {
    for (size_t i = 0; i < bound->locations.count; i++) {
        const struct lldb_location *location = bound->locations.items[i];
        breakpoints_note_removal(adapter->breakpoints, location->address);
        if (location->substitute)
            lldb_run(adapter->lldb, "breakpoint delete %d", location->substitute);
    }
    if (bound->id)
        lldb_run(adapter->lldb, "breakpoint delete %d", bound->id);
    if (bound->locations.count)
        stops_note_breakpoint_change(adapter);
    list_deinit(&bound->locations, location_destroy);
    bound->id = 0;
}

static void unbind(struct adapter *adapter, struct breakpoint *breakpoint, struct bound_breakpoint *bound) {
    delete_in_lldb(adapter, bound);
    list_remove(&breakpoint->bound, bound);
    bound_breakpoint_destroy(bound);
}

void bound_breakpoints_remove(struct adapter *adapter, struct breakpoint *breakpoint) {
    while (breakpoint->bound.count)
        unbind(adapter, breakpoint, breakpoint->bound.items[0]);
}

/* ---- The locations that lldb has found ---- */

static struct lldb_location *open_location(struct bound_breakpoint *bound, int number) {
    for (size_t i = 0; i < bound->locations.count; i++)
        if (bound->locations.items[i]->number == number)
            return bound->locations.items[i];
    struct lldb_location *location = memory_alloc(sizeof *location);
    location->number = number;
    list_push(&bound->locations, location);
    return location;
}

/* Cuts ":NUMBER" off the end of the text, and returns the number; or 0 if there is none. */
static int cut_number(char *text) {
    char *colon = strrchr(text, ':'), *end = NULL;
    int number = colon ? (int)strtol(colon + 1, &end, 10) : 0;
    if (!colon || *end)
        return 0;
    *colon = '\0';
    return number;
}

/* Reads FILE:LINE or FILE:LINE:COLUMN. */
static void read_place(struct lldb_location *location, char *place) {
    int last = cut_number(place), line = cut_number(place);
    location->line = line ? line : last;
    free(location->file);
    location->file = string_copy(place);
}

/* A file's name may hold line breaks, so the lines that follow belong to it up to one that ends in a number. */
static char *rejoin_place(char *place, char **rest) {
    for (const char *colon; *rest && (!(colon = strrchr(place, ':')) || colon[1 + strspn(colon + 1, "0123456789")]);) {
        (*rest)[-1] = '\n';
        strsep(rest, "\n");
    }
    return place;
}

/* Reads the locations from lldb's `breakpoint list`, since lldb-dap has no request for them. There a line
 * "ID.NUMBER:" is followed by lines "KEY = VALUE". */
static void read_locations(struct adapter *adapter, struct bound_breakpoint *bound) {
    char *output = lldb_command(adapter->lldb, "breakpoint list --verbose %d", bound->id);
    char *heading = string_format("%d.", bound->id);
    struct lldb_location *location = NULL;
    for (char *rest = output, *line; (line = strsep(&rest, "\n"));) {
        line += strspn(line, " ");
        if (string_starts_with(line, heading))
            location = open_location(bound, (int)strtol(line + strlen(heading), NULL, 10));
        else if (location && string_starts_with(line, "location = "))
            read_place(location, rejoin_place(line + strlen("location = "), &rest));
        else if (location && !location->substitute && string_starts_with(line, "address = 0x"))
            location->address = strtoull(line + strlen("address = "), NULL, 16);
    }
    free(heading);
    free(output);
}

static void add_condition(struct buffer *options, const struct breakpoint *breakpoint) {
    if (breakpoint->condition)
        lldb_add_option(options, "--condition", breakpoint->condition);
}

static void disable(struct adapter *adapter, const struct bound_breakpoint *bound, struct lldb_location *location) {
    breakpoints_note_removal(adapter->breakpoints, location->address);
    lldb_run(adapter->lldb, "breakpoint disable %d.%d", bound->id, location->number);
    stops_note_breakpoint_change(adapter);
    location->reviewed = true;
    location->disabled = !location->substitute;
}

/* A reload writes its jump over a function's entry. A breakpoint there would be lost under it, or, if set afterwards,
 * be hit on the way to the new code. The instruction after the entry's NOPs is as good a place. */
static void avoid_entry(struct adapter *adapter, const struct breakpoint *breakpoint,
                        const struct bound_breakpoint *bound, struct lldb_location *location) {
    struct code_origin origin = frames_locate(adapter, location->address);
    location->reviewed = origin.known;
    if (!origin.body)
        return;
    struct buffer options = {0};
    buffer_format(&options, " --address 0x%" PRIx64, origin.body);
    add_condition(&options, breakpoint);
    location->substitute = breakpoints_create_in_lldb(adapter, options.bytes);
    disable(adapter, bound, location);
    location->address = origin.body;
    buffer_deinit(&options);
}

static bool is_in_file(const struct lldb_location *location, const char *file) {
    char *resolved = location->file ? path_resolve(NULL, location->file) : NULL;
    bool same = string_equal(resolved, file);
    free(resolved);
    return same;
}

/* Disables the locations that are in the wrong place, and works out `stops_at`. From a line with no code, lldb moves
 * on to the next line that has some, which may no longer be in the document. */
static void review_locations(struct document_version *version, const struct breakpoint *breakpoint,
                             struct bound_breakpoint *bound) {
    bound->stops_at = 0;
    for (size_t i = 0; i < bound->locations.count; i++) {
        struct lldb_location *location = bound->locations.items[i];
        int line = breakpoint->function            ? 1
                   : location->line == bound->line ? breakpoint->line
                                                   : line_map_similar(&version->to_document, location->line);
        if (!location->disabled && (!line || (bound->by_base_name && !is_in_file(location, version->document->file))))
            disable(version->adapter, bound, location);
        else if (!location->reviewed && location->address)
            avoid_entry(version->adapter, breakpoint, bound, location);
        if (!location->disabled && !bound->stops_at)
            bound->stops_at = line;
    }
}

/* ---- Binding ---- */

static void try_spelling(struct document_version *version, const struct breakpoint *breakpoint,
                         struct bound_breakpoint *bound, const char *spelling) {
    delete_in_lldb(version->adapter, bound);
    struct buffer options = {0};
    if (breakpoint->function) {
        lldb_add_option(&options, "--name", breakpoint->function);
    } else {
        lldb_add_option(&options, "--file", spelling);
        buffer_format(&options, " --line %d", bound->line);
    }
    if (breakpoint->column > 0 && line_map_same(&version->from_document, breakpoint->line))
        buffer_format(&options, " --column %d", breakpoint->column);
    add_condition(&options, breakpoint);
    buffer_format(&options, "%s", bound->scope);
    bound->id = breakpoints_create_in_lldb(version->adapter, options.bytes);
    bound->by_base_name = spelling && !strchr(spelling, '/');
    if (bound->id)
        read_locations(version->adapter, bound);
    review_locations(version, breakpoint, bound);
    buffer_deinit(&options);
}

/* lldb compares paths as text, but the build and the editor may reach a file through different links. If no spelling
 * finds code, the editor's stays, for a plugin that is yet to be loaded. */
static void bind_breakpoint(struct document_version *version, const struct breakpoint *breakpoint,
                            struct bound_breakpoint *bound) {
    const struct document *document = version->document;
    try_spelling(version, breakpoint, bound, version->spelling ? version->spelling : document->path);
    if (bound->locations.count || version->spelling || breakpoint->function)
        return;
    try_spelling(version, breakpoint, bound, path_name(document->file));
    if (!bound->stops_at)
        try_spelling(version, breakpoint, bound, document->path);
}

/* Pairs the lines of the document with those of this version. A generation that waits for its commit was compiled
 * from what is on disk. */
static void map_lines(struct document_version *version) {
    const struct document *document = version->document;
    if (version->mapped)
        return;
    char *text = document->file && version->applied
                     ? text_in_generation(version->adapter->session, document->file, version->generation)
                     : NULL;
    if (!text && document->file)
        text = text_on_disk(document->file);
    line_map_init(&version->from_document, document->text, text);
    line_map_init(&version->to_document, text, document->text);
    version->mapped = true;
    free(text);
}

static struct bound_breakpoint *find(const struct breakpoint *breakpoint, int generation) {
    for (size_t i = 0; i < breakpoint->bound.count; i++)
        if (breakpoint->bound.items[i]->generation == generation)
            return breakpoint->bound.items[i];
    return NULL;
}

static void update(struct document_version *version, struct breakpoint *breakpoint, enum update_depth depth) {
    struct bound_breakpoint *former = find(breakpoint, version->generation);
    bool same_scope = former && string_equal(former->scope, buffer_string(&version->scope));
    if (same_scope && depth == UPDATE_MISSING && !breakpoint->function && !former->is_early)
        return;
    map_lines(version);
    int line = line_map_similar(&version->from_document, breakpoint->line);
    bool look_again = breakpoint->function ? depth != UPDATE_LINES : depth == UPDATE_LOCATIONS && !version->generation;
    if (same_scope && former->line == line) {
        if (former->id && (look_again || former->is_early))
            read_locations(version->adapter, former);
        former->is_early = !version->applied && !former->locations.count;
        review_locations(version, breakpoint, former);
        return;
    }
    struct bound_breakpoint *bound = memory_alloc(sizeof *bound);
    *bound = (struct bound_breakpoint){
        .generation = version->generation, .scope = string_copy(buffer_string(&version->scope)), .line = line};
    if (line > 0 || breakpoint->function)
        bind_breakpoint(version, breakpoint, bound);
    bound->is_early = !version->applied;
    list_push(&breakpoint->bound, bound);
    /* The old one goes only now, so that a running game is never without the breakpoint. */
    if (former)
        unbind(version->adapter, breakpoint, former);
}

static void update_version(struct adapter *adapter, const struct document *document, const cJSON *json,
                           enum update_depth depth) {
    struct document_version version = {.adapter = adapter,
                                       .document = document,
                                       .generation = json_integer(json, "generation"),
                                       .applied = !json_is_true(json, "waiting"),
                                       .spelling = json_string(json, "spelling")};
    const cJSON *module;
    cJSON_ArrayForEach(module, json_member(json, "modules")) {
        lldb_add_option(&version.scope, "--shlib", module->valuestring);
    }
    for (size_t i = 0; i < document->breakpoints.count; i++) {
        struct breakpoint *breakpoint = document->breakpoints.items[i];
        if (hit_condition_is_valid(breakpoint->hit_condition))
            update(&version, breakpoint, depth);
    }
    line_map_deinit(&version.from_document);
    line_map_deinit(&version.to_document);
    buffer_deinit(&version.scope);
}

static bool is_listed(const cJSON *body, int generation) {
    const cJSON *item;
    cJSON_ArrayForEach(item, json_member(body, "versions")) {
        if (json_integer(item, "generation") == generation)
            return true;
    }
    cJSON_ArrayForEach(item, json_member(body, "known")) {
        if (item->valueint == generation)
            return true;
    }
    return generation == 0;
}

/* A function's name means the same in all versions, so a function breakpoint is bound only once, to all modules. */
void bound_breakpoints_update(struct adapter *adapter, struct document *document, enum update_depth depth) {
    cJSON *body = NULL;
    if (document->file) {
        cJSON *arguments = json_pair("file", cJSON_CreateString(document->file));
        json_set(arguments, "active", cJSON_Duplicate(breakpoints_kept_generations(adapter->breakpoints), true));
        body = session_client_ask(adapter->session, "debug/versions", arguments, NULL);
    }
    const cJSON *versions = json_member(body, "versions"), *version;
    cJSON_ArrayForEach(version, versions) {
        update_version(adapter, document, version, depth);
    }
    if (!versions)
        update_version(adapter, document, NULL, depth);
    for (size_t i = 0; versions && depth != UPDATE_MISSING && i < document->breakpoints.count; i++) {
        struct breakpoint *breakpoint = document->breakpoints.items[i];
        for (size_t j = breakpoint->bound.count; j-- > 0;) {
            struct bound_breakpoint *bound = breakpoint->bound.items[j];
            if (!is_listed(body, bound->generation))
                unbind(adapter, breakpoint, bound);
        }
    }
    cJSON_Delete(body);
}

int bound_breakpoints_line(const struct breakpoint *breakpoint) {
    const struct bound_breakpoint *newest = NULL;
    for (size_t i = 0; i < breakpoint->bound.count; i++) {
        const struct bound_breakpoint *bound = breakpoint->bound.items[i];
        if (bound->stops_at && (!newest || bound->generation > newest->generation))
            newest = bound;
    }
    return newest ? newest->stops_at : 0;
}

bool bound_breakpoints_cover(const struct breakpoint *breakpoint, uint64_t address) {
    for (size_t i = 0; i < breakpoint->bound.count; i++) {
        const struct bound_breakpoint *bound = breakpoint->bound.items[i];
        for (size_t j = 0; j < bound->locations.count; j++) {
            const struct lldb_location *location = bound->locations.items[j];
            if (location->address == address && !location->disabled)
                return true;
        }
    }
    return false;
}
