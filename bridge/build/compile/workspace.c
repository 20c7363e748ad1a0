#include "build/compile/workspace.h"

#include "base/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

char *workspace_new_path(struct workspace *workspace) {
    mkdir(workspace->scratch, 0700);
    return string_format("%s/%" PRIu64, workspace->scratch, ++workspace->path_count);
}

bool workspace_is_named_in(const struct workspace *workspace, const char *text) {
    return strstr(text, workspace->scratch) || (workspace->cache && strstr(text, workspace->cache));
}

void environment_set(struct string_list *environment, char *variable) {
    size_t name = strcspn(variable, "=") + 1;
    for (size_t i = 0; i < environment->count; i++) {
        if (strncmp(environment->items[i], variable, name) == 0) {
            free(environment->items[i]);
            environment->items[i] = variable;
            return;
        }
    }
    list_push(environment, variable);
}

void workspace_add_environment(const struct workspace *workspace, const struct command *command,
                               struct string_list *environment) {
    for (char **variable = environ; variable && *variable; variable++)
        list_push(environment, string_copy(*variable));
    for (size_t i = 0; i < command->environment.count; i++)
        environment_set(environment, string_copy(command->environment.items[i]));
    environment_set(environment, string_copy("LC_ALL=C"));
    environment_set(environment, string_copy("CCACHE_DISABLE=1")); /* ccache may pose as the compiler */
    environment_set(environment, string_format("PWD=%s", command->directory));
    environment_set(environment, string_format("TMPDIR=%s", workspace->scratch));
}
