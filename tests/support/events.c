/* Graft's events, from the events file or from the adapter, and what tests expect of them. */
#include "support/events.h"

#include "base/file.h"
#include "support/processes.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

struct rig_events {
    cJSON *all; /* an array */
    int taken;  /* how many of them the test has seen */
    int file;   /* the events file, or -1 */
};

void rig_events_init(struct rig *rig) {
    rig->parts->events = rig_keep(rig, memory_alloc(sizeof *rig->parts->events));
    *rig->parts->events = (struct rig_events){.all = cJSON_CreateArray(), .file = -1};
}

void rig_events_deinit(struct rig *rig) {
    close(rig->parts->events->file);
    cJSON_Delete(rig->parts->events->all);
}

bool rig_has_event_file(const struct rig *rig) {
    return rig->parts->events->file >= 0;
}

int rig_event_count(const struct rig *rig) {
    return cJSON_GetArraySize(rig->parts->events->all);
}

void rig_forget_taken_events(struct rig *rig) {
    for (rig->event = NULL; rig->parts->events->taken; rig->parts->events->taken--)
        cJSON_DeleteItemFromArray(rig->parts->events->all, 0);
}

const char *rig_follow_event_file(struct rig *rig) {
    const char *path = rig_format(rig, "%s/events", rig->parts->scratch);
    int *watch = &rig_channel(rig, CHANNEL_EVENT_WATCH)->descriptor;
    close(*watch);
    close(rig->parts->events->file);
    rig->parts->events->file = open(path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    *watch = inotify_init1(IN_CLOEXEC);
    if (inotify_add_watch(*watch, path, IN_MODIFY) < 0)
        rig_fail(rig, "can't watch %s", path);
    return path;
}

void rig_add_event(struct rig *rig, cJSON *event) {
    cJSON_AddItemToArray(rig->parts->events->all, event);
    if (!string_equal(pick_text(event, "event"), "status"))
        rig_log(rig, "event %s", rig_print_json(rig, event));
}

void rig_read_event_file(struct rig *rig) {
    struct buffer *unread = &rig_channel(rig, CHANNEL_EVENT_WATCH)->unread;
    char bytes[4096];
    for (ssize_t size;
         rig->parts->events->file >= 0 && (size = read(rig->parts->events->file, bytes, sizeof bytes)) > 0;)
        buffer_append(unread, bytes, (size_t)size);
    for (const char *end; (end = strchr(buffer_string(unread), '\n'));) {
        size_t length = (size_t)(end - unread->bytes);
        cJSON *event = cJSON_ParseWithLength(unread->bytes, length);
        if (!event)
            rig_fail(rig, "an event is not JSON: %s", unread->bytes);
        rig_add_event(rig, event);
        buffer_consume(unread, length + 1);
    }
}

static bool is_one_of(struct rig *rig, const cJSON *event, const char *kinds) {
    return strstr(rig_format(rig, "|%s|", kinds), rig_format(rig, "|%s|", pick_text(event, "event")));
}

const cJSON *expect_event(struct rig *rig, const char *kind) {
    for (uint64_t deadline = rig_deadline();;) {
        while (rig->parts->events->taken == rig_event_count(rig))
            rig_pump(rig, deadline, rig_format(rig, "the event %s", kind));
        rig->event = cJSON_GetArrayItem(rig->parts->events->all, rig->parts->events->taken++);
        if (is_one_of(rig, rig->event, kind))
            return rig->event;
        if (!is_one_of(rig, rig->event, "compiling|status|notice|queued"))
            rig_fail(rig, "expected the event %s, but got %s", kind, rig_print_json(rig, rig->event));
    }
}

const cJSON *rig_poll_event(struct rig *rig) {
    const cJSON *event = cJSON_GetArrayItem(rig->parts->events->all, rig->parts->events->taken);
    if (event) {
        rig->event = event;
        rig->parts->events->taken++;
    }
    return event;
}

static bool matches(struct rig *rig, const cJSON *diagnostic, struct wanted wanted) {
    if (wanted.file) {
        const char *file = rig_keep(rig, path_resolve(rig->folder, wanted.file));
        if (!string_equal(pick_text(diagnostic, "file"), file) ||
            (wanted.at && pick_number(diagnostic, "line") != rig_line(rig, wanted.file, wanted.at)))
            return false;
    } else if (wanted.at) {
        rig_fail(rig, "the test is wrong: .at needs .file");
    }
    return (!wanted.code || string_equal(pick_text(diagnostic, "code"), wanted.code)) &&
           (!wanted.severity || string_equal(pick_text(diagnostic, "severity"), wanted.severity)) &&
           (!wanted.message || strstr(pick_text(diagnostic, "message"), wanted.message));
}

static const cJSON *find_wanted(struct rig *rig, const cJSON *diagnostics, struct wanted wanted) {
    const cJSON *diagnostic;
    cJSON_ArrayForEach(diagnostic, diagnostics) {
        if (matches(rig, diagnostic, wanted))
            return diagnostic;
    }
    return NULL;
}

static const char *or_any(const char *text) {
    return text ? text : "*";
}

const cJSON *expect_listed(struct rig *rig, const cJSON *diagnostics, struct wanted wanted) {
    const cJSON *found = find_wanted(rig, diagnostics, wanted);
    if (!found)
        rig_fail(rig, "no %s [%s] in %s at \"%s\" that says \"%s\" among %s", or_any(wanted.severity),
                 or_any(wanted.code), or_any(wanted.file), or_any(wanted.at), or_any(wanted.message),
                 rig_print_json(rig, diagnostics));
    return found;
}

void expect_unlisted(struct rig *rig, const cJSON *diagnostics, struct wanted wanted) {
    const cJSON *found = find_wanted(rig, diagnostics, wanted);
    if (found)
        rig_fail(rig, "did not expect %s", rig_print_json(rig, found));
}
