#include "features/doctor/command_checks.h"

#include "base/file.h"
#include "base/memory.h"
#include "binary/dwarf/die.h"
#include "binary/dwarf/sources.h"
#include "binary/elf/units.h"
#include "build/commands/database.h"
#include "build/compile/tools.h"
#include "features/doctor/age_check.h"
#include "features/doctor/findings.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct compiler {
    char *command;
    struct toolchain facts;
};
DEFINE_MAP(compiler_map, const char *, struct compiler *);

struct command_check {
    const struct project_options *options;
    struct diagnostic_list *findings;
    struct database *database;
    struct database *nearby;       /* the last one found by a unit's own build folder */
    struct compiler_map compilers; /* by command */
    struct string_set seen;        /* the units' files */
    struct string_list unlisted, incomplete_types, optimized, link_time_optimized, without_debug_info; /* paths */
    struct string_list newer; /* see doctor_find_newer_files() */
};

/* Makes errors of the findings from `first` on. A session only warns of a bad database, because it can wait for a
 * better one. For the doctor it means that nothing can be reloaded. */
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

static void open_database(struct command_check *check, struct sources *sources) {
    const struct project_options *options = check->options;
    size_t first = check->findings->count;
    char *path = find_database(options);
    if (path)
        check->database = database_create(path, check->findings);
    else if (!options->compiler)
        diagnostic_add(check->findings, DIAGNOSTIC_DATABASE_MISSING, (struct location){.file = options->program},
                       "No compile_commands.json was found near the program or in %s.", options->folder);
    struct string_list maps = {0};
    if (check->database)
        database_prefix_maps(check->database, &maps);
    else
        make_errors(check->findings, first);
    sources_take_prefix_maps(sources, &maps);
    list_clear(&maps);
    free(path);
}

static void compiler_destroy(struct compiler *compiler) {
    free(compiler->command);
    free(compiler);
}

/* Each compiler is run, and reported, once. */
static struct toolchain examine_compiler(struct command_check *check, const char *directory, const char *name) {
    char *command =
        directory && name[0] != '/' && strchr(name, '/') ? string_format("%s/%s", directory, name) : string_copy(name);
    struct compiler *compiler = map_get(&check->compilers, command);
    if (compiler) {
        free(command);
        return compiler->facts;
    }
    compiler = memory_alloc(sizeof *compiler);
    compiler->command = command;
    map_put(&check->compilers, command, compiler);
    char *error;
    if (!compiler_examine(command, &compiler->facts, &error)) {
        struct location location = {.file =
                                        directory && check->database ? check->database->path : check->options->program};
        diagnostic_add(check->findings, DIAGNOSTIC_COMPILER_MISSING, location, "%s", error);
        free(error);
    }
    return compiler->facts;
}

/* Appends the file's command to `commands`, if the database has a usable one. */
static void examine_entry(struct command_check *check, const struct database *database, const char *file,
                          struct command_list *commands) {
    size_t first = check->findings->count;
    const struct database_entry *entry = map_get(&database->by_file, file);
    struct command *command = database_command(database, entry, &(struct string_list){0}, check->findings);
    if (!command) {
        make_errors(check->findings, first);
        return;
    }
    struct toolchain facts = examine_compiler(check, command->directory, command->compiler);
    bool standalone = command_has_flag(command, "-fstandalone-debug") || command_has_flag(command, "-fno-limit-debug");
    if (facts.is_clang && command->language == LANGUAGE_CXX && !standalone)
        list_push(&check->incomplete_types, (char *)file);
    if (command->link_time_optimized && facts.is_clang) /* gcc says so in the image */
        list_push(&check->link_time_optimized, (char *)file);
    else if (command_optimizes(command))
        list_push(&check->optimized, (char *)file);
    list_push(commands, command);
}

static bool lists(const struct database *database, const char *file) {
    return database && map_get(&database->by_file, file);
}

/* A library may come from a build folder of its own. */
static const struct database *database_of(struct command_check *check, Dwarf_Die *unit, const char *file) {
    if (lists(check->database, file))
        return check->database;
    const char *directory = die_string(unit, DW_AT_comp_dir);
    char *path = directory && directory[0] == '/' ? database_find_above(directory) : NULL;
    if (path && !(check->nearby && string_equal(check->nearby->path, path))) {
        struct diagnostic_list problems = {0};
        database_destroy(check->nearby);
        check->nearby = database_create(path, &problems);
        list_deinit(&problems, diagnostic_destroy);
    }
    free(path);
    return lists(check->nearby, file) ? check->nearby : NULL;
}

static void examine_units(struct command_check *check, struct image *image) {
    struct const_string_list sources = {0};
    struct command_list commands = {0};
    Dwarf_Die unit;
    for (Dwarf_CU *cursor = NULL; image_next_unit(image, &cursor, &unit);) {
        const char *file = doctor_own_source(image->sources, &unit);
        if (!file || set_contains(&check->seen, file))
            continue;
        set_add(&check->seen, file);
        const struct database *database = database_of(check, &unit, file);
        if (database)
            examine_entry(check, database, file, &commands);
        else if (check->options->compiler)
            examine_compiler(check, NULL, check->options->compiler);
        else if (check->database)
            list_push(&check->unlisted, (char *)file);
        list_push(&sources, file);
    }
    doctor_find_newer_files(image, &sources, &commands, check->database, &check->newer);
    list_deinit(&commands, command_release);
    list_clear(&sources);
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

/* A unit that compiles to nothing gets no debug info either, and is no problem. Finding that out takes a compile, so
 * once one file is known to lack debug info, the others are listed without that test. */
static bool is_empty_unit(struct command_check *check, const struct database_entry *entry) {
    if (check->without_debug_info.count)
        return false;
    struct diagnostic_list problems = {0};
    struct command *command = database_command(check->database, entry, &(struct string_list){0}, &problems);
    bool is_empty = command && compiler_finds_nothing(command);
    command_release(command);
    list_deinit(&problems, diagnostic_destroy);
    return is_empty;
}

static void find_files_without_debug_info(struct command_check *check, struct image *image) {
    struct string_set names = names_without_debug_info(image);
    for (size_t i = 0; check->database && i < check->database->entries.count; i++) {
        const struct database_entry *entry = check->database->entries.items[i];
        if (set_contains(&names, path_name(entry->file)) && !set_contains(&check->seen, entry->file)) {
            set_add(&check->seen, entry->file);
            if (!is_empty_unit(check, entry))
                list_push(&check->without_debug_info, entry->file);
        }
    }
    set_clear(&names);
}

static void report(struct command_check *check, enum diagnostic_kind kind, struct string_list *files,
                   const char *predicate) {
    doctor_report_files(check->findings, kind, files, predicate);
    list_clear(files);
}

void doctor_examine_commands(const struct image_list *images, const struct project_options *options,
                             struct diagnostic_list *findings) {
    struct command_check check = {.options = options, .findings = findings};
    open_database(&check, images->items[0]->sources);
    for (size_t i = 0; i < images->count; i++)
        examine_units(&check, images->items[i]);
    for (size_t i = 0; i < images->count; i++)
        find_files_without_debug_info(&check, images->items[i]);
    report(&check, DIAGNOSTIC_DEBUG_INFO_MISSING, &check.without_debug_info,
           "can't be reloaded: the build made no debug info.");
    report(&check, DIAGNOSTIC_NOT_IN_DATABASE, &check.unlisted,
           "can't be reloaded: the compile database has no command.");
    report(&check, DIAGNOSTIC_TYPES_INCOMPLETE, &check.incomplete_types,
           "had no -fstandalone-debug, so clang left out the members of types such as std::string.");
    report(&check, DIAGNOSTIC_LINK_TIME_OPTIMIZED, &check.link_time_optimized,
           "can't be reloaded: the build used -flto.");
    doctor_report_newer_files(findings, &check.newer);
    list_deinit(&check.newer, free);
    report(&check, DIAGNOSTIC_OPTIMIZED, &check.optimized, "will reload with optimization.");
    set_clear(&check.seen);
    map_deinit(&check.compilers, compiler_destroy);
    database_destroy(check.nearby);
    database_destroy(check.database);
}
