/* The main loop of a test's game, unless it brings its own. In C++, define frame() as extern "C". */
#include <graft.h>

#include "frames.h"

void frame(void);

int main(void) {
    while (next_frame())
        frame();
    return 0;
}
