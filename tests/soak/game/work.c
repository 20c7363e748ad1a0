/* The workers spend most of their time in here, so its code is mostly replaced while they run it. */
#define FLAW
#define STAMP 0

#include "game.h"

static unsigned stir(unsigned number) {
    return number * 1664525 + STAMP;
}

int work(void) {
    static _Thread_local unsigned noise;
    FLAW;
    for (int i = 0; i < 400; i++)
        noise = stir(noise);
    return STAMP;
}
