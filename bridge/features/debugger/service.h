/* The session's side of debugging: the control requests with which `graft dap` learns what only the session knows.
 * There is one service for each client that has made such a request. Addresses are as address_to_json() makes them.
 *
 *     command          arguments            body
 *     debug/hold       stopped              (good edits are queued until this is undone or the client goes)
 *     debug/gate       enabled              (each generation waits before its load and after it, with a debug/waiting)
 *     debug/proceed                         (lets it go on)
 *     debug/versions   file, active         versions: see code_versions()
 *     debug/text       file, generation     text, absent if it is not known
 *     debug/owns       file                 owned: whether it is the project's, not the system's
 *     debug/locate     address              see code_locate()
 *     debug/retired    frames               module and bias of a retired generation that holds the address of one, and
 * that this client has not been told of yet; absent if there is none debug/targets    standardLibrary      see
 * targets_list() debug/release                         (the step is over, and the game stands still: see
 * targets_release()) debug/newest     address              module and symbols of the newest code of the function there
 *     debug/statics    address              see code_statics()
 *     debug/rewrite    address, expression  expression, absent if it is right as it is, and optional: see rewrite.h
 *     debug/predict    thread, signal       message, absent if there is nothing to say
 *     debug/abandon    thread               message; an error says why it can't */
#pragma once

#include "reload/reloader.h"

#include <cJSON.h>

/* The game that is being debugged, and what other features know of it. */
struct debuggee {
    struct reloader *reloader;
    void *user;
    /* Whether a file is the user's own. */
    bool (*owns)(void *user, const char *file);
    /* See recovery_predict() and recovery_abandon(). The caller frees the text. */
    char *(*predict_recovery)(void *user, const struct wire_thread *thread, int signal);
    bool (*abandon)(void *user, const struct wire_thread *thread, char **message);
    /* Appends the names of the functions whose calls are all being skipped after a crash. */
    void (*list_skipped)(void *user, struct const_string_list *functions);
};

struct debug_service;

struct debug_service *debug_service_create(struct debuggee debuggee, void (*send_event)(void *user, const cJSON *event),
                                           void *user);
/* Lets go of the game. Accepts null. */
void debug_service_destroy(struct debug_service *service);

/* Returns the reply's body, or null with a sentence in *error that the caller frees. */
cJSON *debug_service_answer(struct debug_service *service, const char *command, const cJSON *arguments, char **error);
