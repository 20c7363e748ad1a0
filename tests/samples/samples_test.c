/* The samples build, reload, and hold nothing of Graft in a release. The demo's tour puts pulse through more. */
#include "checkout.h"

#include <string.h>

static void build_sample(struct rig *rig, const char *name, const char *options) {
    rig_write(rig, "build.sh",
              rig_format(rig,
                         "#!/bin/sh\ncmake -S samples/%s -B out -DCMAKE_C_FLAGS=-Werror %s && cmake --build out -j2",
                         name, options));
    rig_build(rig);
    rig->program = rig_format(rig, "out/%s", name);
    rig->database = "out/compile_commands.json";
}

#define WITH_GRAFT "-DCMAKE_PREFIX_PATH='" GRAFT_BUILD_FOLDER "'"

static void expect_no_trace(struct rig *rig, const char *files) {
    assert_string_equal(rig_shell(rig, 1, "cd out && grep -ailE 'libgraft|graft_|patchable' %s", files), "");
}

/* The last line of a short run. */
static const char *run_pulse(struct rig *rig) {
    return rig_shell(rig, 0, "SDL_VIDEODRIVER=dummy out/pulse --pause-at 5 --frames 15 --report -");
}

GAME_TEST(minimal_goes_on_counting_with_its_new_look, GCC | CLANG) {
    checkout_copy(rig);
    build_sample(rig, "minimal", WITH_GRAFT);
    rig_start(rig);
    expect_terminal(rig, "    2 |  o ");
    expect_edit(rig, "samples/minimal/main.c", "\"o\"", "\"(@)\"", "reloaded");
    const char *output = expect_terminal(rig, "(@)");
    assert_null(strstr(strstr(output, "    2 |") + 1, "    1 |"));
}

GAME_TEST(a_sample_finds_the_build_folder_of_its_checkout, GCC) {
    checkout_copy(rig);
    rig_shell(rig, 0, "mkdir -p build && cd '%s' && ln -s \"$PWD\"/lib \"$PWD\"/include \"$ROOT\"/build",
              GRAFT_BUILD_FOLDER);
    build_sample(rig, "minimal", "");
    expect_contains(rig, rig_shell(rig, 0, "readelf --dynamic out/minimal"), "libgraft");
}

GAME_TEST(a_debug_build_without_graft_says_what_to_do, GCC) {
    checkout_copy(rig);
    expect_contains(rig, rig_shell(rig, 1, "cmake -S samples/minimal -B out -DCMAKE_DISABLE_FIND_PACKAGE_Graft=ON"),
                    "Graft was not found");
}

GAME_TEST(a_release_of_minimal_holds_no_trace, GCC) {
    checkout_copy(rig);
    build_sample(rig, "minimal", WITH_GRAFT " -DCMAKE_BUILD_TYPE=Release");
    expect_no_trace(rig, "minimal");
}

GAME_TEST(a_release_of_breakout_needs_no_graft_and_holds_no_trace, GCC) {
    checkout_copy(rig);
    build_sample(rig, "breakout", "-DCMAKE_DISABLE_FIND_PACKAGE_Graft=ON -DCMAKE_BUILD_TYPE=Release");
    expect_no_trace(rig, "breakout");
}

static const char breakout[] = "samples/breakout/main.c";

/* The first edit makes breakout print its state when the ball is low, and play as fast as it can. */
static void start_breakout(struct rig *rig) {
    checkout_copy(rig);
    build_sample(rig, "breakout", WITH_GRAFT);
    rig_write(rig, "start", "#!/bin/sh\nSDL_VIDEODRIVER=dummy exec out/breakout\n");
    rig->program = "./start";
    rig_start(rig);
    expect_edit(
        rig, breakout, "SDL_Delay(16);",
        "if (y > 400)\n"
        "    fprintf(stderr, \"speed=%g width=%d size=%zu scored=%d rich=%d\\n\", speed, paddle.w, sizeof *bricks,\n"
        "            score > 0, score > 1000);",
        "reloaded");
    expect_terminal(rig, "speed=5 width=90 size=24 scored=1 rich=0");
}

static void save_breakout(struct rig *rig, const char *old, const char *replacement) {
    expect_edit(rig, breakout, old, replacement, "reloaded");
    expect_no_diagnostic(rig, .severity = "warning");
}

GAME_TEST(breakout_takes_the_edits_that_its_readme_suggests, GCC | CLANG) {
    start_breakout(rig);
    save_breakout(rig, "dy = -dy;", "");
    save_breakout(rig, "speed = 5", "speed = 9");
    save_breakout(rig, ".w = 90", ".w = 200");
    expect_terminal(rig, "speed=9 width=200 size=24 scored=1");

    rig_edit(rig, breakout, "int score = 0;", "int score = 0;\nint combo = 1000;");
    save_breakout(rig, "score += 1;", "score += ++combo;");
    expect_terminal(rig, "rich=1");

    rig_edit(rig, breakout, "    bool broken;", "    int hits;\n    bool broken;");
    save_breakout(rig, "broken = true;", "broken = ++bricks[i].hits >= 2;");
    expect_terminal(rig, "speed=9 width=200 size=28 scored=1 rich=1");

    save_breakout(rig, "++combo;", "combo / steering;");
    expect_event(rig, "crashed");
    rig_edit(rig, breakout, "speed=", "mended=");
    save_breakout(rig, "combo / steering;", "combo;");
    expect_terminal(rig, "mended=9 width=200 size=28 scored=1 rich=1");

    expect_edit(rig, breakout, "\"Breakout\"", "\"Bricks\"", "reloaded|refused");
    expect_diagnostic(rig, .code = "setup-not-rerun", .file = breakout, .at = "SDL_CreateWindow");
}

GAME_TEST(a_release_of_pulse_needs_no_graft_and_holds_no_trace, GCC | CLANG) {
    checkout_copy(rig);
    build_sample(rig, "pulse", "-DCMAKE_DISABLE_FIND_PACKAGE_Graft=ON -DCMAKE_BUILD_TYPE=Release");
    expect_no_trace(rig, "pulse libengine.so virus.so");
    expect_contains(rig, run_pulse(rig), "frame=15 step=5 bpm=64 red=72 white=4 virus=7 ");
    expect_contains(rig, rig_shell(rig, 2, "out/pulse --frames soon"), "Usage: pulse");
    rig_shell(rig, 0, "rm out/virus.so");
    expect_contains(rig, run_pulse(rig), "going on without viruses");
}

GAME_TEST(pulse_keeps_its_cells_when_every_unit_is_reloaded, GCC | DAP) {
    checkout_copy(rig);
    build_sample(rig, "pulse", WITH_GRAFT);
    rig->launch_fields = "'args': ['--pause-at', '5', '--report', 'status'], 'env': ['SDL_VIDEODRIVER=dummy']";
    rig_start_with(rig, "status", "");
    const char *next_places = "tail -n 0 -f status | sed -n 's/.*places=//;2{p;q}'";
    const char *before = rig_shell(rig, 0, "%s", next_places);

    rig_request(rig, "graft/reload", "'all': true");
    expect_event(rig, "reloaded");
    expect_no_diagnostic(rig, .severity = "error");
    assert_string_equal(rig_shell(rig, 0, "%s", next_places), before);

    const char *modules = rig_graft(rig, 0, "status");
    expect_contains(rig, modules, "engine");
    expect_contains(rig, modules, "virus");
}

GAME_TEST(pulse_keeps_its_cells_when_they_gain_a_field, GCC | CLANG | DAP) {
    checkout_copy(rig);
    build_sample(rig, "pulse", WITH_GRAFT);
    rig->launch_fields = "'args': ['--pause-at', '5', '--report', 'status'], 'env': ['SDL_VIDEODRIVER=dummy']";
    rig_start_with(rig, "status", "");
    const char *next_cells = "tail -n 0 -f status | sed -n 's/.*cell_bytes=//;2{p;q}'";
    const char *before = rig_shell(rig, 0, "%s", next_cells);

    rig_edit(rig, "samples/pulse/engine/world.h", "    enum species species;\n",
             "    double armor;\n    enum species species;\n");
    expect_contains(rig, pick_text(expect_save(rig, "reloaded"), "message"), "cell 72 → 80 bytes: added armor");
    assert_string_equal(rig_shell(rig, 0, "%s", next_cells), rig_format(rig, "80%s", strchr(before, ' ')));
}

static void save_asset(struct rig *rig, const char *name, const char *old, const char *replacement) {
    expect_edit(rig, rig_format(rig, "samples/engine/assets/%s", name), old, replacement, "assets");
}

static void expect_dependents_to_reload(struct rig *rig) {
    save_asset(rig, "night.palette", "b 4a5070", "x 4a5070");
    expect_diagnostic(rig, .file = "samples/engine/assets/house.sprite", .at = "rr..b", .message = "no colour `b`");
    save_asset(rig, "night.palette", "x 4a5070", "b 123456");
    expect_terminal(rig, "assets=4 tiles=458 color=123456");
    assert_null(strstr(rig_graft(rig, 0, "status"), "asset-error"));
    save_asset(rig, "village.level", "tree.sprite", "# tree.sprite");
    expect_terminal(rig, "assets=3 tiles=328 color=123456");
}

GAME_TEST(the_components_of_engine_gain_a_member_and_a_virtual_and_its_assets_reload, GCC | CLANG) {
    checkout_copy(rig);
    build_sample(rig, "engine", WITH_GRAFT " -DCMAKE_CXX_FLAGS=-Werror");
    rig_write(rig, "start", "#!/bin/sh\nSDL_VIDEODRIVER=dummy exec out/engine --report\n");
    rig->program = "./start";
    rig_start(rig);
    expect_terminal(rig, "drops=200x32 planets=7x40");
    rig_edit(rig, "samples/engine/engine.h", "    virtual ~Moving() = default;\n",
             "    virtual int charm() const { return int(nickname.size()); }\n"
             "    virtual ~Moving() = default;\n"
             "    std::string nickname = \"five!\";\n");
    expect_edit(rig, "samples/engine/engine.h", "std::to_string(sizeof(Component))",
                "std::to_string(sizeof(Component)) + \"/\" + std::to_string(components.back().charm())", "reloaded");
    expect_terminal(rig, "drops=200x64/5 planets=7x72/5");
    expect_dependents_to_reload(rig);
}
