/* An edit to a C function that is waiting for a call of frame(), as the real front end reads it. No game runs. */
#pragma once

#include "patch/frames/pairing.h"
#include "support/test.h"

struct function_edit {
    struct syntax *old, *new;
    struct pairing pairing;
    struct route old_route, new_route; /* to where frame() returns */
    int32_t *partners;                 /* see pairing_variables() */
};

/* The function `int run(int count)` with this body, which may use what function_edit.c declares. */
struct syntax *function_parse(const char *body);
/* The body with the first `from` replaced by `to`. The caller frees it. */
char *function_replace(const char *body, const char *from, const char *to);
/* Where the function's last call of frame() returns. */
struct point function_waiting_point(const struct syntax *syntax);

/* The new text must still have that point. */
void function_edit_init(struct function_edit *edit, const char *old_body, const char *new_body);
void function_edit_deinit(struct function_edit *edit);
