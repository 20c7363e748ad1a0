/* Decides what the tools of a build run with, and records the compiles and links. The library of
 * build/preload/build.c asks from inside each tool, and server.h carries its questions here. */
#pragma once

#include "build/intercept/recorder.h"
#include "build/intercept/unpatchable.h"

/* A tool that is about to run. */
struct tool_call {
    const char *directory;
    const char *executable;       /* with links resolved */
    const char *started_as;       /* the path given to exec() */
    struct string_list variables; /* NAME=value: those that build/preload/build.h lists */
    char *const *arguments;       /* at least one, up to a null */
};

DEFINE_MAP(known_compiler_map, const char *, struct known_compiler *);

struct interceptor {
    char *folder;                        /* the project's */
    char *prefix;                        /* of Graft's installation */
    struct known_compiler_map compilers; /* what each has turned out to be, by path */
    struct string_list warnings;         /* sentences, owned */
    struct recorder recorder;
    struct unpatchable_objects unpatchable;
    unsigned compiles, links; /* how many were recorded */
};

/* For the current folder. Returns false, with a message that the caller frees. Either way, deinit it. */
bool interceptor_init(struct interceptor *interceptor, char **error);
void interceptor_deinit(struct interceptor *interceptor);

/* Appends the answer of build/preload/build.h, whose strings `answer` owns. */
void interceptor_answer(struct interceptor *interceptor, const struct tool_call *call, struct string_list *answer);
