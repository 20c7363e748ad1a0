/* A plan is what a set of newly compiled objects would do to the running game.
 *
 * Each function and variable that an object defines is matched with the live one that it stands for, or is found to be
 * new. Everything else in patch/ starts from those matches. A plan goes through these steps:
 *
 *     plan_create(), plan_add() for each object, plan_close()     match the definitions
 *     plan_review()                                               checks/: refuse what can't be applied
 *     construction_plan()                                         cpp/: choose the constructors to run
 *     plan_merge_initializers()                                   initializers.h: find edited initial values
 *     binding_init()                                              bind.h: write live addresses into the objects
 *     plan_locate()                                               after the game has loaded the linked objects
 *     plan_switch()                                               switch.h: list the writes that start the new code
 *     plan_adopt()                                                after the game has made those writes
 *
 * No step reads a file or talks to the game. */
#pragma once

#include "base/buffer.h"
#include "binary/program/program.h"

/* A function or variable in a new object, and the one in the game that it stands for. */
struct match {
    struct definition *fresh; /* in the new object */
    struct identity *live;    /* null if the game has none */
    struct planned_unit *unit;
    size_t symbol_index; /* in the object's symbol table */

    /* The variable's new copy becomes the canonical one, because it no longer fits its place or its layout differs.
     * This is settled before binding. All units that refer to the variable then join the plan. */
    bool moves;
    /* Only this generation's code may use the new copy, as when the optimizer has given a function its own calling
     * convention. */
    bool is_generation_local;
    bool signature_changes;  /* set by plan_review() */
    bool is_used_at_startup; /* a C++ global that its unit's startup code refers to */
    bool is_new_global;      /* a C++ global that the game has never constructed */
};
DEFINE_LIST(match_list, struct match *);
DEFINE_MAP(match_by_number, uint64_t, struct match *);

/* One of the plan's objects. */
struct planned_unit {
    struct live_unit *unit;
    struct version *before; /* null for a new file */
    struct version *after;
    struct object *object;
    struct match_list matches;       /* one for each definition of `after` */
    struct identity_list removed;    /* the externals that nothing defines any more; set by plan_review() */
    struct diagnostic_list warnings; /* found in matching; plan_review() reports them */
    bool caused_error;

    /* Each of these belongs to the module of its name. */
    struct match_index *index;
    struct numbered_names *numbered_names;
    struct startup *startup;     /* null if the unit has no startup code */
    struct global_list *globals; /* see cpp/globals.h */
    struct baseline *baseline;   /* see running_code.h; null until plan_add_baseline() */
};
DEFINE_LIST(planned_unit_list, struct planned_unit *);

/* How a plan gets at the user's source without reading files. */
struct plan_texts {
    /* The text of one of the project's files as it ran in a generation, or for the plan's own generation as it was
     * compiled. Null for any other file. */
    const char *(*read)(void *user, const char *file, unsigned generation);
    void *user;
    /* The front end's answer about the unit's lambdas in that generation (source/lambdas.h). If it returns null, the
     * plan has to be made again once the answer is there. The pointer itself may be null. */
    const struct answer *(*lambdas)(void *user, const struct live_unit *unit, const char *file, unsigned generation);
};

/* Bytes of a variable's new initial value that replace the live ones. */
struct merge {
    const struct match *match;
    uint64_t offset, size;
    uint8_t mask; /* for a part of a bit-field: which bits of the one byte; otherwise 0 */
};
DEFINE_LIST(merge_list, struct merge);

DEFINE_MAP(match_list_map, const char *, struct match_list *);

struct plan {
    struct program *program;
    struct plan_texts texts;
    unsigned generation;
    struct planned_unit_list units;
    struct merge_list merges; /* set by plan_merge_initializers() */
    uint64_t tls_used;        /* bytes of the runtime's room for new thread-locals, with this plan's */
    struct image *image;      /* the generation, once it is loaded; then each `fresh` definition has its address */
    bool applied;             /* the program has taken over `image` and each unit's `after` */

    struct match_list_map externals; /* private: by symbol name */
};

struct plan *plan_create(struct program *program, struct plan_texts texts);
/* Accepts null. */
void plan_destroy(struct plan *plan);

/* Takes over the contents of a unit's new object, and matches its definitions. False after an error. */
bool plan_add(struct plan *plan, struct live_unit *unit, const char *path, struct buffer *object,
              struct diagnostic_list *diagnostics);
/* Call it after the last plan_add(). It chooses one definition for each external name, as a linker would. */
void plan_close(struct plan *plan);
/* Null if the unit is not in the plan. */
struct planned_unit *plan_find(const struct plan *plan, const struct live_unit *unit);

/* The plan's definition of an external name for code in `module`, or null. With `anywhere`, it may be one that another
 * module exports. */
struct match *plan_external(const struct plan *plan, const struct image *module, const char *name, bool anywhere);
/* All of the plan's definitions, in any module, that have the name of this external one. */
const struct match_list *plan_externals_like(const struct plan *plan, const struct match *external);
/* Whether all code refers to the live address rather than to the new copy. */
bool match_is_bound(const struct match *match);

/* Takes over the image of the loaded generation, and gives each definition its address in the game. False if the image
 * lacks the table of those addresses. */
bool plan_locate(struct plan *plan, struct image *generation);
/* The game runs the generation now. Hands its image and the new versions over to the program. */
void plan_adopt(struct plan *plan);
/* Does so for a snippet's plan, whose one unit replaces nothing. */
void plan_adopt_snippet(struct plan *plan, const char *file);
