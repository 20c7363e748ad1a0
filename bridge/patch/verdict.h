/* What a planner answers. A planner does no I/O: it looks at what it is given, and says what else it needs. */
#pragma once

enum verdict {
    VERDICT_READY,
    VERDICT_NEEDS,   /* the caller is to get something, and then plan again */
    VERDICT_REFUSED, /* an error among the diagnostics says why */
};
