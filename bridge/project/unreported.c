/* Tells of code that has changed on disk and is not part of a round yet, so that an asset can wait for it. */
#include "base/file.h"
#include "project/state.h"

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
