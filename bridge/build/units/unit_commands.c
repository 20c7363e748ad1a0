#include "build/units/unit_commands.h"

#include "base/file.h"
#include "base/memory.h"

struct command *unit_commands_for_unclaimed(const char *file, const struct unit *neighbour) {
    struct command *command = command_set_find(neighbour->set->commands, file, NULL, neighbour->target, true);
    return command ? command : command_borrow(neighbour->command, file);
}

static void renew(struct unit_set *units, struct unit *unit) {
    struct command *command =
        unit->neighbour ? unit_commands_for_unclaimed(unit->file, unit->neighbour)
                        : command_set_find(units->commands, unit->file, unit->command->output, unit->target, false);
    if (!command)
        return;
    bool differs = command_hash(command) != command_hash(unit->command);
    unit_replace_command(unit, command);
    if (differs)
        units->hooks.changed(units->hooks.user);
    if (!differs || !unit_is_pending(unit))
        return;
    unit_drop_baseline(unit);
    unit_compile_cancel(&unit->edit.compile);
    struct object_file *object = unit->edit.object;
    if (object)
        object->outdated = true;
    /* The new flags may be just what a failed edit lacked. */
    if (object && !object->path && units->files->writes_are_saves) {
        unit->edit.fresh = true;
        save_log_open_round(&units->saves);
    }
}

void unit_commands_renew(struct unit_set *units) {
    for (size_t i = 0; i < units->all.count; i++)
        renew(units, units->all.items[i]);
}

/* Whether a unit of the same image, whose command is certain, has these flags. */
static bool image_uses_flags(const struct unit *unit, const struct command *command) {
    const struct unit_list *all = &unit->set->all;
    uint64_t flags = command_hash(command);
    for (size_t i = 0; i < all->count; i++) {
        const struct unit *other = all->items[i];
        if (other->role == UNIT_CLAIMED && !other->candidates.count && string_equal(other->image, unit->image) &&
            command_hash(other->command) == flags)
            return true;
    }
    return false;
}

void unit_commands_narrow(struct unit *unit) {
    struct command *chosen = NULL;
    for (size_t i = 0; i < unit->candidates.count; i++) {
        if (!image_uses_flags(unit, unit->candidates.items[i]))
            continue;
        if (chosen)
            return;
        chosen = unit->candidates.items[i];
    }
    if (!chosen)
        return;
    unit_replace_command(unit, command_retain(chosen));
    list_deinit(&unit->candidates, command_release);
}

bool unit_commands_report_ambiguity(const struct unit *unit, struct diagnostic_list *diagnostics) {
    if (unit->candidates.count < 2)
        return true;
    /* Objects that match the image equally well show that, so far, the flags make no difference to this file. */
    const struct command *first = unit->candidates.items[0], *second = unit->candidates.items[1];
    bool equivalent = !string_equal(first->output, second->output) && stamp_of(first->output).inode;
    struct diagnostic *diagnostic = diagnostic_add(
        diagnostics, DIAGNOSTIC_COMMAND_AMBIGUOUS, (struct location){.file = unit->file},
        "The database has %zu different commands for %s, and nothing shows which one built %s%s%s.",
        unit->candidates.count, path_name(unit->file), path_name(unit->image),
        equivalent ? "; they gave the same code, and Graft took the one for " : "", equivalent ? first->output : "");
    if (equivalent)
        diagnostic->severity = SEVERITY_WARNING;
    return equivalent;
}
