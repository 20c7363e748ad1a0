/* A rig is a temporary project with a small real game in it, which a test builds, starts under Graft and edits:
 *
 *     GAME_TEST(a_static_keeps_its_value, GCC | CLANG | RUN | DAP) {
 *         rig_start_c(rig, "static int count;\n"
 *                          "void frame(void) { printf(\"old %d\", ++count); }\n");
 *         expect_frame(rig, "old 1");
 *         expect_applied(rig, "game.c", "old", "new", "new 2");
 *         expect_edit(rig, "game.c", "++count", "oops", "failed");
 *         expect_diagnostic(rig, .code = "compile-error", .file = "game.c", .at = "oops");
 *     }
 *
 * Unless the test writes a main.c or main.cpp, the main loop is game/main.c: it reaches graft_poll() every millisecond,
 * and calls frame() when the test asks. A main of the test's own includes "frames.h" (game/frames.h).
 *
 * File names are relative to the project. What a function returns lasts until the test ends. Whatever goes wrong fails
 * the test and prints the log of all steps and output. Processes and the folder are always cleaned up.
 *
 * In the environment, GRAFT_TEST_WAIT_S changes how many seconds a wait may take (60), GRAFT_TEST_KEEP keeps the
 * folders, and GRAFT_TEST_LOG prints the log of passing tests too. */
#pragma once

#include "base/list.h"
#include "base/memory.h"
#include "support/test.h"

#include <cjson/cJSON.h>
#include <sys/types.h>

#define FORMATTED(index) __attribute__((format(printf, index, (index) + 1)))

struct rig {
    /* Settings, to change before rig_build() or rig_start(). Flags and options are split as a shell would. */
    const char *graft;         /* the executable under test */
    const char *cc, *cxx;      /* the variant's compilers */
    const char *flags;         /* follow `graft flags` in each compile and link */
    const char *libs;          /* end the game's link command */
    const char *linker;        /* such as "lld"; null for the compiler's default */
    bool without_graft_flags;  /* build without `graft flags` */
    bool without_graft_libs;   /* link without `graft flags --libs` */
    const char *program;       /* "build/game" */
    const char *database;      /* "build/compile_commands.json"; null to let Graft find it */
    const char *run_options;   /* of `graft run` */
    const char *launch_fields; /* added to the launch request, or replacing its own: "'stopOnEntry': true" */
    const char *lldb_dap;      /* null to let Graft find it */

    /* To read. */
    enum variant compiler, driver;
    const char *folder; /* the project */
    const cJSON *event; /* the last one taken */
    int thread;         /* of the last stop taken */
    pid_t graft_pid;    /* of the last process started by rig_start(), rig_start_alone() or rig_open_adapter() */

    struct rig_parts *parts; /* see parts.h */
};

/* Files */

/* Gives the project's folder another name. Call this before writing any file. */
void rig_name_folder(struct rig *rig, const char *name);
/* The absolute path of a file of the project. */
const char *rig_path(struct rig *rig, const char *name);
/* Writes at once, creating folders; a text that starts with #! is executable. Under DAP, Graft is not told. */
void rig_write(struct rig *rig, const char *name, const char *text);
/* The text with the edits that are not saved yet. */
const char *rig_read(struct rig *rig, const char *name);
/* The number of the first line that holds `text`. */
int rig_line(struct rig *rig, const char *name, const char *text);

/* These two change the text that the next save writes. Every occurrence of `old` is replaced; there must be one. */
void rig_edit(struct rig *rig, const char *name, const char *old, const char *replacement);
void rig_set_text(struct rig *rig, const char *name, const char *text);
/* Saves all edited files together. Under DAP it sends their breakpoints again and graft/saved, as an editor does. */
void rig_save(struct rig *rig);
/* Saves as editors do that write a temporary file and rename it. */
void rig_save_by_rename(struct rig *rig);
/* Under DAP: sends the text that the next save would write as a draft, and waits until Graft has nothing left to
 * prepare. */
void rig_draft(struct rig *rig, const char *name);
/* Waits until Graft has no work left in the background, under either driver. Each rig has its own XDG_CACHE_HOME. */
void rig_await_prepared(struct rig *rig);

/* Building */

/* Puts `sources` ("a.c b.c") into build/NAME, not into the executable, which links it. NAME ends in .a or .so. */
void rig_library(struct rig *rig, const char *name, const char *sources, const char *flags);
/* Puts `sources` into a shared object that the game opens with dlopen("build/NAME"). The executable exports its
 * symbols. */
void rig_plugin(struct rig *rig, const char *name, const char *sources, const char *flags);
/* Builds build/game and the database from all .c and .cpp files written so far; or runs build.sh, if one was written,
 * as rig_shell() does. rig_start() builds unless this was called. */
void rig_build(struct rig *rig);

/* Commands. They run in the project's folder, must end with `status`, and return their output and errors together. */

const char *rig_graft(struct rig *rig, int status, const char *arguments, ...) FORMATTED(3);
/* The script sees $GRAFT, $CC, $CXX, $FLAGS and $LIBS (from `graft flags`), and $ROOT (the project). */
const char *rig_shell(struct rig *rig, int status, const char *script, ...) FORMATTED(3);
/* From now on, starts graft through the script `name`, in which `prefix` comes before "exec graft": "LANG=C". */
void rig_wrap_graft(struct rig *rig, const char *name, const char *prefix);

/* The game */

/* Builds, starts the game under the variant's driver, and takes the `ready` event. */
void rig_start(struct rig *rig);
/* Writes one file, and then calls rig_start(). */
void rig_start_with(struct rig *rig, const char *name, const char *text);
/* These three do that for a usual file, and put a few lines ahead of `text`. game.c gets stdio.h. game.cpp gets stdio.h
 * and a declaration of frame() as extern "C". main.c gets graft.h and frames.h. */
void rig_start_c(struct rig *rig, const char *text);
void rig_start_cpp(struct rig *rig, const char *text);
void rig_start_main(struct rig *rig, const char *text);
/* Builds and starts the game, without waiting for `ready`. */
void rig_launch(struct rig *rig);
/* Builds, and starts the game with no Graft around it. */
void rig_start_alone(struct rig *rig);
/* Starts `graft attach` on the running game, with `run_options`. It becomes `graft_pid`, and gives the events. */
void rig_attach(struct rig *rig);
/* Waits until the game's main loop has begun. */
pid_t rig_game_pid(struct rig *rig);
/* Runs one frame, which must print `expected`, give or take spaces at the end. */
void expect_frame(struct rig *rig, const char *expected);
/* The two halves of expect_frame(), for a frame that stops or blocks. */
void rig_begin_frame(struct rig *rig);
void expect_line(struct rig *rig, const char *expected);
/* The next line that the game prints, whatever it is. */
const char *rig_take_line(struct rig *rig);
/* Runs one frame, and returns what it prints. */
const char *rig_run_frame(struct rig *rig);
/* Ends the main loop; the game must end with status 0. */
void rig_quit(struct rig *rig);
/* The two halves of rig_quit(), for a game that prints more or has another status. */
void rig_ask_to_quit(struct rig *rig);
void expect_game_end(struct rig *rig, int status);
/* Waits until `graft run`, or the game by itself, ends with `status` (128 + N after signal N). */
void expect_exit(struct rig *rig, int status);
/* Waits until `graft run` has printed `text`, and returns all that it printed. The game's stderr goes there too. */
const char *expect_terminal(struct rig *rig, const char *text);

/* Events */

/* Takes the next event, which must be of `kind`, or of one of several: "reloaded|refused". It passes over compiling,
 * status, notice and queued events, unless they are asked for. */
const cJSON *expect_event(struct rig *rig, const char *kind);
/* Takes the next event, of any kind, if it has come already. Otherwise returns null. */
const cJSON *rig_poll_event(struct rig *rig);
/* rig_save(), then expect_event(). */
const cJSON *expect_save(struct rig *rig, const char *kind);
/* Saves an edit that Graft may either apply or refuse, and tells which it did. */
bool is_save_applied(struct rig *rig);
/* rig_edit(), then expect_save(). Earlier edits that are not saved yet go into the same save. */
const cJSON *expect_edit(struct rig *rig, const char *name, const char *old, const char *replacement, const char *kind);
/* Edits and saves, which must reload. The next frame must print `frame`. */
void expect_applied(struct rig *rig, const char *name, const char *old, const char *replacement, const char *frame);

/* Describes a diagnostic. A field that is left out matches anything. */
struct wanted {
    const char *code, *severity;
    const char *file;
    const char *at;      /* a text on its line; needs `file` */
    const char *message; /* a part of it */
};

/* The last event has such a diagnostic, or none: expect_diagnostic(rig, .file = "game.c", .at = "oops"). */
#define expect_diagnostic(rig, ...) expect_listed(rig, pick((rig)->event, "diagnostics"), (struct wanted){__VA_ARGS__})
#define expect_no_diagnostic(rig, ...)                                                                                 \
    expect_unlisted(rig, pick((rig)->event, "diagnostics"), (struct wanted){__VA_ARGS__})
/* Takes a `crashed` event, which must have such a diagnostic. */
#define expect_crash(rig, ...) (expect_event(rig, "crashed"), expect_diagnostic(rig, __VA_ARGS__))
/* One of a diagnostic's notes is like this. */
#define expect_note(rig, diagnostic, ...) expect_listed(rig, pick(diagnostic, "notes"), (struct wanted){__VA_ARGS__})
/* The macros above, for any array of diagnostics. */
const cJSON *expect_listed(struct rig *rig, const cJSON *diagnostics, struct wanted wanted);
void expect_unlisted(struct rig *rig, const cJSON *diagnostics, struct wanted wanted);

/* The debugger. `fields` formats the members of the request's arguments, with ' for ": "'threadId': %d". */

/* Starts `graft dap` and initializes it, for a test that sends launch or attach itself. */
void rig_open_adapter(struct rig *rig);
/* Sends a request, which must succeed, and returns the response's body. */
const cJSON *rig_request(struct rig *rig, const char *command, const char *fields, ...);
/* The two halves of rig_request(): the request's number, and its whole response, successful or not. */
int rig_send(struct rig *rig, const char *command, const char *fields, ...);
const cJSON *rig_response(struct rig *rig, int request);
/* Sends any message, such as a response to a reverse request, adding its seq. Takes over `message`. */
int rig_send_message(struct rig *rig, cJSON *message);
/* Takes the oldest DAP event of this name (and returns its body), or reverse request (and returns all of it). */
const cJSON *expect_dap_event(struct rig *rig, const char *name);
const cJSON *expect_dap_request(struct rig *rig, const char *command);
/* An array of all that the adapter has sent so far. */
const cJSON *rig_dap_messages(struct rig *rig);

/* Adds a breakpoint on the line that holds `at`, also before the start. `fields` may be null: "'condition': 'n > 2'".
 */
void rig_break(struct rig *rig, const char *name, const char *at, const char *fields);
void rig_clear_breakpoints(struct rig *rig, const char *name);
/* Takes the next stop, which must be on the line that holds `at` unless `name` is null. Returns the event's body. */
const cJSON *expect_stop(struct rig *rig, const char *name, const char *at);
/* The stackFrames of the stopped thread. */
const cJSON *rig_stack(struct rig *rig);
/* Watches `expression` in the top frame. */
void expect_watch(struct rig *rig, const char *expression, const char *expected);
/* "continue", "next", "stepIn" or "stepOut", on the stopped thread. */
void rig_resume(struct rig *rig, const char *command);
/* These three begin a frame, resume the game, or pause it, and then call expect_stop(). */
const cJSON *run_to_stop(struct rig *rig, const char *name, const char *at);
const cJSON *resume_to(struct rig *rig, const char *command, const char *name, const char *at);
const cJSON *rig_pause(struct rig *rig);
/* Waits until the debug console has shown `text`. */
void expect_console(struct rig *rig, const char *text);

/* JSON, text and failure */

/* The value at a path such as "stackFrames.0.line", or null; as text, or ""; as a number, or NaN. */
const cJSON *pick(const cJSON *json, const char *path);
const char *pick_text(const cJSON *json, const char *path);
double pick_number(const cJSON *json, const char *path);

/* Keeps a long test small and quick: drops the DAP messages, the events that were taken, the older part of the log, and
 * all that functions have returned since the last call. No edit, new file or breakpoint may date from since then. */
void rig_forget(struct rig *rig);

void expect_contains(struct rig *rig, const char *text, const char *part);
/* Formats a string that lasts until the test ends. */
const char *rig_format(struct rig *rig, const char *format, ...) FORMATTED(2);
_Noreturn void rig_fail(struct rig *rig, const char *format, ...) FORMATTED(2);
