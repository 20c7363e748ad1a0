#include "features/crash/wording.h"

#include "base/buffer.h"
#include "base/demangle.h"
#include "base/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    NULL_PAGE_SIZE = 4096,
    MESSAGE_LIMIT = 2048 /* libc maps a whole page for it */
};

/* Before libc aborts, it leaves what it has printed at __abort_msg, after a 32-bit size. Null if there is nothing. */
static char *last_words(const struct scene *scene) {
    struct image *libc = scene->stack.frames[0].image;
    const struct symbol *symbol = libc ? image_global(libc, "__abort_msg") : NULL;
    uint64_t address = 0;
    char text[MESSAGE_LIMIT + 1] = {0};
    if (!symbol || !game_read(scene->game, symbol->address + libc->bias, &address, sizeof address) || !address ||
        !game_read(scene->game, address + sizeof(uint32_t), text, MESSAGE_LIMIT))
        return NULL;
    const char *assertion = strstr(text, "Assertion `");
    const char *start = assertion ? assertion : text;
    size_t length = strcspn(start, "\n");
    return memory_copy(start, length - (length && start[length - 1] == '.'));
}

/* If the game called abort() itself, libc's last words are those of an earlier crash. */
static bool libc_has_aborted(const struct scene *scene) {
    const struct frame *frames = scene->stack.frames;
    for (size_t i = 0; i + 1 < scene->stack.count && frame_is_in_libc(&frames[i]); i++)
        if (string_equal(frame_symbol(&frames[i]), "abort"))
            return frame_is_in_libc(&frames[i + 1]);
    return false;
}

static char *exception_cause(const struct wire_crash *crash) {
    struct buffer cause = {0};
    char *symbol = string_format("_ZTS%.*s", (int)sizeof crash->exception_type, crash->exception_type);
    char *type = demangle(symbol);
    buffer_format(&cause, "Uncaught exception");
    if (type)
        buffer_format(&cause, " %s", type + strlen("typeinfo name for "));
    if (crash->exception_text[0])
        buffer_format(&cause, " (\"%.*s\")", (int)sizeof crash->exception_text, crash->exception_text);
    free(type);
    free(symbol);
    return buffer_release(&cause);
}

static char *abort_cause(const struct scene *scene) {
    if (scene_is_uncaught(scene))
        return exception_cause(&scene->crash);
    if (scene_has_left_set_up(scene))
        return string_copy("A return from the new set-up code");
    if (scene_is_below(scene, "_ZSt9terminatev"))
        return string_copy("Call of std::terminate()");
    char *words = libc_has_aborted(scene) ? last_words(scene) : NULL;
    if (words && string_starts_with(words, "Assertion"))
        return words;
    char *cause = words ? string_format("Abort by the C library (%s)", words) : string_copy("Abort");
    free(words);
    return cause;
}

static char *memory_cause(const struct scene *scene) {
    const struct wire_crash *crash = &scene->crash;
    if (scene->overflowed)
        return string_copy(scene->recursion_last ? "Overflow of the stack by a runaway recursion"
                                                 : "Overflow of the stack");
    if (crash->code <= 0 || crash->code == SI_KERNEL) /* raised, or an address that the processor doesn't report */
        return string_copy("Bad memory access");
    bool is_null = crash->address < NULL_PAGE_SIZE;
    if (crash->address == crash->thread.registers[WIRE_PC])
        return is_null ? string_copy("Call through a null pointer")
                       : string_format("Call through a bad pointer (0x%" PRIx64 ")", crash->address);
    if (is_null)
        return string_copy("Access through a null pointer");
    const char *kind = crash->signal == SIGBUS      ? "Bus error"
                       : crash->code == SEGV_ACCERR ? "Access to protected memory"
                                                    : "Bad memory access";
    return string_format("%s at 0x%" PRIx64, kind, crash->address);
}

char *wording_cause(const struct scene *scene) {
    switch (scene->crash.signal) {
    case SIGSEGV:
    case SIGBUS:
        return memory_cause(scene);
    case SIGFPE:
        return string_copy(scene->crash.code == FPE_INTDIV || scene->crash.code == FPE_FLTDIV ? "Division by zero"
                                                                                              : "Arithmetic error");
    case SIGILL:
        return string_copy("Illegal instruction");
    case SIGABRT:
        return abort_cause(scene);
    default:
        return string_copy("Abandoned");
    }
}

char *wording_function(const char *name) {
    char *plain = demangle(name);
    return plain ? plain : string_format("%s%s", name, string_ends_with(name, "operator()") ? "" : "()");
}

static char *call_name(const struct choice *choice, const char *unnamed) {
    return choice->name ? wording_function(choice->name) : string_copy(unnamed);
}

static const char *extent(const struct choice *choice, bool all_objects) {
    if (choice->action != WIRE_LEAVE_GUARD)
        return "";
    return all_objects ? " for all objects" : " for this object";
}

char *wording_outcome(const struct choice *choice, bool all_objects) {
    if (choice->obstacle)
        return string_format("Graft can't recover: %s.", choice->obstacle);
    char *name = call_name(choice, "The guarded call");
    char *text;
    if (choice->action == WIRE_PARK)
        text = string_format("The loop in %s waits for the fix, and then goes on with its next pass.", name);
    else if (choice_is_set_up(choice))
        text =
            string_copy("The new set-up code was cut short. Its function waits for the fix, and then runs the rest.");
    else if (choice->guard.is_callback)
        text = string_format("%s was cut short; the game and the other callbacks go on.", name);
    else if (choice->leads_to_safe_point)
        text = string_format("%s was cut short. It leads to the safe point, so it is not skipped.", name);
    else
        text = string_format("%s is skipped%s until the next reload.", name, extent(choice, all_objects));
    free(name);
    return text;
}

char *wording_prediction(const struct scene *scene, const struct choice *choice, bool all_objects) {
    /* Only the thread itself knows of guards that can't be found by unwinding. */
    if (choice->obstacle && !choice->may_clear && !scene->stack.complete)
        return string_copy("The stack can't be followed. Continue leaves the innermost graft_guard(), or ends the game "
                           "if there is none.");
    if (choice->obstacle)
        return string_format("Graft can't recover: %s. Continue ends the game, unless it handles the signal itself.",
                             choice->obstacle);
    char *name = call_name(choice, "the guarded call");
    char *text;
    if (choice->action == WIRE_PARK)
        text = string_format("Continue leaves this pass of the loop in %s, which then waits for the fix.", name);
    else if (choice_is_set_up(choice))
        text = string_copy("Continue leaves the new set-up code, whose function then waits for the fix.");
    else if (choice->guard.is_callback)
        text = string_format("Continue leaves %s, and goes on with the other callbacks.", name);
    else if (choice->leads_to_safe_point)
        text = string_format("Continue leaves %s, but can't skip it, because it leads to the safe point.", name);
    else
        text = string_format("Continue leaves %s, and skips it%s until the next reload.", name,
                             extent(choice, all_objects));
    free(name);
    return text;
}
