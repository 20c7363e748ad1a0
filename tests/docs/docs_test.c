/* The docs agree with the source, and their links lead somewhere. */
#include "base/file.h"
#include "report/diagnostic.h"
#include "support/rig.h"

#include <ctype.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char table_head[] = "| Code | Severity | Meaning | Remedy |\n| --- | --- | --- | --- |\n";

static int compare_rows(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static const char *table_of_codes(struct rig *rig) {
    const char *severities[] = {[SEVERITY_ERROR] = "error", [SEVERITY_WARNING] = "warning", [SEVERITY_INFO] = "info"};
    const char *rows[DIAGNOSTIC_KIND_COUNT], *table = table_head;
    for (int kind = 0; kind < DIAGNOSTIC_KIND_COUNT; kind++) {
        const struct diagnostic_description *it = diagnostic_describe(kind);
        rows[kind] =
            rig_format(rig, "| `%s` | %s | %s | %s |\n", it->code, severities[it->severity], it->meaning, it->remedy);
    }
    qsort(rows, DIAGNOSTIC_KIND_COUNT, sizeof *rows, compare_rows);
    for (int i = 0; i < DIAGNOSTIC_KIND_COUNT; i++)
        table = rig_format(rig, "%s%s", table, rows[i]);
    return table;
}

/* The table ends the page. */
GAME_TEST(the_table_lists_exactly_the_defined_codes, 0) {
    const char *path = GRAFT_SOURCE_FOLDER "/docs/diagnostics.md", *page = rig_read(rig, path);
    expect_contains(rig, page, table_head);
    const char *expected = rig_format(rig, "%.*s%s", (int)(strstr(page, table_head) - page), page, table_of_codes(rig));
    if (getenv("GRAFT_TEST_UPDATE_DOCS"))
        rig_write(rig, path, expected);
    if (!string_equal(rig_read(rig, path), expected))
        rig_fail(
            rig,
            "%s differs from bridge/report/codes. To rewrite its table, run this test with GRAFT_TEST_UPDATE_DOCS=1.",
            path);
}

TEST(codes_are_unique_lowercase_words) {
    for (int kind = 0; kind < DIAGNOSTIC_KIND_COUNT; kind++) {
        const char *code = diagnostic_describe(kind)->code;
        assert_string_equal(code + strspn(code, "abcdefghijklmnopqrstuvwxyz0123456789-"), "");
        for (int earlier = 0; earlier < kind; earlier++)
            assert_string_not_equal(code, diagnostic_describe(earlier)->code);
    }
}

GAME_TEST(the_reference_has_every_public_function, 0) {
    const char *page = rig_read(rig, GRAFT_SOURCE_FOLDER "/docs/api.md");
    const char *names = rig_shell(rig, 0,
                                  "grep -ho 'graft_[a-z_]*(' '%s'/runtime/include/graft.h "
                                  "'%s'/runtime/include/graft_data.h | grep -v declare_block",
                                  GRAFT_SOURCE_FOLDER, GRAFT_SOURCE_FOLDER);
    for (size_t length; (length = strcspn(names, "\n")); names += length + 1)
        expect_contains(rig, page, rig_format(rig, "%.*s", (int)length, names));
}

/* A heading's anchor is its letters, digits, hyphens and underscores in lower case, with hyphens for its spaces. */
static bool has_heading(const char *page, const char *anchor) {
    bool found = false;
    for (const char *line = page; line && !found; line = strstr(line + 1, "\n#")) {
        struct buffer name = {0};
        for (const char *at = line + strspn(line, "\n# "); *at && *at != '\n'; at++)
            if (isalnum((unsigned char)*at) || strchr(" -_", *at))
                buffer_format(&name, "%c", *at == ' ' ? '-' : tolower((unsigned char)*at));
        found = string_equal(name.bytes, anchor);
        buffer_deinit(&name);
    }
    return found;
}

static bool link_resolves(struct rig *rig, const char *page, const char *link) {
    int length = (int)strcspn(link, "#");
    const char *target = length ? rig_format(rig, "%.*s%.*s", (int)(path_name(page) - page), page, length, link) : page;
    return access(target, F_OK) == 0 && (!link[length] || has_heading(rig_read(rig, target), link + length + 1));
}

GAME_TEST(relative_links_resolve, 0) {
    glob_t pages;
    assert_int_equal(glob(GRAFT_SOURCE_FOLDER "/{.,docs,extension,samples,samples/*}/*.md", GLOB_BRACE, NULL, &pages),
                     0);
    const char *broken = "";
    for (size_t i = 0; i < pages.gl_pathc; i++) {
        for (const char *at = rig_read(rig, pages.gl_pathv[i]); (at = strstr(at, "]("));) {
            at += 2;
            const char *link = rig_format(rig, "%.*s", (int)strcspn(at, ") \n"), at);
            if (!strchr(link, ':') && !link_resolves(rig, pages.gl_pathv[i], link))
                broken = rig_format(rig, "%s\n%s: %s", broken, pages.gl_pathv[i], link);
        }
    }
    globfree(&pages);
    if (broken[0])
        rig_fail(rig, "these links lead nowhere:%s", broken);
}
