/* Where compilers run and write. Nothing goes into the user's build tree. */
#pragma once

#include "build/compile/command.h"

#include <uv.h>

struct workspace {
    uv_loop_t *loop;
    char *folder;        /* the project's, resolved */
    char *scratch;       /* a private folder, which lasts for this run of Graft */
    char *cache;         /* the folder of preamble/cache.h, or null */
    unsigned timeout_ms; /* for one run of a compiler */
    uint64_t path_count; /* how many paths were given out in the scratch folder */
};

/* A new path in the scratch folder, which the caller frees. */
char *workspace_new_path(struct workspace *workspace);
/* Whether a path or a message names something in the scratch folder or the cache. */
bool workspace_is_named_in(const struct workspace *workspace, const char *text);

/* Appends NAME=VALUE for each variable that the command's compiler is to run with. The list owns them. */
void workspace_add_environment(const struct workspace *workspace, const struct command *command,
                               struct string_list *environment);
/* Takes over `variable`, which is NAME=VALUE, and puts it in place of any other with that name. */
void environment_set(struct string_list *environment, char *variable);
