/* What a set of objects would do to the game: which of their definitions are live already, and which are new.
 * Nothing in plan/ reads a file or talks to the game. */
#pragma once

#include "base/buffer.h"
#include "binary/program/program.h"

struct match {
    struct definition *fresh; /* in the new object */
    struct identity *live;    /* null if it is new */
    /* A variable whose new copy becomes the canonical one, because it no longer fits its place or its layout differs.
     * Set before binding. All units that refer to it then join the plan. */
    bool moves;

    /* Private to plan/. */
    struct planned_unit *unit;
    size_t symbol_index;
    bool signature_changes;
    bool at_startup; /* a C++ global that its unit's startup code names, */
    bool is_new;     /* and one that the game has never constructed */
    bool by_itself; /* only its own generation may use it, like a function whose convention the optimizer has changed */
};
DEFINE_MAP(match_by_number, uint64_t, struct match *);
DEFINE_LIST(match_list, struct match *);
DEFINE_MAP(match_map, const char *, struct match *);
DEFINE_LIST(global_list, struct global *);
DEFINE_LIST(numbered_list, struct numbered *);
DEFINE_LIST(starter_list, struct starter);
DEFINE_LIST(jump_list, struct jump);
DEFINE_LIST(compared_list, struct compared);

struct planned_unit {
    struct live_unit *unit;
    struct version *before; /* null for a new file */
    struct version *after;
    struct match_list matches; /* one for each definition of `after` */
    bool blamed;               /* an error is this unit's doing */

    /* Private to plan/. */
    struct object *object;
    struct match **by_symbol;          /* for a section's symbol, the match that is alone in it */
    struct match_by_number by_address; /* by made-up address */
    struct match_map by_key;
    struct global_list globals;
    struct numbered_list numbered;
    struct starter_list starters;
    struct jump_list jumps;          /* see startup.c */
    struct diagnostic_list warnings; /* that the review passes on */
    bool is_marked;
    struct planned_unit *twin; /* the same text, compiled as the build does it */
    bool twin_tried;
    struct compared_list compared;
    struct identity_list removed; /* externals that nothing defines any more */
};
DEFINE_LIST(planned_unit_list, struct planned_unit *);

/* Gives the text of a project's file as it ran in a generation, or as it was compiled for the plan's own. Null for any
 * other file. */
struct plan_texts {
    const char *(*read)(void *user, const char *file, unsigned generation);
    void *user;
    /* The front end's answer about a unit's lambdas then (source/lambdas.h). After a null, the plan is good for nothing
     * but to be made again, once the answer is there. May be null itself. */
    const struct answer *(*lambdas)(void *user, const struct live_unit *unit, const char *file, unsigned generation);
};

DEFINE_MAP(match_list_map, const char *, struct match_list *);
DEFINE_LIST(merge_list, struct merge);

struct plan {
    struct program *program;
    struct plan_texts texts;
    unsigned generation;
    struct planned_unit_list units;
    struct image *image; /* the generation, once it is loaded; then each `fresh` definition has its address */

    /* Private to plan/. */
    struct match_list_map externals; /* by key */
    struct match_by_number moving;   /* by live address */
    struct merge_list merges;        /* see initializers.c */
    uint64_t tls_used;
    bool applied;
};

struct plan *plan_create(struct program *program, struct plan_texts texts);
void plan_destroy(struct plan *plan);

/* Takes over the contents of a unit's new object, and matches its definitions. False after an error. */
bool plan_add(struct plan *plan, struct live_unit *unit, const char *path, struct buffer *object,
              struct diagnostic_list *diagnostics);
/* All units are in: settles which definition each external name has. */
void plan_close(struct plan *plan);
/* Null if the unit is not in the plan. */
struct planned_unit *plan_find(const struct plan *plan, const struct live_unit *unit);

/* The generation has been loaded: takes it over, and reads where each definition is. False if it doesn't say. */
bool plan_locate(struct plan *plan, struct image *generation);
/* It runs now: hands the generation and the new versions over to the program. */
void plan_adopt(struct plan *plan);
/* The same for a snippet's plan, whose one unit replaces nothing. */
void plan_adopt_snippet(struct plan *plan, const char *file);

enum sameness {
    CODE_SAME,
    CODE_DIFFERS,
    CODE_NEEDS_BASELINE /* it is the build's code, which only plan_add_baseline() can make comparable */
};

/* Whether the function at `address` is what the plan's objects would run there too. Units outside the plan are. */
enum sameness plan_compare_code(const struct plan *plan, uint64_t address);
bool plan_keeps_code(const struct plan *plan, uint64_t address);
/* Takes over an object made from the unit's new text with the build's own flags. An empty one compares as different. */
void plan_add_baseline(struct plan *plan, struct planned_unit *unit, struct buffer *object);
