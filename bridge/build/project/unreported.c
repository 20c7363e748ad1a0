/* Tells of code that has changed on disk and is not part of a round yet, so that an asset can wait for it
 * and a snippet is not compiled with it. */
#include "base/file.h"
#include "build/project/state.h"

#include <string.h>

void project_drain(struct project *project) {
    watcher_drain(project->watcher);
}

bool project_is_unreported(const struct project *project, const char *file) {
    const struct source *source = map_get(&project->sources, file);
    if (!source)
        return false;
    if (saves_is_writing(project, source) || (project->round.open && project->round.progress_due))
        return true;
    struct buffer text = {0};
    bool differs =
        map_get(&project->written, file) && file_read(file, SOURCE_SIZE_LIMIT, &text) &&
        (text.size != source->text->size || memcmp(buffer_string(&text), source->text->bytes, text.size) != 0);
    buffer_deinit(&text);
    return differs;
}

/* Until the scan has ended, a header may be part of a unit without being known. */
static bool may_be_newer(const struct project *project, const char *file) {
    if (scan_is_done(project) || !files_is_inside(project, file) || language_of(file) != LANGUAGE_OTHER)
        return false;
    struct stamp stamp = stamp_of(file);
    for (size_t i = 0; i < project->members.count && stamp.changed <= project->created; i++) {
        const struct member *member = project->members.items[i];
        if (member->role == ROLE_CLAIMED && !member->scanned && stamp.modified > member->built)
            return true;
    }
    return false;
}

bool project_is_newer(const struct project *project, const char *file) {
    const struct source *source = map_get(&project->sources, file);
    size_t cursor = 0;
    for (const struct member *member; source && (member = map_next(&source->users, &cursor));) {
        const struct input *running = member->pending ? inputs_find(&member->running, source) : NULL;
        if (running && !running->text)
            return true;
    }
    return !source && may_be_newer(project, file);
}
