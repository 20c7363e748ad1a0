/* Snippets: code that the user runs once in the game. wire/snippet.h describes the messages. */
#pragma once

#include "core/channel.h"

/* On the service thread: takes over a SNIPPET_RUN, and loads its shared object. */
void snippet_load(struct message *request);
/* At the safe point: runs the snippet that is loaded, if there is one. */
void snippet_run(void);
/* The bridge has read the value that a snippet shows, or has gone. */
void snippet_note_seen(void);
