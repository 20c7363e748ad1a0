#include "checkout.h"

void checkout_copy(struct rig *rig) {
    rig_shell(rig, 0, "tar -C '%s' --exclude='samples/*/build' -c scripts samples runtime/include | tar -x",
              GRAFT_SOURCE_FOLDER);
}

void checkout_hide_programs(struct rig *rig, const char *hidden) {
    rig_shell(rig, 0,
              "mkdir bin; cd bin\n"
              "(IFS=:; for folder in $PATH; do cp -sn \"$folder\"/* . 2>/dev/null || true; done)\n"
              "rm -f %s",
              hidden);
}
