/* A translation unit as the build sees it: its file, its compile command, the texts that its running code was made
 * from, and the object of its pending edit. A unit lasts as long as the project. */
#pragma once

#include "base/map.h"
#include "build/compile/command.h"
#include "build/units/object_file.h"

enum unit_role {
    UNIT_IDLE,    /* not in the game: released, or a spare whose code has not been applied */
    UNIT_CLAIMED, /* part of an executable or library that the game has loaded */
    UNIT_NEW,     /* a new file on its way in */
    UNIT_ADDED,   /* a new file or spare whose code runs */
};

/* A compile of a unit's saved text, which unit_compile_start() begins. It is idle when zeroed. */
struct unit_compile {
    struct compile *compile; /* null unless it runs */
    struct unit *unit;
    uint64_t started_at; /* on the clock of file_set_tick() */
    bool deoptimized, is_empty;
    void (*done)(void *user, struct unit *unit, struct object_file *object);
    void *user;
};

/* What the unit's code in the game was made from. */
struct unit_running {
    struct unit_input_list inputs;
    bool has_headers; /* until the scan has come to the unit, `inputs` may lack some */
    bool deoptimized;
    int64_t built; /* when the build compiled the unit, on the clock of the file system */
};

/* What is to replace that code. See pending.h. */
struct unit_edit {
    bool is_pending;
    bool forced;    /* pending for this round, though nothing changed */
    bool fresh;     /* a save of this round touched the unit */
    uint64_t batch; /* shared by the pending units that were saved together; 0 for none */
    struct unit_compile compile;
    struct object_file *object; /* from the last compile while pending, or null */
};

/* The edit's baseline object. See ahead/baseline.h. */
struct unit_baseline {
    struct unit_compile compile;
    struct object_file *object;
    bool is_forecast;      /* `expected` has been worked out */
    bool expected;         /* the unit's next reload is likely to need a baseline object */
    bool asked, was_asked; /* one was needed for the pending edit; for an earlier edit */
};

struct unit {
    char *file;   /* resolved */
    char *target; /* the build target that the path of its object names, or null */
    /* For a unit that was never claimed, such as a new file: the claimed unit whose flags it borrows, and whose module
     * it joins. Otherwise null. */
    struct unit *neighbour;
    void *user; /* for the project's user */

    /* The rest is for build/ alone. */
    struct unit_set *set;
    struct source_file *source;
    struct unit *next_of_file; /* a file may be compiled several times, for several images */
    enum unit_role role;
    char *image; /* the path of its executable or library; null if it was never claimed */
    struct command *command;
    struct command_list candidates; /* empty, or several commands that may have built it; `command` is the first */
    bool deoptimized;               /* the user wants it compiled without optimization */
    struct unit_running running;
    struct unit_edit edit;
    struct unit_baseline baseline;
};
DEFINE_LIST(unit_list, struct unit *);

/* Whether the unit's files differ from what runs. */
bool unit_is_pending(const struct unit *unit);
/* Whether its code is in the game, or on its way in. */
bool unit_is_active(const struct unit *unit);
/* Whether its file has been removed. */
bool unit_is_gone(const struct unit *unit);
/* Whether it is gone, and a header that its running code was made from may have changed. Compiled now, it defines
 * nothing. */
bool unit_is_left_behind(const struct unit *unit);
/* Whether the source went into its running code or its last compile. */
bool unit_uses(const struct unit *unit, const struct source_file *source);

bool unit_is_cxx(const struct unit *unit);
/* The compiler's name, for asking it where its libraries are. */
const char *unit_compiler(const struct unit *unit);
/* Whether the build compiles the unit with -flto, so that its code may have been inlined into any other unit. */
bool unit_is_link_time_optimized(const struct unit *unit);
/* Whether its saved text exports a C++20 module. */
bool unit_is_module_interface(const struct unit *unit);
/* The command that a generation is compiled with: the unit's own, or that without optimization. The caller releases
 * it. */
struct command *unit_generation_command(const struct unit *unit);
/* Likewise, for an object of either flavor. */
struct command *unit_command_for(const struct unit *unit, enum object_flavor flavor);
/* Takes over the command. */
void unit_replace_command(struct unit *unit, struct command *command);

/* Adds the paths of the project's files that went into the object, or into its unit's running code. They last as long
 * as the project. Returns false if those of the running code are not all known. */
bool object_file_list_inputs(const struct object_file *object, struct string_set *paths);

bool unit_compile_is_running(const struct unit_compile *compile);
/* Whether it runs, and one of the unit's known inputs has been written since it began. */
bool unit_compile_is_outdated(const struct unit_compile *compile);
/* Does nothing if it is idle. */
void unit_compile_cancel(struct unit_compile *compile);
/* These stop the compile of the edit, or of its baseline object, and release the object. */
void unit_drop_object(struct unit *unit);
void unit_drop_baseline(struct unit *unit);
