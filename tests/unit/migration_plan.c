#include "unit/migration_plan.h"

#include "base/memory.h"
#include "patch/data/migration.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const void *table_of(const struct wire_migration *header, enum wire_table table) {
    return (const char *)header + header->tables[table].offset;
}

struct migration_plan plan_migration(struct offline_game *game) {
    struct patch *patch = offline_plan(game);
    const struct pause_plan *pause = offline_pause(game, (struct offline_pause){0});
    assert_int_equal(pause->verdict, VERDICT_READY);
    const struct wire_migration *header = (const struct wire_migration *)pause->commit.migration.bytes;
    assert_non_null(header);
    return (struct migration_plan){game,
                                   patch,
                                   header,
                                   table_of(header, WIRE_TYPES),
                                   table_of(header, WIRE_FIELDS),
                                   table_of(header, WIRE_VALUES),
                                   table_of(header, WIRE_ROOTS),
                                   table_of(header, WIRE_NAMES)};
}

struct migration_plan plan_edit(struct offline_game *game, const char *file, const char *text, const char *old,
                                const char *fresh) {
    offline_write(game, file, text);
    offline_edit(game, file, old, fresh);
    return plan_migration(game);
}

const struct wire_root *root_of(const struct migration_plan *plan, const char *variable) {
    uint64_t address = offline_identity(plan->game, variable)->address;
    const struct wire_root *root = plan->roots, *end = root + plan->header->tables[WIRE_ROOTS].count;
    while (root < end && root->address != address)
        root++;
    assert_true(root < end);
    return root;
}

const struct wire_type *type_of(const struct migration_plan *plan, const char *variable) {
    return &plan->types[root_of(plan, variable)->type];
}

const struct wire_type *type_of_field(const struct migration_plan *plan, const char *variable, const char *field) {
    const struct wire_type *type = type_of(plan, variable);
    const struct wire_field *found = plan->fields + type->first, *end = found + type->count;
    while (found < end && !string_equal(plan->names + found->name, field))
        found++;
    assert_true(found < end);
    return &plan->types[found->type];
}

void expect_fields(const struct migration_plan *plan, const char *variable, const char *expected) {
    const struct wire_type *type = type_of(plan, variable);
    struct buffer text = {0};
    for (uint32_t i = type->first; i < type->first + type->count; i++) {
        const struct wire_field *field = &plan->fields[i];
        const char *name = plan->names + field->name;
        if (field->state == WIRE_FIELD_KEPT)
            buffer_format(&text, " %s:%" PRIu64 ">%" PRIu64, name, field->old_offset, field->new_offset);
        else if (field->state == WIRE_FIELD_REMOVED)
            buffer_format(&text, " -%s", name);
        else
            buffer_format(&text, " +%" PRIu64, field->new_offset);
    }
    assert_string_equal(buffer_string(&text), expected);
    buffer_deinit(&text);
}

void expect_refusal(const struct migration_plan *plan, struct wire_migration_report report, const char *variable,
                    const char *code, const char *message) {
    struct diagnostic_list errors = {0};
    struct buffer summary = {0};
    report.object.root = root_of(plan, variable) - plan->roots;
    report.holder.root = -1;
    migration_finish(plan->patch->migration, false, &report, sizeof report, &summary, &errors);
    assert_int_equal(errors.count, 1);
    if (!string_starts_with(errors.items[0]->message, message))
        fail_msg("The error is: %s", errors.items[0]->message);
    assert_string_equal(diagnostic_describe(errors.items[0]->kind)->code, code);
    assert_int_equal(summary.size, 0);
    list_deinit(&errors, diagnostic_destroy);
}

void expect_summary(const struct migration_plan *plan, const char *variable, uint64_t count, const char *expected) {
    struct diagnostic_list warnings = {0};
    struct buffer report = {0}, summary = {0};
    buffer_append(&report, NULL, sizeof(struct wire_migration_report) + root_of(plan, variable)->type * sizeof count);
    buffer_append(&report, &count, sizeof count);
    migration_finish(plan->patch->migration, true, report.bytes, report.size, &summary, &warnings);
    assert_string_equal(buffer_string(&summary), expected);
    list_deinit(&warnings, diagnostic_destroy);
    buffer_deinit(&report);
    buffer_deinit(&summary);
}
