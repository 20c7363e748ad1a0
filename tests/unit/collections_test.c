/* Buffers, lists, maps and strings. */
#include "base/buffer.h"
#include "base/list.h"
#include "base/map.h"
#include "base/memory.h"
#include "base/process.h"
#include "support/test.h"

#include <stdlib.h>
#include <string.h>

struct point {
    int x, y;
};
DEFINE_LIST(point_list, struct point);
DEFINE_LIST(counter_list, int *);
DEFINE_MAP(counter_map, const char *, int *);

static void count_call(int *counter) {
    ++*counter;
}

TEST(an_empty_buffer_is_an_empty_string) {
    struct buffer buffer = {0};
    assert_string_equal(buffer_string(&buffer), "");
    buffer_consume(&buffer, 0);
    char *text = buffer_release(&buffer);
    assert_string_equal(text, "");
    free(text);
}

TEST(a_buffer_keeps_its_bytes_and_a_nul_as_it_grows) {
    struct buffer buffer = {0};
    for (int i = 0; i < 1000; i++) {
        buffer_format(&buffer, "%03d", i);
        assert_int_equal(strlen(buffer.bytes), buffer.size);
    }
    assert_memory_equal(buffer.bytes, "000001002", 9);
    buffer_consume(&buffer, 998 * 3);
    assert_string_equal(buffer.bytes, "998999");
    buffer_deinit(&buffer);
}

TEST(appending_null_adds_zeros_even_over_old_bytes) {
    struct buffer buffer = {0};
    buffer_format(&buffer, "abcdef");
    buffer_consume(&buffer, 5);
    const char *added = buffer_append(&buffer, NULL, 4);
    assert_ptr_equal(added, buffer.bytes + 1);
    assert_memory_equal(buffer.bytes, "f\0\0\0\0", 6);
    buffer_deinit(&buffer);
}

TEST(a_list_always_ends_in_null) {
    int items[20];
    struct counter_list list = {0};
    for (size_t i = 0; i < 20; i++) {
        list_push(&list, &items[i]);
        assert_null(list.items[i + 1]);
    }
    assert_true(list_remove(&list, &items[19]));
    assert_null(list.items[19]);
    list_clear(&list);
}

TEST(removing_from_a_list_takes_the_first_and_keeps_the_order) {
    int a, b, absent;
    struct counter_list list = {0};
    list_push(&list, &a);
    list_push(&list, &b);
    list_push(&list, &a);
    assert_false(list_remove(&list, &absent));
    assert_true(list_remove(&list, &a));
    assert_memory_equal(list.items, ((int *[]){&b, &a, NULL}), 3 * sizeof(int *));
    list_clear(&list);
}

TEST(a_list_tells_pointers_from_strings) {
    char first[] = "same", second[] = "same";
    struct string_list list = {0};
    assert_true(list_push_unique(&list, first));
    assert_false(list_push_unique(&list, first));
    assert_false(list_contains(&list, second));
    assert_true(list_contains_string(&list, second));
    assert_false(list_contains_string(&list, "other"));
    list_clear(&list);
}

TEST(taken_items_are_destroyed_once) {
    int calls[2] = {0};
    struct counter_list list = {0}, other = {0};
    list_push(&list, &calls[0]);
    list_push(&other, &calls[1]);
    list_take(&list, &other);
    list_deinit(&other, count_call);
    list_deinit(&list, count_call);
    list_deinit(&list, count_call);
    assert_memory_equal(calls, ((int[]){1, 1}), sizeof calls);
}

TEST(a_list_holds_values) {
    struct point_list points = {0};
    for (int i = 0; i < 100; i++)
        assert_int_equal(list_push(&points, (struct point){i, -i})->x, i);
    list_push(&points, points.items[7]);
    assert_int_equal(points.count, 101);
    assert_int_equal(points.items[100].y, -7);
    list_clear(&points);
    assert_int_equal(points.count, 0);
}

static int compare_x(const struct point *a, const struct point *b) {
    return a->x - b->x;
}

TEST(a_list_is_appended_to_sorted_and_released) {
    const struct point unsorted[] = {{3, 0}, {1, 1}, {2, 2}};
    struct point_list points = {0};
    list_sort(&points, compare_x);
    list_append(&points, unsorted, 3);
    assert_int_equal(list_size(&points), sizeof unsorted);
    list_sort(&points, compare_x);
    struct point *sorted = list_release(&points);
    assert_memory_equal(sorted, ((struct point[]){{1, 1}, {2, 2}, {3, 0}}), sizeof unsorted);
    assert_null(points.items);
    free(sorted);
}

TEST(each_argument_is_evaluated_once) {
    int counters[5] = {0}, *counter = counters;
    struct counter_list lists[5] = {0}, *list = lists;
    list_push(list++, counter++);
    assert_true(list_push_unique(list++, counter++));
    assert_false(list_contains(list++, counter++));
    assert_false(list_remove(list++, counter++));
    list_take(list++, &lists[0]);
    assert_ptr_equal(list, lists + 5);
    assert_ptr_equal(counter, counters + 4);
    while (list > lists)
        list_deinit(--list, count_call);
    assert_memory_equal(counters, ((int[]){1, 1, 0, 0, 0}), sizeof counters);
}

TEST(a_set_holds_any_number) {
    struct number_set set = {0}, copy = {0};
    set_add(&set, 0);
    set_add(&set, UINT64_MAX);
    set_add(&set, 5);
    set_remove(&set, 5);
    number_set_add_all(&copy, &set);
    assert_int_equal(copy.count, 2);
    assert_true(set_contains(&copy, 0) && set_contains(&copy, UINT64_MAX));
    assert_false(set_contains(&copy, 5));
    set_clear(&set);
    set_clear(&copy);
}

TEST(a_map_finds_strings_by_their_text) {
    int first = 0, second = 0;
    char key[] = "speed";
    struct counter_map map = {0};
    assert_null(map_get(&map, "speed"));
    map_put(&map, "speed", &first);
    assert_ptr_equal(map_get(&map, key), &first);
    map_put(&map, key, &second);
    map_put(&map, "absent", NULL);
    assert_int_equal(map.count, 1);
    map_deinit(&map, count_call);
    assert_int_equal(first, 0);
    assert_int_equal(second, 1);
}

TEST(a_map_agrees_with_an_array_through_puts_and_removals) {
    enum {
        KEYS = 300,
        PAGE = 4096
    };
    char values[KEYS];
    char *model[KEYS] = {0};
    struct string_by_number map = {0};
    for (uint64_t step = 0; step < 5000; step++) {
        uint64_t random = memory_hash(0, &step, sizeof step), key = random % KEYS;
        model[key] = random >> 63 ? &values[key] : NULL;
        map_put(&map, key * PAGE, model[key]);
        for (uint64_t other = 0; other < KEYS; other++)
            assert_ptr_equal(map_get(&map, other * PAGE), model[other]);
    }
    size_t cursor = 0, visited = 0;
    for (char *value; (value = map_next(&map, &cursor)); visited++) {
        assert_non_null(model[value - values]);
        model[value - values] = NULL;
    }
    assert_int_equal(visited, map.count);
    assert_memory_equal(model, (char *[KEYS]){0}, sizeof model);
    map_clear(&map);
}

/* Compiles one statement with no warning flags, so that only an error fails it. */
static bool compiles(char *compiler, const char *statement) {
    char *definition = string_format("-DSTATEMENT=%s", statement);
    char *arguments[] = {compiler,
                         "-fsyntax-only",
                         "-I" GRAFT_SOURCE_FOLDER "/bridge",
                         definition,
                         GRAFT_SOURCE_FOLDER "/tests/unit/container_use.c",
                         NULL};
    struct process_result result;
    bool succeeded = process_run(&(struct process_options){.arguments = arguments}, &result);
    assert_int_equal(result.error, 0);
    process_result_deinit(&result);
    free(definition);
    return succeeded;
}

TEST(a_wrong_type_does_not_compile) {
    static const struct {
        const char *right, *wrong;
    } statements[] = {
        {"list_push(cats, cat)", "list_push(cats, dog)"},
        {"list_push(cats, NULL)", "list_push(cats, 1)"},
        {"list_push(cat_values, *cat)", "list_push(cat_values, 1)"},
        {"list_push_unique(cats, cat)", "list_push_unique(cats, dog)"},
        {"list_contains(const_cats, cat)", "list_contains(const_cats, dog)"},
        {"list_remove(cats, cat)", "list_remove(const_cats, cat)"},
        {"list_take(cats, cats)", "list_take(cats, cat_values)"},
        {"list_deinit(cats, cat_destroy)", "list_deinit(cats, dog_destroy)"},
        {"list_append(cat_values, cat, 1)", "list_append(cats, cat, 1)"},
        {"list_sort(cat_values, cat_compare)", "list_sort(cats, cat_compare)"},
        {"cat = cats->items[0]", "dog = cats->items[0]"},
        {"map_put(by_name, \"tom\", cat)", "map_put(by_name, \"tom\", dog)"},
        {"cat = map_get(by_name, \"tom\")", "dog = map_get(by_name, \"tom\")"},
        {"map_put(by_number, 1, cat)", "map_put(by_name, 1, cat)"},
        {"cat = map_get(by_number, 1)", "cat = map_get(by_number, \"tom\")"},
        {"map_deinit(by_name, cat_destroy)", "map_deinit(by_name, dog_destroy)"},
    };
    char *compilers[] = {"gcc", (char *)test_clang()};
    for (size_t i = 0; i < sizeof statements / sizeof *statements; i++) {
        for (size_t j = 0; j < sizeof compilers / sizeof *compilers; j++) {
            if (!compiles(compilers[j], statements[i].right))
                fail_msg("%s rejects %s", compilers[j], statements[i].right);
            if (compiles(compilers[j], statements[i].wrong))
                fail_msg("%s accepts %s", compilers[j], statements[i].wrong);
        }
    }
}

TEST(a_hash_depends_on_every_byte_the_length_and_the_seed) {
    char bytes[19] = {0};
    uint64_t plain = memory_hash(0, bytes, sizeof bytes);
    assert_int_not_equal(plain, memory_hash(0, bytes, sizeof bytes - 1));
    assert_int_not_equal(plain, memory_hash(1, bytes, sizeof bytes));
    for (size_t i = 0; i < sizeof bytes; i++) {
        bytes[i] = 1;
        assert_int_not_equal(plain, memory_hash(0, bytes, sizeof bytes));
        bytes[i] = 0;
    }
}

TEST(strings_compare_at_their_edges) {
    assert_null(string_copy(NULL));
    assert_true(string_equal(NULL, NULL));
    assert_false(string_equal("", NULL));
    assert_true(string_starts_with("game.c", ""));
    assert_false(string_starts_with("game", "game.c"));
    assert_true(string_ends_with("game.c", "game.c"));
    assert_false(string_ends_with(".c", "game.c"));
}

TEST(a_copy_of_bytes_is_a_string) {
    char *copy = memory_copy("abcdef", 3), *empty = memory_copy(NULL, 0);
    assert_string_equal(copy, "abc");
    assert_string_equal(empty, "");
    free(copy);
    free(empty);
}
