/* Puts questions to a real front end, about files of a rig. */
#pragma once

#include "source/front_end.h"
#include "support/rig.h"

struct asking {
    struct rig *rig;
    uv_loop_t *loop; /* not on the stack, which a failed test leaves */
    struct front_end *front_end;
    struct command *command;
    struct answer_list answers; /* in the order in which they came */
};

void asking_init(struct asking *asking, struct rig *rig, unsigned timeout_ms);
/* Also checks that the loop has nothing left. */
void asking_deinit(struct asking *asking);

/* Later questions are about `file`, compiled in the project's folder by this command line. */
void asking_select(struct asking *asking, const char *file, const char *command_line);
struct query *asking_begin(struct asking *asking, const struct question *question);
/* Waits for the next answer. */
struct answer *asking_await(struct asking *asking);
/* Asks with `text` in place of the unit's file, unless it is null. */
struct answer *ask(struct asking *asking, enum question_kind kind, const char *text);
/* The problem, or else the errors as lines of "NAME:LINE:COLUMN: MESSAGE". */
const char *ask_errors(struct asking *asking, const char *text);
const char *describe_errors(struct asking *asking, const struct answer *answer);
