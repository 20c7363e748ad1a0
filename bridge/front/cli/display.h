/* Prints a session's events on standard error. Work that takes a while also gets a line of progress: a terminal
 * shows it in place, and a log gets one every few seconds. */
#pragma once

#include <cJSON.h>
#include <uv.h>

struct display;

struct display *display_create(uv_loop_t *loop);
/* Accepts null. */
void display_destroy(struct display *display);
void display_event(struct display *display, const cJSON *event);
/* No work is under way any more, whether or not it had an outcome. */
void display_stop_progress(struct display *display);
