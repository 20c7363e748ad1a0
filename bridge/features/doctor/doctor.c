#include "features/doctor/doctor.h"

#include "binary/dwarf/sources.h"
#include "build/compile/tools.h"
#include "features/doctor/command_checks.h"
#include "features/doctor/image_checks.h"
#include "features/doctor/loading_checks.h"
#include "source/front_end.h"

#include <stdlib.h>

static void examine_linker(const char *program, struct diagnostic_list *findings) {
    char *linker = tool_find("ld");
    if (!linker)
        diagnostic_add(findings, DIAGNOSTIC_LINKER_MISSING, (struct location){.file = program},
                       "There is no `ld` in PATH. Graft links each edit with it, whichever linker the build uses.");
    free(linker);
}

/* A missing libclang is only a warning here, since most edits go in without it. */
static void examine_front_end(const char *program, struct diagnostic_list *findings) {
    char *problem = front_end_check();
    if (problem)
        diagnostic_add(findings, DIAGNOSTIC_FRONT_END_MISSING, (struct location){.file = program},
                       "Some edits will be refused, such as those to a running function: %s", problem)
            ->severity = SEVERITY_WARNING;
    free(problem);
}

void doctor_examine(const struct doctor_options *options, struct diagnostic_list *findings) {
    const char *path = options->project.program, *error;
    examine_linker(path, findings);
    examine_front_end(path, findings);
    struct image *program = image_create(path, path, 0, &error);
    if (!program) {
        diagnostic_add(findings, DIAGNOSTIC_PROGRAM_UNREADABLE, (struct location){.file = path},
                       "The program can't be examined: %s.", error);
        return;
    }
    struct image_list images = {0};
    list_push(&images, program);
    doctor_open_libraries(&images);
    struct sources *sources = sources_create();
    for (size_t i = 0; i < images.count; i++)
        images.items[i]->sources = sources;
    /* The commands are read first, because their prefix maps say how the debug info spells the sources. Their
     * findings are listed last. */
    struct diagnostic_list of_commands = {0};
    doctor_examine_commands(&images, &options->project, &of_commands);
    /* A library with no debug info at all is taken to be somebody else's. */
    for (size_t i = 0; i < images.count; i++)
        if (i == 0 || images.items[i]->dwarf)
            doctor_examine_image(images.items[i], findings);
    doctor_examine_loading(&images, options->safe_point, findings);
    list_take(findings, &of_commands);
    list_clear(&of_commands);
    sources_destroy(sources);
    list_deinit(&images, image_destroy);
}
