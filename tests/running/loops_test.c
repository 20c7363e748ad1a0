/* The shapes of loops that a call goes on in. */
#include "game.h"

GAME_TEST(the_body_and_the_condition_change, GCC | CLANG | RUN | DAP) {
    start_c_loop(rig, "int main(void) {\n"
                      "    int count = 0;\n"
                      "    while (is_open()) {\n"
                      "        if (is_due())\n"
                      "            printf(\"old %d\", ++count);\n"
                      "    }\n"
                      "    printf(\"over\\n\");\n"
                      "    return count;\n"
                      "}\n");
    expect_frame(rig, "old 1");
    expect_main_edit(rig, "old", "new", "new 2");
    expect_main_edit(rig, "while (is_open())", "while (is_open() && count < 3)", "new 3");
    expect_line(rig, "over");
    expect_game_end(rig, 3);
}

GAME_TEST(nested_loops_keep_their_counters, GCC | CLANG) {
    start_c_loop(rig, "int main(void) {\n"
                      "    for (int level = 1;; level++) {\n"
                      "        int lives = 2;\n"
                      "        do {\n"
                      "            if (!is_open())\n"
                      "                return 0;\n"
                      "            if (is_due())\n"
                      "                printf(\"a %d %d\", level, lives--);\n"
                      "        } while (lives);\n"
                      "    }\n"
                      "}\n");
    expect_frame(rig, "a 1 2");
    expect_main_edit(rig, "\"a ", "\"b ", "b 1 1");
    expect_frame(rig, "b 2 2");
    expect_main_edit(rig, "level++", "level += 10", "b 2 1");
    expect_frame(rig, "b 12 2");
    rig_quit(rig);
}

GAME_TEST(a_loop_inside_a_switch_and_an_if_goes_on, GCC | CLANG) {
    start_c_loop(rig, "int main(int argc, char **argv) {\n"
                      "    int screen = 1, count = 0;\n"
                      "    switch (screen) {\n"
                      "    case 0:\n"
                      "        return 1;\n"
                      "    case 1:\n"
                      "        screen = 0;\n"
                      "        if (argc > 5) {\n"
                      "            return 2;\n"
                      "        } else {\n"
                      "            while (is_open())\n"
                      "                if (is_due())\n"
                      "                    printf(\"a %d %d %s\", argc, ++count, argv[1] ? \"more\" : \"none\");\n"
                      "        }\n"
                      "        break;\n"
                      "    }\n"
                      "    return screen;\n"
                      "}\n");
    expect_frame(rig, "a 1 1 none");
    expect_main_edit(rig, "\"a ", "\"b ", "b 1 2 none");
    expect_main_edit(rig, "\"b ", "\"c ", "c 1 3 none");
    rig_quit(rig);
}

GAME_TEST(several_functions_on_one_stack_go_on, GCC | CLANG | RUN | DAP) {
    start_c_loop(rig, "static int play(int level) {\n"
                      "    int score = 0;\n"
                      "    while (is_open())\n"
                      "        if (is_due() && printf(\"a %d %d\", level, ++score) && score == 3)\n"
                      "            return score;\n"
                      "    return 0;\n"
                      "}\n"
                      "int main(void) {\n"
                      "    int level = 1, gained;\n"
                      "    while ((gained = play(level)))\n"
                      "        level += gained;\n"
                      "}\n");
    expect_frame(rig, "a 1 1");
    edit_main(rig, "level += gained", "level += 10 * gained");
    expect_main_edit(rig, "\"a ", "\"b ", "b 1 2");
    expect_main_edit(rig, "10 * gained", "100 * gained", "b 1 3");
    expect_frame(rig, "b 301 1");
    expect_main_edit(rig, "\"b ", "\"c ", "c 301 2");
    rig_quit(rig);
}

GAME_TEST(the_body_moves_into_a_new_function, GCC | CLANG) {
    start_c_loop(rig, "int main(void) {\n"
                      "    int count = 0;\n"
                      "    while (1) {\n"
                      "        if (!is_open()) break;\n"
                      "        if (is_due()) printf(\"inside %d\", ++count);\n"
                      "    }\n"
                      "}\n");
    expect_frame(rig, "inside 1");
    edit_main(rig, "        if (!is_open()) break;\n        if (is_due()) printf(\"inside %d\", ++count);\n",
              "        if (!step(&count)) break;\n");
    expect_main_edit(rig, "int main(",
                     "static bool step(int *count) {\n"
                     "    if (!is_open()) return false;\n"
                     "    if (is_due()) printf(\"outside %d\", ++*count);\n"
                     "    return true;\n"
                     "}\n"
                     "int main(",
                     "outside 2");
    expect_main_edit(rig, "outside", "again", "again 3");
    expect_main_edit(rig, "if (!step(&count)) break;", "if (!step(&count)) break;\n        count += is_due();",
                     "again 4");
    expect_frame(rig, "again 6");
    rig_quit(rig);
}

GAME_TEST(a_loop_with_many_like_loops_inside_stays_the_same_loop, GCC) {
    const char *inner = "";
    for (int i = 0; i < 16; i++)
        inner = rig_format(rig, "%s        for (int i = 0; i < 2; i++) { a++; b++; }\n", inner);
    start_c_loop(rig, rig_format(rig,
                                 "int main(void) {\n    int a = 0, b = 0;\n    while (is_open()) {\n"
                                 "        if (!is_due()) continue;\n%s        printf(\"%%d\", a + 0);\n    }\n}\n",
                                 inner));
    expect_frame(rig, "32");
    expect_main_edit(rig, "a + 0", "a + 1", "65");
    rig_quit(rig);
}

GAME_TEST(a_loop_on_one_line_goes_on, GCC | CLANG) {
    start_c_loop(rig,
                 "int main(void) { int n = 0; for (; is_open(); ) if (is_due()) printf(\"a %d\", ++n); return 0; }\n");
    expect_frame(rig, "a 1");
    expect_main_edit(rig, "\"a ", "\"b ", "b 2");
    expect_main_edit(rig, "\"b ", "\"c ", "c 3");
    rig_quit(rig);
}

static const char *const workers = "#include <pthread.h>\n#include <semaphore.h>\n"
                                   "static sem_t asked[2], answered;\nstatic int answers[2];\n"
                                   "static void *work(void *argument) {\n"
                                   "    long index = (long)argument;\n"
                                   "    int total = 0;\n"
                                   "    for (;;) {\n"
                                   "        sem_wait(&asked[index]);\n"
                                   "        total += 1 + index;\n"
                                   "        answers[index] = total;\n"
                                   "        sem_post(&answered);\n"
                                   "    }\n"
                                   "}\n"
                                   "int main(void) {\n"
                                   "    pthread_t threads[2];\n"
                                   "    for (long i = 0; i < 2; i++)\n"
                                   "        pthread_create(&threads[i], NULL, work, (void *)i);\n"
                                   "    while (is_open()) {\n"
                                   "        for (int i = 0; i < 2 && is_due(); i++) {\n"
                                   "            sem_post(&asked[i]);\n"
                                   "            sem_wait(&answered);\n"
                                   "            printf(\"%d \", answers[i]);\n"
                                   "        }\n"
                                   "    }\n"
                                   "}\n";

GAME_TEST(waiting_workers_in_one_function_keep_their_own_locals, GCC | CLANG | RUN | DAP) {
    start_c_loop(rig, workers);
    expect_frame(rig, "1 2");
    expect_main_edit(rig, "total += 1 +", "total += 10 +", "11 13");
    edit_main(rig, "int total = 0;", "int total = 0, step = 100 * (index + 1);");
    expect_main_edit(rig, "10 + index", "step", "111 213");
    rig_quit(rig);
}

GAME_TEST(a_worker_that_calls_nothing_goes_on, GCC | CLANG) {
    start_c_loop(rig, "#include <pthread.h>\n"
                      "static _Atomic int asked, answer;\n"
                      "static void *work(void *unused) {\n"
                      "    int total = 0;\n"
                      "    while (true) {\n"
                      "        if (asked) {\n"
                      "            asked = 0;\n"
                      "            answer = total += 1;\n"
                      "        }\n"
                      "    }\n"
                      "}\n"
                      "int main(void) {\n"
                      "    pthread_t thread;\n"
                      "    pthread_create(&thread, NULL, work, NULL);\n"
                      "    while (is_open()) {\n"
                      "        if (!is_due())\n            continue;\n"
                      "        answer = 0, asked = 1;\n"
                      "        while (!answer) {}\n"
                      "        printf(\"%d\", answer);\n"
                      "    }\n"
                      "}\n");
    expect_frame(rig, "1");
    expect_main_edit(rig, "total += 1", "total += 10", "11");
    expect_main_edit(rig, "total += 10", "total += 100", "111");
    rig_quit(rig);
}

GAME_TEST(a_function_that_returns_each_frame_gets_no_warning, GCC | CLANG) {
    start_c_loop(rig, "static bool frame(void) {\n"
                      "    static int count;\n"
                      "    char name[is_due() + 5];\n"
                      "    strcpy(name, \"old\");\n"
                      "    bool goes_on = is_open();\n"
                      "    if (is_due())\n"
                      "        printf(\"%s %d\", name, ++count);\n"
                      "    return goes_on;\n"
                      "}\n"
                      "int main(void) {\n    while (frame()) {}\n}\n");
    expect_frame(rig, "old 1");
    expect_main_edit(rig, "old", "new", "new 2");
    rig_quit(rig);
}

GAME_TEST(a_file_with_a_mark_and_crlf_in_an_odd_folder_goes_on, GCC | CLANG) {
    rig_name_folder(rig, "mön jeu");
    write_main(rig, "main.c", "");
    rig_start_with(rig, "main.c",
                   "\xef\xbb\xbf#include \"window.h\"\r\n"
                   "int main(void) {\r\n"
                   "\tconst char *name = \"é\"; int count = 0;\r\n"
                   "\t/* été */ while (is_open()) {\r\n"
                   "\t\tif (is_due()) printf(\"a %s %d %d\", name, \\\r\n++count, __LINE__);\r\n"
                   "\t}\r\n"
                   "}\r\n");
    expect_frame(rig, "a é 1 6");
    expect_main_edit(rig, "\"a ", "\"b ", "b é 2 6");
    expect_main_edit(rig, "int count = 0;", "int count = 0;\r\n\tcount += 10;", "b é 13 7");
    rig_quit(rig);
}

GAME_TEST(the_running_text_may_include_a_header_that_has_since_been_removed, GCC) {
    rig_write(rig, "step.h", "#define STEP 1\n");
    start_c_loop(rig, "#include \"step.h\"\n"
                      "int main(void) {\n"
                      "    for (int count = 0; is_open();)\n"
                      "        if (is_due())\n"
                      "            printf(\"a %d\", count += STEP);\n"
                      "}\n");
    expect_main_edit(rig, "#include \"step.h\"", "#define STEP 1", "a 1");
    rig_shell(rig, 0, "rm step.h");
    expect_main_edit(rig, "\"a ", "\"b ", "b 2");
    rig_quit(rig);
}

GAME_TEST(strict_flags_and_an_old_standard_are_kept, GCC | CLANG) {
    rig->flags = "-std=c99 -Wall -Wextra -Wshadow -pedantic -Werror -fstack-protector-all";
    start_c_loop(rig, "int main(void) {\n"
                      "    int count = 0;\n"
                      "    char name[8] = \"abc\";\n"
                      "    while (is_open())\n"
                      "        if (is_due())\n"
                      "            printf(\"a %s %s %d\", __func__, name, ++count);\n"
                      "    return 0;\n"
                      "}\n");
    expect_frame(rig, "a main abc 1");
    expect_main_edit(rig, "\"a ", "\"b ", "b main abc 2");
    rig_quit(rig);
}

GAME_TEST(a_game_with_address_sanitizer_goes_on, GCC | CLANG) {
    rig->flags = "-fsanitize=address,undefined";
    start_c_loop(rig, "int main(void) {\n"
                      "    int counts[2] = {0}, *count = &counts[1];\n"
                      "    while (is_open()) {\n"
                      "        char text[16];\n"
                      "        sprintf(text, \"a %d\", *count += is_due());\n"
                      "        if (is_due())\n"
                      "            printf(\"%s %d\", text, counts[1]);\n"
                      "    }\n"
                      "}\n");
    expect_frame(rig, "a 1 1");
    expect_main_edit(rig, "\"a ", "\"b ", "b 2 2");
    expect_main_edit(rig, "\"b ", "\"c ", "c 3 3");
    rig_quit(rig);
}

GAME_TEST(edits_do_not_grow_the_stack, GCC) {
    start_c_loop(rig, "static long depth(void) { return (long)__builtin_frame_address(0); }\n"
                      "int main(void) {\n"
                      "    long first = 0;\n"
                      "    while (is_open()) {\n"
                      "        if (is_due() && !first && 0)\n"
                      "            first = depth();\n"
                      "        if (is_due())\n"
                      "            printf(\"edit 0: %ld\", first ? first - depth() : 0);\n"
                      "    }\n"
                      "}\n");
    expect_main_edit(rig, " && 0", "", "edit 0: 0");
    for (int i = 1; i <= 1000; i++) {
        expect_main_edit(rig, rig_format(rig, "edit %d:", i - 1), rig_format(rig, "edit %d:", i),
                         rig_format(rig, "edit %d: 0", i));
        rig_forget(rig);
    }
    rig_quit(rig);
}
