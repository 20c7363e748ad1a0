/* `graft doctor`: prints the doctor's findings, and checks the debugger, which only `graft dap` needs. */
#include "front/cli/commands.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/process.h"
#include "build/compile/tools.h"
#include "features/doctor/doctor.h"
#include "front/dap/peers/lldb_search.h"
#include "front/protocol/json.h"
#include "front/protocol/terminal.h"

#include <stdio.h>
#include <unistd.h>

enum {
    DEBUGGER_TIMEOUT_MS = 20000
};

/* Starts lldb-dap, which also finds out whether its libraries are missing. */
static void examine_debugger(const char *given, const char *program, struct diagnostic_list *findings) {
    char *path = given ? tool_find(given) : dap_find_lldb_dap();
    struct location location = {.file = program};
    if (!path) {
        diagnostic_add(findings, DIAGNOSTIC_DEBUGGER_MISSING, location,
                       "There is no %s, so `graft run` works but debugging doesn't.",
                       given ? given : "lldb-dap in PATH");
        return;
    }
    struct process_options options = {.arguments = (char *[]){path, "--help", NULL}, .timeout_ms = DEBUGGER_TIMEOUT_MS};
    struct process_result result;
    if (!process_run(&options, &result))
        diagnostic_add(findings, DIAGNOSTIC_DEBUGGER_MISSING, location,
                       "%s fails to start, so `graft run` works but debugging doesn't.", path);
    process_result_deinit(&result);
    free(path);
}

static void print_as_json(const struct diagnostic_list *findings) {
    cJSON *json = cJSON_CreateObject();
    cJSON_AddItemToObject(json, "diagnostics", diagnostics_to_json(findings));
    char *text = json_print(json);
    puts(text);
    free(text);
    cJSON_Delete(json);
}

static void print_as_text(const char *program, const struct diagnostic_list *findings) {
    struct terminal terminal;
    terminal_init(&terminal, STDOUT_FILENO);
    cJSON *json = diagnostics_to_json(findings);
    terminal_print_diagnostics(&terminal, json);
    cJSON_Delete(json);
    terminal_print(&terminal, "%s", findings->count ? "\n" : "");
    program = terminal_path(&terminal, program);
    if (diagnostics_have_error(findings))
        terminal_print_colored(&terminal, COLOR_RED, "Fix the errors above to reload all of %s.", program);
    else
        terminal_print_colored(&terminal, COLOR_GREEN, "%s is ready to reload%s.", program,
                               findings->count ? ", within the limits above" : "");
    terminal_print(&terminal, "\n");
    terminal_deinit(&terminal);
}

static int examine(const struct command_line *line) {
    const char *name = line->operands.items[0], *database = command_line_value(line, "compile-commands");
    char *found = access(name, F_OK) == 0 ? NULL : tool_find(name);
    char *program = path_resolve(NULL, found ? found : name), *folder = path_resolve(NULL, ".");
    struct doctor_options options = {
        .project = {.folder = folder,
                    .program = program,
                    .compile_commands = database,
                    .compiler = command_line_value(line, "compiler")},
        .safe_point = command_line_value(line, "safe-point"),
    };
    struct diagnostic_list findings = {0};
    doctor_examine(&options, &findings);
    examine_debugger(command_line_value(line, "lldb-dap"), program, &findings);
    if (command_line_has(line, "json"))
        print_as_json(&findings);
    else
        print_as_text(program, &findings);
    int status = diagnostics_have_error(&findings) ? EXIT_FAILURE : EXIT_SUCCESS;
    list_deinit(&findings, diagnostic_destroy);
    free(folder);
    free(program);
    free(found);
    return status;
}

static const struct command_option options[] = {
    {"compile-commands", "PATH", "compile_commands.json or its folder (default: search)"},
    {"compiler", "CC", "the compiler, for a project with no database"},
    {"safe-point", "FUNCTION", "the function that the game is run with as safe point"},
    {"lldb-dap", "PATH", "default: lldb-dap, or the newest lldb-dap-NN in PATH"},
    {"json", NULL, "print the findings as one line of JSON"},
    {0},
};

const struct subcommand doctor_command = {
    .name = "doctor",
    .operands = "PROGRAM",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "say what stands between a build and a reload",
    .details = "Checks the program's flags and debug info, the compile database, the compiler,\n"
               "the linker, libclang and lldb-dap, and prints the fix for each finding. It also\n"
               "names what will need a restart. The status is 1 if some code can't be reloaded.",
    .options = {options},
    .run = examine,
};
