#include "game/exchange.h"

#include "base/memory.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum load_state {
    LOAD_NONE, /* or the generation has been committed */
    LOAD_ASKED,
    LOAD_DONE,
};

enum pause_state {
    PAUSE_NONE,
    PAUSE_ASKED, /* also once it has come, and while the game runs on to another */
    PAUSE_COMMITTING,
};

struct exchange {
    struct game *game;
    struct exchange_hooks hooks; /* zeros between two changes */
    enum load_state load;
    unsigned abandoned_loads; /* whose answers are still to come */
    enum pause_state pause;
    uint32_t serial;       /* of the latest pause */
    uint32_t commit_count; /* of this bridge */
};

struct exchange *exchange_create(struct game *game) {
    return memory_copy(&(struct exchange){.game = game}, sizeof(struct exchange));
}

void exchange_destroy(struct exchange *exchange) {
    free(exchange);
}

static void send_request(struct exchange *exchange, enum wire_kind kind, struct wire_request order) {
    game_send(exchange->game, kind, &order, sizeof order);
}

void exchange_begin(struct exchange *exchange, struct exchange_hooks hooks) {
    assert(exchange->load == LOAD_NONE && exchange->pause == PAUSE_NONE);
    exchange->hooks = hooks;
}

void exchange_end(struct exchange *exchange) {
    if (exchange->pause != PAUSE_NONE)
        exchange_resume(exchange, 0);
    if (exchange->load != LOAD_NONE)
        game_send(exchange->game, WIRE_UNLOAD, NULL, 0);
    exchange->abandoned_loads += exchange->load == LOAD_ASKED;
    exchange->load = LOAD_NONE;
    exchange->pause = PAUSE_NONE;
    exchange->hooks = (struct exchange_hooks){0};
}

uint32_t exchange_commit_count(const struct exchange *exchange) {
    return game_hello(exchange->game)->commits + exchange->commit_count;
}

/* ---- Orders ---- */

void exchange_load(struct exchange *exchange, const char *path) {
    assert(exchange->hooks.loaded && exchange->load == LOAD_NONE);
    exchange->load = LOAD_ASKED;
    game_send(exchange->game, WIRE_LOAD, path, strlen(path) + 1);
}

void exchange_pause(struct exchange *exchange, bool now) {
    assert(exchange->hooks.paused && exchange->pause != PAUSE_COMMITTING);
    exchange->pause = PAUSE_ASKED;
    send_request(exchange, WIRE_PAUSE, (struct wire_request){.serial = ++exchange->serial, .now = now});
}

uint32_t exchange_pause_serial(const struct exchange *exchange) {
    return exchange->serial;
}

/* The game gives a pause that it comes to by itself the next serial. */
void exchange_resume(struct exchange *exchange, uint64_t return_slot) {
    send_request(exchange, WIRE_RESUME, (struct wire_request){.serial = exchange->serial, .return_slot = return_slot});
    exchange->serial += return_slot != 0;
}

void exchange_resume_with_traps(struct exchange *exchange, const struct wire_code_trap_list *traps, bool pauses) {
    struct buffer body = {0};
    buffer_append(&body, &(struct wire_request){.serial = exchange->serial}, sizeof(struct wire_request));
    buffer_append(&body, traps->items, traps->count * sizeof *traps->items);
    game_send(exchange->game, WIRE_RESUME, body.bytes, body.size);
    exchange->serial += pauses;
    buffer_deinit(&body);
}

void exchange_prepare(struct exchange *exchange) {
    send_request(exchange, WIRE_PREPARE, (struct wire_request){.serial = exchange->serial});
}

bool exchange_can_commit(const struct commit *commit) {
    return commit_encoded_size(commit) <= WIRE_SIZE_LIMIT;
}

void exchange_commit(struct exchange *exchange, const struct commit *commit) {
    assert(exchange->pause == PAUSE_ASKED && exchange_can_commit(commit));
    struct buffer body = {0};
    commit_encode(commit, exchange->serial, &body);
    exchange->pause = PAUSE_COMMITTING;
    game_send(exchange->game, WIRE_COMMIT, body.bytes, body.size);
    buffer_deinit(&body);
}

/* ---- Answers ---- */

static void take_loaded(struct exchange *exchange, const struct wire_loaded *loaded) {
    if (exchange->abandoned_loads) {
        exchange->abandoned_loads--;
    } else if (exchange->load == LOAD_ASKED) {
        exchange->load = loaded->loaded ? LOAD_DONE : LOAD_NONE;
        exchange->hooks.loaded(exchange->hooks.user, loaded->bias, loaded->loaded ? NULL : (const char *)(loaded + 1));
    }
}

/* A pause that nobody waits for any more is ended at once. */
static void take_paused(struct exchange *exchange, const struct wire_paused *pause, size_t size) {
    size_t thread_count = (size_t)pause->thread_count + pause->coroutine_count;
    if (exchange->pause == PAUSE_ASKED && pause->serial == exchange->serial &&
        size == sizeof *pause + thread_count * sizeof(struct wire_thread))
        exchange->hooks.paused(exchange->hooks.user, pause, (const struct wire_thread *)(pause + 1));
    else
        send_request(exchange, WIRE_RESUME, (struct wire_request){.serial = pause->serial});
}

static void take_committed(struct exchange *exchange, const struct wire_committed *result, size_t size) {
    bool is_missed = result->outcome == WIRE_TOO_LATE;
    if (result->serial != exchange->serial || exchange->pause < (is_missed ? PAUSE_ASKED : PAUSE_COMMITTING))
        return;
    exchange->pause = PAUSE_NONE;
    if (result->outcome == WIRE_APPLIED) {
        exchange->commit_count++;
        exchange->load = LOAD_NONE;
    }
    if (is_missed)
        exchange->hooks.missed(exchange->hooks.user);
    else
        exchange->hooks.committed(exchange->hooks.user, result, result + 1, size - sizeof *result);
}

bool exchange_receive(struct exchange *exchange, uint32_t kind, const void *body, size_t size) {
    if (kind == WIRE_LOADED && size > sizeof(struct wire_loaded))
        take_loaded(exchange, body);
    else if (kind == WIRE_PAUSED && size >= sizeof(struct wire_paused))
        take_paused(exchange, body, size);
    else if (kind == WIRE_COMMITTED && size >= sizeof(struct wire_committed))
        take_committed(exchange, body, size);
    else
        return false;
    return true;
}
