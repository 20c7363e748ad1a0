/* Games whose loop is in the file that the test edits: `while (is_open()) { if (is_due()) printf(...); }`. */
#pragma once

#include "support/rig.h"

/* Writes main.c or main.cpp, with the usual headers ahead of the text, and the file that stands for a window library.
 */
void write_main(struct rig *rig, const char *name, const char *text);
/* These write main.c or main.cpp in that way, and start the game. */
void start_c_loop(struct rig *rig, const char *text);
void start_cpp_loop(struct rig *rig, const char *text);

/* "main.c" or "main.cpp", whichever was written. edit_main() is rig_edit() on that file. */
const char *main_name(struct rig *rig);
void edit_main(struct rig *rig, const char *old, const char *replacement);
/* Saves, and expects a reload with no warning. */
void expect_reload_without_warning(struct rig *rig);
/* Edits the main file and saves, which must reload with no warning. The next frame must print `frame`. */
void expect_main_edit(struct rig *rig, const char *old, const char *replacement, const char *frame);
/* Runs `graft undo` or `graft redo`, which must reload with no warning. */
void expect_undo_or_redo(struct rig *rig, const char *command);
/* Ends the loop, and expects a last line and the status. */
void expect_ending(struct rig *rig, const char *line, int status);
