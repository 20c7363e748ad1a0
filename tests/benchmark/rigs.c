/* What measurements need of the rig, and tests don't: several games at once. */
#include "benchmark/benchmark.h"
#include "support/parts.h"

struct rig *rig_beside(struct rig *rig, enum variant driver) {
    struct rig *other = rig_create(rig->compiler, driver);
    other->lldb_dap = rig->lldb_dap;
    return other;
}

void rig_dismiss(struct rig *rig) {
    rig_destroy(rig, true);
}
