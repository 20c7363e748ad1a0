/* The game's end of a test: frames run when the test asks, and what they print goes to the test, a line each.
 * The rig copies this into every project, after a definition of RIG_SCRATCH. Use it in one file of the game. */
#pragma once

#include <fcntl.h>
#include <poll.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

enum frame_request {
    FRAME_NONE,
    FRAME_RUN = 'f',
    FRAME_QUIT = 'q'
};

/* Ends the last frame's line, and waits up to a millisecond for the test. It is not a safe point. */
static inline enum frame_request frame_request(void) {
    static struct pollfd requests = {-1, POLLIN, 0};
    static char request;
    if (requests.fd < 0) {
        requests.fd = open(RIG_SCRATCH "/requests", O_RDONLY);
        dup2(open(RIG_SCRATCH "/frames", O_WRONLY), STDOUT_FILENO);
        printf("\001%d\n", (int)getpid());
    }
    if (request == FRAME_RUN)
        putchar('\n');
    fflush(stdout);
    request = FRAME_NONE;
    if (poll(&requests, 1, 1) > 0 && read(requests.fd, &request, 1) != 1)
        request = FRAME_QUIT;
    return (enum frame_request)request;
}

#ifdef GRAFT_H
/* Reaches the safe point until a frame is due: `while (next_frame()) update();`. Needs graft.h to be included first. */
static inline bool next_frame(void) {
    enum frame_request request;
    while ((request = frame_request()) == FRAME_NONE)
        graft_poll();
    return request == FRAME_RUN;
}
#endif
