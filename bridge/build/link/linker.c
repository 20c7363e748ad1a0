/* ld is called directly: through the compiler's driver it takes three times as long. */
#include "build/link/linker.h"

#include "base/file.h"
#include "base/memory.h"

#include <elf.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    TIMEOUT_MS = 120000
};

static const char *const command[] = {"ld", "-shared", "-Bsymbolic", "--eh-frame-hdr", "--build-id=none",
                                      "-znoexecstack",
                                      /* Code of the large model holds absolute addresses. */
                                      "-znotext",
                                      /* Fewer pages and mappings for each reload. */
                                      "-znoseparate-code", "-znorelro", "-zmax-page-size=4096"};

static char *object_path(const char *output, size_t index) {
    return string_format("%s.%zu.o", output, index);
}

static char *script_path(const char *output) {
    return string_format("%s.ld", output);
}

/* Archive members such as atexit() refer to __dso_handle, which the start files define in an ordinary link. Its value
 * says which library's unloading runs a handler. */
static bool define_dso_handle(const char *output, uint64_t value, struct string_list *arguments) {
    char *path = script_path(output);
    char *script = string_format("SECTIONS { .dso_handle ALIGN(8) : { HIDDEN(__dso_handle = .); QUAD(%#" PRIx64 ") } } "
                                 "INSERT AFTER .data;\n",
                                 value);
    bool written = file_write(path, script, strlen(script));
    free(script);
    list_push(arguments, string_copy("-T"));
    list_push(arguments, path);
    return written;
}

struct process *linker_start(uv_loop_t *loop, const char *output, const struct buffer_list *objects,
                             const struct string_list *libraries, uint64_t dso_handle, enum process_priority priority,
                             process_callback *done, void *user) {
    struct string_list arguments = {0};
    for (size_t i = 0; i < sizeof command / sizeof *command; i++)
        list_push(&arguments, string_copy(command[i]));
    list_push(&arguments, string_format("--output=%s", output));
    bool written = true;
    for (size_t i = 0; i < objects->count && written; i++) {
        const struct buffer *object = objects->items[i];
        char *path = object_path(output, i);
        list_push(&arguments, path);
        written = file_write(path, object->bytes, object->size);
    }
    if (libraries->count && written)
        written = define_dso_handle(output, dso_handle, &arguments);
    for (size_t i = 0; i < libraries->count; i++)
        list_push(&arguments, string_copy(libraries->items[i]));
    struct process_options options = {.arguments = arguments.items, .timeout_ms = TIMEOUT_MS, .priority = priority};
    struct process *process = written ? process_start(loop, &options, done, user) : NULL;
    list_deinit(&arguments, free);
    return process;
}

/* ld writes the section headers last. */
bool linker_output_is_whole(const char *output) {
    Elf64_Ehdr head;
    int file = open(output, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    bool whole = read(file, &head, sizeof head) == sizeof head &&
                 (uint64_t)lseek(file, 0, SEEK_END) >= head.e_shoff + head.e_shnum * sizeof(Elf64_Shdr);
    close(file);
    return whole;
}

void linker_clean_up(const char *output, size_t object_count) {
    char *script = script_path(output);
    unlink(script);
    free(script);
    for (size_t i = 0; i < object_count; i++) {
        char *path = object_path(output, i);
        unlink(path);
        free(path);
    }
}

char *linker_explain(const struct process_result *result) {
    if (result->error == UV_ETIMEDOUT)
        return string_format("ld did not finish in %d s, and was stopped.", TIMEOUT_MS / 1000);
    if (result->error)
        return string_format("ld could not be run: %s.", uv_strerror(result->error));
    if (result->signal)
        return string_format("ld was ended by a signal: %s.", strsignal(result->signal));
    return string_format("ld failed:\n%.2000s", buffer_string(&result->errors));
}
