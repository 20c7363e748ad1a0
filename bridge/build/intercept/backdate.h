/* Makes a build compile again what includes an edited header, also if its rules don't say who includes what.
 *
 * Many Makefiles name only the source as an object's prerequisite. After an edit to a struct they then build nothing,
 * or a program whose files disagree on the layout. So before the build, each remembered compile that writes no list of
 * dependencies is asked for one, if a header has changed. An output that is older than one of its headers is dated back
 * to before its source, which every build takes for a reason to compile. */
#pragma once

#include "build/intercept/recorder.h"

void backdate_outdated_objects(const char *project_folder, const struct recorder *recorder);
