/* Builds the game as a user's build would: with the flags that `graft flags` prints, leaving a compile database. */
#include "support/build.h"

#include "support/files.h"
#include "support/processes.h"

#include <stdlib.h>
#include <string.h>

struct target {
    const char *name;
    const char *sources; /* between spaces; null for the executable, which has all the rest */
    const char *flags;
    bool is_plugin;
};

DEFINE_LIST(target_list, struct target *);

struct rig_build {
    struct target_list targets;           /* the libraries and plugins */
    const char *graft_flags, *graft_libs; /* what `graft flags` prints; null until it is first asked */
    bool built;
};

void rig_build_init(struct rig *rig) {
    rig->parts->build = rig_keep(rig, memory_alloc(sizeof *rig->parts->build));
}

void rig_build_deinit(struct rig *rig) {
    list_clear(&rig->parts->build->targets);
}

static void add_target(struct rig *rig, struct target target) {
    target.sources = rig_format(rig, " %s ", target.sources);
    list_push(&rig->parts->build->targets, rig_keep(rig, memory_copy(&target, sizeof target)));
}

void rig_library(struct rig *rig, const char *name, const char *sources, const char *flags) {
    add_target(rig, (struct target){name, sources, flags, false});
}

void rig_plugin(struct rig *rig, const char *name, const char *sources, const char *flags) {
    add_target(rig, (struct target){name, sources, flags, true});
}

const char *rig_graft(struct rig *rig, int status, const char *arguments, ...) {
    va_list values;
    va_start(values, arguments);
    const char *words = rig_keep(rig, string_vformat(arguments, values));
    va_end(values);
    struct string_list command = {0};
    list_push(&command, (char *)rig->graft);
    rig_add_words(rig, &command, words);
    return rig_run(rig, status, &command);
}

/* The line that `graft flags` prints. That command runs the compiler, so the tests of one executable share answers. */
static const char *graft_flags(struct rig *rig, const char *options) {
    static struct string_list commands, answers;
    const char *command = rig_format(rig, "%s %s", rig->graft, options);
    for (size_t i = 0; i < commands.count; i++)
        if (string_equal(commands.items[i], command))
            return answers.items[i];
    const char *output = rig_graft(rig, 0, "flags %s", options);
    list_push(&commands, string_copy(command));
    return *list_push(&answers, string_format("%.*s", (int)strcspn(output, "\n"), output));
}

static void ask_for_flags(struct rig *rig) {
    struct rig_build *build = rig->parts->build;
    if (build->graft_flags)
        return;
    const char *linker = rig->linker ? rig_format(rig, "--linker %s", rig->linker) : "";
    build->graft_flags = rig->without_graft_flags ? "" : graft_flags(rig, rig_format(rig, "--compiler %s", rig->cc));
    build->graft_libs =
        rig->without_graft_libs ? "" : graft_flags(rig, rig_format(rig, "--libs --compiler %s %s", rig->cc, linker));
}

const char *rig_shell(struct rig *rig, int status, const char *script, ...) {
    va_list values;
    va_start(values, script);
    const char *text = rig_keep(rig, string_vformat(script, values));
    va_end(values);
    ask_for_flags(rig);
    const char *words[] = {"env",
                           rig_format(rig, "GRAFT=%s", rig->graft),
                           rig_format(rig, "CC=%s", rig->cc),
                           rig_format(rig, "CXX=%s", rig->cxx),
                           rig_format(rig, "FLAGS=%s", rig->parts->build->graft_flags),
                           rig_format(rig, "LIBS=%s", rig->parts->build->graft_libs),
                           rig_format(rig, "ROOT=%s", rig->folder),
                           "sh",
                           "-ec",
                           text};
    struct string_list command = {0};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        list_push(&command, (char *)words[i]);
    return rig_run(rig, status, &command);
}

static bool is_in_target(struct rig *rig, const struct target *target, const char *name) {
    if (target->sources)
        return strstr(target->sources, rig_format(rig, " %s ", name));
    for (size_t i = 0; i < rig->parts->build->targets.count; i++)
        if (is_in_target(rig, rig->parts->build->targets.items[i], name))
            return false;
    return string_ends_with(name, ".c") || string_ends_with(name, ".cpp");
}

static void begin_command(struct rig *rig, struct string_list *command, const struct target *target, bool is_cpp) {
    list_push(command, (char *)(is_cpp ? rig->cxx : rig->cc));
    rig_add_words(rig, command, rig->parts->build->graft_flags);
    rig_add_words(rig, command, string_ends_with(target->name, ".so") ? "-fPIC" : NULL);
    rig_add_words(rig, command, rig->flags);
    rig_add_words(rig, command, target->flags);
    rig_add_words(rig, command, getenv("GRAFT_TEST_GAME_FLAGS"));
}

static const char *compile(struct rig *rig, const struct target *target, const char *name, cJSON *database) {
    const char *object = rig_format(rig, "build/unit%d.o", cJSON_GetArraySize(database));
    struct string_list command = {0};
    begin_command(rig, &command, target, string_ends_with(name, ".cpp"));
    rig_add_words(rig, &command, rig_format(rig, "-o %s -c", object));
    list_push(&command, (char *)name);

    cJSON *entry = cJSON_CreateObject();
    cJSON_AddStringToObject(entry, "directory", rig->folder);
    cJSON_AddStringToObject(entry, "file", name);
    cJSON_AddItemToObject(entry, "arguments",
                          cJSON_CreateStringArray((const char *const *)command.items, (int)command.count));
    cJSON_AddItemToArray(database, entry);
    rig_run(rig, 0, &command);
    return object;
}

static void add_libraries(struct rig *rig, struct string_list *command) {
    for (size_t i = 0; i < rig->parts->build->targets.count; i++) {
        const struct target *library = rig->parts->build->targets.items[i];
        rig_add_words(rig, command, library->is_plugin ? "-rdynamic" : rig_format(rig, "build/%s", library->name));
    }
    rig_add_words(rig, command, "'-Wl,-rpath,$ORIGIN'");
}

static bool has_cpp(const struct rig *rig) {
    for (size_t i = 0; i < rig_written_files(rig)->count; i++)
        if (string_ends_with(rig_written_files(rig)->items[i], ".cpp"))
            return true;
    return false;
}

static void link_target(struct rig *rig, const struct target *target, struct string_list *objects) {
    struct string_list command = {0};
    bool is_archive = string_ends_with(target->name, ".a");
    if (is_archive)
        rig_add_words(rig, &command, "ar rcs");
    else
        begin_command(rig, &command, target, has_cpp(rig));
    rig_add_words(rig, &command, rig_format(rig, "%s build/%s", is_archive ? "" : "-o", target->name));
    list_take(&command, objects);
    if (!target->sources)
        add_libraries(rig, &command);
    if (string_ends_with(target->name, ".so"))
        rig_add_words(rig, &command, rig_format(rig, "-shared -Wl,-soname,%s", target->name));
    if (!is_archive) {
        rig_add_words(rig, &command, rig->linker ? rig_format(rig, "-fuse-ld=%s", rig->linker) : NULL);
        rig_add_words(rig, &command, rig->parts->build->graft_libs);
        rig_add_words(rig, &command, target->sources ? NULL : rig->libs);
    }
    rig_run(rig, 0, &command);
}

static void build_target(struct rig *rig, const struct target *target, cJSON *database) {
    struct string_list objects = {0};
    for (size_t i = 0; i < rig_written_files(rig)->count; i++)
        if (is_in_target(rig, target, rig_written_files(rig)->items[i]))
            list_push(&objects, (char *)compile(rig, target, rig_written_files(rig)->items[i], database));
    link_target(rig, target, &objects);
}

static void write_main_loop(struct rig *rig) {
    const struct string_list *written = rig_written_files(rig);
    if (!list_contains_string(written, "frames.h"))
        rig_write(rig, "frames.h",
                  rig_format(rig, "#define RIG_SCRATCH \"%s\"\n%s", rig->parts->scratch,
                             rig_read(rig, GRAFT_SOURCE_FOLDER "/tests/support/game/frames.h")));
    if (!list_contains_string(written, "main.c") && !list_contains_string(written, "main.cpp"))
        rig_write(rig, "main.c", rig_read(rig, GRAFT_SOURCE_FOLDER "/tests/support/game/main.c"));
}

void rig_build(struct rig *rig) {
    rig->parts->build->built = true;
    write_main_loop(rig);
    ask_for_flags(rig);
    if (list_contains_string(rig_written_files(rig), "build.sh")) {
        rig_shell(rig, 0, ". ./build.sh");
        return;
    }
    cJSON *database = cJSON_CreateArray();
    for (size_t i = 0; i < rig->parts->build->targets.count; i++)
        build_target(rig, rig->parts->build->targets.items[i], database);
    build_target(rig, &(struct target){.name = "game"}, database);
    rig_write(rig, "build/compile_commands.json", rig_print_json(rig, database));
    cJSON_Delete(database);
}

void rig_build_unless_built(struct rig *rig) {
    if (!rig->parts->build->built)
        rig_build(rig);
}
