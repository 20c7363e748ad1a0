/* Decides which preambles to build. What was edited once will be edited again: a file that the user works in, or has
 * open, gets its whole preamble. The users of an edited header get one of their leading library headers, which outlasts
 * the next edit of that header. */
#include "build/project/state.h"

enum {
    DELAY_MS = 30,      /* so as not to compete with the edit that is on its way in */
    OPEN_DELAY_MS = 20, /* the editor also sends a text as its save begins */
    UNIT_LIMIT = 8,     /* more files than this changed at once is a checkout, not someone typing */
};

static void prepare(struct member *member, enum preamble_extent extent) {
    struct command *command =
        extent == PREAMBLE_AS_BUILT ? command_retain(member->command) : generation_command(member);
    const struct text *text = drafts_text(&member->project->drafts.held, member->source);
    compiler_prepare(member->project->compiler, command, text->bytes, extent);
    command_release(command);
}

/* Whether a file with, or without, a source's extension has changed among its inputs. */
static bool has_change(const struct member *member, bool in_source) {
    for (size_t i = 0; i < member->running.count; i++) {
        const struct input *input = &member->running.items[i];
        if (!text_equal(input->text, input->source->text) &&
            (language_of(input->source->path) != LANGUAGE_OTHER) == in_source)
            return true;
    }
    return in_source && member->role == ROLE_NEW;
}

void ahead_plan(struct project *project) {
    for (size_t i = 0; i < project->pending.count; i++) {
        struct member *member = project->pending.items[i];
        if (!member->fresh)
            continue;
        member->is_edited |= project->round.saved.count <= UNIT_LIMIT && has_change(member, true);
        member->has_edited_header = has_change(member, false);
        if (member->is_edited || (member->has_edited_header && project->to_prepare.count < UNIT_LIMIT))
            list_push_unique(&project->to_prepare, member);
    }
    project->prepare_at = uv_now(project->loop) + DELAY_MS;
}

void ahead_note_open(struct project *project, const char *path) {
    struct member_list holders = {0};
    members_holding(project, path, &holders);
    bool is_source = language_of(path) != LANGUAGE_OTHER;
    if (!project->to_prepare.count)
        project->prepare_at = uv_now(project->loop) + OPEN_DELAY_MS;
    for (size_t i = 0; i < holders.count && i < UNIT_LIMIT; i++) {
        struct member *member = holders.items[i];
        member->is_edited |= is_source;
        member->has_edited_header |= !is_source;
        list_push_unique(&project->to_prepare, member);
    }
    list_clear(&holders);
}

void ahead_advance(struct project *project) {
    if (!project->to_prepare.count || project->round.open)
        return;
    if (uv_now(project->loop) < project->prepare_at) {
        project_wake(project, project->prepare_at - uv_now(project->loop));
        return;
    }
    drafts_drop_saved(project);
    /* The newest is built first. */
    compiler_pause(project->compiler, true);
    size_t limit = (size_t)2 * UNIT_LIMIT, count = project->to_prepare.count;
    for (size_t i = count > limit ? count - limit : 0; i < count; i++) {
        struct member *member = project->to_prepare.items[i];
        if (member->is_edited && (twin_is_expected(member) || member->as_built.was_asked || member->as_built.asked))
            prepare(member, PREAMBLE_AS_BUILT);
        if (member->is_edited)
            prepare(member, PREAMBLE_WHOLE);
        if (member->has_edited_header)
            prepare(member, PREAMBLE_LIBRARIES);
    }
    compiler_pause(project->compiler, false);
    list_clear(&project->to_prepare);
}
