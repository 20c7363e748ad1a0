/* The first of the two planners: from the objects of an edit to what the linker gets. pause_planner.h is the second.
 *
 * It matches the objects' definitions with the live ones, checks that the edit is safe wherever the game's threads are,
 * plans the migration of data, and writes live addresses into the objects. If it lacks something, the caller gets that
 * and calls patch_plan() again with the fuller request. Each call starts from nothing, and takes a millisecond or two.
 */
#pragma once

#include "patch/code/bind.h"
#include "patch/model.h"
#include "patch/verdict.h"
#include "source/answer.h"

/* Reasons to compile a unit once more, from its preprocessed text with something changed. */
enum rewrite_kind {
    REWRITE_NAMES = 1,   /* names that macros have numbered get the numbers that the game knows */
    REWRITE_MARKS = 2,   /* marks set a new C++ global's construction apart from that of the live ones */
    REWRITE_HELPERS = 4, /* functions are added that construct a class's new members, and destroy removed ones */
};

struct patch_object {
    struct live_unit *unit;
    const char *path;
    struct buffer contents;
    int read_error;           /* an errno value if `contents` could not be read */
    struct buffer unexpanded; /* if `contents` is from a rewritten text: the object of the text as it was saved */
    unsigned rewrites;        /* the set of rewrite_kind that has been done, or found needless */
    bool is_link_time_optimized;
    bool is_module_interface; /* it exports a C++20 module */
};
DEFINE_LIST(patch_object_list, struct patch_object);

struct patch_request {
    struct model *model;
    struct patch_object_list objects; /* at least one */
    struct plan_texts texts;
    int64_t tls_room; /* see binding_init() */
    bool is_draft;
};

enum patch_need {
    PATCH_NEEDS_LAMBDAS, /* the answers for which the request's texts.lambdas() has returned null */
    PATCH_NEEDS_REWRITE, /* `rewrite` */
    PATCH_NEEDS_UNITS,   /* the objects of `units` too, since they use a variable that moves or something removed */
    PATCH_NEEDS_SAVE,    /* it is a draft that moves data, which is too much to plan for text that may never be saved */
};

struct unit_rewrite {
    enum rewrite_kind kind;
    struct planned_unit *unit;
    bool keeps_optimization;
    const char *if_broken; /* a sentence that says what it means if the new text does not compile; or null */

    /* What the front end has to tell of the preprocessed text first. */
    const char *purpose; /* ends the sentence "Graft has to ..."; null if nothing has to be asked */
    enum question_kind question;
    enum reading reading;
    struct location location; /* for the error if the front end can't tell */
};

struct patch {
    enum verdict verdict;
    struct plan *plan;
    struct migration *migration; /* null unless live data changes its layout */

    /* VERDICT_READY. The symbols in binding.missing are still to be found in libraries, or in further units. */
    struct binding binding;
    uint64_t dso_handle; /* see linker_start() */

    /* VERDICT_NEEDS. */
    enum patch_need need;
    struct unit_rewrite rewrite;
    struct live_unit_list units;

    /* VERDICT_REFUSED. */
    bool is_build_error;          /* the game's own build would fail too */
    struct live_unit *bad_object; /* the unit whose object is unusable, or null */

    /* Private. */
    struct plan_texts texts;
    bool lacks_lambdas;
};

/* Takes over the request's objects. Warnings and errors go to `diagnostics`. */
struct patch *patch_plan(struct patch_request *request, struct diagnostic_list *diagnostics);
/* Accepts null. */
void patch_destroy(struct patch *patch);

/* For PATCH_NEEDS_REWRITE: gives the changed text, which the caller frees. `answer` is null if nothing had to be asked.
 * Returns null after an error, or if there turns out to be nothing to change. */
char *patch_rewrite(struct patch *patch, const char *preprocessed, const struct answer *answer,
                    struct diagnostic_list *diagnostics);

/* The place for an error about the edit as a whole: its first file. */
struct location patch_location(const struct patch *patch);
/* The same for an error about its migration: the first type or variable that changes. */
struct location patch_migration_location(const struct patch *patch);
