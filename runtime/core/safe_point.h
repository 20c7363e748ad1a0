/* The safe point: where the game's thread does the work that the runtime has for it. */
#pragma once

#include "wire/wire.h"

#include <stdbool.h>

/* Fills in the addresses that the bridge needs to know. */
void safe_point_describe(struct wire_hello *hello);

/* Each of these has the next safe point do one job. They are safe in a signal handler. */
void safe_point_note_assets(void);  /* run the callbacks of saved assets */
void safe_point_note_snippet(void); /* run a snippet */
void safe_point_note_images(void);  /* report the loaded images */
void safe_point_note_crash(void);   /* run the graft_after_crash() callbacks */

/* On the service thread: asks for a pause at the next safe point, or with `now` pauses the game wherever it is. */
void safe_point_request(uint32_t serial, bool now);
/* Withdraws a request with this serial or an earlier one. */
void safe_point_withdraw(uint32_t serial);
/* Whether the bridge is waiting for a safe point. */
bool safe_point_is_wanted(void);
/* Whether a thread is doing the safe point's work. If so, a paused thread may hold the dynamic linker's lock. */
bool safe_point_is_occupied(void);

/* Takes the place of graft_poll() for a thread that waits inside the runtime. Defined in entries_x86_64.S. */
int safe_point_call(void);
/* Like safe_point_call(), and also takes the pause that a code trap was set for. */
void safe_point_call_at_code_trap(void);
/* Runs a function while the other threads stand still. False if a pause is under way, or a thread won't stop. */
bool safe_point_run_alone(void (*function)(void));
