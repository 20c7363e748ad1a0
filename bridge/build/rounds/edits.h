/* An edit is a smallest set of pending units that must go into the game together or not at all. */
#pragma once

#include "build/units/object_file.h"

struct edit {
    struct object_file_list objects;
    struct string_list files; /* the paths of the changed files, which last as long as the project */
    bool fresh;               /* a save since the last round touched it */
};
DEFINE_LIST(edit_list, struct edit *);

/* What a round of compiles ends in. */
struct project_round {
    struct edit_list edits;   /* all that is pending. None is fresh if the saves changed nothing. */
    struct string_list saved; /* paths: the project's files among those saved since the last round */
    uint64_t saved_at, compile_started_at, compiled_at; /* uv_hrtime(); the first is of the newest save */
};
