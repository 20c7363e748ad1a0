/* The demo picks one of three ways, by whether there is a display and a `code`. */
#include "checkout.h"

#include <stdlib.h>

/* One wait here is a whole demo, with its builds. */
__attribute__((constructor)) static void allow_longer_waits(void) {
    setenv("GRAFT_TEST_WAIT_S", "300", false);
}

#define DEMO "env -u DISPLAY -u WAYLAND_DISPLAY GRAFT_BUILD='" GRAFT_BUILD_FOLDER "' "
/* The dummy driver never opens the display that is named. */
#define DISPLAY "DISPLAY=none SDL_VIDEODRIVER=dummy "

GAME_TEST(with_no_display_it_edits_a_copy, GCC | CLANG) {
    checkout_copy(rig);
    const char *output = rig_shell(rig, 0, "mkdir tmp && " DEMO "TMPDIR=\"$ROOT/tmp\" scripts/demo");
    expect_contains(rig, output, "bpm=64 ");
    expect_contains(rig, output, "bpm=150 ");
    expect_contains(rig, output, "undeclared");
    expect_contains(rig, output, "cell_bytes=72 ");
    expect_contains(rig, output, "cell_bytes=80 ");
    rig_shell(rig, 0, "diff -r -x build samples '%s/samples' && ! ls tmp | grep graft-demo", GRAFT_SOURCE_FOLDER);

    /* The red cells have turned blue. */
    const char *count_blue = "od -An -v -j54 -w3 -tu1 '" GRAFT_BUILD_FOLDER "/demo/%s.bmp' | "
                             "awk '$1 > 140 && $3 < 60 { blue++ } END { print (blue > 20000 ? \"many\" : blue + 0) }'";
    assert_string_equal(rig_shell(rig, 0, count_blue, "before"), "0\n");
    assert_string_equal(rig_shell(rig, 0, count_blue, "after"), "many\n");
}

GAME_TEST(with_only_a_display_it_runs_pulse_for_any_editor, GCC) {
    checkout_copy(rig);
    checkout_hide_programs(rig, "code");
    const char *output =
        rig_shell(rig, 0,
                  ": >log; " DEMO DISPLAY "PATH=\"$ROOT/bin\" scripts/demo >log 2>&1 & demo=$!\n"
                  "await() { until grep -qi \"$1\" log; do kill -0 $demo || { cat log; exit 1; }; sleep 0.05; done; }\n"
                  "await 'save a source file'\n"
                  "sed -i s/0xe8323c/0x2fa8ff/ samples/pulse/red_cell.c\n"
                  "await 'reloaded'\n"
                  "kill $demo; wait $demo || true; cat log");
    expect_contains(rig, output, "Starting pulse");
    expect_contains(rig, output, "red_cell.c");
}

/* This `code` only records its calls. The editor test installs the same package in a real VS Code, and presses F5. */
GAME_TEST(with_code_it_installs_the_extension_and_opens_pulse, GCC) {
    rig_write(rig, "bin/code",
              "#!/bin/sh\n"
              "echo \"code $*\"\n"
              "[ \"$1\" != --install-extension ] || unzip -l \"$2\"\n");
    const char *output =
        rig_shell(rig, 0, DEMO DISPLAY "PATH=\"$ROOT/bin:$PATH\" '%s/scripts/demo'", GRAFT_SOURCE_FOLDER);
    expect_contains(rig, output, "code --install-extension " GRAFT_BUILD_FOLDER "/graft-linux-x64.vsix");
    expect_contains(rig, output, "/bin/graft\n");
    expect_contains(rig, output, "/samples/pulse/red_cell.c\n");
    expect_contains(rig, output, "press F5");
}
