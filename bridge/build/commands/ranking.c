#include "build/commands/ranking.h"

#include "base/file.h"
#include "base/memory.h"
#include "build/commands/build_output.h"
#include "build/commands/database.h"

#include <stdlib.h>
#include <string.h>

/* What speaks for a command. Each kind outranks all that follow it. */
enum evidence {
    NOT_TAKEN,      /* no other unit of the same file in this image has the command */
    HAS_SYMBOL,     /* the command's object defines what the unit does */
    SAME_DIRECTORY, /* the command runs where the debug info says that the compiler ran */
    SAME_NAME,      /* the image is named like the command's target, or is the output of a command that also links */
    WAS_BUILT,      /* the command's object exists */
    LIKENESS,       /* how much of that object is in the image */
    SAME_FLAGS,     /* how many of the command's flags the debug info records */
    EVIDENCE_COUNT
};

static size_t count_differences(struct build_image_by_number *images, const char *image_path, const char *object) {
    uint64_t key = memory_hash(0, image_path, strlen(image_path));
    struct build_image *image = map_get(images, key);
    if (!image) {
        image = build_image_create(image_path);
        map_put(images, key, image);
    }
    return build_image_differences(image, object);
}

/* gcc records the flags that decide code in the debug info. */
static size_t count_flags_in_producer(const struct command *command, const char *producer) {
    size_t agreeing = 0;
    for (size_t i = 0; producer && i < command->flags.count; i++) {
        const char *flag = command->flags.items[i];
        if (flag[0] == '-' && flag[1] && strchr("Ofm", flag[1]) && strstr(producer, flag))
            agreeing++;
    }
    return agreeing;
}

static void weigh(const struct command *command, const struct unit_origin *origin, const struct command_list *taken,
                  struct build_image_by_number *images, size_t score[EVIDENCE_COUNT]) {
    score[NOT_TAKEN] = true;
    for (size_t i = 0; i < taken->count; i++)
        if (string_equal(taken->items[i]->output, command->output))
            score[NOT_TAKEN] = false;
    char *listed_directory = path_resolve(NULL, command->directory);
    char *built_directory = origin->directory ? path_resolve(NULL, origin->directory) : NULL;
    char *target = target_of_file_name(path_name(origin->image));
    score[HAS_SYMBOL] = origin->symbol && build_object_defines(command->output, origin->symbol);
    score[SAME_DIRECTORY] = string_equal(listed_directory, built_directory);
    score[SAME_NAME] = command_has_target(command, target) || string_equal(command->output, origin->image);
    score[WAS_BUILT] = stamp_of(command->output).inode != 0;
    score[LIKENESS] = SIZE_MAX - count_differences(images, origin->image, command->output);
    score[SAME_FLAGS] = count_flags_in_producer(command, origin->producer);
    free(target);
    free(built_directory);
    free(listed_directory);
}

static bool has_same_flags(const struct command_list *commands, const struct command *command) {
    for (size_t i = 0; i < commands->count; i++)
        if (command_hash(commands->items[i]) == command_hash(command))
            return true;
    return false;
}

void ranking_keep_best(struct command_list *commands, const struct unit_origin *origin,
                       const struct command_list *taken, struct build_image_by_number *images) {
    if (commands->count < 2)
        return;
    struct command_list best = {0};
    size_t best_score[EVIDENCE_COUNT] = {0};
    for (size_t i = 0; i < commands->count; i++) {
        size_t score[EVIDENCE_COUNT], kind = 0;
        weigh(commands->items[i], origin, taken, images, score);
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
