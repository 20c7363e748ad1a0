#include "model.h"

#include "base/buffer.h"

#include <string.h>

/* Fields keep their values by name, an edited initializer wins over the live value, and skipped calls come back. */
void model_reload(struct model *model, const struct sources *sources) {
    const struct model before = *model;
    for (int field = 0; field < sources->field_count; field++) {
        int old = sources_find_field(&before.running, sources->fields[field].name);
        for (int id = 0; id < ENTITIES; id++)
            model->values[id][field] = old < 0 ? 0 : before.values[id][old];
    }
    for (int i = 0; i < DIALS; i++)
        if (sources->settings[i] != before.running.settings[i])
            model->dials[i] = sources->settings[i];
    memset(model->skipped, 0, sizeof model->skipped);
    model->running = *sources;
}

bool model_crashes_at(const struct model *model, enum site site) {
    return model->running.crashes[site] != NO_CRASH && !model->skipped[site];
}

static void turn_entity(struct model *model, int id, struct buffer *line) {
    const struct sources *running = &model->running;
    const struct row *row = &running->rows[id % running->row_count], *first = running->rows;
    int step =
        running->stamps[RULES_C] + row->factor * row->weight + first->factor * first->weight + model->dials[id % DIALS];
    buffer_format(line, " #%d", id + 1);
    for (int *value = model->values[id]; value < model->values[id] + running->field_count; value++) {
        *value = (*value + step) % VALUE_LIMIT;
        buffer_format(line, ",%d", *value);
    }
}

static void visit_site(struct model *model, enum site site, struct buffer *line) {
    model->begun[site] += !model->skipped[site];
    model->skipped[site] |= model_crashes_at(model, site);
    model->ended[site] += !model->skipped[site];
    buffer_format(line, " %d/%d", model->begun[site], model->ended[site]);
}

char *model_frame(struct model *model) {
    const int *stamps = model->running.stamps;
    struct buffer line = {0};
    for (int i = 0; i < DIALS; i++)
        model->dials[i]++;
    buffer_format(&line, "turn=%d entities=%d cursor=%d", ++model->turns, stamps[ENTITIES_C], IN_ARRAY + ON_HEAP - 1);
    for (int id = 0; id < ENTITIES - 1; id++) {
        turn_entity(model, id, &line);
        if (id >= IN_ARRAY + ON_HEAP)
            buffer_format(&line, " work=%d faults=0", stamps[WORK_C]);
    }
    buffer_format(&line, " script=%d scene=%d", stamps[SCRIPT_C], model->turns);
    turn_entity(model, ENTITIES - 1, &line);
    buffer_format(&line, " hazards=%d", stamps[HAZARDS_C]);
    for (int site = 0; site < SITE_COUNT; site++)
        visit_site(model, site, &line);
    return buffer_release(&line);
}
