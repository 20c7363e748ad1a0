/* The life of the connection to the game: waits for the game, and tells one that has ended from one that has only lost
 * its connection. Each trouble gives the user a notice. */
#pragma once

#include "reload/parts/context.h"

enum connection_state {
    CONNECTION_AWAITED,
    CONNECTION_UP,
    CONNECTION_LOST,    /* the game may be exiting */
    CONNECTION_CUT_OFF, /* the game runs on, but nothing can be reloaded any more */
    CONNECTION_EXITED,
};

struct connection_options {
    const char *folder;  /* the bridge's own, for its socket */
    int attach_pid;      /* a game that runs already, or 0 to wait for one that is started */
    const char *subject; /* the file that notices are placed in */
    void *user;
    void (*changed)(void *user, enum connection_state state);
    void (*message)(void *user, uint32_t kind, const void *body, size_t size);
};

struct connection;

/* The context has to be complete by the next turn of the loop. Returns null, with a message that the caller frees. */
struct connection *connection_create(const struct reload_context *context, const struct connection_options *options,
                                     char **error);
/* Destroys its game too. */
void connection_destroy(struct connection *connection);
struct game *connection_game(const struct connection *connection);
enum connection_state connection_state(const struct connection *connection);

/* Adds the "NAME=value" strings, which the caller frees, that make a new game connect. `preload` is the LD_PRELOAD that
 * it would have had, or null. */
void connection_environment(const struct connection *connection, const char *preload, struct string_list *variables);
/* The game has had reloads that this bridge can't know. */
void connection_cut_off(struct connection *connection);
/* The game has ended. Handles its last messages, and returns the status that it gave to exit(), or else 0. */
int connection_close(struct connection *connection);
