#include "patch/calls/facts.h"

#include <stdlib.h>

void facts_destroy(struct facts *facts) {
    syntax_release(facts->syntax);
    answer_release(facts->destructors);
    answer_release(facts->problem);
    free(facts);
}
