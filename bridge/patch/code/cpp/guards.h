/* A C++ variable that must be constructed only once, such as a function's static, has a guard: a second variable whose
 * first byte says that this has been done. The guard's symbol is the variable's with _ZGV in place of _Z. */
#pragma once

#include "patch/code/plan.h"

/* The variable of a guard. Null if the match is no guard. */
struct match *match_guarded_by(const struct match *guard);
/* Null if the variable has no guard. */
struct match *match_guard_of(const struct match *variable);
