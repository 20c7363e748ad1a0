/* `graft status` and `graft module`: show a session's modules and skipped calls, and turn modules on and off. */
#include "front/cli/commands.h"

#include "base/json.h"
#include "base/memory.h"
#include "front/cli/remote.h"
#include "front/protocol/terminal.h"

#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static enum color state_color(const char *state) {
    if (string_equal(state, "failed") || string_equal(state, "crashed"))
        return COLOR_RED;
    return string_equal(state, "live") ? COLOR_GREEN : COLOR_YELLOW;
}

static void print_module(struct terminal *terminal, const cJSON *module, int name_width) {
    const char *state = json_is_true(module, "loaded") ? json_string(module, "state") : "unloaded";
    terminal_print(terminal, "%-*s  ", name_width, json_string(module, "name"));
    terminal_print_colored(terminal, state_color(state), "%-9s", state);
    terminal_print(terminal, "  %-8s  %5d  %10d", json_is_true(module, "enabled") ? "enabled" : "disabled",
                   cJSON_GetArraySize(json_member(module, "files")), json_integer(module, "generation"));
    time_t reloaded_at = (time_t)(json_number(module, "reloadedAt") / 1000);
    struct tm local;
    if (reloaded_at && localtime_r(&reloaded_at, &local))
        terminal_print(terminal, "  %02d:%02d:%02d in %.0f ms", local.tm_hour, local.tm_min, local.tm_sec,
                       json_number(module, "ms"));
    terminal_print(terminal, "\n");
}

static void print_modules(struct terminal *terminal, const cJSON *status) {
    const cJSON *modules = json_member(status, "modules"), *module;
    if (!cJSON_GetArraySize(modules)) {
        terminal_print(terminal, "No module can be reloaded. `graft doctor PROGRAM` says why.\n");
        return;
    }
    int width = (int)strlen("MODULE");
    cJSON_ArrayForEach(module, modules) {
        int size = (int)strlen(json_string(module, "name"));
        width = size > width ? size : width;
    }
    terminal_print_colored(terminal, COLOR_BOLD, "%-*s  STATE      RELOADS   FILES  GENERATION  LAST RELOAD", width,
                           "MODULE");
    terminal_print(terminal, "\n");
    cJSON_ArrayForEach(module, modules) {
        print_module(terminal, module, width);
    }
}

static void print_skipped_calls(struct terminal *terminal, const cJSON *calls) {
    if (cJSON_GetArraySize(calls))
        terminal_print(terminal, "\nSkipped until the next reload, or `graft retry ID`:\n");
    const cJSON *call;
    cJSON_ArrayForEach(call, calls) {
        const char *object = json_string(call, "object");
        terminal_print(terminal, "%3d  %s%s%s: %s at %s:%d\n", json_integer(call, "id"), json_string(call, "function"),
                       object ? " for " : "", object ? object : "", json_string(call, "reason"),
                       terminal_path(terminal, json_string(call, "file")), json_integer(call, "line"));
    }
}

static void print_status(struct terminal *terminal, const cJSON *status) {
    terminal_print_colored(terminal, COLOR_BOLD, "%s", terminal_path(terminal, json_string(status, "program")));
    if (json_integer(status, "pid"))
        terminal_print(terminal, " (pid %d)", json_integer(status, "pid"));
    if (json_is_true(status, "ready")) {
        terminal_print(terminal, " runs generation %d", json_integer(status, "generation"));
        if (json_integer(status, "generation") < json_integer(status, "latest"))
            terminal_print_colored(terminal, COLOR_YELLOW, " of %d, not the saved code",
                                   json_integer(status, "latest"));
        terminal_print(terminal, "\n\n");
        print_modules(terminal, status);
    } else {
        terminal_print(terminal, " is not ready for reloads\n");
    }
    print_skipped_calls(terminal, json_member(status, "skipped"));
    const cJSON *diagnostics = json_member(status, "diagnostics");
    if (cJSON_GetArraySize(diagnostics))
        terminal_print(terminal, "\n");
    terminal_print_diagnostics(terminal, diagnostics);
}

static int show(const struct command_line *line, void (*print)(struct terminal *, const cJSON *status)) {
    struct remote remote;
    const cJSON *status = remote_init(&remote, line) ? remote_ask(&remote, "status", NULL) : NULL;
    if (status && command_line_has(line, "json")) {
        char *text = json_print(status);
        puts(text);
        free(text);
    } else if (status) {
        struct terminal terminal;
        terminal_init(&terminal, STDOUT_FILENO);
        print(&terminal, status);
        terminal_deinit(&terminal);
    }
    return remote_deinit(&remote);
}

static int show_status(const struct command_line *line) {
    return show(line, print_status);
}

static const struct command_option status_options[] = {
    {"json", NULL, "print the status as one line of JSON"},
    {0},
};

const struct subcommand status_command = {
    .name = "status",
    .summary = "show the game's modules, skipped calls and problems",
    .details = "Shows the game that runs under Graft in this folder or a folder above it: its\n"
               "modules, the calls that are skipped after a crash, and the open diagnostics.",
    .options = {status_options, remote_options},
    .run = show_status,
};

static int act_on_modules(const struct command_line *line) {
    const char *action = line->operands.items[0], *name = line->operands.items[1];
    if (string_equal(action, "list"))
        return name ? command_line_reject(line, "`list` takes no name.") : show(line, print_modules);
    if (!string_equal(action, "enable") && !string_equal(action, "disable"))
        return command_line_reject(line, "'%s' is not list, enable or disable.", action);
    if (!name)
        return command_line_reject(line, "The module's name is missing. `graft module list` shows them.");
    struct remote remote;
    if (remote_init(&remote, line)) {
        cJSON *arguments = cJSON_CreateObject();
        cJSON_AddStringToObject(arguments, "name", name);
        cJSON_AddBoolToObject(arguments, "enabled", string_equal(action, "enable"));
        remote_ask(&remote, "module", arguments);
    }
    return remote_deinit(&remote);
}

const struct subcommand module_command = {
    .name = "module",
    .operands = "list | enable NAME | disable NAME",
    .min_operands = 1,
    .max_operands = 2,
    .summary = "list modules, or turn reloading of one on or off",
    .details = "A module is a build target, or else an executable or shared library. Edits to a\n"
               "disabled module wait, and go in when it is enabled.",
    .options = {remote_options},
    .run = act_on_modules,
};
