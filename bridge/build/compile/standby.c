/* A waiting compiler gets only its arguments late. Its program, folder and environment are fixed when it starts, so it
 * serves only commands that agree in those; key_of() hashes them. */
#include "build/compile/standby.h"

#include "base/file.h"
#include "base/handle.h"
#include "base/memory.h"
#include "binary/elf/image.h"
#include "build/compile/stamp.h"
#include "build/compile/words.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    WAITING_LIMIT = 2, /* for a unit's generation and its baseline object */
    REFILL_MS = 50,    /* so as not to compete with the edit that is on its way in */
};

struct standby {
    const struct workspace *workspace;
    const size_t *busy_count;
    uv_timer_t refill;
    struct command *command; /* of the last run that a waiting compiler could have served */
    size_t wanted;           /* how many are to wait */
    uint64_t key;            /* of the compilers that wait */
    struct process *waiting[WAITING_LIMIT];
};

/* A launcher, a script or a compiled wrapper in its place may do anything with its arguments, whatever its name. */
static bool is_clang_itself(const char *program) {
    const char *error;
    bool is_named = program && string_starts_with(path_name(program), "clang");
    struct image *image = is_named ? image_create(program, program, 0, &error) : NULL;
    struct string_list libraries = image ? image_dynamic_strings(image, DT_NEEDED) : (struct string_list){0};
    bool has_driver = false;
    for (size_t i = 0; i < libraries.count; i++)
        has_driver |= string_starts_with(libraries.items[i], "libclang-cpp.so");
    list_clear(&libraries);
    image_destroy(image);
    return has_driver;
}

/* 0 if no compiler can wait for this command. A folder that is made anew gets another inode while one waits in it. */
static uint64_t key_of(const struct command *command) {
    char *program = command_program(command);
    struct stat folder;
    uint64_t key = 0;
    if (is_clang_itself(program) && stat(command->directory, &folder) == 0) {
        struct stamp stamp = stamp_of(program);
        key = memory_hash(folder.st_ino, &stamp, sizeof stamp);
        key = memory_hash(key, command->compiler, strlen(command->compiler));
        key = memory_hash(key, command->directory, strlen(command->directory));
        for (size_t i = 0; i < command->environment.count; i++)
            key = memory_hash(key, command->environment.items[i], strlen(command->environment.items[i]));
    }
    free(program);
    return key;
}

static void dismiss(struct standby *standby) {
    for (size_t i = 0; i < WAITING_LIMIT; i++) {
        process_cancel(standby->waiting[i]);
        standby->waiting[i] = NULL;
    }
}

static void on_ended(void *place, struct process_result *result) {
    (void)result;
    *(struct process **)place = NULL;
}

static void refill(struct standby *standby) {
    const struct command *command = standby->command;
    uint64_t key = key_of(command);
    if (!key)
        return;
    if (key != standby->key)
        dismiss(standby);
    standby->key = key;
    struct string_list environment = {0};
    workspace_add_environment(standby->workspace, command, &environment);
    struct process_options options = {.arguments = (char *[]){command->compiler, "@/dev/stdin", NULL},
                                      .directory = command->directory,
                                      .environment = environment.items,
                                      .timeout_ms = standby->workspace->timeout_ms,
                                      .awaits_input = true};
    for (size_t i = 0; i < standby->wanted; i++)
        if (!standby->waiting[i])
            standby->waiting[i] = process_start(standby->workspace->loop, &options, on_ended, &standby->waiting[i]);
    list_deinit(&environment, free);
}

static void on_refill_due(uv_timer_t *timer) {
    struct standby *standby = timer->data;
    if (*standby->busy_count)
        return;
    uv_timer_stop(timer);
    refill(standby);
}

static void want(struct standby *standby, struct command *command) {
    command_retain(command);
    command_release(standby->command);
    standby->command = command;
}

struct standby *standby_create(const struct workspace *workspace, const size_t *busy_count) {
    struct standby *standby = memory_alloc(sizeof *standby);
    *standby = (struct standby){.workspace = workspace, .busy_count = busy_count, .wanted = 1};
    uv_timer_init(workspace->loop, &standby->refill);
    standby->refill.data = standby;
    return standby;
}

void standby_destroy(struct standby *standby) {
    dismiss(standby);
    command_release(standby->command);
    handle_close_and_free(&standby->refill);
}

void standby_expect(struct standby *standby, struct command *command) {
    want(standby, command);
    refill(standby);
}

static bool feed(struct process *process, const struct string_list *arguments) {
    struct buffer response = {0};
    bool is_whole = true;
    for (size_t i = 1; i < arguments->count; i++)
        is_whole &= words_add_to_response(&response, arguments->items[i]);
    bool is_fed = is_whole && process_feed(process, &response);
    buffer_deinit(&response);
    return is_fed;
}

struct process *standby_take(struct standby *standby, struct command *command, const struct string_list *arguments) {
    want(standby, command);
    if (*standby->busy_count >= WAITING_LIMIT)
        standby->wanted = WAITING_LIMIT;
    uv_timer_start(&standby->refill, on_refill_due, REFILL_MS, REFILL_MS);
    for (size_t i = 0; i < WAITING_LIMIT; i++) {
        struct process *process = standby->waiting[i];
        if (!process || key_of(command) != standby->key)
            continue;
        standby->waiting[i] = NULL;
        if (feed(process, arguments))
            return process;
        process_cancel(process);
    }
    return NULL;
}
