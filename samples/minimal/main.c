/* Start this with F5, or with `graft run -- build/minimal`. Then edit frame() and save: the ball keeps its place. */
#include <graft.h>
#include <stdio.h>
#include <time.h>

static struct {
    int place;
    int speed;
} ball = {.speed = 1};

static void frame(void) {
    static int count;
    const int width = 30;
    const char *look = "o";

    ball.place += ball.speed;
    if (ball.place <= 0 || ball.place >= width)
        ball.speed = ball.place <= 0 ? 1 : -1;
    printf("%5d |%*s%s%*s|\n", ++count, ball.place, "", look, width - ball.place, "");
    fflush(stdout);
}

int main(void) {
    for (;;) {
        graft_poll(); /* saved edits go in here */
        frame();
        nanosleep(&(struct timespec){.tv_nsec = 100000000}, NULL);
    }
}
