#include "front/dap/capabilities.h"

#include "base/json.h"
#include "base/memory.h"

/* The requests that lldb-dap answers by itself. Every version serves those that have no capability here. */
static const struct {
    const char *command, *capability;
} requests[] = {
    {"breakpointLocations", "supportsBreakpointLocationsRequest"},
    {"cancel", "supportsCancelRequest"},
    {"compileUnits", NULL},
    {"completions", "supportsCompletionsRequest"},
    {"configurationDone", NULL},
    {"disassemble", "supportsDisassembleRequest"},
    {"goto", "supportsGotoTargetsRequest"},
    {"gotoTargets", "supportsGotoTargetsRequest"},
    {"loadedSources", "supportsLoadedSourcesRequest"},
    {"locations", "supportsInstructionBreakpoints"}, /* it has none of its own; both came with lldb 20 */
    {"modules", "supportsModulesRequest"},
    {"readMemory", "supportsReadMemoryRequest"},
    {"restartFrame", "supportsRestartFrame"},
    {"reverseContinue", "supportsStepBack"},
    {"setDataBreakpoints", "supportsDataBreakpoints"},
    {"setExpression", "supportsSetExpression"},
    {"setInstructionBreakpoints", "supportsInstructionBreakpoints"},
    {"stepBack", "supportsStepBack"},
    {"stepInTargets", "supportsStepInTargetsRequest"},
    {"terminate", "supportsTerminateRequest"},
    {"terminateThreads", "supportsTerminateThreadsRequest"},
    {"threads", NULL},
    {"writeMemory", "supportsWriteMemoryRequest"},
    {"__lldb_moduleSymbols", "supportsModuleSymbolsRequest"},
};

/* lldb-dap ignores these three settings, so an editor that sets them would get wrong lines or paths. */
const char *capabilities_check_editor(const cJSON *arguments) {
    const char *paths = json_string(arguments, "pathFormat");
    if (cJSON_IsFalse(json_member(arguments, "linesStartAt1")) ||
        cJSON_IsFalse(json_member(arguments, "columnsStartAt1")))
        return "Graft counts lines and columns from 1. Set `linesStartAt1` and `columnsStartAt1` to true.";
    return paths && !string_equal(paths, "path") ? "Graft names files by their paths. Set `pathFormat` to \"path\"."
                                                 : NULL;
}

void capabilities_take(cJSON **known, cJSON *announced) {
    /* An editor that restarts by itself also builds again, and sends its present settings. */
    json_set(announced, "supportsRestartRequest", cJSON_CreateFalse());
    if (!*known)
        *known = cJSON_CreateObject();
    const cJSON *capability;
    cJSON_ArrayForEach(capability, announced) {
        json_set(*known, capability->string, cJSON_Duplicate(capability, true));
    }
}

bool capabilities_allow(const cJSON *known, const char *command) {
    for (size_t i = 0; i < sizeof requests / sizeof *requests; i++)
        if (string_equal(command, requests[i].command))
            return !requests[i].capability || json_is_true(known, requests[i].capability);
    return false;
}
