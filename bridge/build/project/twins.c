/* A unit's twin is its new text compiled with the build's own code model. The session asks for one when it finds the
 * build's code of an edited unit on a stack, which is after the generation has been compiled, linked and loaded. Where
 * that can be foreseen, the twin is compiled beside the generation instead. A wrong forecast only costs time. */
#include "binary/frame_boundary.h"
#include "build/compile/lexer.h"
#include "build/project/state.h"

enum {
    EARLY_LIMIT = 2 /* in one round */
};

static bool names_any(struct token word, const char *const *names) {
    for (; *names; names++)
        if (token_is(word, *names))
            return true;
    return false;
}

static bool seems_to_hold_a_loop(const char *text) {
    static const char *const words[] = {"main", "graft_poll", "pthread_create", "SDL_CreateThread", NULL};
    struct lexer lexer = lexer_start(text);
    for (struct token token; (token = lexer_next(&lexer)).kind != TOKEN_END;)
        if (token.kind == TOKEN_WORD && (names_any(token, words) || names_any(token, frame_boundary_functions)))
            return true;
    return false;
}

bool twin_is_expected(struct member *member) {
    struct twin *twin = &member->as_built;
    if (!twin->is_forecast)
        twin->expected = member->role == ROLE_CLAIMED && seems_to_hold_a_loop(member->source->text->bytes);
    twin->is_forecast = true;
    return twin->expected;
}

void twin_note_applied(struct member *member) {
    struct twin *twin = &member->as_built;
    /* What a first twin has shown lasts while the running function stays as it is. If a later save needs one as well,
     * the user is editing that function. */
    twin->expected = twin->asked && twin->was_asked;
    twin->was_asked |= twin->asked;
    twin->is_forecast = true;
    twin->asked = false;
}

void twin_drop(struct member *member) {
    build_cancel(member->as_built.build);
    object_release(member->as_built.object);
    member->as_built.build = NULL;
    member->as_built.object = NULL;
}

static void on_built(void *user, struct object *object) {
    struct member *member = user;
    object_release(member->as_built.object);
    member->as_built.object = object;
    if (!member->pending || (object && !object->file.path))
        twin_drop(member);
    project_wake(member->project, 0);
}

struct object *twin_find(struct member *member) {
    struct twin *twin = &member->as_built;
    struct object *guessed = object_is_current(twin->object) ? NULL : guess_take(member, OBJECT_BASELINE);
    if (guessed) {
        twin_drop(member);
        twin->object = guessed;
    }
    return object_is_current(twin->object) ? twin->object : NULL;
}

void twins_start(struct project *project) {
    unsigned started = 0;
    for (size_t i = 0; i < project->pending.count && started < EARLY_LIMIT; i++) {
        struct member *member = project->pending.items[i];
        bool has_failed = object_is_current(member->object) && !member->object->file.path;
        if (!member->fresh || has_failed || !twin_is_expected(member) || twin_find(member) ||
            !compiler_has_room(project->compiler, 2))
            continue;
        started++;
        if (!member->as_built.build)
            member->as_built.build = build_start(member, OBJECT_BASELINE, on_built, member);
    }
}
