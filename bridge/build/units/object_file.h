/* The result of compiling a unit: an object in the scratch folder, or the compiler's errors. It records the text of
 * every project file that went into it, so it can tell whether it still stands for what is saved. */
#pragma once

#include "build/files/inputs.h"
#include "report/diagnostic.h"

enum object_flavor {
    OBJECT_GENERATION, /* to be bound to the game */
    /* With the build's own code model plus -ffunction-sections, so that it can be compared with the build's code. */
    OBJECT_BASELINE,
};

struct object_file {
    struct unit *unit;
    char *path;                         /* null if the compile failed */
    uint64_t serial;                    /* differs for each compile */
    struct diagnostic_list diagnostics; /* the compiler's errors and warnings */
    bool drafted;                       /* it was compiled before the save */

    /* The rest is for build/ alone. */
    unsigned references;
    struct unit_input_list inputs;
    bool deoptimized;
    bool compiler_failed; /* the fault is not in the text, so the same compile may work next time */
    bool outdated;        /* by something other than the text of its inputs */
    bool applied;         /* its code runs in the game, or has run */
    bool is_empty;        /* it stands for a file that has been removed */
};
DEFINE_LIST(object_file_list, struct object_file *);

/* An object with one reference, and as yet no file and no inputs. */
struct object_file *object_file_create(struct unit *unit);
/* Keeps an object, its file and its texts past the round or request that gave it. Returns its argument. */
struct object_file *object_file_retain(struct object_file *object);
/* Accepts null. The last release removes the file. */
void object_file_release(struct object_file *object);

/* The object has turned out to be unusable, so the next save compiles its unit again even if no text has changed. */
void object_file_distrust(struct object_file *object);
/* Whether compiling the saved files would give this result again. False for null. */
bool object_file_is_current(const struct object_file *object);
/* Whether the compile failed, or its object is distrusted. False for null. */
bool object_file_has_failed(const struct object_file *object);
/* The text of one of the project's files as it went into the object, or null. */
const char *object_file_text(const struct object_file *object, const char *file);
