/* A game whose reloads a test can hold at any stage, to let something go wrong just then:
 *
 *     scene_start(rig);                     game.c counts its frames in a struct on the heap; the first has run
 *     scene_edit(rig);                      the next version: other code, and a struct with one more field
 *     pid_t linker = scene_save_until(rig, "link");
 *     kill(linker, SIGKILL);
 *
 * The stages, in order, are compile, link, loaded, paused, preparing (the game's graft_before_reload() callback),
 * prepared (paused again), committing and committed. Scripts in front of the compiler and ld hold the first two, and
 * game/stages.c the rest. */
#pragma once

#include "support/rig.h"

/* Writes the project, for a test that changes it before rig_start(). */
void scene_write(struct rig *rig);
void scene_start(struct rig *rig);
/* Changes the text that the next save writes. */
void scene_edit(struct rig *rig);
/* Runs a frame, which must be that of this version (the build's is 0), with the count at `frames`. */
void expect_version(struct rig *rig, int version, int frames);

/* Arms a stage, or another hook that the game checks with is_asked_for(), for the next time that it is reached. */
void scene_ask_for(struct rig *rig, const char *name);
/* Waits until something is held at the stage, and returns the id of its process. */
pid_t expect_held(struct rig *rig, const char *stage);
/* scene_ask_for(), rig_save() and expect_held(). */
pid_t scene_save_until(struct rig *rig, const char *stage);
void scene_release(struct rig *rig);

/* The last event has one diagnostic, which is this one. */
void expect_only(struct rig *rig, const char *code, const char *message);
/* Waits until the process has ended, and leaves it for its parent to reap. */
void expect_end(struct rig *rig, pid_t pid);
/* Kills `graft_pid`, and waits until it is dead. */
void scene_kill_bridge(struct rig *rig);
/* Waits until all processes that stem from the test have ended. Then the folder of the session `graft_pid` and the
 * game's socket must be gone. */
void expect_nothing_left(struct rig *rig);
/* rig_ask_to_quit(), the `exited` event, and expect_nothing_left(). */
void expect_clean_end(struct rig *rig);
/* Whether the user's private folder has the entry "KIND-PID". */
bool scene_has_entry(struct rig *rig, const char *kind, pid_t pid);
