/* A function for each site, which crashes as CRASHES says. Each counts the calls that it began, and those it ended. */
#define FLAW
#define STAMP 0
#define CRASHES 0, 0, 0, 0, 0

#include "game.h"

static const enum crash crashes[SITE_COUNT] = {CRASHES};
static int begun[SITE_COUNT], ended[SITE_COUNT];
static int *volatile nowhere;
static int (*volatile nothing)(void);
static volatile int zero;

static int sink(int depth) { // NOLINT(misc-no-recursion): it is meant to overflow
    volatile char room[4000] = {0};
    return zero ? 0 : sink(depth + 1) + room[0];
}

/* It has a result, so that recovery passes over it, to the site's own function. */
static int risk(enum site site) {
    begun[site]++;
    if (crashes[site] == NULL_WRITE)
        *nowhere = 1;
    if (crashes[site] == DIVISION_BY_ZERO)
        zero = begun[site] / zero;
    if (crashes[site] == ABORT)
        __builtin_abort();
    if (crashes[site] == BAD_CALL)
        nothing();
    if (crashes[site] == ILLEGAL_INSTRUCTION)
        __builtin_trap();
    if (crashes[site] == STACK_OVERFLOW)
        sink(0);
    return 1;
}

#define SITE(site)                                                                                                     \
    __attribute__((noinline)) static void at_##site(void *unused) {                                                    \
        (void)unused;                                                                                                  \
        ended[site] += risk(site);                                                                                     \
    }

SITE(MAIN_GUARDED)
SITE(MAIN_UNGUARDED)
SITE(WORKER_GUARDED)
SITE(WORKER_UNGUARDED)
SITE(SCRIPT_GUARDED)

void hazard_visit(enum site site) {
    static void (*const functions[])(void *) = {at_MAIN_GUARDED, at_MAIN_UNGUARDED, at_WORKER_GUARDED,
                                                at_WORKER_UNGUARDED, at_SCRIPT_GUARDED};
    if (site == MAIN_UNGUARDED || site == WORKER_UNGUARDED)
        functions[site](0);
    else
        guard(functions[site]);
}

void hazards_print(void) {
    FLAW;
    print_number(" hazards=", STAMP);
    for (int site = 0; site < SITE_COUNT; site++) {
        print_number(" ", begun[site]);
        print_number("/", ended[site]);
    }
}
