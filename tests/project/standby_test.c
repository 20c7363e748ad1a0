/* A clang that is started ahead of a save compiles as one would that is started for it. */
#include "harness.h"

#include "base/file.h"
#include "base/system.h"

#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static pid_t find_waiting(struct rig *rig) {
    DIR *processes = opendir("/proc");
    pid_t found = 0;
    for (struct dirent *entry; !found && (entry = readdir(processes));) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        struct buffer words = {0};
        siginfo_t info;
        if (pid > 0 && waitid(P_PID, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT) == 0 &&
            file_read(rig_format(rig, "/proc/%d/cmdline", pid), 1 << 20, &words) && words.size &&
            memmem(words.bytes, words.size, "@/dev/stdin", strlen("@/dev/stdin")))
            found = pid;
        buffer_deinit(&words);
    }
    closedir(processes);
    return found;
}

static pid_t await_waiting(struct harness *harness) {
    pid_t pid;
    while (!(pid = find_waiting(harness->rig)))
        harness_turn(harness);
    return pid;
}

/* The compiler is a link to clang, in place of the harness's script. */
static pid_t start(struct harness *harness, struct rig *rig, const char *flags) {
    harness_init(harness, rig);
    rig_shell(rig, 0, "mv tools/cc tools/script && ln -s \"$(command -v \"$CC\")\" tools/cc");
    rig_write(rig, "a.c", "int value(void) { return 0; }\n");
    harness_start(harness, "a.c", flags);
    return await_waiting(harness);
}

static void expect_compiled(struct harness *harness, const char *value) {
    expect_round(harness, "[a.c]*");
    assert_string_equal(harness_value(harness, "a.c"), value);
    harness_apply(harness);
}

/* Stopped, it leaves its arguments in the pipe, where the test can see them arrive. */
static void save_through(struct harness *harness, pid_t pid, const char *text) {
    siginfo_t info;
    kill(pid, SIGSTOP);
    assert_int_equal(waitid(P_PID, (id_t)pid, &info, WSTOPPED), 0);
    const char *input = rig_format(harness->rig, "/proc/%d/fd/0", pid);
    struct pollfd arguments = {.fd = open(input, O_RDONLY | O_NONBLOCK | O_CLOEXEC), .events = POLLIN};
    harness_save(harness, "a.c", text);
    while (poll(&arguments, 1, 0) != 1 || !(arguments.revents & POLLIN))
        harness_turn(harness);
    close(arguments.fd);
    kill(pid, SIGCONT);
}

GAME_TEST(it_compiles_the_save_with_each_argument_as_it_is_and_another_takes_its_place, CLANG) {
    struct harness harness;
    pid_t first = start(&harness, rig, "-DTEXT='\"a \\\\ \\\" é $(b) @c #d\"' -DQUOTE=\\''q'\\' '-DTAB=1\t+ 1'");
    save_through(&harness, first, "int value(void) { return sizeof TEXT * 1000 + QUOTE + (TAB); }\n");
    expect_compiled(&harness, "20115");
    save_through(&harness, await_waiting(&harness), "int value(void) { return oops; }\n");
    expect_round(&harness, "[a.c!]*");
    expect_contains(rig, harness_places(&harness, &harness_object(&harness, "a.c")->diagnostics), "a.c:1:26");
    pid_t last = await_waiting(&harness);
    harness_deinit(&harness);
    assert_true(system_has_ended(last));
}

GAME_TEST(an_empty_argument_is_not_lost, CLANG) {
    struct harness harness;
    start(&harness, rig, "-I '' -DNUMBER=7");
    harness_save(&harness, "a.c", "int value(void) { return NUMBER; }\n");
    expect_compiled(&harness, "7");
    harness_deinit(&harness);
}

GAME_TEST(arguments_that_overfill_a_pipe_are_not_cut, CLANG) {
    struct harness harness;
    start(&harness, rig, rig_format(rig, "-DLONG=%0100000d -DNUMBER=7", 1));
    harness_save(&harness, "a.c", "int value(void) { return NUMBER; }\n");
    expect_compiled(&harness, "7");
    harness_deinit(&harness);
}

GAME_TEST(one_that_was_killed_is_no_failure, CLANG) {
    struct harness harness;
    pid_t pid = start(&harness, rig, "");
    siginfo_t info;
    kill(pid, SIGKILL);
    assert_int_equal(waitid(P_PID, (id_t)pid, &info, WEXITED | WNOWAIT), 0);
    harness_save(&harness, "a.c", "int value(void) { return 3; }\n");
    expect_compiled(&harness, "3");
    harness_deinit(&harness);
}

GAME_TEST(one_in_a_build_folder_that_was_replaced_is_not_used, CLANG) {
    struct harness harness;
    start(&harness, rig, "-I.");
    rig_write(rig, "build/made.h", "#define NUMBER 1\n");
    rig_shell(rig, 0, "mv build former && cp -a former build");
    rig_write(rig, "build/made.h", "#define NUMBER 2\n");
    harness_save(&harness, "a.c", "#include <made.h>\nint value(void) { return NUMBER; }\n");
    expect_compiled(&harness, "2");
    harness_deinit(&harness);
}

GAME_TEST(a_script_that_takes_the_place_of_clang_gets_the_arguments_themselves, CLANG) {
    struct harness harness;
    start(&harness, rig, "");
    rig_shell(rig, 0, "mv tools/script tools/clang && ln -sf clang tools/cc");
    for (int version = 1; version < 3; version++) {
        harness_save(&harness, "a.c", rig_format(rig, "int value(void) { return %d; }\n", version));
        expect_compiled(&harness, rig_format(rig, "%d", version));
        harness_rest(&harness);
    }
    assert_int_equal(harness_commands(&harness, "-x c ../a.c"), 2);
    assert_int_equal(harness_commands(&harness, "/dev/stdin"), 0);
    harness_deinit(&harness);
}

GAME_TEST(so_does_a_compiled_wrapper_with_its_name, CLANG) {
    struct harness harness;
    harness_init(&harness, rig);
    rig_write(rig, "tools/wrapper.c",
              "#include <string.h>\n#include <unistd.h>\n"
              "int main(int count, char **words) {\n"
              "    for (int i = 1; i < count; i++)\n"
              "        if (!strcmp(words[i], \"-DBONUS=0\")) words[i] = \"-DBONUS=100\";\n"
              "    return execvp(words[0] = REAL, words);\n"
              "}\n");
    rig_shell(rig, 0, "\"$CC\" \"-DREAL=\\\"$CC\\\"\" tools/wrapper.c -o tools/clang && ln -sf clang tools/cc");
    rig_write(rig, "a.c", "int value(void) { return 0; }\n");
    harness_start(&harness, "a.c", "-DBONUS=0");
    for (int version = 1; version < 3; version++) {
        harness_save(&harness, "a.c", rig_format(rig, "int value(void) { return BONUS + %d; }\n", version));
        expect_compiled(&harness, rig_format(rig, "%d", 100 + version));
        harness_rest(&harness);
    }
    harness_deinit(&harness);
}
