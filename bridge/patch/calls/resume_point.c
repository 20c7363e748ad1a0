#include "patch/calls/resume_point.h"

#include "base/memory.h"
#include "patch/calls/destination.h"
#include "patch/calls/effect.h"
#include "patch/frames/sites.h"

#include <stdlib.h>
#include <string.h>

/* How long a call gets to come to an exact point. Both count, as a slow frame may pass the safe point several times. */
enum {
    PATIENCE_MS = 300,
    PATIENCE_PAUSES = 4
};

enum fit {
    FIT_NONE,
    FIT_INEXACT,
    FIT_EXACT
};

struct search {
    struct examination *examination;
    struct examined_call *examined;
    const struct syntax *syntax;
    struct pairing pairing;
    struct transfer_request request;
    uint32_t offset;   /* where the call is in its text, */
    int32_t statement; /* and in which statement */
};

static enum fit judge(const struct search *search, struct point old) {
    const struct destination_code *destination = &search->examined->destination;
    struct point new = destination->syntax ? pairing_point(&search->pairing, old) : NO_POINT;
    if (!point_exists(new) || (search->examined->unit && !destination->continuation) ||
        !(destination->continuation ? continuation_has(destination->continuation, new)
                                    : transfer_jump_address(&search->request, new) != 0))
        return FIT_NONE;
    struct route before, after;
    route_init(&before, search->syntax, old);
    route_init(&after, destination->syntax, new);
    struct resume_obstacle obstacle =
        destination->continuation ? point_find_obstacle(search->syntax, old) : (struct resume_obstacle){0};
    enum fit fit = obstacle.clause                                       ? FIT_NONE
                   : pairing_is_exact(&search->pairing, &before, &after) ? FIT_EXACT
                                                                         : FIT_INEXACT;
    free(obstacle.clause);
    route_deinit(&before);
    route_deinit(&after);
    return fit;
}

/* Another thread runs its new set-up when it next comes to a trap, which for a call outside any loop is at its end. */
static void warn_if_late(struct search *search, const struct transfer *transfer) {
    const struct activation *next = transfer->next;
    struct examination *examination = search->examination;
    const struct transfer *inner =
        examination->transfers.count ? examination->transfers.items[examination->transfers.count - 1] : NULL;
    if (!next->setup.tasks.count || examination_is_at_safe_point(examination, transfer->call) ||
        point_loop(next->syntax, next->point) != NONE || (inner && inner->call->stack == transfer->call->stack))
        return;
    int32_t statement = next->setup.tasks.items->statement;
    diagnostic_add(&examination->findings.diagnostics, DIAGNOSTIC_SETUP_NOT_RERUN,
                   syntax_location(next->syntax, next->syntax->statements[statement].span.start),
                   "%s() is waiting for a call on another thread, and runs this only when that returns.",
                   syntax_name(next->syntax));
}

static void take(struct search *search, struct point point) {
    struct examination *examination = search->examination;
    struct examined_call *examined = search->examined;
    search->request.point = point;
    struct transfer *transfer = transfer_create(&search->request);
    if (transfer->outcome == TRANSFER_NEEDS_DESTRUCTORS) {
        const struct facts *facts = examination->sources->facts(examination->sources->user, examined->function, true);
        transfer_destroy(transfer);
        if (facts && facts->destructors) {
            search->request.destructors = facts->destructors;
            take(search, point);
        } else if (facts) {
            examination_leave_behind(examination, examined, (struct location){0},
                                     "the destructors of its locals can't be found");
        } else {
            examination_need(examination, CALL_NEEDS_ANSWER);
        }
    } else if (transfer->outcome == TRANSFER_IMPOSSIBLE) {
        examination_leave_behind(examination, examined, transfer->location, transfer->obstacle);
        transfer_destroy(transfer);
    } else {
        const struct activation *next = transfer->next;
        warn_if_late(search, transfer);
        list_push(&examination->transfers, transfer);
        examination_add_sighting(examination, next);
        if (next->setup.diagnostics.count && !next->setup.has_effect &&
            effect_is_same_ahead(search->syntax, point, next->syntax, next->point))
            examination->idle_call = examined->call;
    }
}

static void ask_for_points(struct search *search, struct point point) {
    struct point_list points = {0};
    list_resume_points(search->syntax, point, search->statement, &points);
    struct resume_obstacle obstacle = {0};
    if (points.count)
        obstacle = point_find_obstacle(search->syntax, points.items[points.count - 1]);
    else if (search->syntax->head->obstacle)
        obstacle.clause = string_copy(syntax_string(search->syntax, search->syntax->head->obstacle));
    /* While the new text has it too, the warning can stand on its line there. */
    if (obstacle.clause && (search->examined->destination.continuation || !points.count))
        examination_leave_behind(search->examination, search->examined, (struct location){0}, obstacle.clause);
    else if (points.count)
        destination_request_points(search->examination, search->examined, &points, search->offset);
    else
        examination_leave_behind(
            search->examination, search->examined, syntax_location(search->syntax, search->offset),
            "it is inside a statement that can't be entered in the middle, such as a range-for or a "
            "macro, and no plain loop is around that");
    free(obstacle.clause);
    list_clear(&points);
}

/* ---- Traps ---- */

static bool is_in_use(const struct examination *examination, uint64_t address) {
    const struct running_calls *calls = &examination->calls;
    for (const struct running_call *call = calls->all; call < calls->all + calls->count; call++)
        if (call->state != CALL_AT_TRAP && call->frame->pc - address - 1 < WIRE_CODE_TRAP_SIZE - 1)
            return true;
    return false;
}

/* Returns false if a debugger has a breakpoint there, unless that is to be overwritten. */
static bool add_trap(struct search *search, uint64_t address, bool overwrites) {
    struct examination *examination = search->examination;
    const struct running_call *call = search->examined->call;
    struct wire_code_trap trap = {address, .pauses = examination_is_at_safe_point(examination, call)};
    unsigned char live[WIRE_CODE_TRAP_SIZE] = {0};
    memcpy(trap.bytes, image_bytes(call->function->image, address, sizeof trap.bytes), sizeof trap.bytes);
    target_read(examination->snapshot->memory, address, live, sizeof live);
    if (is_in_use(examination, address) || (!overwrites && memcmp(live, trap.bytes, sizeof live) != 0))
        return false;
    struct wire_code_trap *known = examination->findings.traps.items;
    for (; known < examination->findings.traps.items + examination->findings.traps.count; known++) {
        if (known->address == address) {
            known->pauses |= trap.pauses;
            return true;
        }
    }
    list_push(&examination->findings.traps, trap);
    return true;
}

static bool set_traps(struct search *search, const struct code_site_list *sites, enum fit least) {
    struct examination *examination = search->examination;
    bool is_set = false;
    for (int overwrites = 0; overwrites < 2 && !is_set; overwrites++)
        for (const struct site *site = sites->items; site < sites->items + sites->count; site++)
            is_set |= judge(search, site->point) >= least && add_trap(search, site->address, overwrites);
    bool is_own = examination_is_at_safe_point(examination, search->examined->call);
    if (is_set)
        examination_need(examination, is_own ? CALL_NEEDS_OWN_TRAP : CALL_NEEDS_TRAP);
    return is_set;
}

static bool has_waited(const struct examination *examination, unsigned times) {
    return examination->trap_pauses >= times * PATIENCE_PAUSES && examination->trapping_ms >= times * PATIENCE_MS;
}

/* ---- By where the call stands ---- */

/* The trap is set again, to hold the call for the next pause in case the commit has to wait for others. */
static bool take_at_trap(struct search *search, const struct code_site_list *sites) {
    const struct running_call *call = search->examined->call;
    for (const struct site *site = sites->items; site < sites->items + sites->count; site++) {
        enum fit fit = site->address == call->frame->site ? judge(search, site->point) : FIT_NONE;
        if (fit == FIT_EXACT || (fit == FIT_INEXACT && search->examination->trap_pauses)) {
            take(search, site->point);
            add_trap(search, site->address, true);
            return true;
        }
    }
    return false;
}

static void find_for_busy_call(struct search *search) {
    const struct examined_call *examined = search->examined;
    const struct running_call *call = examined->call;
    struct point waiting = call->state == CALL_WAITING
                               ? point_at_return(search->syntax, point_find_call(search->syntax, search->offset))
                               : NO_POINT;
    enum fit fit = judge(search, waiting);
    if (fit == FIT_EXACT) {
        take(search, waiting);
        return;
    }
    struct code_site_list sites = {0};
    if (!examined->has_inner_loop)
        sites_find(search->syntax, call->function, search->statement, &sites);
    bool is_settled = (call->state == CALL_AT_TRAP && take_at_trap(search, &sites)) ||
                      (!has_waited(search->examination, 1) && set_traps(search, &sites, FIT_EXACT));
    if (!is_settled && fit == FIT_INEXACT)
        take(search, waiting);
    else if (!is_settled &&
             (has_waited(search->examination, 4) || destination_could_have(examined, &search->pairing, waiting) ||
              !set_traps(search, &sites, FIT_INEXACT)))
        ask_for_points(search, waiting);
    list_clear(&sites);
}

/* The loop that goes on is the one with the way to the safe point in it, or on a thread without one the outermost. */
static struct point find_next_pass(const struct search *search) {
    const struct running_call *call = search->examined->call;
    const struct call_sources *sources = search->examination->sources;
    uint64_t site = sources->safe_point_site(sources->user, call->stack->thread->id);
    uint32_t offset = 0;
    bool has_site = site && site_offset(search->syntax, call->function, site, &offset);
    int32_t chosen = NONE;
    for (int32_t loop = search->statement; loop != NONE; loop = search->syntax->statements[loop].parent) {
        if (!syntax_is_loop(search->syntax, loop))
            continue;
        chosen = loop;
        if (has_site && span_holds(search->syntax->statements[loop].span, offset))
            break;
    }
    return chosen == NONE ? NO_POINT : point_at_body(search->syntax, chosen, true);
}

static void find_for_fixed_point(struct search *search, struct point point) {
    if (judge(search, point) != FIT_NONE)
        take(search, point);
    else if (search->examined->unit || search->examined->destination.function != search->examined->function)
        ask_for_points(search, point);
}

void resume_point_find(struct examination *examination, struct examined_call *examined) {
    const struct running_call *call = examined->call;
    struct search search = {examination, examined, .syntax = examined->facts->syntax, .statement = NONE};
    search.request = (struct transfer_request){.program = examination->model->program,
                                               .memory = examination->snapshot->memory,
                                               .make_stack_room = examination->snapshot->make_stack_room,
                                               .user = examination->snapshot->user,
                                               .call = call,
                                               .previous = examined->previous,
                                               .function = examined->function,
                                               .syntax = examined->facts->syntax,
                                               .crashed_in = NONE,
                                               .destination = examined->destination,
                                               .pairing = &search.pairing,
                                               .destructors = examined->facts->destructors,
                                               .generation = examination->generation};
    if (examined->destination.syntax)
        pairing_init(&search.pairing, search.syntax, examined->destination.syntax);
    if (examined->is_pending) {
        search.statement = examined->previous->point.statement;
        search.offset = search.syntax->statements[search.statement].span.start;
    } else if (site_offset_near(search.syntax, call->function, call->frame->site, &search.offset)) {
        search.statement = syntax_statement_at(search.syntax, search.offset);
    }
    if (examined->is_pending) {
        find_for_fixed_point(&search, examined->previous->point);
    } else if (call->state == CALL_PARKED) {
        search.request.crashed_in = search.statement;
        find_for_fixed_point(&search, find_next_pass(&search));
    } else {
        find_for_busy_call(&search);
    }
    pairing_deinit(&search.pairing);
}
