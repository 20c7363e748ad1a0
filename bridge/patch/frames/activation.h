/* What the bridge knows of a call that has been given new code: where its locals are, and what its set-up has done.
 * Each edit makes a new one from the last. wire/resume.h has the game's side. */
#pragma once

#include "binary/target_memory.h"
#include "patch/data/locals.h"
#include "patch/frames/calls.h"
#include "patch/frames/places.h"
#include "patch/frames/setup.h"

/* One that the text no longer has. It keeps its value for an undo, and a C++ object lives on to the end of its scope.
 */
struct removed_local {
    uint64_t key; /* see pairing_variable_key() */
    struct local_place place;
    uint64_t size;
    uint64_t destructor, count; /* 0 for a plain one */
    int32_t anchor;             /* a variable, or a WIRE_DESTROY_AT_* */
};
DEFINE_LIST(removed_local_list, struct removed_local);

/* The frame that the call began with, to which an undo can lead back. */
struct first_frame {
    struct definition *function;
    struct syntax *syntax;
    struct point point; /* where it was left, */
    uint64_t pc;        /* and would have gone on */
    uint64_t registers[WIRE_REGISTER_COUNT];
    struct local_place *places;
    unsigned left_in; /* a generation */
};

struct activation {
    uint64_t record; /* the address of its struct wire_activation */
    struct wire_activation wire;
    struct definition *function; /* that it enters; the first frame's, if it jumps back there */
    struct syntax *syntax;
    struct point point;
    struct local_place *places;
    struct local_place self; /* `this`, in the frame that it leaves */
    struct removed_local_list removed;
    struct setup setup;
    struct first_frame first;
};
DEFINE_LIST(activation_list, struct activation *);

/* Accepts null. */
void activation_destroy(struct activation *self);
void first_frame_copy(struct first_frame *copy, const struct first_frame *first);

/* Reads what the game has done with it since: which steps have not run, and which removed locals are gone. */
void activation_refresh(struct activation *activation, const struct target_memory *memory);
/* Appends a struct resumed_local for each local that its frame's debug info doesn't show. While it is pending, that is
 * all of them. */
void activation_list_locals(struct activation *activation, bool is_pending, struct resumed_local_list *held);

/* After a migration. That leaves the pointers in a plain removed local as they were, so the local can't come back. */
void activation_forget_plain_locals(struct activation *activation);

/* The part of the game's memory that the bridge hands out. It is never taken back, as pointers may lead there. */
struct storage {
    uint64_t start, used;
};

/* Zeros. Returns 0 if there is no room. */
uint64_t storage_take(struct storage *storage, uint64_t size, uint64_t alignment);
/* Adds the writes that make its record. False if there is no room. */
bool activation_write(struct activation *activation, struct storage *storage, struct commit *commit);
