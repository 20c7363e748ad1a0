#include "reload/takeover.h"

#include "base/memory.h"
#include "binary/program/program_encoding.h"
#include "build/project/object_encoding.h"
#include "patch/code/plan_encoding.h"
#include "patch/frames/frames_encoding.h"
#include "reload/continuations.h"
#include "reload/running.h"

#include <stdlib.h>

/* ---- Recording ---- */

void takeover_record_generation(const struct reload *reload) {
    struct journal *journal = reload->session->journal;
    struct encoder record = journal_begin(journal, RECORD_GENERATION);
    plan_encode(&record, reload->plan);
    timeline_encode_step(&record, reload->plan, reload->migration != NULL, &reload->files);
    continuations_encode(&record, reload);
    encode_number(&record, reload->objects.count);
    for (size_t i = 0; i < reload->objects.count; i++) {
        const struct object_file *object = reload->objects.items[i];
        const struct tracked_unit *tracked = object->unit->user;
        program_encode_version(&record, plan_find(reload->plan, tracked->live)->after);
        object_file_encode(&record, object);
    }
    journal_append(journal, &record);
}

void takeover_record_commit(struct session *session, const struct reload *reload, struct running *running,
                            unsigned generation) {
    struct encoder record = journal_begin(session->journal, RECORD_COMMIT);
    struct activation_list activations = {0};
    struct version_list new_versions = {0};
    for (size_t i = 0; reload && i < reload->plan->units.count; i++)
        list_push(&new_versions, reload->plan->units.items[i]->after);
    running_list_activations(running, &activations);
    encode_number(&record, session->commit_count + 1);
    encode_number(&record, reload != NULL);
    encode_number(&record, reload && reload->migration);
    encode_number(&record, generation);
    encode_number(&record, session->storage.used);
    encode_number(&record, activations.count);
    /* An activation may refer to a version that an undo has taken out of the program. */
    unsigned modelled = session->timeline.modelled;
    timeline_model(&session->timeline, (unsigned)session->timeline.steps.count);
    for (size_t i = 0; i < activations.count; i++)
        activation_encode(&record, activations.items[i], session->program, &new_versions);
    timeline_model(&session->timeline, modelled);
    journal_append(session->journal, &record);
    list_clear(&activations);
    list_clear(&new_versions);
}

void takeover_record_snippet(struct session *session, const struct plan *plan) {
    struct encoder record = journal_begin(session->journal, RECORD_SNIPPET);
    plan_encode(&record, plan);
    journal_append(session->journal, &record);
}

/* ---- Restoring ---- */

static void restore_object(struct session *session, struct decoder *record) {
    struct version *version = program_decode_version(record, session->program);
    struct live_unit *live = version ? version->unit : NULL;
    struct object_file *object = object_file_decode(record, live ? session->project : NULL, live ? live->source : NULL);
    if (!object)
        return;
    modules_track(session, object->unit, live)->module->generation = version->generation;
    object_file_list_inputs(object, &live->inputs);
    project_applied(session->project, object, version->generation);
    object_file_release(object);
}

static bool restore_generation(struct session *session, struct decoder record, bool migrates) {
    struct image *image = plan_decode_generation(&record, session->program);
    if (!image)
        return false;
    list_push(&session->generations, image);
    timeline_decode_step(&record, &session->timeline, session->program, migrates);
    continuations_decode(&record, session->continuations);
    for (size_t left = decode_count(&record); left > 0; left--)
        restore_object(session, &record);
    return !record.failed;
}

/* `record` is the last commit's, from its generation on. */
static bool restore_state(struct session *session, struct decoder record, bool migrates) {
    uint64_t running = decode_number(&record);
    session->storage.used = decode_number(&record);
    for (size_t left = decode_count(&record); left > 0; left--) {
        struct activation *activation = activation_decode(&record, session->program);
        if (activation && migrates)
            activation_forget_plain_locals(activation);
        if (activation)
            list_push(&session->activations, activation);
    }
    if (record.failed || running > session->timeline.steps.count)
        return false;
    session->timeline.running = (unsigned)running;
    timeline_model(&session->timeline, session->timeline.running);
    return true;
}

/* Whether a later record has the same number, so that this commit did not go in. */
static bool has_failed(const struct record *records, size_t count, size_t index) {
    struct decoder own = records[index].body;
    for (size_t i = index + 1; i < count; i++) {
        struct decoder next = records[i].body;
        if (records[i].kind == RECORD_COMMIT)
            return decode_number(&next) == decode_number(&own);
    }
    return false;
}

static bool restore_records(struct session *session, const struct record *records, size_t count) {
    struct decoder generation = {.failed = true};
    uint64_t restored = 0;
    for (size_t i = 0; i < count; i++) {
        struct decoder record = records[i].body;
        if (records[i].kind == RECORD_GENERATION)
            generation = record;
        if (records[i].kind == RECORD_SNIPPET)
            plan_decode_snippet(&record, session->program);
        if (record.failed)
            return false;
        if (records[i].kind != RECORD_COMMIT || has_failed(records, count, i) || restored == session->commit_count)
            continue;
        bool is_next = decode_number(&record) == ++restored;
        bool has_generation = decode_number(&record), migrates = decode_number(&record);
        if (!is_next || (has_generation && !restore_generation(session, generation, migrates)) ||
            (restored == session->commit_count && !restore_state(session, record, migrates)))
            return false;
    }
    return restored == session->commit_count;
}

/* A unit that was renamed while the game ran has been claimed under its old name, if some file has that by now. */
static bool are_units_claimed_rightly(const struct program *program) {
    for (size_t i = 0; i < program->units.count; i++) {
        const struct live_unit *unit = program->units.items[i];
        if (unit->source && !string_equal(unit->file, unit->source->file))
            return false;
    }
    return true;
}

bool takeover_restore(struct session *session) {
    struct buffer records = {0};
    for (struct record record; journal_read(session->journal, &record);)
        buffer_append(&records, &record, sizeof record);
    bool is_whole =
        restore_records(session, (const struct record *)records.bytes, records.size / sizeof(struct record));
    buffer_deinit(&records);
    journal_end_reading(session->journal);
    return is_whole && (!session->commit_count || are_units_claimed_rightly(session->program));
}
