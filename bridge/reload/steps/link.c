#include "reload/steps/link.h"

#include "base/file.h"
#include "base/memory.h"
#include "build/compile/stamp.h"
#include "build/link/linker.h"

#include <assert.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum {
    DRAFT_INPUT_LIMIT = 32 << 20
};

struct link {
    char *path;
    size_t object_count;
    struct buffer input; /* a draft's: see describe() */
    struct process *linker;
    void (*done)(void *user);
    void *user;
    enum diagnostic_kind problem_kind;
    char *problem; /* a sentence; null unless it has failed */
    bool keeps_file;
};

/* ---- The input ---- */

void link_input_init(struct link_input *input, const struct binding *binding, uint64_t dso_handle) {
    *input = (struct link_input){.binding = binding, .dso_handle = dso_handle};
    for (size_t i = 0; i < binding->libraries.count; i++)
        list_push(&input->libraries, binding->libraries.items[i]->path);
}

void link_input_deinit(struct link_input *input) {
    list_clear(&input->libraries);
}

bool link_input_find(struct link_input *input, const struct reload_context *context, const struct unit *user,
                     const char *symbol, struct library_find *found) {
    if (!libraries_find(context->libraries, context->model->program, unit_compiler(user), symbol, found))
        return false;
    if (!found->member)
        list_push_unique(&input->libraries, (char *)found->path);
    if (!found->member && found->libc)
        list_push_unique(&input->libraries, (char *)found->libc);
    return true;
}

/* Gives bytes that are the same for two inputs only if ld would make the same of them. */
static struct buffer describe(const struct link_input *input) {
    struct encoder description = {0};
    const struct buffer_list *objects = &input->binding->objects;
    encode_number(&description, input->dso_handle);
    encode_number(&description, objects->count);
    for (size_t i = 0; i < objects->count; i++)
        encode_block(&description, objects->items[i]->bytes, objects->items[i]->size);
    for (size_t i = 0; i < input->libraries.count; i++) {
        struct stamp stamp = stamp_of(input->libraries.items[i]);
        encode_block(&description, &stamp, sizeof stamp);
        encode_string(&description, input->libraries.items[i]);
    }
    return description.bytes;
}

/* ---- The linker ---- */

static void fail(struct link *link, enum diagnostic_kind kind, char *problem) {
    link->problem_kind = kind;
    link->problem = problem;
}

static void fail_to_write(struct link *link, const char *what, int error) {
    char *folder = path_directory(link->path);
    fail(link, DIAGNOSTIC_FOLDER_UNWRITABLE, string_format("%s to %s: %s.", what, folder, strerror(error)));
    free(folder);
}

static void on_linked(void *user, struct process_result *result) {
    struct link *link = user;
    link->linker = NULL;
    if (!process_succeeded(result) && process_write_error(result))
        fail_to_write(link, "ld can't write", process_write_error(result));
    else if (!process_succeeded(result))
        fail(link, DIAGNOSTIC_LINK_FAILED, linker_explain(result));
    link->done(link->user);
}

struct link *link_start(const struct link_options *options) {
    const struct link_input *input = options->input;
    struct link *link = memory_alloc(sizeof *link);
    *link = (struct link){.path = journal_name_library(options->context->journal, options->name),
                          .object_count = input->binding->objects.count,
                          .input = options->is_draft ? describe(input) : (struct buffer){0},
                          .done = options->done,
                          .user = options->user};
    if (link->input.size > DRAFT_INPUT_LIMIT) {
        buffer_deinit(&link->input);
        return link;
    }
    link->linker =
        linker_start(options->context->loop, link->path, &input->binding->objects, &input->libraries, input->dso_handle,
                     options->is_draft ? PRIORITY_IDLE : PRIORITY_NORMAL, on_linked, link);
    if (!link->linker)
        fail_to_write(link, "An object can't be written", errno);
    return link;
}

bool link_take_over(struct link *draft, const struct link_options *options) {
    if (!draft || draft->linker || draft->problem || !draft->input.size)
        return false;
    struct buffer input = describe(options->input);
    bool is_same = input.size == draft->input.size && memcmp(input.bytes, draft->input.bytes, input.size) == 0;
    buffer_deinit(&input);
    char *path = journal_name_library(options->context->journal, options->name);
    if (!is_same || rename(draft->path, path) < 0) {
        free(path);
        return false;
    }
    linker_clean_up(draft->path, draft->object_count);
    free(draft->path);
    draft->path = path;
    return true;
}

void link_destroy(struct link *link) {
    if (!link)
        return;
    process_cancel(link->linker);
    linker_clean_up(link->path, link->object_count);
    if (!link->keeps_file)
        unlink(link->path);
    buffer_deinit(&link->input);
    free(link->problem);
    free(link->path);
    free(link);
}

/* ---- The result ---- */

bool link_is_running(const struct link *link) {
    return link->linker != NULL;
}

bool link_check(const struct link *link, struct location place, struct diagnostic_list *errors) {
    assert(!link->linker);
    if (link->problem)
        diagnostic_add(errors, link->problem_kind, place, "%s", link->problem);
    else if (!linker_output_is_whole(link->path))
        diagnostic_add(errors, DIAGNOSTIC_LINK_FAILED, place, "ld's output is missing or cut off.");
    else
        return true;
    return false;
}

const char *link_path(const struct link *link) {
    return link->path;
}

void link_keep_file(struct link *link) {
    link->keeps_file = true;
}

const char *link_explain_load(const struct link *link, const char *message) {
    struct statvfs disk;
    bool is_noexec = statvfs(link->path, &disk) == 0 && (disk.f_flag & ST_NOEXEC);
    return is_noexec ? "/tmp is mounted with noexec, and needs `mount -o remount,exec /tmp`" : message;
}

const char *link_locate(const struct link *link, struct plan *plan, uint64_t bias) {
    const char *error = "the linker has dropped its table of addresses";
    struct image *image = image_create(link->path, link->path, bias, &error);
    if (plan->image)
        image_destroy(plan->image);
    plan->image = NULL;
    return image && plan_locate(plan, image) ? NULL : error;
}
