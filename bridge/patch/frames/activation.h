/* An activation is the bridge's record of one running call that has been given new code: where its locals are, and what
 * its set-up has done. Each edit makes a new activation from the last. wire/resume.h has the record that the game
 * keeps. */
#pragma once

#include "binary/target_memory.h"
#include "patch/data/locals.h"
#include "patch/frames/calls.h"
#include "patch/frames/places.h"
#include "patch/frames/setup.h"

/* A local that the function's text no longer has. It keeps its value for an undo, and a C++ object lives on to the end
 * of its scope. */
struct removed_local {
    uint64_t key; /* see pairing_variable_key() */
    struct local_place place;
    uint64_t size;
    uint64_t destructor, count; /* the destructor's address and the number of elements, or zeros */
    int32_t anchor;             /* the variable that it is destroyed just ahead of, or a WIRE_DESTROY_AT_* */
};
DEFINE_LIST(removed_local_list, struct removed_local);

/* The frame that the call began with, to which an undo can lead back. */
struct first_frame {
    struct definition *function;
    struct syntax *syntax;
    struct point point; /* where the frame was left */
    uint64_t pc;        /* where its code would have gone on */
    uint64_t registers[WIRE_REGISTER_COUNT];
    struct local_place *places;
    unsigned left_in; /* the generation whose edit left it */
};

struct activation {
    uint64_t record; /* the address of its struct wire_activation */
    struct wire_activation wire;
    struct definition *function; /* the code that it enters; the first frame's, if it jumps back there */
    struct syntax *syntax;
    struct point point;
    struct local_place *places;
    struct local_place self; /* `this`, in the frame that the call leaves */
    struct removed_local_list removed;
    struct setup setup;
    struct first_frame first;
};
DEFINE_LIST(activation_list, struct activation *);

/* Accepts null. */
void activation_destroy(struct activation *self);
void first_frame_copy(struct first_frame *copy, const struct first_frame *first);

/* Reads what the game has done since the commit: which statements of the set-up have run, and which removed locals are
 * destroyed. */
void activation_refresh(struct activation *activation, const struct target_memory *memory);
/* Appends the locals that the debug info of the call's frame doesn't show. `is_pending` says that the call has yet to
 * enter this activation; then that is all of them. */
void activation_list_locals(struct activation *activation, bool is_pending, struct resumed_local_list *locals);

/* Call it after a migration. That doesn't update the pointers in a removed local without a destructor, so an undo must
 * not bring such a local back. */
void activation_forget_plain_locals(struct activation *activation);

/* A region of the game's memory that the bridge hands out, for locals and records. Nothing is given back, since
 * pointers may lead there. */
struct storage {
    uint64_t start, used;
};

/* Returns the address of zeroed memory, or 0 if there is no room. */
uint64_t storage_take(struct storage *storage, uint64_t size, uint64_t alignment);
/* Adds the writes that make the game's record of the activation. False if there is no room. */
bool activation_write(struct activation *activation, struct storage *storage, struct commit *commit);
