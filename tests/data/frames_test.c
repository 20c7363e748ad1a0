/* Objects that are held by stack frames and by other threads. */
#include "support/rig.h"

static void start_with_main(struct rig *rig, const char *header, const char *main) {
    rig_write(rig, "world.h", "struct world {\n    int level;\n    int score;\n};\n");
    rig_write(rig, "api.h", "struct world; struct world *create(void); void play(struct world *world);\n");
    rig_write(rig, "game.c",
              "#include <stdio.h>\n#include <stdlib.h>\n#include \"world.h\"\n"
              "struct world *create(void) { struct world *w = calloc(1, sizeof *w); w->level = 3; return w; }\n"
              "void play(struct world *world) { printf(\"%d %d\", world->level, ++world->score); }\n");
    rig_start_with(
        rig, "main.c",
        rig_format(rig, "#include <graft.h>\n#include \"frames.h\"\n#include \"api.h\"\n%s\n%s\n", header, main));
    expect_frame(rig, "3 1");
}

static void expect_two_migrations(struct rig *rig) {
    expect_applied(rig, "world.h", "int level;", "long seed; int level;", "3 2");
    expect_applied(rig, "world.h", "long seed;", "char name[40];", "3 3");
    rig_quit(rig);
}

static void expect_refusal(struct rig *rig, const char *words) {
    expect_edit(rig, "world.h", "int level;", "long seed; int level;", "refused");
    expect_diagnostic(rig, .code = "layout-in-frame", .file = "world.h", .at = "seed", .message = words);
    expect_frame(rig, "3 2");
}

static const char *const owner = "int main(void) { struct world *world = create(); while (next_frame()) play(world); }";

GAME_TEST(a_local_of_main_follows_again_and_again, GCC | CLANG | RUN | DAP) {
    start_with_main(rig, "#include \"world.h\"", owner);
    expect_two_migrations(rig);
}

GAME_TEST(a_local_in_a_register_follows, GCC | CLANG) {
    rig->flags = "-O2";
    start_with_main(rig, "#include \"world.h\"", owner);
    expect_two_migrations(rig);
}

GAME_TEST(a_pointer_to_an_opaque_struct_follows, GCC | CLANG) {
    start_with_main(rig, "", owner);
    expect_two_migrations(rig);
}

GAME_TEST(locals_that_hold_nothing_yet_are_ignored, GCC | CLANG) {
    start_with_main(rig, "#include \"world.h\"\n#include <stdlib.h>",
                    "int main(void) {\n"
                    "    struct world *world = create(), *unset, *freed = create();\n"
                    "    free(freed);\n"
                    "    while (next_frame())\n"
                    "        play(world);\n"
                    "    struct world *later = world;\n"
                    "    free(later);\n"
                    "}");
    expect_two_migrations(rig);
}

/* What an uninitialized local holds depends on the machine, so this game fills locals with each kind of value that
 * calls leave behind. */
GAME_TEST(uninitialized_locals_that_hold_what_earlier_calls_left_are_ignored, GCC | CLANG | RUN | DAP) {
    start_with_main(
        rig,
        "#include <errno.h>\n#include <link.h>\n#include <pthread.h>\n#include <stdio.h>\n#include \"world.h\"\n"
        "struct scene { struct world *worlds[8]; };",
        "int main(void) {\n"
        "    struct world *world = create(), *unset[256] = {(void *)&errno, (void *)main, (void *)puts, (void "
        "*)stdout,\n"
        "        (void *)graft_poll, (void *)_DYNAMIC, (void *)pthread_self(), (void *)_r_debug.r_map};\n"
        "    struct scene *scene = (void *)stdout;\n"
        "    int count = 8;\n"
        "    for (struct link_map *map = _r_debug.r_map; map; map = map->l_next)\n"
        "        unset[count++] = (void *)map, unset[count++] = (void *)map->l_ld;\n"
        "    while (next_frame()) play(world);\n"
        "}");
    expect_two_migrations(rig);
}

GAME_TEST(a_local_that_points_into_a_mapping_of_the_game_s_is_refused, GCC | CLANG) {
    start_with_main(
        rig, "#include <sys/mman.h>\n#include \"world.h\"",
        "int main(void) {\n"
        "    struct world *world = create();\n"
        "    struct world *mapped = mmap(0, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);\n"
        "    while (next_frame()) play(world);\n"
        "}");
    expect_edit(rig, "world.h", "int level;", "long seed; int level;", "refused");
    expect_note(rig, expect_diagnostic(rig, .code = "layout-untyped"), .file = "main.c", .at = "*mapped",
                .message = "initialize it");
    expect_frame(rig, "3 2");
}

static void expect_untyped_refusal(struct rig *rig) {
    expect_edit(rig, "world.h", "int level;", "long seed; int level;", "refused");
    expect_diagnostic(rig, .code = "layout-untyped", .file = "world.h", .at = "seed");
    expect_frame(rig, "3 2");
}

/* libz stands for an engine that is installed without debug info. */
GAME_TEST(a_local_that_points_at_the_data_of_an_installed_library_is_refused, GCC | CLANG) {
    start_with_main(
        rig, "#include <dlfcn.h>\n#include \"world.h\"",
        "int main(void) {\n"
        "    void *(*find_table)(void) = (void *(*)(void))dlsym(dlopen(\"libz.so.1\", RTLD_NOW), \"get_crc_table\");\n"
        "    struct world *world = create(), *theirs = find_table();\n"
        "    while (theirs && next_frame()) play(world);\n"
        "}");
    expect_untyped_refusal(rig);
}

GAME_TEST(a_local_that_points_beside_the_dynamic_linker_s_data_in_a_custom_heap_is_refused, GCC | CLANG) {
    rig_write(
        rig, "heap.c",
        "#include <string.h>\n#include <sys/mman.h>\n"
        "static char *base; static _Atomic size_t used;\n"
        "void turn_page(void) { used = (used | 4095) + 1; }\n"
        "void *malloc(size_t size) {\n"
        "    if (!base) base = mmap(0, 1 << 26, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);\n"
        "    size_t room = (size + 15) & ~15ul;\n"
        "    return base + (used += room) - room;\n"
        "}\n"
        "void free(void *block) {}\n"
        "void *calloc(size_t count, size_t size) { return malloc(count * size); }\n"
        "void *realloc(void *old, size_t size) { return old ? memmove(malloc(size), old, size) : malloc(size); }\n");
    start_with_main(rig, "#include <dlfcn.h>\n#include \"world.h\"\nvoid turn_page(void);",
                    "int main(void) {\n"
                    "    turn_page();\n"
                    "    struct world *world = create();\n"
                    "    void *library = dlopen(\"libz.so.1\", RTLD_NOW);\n"
                    "    while ((size_t)library / 4096 == (size_t)world / 4096 && next_frame()) play(world);\n"
                    "}");
    expect_untyped_refusal(rig);
}

GAME_TEST(other_threads_hold_pointers_too, GCC | CLANG) {
    start_with_main(rig, "#include <pthread.h>\n#include <semaphore.h>\n#include <stdlib.h>",
                    "static sem_t go, done; static _Thread_local struct world *mine; static volatile int over;\n"
                    "static void *work(void *unused) { for (mine = create();; sem_post(&done)) { while (sem_wait(&go)) "
                    "{} play(mine); } }\n"
                    "static void *churn(void *unused) { for (unsigned i = 0; !over; i++) { free(malloc(3000)); if (i % "
                    "99 == 0) usleep(50); } return 0; }\n"
                    "int main(void) {\n"
                    "    pthread_t a, b;\n"
                    "    sem_init(&go, 0, 0), sem_init(&done, 0, 0);\n"
                    "    pthread_create(&a, 0, work, 0), pthread_create(&b, 0, churn, 0);\n"
                    "    while (next_frame()) { sem_post(&go); while (sem_wait(&done)) {} }\n"
                    "    over = 1;\n"
                    "}");
    expect_two_migrations(rig);
}

/* The head of a main() that can't go on in new code. */
#define STUCK_MAIN "int main(int argc, char **argv) {\n    char of_variable_length[argc];\n"

GAME_TEST(an_object_on_the_stack_of_main_follows, GCC | CLANG) {
    start_with_main(
        rig, "#include \"world.h\"",
        "int main(void) {\n    struct world world = {.level = 3};\n    while (next_frame()) play(&world);\n}");
    expect_two_migrations(rig);
}

GAME_TEST(an_object_on_the_stack_of_a_main_that_keeps_its_old_code_is_refused, GCC | CLANG) {
    start_with_main(rig, "#include \"world.h\"",
                    STUCK_MAIN "    struct world world = {.level = 3};\n    while (next_frame()) play(&world);\n}");
    expect_refusal(rig, "main() holds world by value");
}

GAME_TEST(an_old_main_that_uses_a_field_through_an_extern_pointer_is_refused, GCC | CLANG) {
    rig_write(rig, "globals.c", "#include \"world.h\"\nstruct world *shared;\n");
    start_with_main(rig, "#include \"world.h\"\nextern struct world *shared;",
                    STUCK_MAIN "shared = create(); while (next_frame() && shared->level) play(shared); }");
    expect_refusal(rig, "main() is running code");
}

GAME_TEST(an_edited_old_main_that_does_not_include_the_header_blocks_nothing, GCC | CLANG) {
    start_with_main(rig, "", STUCK_MAIN "struct world *world = create(); while (next_frame()) play(world); }");
    rig_edit(rig, "main.c", "play(world);", "play(world), puts(\"later\");");
    expect_edit(rig, "world.h", "int level;", "long seed; int level;", "reloaded");
    expect_diagnostic(rig, .code = "running-function", .file = "main.c");
    expect_frame(rig, "3 2");
}

GAME_TEST(an_old_main_that_included_the_header_when_it_was_called_is_refused, GCC | CLANG) {
    start_with_main(rig, "#include \"world.h\"",
                    STUCK_MAIN "struct world *w = create(); while (next_frame() && w->level) play(w); }");
    rig_await_prepared(rig);
    rig_edit(rig, "main.c", "#include \"world.h\"", "");
    rig_edit(rig, "main.c", " && w->level", "");
    expect_refusal(rig, "main() is running code");
}

GAME_TEST(a_unit_that_cannot_be_recompiled_is_refused, GCC) {
    rig_write(rig, "build.sh",
              "mkdir -p build && $CC $FLAGS *.c -o build/game $LIBS &&\n"
              "echo \"[{\\\"directory\\\": \\\"$ROOT\\\", \\\"file\\\": \\\"game.c\\\",\n"
              "        \\\"command\\\": \\\"$CC $FLAGS -c game.c\\\"}]\" > build/compile_commands.json\n");
    rig_write(rig, "vendor.c", "#include \"world.h\"\nint level_of(struct world *world) { return world->level; }\n");
    start_with_main(rig, "", owner);
    expect_edit(rig, "world.h", "int level;", "long seed; int level;", "refused");
    expect_diagnostic(rig, .code = "layout-not-shared", .message = "vendor.c");
    expect_frame(rig, "3 2");
}

GAME_TEST(each_thread_keeps_its_own_copy_of_a_thread_local, GCC | CLANG) {
    rig_write(rig, "game.c",
              "#include <stdio.h>\n"
              "static _Thread_local struct { int calls; } mine = {.calls = 10};\n"
              "void count(int step) { printf(\"%d \", mine.calls += step); }\n");
    rig_start_main(
        rig, "#include <pthread.h>\n#include <semaphore.h>\n"
             "void count(int step); static sem_t go, done;\n"
             "static void *stay(void *unused) { for (;; sem_post(&done)) { while (sem_wait(&go)) {} count(2); } }\n"
             "static void *visit(void *unused) { count(3); return 0; }\n"
             "int main(void) {\n"
             "    pthread_t thread;\n"
             "    sem_init(&go, 0, 0), sem_init(&done, 0, 0), pthread_create(&thread, 0, stay, 0);\n"
             "    while (next_frame()) {\n"
             "        count(1), sem_post(&go);\n"
             "        while (sem_wait(&done)) {}\n"
             "        pthread_create(&thread, 0, visit, 0), pthread_join(thread, 0);\n"
             "    }\n"
             "}\n");
    expect_frame(rig, "11 12 13");
    rig_edit(rig, "game.c", "int calls; } mine = {", "long bonus; int calls; } mine = {.bonus = 100, ");
    expect_applied(rig, "game.c", "mine.calls += step", "(int)mine.bonus + (mine.calls += step)", "112 114 113");
}

GAME_TEST(what_lies_in_a_local_that_a_worker_has_yet_to_set_is_no_object, GCC | CLANG) {
    start_with_main(rig,
                    "#include <pthread.h>\n#include <semaphore.h>\n#include <sys/mman.h>\n#include <unistd.h>\n"
                    "#include \"world.h\"\n"
                    "static sem_t waiting;\n"
                    "static int calls;\n"
                    "static void *fetch(void) {\n"
                    "    if (calls++) for (sem_post(&waiting);;) pause();\n"
                    "    return mmap(0, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);\n"
                    "}\n"
                    "static void job(void) {\n"
                    "    struct world *next = fetch();\n"
                    "}\n"
                    "static void *work(void *unused) { for (;;) job(); }\n",
                    "int main(void) {\n"
                    "    sem_init(&waiting, 0, 0), pthread_create(&(pthread_t){0}, 0, work, 0), sem_wait(&waiting);\n"
                    "    struct world *world = create();\n"
                    "    while (next_frame()) play(world);\n"
                    "}");
    expect_two_migrations(rig);
}
