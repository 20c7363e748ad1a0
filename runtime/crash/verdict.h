/* Decides how a crashed thread goes on, by asking the bridge. wire/crash.h describes the messages. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* In the signal handler: gets a verdict and carries it out. Returns whether `context` now leads on from the crash. */
bool verdict_settle(int signal, const siginfo_t *info, ucontext_t *context);

/* On the service thread: hands the body of a VERDICT to the thread that waits for it. */
void verdict_receive(const void *body, size_t size);
/* The bridge has gone, so the waiting thread decides alone. */
void verdict_cancel(void);

/* How many crashes have asked for a verdict, and how many of those are settled. */
uint32_t verdict_count_asked(void);
uint32_t verdict_count_settled(void);
