/* What crash recovery knows of the inside of the game's C library. */
#pragma once

#include "features/crash/context.h"

bool frame_is_in_libc(const struct frame *frame);
/* Whether a symbol is among `names`, each of which has a space on either side. The prefixes of libc's aliases, such as
 * __libc_, are ignored. */
bool symbol_is_listed(const char *names, const char *symbol);
/* A clause that says why a call of this function must not be cut short, or null if it may be. */
const char *libc_why_unsafe(const char *symbol);
/* What libc printed before it aborted, such as a failed assertion; or null. The caller frees it. */
char *libc_abort_message(const struct crash_context *crash);
