/* Runs the fuzzers' targets on their first inputs, and on the damage that has once made one of them fail. */
#include "base/file.h"
#include "fuzz/targets.h"
#include "support/rig.h"

#include <glob.h>
#include <unistd.h>

static struct buffer read_input(const char *path) {
    struct buffer input = {0};
    assert_true(file_read(path, SIZE_MAX, &input));
    return input;
}

static void replay_inputs(struct rig *rig, const struct fuzz_target *target) {
    glob_t inputs;
    assert_int_equal(glob(rig_format(rig, "inputs/%s/*", target->name), 0, NULL, &inputs), 0);
    for (size_t i = 0; i < inputs.gl_pathc; i++) {
        struct buffer input = read_input(inputs.gl_pathv[i]);
        target->run(input.bytes, input.size);
        target->run(input.bytes, input.size / 2);
        buffer_deinit(&input);
    }
    globfree(&inputs);
}

GAME_TEST(no_target_fails, GCC) {
    rig_shell(rig, 0, "'%s/tests/fuzz/make-inputs'", GRAFT_SOURCE_FOLDER);
    assert_int_equal(chdir(rig->folder), 0);
    for (const struct fuzz_target *target = fuzz_targets; target->name; target++)
        replay_inputs(rig, target);
    assert_int_equal(chdir("/"), 0);
}
