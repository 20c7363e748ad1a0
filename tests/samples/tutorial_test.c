/* Plays docs/tutorial.md on the running game. Every edit and command is read out of the page's fenced blocks, in their
 * order, and only what they must lead to is written here:
 *
 *     ```diff   an edit to the file that the text before it names last, between backticks
 *     ```c      that file's whole text
 *     ```sh     a command of graft */
#include "pulse.h"

#include <stdlib.h>
#include <string.h>

struct reader {
    struct rig *rig;
    const char *rest; /* of the page */
};

struct block {
    const char *file, *body;
};

static const char *text_between(struct rig *rig, const char *start, const char *end) {
    return rig_format(rig, "%.*s", (int)(end - start), start);
}

static struct block take_block(struct reader *reader, const char *language) {
    struct rig *rig = reader->rig;
    const char *fence = rig_format(rig, "\n```%s\n", language), *start = strstr(reader->rest, "\n```");
    const char *end = start && string_starts_with(start, fence) ? strstr(start + 1, "\n```\n") : NULL;
    if (!end)
        rig_fail(rig, "the tutorial's next block is not ```%s, after: %.200s", language, reader->rest);
    struct block block = {"", text_between(rig, start + strlen(fence), end + 1)};
    const char *closing = memrchr(reader->rest, '`', (size_t)(start - reader->rest));
    const char *opening = closing ? memrchr(reader->rest, '`', (size_t)(closing - reader->rest)) : NULL;
    if (opening)
        block.file = text_between(rig, opening + 1, closing);
    reader->rest = end + strlen("\n```");
    return block;
}

/* The lines of a diff that are not marked with `other`. */
static const char *side_of_diff(struct rig *rig, const char *diff, char other) {
    const char *text = "\n";
    for (const char *end; (end = strchr(diff, '\n')); diff = end + 1)
        if (*diff != other)
            text = rig_format(rig, "%s%s", text, text_between(rig, diff + 1, end + 1));
    return text;
}

static void make_edit(struct reader *reader) {
    struct rig *rig = reader->rig;
    struct block block = take_block(reader, "diff");
    const char *old = side_of_diff(rig, block.body, '+'), *found = strstr(rig_read(rig, block.file), old);
    if (!found || strstr(found + 1, old))
        rig_fail(rig, "a reader would not find just one place in %s for:%s", block.file, old);
    rig_edit(rig, block.file, old, side_of_diff(rig, block.body, '-'));
}

static const cJSON *save_edit(struct reader *reader) {
    make_edit(reader);
    const cJSON *event = expect_save(reader->rig, "reloaded");
    expect_no_diagnostic(reader->rig, .severity = "warning");
    return event;
}

static const char *run_command(struct reader *reader, const char *event) {
    struct rig *rig = reader->rig;
    const char *output = rig_shell(rig, 0, "PATH=\"${GRAFT%%/*}:$PATH\"; %s", take_block(reader, "sh").body);
    expect_event(rig, event);
    return output;
}

/* Puts a new virus beside a new white cell, lets each think, and prints what they do, then `more`. */
static const char *stage_meeting(struct rig *rig, const char *more) {
    return pulse_run(rig, rig_format(rig,
                                     "struct cell *white = world_spawn(&game.world, WHITE_CELL, 480, 270);"
                                     "struct cell *virus = world_spawn(&game.world, VIRUS, 490, 270);"
                                     "cell_think(virus); printf(\"%%s \", cell_doing(virus));"
                                     "cell_think(white); printf(\"%%s\", cell_doing(white));"
                                     "%s cell_remove(white);",
                                     more));
}

static void tune_a_constant(struct reader *reader) {
    assert_string_equal(pulse_field(reader->rig, "bpm"), "64");
    save_edit(reader);
    assert_string_equal(pulse_field(reader->rig, "bpm"), "110");
}

static void add_a_behaviour(struct reader *reader) {
    struct rig *rig = reader->rig;
    assert_string_equal(stage_meeting(rig, ""), "wander swallow");
    struct block file = take_block(reader, "c");
    rig_set_text(rig, file.file, file.body);
    expect_save(rig, "reloaded");
    save_edit(reader);
    assert_string_equal(stage_meeting(rig, ""), "evade swallow");
}

static void add_a_field(struct reader *reader) {
    expect_contains(reader->rig, pick_text(save_edit(reader), "message"), "added meals");
    save_edit(reader);
    expect_contains(reader->rig, pick_text(save_edit(reader), "files.0"), "white_cell.c");
    assert_string_equal(stage_meeting(reader->rig, "printf(\" %d\", white->meals);"), "evade swallow 1");
}

static void crash_and_continue(struct reader *reader) {
    struct rig *rig = reader->rig;
    save_edit(reader);
    for (int virus = 0; virus < 2; virus++) {
        expect_crash(rig, .file = "plugins/evade.c", .at = "hunter->x");
    }
    assert_string_not_equal(pulse_field(rig, "restores"), "0");
    expect_contains(rig, rig_graft(rig, 0, "status"), "live()");
    save_edit(reader);
    assert_null(strstr(rig_graft(rig, 0, "status"), "live()"));
    assert_string_equal(stage_meeting(rig, ""), "evade swallow");
}

/* The world stands still meanwhile, so that its numbers do. */
static void spawn_a_wave(struct reader *reader) {
    struct rig *rig = reader->rig;
    pulse_run(rig, "game.paused = true;");
    const char *wanted = rig_format(rig, "%ld", strtol(pulse_field(rig, "virus"), NULL, 10) + 40);
    make_edit(reader);
    rig_save(rig);
    expect_contains(rig, run_command(reader, "evaluated"), rig_format(rig, "A wave of 40 makes %s viruses", wanted));
    assert_string_equal(pulse_field(rig, "virus"), wanted);
    assert_string_equal(run_command(reader, "evaluated"), rig_format(rig, "%s\n", pulse_field(rig, "eaten")));
    pulse_run(rig, "game.paused = false;");
}

static void undo(struct reader *reader) {
    save_edit(reader);
    assert_string_equal(stage_meeting(reader->rig, ""), "evade patrol");
    run_command(reader, "reloaded");
    assert_string_equal(stage_meeting(reader->rig, ""), "evade swallow");
    run_command(reader, "reloaded");
    assert_string_equal(stage_meeting(reader->rig, ""), "evade patrol");
}

GAME_TEST(the_tutorial_does_what_it_says, GCC) {
    struct reader reader = {rig, rig_read(rig, GRAFT_SOURCE_FOLDER "/docs/tutorial.md")};
    pulse_start(rig, "");
    tune_a_constant(&reader);
    add_a_behaviour(&reader);
    add_a_field(&reader);
    crash_and_continue(&reader);
    spawn_a_wave(&reader);
    undo(&reader);
    assert_null(strstr(reader.rest, "```"));
    rig_shell(rig, 0, "cmake --build build --target virus -j2 && nm build/virus.so | grep ' T evade'");
}
