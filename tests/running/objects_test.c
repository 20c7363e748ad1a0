/* The locals of a running C++ function. */
#include "game.h"

/* Each Part prints its name when it is destroyed. */
static void start_with_parts(struct rig *rig, const char *text) {
    start_cpp_loop(rig, rig_format(rig,
                                   "struct Part {\n"
                                   "    const char *name;\n"
                                   "    int uses = 0;\n"
                                   "    Part(const char *name) : name(name) {}\n"
                                   "    Part(const Part &) = delete;\n"
                                   "    ~Part() { printf(\"~%%s%%d \", name, uses); }\n"
                                   "};\n"
                                   "static Part last(\"\\nlast\");\n%s",
                                   text));
}

static const char *const two_parts = "int main() {\n"
                                     "    Part a(\"a\");\n"
                                     "    Part b{\"b\"};\n"
                                     "    while (is_open())\n"
                                     "        if (is_due())\n"
                                     "            printf(\"old %d\", ++a.uses);\n"
                                     "    return 0;\n"
                                     "}\n";

GAME_TEST(kept_new_and_removed_locals_are_destroyed_once_and_in_order, GCC | CLANG | RUN | DAP) {
    start_with_parts(rig, two_parts);
    expect_frame(rig, "old 1");
    expect_main_edit(rig, "    while", "    Part c(\"c\");\n    while", "old 2");
    edit_main(rig, "    Part b{\"b\"};\n", "");
    expect_main_edit(rig, "old", "new", "new 3");
    expect_ending(rig, "~c0 ~b0 ~a3 ~", 0);
}

GAME_TEST(an_exception_destroys_the_locals_once, GCC | CLANG) {
    start_with_parts(rig, "static void play() {\n"
                          "    Part a(\"a\");\n"
                          "    while (is_open())\n"
                          "        if (is_due())\n"
                          "            printf(\"old %d\", ++a.uses);\n"
                          "}\n"
                          "int main() {\n"
                          "    Part outer(\"outer\");\n"
                          "    try {\n"
                          "        Part inner(\"inner\");\n"
                          "        play();\n"
                          "    } catch (int number) {\n"
                          "        printf(\"caught %d \", number);\n"
                          "    }\n"
                          "}\n");
    expect_frame(rig, "old 1");
    edit_main(rig, "caught", "got");
    edit_main(rig, "    while", "    Part b(\"b\");\n    while");
    expect_main_edit(rig, "printf(\"old %d\", ++a.uses)", "throw ++a.uses", "~b0 ~a2 ~inner0 got 2 ~outer0 ~");
    expect_game_end(rig, 0);
}

GAME_TEST(a_local_of_one_pass_is_destroyed_at_its_end, GCC | CLANG) {
    start_cpp_loop(rig, "static int alive;\n"
                        "struct Timer { Timer() { alive++; } ~Timer() { alive--; } };\n"
                        "int main() {\n"
                        "    for (;;) {\n"
                        "        Timer timer;\n"
                        "        if (!is_open())\n            break;\n"
                        "        if (is_due())\n"
                        "            printf(\"a %d\", alive);\n"
                        "    }\n"
                        "    return alive;\n"
                        "}\n");
    expect_frame(rig, "a 1");
    expect_main_edit(rig, "\"a ", "\"b ", "b 1");
    expect_main_edit(rig, "Timer timer;", "Timer timer, other;", "b 2");
    expect_main_edit(rig, "Timer timer, other;", "", "b 0");
    rig_quit(rig);
}

GAME_TEST(references_captures_and_deduced_types_stay_good, GCC | CLANG | RUN | DAP) {
    rig->flags = "-std=c++17";
    write_main(rig, "main.cpp",
               "template <class T> struct Box { T value; Box(T value) : value(value) {} };\n"
               "int main() {\n"
               "    constexpr int step = 1;\n"
               "    const int limit = 2;\n"
               "    int score = 0, &alias = score;\n"
               "    auto gain = [&] { return score += step; };\n"
               "    Box box(2.5);\n"
               "    Box<int> boxes[] = {1, 2};\n"
               "    auto &last = boxes[limit - 1];\n"
               "    decltype(score) copy = score;\n"
               "    while (is_open()) {\n"
               "        if (!is_due())\n            continue;\n"
               "        gain();\n"
               "        printf(\"a %d %g %d %d\", alias, box.value++, ++last.value + boxes[1].value, [=] { return "
               "copy; }());\n"
               "    }\n"
               "}\n");
    rig_start(rig);
    expect_frame(rig, "a 1 2.5 6 0");
    expect_main_edit(rig, "\"a ", "\"b ", "b 2 3.5 8 0");
    expect_main_edit(rig, "score += step", "score += 10 * step", "b 12 4.5 10 0");
    expect_main_edit(rig, "\"b ", "\"c ", "c 22 5.5 12 0");
    rig_quit(rig);
}

GAME_TEST(the_result_of_a_method_that_holds_the_loop_is_returned, GCC | CLANG) {
    start_with_parts(rig, "struct Game {\n"
                          "    Part part{\"game\"};\n"
                          "    int run(const char *label, int &frames, Part *unused) {\n"
                          "        while (is_open())\n"
                          "            if (is_due())\n"
                          "                printf(\"a %s %d %d\", label, ++frames, ++part.uses);\n"
                          "        return frames;\n"
                          "    }\n"
                          "};\n"
                          "int main() {\n"
                          "    Game game;\n"
                          "    int frames = 10;\n"
                          "    return game.run(\"x\", frames, nullptr);\n"
                          "}\n");
    expect_frame(rig, "a x 11 1");
    expect_main_edit(rig, "\"a ", "\"b ", "b x 12 2");
    expect_main_edit(rig, "    Part part{", "    double time = 0;\n    Part part{", "b x 13 3");
    expect_main_edit(rig, "nullptr);", "nullptr) + frames;", "b x 14 4");
    expect_ending(rig, "~game4 ~", 28);
}

GAME_TEST(a_virtual_is_added_while_the_loop_calls_virtuals, GCC | CLANG) {
    start_cpp_loop(rig, "struct Shape { virtual ~Shape() {} virtual int sides() { return 0; } };\n"
                        "struct Square : Shape { int sides() override { return 4; } };\n"
                        "int main() {\n"
                        "    Square square;\n"
                        "    Shape *shapes[] = {&square, new Shape};\n"
                        "    while (is_open())\n"
                        "        for (Shape *shape : shapes)\n"
                        "            if (is_due())\n"
                        "                printf(\"%d \", shape->sides());\n"
                        "}\n");
    expect_frame(rig, "4 0");
    expect_main_edit(rig, "virtual int sides()", "virtual int size() { return 7; } virtual int sides()", "4 0");
    expect_main_edit(rig, "shape->sides()", "shape->sides() + shape->size()", "11 7");
    rig_quit(rig);
}

GAME_TEST(a_lambda_that_a_thread_runs_goes_on, GCC | CLANG) {
    start_cpp_loop(rig, "#include <semaphore.h>\n#include <thread>\n"
                        "int main() {\n"
                        "    sem_t asked{}, answered{};\n"
                        "    int answer = 0;\n"
                        "    std::thread worker([&] {\n"
                        "        int total = 0;\n"
                        "        for (;;) {\n"
                        "            sem_wait(&asked);\n"
                        "            answer = total += 1;\n"
                        "            sem_post(&answered);\n"
                        "        }\n"
                        "    });\n"
                        "    worker.detach();\n"
                        "    while (is_open())\n"
                        "        if (is_due())\n"
                        "            sem_post(&asked), sem_wait(&answered), printf(\"a %d\", answer);\n"
                        "}\n");
    expect_frame(rig, "a 1");
    expect_main_edit(rig, "total += 1", "total += 10", "a 11");
    expect_main_edit(rig, "\"a ", "\"b ", "b 21");
    expect_main_edit(rig, "total += 10", "total += 100", "b 121");
    rig_quit(rig);
}

GAME_TEST(a_class_with_containers_migrates_on_the_stack_and_the_loop_is_edited_after, GCC | CLANG) {
    start_cpp_loop(rig,
                   "#include <memory>\n#include <string>\n#include <vector>\n"
                   "struct World {\n"
                   "    std::string name = \"cave\";\n"
                   "    std::vector<int> scores;\n"
                   "};\n"
                   "int main() {\n"
                   "    World world;\n"
                   "    auto other = std::make_unique<World>();\n"
                   "    std::string last = \"none\";\n"
                   "    while (is_open()) {\n"
                   "        if (!is_due())   continue;\n"
                   "        world.scores.push_back(1);\n"
                   "        printf(\"%s %zu %s %s\", world.name.c_str(), world.scores.size(), other->name.c_str(), "
                   "last.c_str());\n"
                   "        last = \"seen\";\n"
                   "    }\n"
                   "}\n");
    expect_frame(rig, "cave 1 cave none");
    edit_main(rig, "    std::string name", "    std::string tag = \"dark\";\n    std::string name");
    expect_main_edit(rig, "last = \"seen\"", "last = world.tag + other->tag", "cave 2 cave seen");
    expect_main_edit(rig, "world.tag + other->tag", "world.tag", "cave 3 cave darkdark");
    expect_frame(rig, "cave 4 cave dark");
    rig_quit(rig);
}
