/* The project's files, as the rest of the rig sees them. */
#pragma once

#include "support/parts.h"

void rig_files_init(struct rig *rig);
void rig_files_deinit(struct rig *rig);
/* The names of all files that the test has written, oldest first. */
const struct string_list *rig_written_files(const struct rig *rig);
