#include "features/crash/messages.h"

#include "base/buffer.h"
#include "base/demangle.h"
#include "base/memory.h"
#include "features/crash/libc.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    NULL_PAGE_SIZE = 4096
};

static char *exception_cause(const struct wire_crash *report) {
    struct buffer cause = {0};
    char *symbol = string_format("_ZTS%.*s", (int)sizeof report->exception_type, report->exception_type);
    char *type = demangle(symbol);
    buffer_format(&cause, "Uncaught exception");
    if (type)
        buffer_format(&cause, " %s", type + strlen("typeinfo name for "));
    if (report->exception_text[0])
        buffer_format(&cause, " (\"%.*s\")", (int)sizeof report->exception_text, report->exception_text);
    free(type);
    free(symbol);
    return buffer_release(&cause);
}

static char *abort_cause(const struct crash_context *crash) {
    if (crash_is_uncaught_exception(crash))
        return exception_cause(&crash->report);
    if (crash_has_left_set_up(crash))
        return string_copy("A return from the new set-up code");
    if (crash_is_inside(crash, "_ZSt9terminatev"))
        return string_copy("Call of std::terminate()");
    char *printed = libc_abort_message(crash);
    if (printed && string_starts_with(printed, "Assertion"))
        return printed;
    char *cause = printed ? string_format("Abort by the C library (%s)", printed) : string_copy("Abort");
    free(printed);
    return cause;
}

static char *memory_cause(const struct crash_context *crash) {
    const struct wire_crash *report = &crash->report;
    if (crash->is_stack_overflow)
        return string_copy(crash->recursion_last ? "Overflow of the stack by a runaway recursion"
                                                 : "Overflow of the stack");
    if (report->code <= 0 || report->code == SI_KERNEL) /* raised, or an address that the processor doesn't report */
        return string_copy("Bad memory access");
    bool is_null = report->address < NULL_PAGE_SIZE;
    if (report->address == report->thread.registers[WIRE_PC])
        return is_null ? string_copy("Call through a null pointer")
                       : string_format("Call through a bad pointer (0x%" PRIx64 ")", report->address);
    if (is_null)
        return string_copy("Access through a null pointer");
    const char *kind = report->signal == SIGBUS      ? "Bus error"
                       : report->code == SEGV_ACCERR ? "Access to protected memory"
                                                     : "Bad memory access";
    return string_format("%s at 0x%" PRIx64, kind, report->address);
}

char *describe_cause(const struct crash_context *crash) {
    switch (crash->report.signal) {
    case SIGSEGV:
    case SIGBUS:
        return memory_cause(crash);
    case SIGFPE:
        return string_copy(crash->report.code == FPE_INTDIV || crash->report.code == FPE_FLTDIV ? "Division by zero"
                                                                                                : "Arithmetic error");
    case SIGILL:
        return string_copy("Illegal instruction");
    case SIGABRT:
        return abort_cause(crash);
    default:
        return string_copy("Abandoned");
    }
}

char *describe_function(const char *name) {
    char *plain = demangle(name);
    return plain ? plain : string_format("%s%s", name, string_ends_with(name, "operator()") ? "" : "()");
}

static char *call_name(const struct crash_action *action, const char *unnamed) {
    return action->name ? describe_function(action->name) : string_copy(unnamed);
}

static const char *extent(const struct crash_action *action, bool all_objects) {
    if (action->kind != WIRE_LEAVE_GUARD)
        return "";
    return all_objects ? " for all objects" : " for this object";
}

char *describe_outcome(const struct crash_action *action, bool all_objects) {
    if (action->obstacle)
        return string_format("Graft can't recover: %s.", action->obstacle);
    char *name = call_name(action, "The guarded call");
    char *text;
    if (action->kind == WIRE_PARK)
        text = string_format("The loop in %s waits for the fix, and then goes on with its next pass.", name);
    else if (action_is_set_up(action))
        text =
            string_copy("The new set-up code was cut short. Its function waits for the fix, and then runs the rest.");
    else if (action->guard.is_callback)
        text = string_format("%s was cut short; the game and the other callbacks go on.", name);
    else if (action->leads_to_safe_point)
        text = string_format("%s was cut short. It leads to the safe point, so it is not skipped.", name);
    else
        text = string_format("%s is skipped%s until the next reload.", name, extent(action, all_objects));
    free(name);
    return text;
}

char *describe_prediction(const struct crash_context *crash, const struct crash_action *action, bool all_objects) {
    /* Only the thread itself knows of guards that can't be found by unwinding. */
    if (action->obstacle && !action->may_clear && !crash->stack.complete)
        return string_copy("The stack can't be followed. Continue leaves the innermost graft_guard(), or ends the game "
                           "if there is none.");
    if (action->obstacle)
        return string_format("Graft can't recover: %s. Continue ends the game, unless it handles the signal itself.",
                             action->obstacle);
    char *name = call_name(action, "the guarded call");
    char *text;
    if (action->kind == WIRE_PARK)
        text = string_format("Continue leaves this pass of the loop in %s, which then waits for the fix.", name);
    else if (action_is_set_up(action))
        text = string_copy("Continue leaves the new set-up code, whose function then waits for the fix.");
    else if (action->guard.is_callback)
        text = string_format("Continue leaves %s, and goes on with the other callbacks.", name);
    else if (action->leads_to_safe_point)
        text = string_format("Continue leaves %s, but can't skip it, because it leads to the safe point.", name);
    else
        text = string_format("Continue leaves %s, and skips it%s until the next reload.", name,
                             extent(action, all_objects));
    free(name);
    return text;
}
