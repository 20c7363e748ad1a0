/* How the scripts get what is missing, on systems made up of stand-ins for apt and sudo. Nothing is installed. */
#include "checkout.h"

#include <string.h>

/* `offered` is a shell pattern of packages, and `user` an id. */
static void make_system(struct rig *rig, const char *hidden, const char *offered, int user) {
    checkout_copy(rig);
    checkout_hide_programs(rig, rig_format(rig, "apt-get apt-cache sudo id %s", hidden));
    rig_write(rig, "bin/id", rig_format(rig, "#!/bin/sh\necho %d\n", user));
    rig_write(rig, "bin/sudo", "#!/bin/sh\nprintf 'sudo '\nexec \"$@\"\n");
    if (!offered)
        return;
    rig_write(rig, "bin/apt-get", "#!/bin/sh\nshift 3\necho \"apt-get $*\"\n");
    rig_write(rig, "bin/apt-cache",
              rig_format(rig,
                         "#!/bin/sh\ncase $2 in %s) echo '  Candidate: 18.1';; *) echo '  Candidate: (none)';; esac\n",
                         offered));
}

static const char *run(struct rig *rig, int status, const char *steps) {
    return rig_shell(rig, status,
                     "PATH=\"$ROOT/bin\" XDG_CACHE_HOME=\"$ROOT/cache\" NODEJS_ORG_MIRROR=\"file://$ROOT/mirror\" "
                     "bash -euo pipefail -c '. scripts/lib/tools.sh; %s'",
                     steps);
}

GAME_TEST(only_what_is_missing_is_installed, GCC) {
    make_system(rig, "ninja lldb-dap*", "ninja-build|lldb-18", 0);
    assert_string_equal(run(rig, 0, "need_program gcc; install_missing"), "");
    const char *output = run(rig, 0, "need_build_tools; need_lldb_dap; install_missing");
    expect_contains(rig, output, "apt-get install ninja-build lldb-18\n");
    assert_null(strstr(output, "sudo"));
}

GAME_TEST(a_user_goes_through_sudo_or_is_told_what_to_run, GCC) {
    make_system(rig, "cmake", "*", 1000);
    expect_contains(rig, run(rig, 0, "need_build_tools; install_missing"), "sudo apt-get install cmake\n");
    rig_shell(rig, 0, "rm bin/sudo");
    const char *output = run(rig, 1, "need_build_tools; install_missing");
    expect_contains(rig, output, "Run this as root");
    expect_contains(rig, output, "install cmake\n");
}

GAME_TEST(without_apt_it_is_listed, GCC) {
    make_system(rig, "cmake ninja", NULL, 1000);
    const char *output = rig_shell(rig, 1, "PATH=\"$ROOT/bin\" scripts/demo --tour");
    expect_contains(rig, output, "(on Debian: cmake)");
    expect_contains(rig, output, "(on Debian: ninja-build)");
    expect_contains(rig, output, "your system's package manager");
}

GAME_TEST(a_release_without_lldb_dap_is_told_where_to_get_it, GCC) {
    make_system(rig, "lldb-dap*", "lldb-15", 0);
    expect_contains(rig, run(rig, 1, "need_lldb_dap"), "install lldb-19");
}

GAME_TEST(the_oldest_libclang_that_will_do_is_installed, GCC) {
    const char *steps = "has_libclang() { false; }; need_libclang; install_missing";
    make_system(rig, "", "libclang-18-dev|libclang-2[01]-dev", 0);
    assert_string_equal(run(rig, 0, "need_libclang; install_missing"), "");
    expect_contains(rig, run(rig, 0, steps), "apt-get install libclang-20-dev\n");
    rig_shell(rig, 0, "sed -i 's/|libclang-2.01.-dev//' bin/apt-cache");
    expect_contains(rig, run(rig, 1, steps), "https://apt.llvm.org");
}

GAME_TEST(an_old_node_is_replaced_from_a_checked_download, GCC) {
    make_system(rig, "node npm", "*", 0);
    rig_write(rig, "release/bin/node", "#!/bin/sh\necho the downloaded node\n");
    run(rig, 0,
        "name=node-v$node_version-linux-x64; mv release $name; mkdir -p mirror/v$node_version; cd mirror/v*; "
        "tar -C ../.. -czf $name.tar.gz $name; sha256sum *.gz >SHASUMS256.txt; cp *.gz ../good; echo >>$name.tar.gz");
    expect_contains(rig, run(rig, 1, "provide_node"), "could not be downloaded");
    assert_string_equal(rig_shell(rig, 0, "ls cache/graft-tests"), "");

    rig_shell(rig, 0, "mv mirror/good mirror/v*/*.gz");
    expect_contains(rig, run(rig, 0, "provide_node; node"), "the downloaded node");
    assert_string_equal(run(rig, 0, "rm -r mirror; provide_node; node"), "the downloaded node\n");
}
