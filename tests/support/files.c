/* The project's files. Edits gather in memory, as in an editor, until a save writes them all. */
#include "support/files.h"

#include "base/file.h"
#include "support/adapter.h"
#include "support/debugger.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>

struct file_edit {
    const char *name, *text;
};

DEFINE_LIST(file_edit_list, struct file_edit *);

struct rig_files {
    struct string_list written;
    struct file_edit_list edits; /* not saved yet */
};

void rig_files_init(struct rig *rig) {
    rig->parts->files = rig_keep(rig, memory_alloc(sizeof *rig->parts->files));
    rig_name_folder(rig, "project");
}

void rig_files_deinit(struct rig *rig) {
    list_clear(&rig->parts->files->written);
    list_clear(&rig->parts->files->edits);
}

const struct string_list *rig_written_files(const struct rig *rig) {
    return &rig->parts->files->written;
}

static void create_folders(struct rig *rig, const char *file) {
    for (const char *slash = file; (slash = strchr(slash + 1, '/'));)
        mkdir(rig_keep(rig, memory_copy(file, (size_t)(slash - file))), 0700);
}

void rig_name_folder(struct rig *rig, const char *name) {
    rig->folder = rig_format(rig, "%s/%s", rig->parts->scratch, name);
    create_folders(rig, rig_path(rig, "build/"));
}

const char *rig_path(struct rig *rig, const char *name) {
    return name[0] == '/' ? name : rig_format(rig, "%s/%s", rig->folder, name);
}

static void write_text(struct rig *rig, const char *path, const char *text) {
    create_folders(rig, path);
    if (!file_write(path, text, strlen(text)))
        rig_fail(rig, "can't write %s: %s", path, strerror(errno));
    if (string_starts_with(text, "#!"))
        chmod(path, 0700);
}

static void remember(struct rig *rig, const char *name) {
    if (!list_contains_string(&rig->parts->files->written, name))
        list_push(&rig->parts->files->written, rig_keep(rig, string_copy(name)));
}

void rig_write(struct rig *rig, const char *name, const char *text) {
    write_text(rig, rig_path(rig, name), text);
    remember(rig, name);
}

static struct file_edit *find_edit(struct rig *rig, const char *name) {
    for (size_t i = 0; i < rig->parts->files->edits.count; i++) {
        struct file_edit *edit = rig->parts->files->edits.items[i];
        if (string_equal(edit->name, name))
            return edit;
    }
    return NULL;
}

const char *rig_read(struct rig *rig, const char *name) {
    const struct file_edit *edit = find_edit(rig, name);
    if (edit)
        return edit->text;
    struct buffer text = {0};
    if (!file_read(rig_path(rig, name), SIZE_MAX, &text))
        rig_fail(rig, "can't read %s: %s", name, strerror(errno));
    return rig_keep(rig, buffer_release(&text));
}

int rig_line(struct rig *rig, const char *name, const char *text) {
    const char *whole = rig_read(rig, name);
    const char *found = strstr(whole, text);
    if (!found)
        rig_fail(rig, "the test is wrong: %s lacks \"%s\"", name, text);
    int line = 1;
    for (const char *at = whole; at < found; at++)
        line += *at == '\n';
    return line;
}

void rig_set_text(struct rig *rig, const char *name, const char *text) {
    struct file_edit *edit = find_edit(rig, name);
    if (!edit) {
        edit = rig_keep(rig, memory_alloc(sizeof *edit));
        edit->name = rig_keep(rig, string_copy(name));
        list_push(&rig->parts->files->edits, edit);
    }
    edit->text = rig_keep(rig, string_copy(text));
}

void rig_edit(struct rig *rig, const char *name, const char *old, const char *replacement) {
    rig_log(rig, "edit %s:%d: \"%s\" to \"%s\"", name, rig_line(rig, name, old), old, replacement);
    struct buffer edited = {0};
    const char *rest = rig_read(rig, name);
    for (const char *found; (found = strstr(rest, old)); rest = found + strlen(old))
        buffer_format(&edited, "%.*s%s", (int)(found - rest), rest, replacement);
    buffer_format(&edited, "%s", rest);
    rig_set_text(rig, name, buffer_string(&edited));
    buffer_deinit(&edited);
}

static void write_edit(struct rig *rig, const struct file_edit *edit, bool by_rename) {
    rig_log(rig, "save %s", edit->name);
    const char *path = rig_path(rig, edit->name);
    const char *first = by_rename ? rig_format(rig, "%s.tmp", path) : path;
    write_text(rig, first, edit->text);
    if (by_rename)
        assert_return_code(rename(first, path), errno);
    remember(rig, edit->name);
}

static void tell_adapter(struct rig *rig, const struct file_edit_list *edits) {
    cJSON *arguments = cJSON_CreateObject();
    cJSON *files = cJSON_AddArrayToObject(arguments, "files");
    for (size_t i = 0; i < edits->count; i++) {
        const struct file_edit *edit = edits->items[i];
        rig_send_breakpoints(rig, edit->name, true);
        cJSON_AddItemToArray(files, cJSON_CreateString(rig_path(rig, edit->name)));
    }
    if (rig_adapter_is_told_of_saves(rig))
        rig_successful_body(rig, rig_send_arguments(rig, "graft/saved", arguments));
    else
        cJSON_Delete(arguments);
}

/* If Graft watches the files, it is stopped with SIGSTOP while several are written, so that it sees them as one save
 * however busy the machine is. */
static void save(struct rig *rig, bool by_rename) {
    bool hold = rig->parts->files->edits.count > 1 && rig->graft_pid && !rig_adapter_is_told_of_saves(rig);
    siginfo_t info;
    if (hold && kill(rig->graft_pid, SIGSTOP) == 0)
        waitid(P_PID, (id_t)rig->graft_pid, &info, WSTOPPED | WEXITED | WNOWAIT);
    for (size_t i = 0; i < rig->parts->files->edits.count; i++)
        write_edit(rig, rig->parts->files->edits.items[i], by_rename);
    if (hold)
        kill(rig->graft_pid, SIGCONT);
    if (rig_has_adapter(rig))
        tell_adapter(rig, &rig->parts->files->edits);
    list_clear(&rig->parts->files->edits);
}

void rig_save(struct rig *rig) {
    save(rig, false);
}

void rig_save_by_rename(struct rig *rig) {
    save(rig, true);
}
