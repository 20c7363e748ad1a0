/* A point is exact if the passes of the loops that the call is in would have come to the same with the new text. One
 * that is not is taken only when the call doesn't come to an exact one: its pass is then treated as set-up. */
#include "reload/running_state.h"

#include "base/memory.h"
#include "game/stack_room.h"
#include "patch/frames/sites.h"

#include <stdlib.h>
#include <string.h>

/* A slow frame may pass the safe point several times. */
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
    struct running *running;
    struct subject *subject;
    const struct syntax *syntax;
    struct pairing pairing;
    struct transfer_request request;
    uint32_t offset;   /* where the call is in its text, */
    int32_t statement; /* and in which statement */
};

void running_list_points(const struct syntax *syntax, struct point point, int32_t statement,
                         struct point_list *points) {
    if (point_exists(point))
        list_push(points, point);
    int32_t loop =
        statement == NONE || syntax_is_loop(syntax, statement) ? statement : syntax_loop_around(syntax, statement);
    for (; loop != NONE; loop = syntax_loop_around(syntax, loop)) {
        struct point all[] = {point_at_head(syntax, loop), point_at_body(syntax, loop, false),
                              point_at_body(syntax, loop, true)};
        list_append(points, all, sizeof all / sizeof *all);
    }
}

static enum fit judge(const struct search *search, struct point old) {
    const struct destination_code *destination = &search->subject->destination;
    struct point new = destination->syntax ? pairing_point(&search->pairing, old) : NO_POINT;
    if (!point_exists(new) || (search->subject->unit && !destination->continuation) ||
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
    struct running *running = search->running;
    const struct transfer *inner =
        running->transfers.count ? running->transfers.items[running->transfers.count - 1] : NULL;
    if (!next->setup.tasks.count || (running->pause.at_safe_point && transfer->call->stack == running->pause.stacks) ||
        point_loop(next->syntax, next->point) != NONE || (inner && inner->call->stack == transfer->call->stack))
        return;
    int32_t statement = next->setup.tasks.items->statement;
    diagnostic_add(&running->findings.diagnostics, DIAGNOSTIC_SETUP_NOT_RERUN,
                   syntax_location(next->syntax, next->syntax->statements[statement].span.start),
                   "%s() is waiting for a call on another thread, and runs this only when that returns.",
                   syntax_name(next->syntax));
}

static void take(struct search *search, struct point point) {
    struct running *running = search->running;
    struct subject *subject = search->subject;
    search->request.point = point;
    struct transfer *transfer = transfer_create(&search->request);
    if (transfer->outcome == TRANSFER_NEEDS_DESTRUCTORS) {
        struct facts *facts = facts_of(&running->inquiry, subject->function, true);
        transfer_destroy(transfer);
        if (facts && facts->destructors) {
            search->request.destructors = facts->destructors;
            take(search, point);
        } else if (facts) {
            running_leave_behind(running, subject, (struct location){0},
                                 "the destructors of its locals can't be found");
        } else {
            running_need(running, NEED_ANSWER);
        }
    } else if (transfer->outcome == TRANSFER_IMPOSSIBLE) {
        running_leave_behind(running, subject, transfer->location, transfer->obstacle);
        transfer_destroy(transfer);
    } else {
        const struct activation *next = transfer->next;
        warn_if_late(search, transfer);
        list_push(&running->transfers, transfer);
        running_note_sighting(running, next->function, next->syntax, next->point, next->point.statement);
        if (next->setup.diagnostics.count && !next->setup.has_effect &&
            running_is_same_ahead(search->syntax, point, next->syntax, next->point))
            running->idle_call = subject->call;
    }
}

static void ask_for_points(struct search *search, struct point point) {
    struct point_list points = {0};
    running_list_points(search->syntax, point, search->statement, &points);
    struct resume_obstacle obstacle = {0};
    if (points.count)
        obstacle = point_find_obstacle(search->syntax, points.items[points.count - 1]);
    else if (search->syntax->head->obstacle)
        obstacle.clause = string_copy(syntax_string(search->syntax, search->syntax->head->obstacle));
    /* While the new text has it too, the warning can stand on its line there. */
    if (obstacle.clause && (search->subject->destination.continuation || !points.count))
        running_leave_behind(search->running, search->subject, (struct location){0}, obstacle.clause);
    else if (points.count)
        running_ask_for_points(search->running, search->subject, &points, search->offset);
    else
        running_leave_behind(search->running, search->subject, syntax_location(search->syntax, search->offset),
                             "it is inside a statement that can't be entered in the middle, such as a range-for or a "
                             "macro, and no plain loop is around that");
    free(obstacle.clause);
    list_clear(&points);
}

/* ---- Traps ---- */

static bool is_in_use(const struct running *running, uint64_t address) {
    const struct running_calls *calls = &running->calls;
    for (const struct running_call *call = calls->all; call < calls->all + calls->count; call++)
        if (call->state != CALL_AT_TRAP && call->frame->pc - address - 1 < WIRE_CODE_TRAP_SIZE - 1)
            return true;
    return false;
}

/* Returns false if a debugger has a breakpoint there, unless that is to be overwritten. */
static bool add_trap(struct search *search, uint64_t address, bool overwrites) {
    struct running *running = search->running;
    const struct running_call *call = search->subject->call;
    struct wire_code_trap trap = {address,
                                  .pauses = running->pause.at_safe_point && call->stack == running->pause.stacks};
    unsigned char live[WIRE_CODE_TRAP_SIZE] = {0};
    memcpy(trap.bytes, image_bytes(call->function->image, address, sizeof trap.bytes), sizeof trap.bytes);
    game_read(running->options.session->game, address, live, sizeof live);
    if (is_in_use(running, address) || (!overwrites && memcmp(live, trap.bytes, sizeof live) != 0))
        return false;
    struct wire_code_trap *known = running->traps.items;
    for (; known < running->traps.items + running->traps.count; known++) {
        if (known->address == address) {
            known->pauses |= trap.pauses;
            return true;
        }
    }
    list_push(&running->traps, trap);
    return true;
}

static bool set_traps(struct search *search, const struct code_site_list *sites, enum fit least) {
    struct running *running = search->running;
    bool is_set = false;
    for (int overwrites = 0; overwrites < 2 && !is_set; overwrites++)
        for (const struct site *site = sites->items; site < sites->items + sites->count; site++)
            is_set |= judge(search, site->point) >= least && add_trap(search, site->address, overwrites);
    bool is_own = running->pause.at_safe_point && search->subject->call->stack == running->pause.stacks;
    if (is_set)
        running_need(running, is_own ? NEED_OWN_TRAP : NEED_TRAP);
    return is_set;
}

static bool has_waited(const struct running *running, unsigned times) {
    return running->trap_pauses >= times * PATIENCE_PAUSES &&
           uv_now(running->options.session->loop) - running->trapping_since >= times * PATIENCE_MS;
}

/* ---- By where the call stands ---- */

/* It stays there for the next pause, in case the commit has to wait for others. */
static bool take_at_trap(struct search *search, const struct code_site_list *sites) {
    const struct running_call *call = search->subject->call;
    for (const struct site *site = sites->items; site < sites->items + sites->count; site++) {
        enum fit fit = site->address == call->frame->site ? judge(search, site->point) : FIT_NONE;
        if (fit == FIT_EXACT || (fit == FIT_INEXACT && search->running->trap_pauses)) {
            take(search, site->point);
            add_trap(search, site->address, true);
            return true;
        }
    }
    return false;
}

static void find_for_busy_call(struct search *search) {
    const struct subject *subject = search->subject;
    const struct running_call *call = subject->call;
    struct point waiting = call->state == CALL_WAITING
                               ? point_at_return(search->syntax, point_find_call(search->syntax, search->offset))
                               : NO_POINT;
    enum fit fit = judge(search, waiting);
    if (fit == FIT_EXACT) {
        take(search, waiting);
        return;
    }
    struct code_site_list sites = {0};
    if (!subject->has_inner_loop)
        sites_find(search->syntax, call->function, search->statement, &sites);
    bool is_settled = (call->state == CALL_AT_TRAP && take_at_trap(search, &sites)) ||
                      (!has_waited(search->running, 1) && set_traps(search, &sites, FIT_EXACT));
    if (!is_settled && fit == FIT_INEXACT)
        take(search, waiting);
    else if (!is_settled && (has_waited(search->running, 4) || running_can_wish(subject, &search->pairing, waiting) ||
                             !set_traps(search, &sites, FIT_INEXACT)))
        ask_for_points(search, waiting);
    list_clear(&sites);
}

/* The loop that goes on is the one with the way to the safe point in it, or on a thread without one the outermost. */
static struct point find_next_pass(const struct search *search) {
    const struct running_call *call = search->subject->call;
    uint64_t way = recovery_way_in_loop(search->running->options.session->recovery, call->stack->thread->id);
    uint32_t offset = 0;
    bool has_way = way && site_offset(search->syntax, call->function, way, &offset);
    int32_t chosen = NONE;
    for (int32_t loop = search->statement; loop != NONE; loop = search->syntax->statements[loop].parent) {
        if (!syntax_is_loop(search->syntax, loop))
            continue;
        chosen = loop;
        if (has_way && span_holds(search->syntax->statements[loop].span, offset))
            break;
    }
    return chosen == NONE ? NO_POINT : point_at_body(search->syntax, chosen, true);
}

static void find_for_fixed_point(struct search *search, struct point point) {
    if (judge(search, point) != FIT_NONE)
        take(search, point);
    else if (search->subject->unit || search->subject->destination.function != search->subject->function)
        ask_for_points(search, point);
}

void running_find_point(struct running *running, struct subject *subject) {
    const struct running_call *call = subject->call;
    struct session *session = running->options.session;
    struct search search = {running, subject, .syntax = subject->facts->syntax, .statement = NONE};
    search.request = (struct transfer_request){.program = session->program,
                                               .memory = game_memory(session->game),
                                               .make_stack_room = stack_room_make,
                                               .user = session->game,
                                               .call = call,
                                               .previous = subject->previous,
                                               .function = subject->function,
                                               .syntax = subject->facts->syntax,
                                               .crashed_in = NONE,
                                               .destination = subject->destination,
                                               .pairing = &search.pairing,
                                               .destructors = subject->facts->destructors,
                                               .generation = running->options.generation};
    if (subject->destination.syntax)
        pairing_init(&search.pairing, search.syntax, subject->destination.syntax);
    if (subject->is_pending) {
        search.statement = subject->previous->point.statement;
        search.offset = search.syntax->statements[search.statement].span.start;
    } else if (site_offset_near(search.syntax, call->function, call->frame->site, &search.offset)) {
        search.statement = syntax_statement_at(search.syntax, search.offset);
    }
    if (subject->is_pending) {
        find_for_fixed_point(&search, subject->previous->point);
    } else if (call->state == CALL_PARKED) {
        search.request.crashed_in = search.statement;
        find_for_fixed_point(&search, find_next_pass(&search));
    } else {
        find_for_busy_call(&search);
    }
    pairing_deinit(&search.pairing);
}
