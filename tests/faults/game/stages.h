/* What stages.c offers to the rest of the fault tests' game. */
#pragma once

#include <stdbool.h>

/* True once for each time that the test has asked for it. */
bool is_asked_for(const char *name);
/* If the test has asked for this stage, tells it and waits for its release. */
void hold(const char *stage);
/* Returns once the second thread has answered. Prints a complaint if a reload's callbacks have not come in pairs. */
void check_health(void);
