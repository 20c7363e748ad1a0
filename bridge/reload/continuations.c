#include "reload/continuations.h"

#include "base/memory.h"
#include "binary/program/program.h"
#include "binary/program/program_encoding.h"
#include "build/units/texts.h"
#include "patch/frames/debug_info.h"
#include "patch/frames/frames_encoding.h"
#include "patch/frames/sites.h"
#include "reload/reload.h"

#include <stdlib.h>

enum {
    REWRITING_LIMIT = 8 /* that are kept for drafts */
};

struct continuations {
    struct session *session;
    struct wish_list wishes;
    struct rewriting_list rewritings;          /* for those wishes, the oldest first */
    struct continuation_by_number by_function; /* struct definition -> struct continuation, retained */
    bool has_storage;
};

struct continuations *continuations_create(struct session *session) {
    struct continuations *continuations = memory_alloc(sizeof *continuations);
    continuations->session = session;
    return continuations;
}

static void wish_destroy(struct wish *self) {
    syntax_release(self->syntax);
    list_clear(&self->points);
    free(self->key);
    free(self);
}

void continuations_destroy(struct continuations *continuations) {
    list_deinit(&continuations->rewritings, rewriting_destroy);
    list_deinit(&continuations->wishes, wish_destroy);
    map_deinit(&continuations->by_function, continuation_release);
    free(continuations);
}

/* ---- Rewritings ---- */

/* Each unit that has a copy of an inline function must rewrite it, since the linker may keep any of them. */
static bool concerns(const struct session *session, const struct wish *wish, const struct unit *unit) {
    const struct tracked_unit *tracked = unit->user;
    const struct version *version = tracked && tracked->live ? program_version(session->program, tracked->live) : NULL;
    return wish->unit == unit || (version && version_find(version, wish->key, true));
}

static struct rewriting *find_rewriting(const struct continuations *continuations, const struct unit *unit,
                                        uint64_t texts) {
    for (size_t i = 0; i < continuations->rewritings.count; i++) {
        struct rewriting *rewriting = continuations->rewritings.items[i];
        if (rewriting->unit == unit && rewriting->texts == texts)
            return rewriting;
    }
    return NULL;
}

static void drop_rewriting(struct continuations *continuations, struct rewriting *rewriting) {
    if (list_remove(&continuations->rewritings, rewriting))
        rewriting_destroy(rewriting);
}

static void on_rewritten(void *user) {
    struct session *session = ((struct continuations *)user)->session;
    struct reload *reload = session->reload;
    if (reload && reload->awaits_rewriting) {
        reload->awaits_rewriting = false;
        reload_end_stage(reload, STAGE_COMPILE);
        reload_start(reload);
        return;
    }
    rehearsals_retry(session);
    session_status_changed(session);
}

/* Null if no wish concerns the unit. */
static struct rewriting *start_rewriting(struct continuations *continuations, struct unit *unit,
                                         const struct file_text_list *texts, bool background) {
    struct wish_list wishes = {0};
    for (size_t i = 0; i < continuations->wishes.count; i++)
        if (concerns(continuations->session, continuations->wishes.items[i], unit))
            list_push(&wishes, continuations->wishes.items[i]);
    struct rewriting_request request = {continuations->session, unit,         texts, &wishes, background,
                                        on_rewritten,           continuations};
    struct rewriting *rewriting = wishes.count ? rewriting_start(&request) : NULL;
    if (rewriting && !continuations->session->reload && continuations->rewritings.count >= REWRITING_LIMIT)
        drop_rewriting(continuations, continuations->rewritings.items[0]);
    if (rewriting)
        list_push(&continuations->rewritings, rewriting);
    list_clear(&wishes);
    return rewriting;
}

void continuations_expect(struct continuations *continuations) {
    for (size_t i = 0; !continuations->session->reload && i < continuations->wishes.count; i++) {
        struct unit *unit = continuations->wishes.items[i]->unit;
        struct file_text_list texts = {0};
        unit_saved_texts(unit, &texts);
        struct rewriting *known = find_rewriting(continuations, unit, rewriting_hash_texts(&texts));
        if (known)
            rewriting_hurry(known);
        else if (unit_is_pending(unit))
            start_rewriting(continuations, unit, &texts, false);
        list_clear(&texts);
    }
}

bool continuations_are_compiling(const struct continuations *continuations) {
    for (size_t i = 0; i < continuations->rewritings.count; i++)
        if (!continuations->rewritings.items[i]->is_done)
            return true;
    return false;
}

/* One that was made beside another compile of the same texts may have read other headers of the system. */
static struct rewriting *rewriting_for(struct reload *reload, const struct object_file *object) {
    struct continuations *continuations = reload->session->continuations;
    struct file_text_list texts = {0};
    object_file_texts(object, &texts);
    struct rewriting *rewriting = find_rewriting(continuations, object->unit, rewriting_hash_texts(&texts));
    bool is_stale =
        rewriting && ((rewriting->serial && rewriting->serial != object->serial) ||
                      (rewriting->failure.count && !reload->has_supply && rewriting->serial && !reload->hooks.bound));
    if (is_stale)
        drop_rewriting(continuations, rewriting);
    if (!rewriting || is_stale)
        rewriting = start_rewriting(continuations, object->unit, &texts, reload->hooks.bound != NULL);
    if (rewriting)
        rewriting->serial = object->serial;
    list_clear(&texts);
    return rewriting;
}

bool continuations_supply(struct reload *reload) {
    bool is_ready = true;
    for (size_t i = 0; reload->session->continuations->wishes.count && i < reload->objects.count; i++) {
        const struct object_file *object = reload->objects.items[i];
        struct rewriting *rewriting = rewriting_for(reload, object);
        map_put(&reload->rewritings, (uintptr_t)object->unit, rewriting);
        map_put(&reload->marking.overlays, (uintptr_t)object->unit,
                rewriting && rewriting->object ? &rewriting->overlay : NULL);
        if (rewriting && !reload->hooks.bound)
            rewriting_hurry(rewriting);
        is_ready &= !rewriting || rewriting->is_done;
    }
    reload->has_supply = true;
    reload->awaits_rewriting = !is_ready;
    if (!is_ready)
        reload_ends_as_rehearsal(reload);
    return is_ready;
}

static const struct rewriting *rewriting_of(const struct reload *reload, const struct unit *unit) {
    return map_get(&reload->rewritings, (uintptr_t)unit);
}

const char *continuations_object(const struct reload *reload, const struct object_file *object) {
    const struct rewriting *rewriting = rewriting_of(reload, object->unit);
    return rewriting && rewriting->object ? rewriting->object : object->path;
}

void continuations_read_object(struct reload *reload, const struct object_file *object, struct buffer *contents) {
    struct continuations *continuations = reload->session->continuations;
    struct rewriting *rewriting = map_get(&reload->rewritings, (uintptr_t)object->unit);
    if (!rewriting || !rewriting->object)
        return;
    map_clear(&rewriting->numbers);
    if (!debug_info_restore_locals(object->path, contents, &rewriting->numbers))
        map_clear(&rewriting->numbers);
    if (!continuations->has_storage)
        game_send(reload->session->game, WIRE_RESERVE_STORAGE, NULL, 0);
    continuations->has_storage = true;
}

/* ---- The plan's functions ---- */

static struct continuation *compiled_as(const struct rewriting *rewriting, const struct definition *fresh) {
    uintptr_t number = rewriting && fresh->has_die && fresh->kind == DEFINITION_FUNCTION
                           ? map_get(&rewriting->numbers, dwarf_dieoffset((Dwarf_Die *)&fresh->die))
                           : 0;
    return number ? rewriting->continuations.items[number - 1] : NULL;
}

/* A function's code begins at its head, and that of a lambda inside it further on. */
static bool is_text_of(const struct syntax *syntax, struct text_range code) {
    return string_equal(code.file, syntax->file) && code.line >= syntax_line(syntax, syntax->head->span.start) &&
           code.line <= syntax_range(syntax).line && code.end_line <= syntax_range(syntax).end_line;
}

struct supply continuations_supplied(const struct reload *reload, const struct planned_unit *unit,
                                     const struct definition *fresh) {
    const struct rewriting *rewriting = rewriting_of(reload, unit->unit->source);
    struct supply supply = {compiled_as(rewriting, fresh),
                            .failure = rewriting && rewriting->failure.count ? &rewriting->failure : NULL};
    const struct symbol *loaded = fresh->image ? image_symbol_at(fresh->image, fresh->address) : NULL;
    supply.is_compiled = supply.continuation && loaded && loaded->size == fresh->size;
    for (size_t i = 0; rewriting && !supply.continuation && i < rewriting->continuations.count; i++)
        if (is_text_of(rewriting->continuations.items[i]->syntax, site_range(fresh)))
            supply.continuation = rewriting->continuations.items[i];
    return supply;
}

/* ---- Wishes ---- */

static bool add_points(struct wish *wish, const struct point_list *points) {
    size_t before = wish->points.count;
    for (const struct point *point = points->items; point < points->items + points->count; point++) {
        bool is_known = !point_exists(*point);
        for (size_t i = 0; i < wish->points.count; i++)
            is_known |= point_equal(wish->points.items[i], *point);
        if (!is_known)
            list_push(&wish->points, *point);
    }
    return wish->points.count > before;
}

static struct wish *wish_for(struct continuations *continuations, const struct definition *function,
                             struct syntax *syntax) {
    struct unit *unit = function->version->unit->source;
    for (size_t i = 0; i < continuations->wishes.count; i++) {
        struct wish *wish = continuations->wishes.items[i];
        if (wish->unit == unit && wish->syntax == syntax)
            return wish;
    }
    struct wish wish = {unit, string_copy(function->key), .syntax = syntax_retain(syntax)};
    list_push(&continuations->wishes, memory_copy(&wish, sizeof wish));
    return continuations->wishes.items[continuations->wishes.count - 1];
}

bool continuations_wish(struct reload *reload, const struct definition *running, struct syntax *syntax,
                        const struct point_list *points, const struct definition *fresh) {
    struct wish *wish = wish_for(reload->session->continuations, running, syntax);
    struct file_text_list texts = {0};
    for (size_t i = 0; i < reload->objects.count; i++)
        if (reload->objects.items[i]->unit == wish->unit)
            object_file_texts(reload->objects.items[i], &texts);
    uint64_t hash = rewriting_hash_texts(&texts);
    bool is_news = add_points(wish, points) || wish->texts != hash;
    wish->range = site_range(fresh);
    wish->texts = wish->range.file ? hash : 0;
    list_clear(&texts);
    return is_news && wish->range.file;
}

void continuations_forget(struct reload *reload) {
    map_clear(&reload->rewritings);
    list_deinit(&reload->session->continuations->rewritings, rewriting_destroy);
}

void continuations_adopt(struct reload *reload) {
    struct continuations *continuations = reload->session->continuations;
    for (size_t i = 0; i < reload->plan->units.count; i++) {
        const struct planned_unit *unit = reload->plan->units.items[i];
        const struct rewriting *rewriting = rewriting_of(reload, unit->unit->source);
        for (size_t j = 0; rewriting && j < unit->matches.count; j++) {
            const struct definition *fresh = unit->matches.items[j]->fresh;
            if (compiled_as(rewriting, fresh) && continuations_supplied(reload, unit, fresh).is_compiled)
                map_put(&continuations->by_function, (uintptr_t)fresh,
                        continuation_retain(compiled_as(rewriting, fresh)));
        }
    }
    continuations_forget(reload);
    for (size_t i = continuations->wishes.count; i-- > 0;) {
        struct wish *wish = continuations->wishes.items[i];
        const struct tracked_unit *tracked = wish->unit->user;
        if ((!tracked->live || plan_find(reload->plan, tracked->live)) && list_remove(&continuations->wishes, wish))
            wish_destroy(wish);
    }
}

void continuations_encode(struct encoder *encoder, const struct reload *reload) {
    for (size_t i = 0; i < reload->plan->units.count; i++) {
        const struct planned_unit *unit = reload->plan->units.items[i];
        const struct rewriting *rewriting = rewriting_of(reload, unit->unit->source);
        for (size_t j = 0; rewriting && j < unit->matches.count; j++) {
            const struct definition *fresh = unit->matches.items[j]->fresh;
            if (!compiled_as(rewriting, fresh) || !continuations_supplied(reload, unit, fresh).is_compiled)
                continue;
            encode_number(encoder, true);
            program_encode_definition(encoder, fresh);
            continuation_encode(encoder, compiled_as(rewriting, fresh));
        }
    }
    encode_number(encoder, false);
}

void continuations_decode(struct decoder *decoder, struct continuations *continuations) {
    while (decode_number(decoder)) {
        const struct definition *function = program_decode_definition(decoder, continuations->session->program);
        struct continuation *continuation = continuation_decode(decoder);
        if (function)
            map_put(&continuations->by_function, (uintptr_t)function, continuation);
        else
            continuation_release(continuation);
    }
}

void continuations_keep_wish(struct continuations *continuations, const struct definition *function,
                             struct syntax *syntax, const struct point_list *points) {
    add_points(wish_for(continuations, function, syntax), points);
}

const struct continuation *continuations_find(const struct continuations *continuations,
                                              const struct definition *function) {
    return map_get(&continuations->by_function, (uintptr_t)function);
}
