/* A long session, made up from a seed: good, bad, crashing and layout-changing edits, singly and in bursts, to a game
 * with four busy threads and a coroutine, under lldb. After each the game runs a frame, which must print what the model
 * does.
 *
 * Timing decides how far a save has come when the next one follows, and where the workers are in a pause. It decides
 * nothing that is checked: a burst is judged by its end, and an edit that a worker was in the way of is tried again.
 *
 * GRAFT_SOAK_EDITS is the number of saves, GRAFT_SOAK_SEED chooses them, and GRAFT_SOAK_OPTIMIZE is the -O level. */
#include "model.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <uv.h>

enum {
    DEFAULT_EDITS = 50,
    EDITS_PER_REPORT = 250,
    LONGEST_BURST = 6,
    LONGEST_GAP_US = 60000,
    TRIES = 10
};

struct soak {
    struct rig *rig;
    struct dice dice;
    struct sources text, saved; /* as edited, and as on the disk */
    struct model model;
    int edits, bursts, generations, migrations, failures, refusals, crashes, breakpoints, retries;
    uint64_t started;
};

static int roll(struct soak *soak, int sides) {
    return dice_roll(&soak->dice, sides);
}

static void save(struct soak *soak) {
    sources_write(&soak->text, &soak->saved, soak->rig);
    soak->saved = soak->text;
    soak->edits++;
    (roll(soak, 4) ? rig_save : rig_save_by_rename)(soak->rig);
}

/* ---- Outcomes ---- */

static bool is_event(const struct soak *soak, const char *kind) {
    return string_equal(pick_text(soak->rig->event, "event"), kind);
}

static void count_event(struct soak *soak) {
    assert_false(is_event(soak, "crashed") || is_event(soak, "exited"));
    soak->failures += is_event(soak, "failed");
    soak->refusals += is_event(soak, "refused");
    if (!is_event(soak, "reloaded"))
        return;
    soak->migrations += pick(soak->rig->event, "message") != NULL;
    assert_int_equal(pick_number(soak->rig->event, "generation"), ++soak->generations);
}

static void take_event(struct soak *soak, const char *kinds) {
    expect_event(soak->rig, kinds);
    count_event(soak);
}

/* Takes events until Graft has nothing left to do. Returns the status then. */
static const cJSON *settle(struct soak *soak) {
    for (;;) {
        const cJSON *status = rig_request(soak->rig, "graft/status", NULL);
        const char *state = pick_text(status, "modules.0.state");
        bool is_idle =
            !cJSON_IsTrue(pick(status, "busy")) && !string_equal(state, "compiling") && !string_equal(state, "waiting");
        if (!is_idle)
            take_event(soak, "status|reloaded|unchanged|failed|refused");
        while (rig_poll_event(soak->rig))
            count_event(soak);
        if (is_idle)
            return status;
    }
}

/* On a busy machine, a worker may not get to leave a call, or to pause, for as long as Graft waits. */
static bool blames_worker(const cJSON *diagnostic) {
    const char *code = pick_text(diagnostic, "code");
    return string_equal(code, "thread-stuck") ||
           (string_equal(code, "layout-in-frame") && strstr(pick_text(diagnostic, "message"), "entity_tick"));
}

static bool is_held_by_worker(const cJSON *report) {
    const cJSON *diagnostic;
    cJSON_ArrayForEach(diagnostic, pick(report, "diagnostics")) {
        if (blames_worker(diagnostic))
            return true;
    }
    return false;
}

/* Takes an event or a status, and returns one that no worker has had a part in. */
static const cJSON *outwait_workers(struct soak *soak, const cJSON *report) {
    struct rig *rig = soak->rig;
    if (!is_held_by_worker(report))
        return report;
    rig_shell(rig, 0, "touch calm");
    for (int tries = 0; tries < TRIES && is_held_by_worker(report); tries++, soak->retries++) {
        rig_request(rig, "graft/reload", NULL);
        take_event(soak, "reloaded|failed|refused");
        report = settle(soak);
    }
    rig_shell(rig, 0, "rm calm");
    return report;
}

static void expect_all_is_in(struct soak *soak, const cJSON *report) {
    report = outwait_workers(soak, report);
    expect_unlisted(soak->rig, pick(report, "diagnostics"), (struct wanted){.severity = "error"});
    model_reload(&soak->model, &soak->saved);
}

static void expect_reload(struct soak *soak) {
    take_event(soak, "reloaded|refused");
    expect_all_is_in(soak, soak->rig->event);
}

/* ---- Frames ---- */

static void expect_model_line(struct soak *soak) {
    char *line = model_frame(&soak->model);
    const char *expected = rig_format(soak->rig, "%s", line);
    free(line);
    expect_line(soak->rig, expected);
}

/* Continues past each crash. With `mend`, saves a fix while the first has the game stopped. */
static void check_frame(struct soak *soak, bool mend) {
    struct rig *rig = soak->rig;
    int crashes = 0;
    rig_begin_frame(rig);
    for (int site = 0; site < SITE_COUNT; site++) {
        if (!model_crashes_at(&soak->model, site))
            continue;
        assert_string_equal(pick_text(expect_stop(rig, NULL, NULL), "reason"), "exception");
        if (!crashes++ && mend) {
            edit_out_crashes(&soak->text, &soak->dice);
            save(soak);
            expect_event(rig, "queued");
        }
        rig_resume(rig, "continue");
    }
    for (int i = 0; i < crashes; i++, soak->crashes++) {
        expect_crash(rig, .code = "crash", .file = "hazards.c");
    }
    expect_model_line(soak);
}

static void check_frame_at_breakpoint(struct soak *soak) {
    struct rig *rig = soak->rig;
    const char *place = "print_number(\" cursor=\"";
    rig_break(rig, "entities.c", place, NULL);
    run_to_stop(rig, "entities.c", place);
    expect_watch(rig, "head->next->next->next->id", "3");
    expect_watch(rig, rig_format(rig, "(int)array[1].field%d", soak->model.running.fields[0].name),
                 rig_format(rig, "%d", soak->model.values[1][0]));
    rig_clear_breakpoints(rig, "entities.c");
    rig_resume(rig, "continue");
    expect_model_line(soak);
    soak->breakpoints++;
}

/* ---- Episodes. Each begins and ends with the saved text running, and with every crash in it skipped. ---- */

static void edit_well(struct soak *soak) {
    int choice = roll(soak, 10);
    if (choice < 4)
        edit_code(&soak->text, &soak->dice, roll(soak, UNIT_COUNT));
    else if (choice < 6)
        edit_initializer(&soak->text, &soak->dice);
    else
        edit_layout(&soak->text, &soak->dice, &soak->model.running);
}

static void play_good_save(struct soak *soak) {
    do
        edit_well(soak);
    while (roll(soak, 4) == 0);
    save(soak);
    expect_reload(soak);
    check_frame(soak, false);
}

static void play_crash(struct soak *soak) {
    do
        edit_in_crash(&soak->text, &soak->dice);
    while (roll(soak, 3) == 0);
    save(soak);
    expect_reload(soak);
    bool mends_while_stopped = roll(soak, 3) == 0;
    check_frame(soak, mends_while_stopped);
    if (!mends_while_stopped) {
        check_frame(soak, false);
        if (roll(soak, 3) == 0)
            play_good_save(soak); /* which brings the crashes back */
        edit_out_crashes(&soak->text, &soak->dice);
        save(soak);
    }
    expect_reload(soak);
    check_frame(soak, false);
}

static void expect_rejection(struct soak *soak, enum flaw flaw) {
    static const char *const codes[] = {[SYNTAX_ERROR] = "compile-error",
                                        [UNDEFINED_FUNCTION] = "undefined-symbol",
                                        [UNCONVERTIBLE_FIELD] = "layout-unconvertible",
                                        [SUSPENDED_LAYOUT] = "layout-in-frame"};
    take_event(soak, flaw < UNCONVERTIBLE_FIELD ? "failed" : "refused");
    const cJSON *report = outwait_workers(soak, soak->rig->event);
    expect_listed(soak->rig, pick(report, "diagnostics"), (struct wanted){.code = codes[flaw]});
}

/* An edit that is kept out holds back no other file. */
static void save_beside_flaw(struct soak *soak, enum file flawed) {
    enum file file = (flawed + 1 + roll(soak, UNIT_COUNT - 1)) % UNIT_COUNT;
    struct sources running = soak->model.running;
    int generations = soak->generations;
    edit_code(&soak->text, &soak->dice, file);
    save(soak);
    take_event(soak, "reloaded|failed|refused");
    outwait_workers(soak, settle(soak));
    assert_int_equal(soak->generations, generations + 1);
    running.stamps[file] = soak->text.stamps[file];
    model_reload(&soak->model, &running);
    check_frame(soak, false);
}

static void play_bad_save(struct soak *soak, enum flaw flaw) {
    enum file file = edit_in_flaw(&soak->text, &soak->dice, flaw);
    save(soak);
    expect_rejection(soak, flaw);
    check_frame(soak, false);
    if (flaw != SUSPENDED_LAYOUT && roll(soak, 2))
        save_beside_flaw(soak, file);

    bool takes_back = roll(soak, 2);
    soak->text.flaws[file] = NO_FLAW;
    if (takes_back)
        soak->text = soak->model.running;
    save(soak);
    if (takes_back)
        take_event(soak, "unchanged");
    else
        expect_reload(soak);
    check_frame(soak, false);
}

/* Saves that don't wait for each other. Any but the last may be broken. */
static void play_burst(struct soak *soak) {
    for (int left = 2 + roll(soak, LONGEST_BURST - 1); left--;) {
        memset(soak->text.flaws, 0, sizeof soak->text.flaws);
        edit_well(soak);
        if (left && roll(soak, 4) == 0)
            edit_in_flaw(&soak->text, &soak->dice, SYNTAX_ERROR + roll(soak, 3));
        save(soak);
        if (left && roll(soak, 4))
            usleep((useconds_t)roll(soak, LONGEST_GAP_US));
    }
    soak->bursts++;
    expect_all_is_in(soak, settle(soak));
    check_frame(soak, false);
}

static void play_episode(struct soak *soak) {
    int choice = roll(soak, 200);
    if (choice < 100)
        play_good_save(soak);
    else if (choice < 130)
        play_burst(soak);
    else if (choice < 160)
        play_crash(soak);
    else if (choice < 190)
        play_bad_save(soak, SYNTAX_ERROR + roll(soak, 3));
    else if (choice < 199)
        check_frame_at_breakpoint(soak);
    else
        play_bad_save(soak, SUSPENDED_LAYOUT); /* seldom, as Graft waits two seconds for the coroutine */
}

/* ---- The run ---- */

static long resident_mb(struct rig *rig, pid_t pid) {
    const char *pages = strchr(rig_read(rig, rig_format(rig, "/proc/%d/statm", pid)), ' ');
    return pages ? strtol(pages, NULL, 10) * sysconf(_SC_PAGESIZE) >> 20 : 0;
}

static void report(const struct soak *soak) {
    print_message("%d saves in %.0f s: %d bursts, %d reloads (%d moved data), %d failed, %d refused (%d for a worker), "
                  "%d crashes, %d breakpoints; the game has %ld MB, and Graft %ld\n",
                  soak->edits, (double)(uv_hrtime() - soak->started) / 1e9, soak->bursts, soak->generations,
                  soak->migrations, soak->failures, soak->refusals, soak->retries, soak->crashes, soak->breakpoints,
                  resident_mb(soak->rig, rig_game_pid(soak->rig)), resident_mb(soak->rig, soak->rig->graft_pid));
    fflush(stdout);
}

static int setting(const char *name, int otherwise) {
    const char *text = getenv(name);
    return text ? (int)strtol(text, NULL, 10) : otherwise;
}

GAME_TEST(the_game_agrees_with_its_model_after_every_edit, GCC | CLANG | DAP) {
    int edits = setting("GRAFT_SOAK_EDITS", DEFAULT_EDITS), seed = setting("GRAFT_SOAK_SEED", 1);
    struct soak soak = {.rig = rig, .dice = {.state = {rig->compiler, seed & 0xffff, seed >> 16 & 0xffff}}};
    sources_init(&soak.saved, rig);
    soak.model.running = soak.text = soak.saved;
    rig->flags = rig_format(rig, "-O%d", setting("GRAFT_SOAK_OPTIMIZE", 0));
    rig_start(rig);
    check_frame(&soak, false);

    soak.started = uv_hrtime();
    for (int next_report = EDITS_PER_REPORT; soak.edits < edits;) {
        if (soak.edits >= next_report) {
            report(&soak);
            next_report += EDITS_PER_REPORT;
        }
        rig_forget(rig);
        play_episode(&soak);
    }
    report(&soak);
    rig_quit(rig);
}
