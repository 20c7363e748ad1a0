/* Keeps a build from taking the symbols and the debug info out of what it has linked. */
#pragma once

#include "base/list.h"

/* `arguments` is the whole command line. If it runs `strip` or `objcopy` for this system, appends the answer of
 * build/preload/build.h, whose strings `answer` owns, and returns true. */
bool strip_answer(char *const *arguments, struct string_list *answer);
