#include "front/dap/placement.h"

#include "base/file.h"
#include "base/lines.h"
#include "base/memory.h"
#include "front/dap/adapter.h"
#include "front/dap/hits.h"
#include "front/dap/texts.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* One address of an lldb breakpoint. */
struct site {
    int number; /* within that breakpoint */
    char *file;
    int line;
    uint64_t address; /* 0 until its module is loaded */
    bool reviewed, disabled;
    int substitute; /* the id of the lldb breakpoint that stands in for it */
};
DEFINE_LIST(site_list, struct site *);

struct placement {
    int generation;
    char *scope; /* the options that limit it to modules */
    int line;    /* in that version's text; 0 if it has no such line */
    int id;      /* lldb's; 0 if there is none */
    bool by_base_name;
    bool is_early; /* its generation may have been loaded since its sites were read */
    struct site_list sites;
    int stops_at; /* in the document's text; 0 if nowhere */
};

/* One version of a document, while its placements are being updated. */
struct document_version {
    struct adapter *adapter;
    const struct document *document;
    int generation;
    bool applied;
    const char *spelling; /* of the file in its debug info, if that is known */
    struct buffer scope;
    bool mapped;
    struct line_map forth, back; /* from the document's text, and to it */
};

static void site_destroy(struct site *site) {
    free(site->file);
    free(site);
}

void placement_destroy(struct placement *placement) {
    list_deinit(&placement->sites, site_destroy);
    free(placement->scope);
    free(placement);
}

int placement_create_in_lldb(struct adapter *adapter, const char *options) {
    static const char start[] = "Breakpoint ";
    char *output = lldb_command(adapter->lldb, "breakpoint set%s", options);
    stops_note_disturbance(adapter);
    const char *found = strstr(output, start);
    int id = found ? (int)strtol(found + sizeof start - 1, NULL, 10) : 0;
    if (id)
        set_add(&adapter->breakpoints.lldb_ids, (uint64_t)id);
    free(output);
    return id;
}

static void clear(struct adapter *adapter, struct placement *placement) {
    for (size_t i = 0; i < placement->sites.count; i++) {
        const struct site *site = placement->sites.items[i];
        set_add(&adapter->breakpoints.vacated, site->address);
        if (site->substitute)
            lldb_run(adapter->lldb, "breakpoint delete %d", site->substitute);
    }
    if (placement->id)
        lldb_run(adapter->lldb, "breakpoint delete %d", placement->id);
    if (placement->sites.count)
        stops_note_disturbance(adapter);
    list_deinit(&placement->sites, site_destroy);
    placement->id = 0;
}

static void drop(struct adapter *adapter, struct breakpoint *breakpoint, struct placement *placement) {
    clear(adapter, placement);
    list_remove(&breakpoint->placements, placement);
    placement_destroy(placement);
}

void placements_remove(struct adapter *adapter, struct breakpoint *breakpoint) {
    while (breakpoint->placements.count)
        drop(adapter, breakpoint, breakpoint->placements.items[0]);
}

/* ---- What lldb has made of a placement ---- */

static struct site *open_site(struct placement *placement, int number) {
    for (size_t i = 0; i < placement->sites.count; i++)
        if (placement->sites.items[i]->number == number)
            return placement->sites.items[i];
    struct site *site = memory_alloc(sizeof *site);
    site->number = number;
    list_push(&placement->sites, site);
    return site;
}

/* Cuts ":NUMBER" off the end. */
static int cut_number(char *text) {
    char *colon = strrchr(text, ':'), *end = NULL;
    int number = colon ? (int)strtol(colon + 1, &end, 10) : 0;
    if (!colon || *end)
        return 0;
    *colon = '\0';
    return number;
}

/* FILE:LINE, or FILE:LINE:COLUMN. */
static void read_place(struct site *site, char *place) {
    int last = cut_number(place), line = cut_number(place);
    site->line = line ? line : last;
    free(site->file);
    site->file = string_copy(place);
}

/* A file's name may hold line breaks, so the lines that follow belong to it up to one that ends in a number. */
static char *rejoin_place(char *place, char **rest) {
    for (const char *colon; *rest && (!(colon = strrchr(place, ':')) || colon[1 + strspn(colon + 1, "0123456789")]);) {
        (*rest)[-1] = '\n';
        strsep(rest, "\n");
    }
    return place;
}

/* lldb-dap has no request for this. In the list, a line "ID.NUMBER:" is followed by lines "KEY = VALUE". */
static void read_sites(struct adapter *adapter, struct placement *placement) {
    char *output = lldb_command(adapter->lldb, "breakpoint list --verbose %d", placement->id);
    char *heading = string_format("%d.", placement->id);
    struct site *site = NULL;
    for (char *rest = output, *line; (line = strsep(&rest, "\n"));) {
        line += strspn(line, " ");
        if (string_starts_with(line, heading))
            site = open_site(placement, (int)strtol(line + strlen(heading), NULL, 10));
        else if (site && string_starts_with(line, "location = "))
            read_place(site, rejoin_place(line + strlen("location = "), &rest));
        else if (site && !site->substitute && string_starts_with(line, "address = 0x"))
            site->address = strtoull(line + strlen("address = "), NULL, 16);
    }
    free(heading);
    free(output);
}

static void add_condition(struct buffer *options, const struct breakpoint *breakpoint) {
    if (breakpoint->condition)
        lldb_add_option(options, "--condition", breakpoint->condition);
}

static void disable(struct adapter *adapter, const struct placement *placement, struct site *site) {
    set_add(&adapter->breakpoints.vacated, site->address);
    lldb_run(adapter->lldb, "breakpoint disable %d.%d", placement->id, site->number);
    stops_note_disturbance(adapter);
    site->reviewed = true;
    site->disabled = !site->substitute;
}

/* A reload writes its jump over a function's entry. A breakpoint there would be lost under it, or, if set afterwards,
 * be hit on the way to the new code. The instruction after the entry's NOPs is as good a place. */
static void avoid_entry(struct adapter *adapter, const struct breakpoint *breakpoint, const struct placement *placement,
                        struct site *site) {
    struct origin origin = frames_locate(adapter, site->address);
    site->reviewed = origin.known;
    if (!origin.body)
        return;
    struct buffer options = {0};
    buffer_format(&options, " --address 0x%" PRIx64, origin.body);
    add_condition(&options, breakpoint);
    site->substitute = placement_create_in_lldb(adapter, options.bytes);
    disable(adapter, placement, site);
    site->address = origin.body;
    buffer_deinit(&options);
}

static bool is_in_file(const struct site *site, const char *file) {
    char *resolved = site->file ? path_resolve(NULL, site->file) : NULL;
    bool same = string_equal(resolved, file);
    free(resolved);
    return same;
}

/* From a line with no code, lldb moves on to the next that has some, which the document may no longer have. */
static void review(struct document_version *version, const struct breakpoint *breakpoint, struct placement *placement) {
    placement->stops_at = 0;
    for (size_t i = 0; i < placement->sites.count; i++) {
        struct site *site = placement->sites.items[i];
        int line = breakpoint->function            ? 1
                   : site->line == placement->line ? breakpoint->line
                                                   : line_map_similar(&version->back, site->line);
        if (!site->disabled && (!line || (placement->by_base_name && !is_in_file(site, version->document->file))))
            disable(version->adapter, placement, site);
        else if (!site->reviewed && site->address)
            avoid_entry(version->adapter, breakpoint, placement, site);
        if (!site->disabled && !placement->stops_at)
            placement->stops_at = line;
    }
}

/* ---- Making one ---- */

static void try_spelling(struct document_version *version, const struct breakpoint *breakpoint,
                         struct placement *placement, const char *spelling) {
    clear(version->adapter, placement);
    struct buffer options = {0};
    if (breakpoint->function) {
        lldb_add_option(&options, "--name", breakpoint->function);
    } else {
        lldb_add_option(&options, "--file", spelling);
        buffer_format(&options, " --line %d", placement->line);
    }
    if (breakpoint->column > 0 && line_map_same(&version->forth, breakpoint->line))
        buffer_format(&options, " --column %d", breakpoint->column);
    add_condition(&options, breakpoint);
    buffer_format(&options, "%s", placement->scope);
    placement->id = placement_create_in_lldb(version->adapter, options.bytes);
    placement->by_base_name = spelling && !strchr(spelling, '/');
    if (placement->id)
        read_sites(version->adapter, placement);
    review(version, breakpoint, placement);
    buffer_deinit(&options);
}

/* lldb compares paths as text, but the build and the editor may reach a file through different links. If no spelling
 * finds code, the editor's stays, for a plugin that is yet to be loaded. */
static void create(struct document_version *version, const struct breakpoint *breakpoint, struct placement *placement) {
    const struct document *document = version->document;
    try_spelling(version, breakpoint, placement, version->spelling ? version->spelling : document->path);
    if (placement->sites.count || version->spelling || breakpoint->function)
        return;
    try_spelling(version, breakpoint, placement, path_name(document->file));
    if (!placement->stops_at)
        try_spelling(version, breakpoint, placement, document->path);
}

/* A generation that waits to be applied was compiled from what is on disk. */
static void map_lines(struct document_version *version) {
    const struct document *document = version->document;
    if (version->mapped)
        return;
    char *text = document->file && version->applied
                     ? text_in_generation(version->adapter->host, document->file, version->generation)
                     : NULL;
    if (!text && document->file)
        text = text_on_disk(document->file);
    line_map_init(&version->forth, document->text, text);
    line_map_init(&version->back, text, document->text);
    version->mapped = true;
    free(text);
}

static struct placement *find(const struct breakpoint *breakpoint, int generation) {
    for (size_t i = 0; i < breakpoint->placements.count; i++)
        if (breakpoint->placements.items[i]->generation == generation)
            return breakpoint->placements.items[i];
    return NULL;
}

static void update(struct document_version *version, struct breakpoint *breakpoint, enum placement_depth depth) {
    struct placement *former = find(breakpoint, version->generation);
    bool same_scope = former && string_equal(former->scope, buffer_string(&version->scope));
    if (same_scope && depth == PLACE_MISSING && !breakpoint->function && !former->is_early)
        return;
    map_lines(version);
    int line = line_map_similar(&version->forth, breakpoint->line);
    bool look_again = breakpoint->function ? depth != PLACE_ALL : depth == PLACE_AND_REVIEW && !version->generation;
    if (same_scope && former->line == line) {
        if (former->id && (look_again || former->is_early))
            read_sites(version->adapter, former);
        former->is_early = !version->applied && !former->sites.count;
        review(version, breakpoint, former);
        return;
    }
    struct placement *placement = memory_alloc(sizeof *placement);
    *placement = (struct placement){
        .generation = version->generation, .scope = string_copy(buffer_string(&version->scope)), .line = line};
    if (line > 0 || breakpoint->function)
        create(version, breakpoint, placement);
    placement->is_early = !version->applied;
    list_push(&breakpoint->placements, placement);
    /* Only now, so that a running game doesn't slip through. */
    if (former)
        drop(version->adapter, breakpoint, former);
}

static void update_version(struct adapter *adapter, const struct document *document, const cJSON *json,
                           enum placement_depth depth) {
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
        if (hits_condition_is_valid(breakpoint->hit_condition))
            update(&version, breakpoint, depth);
    }
    line_map_deinit(&version.forth);
    line_map_deinit(&version.back);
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

/* A function's name means the same in all versions, so it needs only one placement, with no limit. */
void placements_update(struct adapter *adapter, struct document *document, enum placement_depth depth) {
    cJSON *body = NULL;
    if (document->file) {
        cJSON *arguments = json_pair("file", cJSON_CreateString(document->file));
        json_set(arguments, "active", cJSON_Duplicate(adapter->breakpoints.active, true));
        body = host_ask(adapter->host, "debug/versions", arguments, NULL);
    }
    const cJSON *versions = json_member(body, "versions"), *version;
    cJSON_ArrayForEach(version, versions) {
        update_version(adapter, document, version, depth);
    }
    if (!versions)
        update_version(adapter, document, NULL, depth);
    for (size_t i = 0; versions && depth != PLACE_MISSING && i < document->breakpoints.count; i++) {
        struct breakpoint *breakpoint = document->breakpoints.items[i];
        for (size_t j = breakpoint->placements.count; j-- > 0;) {
            struct placement *placement = breakpoint->placements.items[j];
            if (!is_listed(body, placement->generation))
                drop(adapter, breakpoint, placement);
        }
    }
    cJSON_Delete(body);
}

int placements_line(const struct breakpoint *breakpoint) {
    const struct placement *newest = NULL;
    for (size_t i = 0; i < breakpoint->placements.count; i++) {
        const struct placement *placement = breakpoint->placements.items[i];
        if (placement->stops_at && (!newest || placement->generation > newest->generation))
            newest = placement;
    }
    return newest ? newest->stops_at : 0;
}

bool placements_cover(const struct breakpoint *breakpoint, uint64_t address) {
    for (size_t i = 0; i < breakpoint->placements.count; i++) {
        const struct placement *placement = breakpoint->placements.items[i];
        for (size_t j = 0; j < placement->sites.count; j++) {
            const struct site *site = placement->sites.items[j];
            if (site->address == address && !site->disabled)
                return true;
        }
    }
    return false;
}
