/* The innermost guard comes first: it says where the game wants to go on, and it can skip a single object. Without
 * one, it is the nearest void function, whose caller expects nothing back. Neither may lie beyond a hazard. */
#include "features/crash/choice.h"

#include "base/memory.h"
#include "binary/dwarf/location.h"
#include "binary/dwarf/scopes.h"
#include "binary/elf/code.h"
#include "binary/program/program.h"
#include "features/crash/hazard.h"
#include "features/crash/way.h"
#include "patch/code/redirect.h"

#include <dwarf.h>
#include <string.h>

static const char *name_at(struct program *program, uint64_t address) {
    struct image *image = program_image_at(program, address);
    if (image && image->is_runtime) /* it only hands arguments on */
        return NULL;
    const struct definition *definition = program_function_at(program, address);
    if (definition)
        return definition->name;
    const struct symbol *symbol = image ? image_symbol_at(image, address) : NULL;
    return symbol ? symbol->name : NULL;
}

static bool choose_guard(const struct scene *scene, uint64_t address, size_t frame, struct choice *choice) {
    struct wire_guard guard;
    if (!game_read(scene->game, address, &guard, sizeof guard) || guard.canary != ~address)
        return false;
    struct image *image = program_image_at(scene->program, guard.function);
    const struct symbol *runner = image ? image_symbol_at(image, guard.function) : NULL;
    *choice = (struct choice){
        .action = WIRE_LEAVE_GUARD,
        .runner = runner ? runner->name : NULL,
        .leads_to_safe_point = !guard.is_callback && way_leads_through(scene, guard.function, frame),
        .name = name_at(scene->program, guard.function),
        .guard_address = address,
        .guard = guard,
    };
    return true;
}

/* Returns its frame, or `end`. */
static size_t find_guard(const struct scene *scene, size_t start, size_t end, struct choice *choice) {
    for (size_t i = start; i < end; i++) {
        const struct frame *frame = &scene->stack.frames[i];
        if (frame->pc == scene->state.guard_return && choose_guard(scene, frame->registers[WIRE_SP], i, choice))
            return i;
    }
    return end;
}

/* gcc moves the unlikely parts of a function, such as a failed assert, to a symbol of their own. */
static struct definition *function_of(const struct scene *scene, const struct frame *frame) {
    struct definition *definition = program_function_at(scene->program, frame->site);
    struct scopes scopes;
    if (definition || !strstr(frame_symbol(frame), ".cold") || !scopes_find(&scopes, frame->image, frame->site))
        return definition;
    Dwarf_Addr base;
    Dwarf_Addr start;
    Dwarf_Addr end;
    for (ptrdiff_t next = 0; !definition && (next = dwarf_ranges(scopes.functions, next, &base, &start, &end)) > 0;)
        definition = program_function_at(scene->program, start + frame->image->bias);
    return definition;
}

/* A method may be declared with this for its result. Its definition overrides it, but has no way to say void. */
static bool is_placeholder(Dwarf_Die *type) {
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
    return is_placeholder(&type);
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

/* A compiler that knows that a call never returns, by a declaration or by seeing its code, puts nothing after it. */
static bool is_expected_back(const struct scene *scene, struct definition *definition, const struct frame *frame) {
    const struct frame *caller = frame + 1;
    if (!caller->cfa || dwarf_hasattr_integrate(&definition->die, DW_AT_noreturn))
        return false;
    bool compiled_together =
        caller->image == frame->image && program_unit_at(scene->program, caller->site) == definition->version->unit;
    if (!compiled_together || !definition_is_optimized(definition))
        return true;
    struct code code;
    code_init(&code, frame->image, definition->address);
    bool returns = code_can_return(&code);
    code_deinit(&code);
    return returns;
}

/* The function of a frame if it can be returned from and skipped, or null. The frame must have a caller. */
static struct definition *candidate_at(const struct scene *scene, const struct frame *frame) {
    const struct live_unit *unit = program_unit_at(scene->program, frame->site);
    struct definition *definition = unit && unit->source ? function_of(scene, frame) : NULL;
    if (!definition || !definition->has_die || !definition->identity || !returns_void(&definition->die) ||
        version_has_only_lines(definition->version) || is_constructor(definition))
        return NULL;
    /* Skipping a library's template, such as push_back(), would break its other users. */
    const char *file = location_of_die(scene->program->sources, &definition->die).file;
    if (!file) /* gcc's lambdas */
        file = location_of_address(frame->image, definition->address).file;
    if (!file || !scene->hooks->owns(scene->hooks->user, file))
        return NULL;
    bool fits = is_expected_back(scene, definition, frame) && redirect_is_possible(definition->identity);
    return fits ? definition : NULL;
}

static bool find_function(const struct scene *scene, size_t start, size_t end, struct choice *choice) {
    for (size_t i = start; i < end && i + 1 < scene->stack.count; i++) {
        const struct frame *frame = &scene->stack.frames[i];
        struct definition *definition = candidate_at(scene, frame);
        if (!definition)
            continue;
        *choice = (struct choice){.action = WIRE_RETURN,
                                  .leads_to_safe_point = way_leads_through(scene, definition->address, i + 1),
                                  .name = definition->name,
                                  .function = definition->identity,
                                  .caller = frame + 1};
        return true;
    }
    return false;
}

static struct choice give_up(const char *obstacle) {
    return (struct choice){.action = WIRE_PASS_ON, .obstacle = obstacle};
}

/* Among the frames from `start` to `end`, when no guard there can be skipped. */
static struct choice choose_unguarded(const struct scene *scene, size_t start, size_t end) {
    struct choice choice;
    if (!scene->unguarded)
        return give_up("it is outside graft_guard(), and recovery without a guard is turned off");
    if (scene_is_below(scene, "__stack_chk_fail"))
        return give_up("it is outside graft_guard(), and the stack has been overwritten");
    bool is_found = find_function(scene, start, end, &choice);
    if (is_found &&
        (!choice.leads_to_safe_point || way_comes_round(scene, (size_t)(choice.caller - scene->stack.frames))))
        return choice;
    struct loop loop;
    if (loop_find(scene, start, end, &loop))
        return (struct choice){.action = WIRE_PARK, .name = name_at(scene->program, loop.frame->site), .loop = loop};
    if (is_found)
        return give_up("the nearest void function holds the main loop, and can't wait for a fix as it is optimized");
    return give_up(scene->stack.complete
                       ? "it is neither in graft_guard(), nor in a void function that can be skipped, nor in an "
                         "unoptimized main loop"
                       : "it is outside graft_guard(), and the stack can't be followed to a void function");
}

/* The frames that start a thread are Graft's and libc's, but there is nothing beyond them to go on with. */
static bool is_in_the_way(const struct scene *scene, struct hazard hazard) {
    for (size_t i = hazard.frame; hazard.reason && i < scene->stack.count; i++) {
        const struct frame *frame = &scene->stack.frames[i];
        if (!i || (frame->image && !frame->image->is_runtime && !frame_is_in_libc(frame)))
            return true;
    }
    return false;
}

static struct choice choose_before(const struct scene *scene, struct hazard hazard) {
    /* All of a runaway recursion is left: its innermost frames have no room to go on in, and may be innocent. */
    size_t start = scene->recursion_last;
    struct choice guarded = {0};
    size_t end = find_guard(scene, start, hazard.frame, &guarded);
    bool has_guard = guarded.action == WIRE_LEAVE_GUARD;
    if (has_guard && !guarded.leads_to_safe_point)
        return guarded;

    struct choice choice = choose_unguarded(scene, start, end);
    if (choice.action == WIRE_RETURN && !(has_guard && choice.leads_to_safe_point))
        return choice;
    if (has_guard)
        return guarded;
    if (is_in_the_way(scene, hazard))
        return (struct choice){.action = WIRE_PASS_ON, .obstacle = hazard.reason, .may_clear = true};
    if (!scene->stack.complete)
        choose_guard(scene, scene->crash.guard, scene->stack.count, &choice);
    return choice;
}

struct choice choice_make(const struct scene *scene) {
    return choose_before(scene, hazard_find(scene));
}

struct choice choice_make_past_hazards(const struct scene *scene) {
    return choose_before(scene, (struct hazard){.frame = scene->stack.count});
}

bool choice_is_set_up(const struct choice *choice) {
    return choice->guard.is_callback && string_equal(choice->runner, "run_set_up");
}

bool choice_waits(const struct choice *choice) {
    return choice->action == WIRE_PARK || choice_is_set_up(choice);
}
