#include "features/crash/action.h"

#include "base/memory.h"
#include "binary/dwarf/location.h"
#include "binary/dwarf/scopes.h"
#include "binary/elf/code.h"
#include "binary/program/program.h"
#include "features/crash/libc.h"
#include "features/crash/safe_point_path.h"
#include "features/crash/unsafe_frames.h"
#include "patch/code/redirect.h"

#include <dwarf.h>
#include <string.h>

static const char *name_at(struct program *program, uint64_t address) {
    struct image *image = program_image_at(program, address);
    if (image && image->is_runtime) /* the runtime's wrappers only hand arguments on */
        return NULL;
    const struct definition *definition = program_function_at(program, address);
    if (definition)
        return definition->name;
    const struct symbol *symbol = image ? image_symbol_at(image, address) : NULL;
    return symbol ? symbol->name : NULL;
}

static bool choose_guard(const struct crash_context *crash, uint64_t address, size_t frame,
                         struct crash_action *action) {
    struct wire_guard guard;
    if (!game_read(crash->game, address, &guard, sizeof guard) || guard.canary != ~address)
        return false;
    struct image *image = program_image_at(crash->program, guard.function);
    const struct symbol *symbol = image ? image_symbol_at(image, guard.function) : NULL;
    *action = (struct crash_action){
        .kind = WIRE_LEAVE_GUARD,
        .guarded_symbol = symbol ? symbol->name : NULL,
        .leads_to_safe_point = !guard.is_callback && safe_point_path_includes(crash, guard.function, frame),
        .name = name_at(crash->program, guard.function),
        .guard_address = address,
        .guard = guard,
    };
    return true;
}

/* Finds the innermost guard among the frames from `start` to `end`. Returns the index of its frame, or `end`. */
static size_t find_guard(const struct crash_context *crash, size_t start, size_t end, struct crash_action *action) {
    for (size_t i = start; i < end; i++) {
        const struct frame *frame = &crash->stack.frames[i];
        if (frame->pc == crash->state.guard_return && choose_guard(crash, frame->registers[WIRE_SP], i, action))
            return i;
    }
    return end;
}

/* gcc moves the unlikely parts of a function, such as a failed assert, to a symbol of their own. */
static struct definition *function_of(const struct crash_context *crash, const struct frame *frame) {
    struct definition *definition = program_function_at(crash->program, frame->site);
    struct scopes scopes;
    if (definition || !strstr(frame_symbol(frame), ".cold") || !scopes_find(&scopes, frame->image, frame->site))
        return definition;
    Dwarf_Addr base;
    Dwarf_Addr start;
    Dwarf_Addr end;
    for (ptrdiff_t next = 0; !definition && (next = dwarf_ranges(scopes.functions, next, &base, &start, &end)) > 0;)
        definition = program_function_at(crash->program, start + frame->image->bias);
    return definition;
}

/* Whether the type is `auto`, which a method's declaration may give as its result. The definition overrides that
 * with the deduced type, except for void, for which DWARF has no entry. */
static bool is_auto(Dwarf_Die *type) {
    const char *name = dwarf_tag(type) == DW_TAG_unspecified_type ? dwarf_diename(type) : NULL;
    return name && (string_equal(name, "auto") || string_equal(name, "decltype(auto)"));
}

static bool returns_void(Dwarf_Die *function) {
    Dwarf_Attribute attribute;
    Dwarf_Die type = *function;
    do {
        if (!dwarf_formref_die(dwarf_attr_integrate(&type, DW_AT_type, &attribute), &type))
            return true;
    } while (dwarf_tag(&type) == DW_TAG_typedef);
    return is_auto(&type);
}

/* Debug info gives a constructor no result, yet its caller counts on an object. Their mangled names end in C1 to C5. */
static bool is_constructor(struct definition *definition) {
    if (!dwarf_hasattr_integrate(&definition->die, DW_AT_object_pointer))
        return false;
    for (const char *at = definition->key; (at = strchr(at, 'C')); at++)
        if (at[1] >= '1' && at[1] <= '5' && (at[2] == 'E' || at[2] == 'I' || at[2] == 'B'))
            return true;
    return false;
}

/* Whether the caller has code after the call. A compiler that knows that a call never returns, from a declaration or
 * from the callee's code, puts nothing there. */
static bool caller_expects_return(const struct crash_context *crash, struct definition *definition,
                                  const struct frame *frame) {
    const struct frame *caller = frame + 1;
    if (!caller->cfa || dwarf_hasattr_integrate(&definition->die, DW_AT_noreturn))
        return false;
    bool compiled_together =
        caller->image == frame->image && program_unit_at(crash->program, caller->site) == definition->version->unit;
    if (!compiled_together || !definition_is_optimized(definition))
        return true;
    struct code code;
    code_init(&code, frame->image, definition->address);
    bool returns = code_can_return(&code);
    code_deinit(&code);
    return returns;
}

/* The function of a frame if it can be returned from and skipped, or null. The frame must have a caller. */
static struct definition *candidate_at(const struct crash_context *crash, const struct frame *frame) {
    const struct live_unit *unit = program_unit_at(crash->program, frame->site);
    struct definition *definition = unit && unit->source ? function_of(crash, frame) : NULL;
    if (!definition || !definition->has_die || !definition->identity || !returns_void(&definition->die) ||
        version_has_only_lines(definition->version) || is_constructor(definition))
        return NULL;
    /* Skipping a library's template, such as push_back(), would break its other users. */
    const char *file = location_of_die(crash->program->sources, &definition->die).file;
    if (!file) /* gcc's lambdas */
        file = location_of_address(frame->image, definition->address).file;
    if (!file || !crash->hooks->owns(crash->hooks->user, file))
        return NULL;
    bool fits = caller_expects_return(crash, definition, frame) && redirect_is_possible(definition->identity);
    return fits ? definition : NULL;
}

static bool find_function(const struct crash_context *crash, size_t start, size_t end, struct crash_action *action) {
    for (size_t i = start; i < end && i + 1 < crash->stack.count; i++) {
        const struct frame *frame = &crash->stack.frames[i];
        struct definition *definition = candidate_at(crash, frame);
        if (!definition)
            continue;
        *action =
            (struct crash_action){.kind = WIRE_RETURN,
                                  .leads_to_safe_point = safe_point_path_includes(crash, definition->address, i + 1),
                                  .name = definition->name,
                                  .function = definition->identity,
                                  .caller = frame + 1};
        return true;
    }
    return false;
}

static struct crash_action give_up(const char *obstacle) {
    return (struct crash_action){.kind = WIRE_PASS_ON, .obstacle = obstacle};
}

/* Chooses among the frames from `start` to `end`, which have no guard that can be skipped. */
static struct crash_action choose_unguarded(const struct crash_context *crash, size_t start, size_t end) {
    struct crash_action action;
    if (!crash->unguarded)
        return give_up("it is outside graft_guard(), and recovery without a guard is turned off");
    if (crash_is_inside(crash, "__stack_chk_fail"))
        return give_up("it is outside graft_guard(), and the stack has been overwritten");
    bool is_found = find_function(crash, start, end, &action);
    if (is_found &&
        (!action.leads_to_safe_point || call_will_repeat(crash, (size_t)(action.caller - crash->stack.frames))))
        return action;
    struct main_loop loop;
    if (main_loop_find(crash, start, end, &loop))
        return (struct crash_action){
            .kind = WIRE_PARK, .name = name_at(crash->program, loop.frame->site), .loop = loop};
    if (is_found)
        return give_up("the nearest void function holds the main loop, and can't wait for a fix as it is optimized");
    return give_up(crash->stack.complete
                       ? "it is neither in graft_guard(), nor in a void function that can be skipped, nor in an "
                         "unoptimized main loop"
                       : "it is outside graft_guard(), and the stack can't be followed to a void function");
}

/* Whether the unsafe frame hides a frame in which the thread could have gone on. The outermost frames of a thread
 * are the runtime's and libc's, and hide nothing. */
static bool hides_game_frames(const struct crash_context *crash, struct unsafe_frame unsafe) {
    for (size_t i = unsafe.frame; unsafe.reason && i < crash->stack.count; i++) {
        const struct frame *frame = &crash->stack.frames[i];
        if (!i || (frame->image && !frame->image->is_runtime && !frame_is_in_libc(frame)))
            return true;
    }
    return false;
}

static struct crash_action choose_before(const struct crash_context *crash, struct unsafe_frame unsafe) {
    /* A runaway recursion is unwound as a whole: its innermost frames have no stack left to go on with, and may not be
     * at fault. */
    size_t start = crash->recursion_last;
    struct crash_action guarded = {0};
    size_t end = find_guard(crash, start, unsafe.frame, &guarded);
    bool has_guard = guarded.kind == WIRE_LEAVE_GUARD;
    if (has_guard && !guarded.leads_to_safe_point)
        return guarded;

    struct crash_action action = choose_unguarded(crash, start, end);
    if (action.kind == WIRE_RETURN && !(has_guard && action.leads_to_safe_point))
        return action;
    if (has_guard)
        return guarded;
    if (hides_game_frames(crash, unsafe))
        return (struct crash_action){.kind = WIRE_PASS_ON, .obstacle = unsafe.reason, .may_clear = true};
    if (!crash->stack.complete)
        choose_guard(crash, crash->report.guard, crash->stack.count, &action);
    return action;
}

struct crash_action action_choose(const struct crash_context *crash) {
    return choose_before(crash, unsafe_frame_find(crash));
}

struct crash_action action_choose_past_unsafe_frames(const struct crash_context *crash) {
    return choose_before(crash, (struct unsafe_frame){.frame = crash->stack.count});
}

bool action_is_set_up(const struct crash_action *action) {
    return action->guard.is_callback && string_equal(action->guarded_symbol, "run_set_up");
}

bool action_waits(const struct crash_action *action) {
    return action->kind == WIRE_PARK || action_is_set_up(action);
}
