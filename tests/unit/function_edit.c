#include "unit/function_edit.h"

#include "base/file.h"
#include "base/memory.h"
#include "build/compile/words.h"
#include "source/front_end.h"

#include <stdlib.h>
#include <string.h>

/* All on the first line, so that a body begins on line 2. */
static const char declarations[] =
    "struct ball { int x, y; }; void *malloc(unsigned long); int frame(void); int other(void); "
    "void draw(int); int load(const char *); void unload(int); void play(const char *); void move(struct ball *); "
    "int run(int count) {\n";

/* One front end serves all the tests of a suite, since starting it takes far longer than a question. */
static struct {
    uv_loop_t loop;
    char *folder;
    struct front_end *front_end;
    struct command *command;
} shared;

static void stop_front_end(void) {
    front_end_destroy(shared.front_end);
    command_release(shared.command);
    uv_run(&shared.loop, UV_RUN_DEFAULT);
    uv_loop_close(&shared.loop);
    folder_remove(shared.folder);
    free(shared.folder);
}

static void start_front_end(void) {
    struct string_list words = {0};
    shared.folder = string_copy(GRAFT_BUILD_FOLDER "/function-XXXXXX");
    assert_non_null(mkdtemp(shared.folder));
    char *file = path_resolve(shared.folder, "game.c");
    assert_true(file_write(file, "", 0));
    words_split("gcc -c game.c", QUOTING_SHELL, &words);
    uv_loop_init(&shared.loop);
    shared.command = command_create(&words, shared.folder, file);
    shared.front_end = front_end_create(&shared.loop, &(struct front_end_options){shared.folder, 0});
    atexit(stop_front_end);
    list_deinit(&words, free);
    free(file);
}

static void on_answer(void *user, struct answer *answer) {
    *(struct answer **)user = answer_retain(answer);
    uv_stop(&shared.loop);
}

struct syntax *function_parse(const char *body) {
    if (!shared.front_end)
        start_front_end();
    char *text = string_format("%s%s\n}\n", declarations, body);
    struct file_text file = {shared.command->file, text};
    struct question question = {QUESTION_FUNCTION, &file, 1, .range = {file.path, 2, 0, 2, 0}};
    struct answer *answer = NULL;
    front_end_ask(shared.front_end, shared.command, &question, on_answer, &answer);
    uv_run(&shared.loop, UV_RUN_DEFAULT);
    assert_non_null(answer);
    assert_string_equal(answer->problem ? answer->problem : "", "");
    struct syntax *syntax = syntax_create(answer, file.path, text);
    assert_non_null(syntax);
    answer_release(answer);
    free(text);
    return syntax;
}

char *function_replace(const char *body, const char *from, const char *to) {
    const char *at = strstr(body, from);
    assert_non_null(at);
    return string_format("%.*s%s%s", (int)(at - body), body, to, at + strlen(from));
}

struct point function_waiting_point(const struct syntax *syntax) {
    const char *last = NULL;
    for (const char *at = syntax->text; (at = strstr(at, "frame()")); at++)
        last = at;
    assert_non_null(last);
    return point_at_return(syntax, point_find_call(syntax, (uint32_t)(last - syntax->text)));
}

/* Only the debug info can tell that two types of different names are one. */
static bool never_fits(void *user, int32_t old, int32_t new) {
    (void)user, (void)old, (void)new;
    return false;
}

void function_edit_init(struct function_edit *edit, const char *old_body, const char *new_body) {
    *edit = (struct function_edit){.old = function_parse(old_body), .new = function_parse(new_body)};
    pairing_init(&edit->pairing, edit->old, edit->new);
    struct point old = function_waiting_point(edit->old), new = pairing_point(&edit->pairing, old);
    assert_true(point_exists(new));
    route_init(&edit->old_route, edit->old, old);
    route_init(&edit->new_route, edit->new, new);
    edit->partners = pairing_variables(&edit->pairing, &edit->old_route, &edit->new_route, never_fits, NULL);
}

void function_edit_deinit(struct function_edit *edit) {
    free(edit->partners);
    route_deinit(&edit->old_route);
    route_deinit(&edit->new_route);
    pairing_deinit(&edit->pairing);
    syntax_release(edit->old);
    syntax_release(edit->new);
}
