/* The control requests with which `graft dap` asks the session about the game's code. This file reads and writes their
 * JSON; features/debugger has the answers. Addresses are strings, as address_to_json() makes them.
 *
 * debug/hold {stopped}
 *     While `stopped` is true, and the client is connected, saves that compile are queued.
 * debug/gate {enabled}
 *     While enabled, a reload waits before its generation is loaded and again after, each time with the event
 *     debug/waiting, so that the debugger can set breakpoints in the new code before it runs.
 * debug/proceed
 *     Lets a reload that waits at the gate go on.
 * debug/versions {file, active} -> {versions: [{generation, modules, spelling, waiting}], known}
 *     See file_versions_find(). The last version is the build's, generation 0; without `modules` it means all.
 * debug/text {file, generation} -> {text}
 *     The file as it was compiled for that generation. `text` is absent if it is not known.
 * debug/owns {file} -> {owned}
 *     Whether the file is the project's, not the system's.
 * debug/locate {address} -> {known, old, isRuntime, inStub, generation, body}
 *     See struct address_description.
 * debug/retired {frames: [{address}]} -> {module, bias}
 *     A retired generation that holds one of the addresses, and that this client has not been told of. Empty if none.
 * debug/targets {standardLibrary} -> {modules: [{module, symbols}], landing, guard, skipped}
 *     See step_targets_find(). `skipped` names the functions whose calls are being skipped after a crash.
 * debug/release
 *     The step is over, and the game stands still. See step_targets_release().
 * debug/newest {address} -> {module, symbols}
 *     The newest code of the function at the address.
 * debug/statics {address} -> {names, added}
 *     See statics_find().
 * debug/rewrite {address, expression} -> {expression, optional}
 *     See rewrite_expression(). `expression` is absent if the original is right.
 * debug/predict {thread, signal} -> {message}
 *     How the game will recover from this crash. `message` is absent if there is nothing to say.
 * debug/abandon {thread} -> {message}
 *     Makes the thread leave its call when it goes on. An error says why it can't. */
#pragma once

#include "features/debugger/debuggee.h"

#include <cJSON.h>

/* The state of one client that has made such a request. */
struct debug_service;

struct debug_service *debug_service_create(struct debuggee debuggee, void (*send_event)(void *user, const cJSON *event),
                                           void *user);
/* Lets go of the game. Accepts null. */
void debug_service_destroy(struct debug_service *service);

/* Returns the reply's body, or null with a sentence in *error that the caller frees. */
cJSON *debug_service_answer(struct debug_service *service, const char *command, const cJSON *arguments, char **error);
