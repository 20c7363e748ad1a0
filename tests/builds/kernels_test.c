/* Kernels and file systems that a test can't have. A library that is preloaded into Graft and the game acts as they do.
 */
#include "support/rig.h"

static void preload(struct rig *rig, const char *text) {
    rig_write(rig, "kernel.txt",
              rig_format(rig, "#define _GNU_SOURCE\n#include <sys/syscall.h>\n#include <unistd.h>\n%s", text));
    rig_shell(rig, 0, "cc -shared -fPIC -x c kernel.txt -o kernel.so");
    rig_write(rig, "graft",
              rig_format(rig, "#!/bin/sh\nLD_PRELOAD='%s' exec '%s' \"$@\"\n", rig_path(rig, "kernel.so"), rig->graft));
    rig->graft = rig_path(rig, "graft");
}

/* As with proc_mem.force_override=never, a write through /proc/PID/mem fails unless the page is writable. */
static const char no_forced_writes[] =
    "#include <errno.h>\n#include <fcntl.h>\n#include <stdio.h>\n"
    "static int is_writable(int pid, unsigned long address) {\n"
    "    char path[32], mode[8];\n"
    "    unsigned long start = 0, end = 0;\n"
    "    sprintf(path, \"/proc/%d/maps\", pid);\n"
    "    FILE *maps = fopen(path, \"re\");\n"
    "    while (end <= address && fscanf(maps, \"%lx-%lx %7s%*[^\\n]\", &start, &end, mode) == 3) {}\n"
    "    fclose(maps);\n"
    "    return start <= address && address < end && mode[1] == 'w';\n"
    "}\n"
    "ssize_t pwrite(int file, const void *bytes, size_t size, off_t at) {\n"
    "    char link[32], path[64] = \"\";\n"
    "    int pid;\n"
    "    sprintf(link, \"/proc/self/fd/%d\", file);\n"
    "    if (readlink(link, path, 63) > 0 && sscanf(path, \"/proc/%d/mem\", &pid) == 1 && !is_writable(pid, at))\n"
    "        return errno = EIO, -1;\n"
    "    return syscall(SYS_pwrite64, file, bytes, size, at);\n"
    "}\n"
    "ssize_t pwrite64(int, const void *, size_t, off_t) __attribute__((alias(\"pwrite\")));\n";

/* The frame boundary's hook goes into a read-only table, and the redirection into code. */
GAME_TEST(edits_go_in_where_forced_writes_are_forbidden, GCC) {
    preload(rig, no_forced_writes);
    rig->libs = "-lglfw -Wl,-z,relro,-z,now";
    rig_write(rig, "main.c",
              "#include \"frames.h\"\nvoid glfwPollEvents(void), frame(void);\n"
              "int main(void) {\n"
              "    for (enum frame_request request; (request = frame_request()) != FRAME_QUIT; glfwPollEvents())\n"
              "        if (request == FRAME_RUN) frame();\n"
              "}\n");
    rig_write(rig, "game.c",
              "#include <stdio.h>\nstatic struct { int count; } state;\n"
              "void frame(void) { printf(\"old %d\", ++state.count); }\n");
    rig_start(rig);
    expect_frame(rig, "old 1");
    rig_edit(rig, "game.c", "int count;", "double extra; int count;");
    rig_edit(rig, "game.c", "old", "new");
    expect_save(rig, "reloaded");
    expect_frame(rig, "new 2");
    rig_shell(rig, 1, "grep 'rwxp.*/game$' /proc/%d/maps", rig_game_pid(rig));
}

/* There is swap space, and mincore() says what it does of pages that are in it. */
static const char all_swapped_out[] = "#include <string.h>\n#include <sys/sysinfo.h>\n"
                                      "int mincore(void *start, size_t size, unsigned char *pages) {\n"
                                      "    memset(pages, 0, size / 4096);\n"
                                      "    return 0;\n"
                                      "}\n"
                                      "int sysinfo(struct sysinfo *system) {\n"
                                      "    int result = syscall(SYS_sysinfo, system);\n"
                                      "    system->totalswap = 1 << 30;\n"
                                      "    return result;\n"
                                      "}\n";

GAME_TEST(pointers_in_pages_that_are_not_resident_are_rewritten, GCC) {
    preload(rig, all_swapped_out);
    rig_write(rig, "game.c",
              "#include <stdio.h>\n#include <sys/mman.h>\n"
              "struct ship { int hp; } ship;\nstatic char *arena;\n"
              "void frame(void) {\n"
              "    if (!arena) {\n"
              "        arena = mmap(0, 1 << 26, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);\n"
              "        *(void **)(arena + (1 << 25)) = &ship;\n"
              "    }\n"
              "    printf(\"%d %d\", ++ship.hp, *(void **)(arena + (1 << 25)) == &ship);\n"
              "}\n");
    rig_start(rig);
    expect_frame(rig, "1 1");
    rig_edit(rig, "game.c", "int hp;", "int hp; char name[200];");
    expect_save(rig, "reloaded");
    expect_frame(rig, "2 1");
}

/* As on a Windows drive of WSL2: the file system is 9P, and a watch is accepted but never fires. */
static const char silent_mount[] = "#include <sys/inotify.h>\n#include <sys/vfs.h>\n"
                                   "int statfs(const char *path, struct statfs *system) {\n"
                                   "    int result = syscall(SYS_statfs, path, system);\n"
                                   "    system->f_type = 0x01021997;\n"
                                   "    return result;\n"
                                   "}\n"
                                   "int inotify_add_watch(int file, const char *path, uint32_t mask) {\n"
                                   "    return syscall(SYS_inotify_add_watch, file, path, IN_DELETE_SELF);\n"
                                   "}\n";

GAME_TEST(saves_are_noticed_where_inotify_is_silent, GCC) {
    preload(rig, silent_mount);
    rig_write(rig, "src/game.c", "#include <stdio.h>\nint bonus(void);\nvoid frame(void) { printf(\"%d\", 1); }\n");
    rig_start(rig);
    rig_edit(rig, "src/game.c", ", 1", ", 2");
    expect_save(rig, "reloaded");
    expect_frame(rig, "2");
    rig_set_text(rig, "src/bonus.c", "int bonus(void) { return 7; }\n");
    expect_save(rig, "reloaded");
    rig_edit(rig, "src/game.c", ", 2", ", bonus()");
    rig_save_by_rename(rig);
    expect_event(rig, "reloaded");
    expect_frame(rig, "7");
}
