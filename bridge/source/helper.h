/* The front end's helper process, which is `graft` itself with a command that its help doesn't list. It loads libclang
 * and then libgraft-source.so, which is made from source/clang/. So `graft` runs where libclang is not installed. */
#pragma once

#define HELPER_COMMAND "front-end"

/* What the helper hands to libgraft-source.so. */
struct helper_setup {
    int requests, answers; /* descriptors */
    const char *folder;    /* for temporary files */
    const char *resources; /* clang's own folder, which has stddef.h and the like */
};

/* The entry point of libgraft-source.so. It answers until the requests end, or the process holds too much memory. */
void graft_source_serve(const struct helper_setup *setup);

/* Serves requests on stdin, and keeps temporary files in `folder`. If `folder` is null, it only checks the
 * installation and prints what is missing; the extension calls it in that way too. Returns the exit status. */
int helper_main(const char *folder);
