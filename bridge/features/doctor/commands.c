/* Looks up each unit of the images in the compile database, as a session would, and examines the commands found. */
#include "features/doctor/checks.h"

#include "base/file.h"
#include "base/memory.h"
#include "binary/dwarf/die.h"
#include "binary/dwarf/sources.h"
#include "binary/elf/units.h"
#include "build/commands/database.h"
#include "build/compile/tools.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct compiler {
    char *command;
    struct toolchain facts;
};
DEFINE_MAP(compiler_map, const char *, struct compiler *);

struct survey {
    const struct project_options *options;
    struct diagnostic_list *findings;
    struct database *database;
    struct database *nearby;       /* the last one found by a unit's own build folder */
    struct compiler_map compilers; /* struct compiler, by command */
    struct string_set seen;        /* the units' files */
    struct string_list unlisted, incomplete, optimized, mixed, newer, without_debug_info; /* paths */
};

/* A session can wait for these to be mended, so it only warns of them. They stand between a build and any reload. */
static void make_errors(struct diagnostic_list *findings, size_t first) {
    for (size_t i = first; i < findings->count; i++)
        findings->items[i]->severity = SEVERITY_ERROR;
}

static char *find_database(const struct project_options *options) {
    if (!options->compile_commands)
        return database_find(options->folder, options->program);
    char *given = path_resolve(NULL, options->compile_commands);
    struct stat status;
    if (stat(given, &status) != 0 || !S_ISDIR(status.st_mode))
        return given;
    char *inside = path_resolve(given, "compile_commands.json");
    free(given);
    return inside;
}

static void open_database(struct survey *survey, struct sources *sources) {
    const struct project_options *options = survey->options;
    size_t first = survey->findings->count;
    char *path = find_database(options);
    if (path)
        survey->database = database_create(path, survey->findings);
    else if (!options->compiler)
        diagnostic_add(survey->findings, DIAGNOSTIC_DATABASE_MISSING, (struct location){.file = options->program},
                       "No compile_commands.json was found near the program or in %s.", options->folder);
    struct string_list maps = {0};
    if (survey->database)
        database_prefix_maps(survey->database, &maps);
    else
        make_errors(survey->findings, first);
    sources_take_prefix_maps(sources, &maps);
    list_clear(&maps);
    free(path);
}

static void compiler_destroy(struct compiler *compiler) {
    free(compiler->command);
    free(compiler);
}

/* Each compiler is run, and reported, once. */
static struct toolchain examine_compiler(struct survey *survey, const char *directory, const char *name) {
    char *command =
        directory && name[0] != '/' && strchr(name, '/') ? string_format("%s/%s", directory, name) : string_copy(name);
    struct compiler *compiler = map_get(&survey->compilers, command);
    if (compiler) {
        free(command);
        return compiler->facts;
    }
    compiler = memory_alloc(sizeof *compiler);
    compiler->command = command;
    map_put(&survey->compilers, command, compiler);
    char *error;
    if (!compiler_examine(command, &compiler->facts, &error)) {
        struct location location = {.file = directory && survey->database ? survey->database->path
                                                                          : survey->options->program};
        diagnostic_add(survey->findings, DIAGNOSTIC_COMPILER_MISSING, location, "%s", error);
        free(error);
    }
    return compiler->facts;
}

static void examine_entry(struct survey *survey, const struct database *database, const struct database_entry *entry,
                          const char *file) {
    size_t first = survey->findings->count;
    struct command *command = database_command(database, entry, &(struct string_list){0}, survey->findings);
    if (!command) {
        make_errors(survey->findings, first);
        return;
    }
    struct toolchain facts = examine_compiler(survey, command->directory, command->compiler);
    bool standalone = command_has_flag(command, "-fstandalone-debug") || command_has_flag(command, "-fno-limit-debug");
    if (facts.is_clang && command->language == LANGUAGE_CXX && !standalone)
        list_push(&survey->incomplete, (char *)file);
    if (command->link_time_optimized && facts.is_clang) /* gcc says so in the image */
        list_push(&survey->mixed, (char *)file);
    else if (command_optimizes(command))
        list_push(&survey->optimized, (char *)file);
    command_release(command);
}

static bool lists(const struct database *database, const char *file) {
    return database && map_get(&database->by_file, file);
}

/* A library may come from a build folder of its own. */
static const struct database *database_of(struct survey *survey, Dwarf_Die *unit, const char *file) {
    if (lists(survey->database, file))
        return survey->database;
    const char *directory = die_string(unit, DW_AT_comp_dir);
    char *path = directory && directory[0] == '/' ? database_find_above(directory) : NULL;
    if (path && !(survey->nearby && string_equal(survey->nearby->path, path))) {
        struct diagnostic_list problems = {0};
        database_destroy(survey->nearby);
        survey->nearby = database_create(path, &problems);
        list_deinit(&problems, diagnostic_destroy);
    }
    free(path);
    return lists(survey->nearby, file) ? survey->nearby : NULL;
}

static bool is_newer(const char *file, struct timespec built) {
    struct stat status;
    return stat(file, &status) == 0 && (status.st_mtim.tv_sec != built.tv_sec ? status.st_mtim.tv_sec > built.tv_sec
                                                                              : status.st_mtim.tv_nsec > built.tv_nsec);
}

static void examine_units(struct survey *survey, struct image *image) {
    Dwarf_Die unit;
    for (Dwarf_CU *cursor = NULL; image_next_unit(image, &cursor, &unit);) {
        const char *file = doctor_own_source(image->sources, &unit);
        if (!file || set_contains(&survey->seen, file))
            continue;
        set_add(&survey->seen, file);
        const struct database *database = database_of(survey, &unit, file);
        if (database)
            examine_entry(survey, database, map_get(&database->by_file, file), file);
        else if (survey->options->compiler)
            examine_compiler(survey, NULL, survey->options->compiler);
        else if (survey->database)
            list_push(&survey->unlisted, (char *)file);
        if (is_newer(file, image_build_time(image)))
            list_push(&survey->newer, (char *)file);
    }
}

/* A file with no debug info leaves only its name in the image, as a symbol. */
static struct string_set names_without_debug_info(struct image *image) {
    struct string_set names = {0};
    Elf_Scn *section = image->dwarf ? image_section(image, ".symtab") : NULL;
    Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
    GElf_Shdr header;
    GElf_Sym symbol;
    for (int i = 0; data && gelf_getshdr(section, &header) && gelf_getsym(data, i, &symbol); i++) {
        const char *name = elf_strptr(image->elf, header.sh_link, symbol.st_name);
        if (name && GELF_ST_TYPE(symbol.st_info) == STT_FILE)
            set_add(&names, path_name(name));
    }
    Dwarf_Die unit;
    for (Dwarf_CU *cursor = NULL; image_next_unit(image, &cursor, &unit);)
        if (dwarf_diename(&unit))
            set_remove(&names, path_name(dwarf_diename(&unit)));
    return names;
}

/* An empty unit gets no debug info either. Telling takes a compile, so once there is a finding the rest just join it.
 */
static bool is_empty_unit(struct survey *survey, const struct database_entry *entry) {
    if (survey->without_debug_info.count)
        return false;
    struct diagnostic_list problems = {0};
    struct command *command = database_command(survey->database, entry, &(struct string_list){0}, &problems);
    bool is_empty = command && compiler_finds_nothing(command);
    command_release(command);
    list_deinit(&problems, diagnostic_destroy);
    return is_empty;
}

static void find_files_without_debug_info(struct survey *survey, struct image *image) {
    struct string_set names = names_without_debug_info(image);
    for (size_t i = 0; survey->database && i < survey->database->entries.count; i++) {
        const struct database_entry *entry = survey->database->entries.items[i];
        if (set_contains(&names, path_name(entry->file)) && !set_contains(&survey->seen, entry->file)) {
            set_add(&survey->seen, entry->file);
            if (!is_empty_unit(survey, entry))
                list_push(&survey->without_debug_info, entry->file);
        }
    }
    set_clear(&names);
}

static void report(struct survey *survey, enum diagnostic_kind kind, struct string_list *files, const char *predicate) {
    doctor_report_files(survey->findings, kind, files, predicate);
    list_clear(files);
}

/* The code's own remedy is for a game that runs. */
static void report_newer(struct survey *survey) {
    struct diagnostic *finding = doctor_report_files(survey->findings, DIAGNOSTIC_SOURCE_NEWER, &survey->newer,
                                                     "changed after the program was built. Build it again.");
    if (finding)
        finding->message[strlen(finding->message) - strlen(diagnostic_describe(finding->kind)->remedy) - 1] = '\0';
    list_clear(&survey->newer);
}

void doctor_examine_commands(const struct image_list *images, const struct project_options *options,
                             struct diagnostic_list *findings) {
    struct survey survey = {.options = options, .findings = findings};
    open_database(&survey, images->items[0]->sources);
    for (size_t i = 0; i < images->count; i++)
        examine_units(&survey, images->items[i]);
    for (size_t i = 0; i < images->count; i++)
        find_files_without_debug_info(&survey, images->items[i]);
    report(&survey, DIAGNOSTIC_DEBUG_INFO_MISSING, &survey.without_debug_info,
           "can't be reloaded: the build made no debug info.");
    report(&survey, DIAGNOSTIC_NOT_IN_DATABASE, &survey.unlisted,
           "can't be reloaded: the compile database has no command.");
    report(&survey, DIAGNOSTIC_TYPES_INCOMPLETE, &survey.incomplete,
           "had no -fstandalone-debug, so clang left out the members of types such as std::string.");
    report(&survey, DIAGNOSTIC_LINK_TIME_OPTIMIZED, &survey.mixed, "can't be reloaded: the build used -flto.");
    report_newer(&survey);
    report(&survey, DIAGNOSTIC_OPTIMIZED, &survey.optimized, "will reload with optimization.");
    set_clear(&survey.seen);
    map_deinit(&survey.compilers, compiler_destroy);
    database_destroy(survey.nearby);
    database_destroy(survey.database);
}
