/* libuv uses a handle until the turn of the loop in which it is closed, so a struct that holds one can't be freed at
 * once. */
#pragma once

/* Closes a libuv handle of any kind, and then frees what its `data` points at: the struct that holds it. */
void handle_close_and_free(void *handle);
