/* std::queue and std::priority_queue only wrap another container, which is converted by its own rules. */
#include "patch/data/containers/containers.h"

const struct container_class std_queue[] = {
    {"queue<", .holds_argument = true},
    {"priority_queue<", .holds_argument = true},
    {0},
};
