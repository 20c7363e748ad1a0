#include "reload/steps/adoption.h"

#include "base/memory.h"
#include "binary/program/program_encoding.h"
#include "build/project/object_encoding.h"
#include "patch/code/plan_encoding.h"
#include "patch/frames/frames_encoding.h"

#include <assert.h>

static double milliseconds_since_epoch(void) {
    uv_timeval64_t now;
    uv_gettimeofday(&now);
    return (double)now.tv_sec * 1e3 + now.tv_usec / 1e3;
}

static struct continuation *continuation_of(const struct adoption *adoption, const struct definition *fresh) {
    return continuation_build_compiled(reload_inputs_continuations(adoption->inputs, fresh->version->unit->source),
                                       fresh);
}

/* Appends the functions of the new generation that are continuations. */
static void list_continuations(const struct adoption *adoption, struct definition_list *functions) {
    const struct planned_unit_list *units = &adoption->patch->plan->units;
    for (size_t i = 0; i < units->count; i++) {
        const struct definition_list *definitions = &units->items[i]->after->definitions;
        for (size_t j = 0; j < definitions->count; j++)
            if (continuation_of(adoption, definitions->items[j]))
                list_push(functions, definitions->items[j]);
    }
}

/* ---- In this bridge ---- */

static void adopt_object(const struct adoption *adoption, struct object_file *object, const struct event *event,
                         double now) {
    struct unit_status *status = unit_status_of(object->unit);
    project_applied(adoption->context->project, object, adoption->generation);
    status->applied_serial = object->serial;
    list_deinit(&status->warnings, diagnostic_destroy);
    diagnostics_merge(&status->warnings, &object->diagnostics);
    diagnostics_merge(&status->warnings, &event->diagnostics);
    status->module->generation = adoption->generation;
    status->module->reloaded_at = now;
    status->module->ms = event->reload.ms;
}

static void adopt_generation(const struct adoption *adoption, struct survey *survey, const struct event *event,
                             struct live_unit_list *changed) {
    struct model *model = adoption->context->model;
    const struct object_file_list *objects = reload_inputs_objects(adoption->inputs);
    struct definition_list functions = {0};
    double now = milliseconds_since_epoch();
    list_continuations(adoption, &functions);
    for (size_t i = 0; i < functions.count; i++)
        map_put(&model->continuations, (uintptr_t)functions.items[i],
                continuation_retain(continuation_of(adoption, functions.items[i])));
    list_clear(&functions);
    continuations_renew(adoption->context->continuations, adoption->patch->plan, survey_sightings(survey));
    plan_adopt(adoption->patch->plan);
    timeline_add(&model->timeline, adoption->step, adoption->patch->migration != NULL, now);
    for (size_t i = 0; i < objects->count; i++) {
        adopt_object(adoption, objects->items[i], event, now);
        list_push(changed, adoption->patch->plan->units.items[i]->unit);
    }
}

static void adopt_undo(const struct adoption *adoption, struct event *event, struct live_unit_list *changed) {
    struct timeline *timeline = &adoption->context->model->timeline;
    unsigned from = timeline->running, to = adoption->generation;
    for (unsigned i = from < to ? from : to; i < (from < to ? to : from); i++) {
        const struct timeline_step *step = timeline->steps.items[i];
        strings_merge(&event->files, &step->files);
        for (size_t j = 0; j < step->versions.count; j++)
            list_push_unique(changed, step->versions.items[j]->unit);
    }
    timeline->running = to;
    timeline_view(timeline, to);
}

void adoption_complete(const struct adoption *adoption, struct survey *survey, struct event *event) {
    const struct reload_context *context = adoption->context;
    struct live_unit_list changed = {0};
    survey_adopt(survey);
    if (adoption->patch)
        adopt_generation(adoption, survey, event, &changed);
    else
        adopt_undo(adoption, event, &changed);
    assert(context->model->timeline.running == adoption->generation);
    context->hooks.committed(context->hooks.user, &changed);
    list_clear(&changed);
}

/* ---- For the next bridge ---- */

/* Whether older code of the unit may have been made from a header that the object doesn't list. */
static bool has_other_inputs(const struct live_unit *unit, const struct object_file *object) {
    return unit->has_unknown_inputs || unit->inputs.count > object->inputs.count;
}

void adoption_record_generation(const struct adoption *adoption) {
    const struct object_file_list *objects = reload_inputs_objects(adoption->inputs);
    struct encoder record = journal_begin(adoption->context->journal, RECORD_GENERATION);
    struct definition_list functions = {0};
    plan_encode(&record, adoption->patch->plan);
    timeline_step_encode(&record, adoption->step);
    list_continuations(adoption, &functions);
    encode_number(&record, functions.count);
    for (size_t i = 0; i < functions.count; i++) {
        program_encode_definition(&record, functions.items[i]);
        continuation_encode(&record, continuation_of(adoption, functions.items[i]));
    }
    encode_number(&record, objects->count);
    for (size_t i = 0; i < objects->count; i++) {
        const struct planned_unit *unit = adoption->patch->plan->units.items[i];
        program_encode_version(&record, unit->after);
        encode_number(&record, has_other_inputs(unit->unit, objects->items[i]));
        object_file_encode(&record, objects->items[i]);
    }
    journal_append(adoption->context->journal, &record);
    list_clear(&functions);
}

/* A commit record starts with this. Its activations follow. */
struct commit_head {
    uint32_t number;
    unsigned generation;
    bool is_new_generation, migrates;
    double sent_at;
    uint64_t storage_used;
};

void adoption_record_commit(const struct adoption *adoption, const struct survey *survey) {
    struct model *model = adoption->context->model;
    const struct patch *patch = adoption->patch;
    struct commit_head head = {.number = exchange_commit_count(adoption->context->exchange) + 1,
                               .generation = adoption->generation,
                               .is_new_generation = patch != NULL,
                               .migrates = patch && patch->migration,
                               .sent_at = milliseconds_since_epoch(),
                               .storage_used = model->storage.used};
    struct activation_list activations = {0};
    struct version_list new_versions = {0};
    survey_list_activations(survey, &activations);
    for (size_t i = 0; patch && i < patch->plan->units.count; i++)
        list_push(&new_versions, patch->plan->units.items[i]->after);
    struct encoder record = journal_begin(adoption->context->journal, RECORD_COMMIT);
    encode_block(&record, &head, sizeof head);
    encode_number(&record, activations.count);
    /* An activation may refer to a version that an undo has taken out of the program. */
    unsigned viewed = timeline_view(&model->timeline, timeline_latest(&model->timeline));
    for (size_t i = 0; i < activations.count; i++)
        activation_encode(&record, activations.items[i], model->program, &new_versions);
    timeline_view(&model->timeline, viewed);
    journal_append(adoption->context->journal, &record);
    list_clear(&activations);
    list_clear(&new_versions);
}

void adoption_record_snippet(const struct reload_context *context, const struct plan *plan, const char *file) {
    struct encoder record = journal_begin(context->journal, RECORD_SNIPPET);
    plan_encode_snippet(&record, plan, file);
    journal_append(context->journal, &record);
}

/* ---- From earlier bridges ---- */

static void restore_continuation(struct model *model, struct decoder *record) {
    const struct definition *function = program_decode_definition(record, model->program);
    struct continuation *continuation = continuation_decode(record);
    if (function)
        map_put(&model->continuations, (uintptr_t)function, continuation);
    else
        continuation_release(continuation);
}

static void restore_object(const struct reload_context *context, struct decoder *record, double applied_at) {
    const struct version *version = program_decode_version(record, context->model->program);
    struct live_unit *live = version ? version->unit : NULL;
    bool has_unknown_inputs = decode_number(record);
    struct object_file *object = object_file_decode(record, live ? context->project : NULL, live ? live->source : NULL);
    if (!object || !live)
        return;
    struct module *module = modules_add_unit(context->modules, object->unit, live)->module;
    module->generation = version->generation;
    module->reloaded_at = applied_at;
    object_file_list_inputs(object, &live->inputs);
    live->has_unknown_inputs |= has_unknown_inputs;
    project_applied(context->project, object, version->generation);
    object_file_release(object);
}

static bool restore_generation(const struct reload_context *context, struct decoder record, struct commit_head head) {
    struct model *model = context->model;
    struct image *image = plan_decode_generation(&record, model->program);
    if (!image)
        return false;
    timeline_add(&model->timeline, timeline_step_decode(&record, model->program, image), head.migrates, head.sent_at);
    for (size_t left = decode_count(&record); left > 0; left--)
        restore_continuation(model, &record);
    for (size_t left = decode_count(&record); left > 0; left--)
        restore_object(context, &record, head.sent_at);
    return !record.failed;
}

static bool restore_last_commit(struct model *model, struct decoder record, struct commit_head head) {
    model->storage.used = head.storage_used;
    for (size_t left = decode_count(&record); left > 0; left--) {
        struct activation *activation = activation_decode(&record, model->program);
        if (activation && head.migrates)
            activation_forget_plain_locals(activation);
        if (activation)
            list_push(&model->activations, activation);
    }
    if (record.failed || head.generation > timeline_latest(&model->timeline))
        return false;
    model->timeline.running = head.generation;
    timeline_view(&model->timeline, head.generation);
    return true;
}

static struct commit_head decode_head(struct decoder *record) {
    struct commit_head head;
    decode_into(record, &head, sizeof head);
    return head;
}

/* The number of the first commit among these records, or 0. */
static uint32_t find_next_commit(const struct journal_record_list *records, size_t from) {
    for (size_t i = from; i < records->count; i++) {
        struct decoder record = records->items[i].body;
        if (records->items[i].kind == RECORD_COMMIT)
            return decode_head(&record).number;
    }
    return 0;
}

static bool restore_records(const struct reload_context *context, const struct journal_record_list *records) {
    struct decoder generation = {.failed = true};
    uint32_t restored = 0, count = exchange_commit_count(context->exchange);
    for (size_t i = 0; i < records->count; i++) {
        struct decoder record = records->items[i].body;
        if (records->items[i].kind == RECORD_GENERATION)
            generation = record;
        if (records->items[i].kind == RECORD_SNIPPET)
            plan_decode_snippet(&record, context->model->program);
        struct commit_head head =
            records->items[i].kind == RECORD_COMMIT ? decode_head(&record) : (struct commit_head){0};
        if (record.failed)
            return false;
        /* A commit has failed if the next one has its number. */
        if (!head.number || head.number > count || head.number == find_next_commit(records, i + 1))
            continue;
        if (head.number != ++restored || (head.is_new_generation && !restore_generation(context, generation, head)) ||
            (restored == count && !restore_last_commit(context->model, record, head)))
            return false;
    }
    return restored == count;
}

/* A unit that was renamed while the game ran has been claimed under its old name, if some file has that by now. */
static bool are_units_claimed_rightly(const struct program *program) {
    for (size_t i = 0; program->generation && i < program->units.count; i++) {
        const struct live_unit *unit = program->units.items[i];
        if (unit->source && !string_equal(unit->file, unit->source->file))
            return false;
    }
    return true;
}

bool adoption_restore(const struct reload_context *context) {
    struct journal_record_list records = {0};
    for (struct journal_record record; journal_read(context->journal, &record);)
        list_push(&records, record);
    bool is_whole = restore_records(context, &records) && are_units_claimed_rightly(context->model->program);
    list_clear(&records);
    journal_end_reading(context->journal);
    return is_whole;
}
