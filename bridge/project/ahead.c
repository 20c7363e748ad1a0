/* Decides which preambles to build. What was edited once will be edited again: a file that the user works in gets its
 * whole preamble. The users of an edited header get one of their leading library headers, which outlasts the next edit
 * of that header. */
#include "base/file.h"
#include "base/memory.h"
#include "project/state.h"

#include <stdlib.h>

enum {
    DELAY_MS = 30,  /* so as not to compete with the edit that is on its way in */
    UNIT_LIMIT = 8, /* more files than this changed at once is a checkout, not someone typing */
};

static void prepare(struct member *member, const char *text, enum preamble_extent extent) {
    struct command *command = generation_command(member);
    compiler_prepare(member->project->compiler, command, text, extent);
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

void ahead_advance(struct project *project) {
    if (!project->to_prepare.count)
        return;
    if (uv_now(project->loop) < project->prepare_at) {
        project_wake(project, project->prepare_at - uv_now(project->loop));
        return;
    }
    for (size_t i = 0; i < project->to_prepare.count && i < (size_t)2 * UNIT_LIMIT; i++) {
        struct member *member = project->to_prepare.items[i];
        if (member->is_edited)
            prepare(member, member->source->text->bytes, PREAMBLE_WHOLE);
        if (member->has_edited_header)
            prepare(member, member->source->text->bytes, PREAMBLE_LIBRARIES);
    }
    list_deinit(&project->to_prepare, NULL);
}

void project_draft(struct project *project, const char *file, const char *text) {
    char *path = path_resolve(project->folder, file);
    struct list holders = {0};
    members_holding(project, path, &holders);
    bool is_source = language_of(path) != LANGUAGE_OTHER;
    for (size_t i = 0; i < holders.count && i < UNIT_LIMIT; i++) {
        struct member *member = holders.items[i];
        member->is_edited |= is_source;
        prepare(member, string_equal(member->unit.file, path) ? text : member->source->text->bytes,
                is_source ? PREAMBLE_WHOLE : PREAMBLE_LIBRARIES);
    }
    list_deinit(&holders, NULL);
    free(path);
}
