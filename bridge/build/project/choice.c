/* A file may be listed several times, for several targets or configurations, and the database doesn't say which
 * object went into which image. So the commands are ranked by the evidence at hand, each kind outranking the next. */
#include "base/file.h"
#include "base/memory.h"
#include "build/commands/build_output.h"
#include "build/project/state.h"
#include "report/diagnostic.h"

#include <stdlib.h>
#include <string.h>

static size_t differences(struct project *project, const char *image_path, const char *object) {
    uint64_t key = memory_hash(0, image_path, strlen(image_path));
    struct build_image *image = map_get(&project->images, key);
    if (!image) {
        image = build_image_create(image_path);
        map_put(&project->images, key, image);
    }
    return build_image_differences(image, object);
}

/* How many of the build's flags that decide code gcc has recorded in the debug info too. */
static size_t flags_in_producer(const struct command *command, const char *producer) {
    size_t agreeing = 0;
    for (size_t i = 0; producer && i < command->flags.count; i++) {
        const char *flag = command->flags.items[i];
        if (flag[0] == '-' && flag[1] && strchr("Ofm", flag[1]) && strstr(producer, flag))
            agreeing++;
    }
    return agreeing;
}

enum evidence {
    NOT_TAKEN,      /* by another unit of the same file in this image */
    HAS_SYMBOL,     /* its object defines what the unit does */
    SAME_DIRECTORY, /* as the debug info names */
    SAME_NAME,      /* of the image and the target, or the output of a command that also links */
    WAS_BUILT,      /* its object exists */
    LIKENESS,       /* of its object and the image */
    SAME_FLAGS,
    EVIDENCE_COUNT
};

static void weigh(struct project *project, const struct command *command, const struct unit_origin *origin,
                  size_t score[EVIDENCE_COUNT]) {
    score[NOT_TAKEN] = true;
    for (struct member *other = map_get(&project->members_by_file, origin->file); other; other = other->twin)
        if (other->role == ROLE_CLAIMED && string_equal(other->image, origin->image) &&
            string_equal(other->command->output, command->output))
            score[NOT_TAKEN] = false;
    char *ours = path_resolve(NULL, command->directory);
    char *theirs = origin->directory ? path_resolve(NULL, origin->directory) : NULL;
    char *target = target_of_file_name(path_name(origin->image));
    score[HAS_SYMBOL] = origin->symbol && build_object_defines(command->output, origin->symbol);
    score[SAME_DIRECTORY] = string_equal(ours, theirs);
    score[SAME_NAME] = command_has_target(command, target) || string_equal(command->output, origin->image);
    score[WAS_BUILT] = stamp_of(command->output).inode != 0;
    score[LIKENESS] = SIZE_MAX - differences(project, origin->image, command->output);
    score[SAME_FLAGS] = flags_in_producer(command, origin->producer);
    free(target);
    free(theirs);
    free(ours);
}

static bool has_same_flags(const struct command_list *commands, const struct command *command) {
    for (size_t i = 0; i < commands->count; i++)
        if (command_hash(commands->items[i]) == command_hash(command))
            return true;
    return false;
}

void choice_narrow(struct project *project, const struct unit_origin *origin, struct command_list *commands) {
    if (commands->count < 2)
        return;
    struct command_list best = {0};
    size_t best_score[EVIDENCE_COUNT] = {0};
    for (size_t i = 0; i < commands->count; i++) {
        size_t score[EVIDENCE_COUNT], kind = 0;
        weigh(project, commands->items[i], origin, score);
        while (kind < EVIDENCE_COUNT && score[kind] == best_score[kind])
            kind++;
        if (kind < EVIDENCE_COUNT && score[kind] < best_score[kind])
            continue;
        if (kind < EVIDENCE_COUNT)
            list_deinit(&best, command_release);
        memcpy(best_score, score, sizeof score);
        if (!has_same_flags(&best, commands->items[i]))
            list_push(&best, command_retain(commands->items[i]));
    }
    list_deinit(commands, command_release);
    *commands = best;
}

/* Whether a unit of the same image, about which there is no doubt, has these flags. */
static bool has_kin(const struct member *member, const struct command *command) {
    const struct member_list *members = &member->project->members;
    uint64_t flags = command_hash(command);
    for (size_t i = 0; i < members->count; i++) {
        const struct member *other = members->items[i];
        if (other->role == ROLE_CLAIMED && !other->rivals.count && string_equal(other->image, member->image) &&
            command_hash(other->command) == flags)
            return true;
    }
    return false;
}

void choice_settle(struct member *member) {
    struct command *chosen = NULL;
    for (size_t i = 0; i < member->rivals.count; i++) {
        if (!has_kin(member, member->rivals.items[i]))
            continue;
        if (chosen)
            return;
        chosen = member->rivals.items[i];
    }
    if (!chosen)
        return;
    command_release(member->command);
    member->command = command_retain(chosen);
    list_deinit(&member->rivals, command_release);
}

bool choice_report(const struct member *member, struct diagnostic_list *diagnostics) {
    if (member->rivals.count < 2)
        return true;
    /* Objects that match the image equally well show that, so far, the flags make no difference to this file. */
    const struct command *first = member->rivals.items[0], *second = member->rivals.items[1];
    bool equivalent = !string_equal(first->output, second->output) && stamp_of(first->output).inode;
    struct diagnostic *doubt = diagnostic_add(
        diagnostics, DIAGNOSTIC_COMMAND_AMBIGUOUS, (struct location){.file = member->unit.file},
        "The database has %zu different commands for %s, and nothing shows which one built %s%s%s.",
        member->rivals.count, path_name(member->unit.file), path_name(member->image),
        equivalent ? "; they gave the same code, and Graft took the one for " : "", equivalent ? first->output : "");
    if (equivalent)
        doubt->severity = SEVERITY_WARNING;
    return equivalent;
}
