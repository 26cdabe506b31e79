/* The stand-ins against GLib's documented answers, and the tree against a plain array. */
#include "runner.h"

#include "compat/older_glib.h"

#define KEYS 64

static int freed_count;

static int by_number(const void *left, const void *right, void *context G_GNUC_UNUSED)
{
    return *(const int *)left - *(const int *)right;
}

static void count_free(void *key)
{
    freed_count++;
    g_free(key);
}

static void check_tree(struct hotline_glib_tree *tree, int *const keys[KEYS])
{
    const struct hotline_glib_node *node = hotline_glib_tree_node_first(tree), *previous = NULL;
    int count = 0;
    for (int number = 0; number < KEYS; number++) {
        ck_assert(hotline_glib_tree_lower_bound(tree, &number) == node &&
                  hotline_glib_tree_lookup(tree, &number) == (keys[number] ? keys + number : NULL));
        if (!keys[number])
            continue;
        ck_assert(node->key == keys[number] && node->previous == previous);
        previous = node;
        node = node->next;
        count++;
    }
    ck_assert(!node && hotline_glib_tree_nnodes(tree) == count);
}

START_TEST(a_tree_keeps_its_order_and_frees_each_key_once)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct hotline_glib_tree *tree = hotline_glib_tree_new_full(by_number, NULL, count_free, NULL);
    int *keys[KEYS] = {0}, made_count = 0;
    for (int step = 0; step < 400; step++) {
        const int number = g_rand_int_range(random, 0, KEYS);
        int *old = keys[number];
        if (step % 4 < 2) {
            int *key = hotline_glib_memdup(&number, sizeof number);
            made_count++;
            keys[number] = step % 4 || !old ? key : old;
            (step % 4 ? hotline_glib_tree_replace : hotline_glib_tree_insert)(tree, key,
                                                                              keys + number);
        } else if (step % 4 == 2) {
            ck_assert_int_eq(hotline_glib_tree_remove(tree, &number), old != NULL);
            keys[number] = NULL;
        } else if (hotline_glib_tree_steal(tree, &number)) {
            count_free(old);
            keys[number] = NULL;
        }
        check_tree(tree, keys);
    }
    hotline_glib_tree_destroy(tree);
    ck_assert_int_eq(freed_count, made_count);
}
END_TEST

START_TEST(paths_become_canonical)
{
    static const char *const cases[][2] = {
        {"x", "/a/b/x"},     {"../x/./y/", "/a/x/y"}, {"../../..", "/"},        {"", "/a/b"},
        {"//x//y", "//x/y"}, {"///x", "/x"},          {"/..x/...", "/..x/..."}, {"//..", "//"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *ours = hotline_glib_canonicalize_filename(cases[i][0], "/a/b");
        g_autofree char *installed = g_canonicalize_filename(cases[i][0], "/a/b");
        ck_assert_str_eq(ours, cases[i][1]);
        ck_assert_str_eq(installed, cases[i][1]);
    }
}
END_TEST

START_TEST(text_is_replaced_once_in_each_place)
{
    g_autoptr(GString) text = g_string_new("\\a\\\\");
    ck_assert_uint_eq(hotline_glib_string_replace(text, "\\", "\\\\", 0), 3);
    ck_assert_str_eq(text->str, "\\\\a\\\\\\\\");
    ck_assert_uint_eq(hotline_glib_string_replace(text, "\\\\", "", 2), 2);
    ck_assert_str_eq(text->str, "a\\\\");
}
END_TEST

START_TEST(stolen_items_are_not_freed)
{
    GPtrArray *array = g_ptr_array_new_with_free_func(count_free);
    GPtrArray *more = g_ptr_array_new_with_free_func(count_free);
    g_ptr_array_add(array, g_strdup("a"));
    g_ptr_array_add(more, g_strdup("b"));
    g_ptr_array_add(more, g_strdup("c"));
    freed_count = 0;
    hotline_glib_ptr_array_extend_and_steal(array, more);
    g_autofree char *stolen = hotline_glib_ptr_array_steal_index(array, 1);
    ck_assert_str_eq(stolen, "b");
    ck_assert_str_eq(array->pdata[1], "c");
    g_ptr_array_unref(array);
    ck_assert_int_eq(freed_count, 2);
}
END_TEST

Suite *test_suite(void)
{
    return SUITE_OF("older GLib", paths_become_canonical, text_is_replaced_once_in_each_place,
                    a_tree_keeps_its_order_and_frees_each_key_once, stolen_items_are_not_freed);
}
